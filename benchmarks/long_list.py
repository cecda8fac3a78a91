"""Count each host's requests for a long list of DOIs, half of them closed, with the default sources.

python -m benchmarks.long_list DATA_FOLDER [COUNT]   (the folder has `web`, whose proxy is used)

Batches grow with the wait for a turn, so every pace is kept, but made faster by one factor. A machine that cannot
keep up with that fills the batches less, and so counts too many requests.
"""

import argparse
import json
import os
import re
import subprocess
import sys
import tempfile
from collections import Counter
from importlib import import_module
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

from reportlab import rl_config
from scrapy.settings import Settings

from benchmarks.resilience import title
from demo.documents import paper
from pase_crawler import settings
from pase_crawler.sources.registry import chosen_sources

SPEED_UP = 10
_PUBLISHERS = 10
_FIELDS = ("Computer Science", "Medicine", "Social Sciences")
# The source that each API belongs to, and its reply when it knows nothing.
_SERVICES: dict[str, tuple[str, object]] = {
    "api.openalex.org": ("openalex", {"results": []}),
    "api.crossref.org": ("crossref", {"message": {"items": []}}),
    "api.datacite.org": ("datacite", {"data": []}),
    "www.ebi.ac.uk": ("europepmc", {"resultList": {"result": []}}),
    "api.archives-ouvertes.fr": ("hal", {"response": {"docs": []}}),
    "api.ies.ed.gov": ("eric", {"response": {"docs": []}}),
    "pub.orcid.org": ("orcid", {"researcher-url": []}),
    "sparql.dblp.org": ("dblp", {"results": {"bindings": []}}),
}


class Services:
    """Only OpenAlex knows the works. Each has two authors of its own with ORCID iDs, and a third are in computing."""

    def __init__(self) -> None:
        rl_config.pageCompression = 0
        self._pdf, self.log, self.requests = paper(title(-1)), list[object](), Counter[str]()
        self.credits = 0

    def respond(self, url: str, *_: object) -> tuple[int, dict[str, str], bytes]:
        host, found = urlsplit(url).netloc, re.search(r"/w(\d+)", url)
        self.requests[host] += 1
        if host == "api.openalex.org" and found:
            return 200, {}, json.dumps(_record(int(found[1]))).encode()
        if host in _SERVICES:
            self.credits += 10 * (host == "api.openalex.org")
            return 200, {}, json.dumps(_SERVICES[host][1]).encode()
        if not found:
            return 404, {}, b""
        if host == "doi.org":
            return 302, {"Location": _page(int(found[1]))}, b""
        if url.endswith(".pdf"):
            return 200, {}, self._pdf.replace(title(-1).encode(), title(int(found[1])).encode())
        return 200, {"Content-Type": "text/html"}, b"<p>This is a preview of subscription content."


def _page(number: int) -> str:
    return f"https://press{number // 2 % _PUBLISHERS}.test/w{number}"


def _record(number: int) -> dict[str, Any]:
    names = ("Ada Example", *(f"Bo {title(number)[start : start + 7]}" for start in (0, 8)))
    people = [{"display_name": name} for name in (names[1], names[0], names[2])]
    for end in (0, -1):
        people[end]["orcid"] = f"0000-000{-end}-{number // 10_000:04}-{number % 10_000:04}"
    place = {"is_oa": bool(number % 2), "pdf_url": f"{_page(number)}.pdf"}
    return {
        "doi": f"10.1000/w{number}",
        "title": title(number),
        "authorships": [{"author": person} for person in people],
        "locations": [place],
        "primary_location": place,
        "primary_topic": {"field": {"display_name": _FIELDS[number % len(_FIELDS)]}},
    }


def measure(data: Path, count: int) -> dict[str, object]:
    sys.path.append(str(data / "web"))
    proxy = f"http://127.0.0.1:{import_module('frozen_web').serve(services := Services()).server_port}"
    rates = {source.name: source.rate for source in chosen_sources(Settings())}
    slots = {host: {"delay": slot["delay"] / SPEED_UP} for host, slot in settings.DOWNLOAD_SLOTS.items()}
    faster = {f"PASE_{name.upper()}_RATE": rate * SPEED_UP for name, rate in rates.items()}
    own = {"DOWNLOAD_DELAY": settings.DOWNLOAD_DELAY / SPEED_UP, "DOWNLOAD_SLOTS": json.dumps(slots), "PASE_REPORT": 0}
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "dois.txt").write_text("".join(f"10.1000/w{number}\n" for number in range(count)))
        command = [sys.executable, "-m", "pase_crawler", "find", "dois.txt", "-sDOWNLOAD_VERIFY_CERTIFICATES=0"]
        command += [f"-s{name}={value}" for name, value in (faster | own).items()]
        environment = os.environ | {"http_proxy": proxy, "https_proxy": proxy, "no_proxy": ""}
        lines = subprocess.run(command, cwd=folder, env=environment, stdout=subprocess.PIPE).stdout.splitlines()
    delays = {host: 1 / rates[name] for host, (name, _) in _SERVICES.items()}
    delays |= {host: slot["delay"] for host, slot in settings.DOWNLOAD_SLOTS.items()}
    hours = {host: round(sent * delays.get(host, 1) / 3600, 2) for host, sent in services.requests.items()}
    return {
        "statuses": Counter(json.loads(line)["status"] for line in lines),
        "requests": services.requests,
        "hours": dict(sorted(hours.items(), key=lambda pair: -pair[1])),
        "openalex_credits": services.credits,
    }


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("count", type=int, nargs="?", default=20_000)
    print(json.dumps(measure(**vars(parser.parse_args()))))
