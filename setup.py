"""For scrapyd-deploy, which would otherwise write one that leaves out the models. pyproject.toml says the rest."""

from setuptools import setup

setup()
