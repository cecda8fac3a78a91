"""What commands, pages and the API ask of the library, and what it gives them."""

from collections.abc import Mapping
from dataclasses import asdict, dataclass, field, replace
from enum import StrEnum
from typing import Any, Literal, Self

from pase_crawler.model.citation import Citation
from pase_crawler.model.names import Name

Row = Mapping[str, Any]
Mode = Literal["keyword", "semantic", "hybrid"]
ThankedKind = Literal["funders", "people", "grants"]
VENUE_TYPES = ("journal", "proceedings", "book", "thesis", "report")


class PartKind(StrEnum):
    TABLE = "table"
    FIGURE = "figure"
    ALGORITHM = "algorithm"
    ACKNOWLEDGEMENTS = "acknowledgements"
    EQUATION = "equation"
    SLIDES = "slides"
    POSTER = "poster"
    SUPPLEMENT = "supplement"


FLOATS = (PartKind.TABLE, PartKind.FIGURE, PartKind.ALGORITHM)
COMPANIONS = (PartKind.SLIDES, PartKind.POSTER, PartKind.SUPPLEMENT)
WITHIN = {
    "tables": PartKind.TABLE,
    "figures": PartKind.FIGURE,
    "algorithms": PartKind.ALGORITHM,
    "equations": PartKind.EQUATION,
    "acknowledgements": PartKind.ACKNOWLEDGEMENTS,
    "slides": PartKind.SLIDES,
    "posters": PartKind.POSTER,
    "supplements": PartKind.SUPPLEMENT,
}


@dataclass(frozen=True)
class SearchQuery:
    """As typed. `year` is 2019, 2015-2019, 2015- or -2019."""

    text: str = ""
    author: str = ""
    year: str = ""
    kind: str = ""
    within: str = ""
    mode: Mode = "keyword"


@dataclass(frozen=True, kw_only=True)
class Work:
    """The versions of one paper and the references to it.

    `document` is null if the library serves no file of it, and `kind` if it is only cited.
    """

    id: int
    title: str | None
    authors: list[Name]
    year: int | None
    venue: str | None
    doi: str | None
    arxiv_id: str | None
    pages: str | None
    kind: str | None
    cited_by: int
    document: int | None
    changed: str
    origins: dict[str, str]
    retracted: bool = False
    volume: str | None = None
    issue: str | None = None
    venue_type: str | None = None
    record_id: str | None = None
    withdrawn: bool = False

    @classmethod
    def from_row(cls, row: Row) -> Self:
        fields = {name: value for name, value in row["fields"].items() if name != "edited"}
        fields["authors"] = [Name(**name) for name in fields["authors"]]
        own = {name: row[name] for name in ("id", "kind", "cited_by", "document", "changed", "origins")}
        return cls(**fields, **own, withdrawn=bool(row["withdrawn"]))

    @property
    def can_be_sought(self) -> bool:
        return bool(self.title or self.doi or self.arxiv_id)

    @property
    def place_in_venue(self) -> str:
        """Such as "12(3): 45-67"."""
        number = f"{self.volume or ''}{f'({self.issue})' if self.issue else ''}"
        return ": ".join(filter(None, (number, self.pages))) if number or not self.pages else f"pages {self.pages}"

    @property
    def citation(self) -> Citation:
        return Citation.from_fields(vars(self) | {"id": str(self.id), "authors": map(asdict, self.authors)})


@dataclass(frozen=True)
class Person:
    id: int
    given: str
    family: str

    def __str__(self) -> str:
        return str(Name(self.given, self.family))


@dataclass(frozen=True)
class Part:
    """`mentions` are the sentences that refer to an equation. Slides and the like have a `file` and a `url`."""

    id: int
    kind: PartKind
    number: str | None = None
    caption: str | None = None
    page: int | None = None
    box: list[float] | None = None
    rotation: int = 0
    cells: list[list[str]] | None = None
    text: str | None = None
    continued: list[dict[str, Any]] = field(default_factory=list)
    mentions: list[str] = field(default_factory=list)
    file: str | None = None
    url: str | None = None

    @property
    def label(self) -> str:
        """Such as "Table 2"."""
        return f"{self.kind.title()} {self.number or ''}".strip()

    @property
    def labelled_caption(self) -> str:
        """Such as "Table 2: Results"."""
        return f"{self.label}: {self.caption}" if self.caption else self.label

    @property
    def places(self) -> list[dict[str, Any]]:
        """The page, box and rotation of each of its pieces."""
        return [{"page": self.page, "box": self.box, "rotation": self.rotation}, *self.continued] if self.box else []

    @classmethod
    def from_row(cls, row: Row) -> Self:
        fields = {name: value for name, value in row["fields"].items() if name in cls.__annotations__}
        return cls(row["id"], PartKind(row["kind"]), **fields)

    def without_content(self) -> Self:
        return replace(self, box=None, cells=None, text=None, mentions=[])


