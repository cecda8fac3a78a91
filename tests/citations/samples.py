"""The same two made-up works in each structured format."""

import io
import json

import openpyxl

from pase_crawler.citations.reader import parse_bibliography

FIRST, SECOND = "Sorting lichens by café hours: a survey", "Icy moons, and their ports"
WORKS = [
    (FIRST, ["Exämple", "van Sample"], 2001, "Journal of Tests", "10.1000/a_b", "101-112"),
    (SECOND, ["Mock"], 1999, "Made-up Letters", None, None),
]
ROWS = [
    ["Title", "Authors", "Year", "Journal", "DOI", "Pages", "Notes"],
    [FIRST, "Exämple, Ada; van Sample, Ben", 2001, "Journal of Tests", "10.1000/A_b", "101-112", 'a "good" one'],
    [SECOND, "Mock, Cy", 1999, "Made-up Letters", None, None, None],
]
CSL = [
    {
        "id": "one",
        "type": "article-journal",
        "title": FIRST,
        "author": [
            {"family": "Exämple", "given": "Ada"},
            {"family": "Sample", "given": "Ben", "non-dropping-particle": "van"},
        ],
        "issued": {"date-parts": [["2001", 5]]},
        "accessed": {"date-parts": [[2020]]},
        "container-title": "Journal of Tests",
        "DOI": "10.1000/A_b",
        "page": "101-112",
    },
    {
        "id": 2,
        "title": SECOND,
        "editor": [{"family": "Mock", "given": "Cy"}],
        "issued": {"raw": "May 1999"},
        "container-title": "Made-up Letters",
    },
]
TEXTS = {
    "bib": r"""% My library, kept by ada@site.test
@String{jt = "Journal of"}

@Article{one,
  Author  = {Exämple, Ada and Sample, Ben van},
  title   = "Sorting {l}ichens by caf{\'e} hours:
             a survey",
  journal = jt # " Tests",
  year    = 2001,
  pages   = {101--112},
  doi     = {10.1000/A\_b},
}

@book(two, editor = {Cy Mock}, title = {{Icy moons, and their ports}}, date = {1999-05}, booktitle = {Made-up Letters})
""",
    "ris": f"""1.
TY  - JOUR
T1  - Sorting lichens by <i>café</i> hours:
a survey.
A1  - Exämple, Ada
A1  - van Sample, Ben
Y1  - 2001//
JF  - Journal of Tests
SP  - 101
EP  - 112
DO  - http://dx.doi.org/10.1000/A_b
L2  - http://ovidsp.ovid.com/ovidweb.cgi?AN=1
ER  -
NL  - J Tests

Link to the Ovid Full Text or citation: https://site.test/login

2.
TY  - BOOK
TI  - {SECOND}
A2  - Mock, Cy
PY  - 1999
T2  - Made-up Letters
ER  -
""",
    "nbib": f"""PMID- 1
DP  - 2001 May
TI  - Sorting lichens by café hours:
      a survey.
PG  - 101-112
LID - S0001 [pii]
LID - 10.1000/A_b [doi]
AB  - Lichens sort
      well.
FAU - Exämple, Ada
AU  - Exämple A
FAU - van Sample, Ben
AU  - van Sample B
JT  - Journal of Tests

PMID- 2
DP  - 1999
TI  - [{SECOND}].
AU  - Mock C
TA  - Made-up Letters
""",
    "enw": f"""%0 Journal Article
%T {FIRST}
%A Exämple, Ada
%A van Sample, Ben
%J Journal of Tests
%P 101-112
%D 2001
%R 10.1000/A_b

%0 Book Section
%T {SECOND}
%E Mock, Cy
%B Made-up Letters
%D 1999
""",
    "wos": f"""FN Clarivate Analytics Web of Science
VR 1.0
PT J
AU Example, A
   van Sample, B
AF Exämple, Ada
   van Sample, Ben
TI Sorting lichens by café hours:
   a survey
SO Journal of Tests
CR Other A, 1990, J X, DOI 10.1000/other
PY 2001
BP 101
EP 112
DI 10.1000/A_b
ER

PT J
AU Mock, C
TI {SECOND}
SO Made-up Letters
PY 1999
ER

EF
""",
    "tsv": f"""PT\tAU\tTI\tSO\tID\tPY\tBP\tEP\tDI\tUT
J\tExämple, A; van Sample, B\t{FIRST}\tJournal of Tests\t"OPEN\t2001\t101\t112\t10.1000/A_b\tWOS:1\t
J\tMock, C\t{SECOND}\tMade-up Letters\tSHUT"\t1999\t\t\t\tWOS:2\t
""",
    "csv": f"""Title,Authors,Year,Journal,DOI,Pages,Notes
{FIRST},"Exämple A., van Sample B.",2001,Journal of Tests,10.1000/A_b,101-112,"a ""good""
one"
"{SECOND}",Cy Mock,1999,Made-up Letters,,,
""",
    "xml": f"""<?xml version="1.0" encoding="UTF-8"?>
<xml><records>
<record><ref-type name="Journal Article">17</ref-type><contributors><authors><author><style>Exämple, Ada</style></author>
<author>van Sample, Ben</author></authors></contributors><titles><title><style>Sorting lichens by </style><style face="italic">café</style> hours: a survey</title>
<secondary-title>Journal of Tests</secondary-title></titles><pages>101-112</pages><dates><year>2001</year></dates>
<electronic-resource-num>10.1000/A_b</electronic-resource-num><urls><pdf-urls><url>internal-pdf://1/a.pdf</url></pdf-urls></urls></record>
<record><contributors><authors><author>Mock, Cy</author></authors></contributors><titles><title>{SECOND}</title></titles>
<periodical><full-title>Made-up Letters</full-title></periodical><dates><year>1999</year></dates></record>
</records></xml>
""",
    "json": json.dumps(CSL, indent=2, ensure_ascii=False),
    "jsonl": "".join(json.dumps(item, ensure_ascii=False) + "\n" for item in CSL),
}


def saved(book):
    file = io.BytesIO()
    book.save(file)
    return file.getvalue()


def workbook(**sheets):
    book = openpyxl.Workbook()
    book.remove(book.active)
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(row)
    return book


SAMPLES = {name: text.encode() for name, text in TEXTS.items()} | {"xlsx": saved(workbook(Papers=ROWS))}


def parse(content):
    return parse_bibliography(content if isinstance(content, bytes) else content.encode(), "in")


def read(content):
    return parse(content).records


def works(records):
    return [(r.title, [name.family for name in r.authors], r.year, r.venue, r.doi, r.pages) for r in records]
