"""`python -m pase_crawler` is the `pase` command."""

from pase_crawler.cli import main

main(prog_name="pase")
