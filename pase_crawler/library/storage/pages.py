"""Each page's whole text, for reading and for telling where a match is. The first release stored none."""

from collections import defaultdict
from collections.abc import Collection

from pase_crawler.library.storage.database import Database
from pase_crawler.library.storage.schema import pages


def page_texts(database: Database, document: int) -> list[str]:
    return pages_of(database, [document])[document]


def pages_of(database: Database, documents: Collection[int]) -> dict[int, list[str]]:
    found = defaultdict[int, list[str]](list)
    for row in database.rows(pages.select().where(pages.c.document.in_(documents)).order_by(*pages.primary_key)):
        found[row["document"]].append(row["text"])
    return found
