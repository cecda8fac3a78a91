"""The works whose vectors are nearest to a text's, or to another work's."""

from typing import TYPE_CHECKING

from pase_crawler.library.model import SearchQuery, Similar, Work
from pase_crawler.library.query_syntax import Terms
from pase_crawler.library.semantic import UnavailableError, check_installed
from pase_crawler.library.storage import records, vectors
from pase_crawler.library.storage.database import Database
from pase_crawler.library.storage.ranking import ParsedQuery, passing_documents

if TYPE_CHECKING:
    from pase_crawler.library.semantic.index import VectorIndex

# Some of the nearest vectors are of one work's versions, and a filter refuses many more.
_SPARE, _SPARE_WITH_FILTER, _MOST_IDS = 1.3, 10, 20_000
_NO_MODEL = (
    "The model of the library's vectors is missing or is not the chosen one; `pase ingest` mends that or says why."
)
_NO_VECTORS = "The library's papers have no vectors yet, which search by meaning needs; run `pase ingest`."


def count_unembedded(database: Database) -> int:
    return _index_of(database).count_unembedded(database)


def near_text(database: Database, text: str, filters: ParsedQuery, count: int) -> dict[int, float]:
    """The works that pass the filters, with their cosines, nearest first."""
    from pase_crawler.library.semantic.embedding import check_model, chosen_embedder, is_wanted

    _check_ready(database)
    try:
        check_model(database, embedder := chosen_embedder(database))
    except UnavailableError:
        if not is_wanted(database):
            raise
        # The cause names folders, which a server's visitors must not see.
        raise UnavailableError(_NO_MODEL) from None
    return _nearest(database, embedder.embed(text), filters, count)


def similar(database: Database, work: Work, limit: int = 10) -> list[Similar]:
    """The works nearest to this one. It needs no model. A work that is only cited has no vector, and gets none."""
    _check_ready(database)
    if work.withdrawn or not work.kind:
        return []
    if not (vector := vectors.of_work(database, work.id, work.document)):
        raise UnavailableError("This paper has no vector yet, which is needed to compare it; run `pase ingest`.")
    cosines = _nearest(database, vector, ParsedQuery(SearchQuery(), Terms([], [])), limit + 1)
    others = records.works(database, [each for each in cosines if each != work.id][:limit])
    return [Similar(**vars(each), similarity=round(cosines[each.id], 3)) for each in others]


def _check_ready(database: Database) -> None:
    check_installed()
    if not vectors.model_of(database):
        raise UnavailableError(_NO_VECTORS)


def _index_of(database: Database) -> "VectorIndex":
    try:
        from pase_crawler.library.semantic.index import index_of
    except (ImportError, OSError) as error:
        raise UnavailableError("Faiss is installed but cannot be loaded; install `faiss-cpu` again.") from error
    return index_of(database)


def _nearest(database: Database, vector: bytes, filters: ParsedQuery, count: int) -> dict[int, float]:
    query, index, passing = filters.query, _index_of(database), passing_documents(database, filters)
    has_filter = query.author or query.year or query.kind or filters.terms.unwanted
    asked = min(int(count * (_SPARE_WITH_FILTER if has_filter else _SPARE)) + 10, _MOST_IDS)
    cosines = index.nearest(database, vector, asked)
    works = {row["id"]: row["work"] for row in vectors.among(database, passing, cosines)}
    if len(set(works.values())) < count and len(cosines) == asked:
        # Too few passed, so the index is told which may.
        works = {row["id"]: row["work"] for row in vectors.among(database, passing, None)}
        cosines = index.nearest(database, vector, min(count * _SPARE_WITH_FILTER, len(works) + 1), works)
    best: dict[int, float] = {}
    for number, cosine in cosines.items():
        if number in works and len(best) < count:
            best.setdefault(works[number], cosine)
    return best
