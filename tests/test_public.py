"""Nothing that public.toml lists is removed, renamed or given another default.

Each section is seen as a user sees it: through public names and real output, wherever the code behind them lives.
"""

import csv
import inspect
import json
import os
import pkgutil
import re
import runpy
import tomllib
from collections import defaultdict
from enum import Enum, StrEnum
from importlib import import_module
from importlib.metadata import entry_points
from pathlib import Path
from unittest.mock import patch

import click
import pytest
from parsel import Selector
from scrapy.settings import Settings
from scrapy.utils.misc import load_object

import pase_crawler
from demo import papers, site
from demo.documents import PROSE, pdf
from tests.support.commands import HOME, Commands, json_lines
from tests.support.crawling import clean_environment, needs, record
from tests.support.fleet import Redis, wait_until
from tests.support.library import serving
from tests.support.web import Reply, Web

PUBLIC = tomllib.loads(Path(__file__).with_name("public.toml").read_text(encoding="utf-8"))
INDEX = """
from pase_crawler.sources import Citation, Lead, Name, Query, Source, Stage, Work

class Index(Source):
    name, rate = "index", 0

    def queries(self, clues):
        yield Query(Stage.TITLE, "http://ada.test/teaching.html", "all")

    def parse(self, response, query):
        cited = Citation(title="Good Manners for Web Robots", authors=(Name("Cleo", "Placeholder"),))
        yield Work(cited, (Lead("http://ada.test/manners.pdf", is_document=True),))
"""


def assert_kept(section, seen):
    """`seen` has pairs of a key and a word."""
    found = defaultdict(set)
    for key, word in seen:
        found[key].add(word)
    lost = {key: set(words.split()) - found[key] for key, words in PUBLIC[section].items()}
    assert {key: words for key, words in lost.items() if words} == {}


def pairs(words_by_key):
    return ((key, word) for key, words in words_by_key.items() for word in words)


def fields(name, value):
    """Each field, under the path of the object that has it."""
    if isinstance(value, list):
        for each in value:
            yield from fields(name, each)
    elif isinstance(value, dict):
        for field, each in value.items():
            yield name, field
            yield from fields(f"{name}.{field}", each)


@pytest.fixture(scope="module")
def user(tmp_path_factory):
    """The folder `data` has results of every status, a harvest, and a library of both."""
    root, files = tmp_path_factory.mktemp("public"), site.files()
    routes = {f"ada.test/{name.removesuffix('index.html')}": body for name, body in files.items()}
    routes = {place: body if place.endswith(".pdf") else body.decode() for place, body in routes.items()}
    records = (
        site.CITATIONS,
        record("blocked", "Tidal Heating of Icy Moons", url="http://closed.test/moons.pdf"),
        record("untitled"),
    )
    (root / "refs.txt").write_text("\n".join(records))
    (root / "index.py").write_text(INDEX)
    for name in ("crawling.pdf", "entries.pdf", "notes.pdf"):
        (root / name).write_bytes(files[name])
    with Web(routes | {"closed.test/moons.pdf": Reply("Forbidden", 403)}) as web:
        user, extended = Commands(root, web), Commands(root, web, environment={"PYTHONPATH": str(root)})
        extended.pase("find", papers.MANNERS.title, "--dir=indexed", "--sources=index.Index", "-sDOWNLOAD_DELAY=0")
        user.find("refs.txt", "data")
        user.harvest("data")
        user.ingested = json_lines(user.pase("ingest", "--dir=data").stdout)
        yield user


@pytest.fixture(scope="module")
def client(user):
    """With a token, so that the forms show their field for it."""
    with serving(user.root / "data", user.web, "-sDOWNLOAD_DELAY=0", environment={"PASE_TOKEN": "secret"}) as client:
        assert client.post("/api/locate", json={"citations": []}).status_code == 401
        client.headers["Authorization"] = "Bearer secret"
        started = client.post("/api/locate", json={"citations": [papers.PROOF.title], "seeds": [HOME]})
        client.search = started.json()["id"]
        wait_until(lambda: client.get(started.headers["Location"]).json()["state"] == "done")
        yield client


@pytest.fixture(scope="module")
def redis(tmp_path_factory):
    with Redis(tmp_path_factory.mktemp("redis")) as server:
        yield server.url


