"""What the formats that are zip files share."""

import io
import warnings
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager

from pase_crawler.citations.formats.common.entries import BadFileError

# Real workbooks and documents unpack to some 5 to 20 times their size.
_MAX_RATIO = 100
_ALWAYS_UNPACKED = 20_000_000


def open_archive(data: bytes, max_bytes: int, fix: str) -> zipfile.ZipFile:
    archive = zipfile.ZipFile(io.BytesIO(data))
    unpacked = sum(member.file_size for member in archive.infolist())
    if unpacked > min(max_bytes, max(len(data) * _MAX_RATIO, _ALWAYS_UNPACKED)):
        raise BadFileError(f"unpacks to {unpacked // 10**6:,} MB, which is too much; {fix}")
    return archive


@contextmanager
def as_damaged(what: str, fix: str) -> Iterator[None]:
    """The libraries warn of each feature that they lack, and a damaged file raises nearly any exception in them."""
    try:
        with warnings.catch_warnings(action="ignore"):
            yield
    except (BadFileError, MemoryError):
        raise
    except Exception as error:
        raise BadFileError(f"is a damaged {what}; open it and save it again, or {fix}") from error
