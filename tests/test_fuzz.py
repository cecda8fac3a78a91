"""Every parser gets damaged samples, and must answer or raise its own error. PASE_FUZZ_ROUNDS makes the run longer."""

import io
import json
import os
import random
import zipfile
from contextlib import suppress
from dataclasses import replace

import pytest
from scrapy.http import TextResponse
from scrapy.settings import Settings

from pase_crawler.chemistry.formulae import formulae_in
from pase_crawler.citations.formats.local_paths import without_local_paths
from pase_crawler.citations.formats.tex.bibtex_writer import write_bibtex
from pase_crawler.citations.reader import parse_bibliography
from pase_crawler.citations.repeats import group_repeats
from pase_crawler.errors import InputError
from pase_crawler.extraction.acknowledgements.passages import Kind, Passage
from pase_crawler.extraction.acknowledgements.thanked import thanked_in
from pase_crawler.library import typed_names
from pase_crawler.library.curating.fields import FIELDS, read_fields
from pase_crawler.library.query_syntax import Terms
from pase_crawler.matching.blocks import find_blocks
from pase_crawler.matching.html import parse_page
from pase_crawler.matching.landing import describe, landing_links
from pase_crawler.matching.nearest import rank_links
from pase_crawler.matching.site_rules import apply_rule
from pase_crawler.model import identifiers, names, numbering, same_work, statements, tokens, urls, venues
from pase_crawler.model.citation import Citation, Links
from pase_crawler.pdf.companion_files import read_pages
from pase_crawler.pdf.model import UnreadableError
from pase_crawler.references.lists import as_record
from pase_crawler.references.parser import parse_reference
from pase_crawler.search.listings import UnreadableListError, as_html
from pase_crawler.sources import Clues, Work
from pase_crawler.sources.registry import BUILT_IN
from pase_crawler.web import oai
from tests.citations import more_samples as more
from tests.citations.samples import SAMPLES
from tests.support import office, services
from tests.support.web import Seen

ROUNDS = int(os.environ.get("PASE_FUZZ_ROUNDS", "40"))
TITLE, SITE = "Sorting Networks for Sparse Inputs", "http://site.test/a/"
# Syntax, and what `int`, `isdigit`, `lower` and `encode` stumble over.
PIECES = [
    *"{}()[]<>\"'\\/@,;:.#%&=*?-–_~$^|+ \t\r\n\0\x0c\x85\u2028\ufeff\u0301²①٣İß文😀",
    *("0", "9" * 5000, "1e999", "&#0;", "&#xD800;", "\\ud800", "\\u", "%ff", "http://[", "null", "[]", "{}", " and "),
]


def mutated(text, pick):
    for _ in range(pick.randint(1, 4)):
        at, start = pick.randint(0, len(text)), pick.randint(0, len(text))
        piece = pick.choice([pick.choice(PIECES), pick.choice(PIECES), text[start : start + pick.randint(0, 40)], ""])
        text = text[:at] + piece + text[at + pick.choice([0, 0, 1, 4, 30]) :]
    return text


def changed(sample, change, pick):
    """A zip's checksums would stop most damage before the parser, so one of its members is changed."""
    if isinstance(sample, str):
        return change(sample, pick)
    if not sample.startswith(b"PK"):
        return change(sample.decode(errors="surrogateescape"), pick).encode(errors="surrogateescape")
    with zipfile.ZipFile(io.BytesIO(sample)) as archive:
        members = {name: archive.read(name) for name in archive.namelist()}
    name = pick.choices(list(members), [1 + 9 * ("theme" not in name) for name in members])[0]
    return office.zipped(members | {name: changed(members[name], change, pick)})


def citation_file(data):
    read = parse_bibliography(data, "in")
    links = {record.id: Links("found", SITE, "/文.pdf") for record in read.records}
    without_local_paths(*read.with_links(links))
    read.with_corrections(dict.fromkeys(links, Citation(title=TITLE, year=2001, doi="10.1000/new", pages="1-2")))
    write_bibtex(*read.work_entries(group_repeats(read.records), links))


