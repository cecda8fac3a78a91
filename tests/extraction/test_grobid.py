import pytest

from demo.documents import paper
from pase_crawler.extraction import Options, extract, grobid_tei
from tests.support.crawling import SHARED, needs_shared
from tests.support.web import Reply, Web

OWN_TITLE = "Sorting Networks for Sparse Inputs"
RECORDED = SHARED / "services" / "replies" / "grobid"
TEI = """<TEI xmlns="http://www.tei-c.org/ns/1.0"><teiHeader><fileDesc>
<titleStmt><title>Coastal Lichens</title></titleStmt>
<sourceDesc><biblStruct><analytic><author><persName><forename>Bo</forename><forename>K</forename><surname>Sample</surname></persName>
<affiliation><orgName>Shore Institute</orgName></affiliation></author></analytic></biblStruct></sourceDesc></fileDesc></teiHeader>
<text><body><p>Lichens are small. They grow slowly <ref type="bibr" target="#b0">[1]</ref>. We agree.</p></body>
<back><listBibl><biblStruct xml:id="b0"><analytic><title>Slow Growth</title><author><persName><surname>Test</surname></persName></author>
<idno type="DOI">10.1000/ABC</idno></analytic><monogr><title level="j">Sample Letters</title>
<imprint><date when="2001-05"/><biblScope unit="page" from="3" to="9"/></imprint></monogr></biblStruct></listBibl></back></text></TEI>"""


def run(tmp_path, *replies, **options):
    """The result, and the requests that the server got. Its last reply repeats."""
    (tmp_path / "a.pdf").write_bytes(paper(OWN_TITLE))
    with Web({"*": lambda _: replies[min(len(web.seen), len(replies)) - 1]}) as web:
        (result,) = extract(tmp_path, Options(grobid_url=f"http://{web.address}/", **options))
    return result, web.seen


def test_the_server_supplies_header_and_references_and_the_rest_stays(tmp_path):
    result, (request,) = run(tmp_path, TEI)
    assert request.url.endswith("/api/processFulltextDocument")
    assert b'name="input"' in request.body and b'name="consolidateHeader"\r\n\r\n0' in request.body
    assert (result["title"], result["authors"]) == ("Coastal Lichens", [{"given": "Bo K", "family": "Sample"}])
    assert result["affiliations"] == ["Shore Institute"] and result["abstract"].startswith("This sample")
    (reference,) = result["references"]
    assert [reference[name] for name in ("title", "venue", "year", "pages", "doi")] == [
        "Slow Growth",
        "Sample Letters",
        2001,
        "3-9",
        "10.1000/abc",
    ]
    assert reference["contexts"] == [{"text": "They grow slowly [1].", "page": None}]


def test_a_busy_server_is_asked_again_and_only_for_what_is_wanted(tmp_path):
    result, seen = run(tmp_path, Reply(status=503), TEI, only=["header"])
    assert [request.url.rpartition("/")[2] for request in seen] == ["processHeaderDocument"] * 2
    assert result["title"] == "Coastal Lichens" and "references" not in result


@pytest.mark.parametrize(
    ("reply", "failure"),
    [(Reply(status=204), ""), (Reply("[NO_BLOCKS]", 500), "500 [NO_BLOCKS]"), ("<html>Hello</html>", "not TEI")],
)
def test_without_an_answer_the_own_header_stays(tmp_path, reply, failure):
    result, _ = run(tmp_path, reply, only=["header"])
    assert result["title"] == OWN_TITLE
    assert failure in result["failed"]["grobid"] if failure else not result["failed"]


@needs_shared
def test_recorded_replies():
    full, empty = (
        grobid_tei.parse((RECORDED / f"fulltext_{name}.tei.xml").read_bytes()) for name in ("hit", "nearly_empty")
    )
    references = grobid_tei.references(full, with_contexts=True)
    assert len(grobid_tei.header(full)["authors"]) == 3
    assert len(references) == 10 and all(each["title"] for each in references)
    text = (RECORDED / "fulltext_hit.tei.xml").read_text(encoding="utf-8")
    assert [bool(each["contexts"]) for each in references] == [f'target="#b{n}"' in text for n in range(10)]
    assert not any(grobid_tei.header(empty).values())
