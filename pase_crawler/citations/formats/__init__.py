"""The formats of citation files, a package for each family. `detection` picks the reader."""
