"""The two works of `samples` as databases export them, and in documents."""

import io
import zipfile
from pathlib import Path

from tests.citations.samples import FIRST, ROWS, SECOND

EXPORTS = {
    "Ovid tagged": f"""<1. >
VN  - Ovid Technologies
DB  - Ovid MEDLINE(R)
UI  - 1234567
TI  - {FIRST}. [Review] [12 refs]
AU  - Exämple A
AU  - van Sample B
FA  - Exämple, Ada
FA  - van Sample, Ben
SO  - Journal of Tests. 4(1):101-112, 2001 May.
AB  - Lichens sort
well.
IS  - 1234-5678
DO  - https://dx.doi.org/10.1000/A_b
XL  - https://ovidsp.ovid.com/ovidweb.cgi?AN=1234567

<2. >
VN  - Ovid Technologies
DB  - Embase
UI  - 600000001
TI  - {SECOND}.
SO  - Made-up Letters. (no pagination), 1999. Date of Publication: 1999.
AU  - Mock C.
""",
    "Ovid text": f"""Database: Ovid MEDLINE(R) <1946 to May 2020>
Search Strategy:
--------------------------------------------------------------------------------
1     lichens.mp. (2)

***************************

<1>
Unique Identifier
  1234567
Title
  Sorting lichens by café hours:
  a survey.
Source
  Journal of Tests. 4(1):101-112, 2001 May.
Status
  MEDLINE
Authors
  Exämple A;  van Sample B.
Abstract
  Lichens sort well.
Digital Object Identifier
  https://dx.doi.org/10.1000/A_b
Link to the Ovid Full Text or citation
 https://ovidsp.ovid.com/ovidweb.cgi?AN=1234567

<2>
Accession Number
  00000001-199900000-00001.
Author
  Mock, Cy MD, PhD +
Title
  {SECOND}.[Article]
Source
  Made-up Letters. March 1999.
""",
    "Embase text": f"""SEARCH QUERY
-------------------------------------
lichens
-------------------------------------

RECORD 1

TITLE
  {FIRST}

AUTHOR NAMES
  Exämple A.;  van Sample B.

SOURCE
  Journal of Tests (2001) 4:1 (101-112). Date of Publication: 1 May 2001

ABSTRACT
  Lichens sort well.

MEDLINE PMID
  1234567

DOI
  10.1000/A_b

RECORD 2

TITLE
  {SECOND}

AUTHOR NAMES
  Mock C.

SOURCE
  Made-up Letters (1999). Date of Publication: 1999
""",
    "Cochrane Library text": f"""Record #1 of 2
ID: CN-00000001
AU: Exämple A
AU: van Sample B
TI: {FIRST}
SO: Journal of Tests
YR: 2001
VL: 4
NO: 1
PG: 101‐112
PM: PUBMED 1234567
DOI: 10.1000/A_b
AB: Lichens sort well.
US: https://www.cochranelibrary.com/central/doi/10.1002/central/CN-00000001/full


Record #2 of 2
ID: CN-00000002
AU: Mock C
TI: {SECOND}
SO: Made-up Letters
YR: 1999
""",
    "RefWorks tagged": f"""RT Journal Article
SR Electronic(1)
ID 1
A1 Exämple,Ada
A1 van Sample,Ben
T1 {FIRST}
JF Journal of Tests
YR 2001
VO 4
IS 1
SP 101
OP 112
AB Lichens sort well.
PMID 1234567
DO 10.1000/A_b

RT Book, Section
A1 Mock,Cy
T1 {SECOND}
T2 Made-up Letters
FD May 1999
""",
    "PubMed text": f"""1. Journal of Tests. 2001 May;4(1):101-112. doi: 10.1000/A_b. Epub 2000 Dec
1.

Sorting lichens by café hours: a
survey.

Exämple A(#)(1)(2), van Sample B(2); Lichen Study Group.

Author information:
(1)Department of Tests, Sample Town.

Comment in
    Made-up Letters. 2002;1:1.

Lichens sort well.

© 2001 The Authors.

DOI: 10.1000/A_b
PMID: 1234567 [Indexed for MEDLINE]

Conflict of interest statement: None.


2. Made-up Letters. 1999.

[{SECOND}].

[Article in French]

Mock C.

PMID: 1234568
""",
    "Scopus text": f"""Scopus
EXPORT DATE: 01 May 2020

Exämple A., van Sample B.
AUTHOR FULL NAMES: Exämple, Ada (100); van Sample, Ben (200)
100; 200
{FIRST}
(2001) Journal of Tests, 4 (1), pp. 101 - 112, Cited 2 times.
DOI: 10.1000/A_b
https://www.scopus.com/inward/record.uri?eid=2-s2.0-1

ABSTRACT: Lichens sort well.
REFERENCES: Other A., Tides, (1990);
(1991) Made-up Letters, 1, p. 1
PUBMED ID: 1234567
SOURCE: Scopus

Mock, C.
{SECOND}
(1999) Made-up Letters, .

DOCUMENT TYPE: Article
SOURCE: Scopus
""",
    "PubMed XML": f"""<?xml version="1.0" ?>
<!DOCTYPE PubmedArticleSet PUBLIC "-//NLM//DTD PubMedArticle//EN" "pubmed.dtd">
<PubmedArticleSet>
<PubmedArticle><MedlineCitation><PMID Version="1">1234567</PMID><Article><Journal><JournalIssue><Volume>4</Volume><Issue>1</Issue>
<PubDate><Year>2001</Year></PubDate></JournalIssue><Title>Journal of Tests</Title></Journal>
<ArticleTitle>Sorting lichens by <i>café</i> hours: a survey.</ArticleTitle><Pagination><MedlinePgn>101-112</MedlinePgn></Pagination>
<Abstract><AbstractText>Lichens sort</AbstractText><AbstractText><mml:math><mml:mi>well.</mml:mi></mml:math></AbstractText></Abstract>
<AuthorList><Author><LastName>Exämple</LastName><ForeName>Ada</ForeName></Author><Author><LastName>van Sample</LastName><Initials>B</Initials></Author></AuthorList>
</Article></MedlineCitation><PubmedData><ArticleIdList><ArticleId IdType="doi">10.1000/A_b</ArticleId></ArticleIdList></PubmedData></PubmedArticle>
<PubmedArticle><MedlineCitation><PMID>1234568</PMID><Article><Journal><JournalIssue><PubDate><MedlineDate>1999 May-Jun</MedlineDate></PubDate></JournalIssue>
<Title>Made-up Letters</Title></Journal><ArticleTitle>[{SECOND}].</ArticleTitle><AuthorList><Author><LastName>Mock</LastName></Author></AuthorList></Article></MedlineCitation>
<PubmedData><ReferenceList><Reference><ArticleIdList><ArticleId IdType="doi">10.1000/other</ArticleId></ArticleIdList></Reference></ReferenceList></PubmedData></PubmedArticle>
</PubmedArticleSet>
""",
    "MODS": f"""<m:modsCollection xmlns:m="http://www.loc.gov/mods/v3">
<m:mods ID="one"><m:titleInfo type="abbreviated"><m:title>Sorting</m:title></m:titleInfo>
<m:titleInfo><m:title>Sorting lichens by café hours :</m:title><m:subTitle>a survey</m:subTitle></m:titleInfo>
<m:name type="personal"><m:namePart>Exämple, Ada,</m:namePart><m:namePart type="date">1950-</m:namePart></m:name>
<m:name><m:namePart type="given">Ben</m:namePart><m:namePart type="family">van Sample</m:namePart><m:role><m:roleTerm>aut</m:roleTerm></m:role></m:name>
<m:name><m:namePart>Other, Di</m:namePart><m:role><m:roleTerm>translator</m:roleTerm></m:role></m:name>
<m:abstract>Lichens sort well.</m:abstract><m:identifier type="doi">10.1000/A_b</m:identifier><m:identifier type="pmid">1234567</m:identifier>
<m:relatedItem type="host"><m:titleInfo><m:title>Journal of Tests</m:title></m:titleInfo><m:part><m:date>2001</m:date>
<m:detail type="volume"><m:number>4</m:number></m:detail><m:detail type="issue"><m:number>1</m:number></m:detail>
<m:extent unit="page"><m:start>101</m:start><m:end>112</m:end></m:extent></m:part></m:relatedItem></m:mods>
<mods xmlns="http://www.loc.gov/mods/v3"><titleInfo><title>{SECOND}</title></titleInfo><name><namePart>Cy Mock</namePart></name>
<originInfo><dateIssued>1999</dateIssued></originInfo><relatedItem type="host"><titleInfo><title>Made-up Letters</title></titleInfo>
<identifier type="doi">10.1000/book</identifier></relatedItem></mods>
</m:modsCollection>
""",
    "Word sources": f"""<?xml version="1.0"?>
<b:Sources SelectedStyle="" xmlns:b="http://schemas.openxmlformats.org/officeDocument/2006/bibliography">
<b:Source><b:Tag>Exa01</b:Tag><b:SourceType>JournalArticle</b:SourceType><b:Title>{FIRST}</b:Title><b:Year>2001</b:Year>
<b:Author><b:Author><b:NameList><b:Person><b:Last>Exämple</b:Last><b:First>Ada</b:First></b:Person><b:Person><b:Last>van Sample</b:Last></b:Person></b:NameList></b:Author></b:Author>
<b:JournalName>Journal of Tests</b:JournalName><b:Pages>101-112</b:Pages><b:Volume>4</b:Volume><b:Issue>1</b:Issue><b:DOI>10.1000/A_b</b:DOI></b:Source>
<b:Source><b:Title>{SECOND}</b:Title><b:Year>1999</b:Year><b:BookTitle>Made-up Letters</b:BookTitle>
<b:Author><b:Author><b:Corporate>Mock</b:Corporate></b:Author></b:Author></b:Source>
</b:Sources>
""",
    "Zotero RDF": f"""<rdf:RDF
 xmlns:rdf="http://www.w3.org/1999/02/22-rdf-syntax-ns#" xmlns:z="http://www.zotero.org/namespaces/export#"
 xmlns:dc="http://purl.org/dc/elements/1.1/" xmlns:dcterms="http://purl.org/dc/terms/" xmlns:bib="http://purl.org/net/biblio#"
 xmlns:foaf="http://xmlns.com/foaf/0.1/" xmlns:prism="http://prismstandard.org/namespaces/1.2/basic/">
<bib:Article rdf:about="#item_1"><z:itemType>journalArticle</z:itemType><dcterms:isPartOf rdf:resource="urn:issn:1234-5678"/>
<bib:authors><rdf:Seq><rdf:li><foaf:Person><foaf:surname>Exämple</foaf:surname><foaf:givenName>Ada</foaf:givenName></foaf:Person></rdf:li>
<rdf:li><foaf:Person><foaf:surname>van Sample</foaf:surname></foaf:Person></rdf:li></rdf:Seq></bib:authors>
<dc:title>{FIRST}</dc:title><dcterms:abstract>Lichens sort well.</dcterms:abstract><dc:date>2001-05</dc:date>
<dc:description>PMID: 1234567</dc:description><bib:pages>101-112</bib:pages></bib:Article>
<bib:Journal rdf:about="urn:issn:1234-5678"><dc:title>Journal of Tests</dc:title><prism:volume>4</prism:volume><prism:number>1</prism:number>
<dc:identifier>DOI 10.1000/A_b</dc:identifier></bib:Journal>
<z:Attachment rdf:about="#item_2"><z:itemType>attachment</z:itemType><dc:title>Full Text PDF</dc:title></z:Attachment>
<rdf:Description rdf:about="#item_3"><z:itemType>bookSection</z:itemType><dcterms:isPartOf><bib:Book><dc:title>Made-up Letters</dc:title></bib:Book></dcterms:isPartOf>
<bib:editors><rdf:Seq><rdf:li><foaf:Person><foaf:surname>Mock</foaf:surname></foaf:Person></rdf:li></rdf:Seq></bib:editors>
<dc:title>{SECOND}</dc:title><dc:date>1999</dc:date></rdf:Description>
<z:Collection rdf:about="#collection_1"><dc:title>My review</dc:title></z:Collection>
</rdf:RDF>
""",
}
REFERENCES = [
    f"Exämple, A., & van Sample, B. (2001). {FIRST}. Journal of Tests, 4(1), 101-112. https://doi.org/10.1000/A_b",
    f"Mock, C. (1999). {SECOND}. Made-up Letters.",
]
PROSE = (
    "Lichens have been sorted by hand for a long time, and it is not known that this helps (Mock, 1999). We show that "
    "it does. These results were found in 2001, and they are in line with what was expected."
)
MANUSCRIPT = [
    *("On the sorting of lichens", "Ada Exämple", "1. Introduction", PROSE, "Sources", PROSE, "5. References"),
    *REFERENCES,
    *("Figure legends", "Figure 1. Lichens in 2001, by hour.", PROSE),
]


