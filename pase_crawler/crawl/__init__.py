"""The Scrapy parts: the priority queue, the one path that every request takes, the browser and the file stores."""
