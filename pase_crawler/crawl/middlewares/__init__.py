"""The downloader middlewares. `settings.py` gives their order."""