def zipped(members):
    file = io.BytesIO()
    with zipfile.ZipFile(file, "w") as archive:
        for name, content in members.items():
            archive.writestr(name, content, zipfile.ZIP_STORED if name == "mimetype" else zipfile.ZIP_DEFLATED)
    return file.getvalue()


def word_paragraph(text):
    """With a field, and with tracked changes."""
    start, rest = (part.replace("&", "&amp;") for part in (text[:9], text[9:]))
    return (
        '<w:p><w:pPr><w:tabs><w:tab w:pos="1"/></w:tabs></w:pPr><w:r><w:instrText>ADDIN EN.REFLIST</w:instrText></w:r>'
        f"<w:r><w:t>{start}</w:t></w:r><w:del><w:r><w:delText>old</w:delText></w:r></w:del><w:ins><w:r><w:t>{rest}</w:t></w:r></w:ins></w:p>"
    )


def docx(paragraphs, markup=""):
    body = f"<w:sdt><w:sdtContent>{''.join(map(word_paragraph, paragraphs))}{markup}</w:sdtContent></w:sdt>"
    namespace = "http://schemas.openxmlformats.org/wordprocessingml/2006/main"
    return zipped({"word/document.xml": f'<w:document xmlns:w="{namespace}"><w:body>{body}</w:body></w:document>'})


