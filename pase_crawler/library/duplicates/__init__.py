"""Tell which bibliographic records describe one work."""

from pase_crawler.library.duplicates.blocking import blocking_keys
from pase_crawler.library.duplicates.clustering import cluster, matching_clusters

__all__ = ["blocking_keys", "cluster", "matching_clusters"]
