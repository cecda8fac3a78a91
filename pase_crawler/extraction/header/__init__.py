"""Title, authors, affiliations, e-mail addresses, abstract, keywords, DOI, and where and when it appeared."""

from dataclasses import asdict
from typing import Any

from pase_crawler.extraction.header.abstract import find_abstract
from pase_crawler.extraction.header.affiliations import find_affiliations
from pase_crawler.extraction.header.authors import find_authors
from pase_crawler.extraction.header.doi import find_doi
from pase_crawler.extraction.header.emails import find_emails
from pase_crawler.extraction.header.imprint import Imprint, find_imprint
from pase_crawler.extraction.header.keywords import find_keywords
from pase_crawler.extraction.header.title import end_of_previous_article, find_titles
from pase_crawler.extraction.header.year import find_year
from pase_crawler.extraction.paper import Paper


def extract(paper: Paper) -> dict[str, Any]:
    titles = paper.once(find_titles)
    title = next(iter(titles), None)
    page = title.page if title else 0
    byline = find_authors(paper, title) if title else None
    # A manuscript made anonymous for review names its authors only on its cover.
    bylines = (byline if each is title else find_authors(paper, each) for each in titles)
    names = next((found.names for found in bylines if found and found.names), [])
    last_header_line = (byline.lines or title.lines)[-1] if title and byline else None
    doi = find_doi(paper.document, page, end_of_previous_article(paper))
    imprint = find_imprint(paper, title, names, doi) if title else Imprint(doi=doi)
    return {
        "title": title.text if title else None,
        "authors": [asdict(name) for name in names],
        "affiliations": find_affiliations(paper, title, byline) if title and byline else [],
        "emails": find_emails(paper.layout.pages[page]),
        "abstract": find_abstract(paper.layout, page, last_header_line),
        "keywords": find_keywords(paper.layout, page),
        **asdict(imprint),
        "year": imprint.year or find_year(paper.document, page),
    }
