"""Measure full extraction against pypdfium2's plain text, on the same files in one run.

python -m benchmarks.extracting FOLDER
"""

import argparse
import json
import resource
import tempfile
from collections.abc import Callable
from contextlib import closing
from pathlib import Path

import pypdfium2 as pdfium

from demo.documents import paper
from pase_crawler.extraction import Options, extract


def cpu_seconds(work: Callable[[], object]) -> float:
    """Of this process and its workers: the least of three runs, as other load only ever adds to it."""

    def used() -> float:
        usages = map(resource.getrusage, (resource.RUSAGE_SELF, resource.RUSAGE_CHILDREN))
        return sum(usage.ru_utime + usage.ru_stime for usage in usages)

    def once() -> float:
        before = used()
        work()
        return used() - before

    return min(once() for _ in range(3))


def plain_text(files: list[Path]) -> None:
    for file in files:
        with closing(pdfium.PdfDocument(file.read_bytes())) as pdf:
            for page in pdf:
                with closing(page), closing(page.get_textpage()) as text:
                    text.get_text_range()


def extract_all(files: list[Path]) -> None:
    for result in extract(files, Options(workers=1, grobid_url="")):
        if result["failed"]:
            raise SystemExit(f"{result['file']}: {result['failed']}")


def start_up_seconds() -> float:
    with tempfile.TemporaryDirectory() as folder:
        sample = Path(folder, "sample.pdf")
        sample.write_bytes(paper("A Sample Paper"))
        return cpu_seconds(lambda: extract_all([sample]))


def measure(files: list[Path]) -> dict[str, float]:
    start_up = start_up_seconds()
    # Linux counts the parent's memory in a new child's peak, so the workers run before the baseline.
    full = cpu_seconds(lambda: extract_all(files)) - start_up
    plain = cpu_seconds(lambda: plain_text(files))
    return {
        "files": len(files),
        "plain_text_cpu_s": round(plain, 2),
        "extraction_cpu_s": round(full, 2),
        "ratio": round(full / plain, 2),
        "start_up_cpu_s": round(start_up, 2),
        "worker_peak_mb": round(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss / 1024),
    }


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    print(json.dumps(measure(sorted(parser.parse_args().folder.glob("*.pdf")))))