def page(html):
    parsed = parse_page(SITE, html)
    rank_links(parsed, find_blocks(parsed, TITLE), TITLE, 3000)
    return landing_links(parsed), describe(parsed)


def address(text):
    if url := urls.web_url(text):
        for read in (urls.site_of, urls.url_key, urls.origin_of, urls.file_name, tokens.lasting_address, apply_rule):
            read(url)


def reference(text):
    if isinstance(cited := as_record(parse_reference(text), "a", 1), Citation):
        same_work.what_parts(cited, Citation(title=TITLE, year=2019, volume="12", pages="1-9", venue="J. Sorting"))


def each(*readers):
    return lambda text: [read(text) for read in readers]


def typed_fields(text):
    for name in FIELDS:
        with suppress(InputError):
            read_fields({name: text})


def oai_arguments(query):
    oai._selection(oai._checked([pair.partition("=")[::2] for pair in query.split("&")]))


def replies_of(name):
    """The reply to a source's first query, and to its follow-up if it has one."""
    source = BUILT_IN[name](Settings({"PASE_SEARXNG_URL": "http://search.test"}))
    cited = Citation(title=TITLE, doi="10.1000/a" if name in ("unpaywall", "fatcat") else None)
    clues = Clues(cited, orcids=("0",), dead_links=(f"{SITE}gone.pdf",), lost_open_copy=True)
    query = next(iter(source.queries(clues)))
    reply = services.SERVICES[name][1]([services.Work(TITLE, "a")], Seen(query.url, {}, b"", 0))
    yield f"replies of {name}", reply_parser(source, query, reply)
    if name in SECOND_REPLIES:
        url, reply = SECOND_REPLIES[name]
        yield f"second replies of {name}", reply_parser(source, replace(query, url=url), reply)


def reply_parser(source, query, reply):
    """The crawl takes any error for a malformed reply. What a reply does give must be fit to go on with."""
    whole = reply if isinstance(reply, str) else json.dumps(reply)

    def read(text):
        answers = []
        with suppress(Exception):
            answers = list(source.parse(TextResponse(query.url, body=text.encode(), encoding="utf-8"), query))
        assert answers or text != whole
        for answer in answers:
            if isinstance(answer, Work):
                stored = json.loads(json.dumps(answer.citation.description()))
                assert Citation.from_fields(stored).title == answer.citation.title
                same_work.is_repeat(answer.citation, Citation(title=TITLE))
            for link in answer.leads if isinstance(answer, Work) else [answer]:
                address(link.url)

    return read, [whole], ()


