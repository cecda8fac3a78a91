"""A library in a PostgreSQL database, with a tsvector and a GIN index for each text."""

from collections.abc import Mapping, Sequence
from functools import cache
from itertools import accumulate
from pathlib import Path
from typing import Any

from sqlalchemy import (
    URL,
    ColumnElement,
    Connection,
    Engine,
    Float,
    Select,
    Table,
    TableClause,
    any_,
    case,
    cast,
    column,
    create_engine,
    func,
    literal_column,
    make_url,
    select,
    text,
)
from sqlalchemy.dialects.postgresql import ARRAY, TSVECTOR, insert
from sqlalchemy.exc import ArgumentError

from pase_crawler.errors import InputError
from pase_crawler.library.query_syntax import Term, Terms
from pase_crawler.library.storage import schema, upgrades
from pase_crawler.library.storage.backend import Backend
from pase_crawler.model.similarity import words

_HAS_VERSION = "SELECT 1 FROM pg_tables WHERE tablename = 'pase_version' AND schemaname = current_schema()"
_WRITERS_LOCK = int.from_bytes(b"PaSE")
_WEIGHTS = {schema.document_text: "ABCD", schema.part_text: "CD"}
_WEIGHT_VALUES: Any = literal_column("'{0.08, 0.25, 0.5, 1}'::real[]")
# What BM25 makes of one match with each of SQLite's weights.
_SATURATED_WEIGHTS: Any = literal_column("'{0.22, 0.45, 0.63, 0.77}'::real[]")
_BY_LOG_OF_LENGTH: Any = literal_column("1")
# English, but with the stop words, or "vitamin A" would find vitamin D.
_CONFIGURATION = (
    "CREATE TEXT SEARCH DICTIONARY pase (TEMPLATE = snowball, LANGUAGE = english)",
    "CREATE TEXT SEARCH CONFIGURATION pase (COPY = pg_catalog.english)",
    "ALTER TEXT SEARCH CONFIGURATION pase ALTER MAPPING REPLACE pg_catalog.english_stem WITH pase",
)
# A tsvector knows 16,383 positions and 256 of one word, so a long text goes on in stretches, for phrases.
_PLACED_WORDS, _STRETCH, _OVERLAP = 12_000, 2500, 40
# A tsvector holds 1 MB.
_MOST_BYTES, _BYTES_FOR_A_WORD = 700_000, 8
_WORDS, _STRETCHES = column("words", TSVECTOR), column("stretches", ARRAY(TSVECTOR))


