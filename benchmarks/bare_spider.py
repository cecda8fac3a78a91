"""The baselines, for `scrapy runspider`: download `-a urls=FILE`, parse each page and read each PDF's first page.

Without the argument it is an empty crawl.
"""

from collections.abc import AsyncIterator
from contextlib import closing, suppress
from pathlib import Path

import scrapy
from scrapy.http import Response


class BareSpider(scrapy.Spider):
    name = "bare"
    urls = ""

    async def start(self) -> AsyncIterator[scrapy.Request]:
        for url in Path(self.urls).read_text().splitlines() if self.urls else ():
            yield scrapy.Request(url, dont_filter=True, meta={"handle_httpstatus_all": True, "dont_redirect": True})

    def parse(self, response: Response, **_: object) -> None:
        import pypdfium2 as pdfium
        from lxml import etree

        if response.body.startswith(b"%PDF"):
            with suppress(pdfium.PdfiumError), closing(pdfium.PdfDocument(response.body)) as pdf:
                pdf[0].get_textpage().get_text_range()
        elif b"html" in (response.headers.get("Content-Type") or b"") and response.body:
            etree.HTML(response.body)