@dataclass(frozen=True)
class Context:
    text: str
    page: int | None


@dataclass(frozen=True)
class Reference:
    label: str | None
    text: str
    work: int | None
    is_held: bool
    contexts: list[Context]


@dataclass(frozen=True)
class Citing:
    work: Work
    contexts: list[Context]


@dataclass(frozen=True)
class Companion:
    """If the library has its file, `part` is its number there, and `status` is `found` or `unverified`."""

    kind: str
    url: str
    part: int | None = None
    status: str | None = None


@dataclass(frozen=True)
class Chemical:
    name: str
    count: int
    formula: str | None = None


@dataclass(frozen=True)
class Thanked:
    name: str
    papers: int


@dataclass(frozen=True)
class Document:
    """One version of a work. `finds` says where and how crawls met it, in the terms of a result's `copies`."""

    id: int
    sha256: str
    file: str
    kind: str
    page_count: int
    added: str
    finds: list[dict[str, Any]]
    claims: dict[str, dict[str, Any]]
    licence: str | None = None
    is_withheld: bool = False


@dataclass(frozen=True)
class ListedRecord:
    """A document without a file, from `pase ingest --records`."""

    id: int
    record_id: str | None
    claims: dict[str, dict[str, Any]]


@dataclass(frozen=True, kw_only=True)
class Record(Work):
    """All that is known of a work. `persons` has the person for each of `authors`."""

    abstract: str | None = None
    keywords: list[str] = field(default_factory=list)
    affiliations: list[str] = field(default_factory=list)
    persons: list[int]
    versions: list[Document]
    companions: list[Companion]
    parts: list[Part]
    references: list[Reference]
    records: list[ListedRecord] = field(default_factory=list)
    chemicals: list[Chemical] = field(default_factory=list)
    thanked: dict[str, Any] = field(default_factory=dict)


@dataclass(frozen=True, kw_only=True)
class Hit(Work):
    """`marks` has the start and end of each match in `snippet`, in code points.

    `version` is the document that the snippet and the part are from, and `page` where they are in it, counted from 1.
    """

    snippet: str = ""
    marks: list[tuple[int, int]] = field(default_factory=list)
    part: Part | None = None
    page: int | None = None
    version: int | None = None


@dataclass(frozen=True)
class Hits:
    """`undated` counts the matches that a filter on years hid because they have no year.

    `unembedded` counts the documents that a search by meaning could not see, because they have no vector yet.
    `with_all_words` counts the hits that have every word of a sentence, where others are listed too.
    """

    total: int
    hits: list[Hit]
    has_all_words: bool = True
    undated: int = 0
    unembedded: int = 0
    with_all_words: int = 0


@dataclass(frozen=True, kw_only=True)
class Similar(Work):
    """`similarity` is the cosine of the two papers' vectors: 1 for the same text, about 0 for unrelated ones."""

    similarity: float


@dataclass(frozen=True)
class Coauthor:
    person: Person
    shared_works: int


@dataclass(frozen=True)
class Author:
    person: Person
    works: list[Work]
    coauthors: list[Coauthor]
    namesakes: list[Person]


@dataclass(frozen=True)
class Expert:
    person: Person
    score: float
    works: list[Work]


class DecisionKind(StrEnum):
    EDIT = "edit"
    MERGE = "merge"
    SPLIT = "split"
    MERGE_PERSONS = "merge-persons"
    SPLIT_PERSON = "split-person"
    WITHDRAW = "withdraw"


@dataclass(frozen=True)
class ShownDecision:
    """`fields` are an edit's, and `reason` is a withdrawal's."""

    id: int
    action: str
    made: str
    undone: str | None
    summary: str
    fields: dict[str, Any] | None
    reason: str | None


@dataclass(frozen=True)
class Decision:
    """`details` has the sides `one` and `other`: lists of a file's `sha256`, with a `name` where persons are meant."""

    id: int
    action: str
    made: str
    undone: str | None
    summary: str
    details: dict[str, Any]

    @property
    def shown(self) -> ShownDecision:
        own = (self.id, self.action, self.made, self.undone, self.summary)
        return ShownDecision(*own, self.details.get("fields"), self.details.get("reason"))

    def side(self, name: str) -> list[str]:
        return [each["sha256"] for each in self.details.get(name, ())]

    @property
    def files(self) -> set[str]:
        return {*self.side("one"), *self.side("other")}
