from contextlib import closing

import pytest

from benchmarks.library import without_models
from pase_crawler.errors import InputError
from pase_crawler.library import curating
from pase_crawler.library.reading.collaborators import collaborators, persons_meant
from pase_crawler.library.storage.database import open_library
from tests.support.library import add, reference

SHORES, MOSSES = "Lichens on granite shores", "Mosses under alpine snow"
PAPERS = [
    (SHORES, 2020, "Ada Example", "Ben Sample"),
    ("Salt spray and coastal lichens", 2020, "Ada Example", "Cora Model"),
    ("Growth rings of arctic lichens", 2021, "Ben Sample", "Dirk Muster"),
    ("Tariffs in early modern ports", 2021, "Ben Sample", "Emil Prov"),
    ("A key to the lichens of islands", 1995, "Ben Sample", "Fay Instance"),
    ("Fungal partners of desert lichens", 2021, "Cora Model", "Dirk Muster"),
    ("Dating moraines with lichens", 2021, "Gus Lonely"),
    ("Verb order in Frisian", 2021, "Hanna B. Apart"),
    ("Wages of medieval masons", 2019, "Ivo Sample"),
]


@pytest.fixture(scope="module", autouse=True)
def equal_names_are_one_person():
    """These papers have too little in common for disambiguation to join their authors."""
    with without_models():
        yield


def fill(database):
    return {title: add(database, title, *authors, year=year) for title, year, *authors in PAPERS}


@pytest.fixture(scope="module")
def library(shared_place):
    with closing(open_library(shared_place, create=True)) as database:
        fill(database)
        yield database


def person(database, name):
    return persons_meant(database, name)[0].id


def suggested(database, name, limit=10):
    return [each.name for each in collaborators(database, person(database, name), limit)]


def test_shared_coauthors_recency_and_topic_give_the_order_and_the_reasons(library):
    found = collaborators(library, person(library, "Ada Example"))
    assert [(each.name, sorted(map(str, each.through)), each.topics) for each in found] == [
        ("Dirk Muster", ["Ben Sample", "Cora Model"], ["lichens"]),
        ("Emil Prov", ["Ben Sample"], []),
        ("Fay Instance", ["Ben Sample"], ["lichens"]),
        ("Gus Lonely", [], ["lichens"]),
    ]
    assert found[3].work.title == "Dating moraines with lichens"
    assert suggested(library, "Ada Example", limit=1) == ["Dirk Muster"]


def test_without_coauthors_the_topic_decides(library):
    assert set(suggested(library, "Gus Lonely")) >= {"Ada Example", "Dirk Muster"}
    assert "Emil Prov" not in suggested(library, "Gus Lonely")
    assert suggested(library, "Hanna B. Apart") == []


def test_a_person_is_named_in_any_usual_way(library):
    ben = person(library, "Ben Sample")
    assert {person(library, typed) for typed in ("sample, ben", " B. Sample", "Sample B", str(ben))} == {ben}
    assert person(library, "Apart") == person(library, "Hanna Apart")
    with pytest.raises(InputError, match=rf"Several authors fit 'Sample'.* Ben Sample \(id {ben}\), Ivo Sample"):
        persons_meant(library, "Sample")
    for typed in ("Zoe Nobody", "Hanna C. Apart", "%", "0", "999", "9" * 5000, "²", "a\x00\ud800"):
        with pytest.raises(curating.NotFoundError):
            persons_meant(library, typed)
    with pytest.raises(InputError, match="Give an author"):
        persons_meant(library, " ")


def test_a_withdrawn_paper_ties_nobody(database):
    works = fill(database)
    for title in ("Tariffs in early modern ports", "Dating moraines with lichens"):
        curating.withdraw(database, works[title], "Asked by the author")
    assert suggested(database, "Ada Example") == ["Dirk Muster", "Fay Instance"]


def test_of_two_who_are_equally_close_the_one_on_the_topic_is_first(sqlite_database):
    add(sqlite_database, SHORES, "Ada Example", "Ben Sample", abstract="Thalli resist desiccation.")
    add(sqlite_database, "Verb order in Frisian", "Ben Sample", "Cora Model")
    add(sqlite_database, MOSSES, "Ben Sample", "Dirk Muster", abstract="They survive desiccation.", year=9999)
    add(sqlite_database, "Wages of medieval masons", "Ben Sample", "Emil Prov", year=2000)
    add(sqlite_database, "Tariffs in early modern ports", "Ben Sample", "Fay Instance", year=2000)
    assert suggested(sqlite_database, "Ada Example")[0] == "Dirk Muster"


def test_a_cited_author_is_found_without_a_shared_word_of_the_title(sqlite_database):
    add(sqlite_database, MOSSES, "Dirk Muster", abstract="Their cells resist desiccation.", year=2019)
    cited = [reference(MOSSES, "Dirk Muster", year=2019)]
    add(sqlite_database, SHORES, "Ada Example", abstract="Thalli resist desiccation.", references=cited)
    assert suggested(sqlite_database, "Ada Example") == ["Dirk Muster"]


def test_a_person_who_was_split_is_no_new_acquaintance(sqlite_database):
    database, works = sqlite_database, fill(sqlite_database)
    again = add(database, "Lichens as monitors of air", "Ada Example", "Dirk Muster", year=2022)
    curating.split_person(database, person(database, "Ada Example"), [again])
    curating.split_person(database, person(database, "Cora Model"), [works["Fungal partners of desert lichens"]])
    main, other = persons_meant(database, "Ada Example")
    assert [each.name for each in collaborators(database, main.id)] == ["Emil Prov", "Fay Instance", "Gus Lonely"]
    assert suggested(database, "Emil Prov").count("Ada Example") == 1
    curating.merge_persons(database, main.id, other.id)
    assert person(database, str(other.id)) == person(database, str(main.id))


def test_the_name_is_the_one_most_often_printed(sqlite_database):
    add(sqlite_database, "Verb order in Frisian", "Ada Example", "Ben Sample")
    for title, name in ((SHORES, "Dirk T. Muster"), (MOSSES, "Dirk Muster"), ("Ferns of wet caves", "Dirk Muster")):
        add(sqlite_database, title, "Ben Sample", name)
    assert suggested(sqlite_database, "Ada Example") == ["Dirk Muster"]
