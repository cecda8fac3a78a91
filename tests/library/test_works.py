"""Versions, references and authors come together, whatever their order."""

import random
from itertools import permutations

import pytest

from pase_crawler.library.adding import documents, mentions
from pase_crawler.library.adding.corrections import correct_with
from pase_crawler.library.adding.simhash import bands, distance, simhash
from pase_crawler.library.claims import Provenance, settle
from pase_crawler.library.storage import persons, records
from pase_crawler.model.citation import Citation
from pase_crawler.model.names import Name
from tests.support.library import add, all_rows, held, names, prose, reference

SORTING, LICHENS, MOONS = (
    "Sorting Networks for Sparse Inputs",
    "A Field Guide to Coastal Lichens",
    "Tidal Heating of Icy Moons",
)
ADA, BEN = "Ada Example", "Ben Sample"
TEXT = prose("text")
REVISED = f"{TEXT} {prose('appendix', 120)}"


@pytest.mark.parametrize(
    ("title", "authors", "fields", "works"),
    [
        (SORTING.upper(), ["A. Example"], {}, 1),
        (SORTING, [ADA], {"body": REVISED, "year": 2023}, 1),
        (SORTING, [], {"body": REVISED}, 1),
        ("Quite Another Name for It", [ADA], {"body": TEXT + " and more"}, 1),
        ("Quite Another Name for It", [BEN], {"body": TEXT + " and more"}, 2),
        (SORTING + " with Ties", [ADA], {}, 2),
        (SORTING + ", Part II", [ADA], {}, 2),
        (SORTING, [ADA], {"kind": "thesis"}, 2),
        (SORTING, [], {}, 2),
    ],
)
def test_which_documents_are_versions_of_one_work(database, title, authors, fields, works):
    add(database, SORTING, ADA, body=TEXT, year=2019)
    add(database, title, *authors, **fields)
    assert len(held(database)) == works


@pytest.mark.parametrize("order", list(permutations(range(3))))
def test_references_reach_the_paper_whether_it_comes_first_or_last(database, order):
    papers = [
        lambda: add(database, SORTING, ADA),
        lambda: add(
            database,
            LICHENS,
            BEN,
            references=[reference(SORTING.lower(), "A. Example", year=2019, context="As [1] shows.")],
        ),
        lambda: add(
            database, MOONS, BEN, references=[reference("Sorting netwroks for sparse inputs", "Example, A.", year=2019)]
        ),
    ]
    for index in order:
        papers[index]()
    [cited] = [work for work in held(database) if work.title == SORTING]
    contexts = {
        each.work.title: [context.text for context in each.contexts] for each in records.cited_by(database, cited.id, 9)
    }
    assert contexts == {LICHENS: ["As [1] shows."], MOONS: []}
    assert (cited.cited_by, cited.year, cited.origins["year"], records.missing(database, 9)) == (
        2,
        2019,
        "references",
        [],
    )


def test_missing_works_are_ranked_by_citing_works_and_not_by_their_versions(database):
    once, twice = reference(MOONS, "D. Specimen"), reference("Wages in Port Cities", "C. Placeholder")
    for body in (TEXT, REVISED):
        add(database, SORTING, ADA, body=body, references=[once, once, twice, reference(SORTING, ADA)])
    add(database, LICHENS, BEN, references=[twice])
    assert [(work.title, work.cited_by) for work in records.missing(database, 9)] == [(twice["title"], 2), (MOONS, 1)]
    assert [work.cited_by for work in held(database)] == [0, 0]


@pytest.mark.parametrize(
    ("fields", "cited_by"), [({"year": 2021}, 1), ({"year": 2021, "doi": "10.1234/b"}, 0), ({"year": 2009}, 0)]
)
def test_a_reference_to_the_journal_version_reaches_the_conference_paper(database, fields, cited_by):
    add(database, SORTING, ADA, year=2019, doi="10.1234/a", claims={"citation": {"venue": "Proc. Sample Conference"}})
    add(database, LICHENS, BEN, references=[reference(SORTING, "A. Example", venue="Journal of Algorithms", **fields)])
    assert held(database)[0].cited_by == cited_by


