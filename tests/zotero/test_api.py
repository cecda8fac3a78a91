"""Reading and attaching, in this process, against a loopback Zotero that fails at every step."""

import copy
import hashlib
import logging
import os
import ssl
from contextlib import closing
from types import SimpleNamespace

import pytest
from scrapy.settings import Settings

from pase_crawler.collection.folder import Folder
from pase_crawler.collection.opening import open_collection
from pase_crawler.errors import InputError
from pase_crawler.model.names import Name
from pase_crawler.service.zotero import api
from pase_crawler.service.zotero.api import Library
from pase_crawler.service.zotero.attaching import Attacher
from pase_crawler.service.zotero.items import attachment_keys, select
from tests.support.web import Reply, Web
from tests.support.zotero import KEY, Zotero

STEPS = ("create", "authorise", "send", "register")
PDF = {"itemType": "attachment", "linkMode": "imported_file", "contentType": "application/pdf", "md5": "0" * 32}


@pytest.fixture(scope="module")
def web():
    with Web() as web:
        yield web


@pytest.fixture
def waits(monkeypatch):
    """A clock that only sleeping moves."""
    waits = []
    clock = SimpleNamespace(sleep=lambda seconds: seconds and waits.append(seconds), monotonic=lambda: sum(waits))
    monkeypatch.setattr(api, "time", clock)
    return waits


@pytest.fixture
def zotero(web, waits, monkeypatch):
    for name in [name for name in os.environ if name.lower().endswith("_proxy")]:
        monkeypatch.delenv(name)
    # Every client would load the system's certificates, which takes longer than the rest of a test.
    monkeypatch.setattr("httpcore2.default_ssl_context", lambda **_: ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT))
    zotero = Zotero(f"http://{web.address}/api")
    web.routes = zotero.routes
    return zotero


def library(zotero, group=None, key=KEY):
    return Library(Settings({"PASE_ZOTERO_URL": zotero.url, "PASE_ZOTERO_KEY": key}), group)


def article(zotero, key, **data):
    return zotero.put(key, **{"itemType": "journalArticle", "title": f"On {key}"} | data)


def body(key, size=100):
    return f"%PDF-1.4 {key}\r\n".encode().ljust(size, b"\xff")


def wanting(zotero, collection=None):
    return [item["key"] for item in select(library(zotero), collection).wanting]


def attach(zotero, folder, files=None, *, meanwhile=lambda: None, dry_run=False, **fields):
    """A run whose search has found a file for each item."""
    folder, chosen = Folder.writable(str(folder)), select(opened := library(zotero), None)
    results = {}
    for key in (item["key"] for item in chosen.wanting):
        (folder.path / f"Müller {key}.pdf").write_bytes(data := (files or {}).get(key) or body(key))
        saved = {"file": f"Müller {key}.pdf", "sha256": hashlib.sha256(data).hexdigest(), "version": "accepted"}
        results[key] = saved | {"id": key, "title": key, "status": "found", "url": None, "copies": [saved]} | fields
    meanwhile()
    with closing(open_collection(folder)) as collection:
        return {one.id: one for one in Attacher(opened, collection, dry_run=dry_run).attach_all(chosen, results)}


def actions(outcomes):
    return {key: outcome.action for key, outcome in outcomes.items()}


def lost(honest):
    """The request takes effect, and its reply never comes."""
    honest()
    raise ConnectionAbortedError


