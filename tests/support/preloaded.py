"""What the processes of `tests.support.processes` find loaded.

It must not include pase_crawler.settings, which reads the environment as it is imported, nor a reactor.
"""

import gc
import sys
from importlib import import_module

from scrapy.utils.misc import walk_modules_iter

import tests.support.processes  # noqa: F401
from pase_crawler.commands import crawl  # noqa: F401

# isort: split
from pase_crawler.citations.reader import parse_bibliography

for package in ("scrapy.commands", "pase_crawler.spiders", "pase_crawler.cli", "pipelines"):
    list(walk_modules_iter(package))
for name in ("scrapy.cmdline", "scrapy.downloadermiddlewares.cookies", "pase_crawler.service.attach", "jinja2"):
    import_module(name)
# It loads the models of encodings and the readers of plain text.
parse_bibliography(b"TITLE: Sorting Networks\nAUTHOR 1: Ada Example", "a.txt")
assert not {"pase_crawler.settings", "twisted.internet.reactor"} & sys.modules.keys()
gc.freeze()
