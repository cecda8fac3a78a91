"""Tell apart the people who share a name. Plain values in and out: no storage, no Scrapy."""

from pase_crawler.library.authors.mention import Mention
from pase_crawler.library.authors.names import are_compatible, block_key
from pase_crawler.library.authors.persons import disambiguate, join_rare_names, oversized_blocks

__all__ = ["Mention", "are_compatible", "block_key", "disambiguate", "join_rare_names", "oversized_blocks"]
