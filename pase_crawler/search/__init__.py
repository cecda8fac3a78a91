"""The search for one citation. It reaches the web, the sources and the pipelines only through `interfaces`."""
