from dataclasses import replace
from random import Random

import pytest

from pase_crawler.citations.repeats import group_repeats
from pase_crawler.library.adding.versions import same_works
from pase_crawler.library.duplicates import blocking_keys, cluster, cluster_with_doubts, matching_clusters
from pase_crawler.library.duplicates.blocking import candidate_pairs
from pase_crawler.library.duplicates.profiles import profile
from pase_crawler.model.citation import Citation
from pase_crawler.model.names import Name, split_names

TITLE = "Seasonal migration of alpine beetles under a warming climate"
PAPER = Citation("", TITLE, split_names("Mara Okafor and Jon Lindqvist"), 2011, "Conference on Mountain Ecology")
ARTICLE = replace(PAPER, year=2013, venue="Journal of Insect Behaviour")
HEADER = replace(PAPER, year=None, venue=None)


def are_joined(one, other):
    """Both orders and both interfaces must give one answer."""
    answers = {cluster(pair) == [0, 0] for pair in ([one, other], [other, one])}
    is_found = bool(blocking_keys(one) & blocking_keys(other) and matching_clusters(one, {"key": [other]}))
    assert answers == {is_found}
    return is_found


@pytest.mark.parametrize(
    "change",
    [
        {"title": TITLE.upper()},
        {"title": "Seasonal migraton of alpine beetles under warming climate"},
        {"title": TITLE.replace(" ", "")},
        {"title": f"{TITLE}. In Proc. Mountain Ecology, pages 3-9", "venue": None},
        {"title": f"{TITLE} (extended abstract)"},
        {"authors": split_names("Okafor, M. et al.")},
        {"authors": split_names("lindqvist j, okafor mk")},
        {"authors": split_names("m. okafor j. lindqvist")},
        {"title": f"{TITLE}: a review"},
        {"authors": ()},
        {"venue": "Proc. Conf. Mount. Ecol.", "year": 2012},
        {"venue": None, "year": None},
        {"venue": "arXiv preprint", "year": 2010, "arxiv_id": "1003.01234"},
    ],
    ids=str,
)
def test_a_work_is_known_however_it_is_cited(change):
    assert are_joined(PAPER, replace(PAPER, **change))


@pytest.mark.parametrize(
    ("one", "other"),
    [
        (f"{TITLE}: Part I", f"{TITLE}: Part II"),
        (f"{TITLE}. I. Methods", f"{TITLE}. II. Methods"),
        (TITLE, f"{TITLE}, part 2"),
        (TITLE, f"Erratum to: {TITLE}"),
        (TITLE, f"{TITLE} (Corrigendum)"),
        (TITLE, f"Comment on “{TITLE}”"),
        (f"Comment on “{TITLE}”", f"Reply to comment on “{TITLE}”"),
        (TITLE, TITLE.replace("beetles", "sparrows")),
        ("Sleep and exercise in type 1 diabetes", "Sleep and exercise in type 2 diabetes"),
        ("Vitamin A intake among night workers", "Vitamin D intake among night workers"),
        ("Supervised learning of beetle shapes", "Unsupervised learning of beetle shapes"),
    ],
)
def test_a_small_word_can_make_another_work(one, other):
    assert not are_joined(replace(PAPER, title=one), replace(PAPER, title=other))


@pytest.mark.parametrize(
    ("one", "other"),
    [
        (f"{TITLE}: Part II", f"{TITLE} (part 2)"),
        ("Non-linear waves in shallow alpine lakes", "Nonlinear waves in shallow alpine lakes"),
    ],
)
def test_a_small_word_may_be_spelled_in_two_ways(one, other):
    assert are_joined(replace(PAPER, title=one), replace(PAPER, title=other))


def test_a_namesake_by_other_people_is_another_work():
    assert not are_joined(PAPER, replace(HEADER, authors=split_names("P. Duarte and L. Haddad")))


