import pytest
from hypothesis import given
from hypothesis import strategies as st

from pase_crawler.citations.formats.tex.bbl import is_bbl, read_bbl
from pase_crawler.errors import InputError
from pase_crawler.model.citation import BadRecord
from pase_crawler.model.names import Name

ITEMS = {
    "plain": r"""\bibitem{key} Ada M{\"u}ster and Bo~Sample.
        \newblock Tidal marshes. {A} survey. \newblock {\em J. Samples}, 12(3):1--9, 2001.""",
    "natbib": r"""\bibitem[{M{\"u}ster and Sample(2001{\natexlab{a}})}]{key} Ada M\"uster and Bo Sample. 2001{\natexlab{a}}.
        \newblock \href {https://site.test/a%20b} {Tidal marshes. A survey}. \newblock In \emph{Proc. Samples}.""",
    "book": r"""\bibitem[MS01]{key} A.~M\"uster and B.~Sample, editors.
        \newblock {\em Tidal marshes. A survey}, volume~4 of {\em Notes}. \newblock Sample Press, 2001.""",
    "misc": r"\bibitem{key} M\"uster, A. and Sample, B. \newblock Tidal marshes. A survey, May 2001.",
    "ACL": r"""\bibitem{key} Ada M\"uster and Bo Sample. \newblock 2001. \newblock Tidal marshes. A survey.
        \newblock In {\em Proc. Samples}.""",
    "quoted": r"\bibitem{key} A.~M\"uster and B.~Sample, \newblock ``Tidal marshes. A survey'', in Samples, 2001.",
    "IEEEtran": r"""\bibitem{key} \BIBentryALTinterwordspacing A.~M\"uster and B.~Sample, ``Tidal marshes. A survey,''
        in \emph{Proc. Samples}.\hskip 1em plus 0.5em minus 0.4em\relax IEEE, 2001, pp. 1--9.""",
    "ACM": r"""\bibitem[M(2001)]%
        {key} \bibfield{author}{\bibinfo{person}{Ada M\"uster} {and} \bibinfo{person}{Bo Sample}.}
        \bibinfo{year}{2001}\natexlab{}. \newblock \showarticletitle{Tidal marshes. A survey}.""",
    "REVTeX": r"""\bibitem [{\citenamefont {M}(2001)}]{key}%
        \BibitemOpen \bibfield {author} {\bibinfo {author} {\bibfnamefont {A.}~\bibnamefont {M\"uster}}\ and\
        \bibinfo {author} {\bibfnamefont {B.}~\bibnamefont {Sample}},\ }\bibfield {title} {\bibinfo {title}
        {Tidal marshes. A survey},\ }\href@noop {} {\bibinfo {journal} {J. S.}} (\bibinfo {year} {2001})""",
    "amsplain": r"\bibitem{key} A.~M\"uster and B.~Sample, \emph{Tidal marshes. A survey}, second ed., Sample Press, 2001.",
    "harvard": r"""\harvarditem[M]{M \harvardand\ S}{2001}{key} M\"uster, A. \harvardand\ Sample, B.
        \harvardyearleft 2001\harvardyearright . \newblock Tidal marshes. A survey.""",
    "amsrefs": r"""\bib{key}{article}{author={M\"uster, Ada}, author={Sample, Bo}, title={Tidal marshes. A survey},
        book={title={Essays}, date={2001}}}""",
    "BibLaTeX": r"""\entry{key}{article}{}
        \name{author}{2}{}{%
          {{hash=1}{%
             family={Müster}, familyi={M\bibinitperiod}, given={Ada\bibnamedelima B.}}}%
          {{hash=2}{family={Sample}, given={Bo}}}%
        }
        \field{title}{Tidal marshes. {A} survey} \field{year}{2001} \endentry""",
    "old BibLaTeX": r"""\entry{key}{article}{}
        \name{author}{2}{}{{{hash=1}{Müster}{M.}{Ada}{A.}{}{}{}{}}{{hash=2}{Sample}{S.}{Bo}{B.}{}{}{}{}}}
        \field{title}{Tidal marshes. A survey} \field{year}{2001} \endentry""",
    "oldest BibLaTeX": r"""\entry{key}{article}{}
        \name{author}{2}{{{Müster}{M.}{Ada}{A.}{}{}{}{}}{{Sample}{S.}{Bo}{B.}{}{}{}{}}}
        \field{title}{Tidal marshes. A survey} \field{year}{2001} \endentry""",
}
PHYSICS = r"A. Example and B. Sample, Phys. Rev. Lett. {\bf 12}, 345 (2001)"


def read(text):
    assert is_bbl(text)
    return list(read_bbl(text))


