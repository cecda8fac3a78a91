"""The Scrapy parts: scheduling, fetching and the search for one citation."""
