"""Print labelled fields again in common citation styles, so that the model meets those that its data lacks."""

import re
from dataclasses import dataclass
from random import Random

from pase_crawler.model.names import Name, split_names
from training.reference_styles import DOTS_LAST, STYLES, Style

Span = tuple[int, int, str]


@dataclass(frozen=True)
class Example:
    text: str
    spans: tuple[Span, ...]


# The data is older than these venues, or from other fields.
_MEETINGS = (
    "Advances in Neural Information Processing Systems",
    "International Conference on Machine Learning",
    "International Conference on Learning Representations",
    "Proceedings of the IEEE/CVF Conference on Computer Vision and Pattern Recognition",
    "Proceedings of the 57th Annual Meeting of the Association for Computational Linguistics",
    "Proceedings of the 2018 Conference on Empirical Methods in Natural Language Processing (EMNLP)",
    "2016 IEEE International Conference on Robotics and Automation (ICRA)",
    "Artificial Intelligence and Statistics",
    *("NeurIPS", "ICML", "ICLR", "CVPR", "AAAI", "IJCAI", "Proc. ACL", "KDD ’16"),
)
_ORGANISATIONS = (
    *("World Health Organization", "R Core Team", "World Bank", "European Commission", "United Nations", "OECD"),
    *("The Genome Sequencing Consortium", "National Research Council", "Centers for Disease Control and Prevention"),
)
_PREPRINTS = ("arXiv preprint arXiv:", "arXiv preprint arXiv:", "arXiv:", "arXiv:", "")
_SERIES = ("Lecture Notes in Computer Science", "LNCS", "Proceedings of Machine Learning Research")
_FIELD = re.compile(r"\{(\w+)\}")


class Restyler:
    """Mixes the fields of the examples that it is given."""

    def __init__(self, examples: list[Example], random: Random) -> None:
        self._random = random
        records = [{label: item.text[start:end] for start, end, label in item.spans} for item in examples]
        self._titled = [record for record in records if len(record.get("title", "")) > 10]
        self._values: dict[str, list[str]] = {}
        for record in records:
            for label, value in record.items():
                self._values.setdefault(label, []).append(value)
        names = [name for value in self._values["author"] for name in split_names(value) if name.given]
        self._families = [name.family for name in names]
        self._givens = [name.given for name in names if re.match(r"\w[a-z]{2}", name.given)] or ["Ada"]
        self._journals = [record["venue"] for record in records if {"venue", "volume"} <= record.keys()]
        self._books = [record["venue"] for record in records if "venue" in record and "volume" not in record]

    def example(self) -> Example:
        choose = self._random.choice
        style = choose(STYLES)
        fields = {label: choose(values) for label, values in self._values.items()} | {
            "title": self._title(),
            "author": self._names(style, choose((1, 1, 1, 2, 2, 2, 3, 3, 3, 4, 5, 6, 12))),
            "editor": self._names(style, choose((2, 3))),
            "series": choose(_SERIES),
            "year": f"{self._random.randint(1975, 2035)}{choose('ab') if self._random.random() < 0.04 else ''}",
            "note": f"{choose(_PREPRINTS)}{self._random.randint(1001, 2912)}.{choose(range(10**5)):05}",
        }
        if self._random.random() < 0.04:
            fields["author"] = choose((choose(_ORGANISATIONS), fields.get("institution", _ORGANISATIONS[0])))
        pattern = choose([style.article] * 4 + [style.chapter] * 3 + [style.book, style.preprint, style.preprint])
        venues = self._journals if pattern is style.article else choose((self._books, self._books, _MEETINGS))
        fields["venue"] = self._recased(choose(venues or _MEETINGS))
        return _filled(re.sub("<(.*?)>", lambda part: self._optional(part[1], fields), pattern), fields)

    def _title(self) -> str:
        """Programs and data sets have titles of a word or two."""
        title = self._random.choice(self._titled)["title"]
        short = " ".join(re.findall(r"\w{3,}", title)[: self._random.choice((1, 2))])
        return self._recased(short if short and self._random.random() < 0.06 else title)

    def _optional(self, part: str, fields: dict[str, str]) -> str:
        labels = _FIELD.findall(part)
        chance = 0.2 if "series" in labels else 0.8 if {"pages", "volume"} & set(labels) else 0.4
        return part if self._random.random() < chance and all(label in fields for label in labels) else ""

    def _recased(self, text: str) -> str:
        return text.capitalize() if self._random.random() < 0.12 else text

    def _names(self, style: Style, count: int) -> str:
        choose = self._random.choice
        names = [_printed(Name(choose(self._givens), choose(self._families)), style.name_form) for _ in range(count)]
        between, before_last = style.joiners
        if count > 2 and self._random.random() < 0.15:
            shown = between.join(names[: choose((1, count))])
            return shown + choose((", et al.", " et al.", " et al.", ", and others"))
        if count == 2 and style.name_form != DOTS_LAST and before_last == ", and ":
            before_last = " and "
        return before_last.join(filter(None, (between.join(names[:-1]), names[-1])))


def _printed(name: Name, form: str) -> str:
    initials = [word[0] for word in name.given.split()]
    dots = " ".join(f"{initial}." for initial in initials)
    return form.format(given=name.given, family=name.family, dots=dots, bare="".join(initials))


def _filled(pattern: str, fields: dict[str, str]) -> Example:
    text, spans = "", []
    for at, part in enumerate(_FIELD.split(pattern)):
        if at % 2:
            spans.append((len(text), len(text) + len(fields[part].rstrip(".")), part.replace("series", "venue")))
            text += fields[part]
        else:
            text += part.removeprefix(".") if text.endswith((".", "?")) else part
    return Example(text, tuple(spans))