@pytest.mark.parametrize("style", ITEMS)
@pytest.mark.parametrize("newline", ["\n", "\r\n", "\r"])
def test_styles(style, newline):
    (record,) = read(f"% a note\n{ITEMS[style]}\n".replace("\n", newline))
    assert (record.id, record.title, record.year) == ("key", "Tidal marshes. A survey", 2001)
    assert [name.family for name in record.authors] == ["Müster", "Sample"]


def test_a_list_inside_a_document_ends_with_its_environment_and_skips_comments():
    (record,) = read(
        "\\documentclass{article}\nSee \\cite{key}.\n\\begin{thebibliography}{9}\n% \\bibitem{old} Gone.\n"
        f"{ITEMS['plain']}\n\\end{{thebibliography}}\nWritten in 2020, doi:10.1000/own.\n"
    )
    assert (record.id, record.doi) == ("key", None)


@pytest.mark.parametrize(
    "link", [r"\doi{10.1000/a\_b}", r"\href{\doibase 10.1000/a_b}{link}", r"\url{https://doi.org/10.1000/a_b}"]
)
def test_an_item_without_a_title_needs_an_identifier(link):
    good, bad = read(f"\\bibitem{{a}} {PHYSICS}, {link}.\n\n\\bibitem{{b}} {PHYSICS}.")
    assert (good.title, good.doi) == ("", "10.1000/a_b")
    assert isinstance(bad, BadRecord) and (bad.id, bad.line) == ("b", 3)


@pytest.mark.parametrize(
    "source",
    [
        r"A. Example, \newblock Phys. Rev. Lett. {\bf 12}, 345 (2001).",
        r"\bibinfo{author}{A. Example}, in\ \href@noop {} {\emph {\bibinfo {booktitle} {Proc. Samples}}} (2001)",
    ],
)
def test_a_venue_is_not_taken_for_the_missing_title(source):
    assert isinstance(read(rf"\bibitem{{a}} {source}")[0], BadRecord)


@pytest.mark.parametrize("dash", [r"\bysame", r"\leavevmode\vrule height 2pt depth -1.6pt width 23pt", "------"])
def test_a_rule_repeats_the_authors(dash):
    first, second = read(ITEMS["amsplain"] + rf" \bibitem{{b}} {dash}, \emph{{Icy moons}}, J. Samples 3 (2003), 1--9.")
    assert (second.title, second.authors) == ("Icy moons", first.authors)


def test_biblatex_links_particles_and_repeated_lists():
    entry = r"""\entry{key}{online}{} \name{editor}{1}{}{{{hash=1}{family={Sample}, given={Bo}, prefix={van}}}}
        \field{title}{Icy moons} \field{pages}{1\bibrangedash 9}
        \verb{eprint}
        \verb 2001.01234
        \endverb
        \verb{url}
        \verb https://site.test/a%20
        \verb b.pdf
        \endverb
        \endentry
    """
    (record,) = read(entry * 2)
    assert (record.authors, record.pages, record.arxiv_id) == ((Name("Bo", "van Sample"),), "1-9", "2001.01234")
    assert record.urls == ("https://site.test/a%20b.pdf",)


def test_an_unclosed_brace_harms_only_its_item():
    assert read("\\bibitem{a {\\em Oh\n" + ITEMS["plain"])[1].title == "Tidal marshes. A survey"


def test_an_empty_list_is_refused_and_a_quoted_command_is_no_list():
    with pytest.raises(InputError, match="no entries"):
        read("\\begin{thebibliography}{9}\n\\end{thebibliography}")
    assert not is_bbl(r"How to use \bibitem{key} well")


@given(
    st.sampled_from(list(ITEMS.values())), st.integers(0, 300), st.integers(0, 20), st.text("{}[]%\\ a\n", max_size=4)
)
def test_a_damaged_item_never_costs_the_others(item, at, length, noise):
    records = read(f"{ITEMS['plain']}\n{item[:at]}{noise}{item[at + length :]}\n{ITEMS['ACM']}")
    assert records[0].id == "key" and records[-1].title == "Tidal marshes. A survey"


@pytest.mark.parametrize(
    ("source", "name", "value"),
    [
        (ITEMS["misc"] + r" \url{http://a.test/\textasciitilde b/}", "urls", ("http://a.test/~b/",)),
        (ITEMS["ACM"] + r" \showeprint{2001.01234}", "arxiv_id", "2001.01234"),
        (r"\bibitem{a} Example, A. and Sample, B. (2001). \newblock https://a.test/b", "title", ""),
        ("\\bibitem{a} A. Example. \\newblock {\\em%\nIcy moons}. \\newblock 2001.", "title", "Icy moons"),
        (r"\bib{a}{book}{author={{Tests and Mocks}}, title={T}}", "authors", (Name("", "Tests and Mocks"),)),
        ("\\entry{all}{set}{} \\endentry\n" + ITEMS["BibLaTeX"], "id", "key"),
    ],
)
def test_fields(source, name, value):
    assert [getattr(record, name) for record in read(source)] == [value]
