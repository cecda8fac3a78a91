"""Zotero's web API and its file store as routes of `Web`, after the pages Basics, Write Requests, File Uploads and
Syncing of the API's documents."""

import hashlib
import json
import re
import threading
import uuid
from email import message_from_bytes
from urllib.parse import parse_qsl, urlencode

from tests.support.web import Reply

KEY, USER = "n0tARea1KeyButAsLongAs1t", 77
OBJECT_KEY = re.compile("[23456789ABCDEFGHIJKLMNPQRSTUVWXYZ]{8}")


class Zotero:
    """One library, which is that of the user and of each group. Its address is `url`.

    `faults` maps a step (key, read, create, authorise, send, register) to a list that is used up, one for each request.
    A fault is None, a `Reply`, or a function that is given the honest answer to call, and returns a `Reply`.
    """

    def __init__(self, url, quota=10**9):
        self.url, self.quota, self.version = url, quota, 1
        self.items, self.collections, self.groups = {}, {}, {}
        self.access = {"user": {"library": True, "files": True, "write": True}}
        self.files, self.faults, self.log = {}, {}, []
        self._tokens, self._uploads, self._sent, self._lock = set(), {}, {}, threading.RLock()

    @property
    def routes(self):
        return {self.url.removeprefix("http://") + "/*": self.answer}

    @property
    def steps(self):
        return [step for step, _ in self.log]

    def put(self, key, into=None, **data):
        """What the user does in Zotero."""
        into, self.version = self.items if into is None else into, self.version + 1
        into[key] = into.get(key, {"dateAdded": f"{self.version:09}"}) | data | {"key": key, "version": self.version}
        return key

    def attachments(self, parent):
        return [
            one for one in self.items.values() if one.get("parentItem") == parent and one["itemType"] == "attachment"
        ]

    def files_of(self, parent):
        return [self.files.get(one.get("md5")) for one in self.attachments(parent)]

    def answer(self, seen):
        path = seen.url.removeprefix(self.url).partition("?")[0]
        form = dict(parse_qsl(seen.body.decode())) if path.endswith("/file") else {}
        step = {"/keys/current": "key", "/store": "send"}.get(path) or (
            "read" if seen.method == "GET" else "register" if "upload" in form else "authorise" if form else "create"
        )
        assert seen.method in ("GET", "POST")
        self.log.append((step, seen))
        fault = (self.faults.get(step) or [None]).pop(0)

        def honest():
            with self._lock:
                return self._store(seen) if step == "send" else self._api(step, path, seen, form)

        return fault(honest) if callable(fault) else fault or honest()

    def _api(self, step, path, seen, form):
        if seen.headers.get("authorization") != f"Bearer {KEY}":
            return Reply(f"Invalid key {seen.headers.get('authorization')}", 403)
        assert seen.headers["zotero-api-version"] == "3"
        if step == "key":
            return self._json({"key": KEY, "userID": USER, "username": "ada", "access": self.access})
        _, kind, library, *rest = path.split("/")
        by_group = self.access.get("groups", {})
        rights = self.access.get("user") if (kind, library) == ("users", str(USER)) else by_group.get(library) or by_group.get("all")  # fmt: skip
        if rest == ["groups"]:
            return self._page([{"id": number, "name": name} for number, name in self.groups.items()], seen)
        if not rights or (step != "read" and not rights.get("write")):
            return Reply("Forbidden", 403)
        if step == "read":
            return self._read(rest, seen)
        if step == "create":
            assert rest == ["items"]
            return self._create(seen)
        if rest[1] not in self.items:
            return Reply("Not found", 404)
        if "if-none-match" not in seen.headers:
            return Reply("If-Match/If-None-Match header not provided", 428)
        if self.items[rest[1]].get("md5"):
            return Reply("The file has changed remotely", 412)
        return self._register(rest[1], form) if step == "register" else self._authorise(rest[1], form)

    def _read(self, rest, seen):
        query, found = seen.query, list(self.items.values())
        match rest:
            case ["collections"]:
                return self._page(list(self.collections.values()), seen)
            case ["collections", key, "items"] if key in self.collections:
                found = [one for one in found if key in self.items[one.get("parentItem", one["key"])].get("collections", ())]  # fmt: skip
            case ["items", key, "children"] if key in self.items:
                found = [one for one in found if one.get("parentItem") == key]
            case ["items"]:
                pass
            case _:
                return Reply("Not found", 404)
        if len(keys := query.get("itemKey", "").split(",")) > 50:
            return Reply("Too many keys", 400)
        found = [one for one in found if keys == [""] or one["key"] in keys]
        found = [one for one in found if query.get("includeTrashed") == "1" or not one.get("deleted")]
        found = [one for one in found if f"-{one['itemType']}" != query.get("itemType")]
        found.sort(key=lambda one: -one["version"])
        if query.get("format") == "versions":
            return self._json({one["key"]: one["version"] for one in found[: int(query.get("limit", len(found)))]})
        return self._page(found, seen)

    def _page(self, found, seen):
        start, limit = int(seen.query.get("start", 0)), min(int(seen.query.get("limit", 25)), 100)
        following = f"{seen.url.partition('?')[0]}?{urlencode(seen.query | {'start': start + limit})}"
        link = {"Link": f'<{following}>; rel="next"'} if start + limit < len(found) else {}
        page = [{"key": one.get("key"), "meta": {}, "data": one} for one in found[start : start + limit]]
        return self._json(page, {"Total-Results": len(found)} | link)

    def _create(self, seen):
        if (token := seen.headers.get("zotero-write-token", object())) in self._tokens:
            return Reply("Write token already used", 412)
        self._tokens.add(token)
        report = {"successful": {}, "success": {}, "unchanged": {}, "failed": {}}
        for at, item in enumerate(json.loads(seen.body)):
            key = item.pop("key", None) or uuid.uuid4().hex.upper().replace("0", "X").replace("1", "Y")[:8]
            if key in self.items and item.get("version") != self.items[key]["version"]:
                report["failed"][at] = {"key": key, "code": 412, "message": "Item has been modified since specified version"}  # fmt: skip
            elif not OBJECT_KEY.fullmatch(key) or item["parentItem"] not in self.items or "/" in item["filename"]:
                report["failed"][at] = {"key": key, "code": 400, "message": "Invalid key, parent or file name"}
            else:
                report["success"][at] = self.put(key, **item | {"md5": None})
                report["successful"][at] = {"key": key, "version": self.version, "data": self.items[key]}
        return self._json(report)

    def _authorise(self, key, form):
        assert int(form["mtime"]) > 10**12 and form["params"] == "1"
        if sum(map(len, self.files.values())) + int(form["filesize"]) > self.quota:
            return Reply("File would exceed quota", 413)
        if form["md5"] in self.files:
            self.put(key, md5=form["md5"], filename=form["filename"])
            return self._json({"exists": 1})
        self._uploads[upload := uuid.uuid4().hex] = form
        return self._json(
            {"url": f"{self.url}/store", "params": {"acl": "private", "key": upload}, "uploadKey": upload}
        )

    def _store(self, seen):
        assert KEY not in str(seen.headers)
        message = message_from_bytes(f"Content-Type: {seen.headers['content-type']}\r\n\r\n".encode() + seen.body)
        parts = {part.get_param("name", header="Content-Disposition"): part.get_payload(decode=True) for part in message.get_payload()}  # fmt: skip
        if hashlib.md5(parts["file"]).hexdigest() != self._uploads[upload := parts["key"].decode()]["md5"]:
            return Reply("<Error>BadDigest</Error>", 400)
        self._sent[upload] = parts["file"]
        return Reply(status=201)

    def _register(self, key, form):
        if form["upload"] not in self._sent:
            return Reply("Remote file not found", 400)
        asked = self._uploads.pop(form["upload"])
        self.files[asked["md5"]] = self._sent.pop(form["upload"])
        self.put(key, md5=asked["md5"], filename=asked["filename"])
        return Reply(status=204, headers={"Last-Modified-Version": self.version})

    def _json(self, value, headers=()):
        usual = {"Content-Type": "application/json", "Last-Modified-Version": self.version}
        return Reply(json.dumps(value), headers=usual | dict(headers))
