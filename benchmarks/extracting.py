"""Measure full extraction against pypdfium2's plain text, on the same files in one run.

python -m benchmarks.extracting FOLDER
"""

import argparse
import json
import resource
import tempfile
import time
from contextlib import closing
from pathlib import Path
from statistics import median
from typing import Any

import pypdfium2 as pdfium

from demo.documents import paper
from pase_crawler.extraction import Options
from pase_crawler.extraction.batch import Extractor

_FILES_IN_A_TURN, _ROUNDS = 12, 3


def plain_text(files: list[Path]) -> None:
    for file in files:
        with closing(pdfium.PdfDocument(file.read_bytes())) as pdf:
            for page in pdf:
                with closing(page), closing(page.get_textpage()) as text:
                    text.get_text_range()


def extraction_seconds(extractor: Extractor, files: list[Path]) -> float:
    """The CPU time of this process and of the worker."""

    def used() -> float:
        return float(extractor.pool.submit("time:process_time").result()) + time.process_time()

    before = used()
    for result in extractor.in_order(extractor.extract_file, files):
        if result["failed"]:
            raise SystemExit(f"{result['file']}: {result['failed']}")
    return used() - before


def one_round(files: list[Path], sample: Path) -> tuple[float, float]:
    """The two take turns, because the machine's speed drifts by more than their ratio may."""
    full = plain = 0.0
    with closing(Extractor(Options(workers=1, grobid_url=""))) as extractor:
        extraction_seconds(extractor, [sample])
        for at in range(0, len(files), _FILES_IN_A_TURN):
            full += extraction_seconds(extractor, some := files[at : at + _FILES_IN_A_TURN])
            before = time.process_time()
            plain_text(some)
            plain += time.process_time() - before
    return full, plain


def measure(files: list[Path]) -> dict[str, Any]:
    with tempfile.TemporaryDirectory() as folder:
        (sample := Path(folder, "sample.pdf")).write_bytes(paper("A Sample Paper"))
        rounds = [one_round(files, sample)]
        # Linux counts the parent's memory in a new child's peak, and the baseline has added to that by now.
        peak = resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss
        rounds += [one_round(files, sample) for _ in range(_ROUNDS - 1)]
    ratios = [round(full / plain, 2) for full, plain in rounds]
    return {
        "files": len(files),
        "plain_text_cpu_s": round(median(plain for _, plain in rounds), 2),
        "extraction_cpu_s": round(median(full for full, _ in rounds), 2),
        "ratio": median(ratios),
        "ratios": ratios,
        "worker_peak_mb": round(peak / 1024),
    }


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    print(json.dumps(measure(sorted(parser.parse_args().folder.glob("*.pdf")))))
