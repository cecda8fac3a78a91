"""Imports run downwards. Those inside functions and under TYPE_CHECKING count too."""

import ast
from graphlib import CycleError, TopologicalSorter
from importlib.util import resolve_name
from pathlib import Path

import pytest

ROOT = Path(__file__).parent.parent
# From the top down. A package or module may import only those on later lines.
LAYERS = [
    {"__main__"},
    {"cli"},
    {"assistant", "commands", "web", "pipelines", "settings"},
    {"spiders"},
    {"fleet", "service"},
    {"harvest"},
    {"crawl"},
    {"sources"},
    {"configuration"},
    {"__init__"},
    {"library", "locating", "reporting", "search"},
    {"collection"},
    {"citations", "matching"},
    {"extraction"},
    {"chemistry", "references", "pdf", "file_names"},
    {"model", "user_config"},
    {"concurrency", "decoding", "errors", "programs", "spreadsheets", "terminal"},
]
MAY_IMPORT_SCRAPY = {
    "cli",
    "commands",
    "configuration",
    "crawl",
    "fleet",
    "harvest",
    "pipelines",
    "service",
    "settings",
    "sources",
    "spiders",
}
SCRAPY = {"scrapy", "scrapy_playwright", "scrapy_redis", "twisted"}


def imports(path, root):
    """The full name of everything that a file imports."""
    package = ".".join(path.relative_to(root).parent.parts)
    for node in ast.walk(ast.parse(path.read_text(encoding="utf-8"))):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            module = resolve_name("." * node.level + (node.module or ""), package)
            yield from (f"{module}.{alias.name}" for alias in node.names)


def imports_by_package(root):
    """For `pipelines`, and for each package and module directly in `pase_crawler`."""
    found = {}
    for path in [*(root / "pase_crawler").rglob("*.py"), *(root / "pipelines").rglob("*.py")]:
        top, inner, *_ = path.relative_to(root).with_suffix("").parts
        found.setdefault(inner if top == "pase_crawler" else top, set()).update(imports(path, root))
    return found


def import_graph(root):
    imported = imports_by_package(root)

    def package_of(name):
        top, inner, *_ = f"{name}.".split(".")
        if top == "pase_crawler":
            return inner if inner in imported else "__init__"
        return top if top == "pipelines" else None

    return {package: set(map(package_of, names)) - {package, None} for package, names in imported.items()}


@pytest.fixture(scope="module")
def graph():
    return import_graph(ROOT)


def test_there_is_no_cycle(graph):
    TopologicalSorter(graph).prepare()


def test_every_package_is_in_one_layer(graph):
    assert sorted(graph) == sorted(package for layer in LAYERS for package in layer)


def test_imports_run_downwards(graph):
    depth = {package: at for at, layer in enumerate(LAYERS) for package in layer}
    assert not [(package, used) for package in graph for used in graph[package] if depth[used] <= depth[package]]


def test_which_packages_import_scrapy():
    tops = {package: {name.split(".")[0] for name in names} for package, names in imports_by_package(ROOT).items()}
    assert {package for package in tops if tops[package] & SCRAPY} == MAY_IMPORT_SCRAPY


@pytest.mark.parametrize(
    "code",
    [
        "def late():\n    import pase_crawler.one.inner",
        "if TYPE_CHECKING:\n    from pase_crawler.one.inner import Thing",
        "from pase_crawler import one",
        "from .one import inner",
    ],
)
def test_a_cycle_is_seen_however_it_is_written(tmp_path, code):
    (tmp_path / "pase_crawler/one").mkdir(parents=True)
    (tmp_path / "pase_crawler/one/inner.py").write_text("from pase_crawler.two import late")
    (tmp_path / "pase_crawler/two.py").write_text(code)
    with pytest.raises(CycleError):
        TopologicalSorter(import_graph(tmp_path)).prepare()


@pytest.mark.parametrize("package", ["authors", "duplicates"])
def test_clustering_knows_nothing_of_storage(package):
    used = {name for path in (ROOT / "pase_crawler/library" / package).rglob("*.py") for name in imports(path, ROOT)}
    assert used and not {name for name in used if name.startswith(("sqlite3", "pase_crawler.library.storage.database"))}


def test_only_the_librarys_storage_makes_statements():
    paths = [*(ROOT / "pase_crawler").rglob("*.py"), *(ROOT / "pipelines").rglob("*.py")]
    makers = ("sqlalchemy", "psycopg", "pase_crawler.library.storage.schema")
    folders = {path.parent for path in paths if any(name.startswith(makers) for name in imports(path, ROOT))}
    assert folders == {ROOT / "pase_crawler/library/storage"}


def test_private_parts_of_scrapy_are_used_in_one_file():
    """A private attribute of another object, or the engine's scraper or downloader."""

    def reaches_inside(node):
        is_private = node.attr.startswith("_") and not node.attr.endswith("__")
        return (is_private and ast.unparse(node.value) not in ("self", "cls", "etree")) or node.attr in (
            "scraper",
            "downloader",
        )

    paths = [path for name in MAY_IMPORT_SCRAPY for path in [*ROOT.glob(f"pase_crawler/{name}/**/*.py"), *ROOT.glob(f"{name}/*.py")]]  # fmt: skip
    trees = {path.name: ast.walk(ast.parse(path.read_text(encoding="utf-8"))) for path in paths}
    found = {name for name, nodes in trees.items() for node in nodes if isinstance(node, ast.Attribute) and reaches_inside(node)}  # fmt: skip
    assert found == {"internals.py"}
