"""The item pipelines: citation block, nearest link, verify, download, results."""