def test_which_items_want_a_pdf(zotero):
    children = {
        "STORED": PDF,
        "NOTSYNCED": PDF | {"md5": None},
        "LINKED": {"itemType": "attachment", "linkMode": "linked_file", "path": "C:\\Papers\\a.PDF"},
        "WEBLINK": PDF | {"linkMode": "linked_url"},
        "SNAPSHOT": PDF | {"contentType": "text/html", "filename": "page.html"},
        "THROWNAWAY": PDF | {"deleted": 1},
        "NOTED": {"itemType": "note"},
    }
    for key, child in children.items():
        zotero.put(f"{key}2", parentItem=article(zotero, key), **child)
    article(zotero, "TRASHED", deleted=1)
    zotero.put("ALONE", **PDF)
    zotero.put("MARK", itemType="annotation", parentItem="ALONE")
    for kind in ("note", "email", "film"):
        article(zotero, kind, itemType=kind)
    chosen = select(library(zotero), None)
    assert [item["key"] for item in chosen.wanting] == ["WEBLINK", "SNAPSHOT", "THROWNAWAY", "NOTED"]
    assert (chosen.with_pdf, chosen.passed_over) == (3, 4)


def test_items_become_citations(zotero):
    people = [
        {"creatorType": "editor", "firstName": "Ed", "lastName": "Itor"},
        {"creatorType": "author", "firstName": "Jan", "lastName": "van der Berg"},
        {"creatorType": "author", "name": "Centre for Tides and Moons"},
    ]
    article(zotero, "CHAPTER", itemType="bookSection", title='The <i>"Tides"</i> of Io', creators=people, date="März 2019",
            bookTitle="Moons", pages="3–9", citationKey="berg19", extra="Read it\nDOI: 10.1234/io\nPMID: 31415926")  # fmt: skip
    article(zotero, "PREPRINT", itemType="preprint", archiveID="arXiv:2101.00001", url="file:///home/ada/io.pdf")
    article(zotero, "EMPTY", title="")
    chapter, preprint, empty = select(library(zotero), None).as_list().parse().records
    assert (chapter.id, chapter.title, chapter.year, chapter.venue) == ("CHAPTER", 'The "Tides" of Io', 2019, "Moons")
    assert (chapter.doi, chapter.pmid, chapter.pages) == ("10.1234/io", "31415926", "3-9")
    assert chapter.authors == (Name("Jan", "van der Berg"), Name("", "Centre for Tides and Moons"))
    assert (preprint.arxiv_id, preprint.urls) == ("2101.00001", ())
    assert (empty.id, empty.problem) == ("EMPTY", "the record has no title, DOI or public address")


def test_a_collection_by_name_path_or_key_has_its_subcollections(zotero):
    tree = {"T": ("Thèse", False), "TM": ("Methods", "T"), "TMO": ("Old", "TM"), "R": ("Review", False), "RM": ("Methods", "R")}  # fmt: skip
    for key, (name, parent) in (tree | {f"X{number}": (f"Other {number}", False) for number in range(120)}).items():
        zotero.put(key, zotero.collections, name=name, parentCollection=parent)
    zotero.put("GONE", zotero.collections, name="Old", parentCollection="T", deleted=True)
    for key in (*tree, "GONE", "X119"):
        article(zotero, f"IN{key}", collections=[key])
    article(zotero, "TWICE", collections=["T", "TMO"])
    zotero.put("FILE", parentItem=article(zotero, "HELD", collections=["TM"]), **PDF)
    assert wanting(zotero, "THE\u0300SE") == ["INT", "INTM", "INTMO", "TWICE"]
    assert wanting(zotero, "Review/Methods") == wanting(zotero, "rm") == ["INRM"]
    assert wanting(zotero, "Old") == ["INTMO", "TWICE"]
    assert wanting(zotero, "Other 119") == ["INX119"]
    with pytest.raises(InputError, match=r"More than one .* Thèse/Methods \(TM\), Review/Methods \(RM\)"):
        wanting(zotero, "Methods")
    with pytest.raises(InputError, match=r"no collection 'Reveiw' .* It has Review \(R\)"):
        wanting(zotero, "Reveiw")


def test_a_change_between_two_pages_hides_no_item(zotero):
    keys = [article(zotero, f"K{number}") for number in range(230)]

    def edit(honest):
        zotero.put("K5", title="Mended")
        zotero.put("K229", deleted=1)
        del zotero.items["K228"], zotero.items["K227"]
        return honest()

    zotero.faults["read"] = [None, edit]
    chosen = select(library(zotero), None).wanting
    assert [item["key"] for item in chosen] == keys[:227] and chosen[5]["title"] == "Mended"


