"""What the stores of a release are made and opened with: their sites, and a way to move them."""

import hashlib
import sqlite3
from contextlib import closing

from tests.support.web import Reply, Web

STORED_ROOT = "/srv/pase"
"""Stands in the archive for the folder that it is unpacked into."""


def _with_etag(body):
    tag = f'"{hashlib.sha256(body).hexdigest()[:16]}"'
    content = body if body.startswith(b"%PDF") else body.decode()
    return lambda seen: (
        Reply(status=304) if seen.headers.get("if-none-match") == tag else Reply(content, headers={"ETag": tag})
    )


def sites(root):
    """Plays the hosts in `root`/sites. They are kept with the stores, which know their files by hash."""
    files = {path.relative_to(root / "sites").as_posix(): path.read_bytes() for path in root.glob("sites/*/*")}
    return Web({place.removesuffix("index.html"): _with_etag(body) for place, body in files.items()})


def relocate(folder, old, new):
    """Change the absolute paths in all the files under `folder`."""
    for path in folder.rglob("*"):
        if path.is_file() and old.encode() in (data := path.read_bytes()):
            if path.suffix == ".sqlite":
                _relocate_rows(path, old, new)
            else:
                path.write_bytes(data.replace(old.encode(), new.encode()))


def _relocate_rows(path, old, new):
    columns = (
        "SELECT t.name, c.name FROM sqlite_schema t, pragma_table_info(t.name) c"
        " WHERE t.type = 'table' AND c.type = 'TEXT'"
    )
    with closing(sqlite3.connect(path, isolation_level=None)) as database:
        for table, column in database.execute(columns).fetchall():
            change = f'UPDATE "{table}" SET "{column}" = replace("{column}", :old, :new) WHERE instr("{column}", :old)'
            database.execute(change, {"old": old, "new": new})
        database.execute("VACUUM")
