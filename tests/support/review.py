"""A small review for the server's tests: its exports, the sites that they lead to, and what the user gets by hand."""

import time

from demo.documents import paper, pdf, scan
from tests.support.sample_library import MARKUP, MOONS
from tests.support.web import Reply

CLOSED, LICHENS, SCANNED, OTHER_SCAN, LATE = (
    "Sorting Networks for Sparse Inputs",
    "A Field Guide to Coastal Lichens",
    "Early Observations of Variable Stars",
    "Notes on the Migration of Eels",
    "Glacial Lakes of the Southern Andes",
)
SITES = {
    "open.test/moons.pdf": paper(MOONS),
    "open.test/late.pdf": paper(LATE),
    "open.test/scan.pdf": scan(),
    "open.test/other-scan.pdf": pdf([], [], []),
    "publisher.test/*": Reply("Log in", 401),
}
CHANGES = ("stop", "retry", "name", "exports", "attach", "place", "accept", "reject", "check", "snowball")


def ris(title, url=None, **more):
    fields = {"TY": "JOUR", "TI": title, "AU": "Example, Ada", "PY": 2020, "UR": url and f"http://{url}", **more}
    return "".join(f"{tag}  - {value}\n" for tag, value in fields.items() if value) + "ER  - \n"


def exports(linked_file):
    """Seven records of six works. One names a file that is its paper, and that the server must not open."""
    linked_file.write_bytes(paper(LICHENS))
    first = (
        ris(MOONS, "open.test/moons.pdf") + ris(CLOSED, "publisher.test/sorting") + ris(SCANNED, "open.test/scan.pdf")
    )
    second = ris(MOONS) + ris(LICHENS, L1=linked_file) + ris(OTHER_SCAN, "open.test/other-scan.pdf") + ris(MARKUP)
    return {"scopus.ris": first.encode(), "../<b>embase.ris": second.encode()}


LATER_EXPORT = (ris(CLOSED) + ris(LATE, "open.test/late.pdf")).encode()


def ended(client, location):
    deadline = time.monotonic() + 90
    while (search := client.get(location).json())["state"] in ("queued", "running") and time.monotonic() < deadline:
        time.sleep(0.1)
    return search


def assert_guarded(client, key, status, **options):
    """Every call that changes the list gets that status."""
    paths = [f"{start}/{key}/{change}" for start in ("/find", "/api/locate") for change in CHANGES]
    assert {path: client.post(path, **options).status_code for path in paths} == dict.fromkeys(paths, status)