def command_words(command):
    arguments = (each for each in command.params if isinstance(each, click.Argument))
    for place, argument in enumerate(arguments, 1):
        yield from (f"ARG{place}", f"ARG{place}" + "..." * (argument.nargs == -1))
        yield from () if argument.required else (f"[ARG{place}]",)
    for option in (each for each in command.params if isinstance(each, click.Option)):
        name, described = max(option.opts, key=len), option.to_info_dict()
        yield from (*option.opts, *option.secondary_opts, name + "..." * option.multiple)
        # Some defaults are applied later, and only the help gives them.
        in_help = re.findall(r"\[default: (.*?)\]", option.help or "")
        yield from (f"{name}={each}" for each in (in_help if described["default"] is None else [described["default"]]))
        for choice in described["type"].get("choices") or (option.metavar or "").split("|"):
            yield f"{name}:{choice}"


def test_commands():
    main = entry_points(group="console_scripts")["pase"].load()
    words = {name: command_words(command) for name, command in main.commands.items()}
    words |= {f"curate {name}": command_words(command) for name, command in main.commands["curate"].commands.items()}
    assert_kept("commands", pairs(words | {"pase": [*main.commands, *command_words(main)]}))


@needs("redis-server")
def test_spiders(user, redis):
    def arguments(spider, given):
        """The error for an unknown one lists them."""
        error = user.run("scrapy", "crawl", spider, given, "-aunknown=1", code=2).stderr
        return re.findall(r"\w+", error.rpartition("unknown")[2])

    spiders = {
        "pase": arguments("pase", "-acitations=refs.txt"),
        "harvest": arguments("harvest", f"-aseeds={HOME}"),
        "pase, as a worker": arguments("pase", f"-sREDIS_URL={redis}"),
        "harvest, as a worker": arguments("harvest", f"-sREDIS_URL={redis}"),
    }
    assert_kept("spiders", pairs(spiders))


def test_settings(user):
    with patch.dict(os.environ, clean_environment(), clear=True):
        module = runpy.run_path(import_module("pase_crawler.settings").__file__)
    settings = Settings({name: value for name, value in module.items() if name.isupper()})
    code = "".join(path.read_text(encoding="utf-8") for path in Path(pase_crawler.__file__).parent.rglob("*.py"))
    pipelines = [path for path, order in settings["ITEM_PIPELINES"].items() if order is not None and load_object(path)]
    seen = {
        "defaults": [f"{name}={value}" for name, value in settings.items()],
        "without a default": re.findall(r"""["']([A-Z_]+)["']""", code),
        "PASE_SOURCES": re.findall(r"(?m)^ +(\w+)", user.pase("doctor").stdout),
        "ITEM_PIPELINES": pipelines,
    }
    assert_kept("settings", pairs(seen))


def signature_words(function):
    parameters = (each for each in inspect.signature(function).parameters.values() if each.name != "self")
    for place, parameter in enumerate(parameters, 1):
        by_place = [] if parameter.kind is parameter.KEYWORD_ONLY else [f"{place}:{parameter.name}"]
        for name in (parameter.name, *by_place):
            yield from (name, f"{name}={parameter.default!r}")


def python_words(path, value):
    if inspect.isclass(value) and issubclass(value, Enum):
        yield from ((path, f"{member.name}={member.value}") for member in value)
    elif inspect.isclass(value) and issubclass(value, Exception):
        yield from ((path, base.__name__) for base in value.__mro__)
    else:
        yield from ((f"{path}()", word) for word in signature_words(value))
        for name, member in inspect.getmembers(value) if inspect.isclass(value) else ():
            yield from ((path, name), (path, f"{name}={member!r}".replace(" ", "")))
            if inspect.isfunction(member) or inspect.ismethod(member):
                yield from ((f"{path}.{name}()", word) for word in signature_words(member))
        yield from ((path, name) for name in getattr(value, "__dataclass_fields__", ()))


def test_python():
    seen = []
    for module in map(import_module, ("pase_crawler", "pase_crawler.sources", "pase_crawler.extraction")):
        for name in module.__all__:
            seen += [(module.__name__, name), *python_words(name, getattr(module, name))]
    assert_kept("python", seen)


def schema_fields(name, schema, components):
    """Under their paths, as the names of schemas follow those of classes and are not public."""
    if "$ref" in schema:
        schema = components[schema["$ref"].rpartition("/")[2]]
    for part in (*schema.get("anyOf", ()), *filter(None, [schema.get("items")])):
        yield from schema_fields(name, part, components)
    yield from ((name, value) for value in schema.get("enum", ()))
    for field, part in schema.get("properties", {}).items():
        yield name, field
        yield from schema_fields(f"{name}.{field}", part, components)