class Postgresql(Backend):
    stemmer, keeps_notes = "english", False

    def __init__(self, address: str) -> None:
        try:
            self._url = make_url(address)
        except (ArgumentError, ValueError):
            self._url = URL.create("")
        if self._url.drivername.partition("+")[0] not in ("postgresql", "postgres"):
            raise InputError("PASE_LIBRARY_URL must be like postgresql://user:password@host/database.")

    def __str__(self) -> str:
        return self._url.difference_update_query(["password"]).render_as_string(hide_password=True)

    def connect(self) -> Connection:
        try:
            engine = _engine(self._url.set(drivername="postgresql+psycopg"))
        except ImportError:
            raise InputError('PostgreSQL needs a driver; install it with `pip install "psycopg[binary]"`.') from None
        return engine.connect()

    def begin_writing(self, connection: Connection) -> None:
        connection.exec_driver_sql("BEGIN ISOLATION LEVEL READ COMMITTED")
        # A writer whose machine is gone must not keep the others out for long.
        connection.exec_driver_sql("SET LOCAL idle_in_transaction_session_timeout = '10min'")
        connection.exec_driver_sql(f"SELECT pg_advisory_xact_lock({_WRITERS_LOCK})")

    def begin_reading(self, connection: Connection) -> None:
        connection.exec_driver_sql("BEGIN ISOLATION LEVEL REPEATABLE READ READ ONLY")
        # With the defaults, a rare word's few matches are joined by reading every document, in several processes.
        connection.exec_driver_sql("SET LOCAL random_page_cost = 1.1; SET LOCAL parallel_setup_cost = 20000")

    def version(self, connection: Connection) -> int:
        # to_regclass would answer from a cache, which lacks a table that another program has just made.
        has_table = connection.exec_driver_sql(_HAS_VERSION).scalar()
        return int(connection.exec_driver_sql("SELECT version FROM pase_version").scalar_one()) if has_table else 0

    def migrate(self, connection: Connection) -> None:
        if version := self.version(connection):
            upgrades.upgrade(connection, version)
            connection.exec_driver_sql(f"UPDATE pase_version SET version = {schema.VERSION}")
            return
        for each in (each for table in schema.metadata.sorted_tables for each in table.indexes):
            each.dialect_options["postgresql"].update(each.info)
        # A table of the same name is somebody else's, and is an error.
        schema.metadata.create_all(connection, checkfirst=False)
        for statement in _CONFIGURATION:
            connection.exec_driver_sql(statement)
        for index in schema.TEXT_TABLES:
            texts = "".join(f"{name} text NOT NULL, " for name in index.c.keys()[1:])
            columns = f"rowid bigint PRIMARY KEY, {texts}words tsvector NOT NULL, stretches tsvector[] NOT NULL"
            connection.exec_driver_sql(f"CREATE TABLE {index} ({columns})")
            # Every search reads the list of pending words, so it is kept short.
            options = "WITH (gin_pending_list_limit = 512)"
            connection.exec_driver_sql(f"CREATE INDEX {index}_by_words ON {index} USING gin (words) {options}")
        connection.exec_driver_sql(f"CREATE TABLE pase_version AS SELECT {schema.VERSION} AS version")

    def set_aside(self) -> Path | None:
        return None

    def drop(self, connection: Connection) -> None:
        schema.metadata.drop_all(connection)
        connection.exec_driver_sql(f"DROP TABLE pase_version, {', '.join(map(str, schema.TEXT_TABLES))}")
        connection.exec_driver_sql("DROP TEXT SEARCH DICTIONARY pase CASCADE")

    def insert(self, table: Table) -> Any:
        return insert(table)

    def add_texts(self, connection: Connection, index: TableClause, rows: Sequence[Mapping[str, Any]]) -> None:
        names = index.c.keys()[1:]
        weighted = (
            f"setweight(to_tsvector('pase', :plain_{name}), '{weight}')"
            for name, weight in zip(names, _WEIGHTS[index], strict=True)
        )
        statement = f"""INSERT INTO {index} VALUES (:rowid, {", ".join(f":{name}" for name in names)},
            {" || ".join(weighted)} || strip(to_tsvector('pase', :later_words)),
            ARRAY(SELECT to_tsvector('pase', each) FROM unnest(CAST(:stretches AS text[])) AS each))"""
        connection.execute(text(statement), [{**row, **_plain(row, names)} for row in rows])

    def matches(self, index: TableClause, terms: Terms) -> Select[Any]:
        # The index finds the rows that have the words, and only then is their order looked at.
        has_words = _WORDS.bool_op("@@")(_query(" & ".join(_any_of(choices, "&") for choices in terms.wanted)))
        phrases = [choices for choices in terms.wanted if any(len(words(term.text)) > 1 for term in choices)]
        conditions = [has_words, *map(_has_any, phrases), *([~_has_any(terms.unwanted)] if terms.unwanted else [])]
        if len(terms.wanted) == 1 and len(terms.wanted[0]) > 1:
            return _ranked_by_rarity(index, terms.wanted[0], conditions)
        # With & in its query, ts_rank would go by the words' distance alone.
        each_word = _query(_any_of([term for choices in terms.wanted for term in choices], "|"))
        score = func.ts_rank(_WEIGHT_VALUES, _WORDS, each_word, _BY_LOG_OF_LENGTH)
        return select(index.c.rowid.label("item"), score.label("score")).where(*conditions)

    def reset_sequences(self, connection: Connection) -> None:
        for table in schema.metadata.sorted_tables:
            if (key := table.autoincrement_column) is not None:
                highest: Any = func.coalesce(select(func.max(key)).scalar_subquery(), 0)
                if table is schema.works:
                    highest = func.greatest(highest, select(func.max(schema.merged_works.c.id)).scalar_subquery())
                sequence = func.pg_get_serial_sequence(table.name, key.name)
                connection.execute(select(func.setval(sequence, highest + 1, False)))
        connection.exec_driver_sql(f"ANALYZE {', '.join(map(str, (*schema.metadata.tables, *schema.TEXT_TABLES)))}")


