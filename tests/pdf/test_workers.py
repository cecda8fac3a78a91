import gzip
import io
import os
import signal

import pytest
from reportlab.pdfgen.canvas import Canvas

from demo.documents import PROSE, paper, pdf
from pase_crawler.pdf.formats import detect_format
from pase_crawler.pdf.model import UncheckableError, UnreadableError
from pase_crawler.pdf.reader import read_document
from pase_crawler.pdf.workers import WorkerPool

READ = "pase_crawler.pdf.reader:read_document"
PAPER = paper("Sorting Networks", pages=5)


@pytest.fixture
def pool():
    pool = WorkerPool(1, timeout=60)
    yield pool
    pool.close()


def test_a_worker_reads_lines_with_their_sizes(pool):
    document = pool.submit(READ, PAPER, 2).result()
    title = document.pages[0].lines[0]
    assert (document.page_count, len(document.pages), title.text, title.size) == (5, 2, "Sorting Networks", 17)


def test_a_file_that_unpacks_to_too_much_is_refused(monkeypatch):
    monkeypatch.setattr("pase_crawler.pdf.formats.MAX_UNPACKED_BYTES", len(PAPER) - 1)
    with pytest.raises(UnreadableError, match="too large"):
        read_document(gzip.compress(PAPER), 1)


def test_a_crashed_worker_is_replaced(pool):
    with pytest.raises(UnreadableError, match="crashed"):
        pool.submit("os:_exit", 1).result()
    assert pool.submit(READ, PAPER, 1).result().page_count == 5


def test_a_worker_that_died_while_idle_costs_no_document(pool):
    worker = pool.submit("os:getpid").result()
    os.kill(worker, signal.SIGKILL)
    os.waitid(os.P_PID, worker, os.WEXITED | os.WNOWAIT)
    assert pool.submit("os:getpid").result() != worker


def test_a_hung_worker_is_killed():
    pool = WorkerPool(1, timeout=0.5)
    with pytest.raises(UncheckableError, match="longer than"):
        pool.submit("time:sleep", 3600).result()
    pool.close()


def test_damaged_and_locked_files_are_told_apart(pool):
    with pytest.raises(UnreadableError, match="damaged"):
        pool.submit(READ, PAPER[:300]).result()
    with pytest.raises(UncheckableError, match="password"):
        pool.submit(READ, pdf(PROSE, password="secret")).result()


def test_boxes_follow_the_pages_rotation():
    output = io.BytesIO()
    canvas = Canvas(output, pagesize=(612, 792))
    canvas.setPageRotation(180)
    canvas.translate(612, 792)
    canvas.rotate(180)
    canvas.drawString(50, 700, "Drawn upside down, and shown upright")
    canvas.save()
    [line] = read_document(output.getvalue()).pages[0].lines
    assert (line.left, line.turned) == (pytest.approx(50), False) and line.top < 92 < line.bottom


@pytest.mark.parametrize(
    ("data", "expected"),
    [
        (PAPER, "pdf"),
        (b"%!PS-Adobe-3.0", "ps"),
        (gzip.compress(b"%!PS"), "ps.gz"),
        (b"<html>%PDF-", None),
        (b"\x1f\x8bjunk", None),
    ],
    ids=range(5),
)
def test_formats_are_told_by_their_bytes(data, expected):
    assert detect_format(data) == expected
