"""The sample site and the citations to look for. The researcher and her papers are made up."""

from demo.documents import paper, scan, slides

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
"""
_HOME = """<title>Ada Example</title><h1>Ada Example</h1>
<p>A made-up researcher, for PaSE's demonstration.</p>
<a href="teaching.html">Teaching</a> <a href="publications.html">Publications</a>"""
_PUBLICATIONS = """<title>Publications</title><h1>Publications</h1><ul>
<li>A. Example. <b>Focused Crawling of Small Academic Sites.</b> 2021.
    <a href="crawling-talk.pdf">slides</a> <a href="crawling.pdf">pdf</a>
<li>A. Example. <a href="entries.html"><b>Where does a citation end? Finding entries in untidy lists.</b></a> 2019.
<li>A. Example. <b>Counting Dead Links in Bibliographies.</b> 2017. <a href="dead-links.pdf">pdf</a>
<li>A. Example. <b>Notes on Typewritten Indexes.</b> 1998. <a href="notes.pdf">pdf</a></ul>"""
_LANDING = """<h1>Where Does a Citation End? Finding Entries in Untidy Lists</h1>
<p>Ada Example, 2019</p><a href="entries.pdf">Download PDF</a>"""


def files() -> dict[str, bytes]:
    return {
        "index.html": _HOME.encode(),
        "teaching.html": b"<h1>Teaching</h1><p>Nothing this term.</p>",
        "publications.html": _PUBLICATIONS.encode(),
        "entries.html": _LANDING.encode(),
        "crawling.pdf": paper("Focused Crawling of Small Academic Sites"),
        "crawling-talk.pdf": slides("Focused Crawling of Small Academic Sites"),
        "entries.pdf": paper("Where Does a Citation End? Finding Entries in Untidy Lists"),
        "dead-links.pdf": slides("Counting Dead Links in Bibliographies"),
        "notes.pdf": scan(),
    }
