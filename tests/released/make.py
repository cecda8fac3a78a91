"""Make the archive of stores that these tests open, with a release's own commands.

python -m tests.released.make CHECKOUT   (a checkout of the release, after `make demo` there)

Beside the stores, it has the `sites` and `inputs` that they were made from, and in `expected` what the release said.
"""

import json
import shutil
import subprocess
import sys
import tempfile
import zipfile
from contextlib import chdir
from pathlib import Path

from demo import papers, site
from demo.documents import paper
from tests.support.commands import HOME, Commands
from tests.support.crawling import record
from tests.support.fleet import Redis, wait_until
from tests.support.library import serving
from tests.support.releases import STORED_ROOT, relocate, sites

THESIS = """\
@article{crawling, author = {Example, Ada and Sample, Ben}, title = {Focused Crawling of Small Academic Sites},
  journal = {Journal of Sample Studies}, year = 2021, pages = {1--3}}
@misc{crawling-again, author = {A. Example}, title = {Focused crawling of small academic sites}}
@inproceedings{entries, author = {Ada Example}, year = 2019,
  title = {Where Does a Citation End? Finding Entries in Untidy Lists}}
@article{dead-links, author = {Ada Example}, title = {Counting Dead Links in Bibliographies}, year = 2017}
@book{notes, author = {Ada Example}, title = {Notes on Typewritten Indexes}, year = 1998}
@article{lichens, author = {Ada Example}, title = {A Field Guide to Coastal Lichens}, year = 2012}
@article{untitled, author = {Ada Example}, year = 2020}
"""
COLLEAGUE, COLLEAGUES_PAPER = "http://colleague.test/", "Tidal Heating of Icy Moons"
ATTACHED = {
    "lichens": "A Field Guide to Coastal Lichens",
    "wages": "Wages and Rents in Northern Port Cities",
    "sorting": "Sorting Networks for Sparse Inputs",
}


def ris(key, title, year, author="Example, Ada"):
    return f"TY  - JOUR\nID  - {key}\nAU  - {author}\nTI  - {title}\nPY  - {year}\nER  - \n\n"


def write_sites(folder):
    listing = f'<ul><li>A. Example. {COLLEAGUES_PAPER}. <a href="moons.pdf">pdf</a></ul>'
    colleague = {"index.html": listing.encode(), "moons.pdf": paper(COLLEAGUES_PAPER)}
    for host, files in (("ada.test", site.files()), ("colleague.test", colleague)):
        (folder / host).mkdir(parents=True)
        for name, body in files.items():
            (folder / host / name).write_bytes(body)


def write_inputs(folder):
    grant = (
        ris("proof", papers.PROOF.title, 2023, "Sample, Ben"),
        ris("entries-too", papers.ENTRIES.title, 2019),
        ris("wages", ATTACHED["wages"], 2014),
        ris("sorting", ATTACHED["sorting"], 2010),
    )
    folder.mkdir()
    (folder / "thesis.bib").write_text(THESIS)
    (folder / "grant.ris").write_text("".join(grant))
    (folder / "late.ris").write_text(ris("moons", COLLEAGUES_PAPER, 2022))
    for key, title in ATTACHED.items():
        (folder / f"{key}.pdf").write_bytes(paper(title))


def make_crawl(release):
    """Two files one after the other, each with an attached copy, and a harvest. `sorting` is left to attach."""
    for name, key in (("thesis.bib", "lichens"), ("grant.ris", "wages")):
        release.find(f"inputs/{name}", "crawl")
        release.pase("attach", key, f"inputs/{key}.pdf", "--dir=crawl")
        shutil.copy("crawl/results.jsonl", f"expected/{name}.jsonl")
    release.harvest("crawl")
    shutil.copy("crawl/harvest.jsonl", "expected")


def make_library(release):
    """Of papers that a crawl saved, and of one that was copied in."""
    release.find("inputs/thesis.bib", "library", "--ingest")
    release.harvest("library")
    release.pase("ingest", "--dir=library")
    release.pase("ingest", "inputs/sorting.pdf", "--dir=library")
    Path("expected/dump.jsonl").write_text(release.pase("export", "--format=jsonl", "--dir=library").stdout)


