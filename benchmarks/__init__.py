"""Measurements, each beside its baseline. docs/benchmarks.md has their figures."""

import os

# The figures are for the defaults, whatever the user keeps with `pase config`.
os.environ["PASE_CONFIG"] = os.devnull