def open_document(kind, body):
    names = " ".join(
        f'xmlns:{name}="urn:oasis:names:tc:opendocument:xmlns:{name}:1.0"' for name in ("office", "text", "table")
    )
    content = f"<office:document-content {names}><office:body><office:{kind}>{body}</office:{kind}></office:body></office:document-content>"
    return zipped(
        {
            "mimetype": f"application/vnd.oasis.opendocument.{kind}",
            "META-INF/manifest.xml": "<manifest/>",
            "content.xml": content,
        }
    )


def odt(paragraphs):
    escaped = (text.replace("&", "&amp;").replace(" ", "<text:s/>", 1) for text in paragraphs)
    return open_document("text", "".join(f"<text:p><text:span>{text}</text:span></text:p>" for text in escaped))


def ods(rows, markup=""):
    cell = '<table:table-cell office:value-type="string"><text:p>{}</text:p></table:table-cell>'.format
    body = "".join(f"<table:table-row>{''.join(cell(value or '') for value in row)}</table:table-row>" for row in rows)
    return open_document("spreadsheet", f'<table:table table:name="Papers">{body}{markup}</table:table>')


def rtf(paragraphs):
    text = "\\par\n".join(paragraphs).replace("ä", "\\'e4").replace("é", "\\u233?")
    link = "https://doi.org/10.1000/A_b"
    text = text.replace(link, rf'{{\field{{\*\fldinst{{HYPERLINK "{link}"}}}}{{\fldrslt{{{link}}}}}}}')
    return rf"{{\rtf1\ansi\ansicpg1252{{\fonttbl{{\f0\fcharset0 Times;}}}}\f0 {text}\par}}".encode()


WORKBOOKS = {"xls": Path(__file__).with_name("papers.xls").read_bytes(), "ods": ods(ROWS)}
