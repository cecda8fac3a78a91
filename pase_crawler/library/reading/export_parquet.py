"""Write papers as Parquet, a row for each, in row groups so that memory does not grow with the library."""

import io
from collections.abc import Iterable, Iterator
from dataclasses import asdict
from datetime import datetime
from typing import Any

import pyarrow as pa
import pyarrow.parquet as pq

from pase_crawler.library.reading.full_text import FULL_TEXT_FORMAT, FullText

_GROUP_ROWS, _GROUP_BYTES = 500, 16 * 2**20
_TIMES = ("retrieved", "added")
_TEXT, _NUMBER = pa.string(), pa.int64()


def _texts(names: str) -> dict[str, pa.DataType]:
    return dict.fromkeys(names.split(), _TEXT)


_NAMES = pa.list_(pa.struct(_texts("given family")))
_REFERENCE = {
    **_texts("label text title"),
    "authors": _NAMES,
    "year": _NUMBER,
    **_texts("venue volume issue pages doi arxiv_id url"),
    "work": _NUMBER,
    "contexts": pa.list_(pa.struct({"text": _TEXT, "page": _NUMBER})),
}
_FLOAT = {**_texts("kind number caption"), "page": _NUMBER, "cells": pa.list_(pa.list_(_TEXT))}
_COLUMNS = {
    "id": _NUMBER,
    "title": _TEXT,
    "authors": _NAMES,
    "year": _NUMBER,
    **_texts("venue volume issue pages doi arxiv_id kind"),
    "retracted": pa.bool_(),
    **dict.fromkeys(("keywords", "affiliations"), pa.list_(_TEXT)),
    **_texts("abstract text acknowledgements"),
    "sections": pa.list_(pa.struct({**_texts("number title"), "page": _NUMBER, "text": _TEXT, "level": _NUMBER})),
    "floats": pa.list_(pa.struct(_FLOAT)),
    "references": pa.list_(pa.struct(_REFERENCE)),
    **_texts("url sha256 licence version found_by query file"),
    "trail": pa.list_(_TEXT),
    **dict.fromkeys(_TIMES, pa.timestamp("ms", "UTC")),
}
_SCHEMA = pa.schema(_COLUMNS, {"pase_format": str(FULL_TEXT_FORMAT)})


def parquet(papers: Iterable[FullText]) -> Iterator[bytes]:
    written = io.BytesIO()
    with pq.ParquetWriter(written, _SCHEMA, compression="zstd") as writer:
        for group in _row_groups(papers):
            writer.write_table(pa.Table.from_batches(group))
            yield written.getvalue()
            # The writer counts its offsets itself.
            written.seek(0)
            written.truncate()
    yield written.getvalue()


def _row_groups(papers: Iterable[FullText]) -> Iterator[list[pa.RecordBatch]]:
    group, size = [], 0
    for paper in papers:
        group.append(row := pa.RecordBatch.from_pylist([_row(paper)], _SCHEMA))
        size += row.nbytes
        if size >= _GROUP_BYTES or len(group) >= _GROUP_ROWS:
            yield group
            group, size = [], 0
    yield from filter(None, [group])


def _row(paper: FullText) -> dict[str, Any]:
    """The schema picks its columns from these."""
    record, source = paper.record, paper.provenance
    return {
        **vars(record),
        **source,
        **{name: source.get(name) and datetime.fromisoformat(source[name]) for name in _TIMES},
        "authors": list(map(asdict, record.authors)),
        "text": "\n\n".join(text for section in paper.sections for text in section.paragraphs),
        "acknowledgements": paper.acknowledgements,
        "sections": [vars(section) | {"text": "\n\n".join(section.paragraphs)} for section in paper.sections],
        "floats": list(map(vars, paper.floats)),
        "references": paper.references,
    }
