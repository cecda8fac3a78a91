import re

from hypothesis import given
from hypothesis import strategies as st

from pase_crawler.file_names import MAX_STEM_BYTES, file_stem
from pase_crawler.model.citation import Citation
from pase_crawler.model.names import Name


def test_the_name_is_author_year_and_title():
    citation = Citation(title='Why? A/B tests: <the> "end"', authors=(Name("J", "müller"),), year=2020)
    assert file_stem(citation) == "Muller-2020-Why-A-B-tests-the-end"
    assert file_stem(Citation(title="NUL")) == "NUL-paper"
    assert file_stem(Citation(title="../../住宅市場")) == "住宅市場"


@given(st.text(max_size=300), st.text(max_size=50))
def test_any_citation_gives_a_name_that_every_system_takes(title, family):
    stem = file_stem(Citation(title=title, authors=(Name("", family),)))
    assert 0 < len(stem.encode()) <= MAX_STEM_BYTES
    assert not re.search(r'[\x00-\x20<>:"/\\|?*.]|^-', stem)