def test_references_without_titles_meet_by_author_volume_and_page(database):
    place = {"year": 1998, "venue": "Phys. Rev. B", "volume": "57"}
    add(
        database,
        SORTING,
        ADA,
        references=[reference(None, "D. Specimen", pages="1505", **place), reference(None, "Nobody")],
    )
    add(
        database,
        LICHENS,
        BEN,
        references=[reference(None, "Specimen, D.", pages=page, **place) for page in ("1505-9", "88")],
    )
    assert [(work.pages, work.cited_by, work.can_be_sought) for work in records.missing(database, 9)] == [
        ("1505", 2, False),
        ("88", 1, False),
    ]


def test_a_merge_keeps_citations_and_the_old_id_leads_on(database):
    add(database, LICHENS, BEN, references=[reference(None, doi="10.1234/a")])
    add(database, MOONS, BEN, references=[reference(SORTING, "A. Example")])
    old = [work.id for work in records.missing(database, 9)]
    work = add(database, SORTING, ADA, doi="10.1234/a")
    assert len(old) == 2 and {records.record(database, each).id for each in old} == {work}
    assert records.record(database, work).cited_by == 2


def test_each_field_keeps_its_origin():
    extracted = {"title": SORTING, "authors": names(ADA, BEN), "year": 2031, "doi": "10.1234/a"}
    cited = {"title": SORTING.lower(), "authors": names("B. Sample"), "year": 2019}
    settled = settle(
        [("extracted", extracted), ("source:dblp", {"year": 2019, "venue": "Algorithms"}), ("citation", cited)]
    )
    assert settled.citation == Citation(
        "", SORTING, (Name.parse(ADA), Name.parse(BEN)), 2019, "Algorithms", "10.1234/a"
    )
    assert settled.origins == {
        "title": "extracted",
        "authors": "extracted",
        "year": "source:dblp",
        "venue": "source:dblp",
        "doi": "extracted",
    }


def test_trusted_records_remove_what_the_extraction_got_wrong():
    extracted = {"title": "Journal of Sample Studies", "authors": names(ADA, "Sample University")}
    settled = settle([("extracted", extracted), ("source:crossref", {"title": SORTING, "authors": names(ADA)})])
    assert (settled.citation.title, settled.citation.authors) == (SORTING, (Name.parse(ADA),))


def test_a_metadata_file_corrects_only_what_the_first_page_bears_out(database):
    ada = (Name.parse(ADA),)
    add(database, "Sorting Networks for Sparse", "Sample University", first_page=f"{SORTING}. {ADA}. 2019")
    add(database, LICHENS, ADA)
    add(database, MOONS, BEN)
    trusted = [
        Citation("", SORTING, ada, 2018, "CoRR", arxiv_id="1801.00001"),
        Citation("", SORTING, ada, 2019, "Algorithms"),
        Citation("", SORTING, ada, 2022, "Later Journal"),
        Citation("", LICHENS + " of Norway", ada, 2020, "Lichens"),
        Citation("", MOONS, ada, 2001, "Icarus"),
    ]
    assert [correct_with(database, trusted), correct_with(database, trusted)] == [1, 0]
    assert [(work.title, work.venue) for work in held(database)] == [
        (SORTING, "Algorithms"),
        (LICHENS, None),
        (MOONS, None),
    ]
    assert (held(database)[0].authors, held(database)[0].origins["authors"]) == (list(ada), "metadata_file")


def test_a_record_is_not_given_to_a_series_or_to_the_thesis_of_its_name(database):
    for subtitle in ("Slopes", "Ranks"):
        add(database, f"{SORTING}: {subtitle}", ADA)
    add(database, LICHENS, ADA, kind="thesis")
    both = (Name.parse(ADA), Name.parse(BEN))
    assert correct_with(database, [Citation("", SORTING, both[:1], 2001), Citation("", LICHENS, both, 2005)]) == 0


def test_a_header_that_was_cut_short_does_not_hide_a_whole_one(database):
    add(database, "Sorting Networks for Sparse", body=TEXT, pages=20)
    add(database, SORTING, ADA, body=TEXT)
    assert [work.title for work in held(database)] == [SORTING]


def test_two_authors_of_one_paper_are_two_persons_in_a_large_block(database, monkeypatch):
    monkeypatch.setattr(mentions, "WINDOW", 2)
    for number in range(3):
        add(database, f"Sorting Networks {number}", "Youjun Hu", ADA, BEN)
    work = add(database, "Sorting Networks 9", "Y. J. Hu", "Y. M. Hu", ADA, BEN)
    assert len(set(records.record(database, work).persons)) == 4


