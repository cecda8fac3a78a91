"""Tell which bibliographic records describe one work."""

from pase_crawler.library.duplicates.blocking import blocking_keys
from pase_crawler.library.duplicates.clustering import Doubt, cluster, cluster_with_doubts, matching_clusters

__all__ = ["Doubt", "blocking_keys", "cluster", "cluster_with_doubts", "matching_clusters"]
