"""A resolver that gives the loopback address for every name, and asks nobody."""

from scrapy.resolver import CachingThreadedResolver
from twisted.internet import defer


class LoopbackResolver(CachingThreadedResolver):
    def getHostByName(self, name, timeout=()):  # noqa: N802
        return defer.succeed("127.0.0.1")
