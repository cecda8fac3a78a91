"""References in other styles and languages."""

from random import Random

import pytest

from pase_crawler.citations.reader import parse_bibliography
from pase_crawler.references.lists import parse_lines
from pase_crawler.references.parser import parse_reference

# Each with its surnames, title, venue, year, volume, issue and pages.
STYLES = {
    "赵敏, 孙立, 等. 高山甲虫的迁徙[J]. 昆虫通报, 2017, 8(2): 11-19.": "赵敏,孙立|高山甲虫的迁徙|昆虫通报|2017|8|2|11-19",
    "［3］赵敏．山地昆虫［M］．2版．北京：山林出版社，2015：23-45．": "赵敏|山地昆虫||2015|||23-45",
    "赵敏：《甲虫的迁徙》，《昆虫通报》2017年第2期，第11-19页。": "赵敏|甲虫的迁徙|昆虫通报|2017||2|11-19",
    "DUARTE P, HADDAD L. Lichens vs. salt[J/OL]. Shore Notes, 2017, 8(2): 11-19[2020-01-02].": (
        "DUARTE,HADDAD|Lichens vs. salt|Shore Notes|2017|8|2|11-19"
    ),
    "Duarte P. Old lichens[C]//Proceedings of the 2016 Shore Meeting. Oslo: Fjord Press, 2017: 7-9.": (
        "Duarte|Old lichens|Proceedings of the 2016 Shore Meeting|2017|||7-9"
    ),
    "山田太郎・佐藤花子 (2017) 「甲虫の移動」『昆虫会誌』8(2), 11-19.": "山田太郎,佐藤花子|甲虫の移動|昆虫会誌|2017|8|2|11-19",
    "山田 太郎: 甲虫の移動, 昆虫会誌, Vol.8, No.2, pp.11-19, 2017.": "山田|甲虫の移動|昆虫会誌|2017|8|2|11-19",
    "김민수, 이지은 (2017). 딱정벌레의 이동. 곤충학회지, 8(2), 11-19.": "김민수,이지은|딱정벌레의 이동|곤충학회지|2017|8|2|11-19",
    "Ветрова, А. П. Горные жуки / А. П. Ветрова, О. Л. Ким // Зоология. – 2017. – Т. 8, № 2. – С. 11–19.": (
        "Ветрова,Ким|Горные жуки|Зоология|2017|8|2|11-19"
    ),
    "Ветрова А.П., Ким О.Л. Горные жуки : учеб. пособие. М.: Лес, 2017. 90 с.": "Ветрова,Ким|Горные жуки||2017|||",
}


@pytest.mark.parametrize(("text", "expected"), STYLES.items(), ids=range(len(STYLES)))
def test_national_styles(text, expected):
    found = parse_reference(text)
    fields = (found.title, found.venue, found.year, found.volume, found.issue, found.pages)
    assert "|".join([",".join(name.family for name in found.authors), *(str(one or "") for one in fields)]) == expected
    (record,) = parse_bibliography(text.encode(), "list.txt").records
    assert record.title == found.title


@pytest.mark.parametrize("title", ["山地昆虫：2020年的回顾", "甲虫、蝴蝶与气候 (1990-2020)", "Горные жуки в 2017 году"])
def test_a_bare_title_stays_whole(title):
    (record,) = parse_bibliography(title.encode(), "list.txt").records
    assert not record.authors and len(record.title) == len(title)


@pytest.mark.parametrize(
    ("names", "surnames"),
    [
        ("Keller, Jana/Roth, Emil", ["Keller", "Roth"]),
        ("Jana Keller/Emil Roth", ["Keller", "Roth"]),
        ("Mora Gil, Inés y Luis Pérez Soto", ["Mora Gil", "Pérez Soto"]),
        ("Mora Gil, I. y Pérez Soto, L.", ["Mora Gil", "Pérez Soto"]),
        ("Mora Gil, Inés; Pérez Soto, Luis", ["Mora Gil", "Pérez Soto"]),
        ("Mora y Gil, Inés", ["Mora y Gil"]),
        ("BLANC Marie et LE GALL Jean-Luc", ["BLANC", "LE GALL"]),
    ],
)
def test_lists_of_names(names, surnames):
    found = parse_reference(f"{names} (2017). Lichens of the coast. Shore Notes, 8(2), 11-19.")
    assert [name.family for name in found.authors] == surnames


@pytest.mark.parametrize("mark", ["Dies.", "ders.", "Id.", "Ead.", "Ídem,", "Eadem,"])
def test_a_word_stands_for_the_authors_before(mark):
    lines = ["Keller, Jana (2011): Flechten der Küste. Kiel: Möwe.", f"{mark} (2017): Salz und Stein. Kiel: Möwe."]
    for first, second in (parse_lines(lines), parse_bibliography("\n".join(lines).encode(), "list.txt").records):
        assert (second.authors, second.title, second.year) == (first.authors, "Salz und Stein", 2017)


@pytest.mark.parametrize(
    ("printed", "doi"),
    [
        ("j.shore.2017.01. 004 PMID: 123", "j.shore.2017.01.004"),
        ("shore. 2017. 01234. Epub 2017 Jan 3.", "shore.2017.01234"),
        ("S0000-1111 (17)30183-5", "s0000-1111(17)30183-5"),
        ("shore17. 2017.", "shore17"),
        ("shore17. 12 pages.", "shore17"),
    ],
)
def test_a_doi_that_wraps(printed, doi):
    assert parse_reference(f"Duarte P. Lichens. Shore Notes. 2017;8:11. doi:10.1234/{printed}").doi == f"10.1234/{doi}"


def test_spans_lie_in_order_inside_any_damaged_reference():
    random = Random(0)
    for _ in range(400):
        one, other = random.choices(list(STYLES), k=2)
        text = one[: random.randrange(len(one))] + other[random.randrange(len(other)) :]
        edges = [edge for start, end, _ in parse_reference(text).spans for edge in (start, end)]
        assert edges == sorted(edges) and all(0 <= edge <= len(text) for edge in edges), text
