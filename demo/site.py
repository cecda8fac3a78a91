"""The sample site and the citations to look for. The researcher and her papers are made up."""

from demo import papers
from demo.documents import scan, slides, supplement

CITATIONS = """\
NUM: 1
AUTHOR 1: Ada Example
TITLE: focused crawling of small academic sites
YEAR: 2021

NUM: 2
AUTHOR 1: Ada Example
TITLE: Where Does a Citation End? Finding Entries in Untidy Lists
YEAR: 2019

NUM: 3
AUTHOR 1: Ada Example
TITLE: Counting Dead Links in Bibliographies
YEAR: 2017

NUM: 4
AUTHOR 1: Ada Example
TITLE: Notes on Typewritten Indexes
YEAR: 1998

NUM: 5
AUTHOR 1: Ben Sample
TITLE: Proving That a File Is the Cited Paper
YEAR: 2023
"""
_HOME = """<title>Ada Example</title><h1>Ada Example</h1>
<p>A made-up researcher, for PaSE's demonstration.</p>
<a href="teaching.html">Teaching</a> <a href="publications.html">Publications</a>"""
_PUBLICATIONS = """<title>Publications</title><h1>Publications</h1><ul>
<li>B. Sample, A. Example, C. Placeholder. <b>Proving That a File Is the Cited Paper.</b> 2023.
    <a href="proof.pdf">pdf</a> <a href="proof-supplement.pdf">supplement</a>
<li>A. Example, B. Sample. <b>Focused Crawling of Small Academic Sites.</b> 2021.
    <a href="crawling-talk.pdf">slides</a> <a href="crawling.pdf">pdf</a>
<li>A. Example. <a href="entries.html"><b>Where does a citation end? Finding entries in untidy lists.</b></a> 2019.
<li>A. Example. <b>Counting Dead Links in Bibliographies.</b> 2017. <a href="dead-links.pdf">pdf</a>
<li>A. Example. <b>Notes on Typewritten Indexes.</b> 1998. <a href="notes.pdf">pdf</a></ul>
<h2>By my colleagues</h2><ul>
<li>C. Placeholder. <b>Good Manners for Web Robots.</b> 2015. <a href="manners.pdf">pdf</a></ul>"""
_LANDING = """<h1>Where Does a Citation End? Finding Entries in Untidy Lists</h1>
<p>Ada Example, 2019</p><a href="entries.pdf">Download PDF</a>"""


def files() -> dict[str, bytes]:
    return {
        "index.html": _HOME.encode(),
        "teaching.html": b"<h1>Teaching</h1><p>Nothing this term.</p>",
        "publications.html": _PUBLICATIONS.encode(),
        "entries.html": _LANDING.encode(),
        "crawling.pdf": papers.CRAWLING.pdf(),
        "crawling-talk.pdf": slides("Focused Crawling of Small Academic Sites"),
        "entries.pdf": papers.ENTRIES.pdf(),
        "proof.pdf": papers.PROOF.pdf(),
        "proof-supplement.pdf": supplement(papers.PROOF.title),
        "manners.pdf": papers.MANNERS.pdf(),
        "dead-links.pdf": slides("Counting Dead Links in Bibliographies"),
        "notes.pdf": scan(),
    }
