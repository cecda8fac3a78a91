"""Choose the extractors for a run, and order them by what they need.

An extractor is a module with `extract(paper)`, which returns fields of the result. Its `NEEDS` may name the
extractors whose fields it reads from `paper.fields`.
"""

from graphlib import CycleError, TopologicalSorter
from importlib import import_module
from typing import NamedTuple

from pase_crawler.errors import InputError
from pase_crawler.extraction.options import Options

BUILT_IN = (
    "kind",
    "header",
    "sections",
    "acknowledgements",
    "references",
    "contexts",
    "tables",
    "figures",
    "algorithms",
    "equations",
    "chemicals",
)


class Step(NamedTuple):
    name: str
    module: str
    needs: tuple[str, ...] = ()


def plan(options: Options) -> list[Step]:
    steps = chosen_steps(options)
    return steps + _finishing_steps(options, [step.name for step in steps])


def chosen_steps(options: Options) -> list[Step]:
    modules = {name: f"{__package__}.{name}" for name in BUILT_IN} | dict(options.use)
    steps: dict[str, Step] = {}
    wanted = [
        *(options.only or modules),
        *(name for name in options.use if name not in BUILT_IN),
        *(["tables"] if options.csv_dir else []),
    ]
    while wanted:
        name = wanted.pop(0)
        if name not in modules:
            raise InputError(f"There is no extractor named {name!r}; choose from {', '.join(modules)}.")
        if name not in steps:
            steps[name] = _load(name, modules[name])
            wanted += steps[name].needs
    try:
        order = list(TopologicalSorter({name: step.needs for name, step in steps.items()}).static_order())
    except CycleError as error:
        raise InputError(f"These extractors need each other: {', '.join(error.args[1][1:])}.") from None
    return [steps[name] for name in order]


def _finishing_steps(options: Options, chosen: list[str]) -> list[Step]:
    """These amend the others' fields, so they come last."""
    is_on = {
        "grobid": options.grobid_url and not {"header", "references"}.isdisjoint(chosen),
        "csv_files": options.csv_dir,
        "png_files": options.png_dir,
    }
    return [Step(name, f"{__package__}.{name}") for name in is_on if is_on[name]]


def _load(name: str, path: str) -> Step:
    try:
        module = import_module(path)
    except Exception as error:
        raise InputError(f"The extractor {name} cannot be imported from {path!r}: {error}.") from None
    if not callable(getattr(module, "extract", None)):
        raise InputError(f"The extractor {name}, {path}, has no function extract(paper).")
    return Step(name, path, tuple(getattr(module, "NEEDS", ())))
