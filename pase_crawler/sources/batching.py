"""For services whose query language has OR, so that one request answers many citations."""

from abc import abstractmethod
from collections.abc import Iterator, Sequence

from pase_crawler.model.questions import Query, Stage
from pase_crawler.sources.base import Source
from pase_crawler.sources.fields import plain, title_phrases

_ROWS_EACH = 5


class BooleanSearch(Source):
    batch_size = 20

    @abstractmethod
    def address(self, expression: str, rows: int) -> str: ...

    def search(self, stage: Stage, clause: str, text: str) -> Query:
        return Query(stage, self.address(clause, _ROWS_EACH), text, clause=clause)

    def by_title(self, field: str, title: str) -> Iterator[Query]:
        if phrases := title_phrases(title):
            yield self.search(Stage.TITLE, " OR ".join(f'{field}:"{phrase}"' for phrase in phrases), plain(title))

    def combine(self, queries: Sequence[Query]) -> Query:
        rows = _ROWS_EACH * len(queries)
        return Query(queries[0].stage, self.address(" OR ".join(one.clause for one in queries), rows), "", most=rows)
