"""Fill a library with made-up extractions, and serve one."""

import hashlib
import random
import re
import subprocess
import sys
from contextlib import contextmanager
from dataclasses import asdict

import requests

from pase_crawler.library.adding import documents
from pase_crawler.library.claims import Provenance
from pase_crawler.library.storage import records, schema
from pase_crawler.model.names import Name
from tests.support import processes
from tests.support.crawling import clean_environment


def names(*texts):
    return [asdict(Name.parse(text)) for text in texts]


def prose(seed, length=600):
    pick = random.Random(ascii(seed))
    return " ".join(f"w{pick.randrange(10**5)}" for _ in range(length))


def reference(title, *authors, context=None, **fields):
    contexts = [{"text": context, "page": 2}] if context else []
    return {
        "text": f"{', '.join(authors)}. {title}.",
        "title": title,
        "authors": names(*authors),
        "contexts": contexts,
    } | fields


def add(database, title, *authors, claims=None, **fields):
    """Returns the work's id."""
    paper = {"title": title, "authors": names(*authors), "kind": "paper", "pages": 8, "body": prose(title)} | fields
    paper.setdefault("first_page", f"{title} {', '.join(authors)}")
    sha256 = hashlib.sha256(ascii(paper).encode()).hexdigest()
    return documents.add_document(database, sha256, f"papers/{sha256}.pdf", paper, Provenance(claims or {}))


def sql(database, statement):
    result = database.connection.exec_driver_sql(statement)
    return result.all() if result.returns_rows else []


def all_rows(database):
    tables = (*schema.metadata.sorted_tables, *schema.TEXT_TABLES)
    return {table.name: sorted(map(ascii, map(dict, database.rows(table.select())))) for table in tables}


def held(database):
    return records.works(database, records.work_ids(database, held_only=True))


def pase(*arguments, environment=(), **options):
    run = processes.run("pase", *arguments, env=clean_environment() | dict(environment), **options)
    assert "Traceback" not in run.stderr, run.stderr
    return run


class Client(requests.Session):
    def __init__(self, base):
        super().__init__()
        self.base, self.trust_env = base, False

    def request(self, method, url, **options):
        return super().request(method, self.base + url, timeout=60, **options)


@contextmanager
def serving(folder, proxy, *flags, environment=(), python=sys.executable):
    """The real `pase serve`, whose crawls reach nothing but the proxy."""
    command = [python, "-m", "pase_crawler", "serve", f"--dir={folder}", "--port=0", *flags]
    variables = dict.fromkeys(("http_proxy", "https_proxy"), f"http://{proxy.address}") | {"PASE_SOURCES": "none"}
    env = clean_environment() | variables | dict(environment)
    with subprocess.Popen(command, env=env, stderr=subprocess.PIPE, text=True) as server:
        try:
            with Client(re.search(r"(http://\S+)/", server.stderr.readline())[1]) as client:
                client.server = server
                yield client
        finally:
            server.terminate()
            log = server.communicate(timeout=60)[1]
    assert "Traceback" not in log, log
