"""Run the extractors on one file. This is the part that runs in a worker process."""

import json
from collections.abc import Iterator
from importlib import import_module
from pathlib import Path
from typing import Any, NamedTuple

from pase_crawler.extraction.front_matter import is_scan
from pase_crawler.extraction.options import Options
from pase_crawler.extraction.paper import Paper
from pase_crawler.extraction.plan import Step
from pase_crawler.pdf.formats import detect_format
from pase_crawler.pdf.model import Document, UncheckableError, UnreadableError
from pase_crawler.pdf.reader import open_pdf
from pase_crawler.programs import TESSERACT_ADVICE, find_tesseract

READING, SCAN = "reading", "scan"


class StepResult(NamedTuple):
    """What the reading of the file or one extractor gave, or why it gave nothing."""

    name: str
    fields: dict[str, Any]
    failure: str | None = None


def extract_parts(
    path: Path, steps: list[Step], fields: dict[str, Any], options: Options, after_ocr: bytes | None
) -> Iterator[StepResult]:
    """Yield each step's result as soon as it is done, so that a later crash cannot lose it.

    For a scan it yields only the pages that need OCR, and is then called again with the file after OCR.
    """
    try:
        if path.exists() and not path.is_file():
            raise UncheckableError("it is not a regular file")
        data = after_ocr or path.read_bytes()
        if not data:
            yield _unreadable("empty", "it is empty")
            return
        if not detect_format(data):
            yield _unreadable("not_a_document", "it is not PDF or PostScript")
            return
        with open_pdf(data) as pdf:
            document = pdf.read()
            if not after_ocr and is_scan(document) and find_tesseract():
                yield StepResult(SCAN, {"pages": document.pages_without_text})
                return
            if not _has_text(document):
                advice = "OCR found no text" if after_ocr else f"for OCR, {TESSERACT_ADVICE}"
                yield _unreadable("no_text_layer", f"it has no text layer; {advice}", document.page_count)
                return
            yield StepResult(READING, {"pages": document.page_count})
            yield from _run(Paper(path, document, pdf, options, fields), steps)
    except OSError as error:
        yield _unreadable("cannot_open", f"it cannot be read: {error.strerror}")
    except UnreadableError as error:
        yield _unreadable(error.code, str(error))


def _has_text(document: Document) -> bool:
    return any(page.has_text for page in document.pages) and not document.is_only_stamped


def _unreadable(code: str, message: str, pages: int | None = None) -> StepResult:
    return StepResult(READING, {"pages": pages, "error": {"code": code, "message": message}})


def _run(paper: Paper, steps: list[Step]) -> Iterator[StepResult]:
    failed = set(paper.fields["failed"])
    for step in steps:
        missing = next((need for need in step.needs if need in failed), None)
        part = StepResult(step.name, {}, f"it needs {missing}, which failed") if missing else _attempt(paper, step)
        paper.fields |= part.fields
        if part.failure:
            failed.add(step.name)
        yield part


def _attempt(paper: Paper, step: Step) -> StepResult:
    try:
        fields = dict(import_module(step.module).extract(paper))
        # What JSON cannot hold must fail here, as this extractor's fault.
        return StepResult(step.name, json.loads(json.dumps(fields, allow_nan=False)))
    except MemoryError:
        return StepResult(step.name, {}, "it took more memory than is allowed")
    except Exception as error:
        return StepResult(step.name, {}, f"{type(error).__name__}: {error}")
