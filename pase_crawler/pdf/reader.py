"""Open a document with PDFium. It can hang or crash, so this module is for worker processes."""

import re
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress

import pypdfium2 as pdfium

from pase_crawler.pdf.formats import as_pdf
from pase_crawler.pdf.model import Document, EncryptedError, PdfPage, UnreadableError
from pase_crawler.pdf.page import OpenPage

_VOLUME_PAGES = range(40, 80)
_PAGES_KEPT_OPEN = 64
_FRONT_MATTER_PAGES = 14
_OF_BOOK = re.compile(r"(?im)\bISBN\b|^(?:edited by|series editors?|herausgegeben von|(?:table of )?contents$)")


class OpenPdf:
    """The pages stay open, up to a limit, so that a closer look at one does not parse it again."""

    def __init__(self, pdf: pdfium.PdfDocument) -> None:
        self._pdf = pdf
        self._pages: dict[int, OpenPage] = {}
        self.page_count = len(pdf)

    @property
    def stated_title(self) -> str:
        """The title in the file's properties, which is often a file name or a template's."""
        return self._property("Title")

    @property
    def stated_subject(self) -> str:
        """Many publishers put the journal's name and the DOI here."""
        return self._property("Subject")

    def _property(self, name: str) -> str:
        with suppress(UnicodeError):
            return str(self._pdf.get_metadata_value(name))
        return ""

    def page(self, index: int) -> OpenPage:
        """Use it before asking for another page, which may close it."""
        if index not in self._pages:
            if len(self._pages) > _PAGES_KEPT_OPEN:
                self._pages.popitem()[1].close()
            self._pages[index] = OpenPage(self._pdf[index])
        return self._pages[index]

    def read(self, max_pages: int | None = None) -> Document:
        count = self.page_count
        pages = tuple(map(self._read_page, range(min(count, max_pages or count))))
        later = range(len(pages), min(count, _VOLUME_PAGES.stop)) if count >= _VOLUME_PAGES.start else ()
        return Document(pages, count, tuple(map(self._page_start, later)))

    def opening(self, pages: int) -> Document:
        """The first pages, or more of them where a book's front matter may stand before a chapter."""
        document = self.read(pages)
        is_sparse = len(document.pages[0].text) < 1500
        is_front_matter = is_sparse and any(_OF_BOOK.search(page.text) for page in document.pages)
        return self.read(_FRONT_MATTER_PAGES) if is_front_matter and self.page_count < _VOLUME_PAGES.stop else document

    def _read_page(self, index: int) -> PdfPage:
        """A damaged page, other than the first, costs only its own text."""
        try:
            return self.page(index).read()
        except pdfium.PdfiumError:
            if index == 0:
                raise
            width, height = self._pdf.get_page_size(0)
            return PdfPage(width, height, ())

    def _page_start(self, index: int) -> str:
        with suppress(pdfium.PdfiumError), closing(self._pdf[index]) as page, closing(page.get_textpage()) as text:
            return str(text.get_text_range(errors="replace")[:1500])
        return ""


@contextmanager
def open_pdf(data: bytes) -> Iterator[OpenPdf]:
    with open_pdfium(data) as pdf:
        yield OpenPdf(pdf)


@contextmanager
def open_pdfium(data: bytes) -> Iterator[pdfium.PdfDocument]:
    try:
        with closing(pdfium.PdfDocument(as_pdf(data))) as pdf:
            yield pdf
    except pdfium.PdfiumError as error:
        if "password" in str(error).lower():
            raise EncryptedError("the PDF needs a password") from None
        raise UnreadableError("the PDF is damaged or cut short") from None


def read_document(data: bytes, max_pages: int | None = None) -> Document:
    with open_pdf(data) as pdf:
        return pdf.read(max_pages)


def read_opening(data: bytes, pages: int) -> Document:
    with open_pdf(data) as pdf:
        return pdf.opening(pages)