def _ranked_by_rarity(index: TableClause, choices: Sequence[Term], conditions: list[Any]) -> Select[Any]:
    """Where any word will do, the rare ones must decide, and `ts_rank` does not know which those are."""
    # With || and an offset, each row's words are unpacked once, and not again for each term.
    unpacked = _WORDS.op("||")(literal_column("''::tsvector")).label("words")
    found = select(index.c.rowid, unpacked).where(*conditions).offset(0).subquery()
    size, scores = select(func.max(index.c.rowid)).correlate(None).scalar_subquery(), []
    for term in choices:
        query = _query(_any_of([term], "<->"))
        having = select(func.count()).select_from(index).where(_WORDS.bool_op("@@")(query)).correlate(None)
        rarity = select(func.ln((size + 1.0) / (cast(having.scalar_subquery(), Float) + 0.5))).scalar_subquery()
        rank = func.ts_rank(_SATURATED_WEIGHTS, found.c.words, _query(_any_of([term], "|")), _BY_LOG_OF_LENGTH)
        is_phrase = len(words(term.text)) > 1
        scores.append(rarity * (case((found.c.words.bool_op("@@")(query), rank), else_=0) if is_phrase else rank))
    return select(found.c.rowid.label("item"), sum(scores[1:], scores[0]).label("score"))


@cache
def _engine(url: URL) -> Engine:
    # A prepared statement's plan would not know whether a word is rare.
    options = {"client_encoding": "utf8", "connect_timeout": 10, "prepare_threshold": None}
    unless_given = {name: value for name, value in options.items() if name not in url.query}
    return create_engine(
        url, isolation_level="AUTOCOMMIT", pool_pre_ping=True, max_overflow=-1, connect_args=unless_given
    )


def _plain(row: Mapping[str, Any], names: Sequence[str]) -> dict[str, Any]:
    """The texts without accents or punctuation, which PostgreSQL would keep or take for parts of an address."""
    plain = {name: words(row[name]) for name in names}
    distinct = list(dict.fromkeys(word for each in plain.values() for word in each))
    sizes = accumulate(len(word.encode()) + _BYTES_FOR_A_WORD for word in distinct)
    kept = {word for word, size in zip(distinct, sizes, strict=True) if size < _MOST_BYTES}
    plain = {name: [word for word in each if word in kept] for name, each in plain.items()}
    body = plain["body"]
    return {f"plain_{name}": " ".join(each[:_PLACED_WORDS]) for name, each in plain.items()} | {
        "later_words": " ".join(dict.fromkeys(body[_PLACED_WORDS:])),
        "stretches": [" ".join(body[at - _OVERLAP : at + _STRETCH]) for at in range(_STRETCH, len(body), _STRETCH)],
    }


def _any_of(choices: Sequence[Term], between_words: str) -> str:
    """`words` leaves only letters and digits, so the user's text cannot be syntax."""
    quoted = ((f" {between_words} ".join(f"'{word}'" for word in words(term.text)), term) for term in choices)
    return "({})".format(" | ".join(f"({text}{':*' * term.is_prefix})" for text, term in quoted))


def _query(written: str) -> ColumnElement[Any]:
    return func.to_tsquery(literal_column("'pase'"), written)


def _has_any(choices: Sequence[Term]) -> ColumnElement[bool]:
    query = _query(_any_of(choices, "<->"))
    return _WORDS.bool_op("@@")(query) | query.bool_op("@@")(any_(_STRETCHES))