@pytest.mark.parametrize("window", [mentions.WINDOW, 4])
def test_authors_become_persons_and_an_initial_bridges_no_two(database, monkeypatch, window):
    monkeypatch.setattr(mentions, "WINDOW", window)
    first = add(database, "Sorting Networks 0", "John Smith", ADA, BEN)
    john = records.record(database, first).persons[0]
    for number, name in enumerate(["Jane Smith", "J. Smith", "John Smith", "Jane Smith"] * 2, 1):
        add(database, f"Sorting Networks {number}", name, ADA, BEN)
    given = {
        person.given: {work.authors[0].given for work in persons.author(database, person.id).works} - {"J."}
        for person, _ in persons.persons_named(database, "Smith")
    }
    assert given == {"John": {"John"}, "Jane": {"Jane"}}
    author = persons.author(database, john)
    assert (str(author.person), {str(each.person) for each in author.coauthors}) == ("John Smith", {ADA, BEN})


@pytest.mark.parametrize(("name", "count"), [("Oda Quistorp", 1), ("O. Quistorp", 2), ("Wei Wang", 2)])
def test_a_rare_name_that_is_written_out_is_one_person_on_unrelated_papers(database, name, count):
    add(database, SORTING, name, ADA, year=2003, affiliations=["Sample Institute of Technology"])
    add(database, LICHENS, name, BEN, year=2021, affiliations=["Museum of the Coast"])
    assert len(persons.persons_named(database, name)) == count


def test_a_failure_leaves_nothing_of_the_document(database, monkeypatch):
    add(database, SORTING, ADA)
    before = all_rows(database)
    monkeypatch.setattr(documents.works, "place_reference", lambda *_: 1 / 0)
    with pytest.raises(ZeroDivisionError):
        add(database, LICHENS, BEN, references=[reference(SORTING, ADA)])
    assert all_rows(database) == before


@pytest.mark.parametrize("order", list(permutations(range(3))))
def test_a_copy_takes_the_references_that_it_was_found_for(database, order):
    """A rebuild adds the files in any order, each with its claims."""
    cited = [reference(f"{MOONS} In Proc", ADA, year=2001), reference("Editorial"), reference(LICHENS, BEN)]
    claims = {"references": cited[0], "references:2": cited[1]}
    steps = (
        lambda: add(database, SORTING, BEN, references=cited),
        lambda: add(database, "Journal of Planets, Volume 3", "Open Access", claims=claims),
        lambda: add(database, "On Something Else Entirely", BEN, references=cited),
    )
    works = {at: steps[at]() for at in order}
    assert [work.title for work in records.missing(database, 9)] == [LICHENS]
    assert records.works(database, [works[1]])[0].cited_by == 2


def test_a_held_file_takes_each_reference_that_it_is_found_for_later(database):
    cited = [reference(MOONS, ADA), reference("Why Frozen Satellites Stay Warm", ADA), reference(SORTING, BEN)]
    add(database, LICHENS, BEN, references=cited[:2])
    work, other = add(database, "Journal of Planets", ADA), add(database, SORTING, BEN)
    sha256 = records.record(database, work).versions[0].sha256
    news = [documents.amend_document(database, sha256, Provenance({"references": one})) for one in cited * 2]
    assert news == [True] * 3 + [False] * 3 and not records.missing(database, 9)
    assert [one.id for one in records.works(database, [work, other])] == [work, other]


def test_missing_works_are_counted_and_filtered(database):
    add(database, SORTING, ADA, references=[reference(MOONS, "Zoë Müller", year=1999), reference(LICHENS, BEN)])
    add(database, "On Something Else Entirely", ADA, references=[reference(LICHENS, BEN)])
    assert [records.count_missing(database, words) for words in ("", "MULLER icy 1999", "%", "family")] == [
        (2, 3),
        (1, 1),
        (2, 3),
        (0, 0),
    ]
    assert [work.title for work in records.missing(database, 9, words="lichen")] == [LICHENS]


@pytest.mark.parametrize("seed", range(5))
def test_simhash_tells_a_small_change_from_another_text(seed):
    text = prose(seed, 3000).split()
    changed = list(text)
    changed[random.Random(seed).randrange(3000)] = "typo"
    one, near, far = (simhash(" ".join(words)) for words in (text, changed, prose(-seed - 9, 3000).split()))
    assert distance(one, near) <= 3 and bands(one) & bands(near) and distance(one, far) > 18
    assert simhash("the same few words " * 500) is None