def make_server(release):
    """The second search is stopped with one citation found, while the other waits for its seed."""
    web, searches = release.web, {}
    second = record("proof", papers.PROOF.title, url=f"{HOME}proof.pdf") + "\n" + record("moons", COLLEAGUES_PAPER)
    web.routes["colleague.test/"] = lambda _: web.closing.wait() and ""
    with serving("server", web, "-sDOWNLOAD_DELAY=0", python=release.programs / "python") as client:

        def search(citations, seed, is_far_enough):
            address = client.post("/api/locate", json={"citations": citations, "seeds": [seed]}).headers["Location"]
            return wait_until(lambda: is_far_enough(reply := client.get(address).json()) and reply)

        searches["finished"] = search(THESIS, HOME, lambda reply: reply["state"] == "done")
        searches["unfinished"] = search(second, COLLEAGUE, lambda reply: any(r["work"] for r in reply["results"]))
    Path("expected/searches.json").write_text(json.dumps(searches))


def make_redis_run(release):
    """A file, a pushed citation and a site are done. The one citation of a second file is queued."""
    with tempfile.TemporaryDirectory() as scratch, Redis(scratch) as server:
        redis, client = f"--redis={server.url}", server.client
        pushed = {"id": "pushed", "title": papers.PROOF.title, "authors": ["Ben Sample"], "year": 2023}
        release.pase("enqueue", "inputs/thesis.bib", f"--seed={HOME}", redis)
        client.lpush("pase:start_urls", json.dumps(pushed), json.dumps({"site": HOME}))
        release.pase("worker", "--drain", "--dir=workers", f"--seed={HOME}", "-sDOWNLOAD_DELAY=0", redis)
        release.pase("collect", f"--dir={scratch}", redis)
        for name in ("results.jsonl", "harvest.jsonl"):
            shutil.copy(Path(scratch, name), f"expected/collected-{name}")
        release.pase("enqueue", "inputs/late.ris", f"--seed={COLLEAGUE}", redis)
        Path("redis.json").write_text(json.dumps(dump(client), indent=1))


def dump(client):
    """For each key that does not expire, the command that writes it."""
    readers = {
        b"string": lambda key: [b"SET", key, client.get(key)],
        b"list": lambda key: [b"RPUSH", key, *client.lrange(key, 0, -1)],
        b"set": lambda key: [b"SADD", key, *sorted(client.smembers(key))],
        b"hash": lambda key: [b"HSET", key, *(part for pair in sorted(client.hgetall(key).items()) for part in pair)],
    }
    lasting = (key for key in sorted(client.keys()) if client.ttl(key) == -1)
    return [[part.decode() for part in readers[client.type(key)](key)] for key in lasting]


def pack(root, archive, private_paths):
    relocate(root, str(root), STORED_ROOT)
    with zipfile.ZipFile(archive, "w", zipfile.ZIP_DEFLATED, compresslevel=9) as packed:
        for path in sorted(filter(Path.is_file, root.rglob("*"))):
            assert not any(bytes(private) in path.read_bytes() for private in private_paths), path
            packed.write(path, path.relative_to(root))


def main(checkout):
    commit = subprocess.check_output(["git", "rev-parse", "--short=7", "HEAD"], cwd=checkout, text=True).strip()
    archive = Path(__file__).with_name(f"{commit}.zip")
    with tempfile.TemporaryDirectory() as name, chdir(root := Path(name).resolve()):
        write_sites(root / "sites")
        write_inputs(root / "inputs")
        (root / "expected").mkdir()
        for make in (make_crawl, make_library, make_server, make_redis_run):
            with sites(root) as web:
                make(Commands(root, web, checkout / ".venv/bin"))
        pack(root, archive, (root, checkout))
    print(f"Wrote {archive}")


if __name__ == "__main__":
    main(Path(sys.argv[1]).resolve())
