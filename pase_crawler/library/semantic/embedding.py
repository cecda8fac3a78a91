"""The step of an ingest that gives each document a vector. It goes on where it was stopped."""

import os
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from functools import partial

from pase_crawler.library.semantic import DEFAULT_MODEL, NO_MODEL, UnavailableError, is_installed
from pase_crawler.library.semantic.embedder import MOST_CHARACTERS, Embedder, is_present, is_same_model, load, name_of
from pase_crawler.library.storage import vectors
from pase_crawler.library.storage.database import Database, transaction
from pase_crawler.terminal import say

_DOCUMENTS_AT_ONCE, _NEWEST_DOCUMENTS = 32, 8


def is_wanted(database: Database) -> bool:
    """Whether to embed: the user has installed the extra or chosen a model, and has not turned it off."""
    return database.place.model.lower() != NO_MODEL and bool(database.place.model or is_installed())


def is_up_to_date(database: Database) -> bool:
    """Whether no document needs a vector, and the model that a search needs is still on this machine."""
    if vectors.pending(database):
        return False
    stored = vectors.model_of(database)
    return not stored or is_present(stored)


def chosen_embedder(database: Database, *, may_download: bool = False) -> Embedder:
    """The user's model, or else that of the stored vectors, or else the default."""
    if (chosen := database.place.model).lower() == NO_MODEL:
        raise UnavailableError("Search by meaning is turned off, because PASE_EMBEDDING_MODEL is none.")
    name = chosen or stored_model(database) or DEFAULT_MODEL
    return load(name, on_download=partial(say, f"Downloading the model {name}.") if may_download else None)


def stored_model(database: Database) -> str:
    """The name or folder of the model that made the library's vectors. Empty if it has none."""
    return name_of(vectors.model_of(database) or "")


def check_model(database: Database, embedder: Embedder) -> None:
    if (stored := vectors.model_of(database)) and not is_same_model(stored, embedder.model):
        raise UnavailableError(
            f"The library's vectors are of the model {stored}; run `pase ingest` to make them with {embedder.model}."
        )


def adopt(database: Database, embedder: Embedder) -> bool:
    """Make it the library's model. Returns whether the vectors of another had to go."""
    with transaction(database):
        if (stored := vectors.model_of(database)) in (None, embedder.model):
            return False
        if is_same := is_same_model(stored or "", embedder.model):
            vectors.rename_model(database, embedder.model)
        else:
            vectors.clear(database)
    return not is_same


def embed(
    database: Database, embedder: Embedder, documents: Sequence[int], workers: int | None = None
) -> Iterator[int]:
    """Yields each document once its vector is stored."""
    with ThreadPoolExecutor(workers or os.cpu_count()) as threads:
        for at in range(0, len(documents), _DOCUMENTS_AT_ONCE):
            texts = vectors.texts_to_embed(database, documents[at : at + _DOCUMENTS_AT_ONCE], MOST_CHARACTERS)
            made = dict(zip(texts, threads.map(embedder.embed, texts.values()), strict=True))
            with transaction(database):
                # Another program may have changed the model or a text meanwhile.
                check_model(database, embedder)
                now = vectors.texts_to_embed(database, texts, MOST_CHARACTERS)
                made = {document: vector for document, vector in made.items() if now.get(document) == texts[document]}
                vectors.put(database, vectors.model_of(database) or embedder.model, made)
            yield from made


def embed_newest(database: Database) -> None:
    """Embed the last few documents that were added, for a crawl or a server.

    These neither download a model nor change the library's model. `pase ingest` catches up with the rest.
    """
    if is_wanted(database):
        with suppress(UnavailableError):
            check_model(database, embedder := chosen_embedder(database))
            list(embed(database, embedder, vectors.newest_unembedded(database, _NEWEST_DOCUMENTS), 1))
