"""A source as a third party would write it. docs/sources.md shows the same."""

from urllib.parse import urlencode

from pase_crawler.sources import Citation, Lead, Query, Source, Stage, Work


class Library(Source):
    name = "library"
    needs = key_setting = "PASE_LIBRARY_KEY"
    rate = 2

    def queries(self, clues):
        if title := clues.citation.title:
            yield Query(Stage.TITLE, "https://library.test/find?" + urlencode({"title": title, "key": self.key}), title)

    def parse(self, response, query):
        for item in response.json()["items"]:
            yield Work(Citation(title=item["title"]), (Lead(item["pdf"], is_document=True),))
