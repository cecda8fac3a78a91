"""The files that the walk-throughs in docs/ start from, and a publisher's page with a paywall. All are made up."""

from pathlib import Path

from demo import papers
from demo.documents import paper

PUBLISHER = {
    "census.html": b"""<title>A Census of Researchers' Home Pages</title>
<h1>A Census of Researchers' Home Pages</h1><p>Ben Sample and Cleo Placeholder, 2016</p>
<p>This is a preview of subscription content. Log in to check access.</p>"""
}
_CENSUS = "A Census of Researchers' Home Pages"
_THESIS = """\
@article{example2021,
  author  = {Example, Ada and Sample, Ben},
  title   = {Focused Crawling of Small Academic Sites},
  journal = {Journal of Sample Studies},
  year    = {2021},
}

@inproceedings{example2019,
  author    = {Example, Ada},
  title     = {Where Does a Citation End? {Finding} Entries in Untidy Lists},
  booktitle = {Proc. Sample Workshop},
  year      = {2019},
}

@article{example2017,
  author = {Example, Ada},
  title  = {Counting Dead Links in Bibliographies},
  year   = {2017},
}

@inproceedings{sample2016,
  author    = {Sample, Ben and Placeholder, Cleo},
  title     = {A Census of Researchers' Home Pages},
  booktitle = {Proc. Sample Workshop},
  year      = {2016},
  url       = {HOME/census.html},
}
"""
_PUBMED = """\
PMID- 90000001
TI  - Focused crawling of small academic sites.
FAU - Example, Ada
FAU - Sample, Ben
DP  - 2021 Mar
TA  - J Sample Stud
VI  - 4

PMID- 90000002
TI  - Good manners for web robots.
FAU - Placeholder, Cleo
DP  - 2015
TA  - J Sample Stud
VI  - 1
"""
_SCOPUS = """\
Authors,Title,Year,Source title,Volume,Link,EID
Example A.; Sample B.,Focused Crawling of Small Academic Sites,2021,Journal of Sample Studies,4,,s1
Sample B.; Placeholder C.,A Census of Researchers' Home Pages,2016,Proc. Sample Workshop,,HOME/census.html,s2
Example A.,Where does a citation end? Finding entries in untidy lists,2019,Proc. Sample Workshop,,,s3
"""


def _ris(key: str, title: str, year: int, *authors: str) -> str:
    lines = ["TY  - JOUR", f"ID  - {key}", f"TI  - {title}", *(f"AU  - {name}" for name in authors), f"PY  - {year}"]
    return "\n".join([*lines, "ER  - ", "", ""])


def write_samples(folder: Path, home: str) -> None:
    manners = _ris("e1", "GOOD MANNERS FOR WEB ROBOTS", 2015, "Placeholder, C.")
    texts = {
        "thesis.bib": _THESIS,
        "pubmed.nbib": _PUBMED,
        "scopus.csv": _SCOPUS,
        "embase.ris": manners + _ris("e2", "Counting dead links in bibliographies", 2017, "Example, A."),
        "update.ris": manners.replace("e1", "u1")
        + _ris("u2", papers.PROOF.title, 2023, "Sample, B.", "Example, A.", "Placeholder, C."),
        "sites.txt": "HOME/\n",
    }
    (folder / "downloads").mkdir(parents=True, exist_ok=True)
    for name, text in texts.items():
        (folder / name).write_text(text.replace("HOME/", home), encoding="utf-8")
    (folder / "downloads/fulltext.pdf").write_bytes(paper(_CENSUS, "Ben Sample and Cleo Placeholder"))
