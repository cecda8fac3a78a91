"""A module for each format of citation file."""