def test_groups_and_rights(zotero):
    zotero.groups = {12: "Tide Lab", 13: "Journal Club"}
    zotero.access = {"groups": {"all": {"library": True, "write": False}, "12": {"library": True, "write": True}}}
    library(zotero, "tide lab").check_write_access()
    assert select(library(zotero, "13"), None).origin == f"{zotero.url}/groups/13"
    for group in ("13", None):
        with pytest.raises(InputError, match="may not write"):
            library(zotero, group).check_write_access()
    with pytest.raises(InputError, match="no group '14'"):
        library(zotero, "14")


def test_backoff_and_retry_after_are_obeyed(zotero, waits, tmp_path):
    def slowing(honest):
        (reply := honest()).headers["Backoff"] = 7
        return reply

    article(zotero, "A")
    zotero.faults = {
        "key": [slowing],
        "read": [Reply("", 503, {"Retry-After": 30}), Reply("", 429, {"Retry-After": 40, "Backoff": 3})],
        "create": [Reply("Slow down", 429), Reply("", 429, {"Retry-After": "Fri, 01 Jan 2100 00:00:00 GMT"})],
        "authorise": [Reply("Too many queued uploads", 429, {"Retry-After": 300})],
        "register": [Reply("Locked", 409)],
    }
    assert actions(attach(zotero, tmp_path)) == {"A": "attached"}
    assert waits == [7, 30, 40, 1, 2, 300, 1] and zotero.files_of("A") == [body("A")]


@pytest.mark.parametrize(
    ("step", "faults", "message"),
    [
        ("read", [Reply("", 429, {"Retry-After": 7200})], "a pause of 120 minutes"),
        ("read", [Reply("<html>Down</html>", 503)] * 5, r"answered HTTP 503\.$"),
        ("read", [Reply(f"No access for {KEY}", 403)], "HTTP 403: No access for …"),
        ("read", [Reply("<html>Log in to the hotel's network</html>")], "not a reply of Zotero's API"),
        ("key", [Reply("<html>Log in</html>")], "not a reply of Zotero's API"),
        ("key", [Reply("", 302, {"Location": "/elsewhere"})], "HTTP 302"),
        ("key", [lost] * 5, "The connection to 127.0.0.1"),
    ],
)
def test_a_failed_read_is_one_sentence_without_the_key(zotero, caplog, step, faults, message):
    caplog.set_level(logging.DEBUG)
    zotero.faults[step] = list(faults)
    with pytest.raises(InputError, match=message) as error:
        wanting(zotero)
    assert "/keys/current" in str([seen.url for _, seen in zotero.log])
    assert KEY not in f"{error.value} {caplog.text} {[seen.url for _, seen in zotero.log]}"


@pytest.mark.parametrize(
    ("key", "message"), [("", "not set"), ("Wr0ng", "does not know"), ("Wr0ng\nx", "only letters")]
)
def test_a_bad_key(zotero, key, message):
    with pytest.raises(InputError, match=message) as error:
        library(zotero, key=key)
    assert "Wr0ng" not in str(error.value)


@pytest.mark.parametrize("step", STEPS)
@pytest.mark.parametrize("status", [403, 412, 429, 500])
def test_after_a_refusal_any_next_run_completes_the_one_attachment(zotero, tmp_path, step, status):
    article(zotero, "A")
    before, zotero.faults[step] = copy.deepcopy(zotero.items), [Reply("No", status)] * 100
    assert actions(attach(zotero, tmp_path / "here")) == {"A": "failed"}
    assert wanting(zotero) == ["A"]
    zotero.faults.clear()
    assert actions(attach(zotero, tmp_path / "elsewhere")) == {"A": "attached"}
    assert zotero.files_of("A") == [body("A")] and zotero.items["A"] == before["A"] and not wanting(zotero)


