"""Name a saved paper so that any operating system accepts the name."""

import re
import unicodedata

from pase_crawler.model.citation import Citation

MAX_STEM_BYTES = 120
_RESERVED = re.compile(r"(?i)con|prn|aux|nul|com\d|lpt\d")


def file_stem(citation: Citation) -> str:
    """`Author-Year-Title`, less the parts that are unknown."""
    author = safe_name(citation.authors[0].family)[:30] if citation.authors else ""
    title = safe_name(citation.title or citation.doi or citation.arxiv_id or "") or "Untitled"
    stem = "-".join(filter(None, (author[:1].upper() + author[1:], str(citation.year or ""), title)))
    stem = stem.encode()[:MAX_STEM_BYTES].decode(errors="ignore").rstrip("-")
    return f"{stem}-paper" if _RESERVED.fullmatch(stem) else stem


def safe_name(text: str) -> str:
    """Letters and digits of any script, joined by hyphens. Latin letters lose their accents."""
    bare = re.sub("(?<=[A-Za-z])[\u0300-\u036f]+|['’\xad]", "", unicodedata.normalize("NFKD", text))
    return "-".join(re.findall(r"[^\W_]+", unicodedata.normalize("NFC", bare)))