CAPTURE = f"https://web.archive.org/web/20200102030405/{SITE}gone.pdf"
SECOND_REPLIES = {
    "fatcat": ("https://scholar.archive.org/api/fatcat/v2/release/a/files", {"items": [{"urls": [{"url": CAPTURE}]}]}),
    "wayback": (
        "https://web.archive.org/cdx/search/cdx?url=a",
        f"test,site)/a/gone.pdf 20200102030405 {SITE}gone.pdf application/pdf 200 ABC 123\n",
    ),
}
REFERENCES = [
    f"[1] A. Example and B. van der Sample, “{TITLE},” J. Sorting, vol. 12, no. 3, pp. 101–109, 2019. doi:10.1000/a.1",
    f"Example, A., Jr., & Sample, B.-C. (2019a). {TITLE}. In Proc. 3rd Conf. (pp. xii-14). arXiv:1901.00001v2",
    "Иванов А. Б., Петров В. Сети сортировки // Вестник. 2019. Т. 12, № 3. С. 1–9. URL: http://a.test/b",
    "[2] 王明, 李华. 稀疏输入的排序网络[J]. 计算机学报, 2019, 12(3): 1-9.",
]
PAGE = f"""<meta name="citation_title" content="{TITLE}"><meta name="citation_pdf_url" content="/a.pdf"><base href="/b/">
<meta name="citation_date" content="2019/1/2"><meta name="citation_author" content="Example, Ada">
<meta http-equiv="refresh" content="5; url=next.html"><script>fetch("list.json"); location.href = "a.pdf"</script>
<script type="application/ld+json">{{"@type": "ScholarlyArticle", "name": "{TITLE}", "url": "x.pdf"}}</script>
<table><tr><td colspan="2"><b>{TITLE}</b>, 2019<td><a href="x.pdf" onclick="open('y.pdf')">PDF</a></table>"""
THANKS = (
    "We thank Dr. Ada Example (MIT), B. Sample and C. de Instance for comments. This work was funded by the National "
    "Science Foundation (NSF) under Grants No. 1234567 and CCF-12/345, and by the EU's Horizon 2020 programme [777]."
)
LISTED = [{"title": TITLE, "year": 2019, "authors": ["Ada Example"], "links": {"pdf": "a.pdf"}}]
LINES = [TITLE, "Ada Example"]
PARSERS = {
    "citation files": (citation_file, [*SAMPLES.values(), *(text.encode() for text in more.EXPORTS.values())], InputError),
    "manuscripts": (citation_file, [make(more.MANUSCRIPT) for make in (more.docx, more.odt, more.rtf)] + [more.WORKBOOKS["ods"]], InputError),
    "office files": (lambda data: list(read_pages(data)), [make(LINES, LINES) for make in (office.pptx, office.docx, office.odp, office.xlsx)], UnreadableError),
    "references": (reference, REFERENCES, ()),
    "names": (each(names.Name.parse, names.split_names, typed_names.readings), ["van der Sample, B.-C., Jr. and {The Group}; Example AB, 王明 et al."], ()),
    "identifiers": (each(identifiers.parse_doi, identifiers.find_dois, identifiers.parse_arxiv_id, identifiers.parse_pmid, identifiers.parse_pmcid), ["https://doi.org/10.1000/a(1)%3C2>.", "arXiv:hep-th/9901001v2", "PMID: 123", "PMC123"], ()),
    "addresses": (address, ["https://u:p@www.a.test:80/b/../c%20d.pdf;jsessionid=1?token=2#e", "https://github.com/a/b/blob/c/d.pdf", "arxiv.org/abs/1901.00001"], ()),
    "imprints": (each(numbering.page_ranges, numbering.numbers_in, venues.read_venue, statements.stated_licence, statements.stated_version), ["S101-9, xii–xiv, e12", "Proc. 3rd Int. Conf. on Sorting (ICS '19)", "Accepted manuscript, CC BY-NC 4.0"], ()),
    "formulae": (formulae_in, ["CuSO4·5H2O, [Fe(CN)6]3− and La0.7Sr0.3MnO3 with H₂O"], ()),
    "thanks": (lambda text: thanked_in([Passage(Kind.THANKS, text)]), [THANKS], ()),
    "queries": (Terms.parse, ['sort* OR "sparse inputs" -dense NOT (C++ AND H2O) \\alpha'], ()),
    "typed fields": (typed_fields, ["2019", "Example, Ada; Ben Sample", "10.1000/a"], ()),
    "pages": (page, [PAGE], ()),
    "JSON lists": (lambda text: as_html(text, f"{SITE}a.json", "`${a.title}.pdf`", SITE), [json.dumps(LISTED)], UnreadableListError),
    "YAML lists": (lambda text: as_html(text, f"{SITE}a.yml", "", SITE), [f"- title: {TITLE}\n  date: 2019-01-02\n  year: 2019\n  pdf: a.pdf\n"], UnreadableListError),
    "OAI arguments": (oai_arguments, ["verb=ListRecords&metadataPrefix=oai_dc&from=2019-01-02&until=2020-01-02&set=paper"], oai.OaiError),
    **{label: parser for name in sorted(BUILT_IN) for label, parser in replies_of(name)},
}  # fmt: skip


@pytest.mark.parametrize("name", PARSERS)
def test_a_damaged_sample_gets_an_answer_or_the_parsers_own_error(name):
    (parse, samples, own_error), pick = PARSERS[name], random.Random(name)
    parse(samples[0])
    for _ in range(ROUNDS):
        with suppress(own_error):
            parse(changed(pick.choice(samples), mutated, pick))