@pytest.mark.parametrize(
    ("title", "unrelated", "name"),
    [
        ("Сезонная миграция горных жуков", "Зимняя спячка горных сурков", Name("Анна", "Ветрова")),
        ("高山甲虫的季节性迁徙研究", "高山湖泊的沉积物年代研究", Name("", "林晓雨")),
        ("الهجرة الموسمية للخنافس الجبلية", "تاريخ الرواسب في البحيرات الجبلية", Name("ليلى", "حداد")),
    ],
)
def test_other_scripts(title, unrelated, name):
    record = Citation(title=title, authors=(name,), year=2015)
    assert are_joined(record, replace(record, title=f"{title}.", year=None))
    assert not are_joined(record, replace(record, title=unrelated))


def test_identifiers_decide():
    published = replace(PAPER, doi="10.1234/a")
    assert are_joined(published, Citation(doi="10.1234/a"))
    assert are_joined(Citation(arxiv_id="1003.01234v2"), Citation(doi="10.48550/arxiv.1003.01234"))
    assert are_joined(published, replace(PAPER, doi="10.5281/zenodo.1"))
    assert not are_joined(published, replace(PAPER, doi="10.1234/b"))
    assert not are_joined(Citation(), Citation())


def test_chapters_that_were_given_their_books_doi_stay_apart():
    chapter = replace(PAPER, doi="10.1234/book")
    assert not are_joined(chapter, Citation("", "Lichens of the Coast", (Name("Dee", "Specimen"),), doi=chapter.doi))
    assert are_joined(chapter, replace(chapter, title="Derselbe Aufsatz auf Deutsch"))


def test_a_doi_is_remembered_in_a_large_group():
    records = [*[PAPER] * 9, Citation(doi="10.1234/a"), *(replace(HEADER, doi=f"10.1234/{end}") for end in "ab")]
    *_, bare, first, second = cluster(records)
    assert bare == first != second


def test_a_recurring_title_needs_all_else_to_agree():
    editorial = replace(ARTICLE, title="Editorial", pages="1-2")
    assert are_joined(editorial, replace(editorial, venue="J. Insect Behav."))
    for change in ({"year": 2014}, {"year": None}, {"authors": ()}, {"pages": "201"}, {"venue": "Acta Botanica"}):
        assert not are_joined(editorial, replace(editorial, **change))
    assert cluster([Citation(title="Editorial")] * 3) == [0, 1, 2]


def test_vague_records_do_not_chain_two_versions():
    records = [PAPER, ARTICLE, *[HEADER] * 8]
    for seed in range(5):
        Random(seed).shuffle(records)
        numbers = cluster(records)
        assert numbers[records.index(PAPER)] != numbers[records.index(ARTICLE)]
        assert len(set(numbers)) == 2
    assert len(matching_clusters(HEADER, {"paper": [PAPER, HEADER], "article": [ARTICLE, HEADER]})) == 1


def test_a_shortened_title_does_not_chain_two_numbers():
    titles = [*[TITLE] * 9, f"{TITLE} in zone 1", f"{TITLE} in zone 3"]
    *_, first, second = cluster([replace(PAPER, title=title) for title in titles])
    assert first != second


def test_a_record_can_show_that_two_clusters_are_one():
    candidates = {"titled": [HEADER], "other": [ARTICLE], "bare": [Citation(doi="10.1234/a")], "empty": []}
    assert matching_clusters(replace(PAPER, doi="10.1234/a"), candidates) == ["bare", "titled"]
    assert matching_clusters(PAPER, {}) == []


def test_a_huge_block_is_not_compared_pair_by_pair():
    records = [profile(replace(PAPER, id=str(at))) for at in range(400)]
    assert len(set(candidate_pairs(records))) < 10 * len(records)
    assert set(cluster([PAPER] * 400)) == {0}


def test_any_records_get_numbers_in_order():
    random = Random(1)
    pieces = ["", " ", "the", "Part", "II", "2", "²", ":", "beetles", "erratum", "山", "ß", "\ud800", "et al.", "a"]

    def text():
        return " ".join(random.choices(pieces, k=random.randrange(6)))

    records = [Citation("", text(), (Name(text(), text()),), 2000, text(), pages=text()) for _ in range(300)]
    numbers = cluster(records)
    assert len(numbers) == len(records)
    assert list(dict.fromkeys(numbers)) == list(range(max(numbers) + 1))
    assert max(len(blocking_keys(record)) for record in records) <= 7
    assert cluster([]) == []