@pytest.mark.parametrize("step", STEPS)
def test_a_lost_reply_leads_to_no_second_attachment(zotero, tmp_path, step):
    article(zotero, "A")
    zotero.faults[step] = [lost]
    assert actions(attach(zotero, tmp_path)) == {"A": "attached"} and zotero.files_of("A") == [body("A")]


def test_a_refusal_of_the_library_ends_the_uploads_and_one_of_an_item_does_not(zotero, tmp_path):
    for key in "ABCD":
        article(zotero, key)
    zotero.faults["authorise"] = [Reply("Bad name", 400), None, Reply("File editing is denied", 403)]
    outcomes = attach(zotero, tmp_path)
    assert actions(outcomes) == {"A": "failed", "B": "attached", "C": "failed", "D": "failed"}
    assert outcomes["D"].detail == "Zotero answered HTTP 403: File editing is denied." and not zotero.attachments("D")


def test_a_full_quota_leaves_one_empty_attachment_however_often_it_is_met(zotero, tmp_path):
    files = {article(zotero, key): body(key, size) for key, size in {"A": 900, "B": 100, "C": 500}.items()}
    zotero.quota = 400
    for _ in range(2):
        outcomes = attach(zotero, tmp_path, files)
        assert [zotero.files_of(key) for key in "ABC"] == [[], [files["B"]], [None]]
        assert outcomes["A"].detail == outcomes["C"].detail == "The library's file storage at Zotero is full."
    assert actions(attach(zotero, tmp_path, files | {article(zotero, "D"): body("D")}))["D"] == "attached"
    zotero.quota = 9000
    attach(zotero, tmp_path, files)
    assert [zotero.files_of(key) for key in "ABC"] == [[files[key]] for key in "ABC"]


def test_what_the_user_does_during_the_search_is_respected(zotero, tmp_path):
    def meanwhile():
        zotero.put("TRASHED", deleted=1)
        zotero.put("OWN", parentItem="GIVEN", **PDF)
        del zotero.items["DELETED"]
        (tmp_path / "Müller SWAPPED.pdf").write_bytes(body("other"))

    keys = [article(zotero, key) for key in ("TRASHED", "GIVEN", "DELETED", "SWAPPED", "POSTSCRIPT")]
    outcomes = attach(zotero, tmp_path, {"POSTSCRIPT": b"%!PS"}, meanwhile=meanwhile)
    assert actions(outcomes) == dict.fromkeys(keys, "skipped") and set(zotero.steps) == {"key", "read"}


def test_a_file_that_the_user_removed_stays_away_and_another_is_attached(zotero, tmp_path):
    keys = [article(zotero, key) for key in ("TRASHED", "DELETED", "MOVED")]
    attach(zotero, tmp_path)
    trashed, deleted, moved = (zotero.attachments(key)[0]["key"] for key in keys)
    zotero.put(trashed, deleted=1)
    zotero.put(moved, parentItem=article(zotero, "OTHER"))
    del zotero.items[deleted]
    before = copy.deepcopy(zotero.items)
    assert actions(attach(zotero, tmp_path)) == dict.fromkeys(keys, "skipped")
    assert attach(zotero, tmp_path / "elsewhere", dry_run=True)["TRASHED"].action == "skipped"
    assert actions(attach(zotero, tmp_path, dict.fromkeys(keys, body("better")))) == dict.fromkeys(keys, "attached")
    assert all(zotero.files_of(key)[-1] == body("better") for key in keys)
    assert {key: zotero.items[key] for key in before} == before


def test_an_unverified_file_is_not_attached(zotero, tmp_path):
    article(zotero, "A")
    outcome = attach(zotero, tmp_path, status="unverified", reason={"message": "It is a scan."})["A"]
    assert (outcome.action, outcome.detail) == ("missing", "It is a scan.") and not zotero.attachments("A")


def test_the_keys_of_attachments_never_change():
    assert attachment_keys("ABCD2345")[:2] == ["RDM9PUEA", "2RH8PC7J"]