def test_api(client):
    description, seen = client.get("/api/openapi.json").json(), []
    components = description["components"]["schemas"]
    for path, methods in description["paths"].items():
        for method, call in methods.items():
            route = f"{method.upper()} {re.sub('{.*?}', 'ID', path)}"
            status, reply = min(call["responses"].items())
            seen.append((route, status))
            for parameter in (each for each in call.get("parameters", ()) if each["in"] == "query"):
                name, schema = parameter["name"], parameter["schema"]
                words = (f"?{name}", f"?{name}={schema.get('default')}")
                seen += [(route, word) for word in (*words, *(f"?{name}:{each}" for each in schema.get("enum", ())))]
            for label, message in (("takes", call.get("requestBody", {})), ("gives", reply)):
                for content in message.get("content", {}).values():
                    seen += schema_fields(f"{route} {label}", content.get("schema", {}), components)
    seen += fields("GET /api/locate/ID gives", client.get(f"/api/locate/{client.search}").json())
    seen += fields("an error", client.get("/api/records/9999").json())
    assert_kept("api", seen)


def test_pages(client):
    seen = []
    for request in PUBLIC["pages"]:
        method, path, *body = request.replace("SEARCH", client.search).split()
        reply = client.request(method, path, data=dict(field.split("=") for field in body))
        seen.append((request, "error" if "<error" in reply.text else str(reply.status_code)))
        if "html" in reply.headers["Content-Type"]:
            for form in Selector(reply.text).css("form"):
                target = f"{form.attrib.get('method', 'get').upper()}:{form.attrib.get('action', path)}"
                seen += [(request, word) for word in (target, *form.xpath(".//@name").getall())]
    assert_kept("pages", seen)


@needs("redis-server")
def test_fields(user, redis):
    def printed(*arguments):
        return json_lines(user.pase(*arguments, code=None).stdout)

    (user.root / "line.jsonl").write_text(json.dumps({"id": 1, "name": "Ada Example", "title": papers.PROOF.title}))
    (user.root / "string.txt").write_text(papers.PROOF.references[0])
    outputs = {
        "result": user.read("data/results.jsonl") + user.read("indexed/results.jsonl"),
        "harvest": user.read("data/harvest.jsonl"),
        "extract": printed("extract", "crawling.pdf", "notes.pdf", "--csv=tables", "--png=pictures"),
        "export": printed("export", "--format=jsonl", "--dir=data"),
        "search": printed("search", "requests", "--within=tables", "--dir=data"),
        "ingest": user.ingested,
        "read": printed("read", "refs.txt"),
        "parse-references": printed("parse-references", "string.txt"),
        "dedupe": printed("dedupe", "line.jsonl"),
        "disambiguate": printed("disambiguate", "line.jsonl"),
        "status": printed("status", f"--redis={redis}"),
    }
    with (user.root / "data/report.csv").open(encoding="utf-8-sig", newline="") as table:
        outputs["report.csv"] = list(csv.DictReader(table))
    assert_kept("fields", (pair for name, lines in outputs.items() for pair in fields(name, lines)))


def reason_codes():
    """The values of the enumeration that has `no_copy`, wherever it is."""
    for module in pkgutil.walk_packages(pase_crawler.__path__, "pase_crawler."):
        if not module.name.endswith("__main__"):
            import_module(module.name)
    return [str(code) for codes in StrEnum.__subclasses__() if "no_copy" in list(codes) for code in codes]


def test_codes(user):
    bad = {"empty": b"", "text": b"Not a paper.", "cut": b"%PDF-1.4\n1 0 obj", "locked": pdf(PROSE, password="secret")}
    for name, body in bad.items():
        (user.root / f"{name}.pdf").write_bytes(body)
    extracted = user.pase("extract", "notes.pdf", *(f"{name}.pdf" for name in bad), code=1).stdout
    seen = {
        "status": [result["status"] for result in user.read("data/results.jsonl")],
        "reason and cause": reason_codes(),
        "extraction error": [result["error"]["code"] for result in json_lines(extracted)],
    }
    assert_kept("codes", pairs(seen))


@pytest.mark.slow
@needs("redis-server")
def test_exit_codes(user, redis):
    (user.root / "found.txt").write_text(record("crawling", papers.CRAWLING.title, url=f"{HOME}crawling.pdf"))
    (user.root / "missed.txt").write_text(record("unknown", "Tidal Heating of Icy Moons"))
    (user.root / "empty.pdf").touch()
    (user.root / "bad.jsonl").write_text('{"id": 1, "name": "Ada Example", "title": "Tidal Heating"}\n{"id": 2}\n')
    (user.root / "unwritable/report.html").mkdir(parents=True)
    own = Commands(user.root, user.web, environment={"PASE_DIR": "exits", "PASE_RUN": "exits"})
    commands = {line: line.replace("REDIS", redis).split() for line in PUBLIC["exit-codes"]}
    assert {line: own.run(*words, code=None).returncode for line, words in commands.items()} == PUBLIC["exit-codes"]