PRINTED = replace(ARTICLE, volume="12", issue="3", pages="345-357")


def uses(one, other):
    """Whether de-duplication, the search and the library each take the two for one work."""
    return [are_joined(one, other), len(group_repeats([one, other])) == 1, bool(same_works(one, {1: [other]}))]


@pytest.mark.parametrize(
    ("change", "field"),
    [
        ({"venue": "Acta Botanica", "volume": None, "issue": None, "pages": None}, "venue"),
        ({"venue": "Insect Behaviour Congress", "volume": None, "issue": None, "pages": None}, "venue"),
        ({"volume": "13"}, "volume"),
        ({"volume": "XIII", "pages": None}, "volume"),
        ({"issue": "4", "pages": None}, "issue"),
        ({"pages": "401-413"}, "pages"),
        ({"pages": "357"}, "pages"),
        ({"pages": "S12", "issue": None}, "pages"),
    ],
    ids=str,
)
def test_another_place_is_another_work_for_every_use(change, field):
    other = replace(PRINTED, **change)
    assert uses(PRINTED, other) == [False] * 3
    assert cluster_with_doubts([PRINTED, other]) == ([0, 1], [(0, 1, field)])


@pytest.mark.parametrize(
    "change",
    [
        {"venue": "J. Insect Behav.", "volume": None},
        {"venue": "JIB", "pages": None},
        {"venue": "Kun Chong Xing Wei Za Zhi"},
        {"volume": "Vol. XII", "issue": "3-4"},
        {"volume": "2013"},
        {"issue": "Suppl 1"},
        {"pages": "c345-57"},
        {"pages": "350"},
        {"pages": "1-13", "volume": None, "issue": None},
        {"venue": "arXiv", "volume": "abs/1301.00001", "pages": None},
    ],
    ids=str,
)
def test_one_place_is_written_in_many_ways(change):
    other = replace(PRINTED, **change)
    assert uses(PRINTED, other) == [True] * 3
    assert cluster_with_doubts([PRINTED, other]) == ([0, 0], [])


def test_a_spreadsheets_date_is_read_as_pages():
    dated = replace(PRINTED, pages="23-Jul")
    assert [are_joined(dated, replace(PRINTED, pages=pages)) for pages in ("7-23", "24-30")] == [True, False]


def test_volumes_of_a_book_are_two_works_and_its_cited_pages_are_not():
    book = replace(HEADER, year=2011)
    assert uses(replace(book, volume="1"), replace(book, volume="2")) == [False] * 3
    assert same_works(replace(book, pages="19"), {1: [replace(book, pages="77")]}) == [1]


def test_equal_pages_join_a_translated_title_but_not_two_abstracts():
    translated = replace(PRINTED, title="Jahreszeitliche Wanderung von Käfern im Hochgebirge")
    assert are_joined(PRINTED, translated)
    for pages in ("345", "S340-S390"):
        pair = [replace(PRINTED, pages=pages), replace(translated, pages=pages)]
        assert cluster_with_doubts(pair) == ([0, 1], [(0, 1, "title")])


@pytest.mark.parametrize("title", ["Migration of alpine beetles", f"{TITLE} AUTHORS' REPLY"])
def test_a_title_inside_another_is_not_enough(title):
    assert not are_joined(PRINTED, replace(ARTICLE, title=title))


def test_a_record_without_a_place_chains_no_instalments():
    first, _, second = cluster([PRINTED, ARTICLE, replace(PRINTED, pages="401-413")])
    assert first != second


def test_pubmed_ids_decide():
    assert are_joined(replace(PRINTED, pmid="11"), Citation(pmid="11"))
    assert uses(replace(PRINTED, pmid="11"), replace(PRINTED, pmid="12")) == [False] * 3
