"""The chemicals that the title, the abstract and the body name."""

from typing import Any

from pase_crawler.extraction.paper import Paper

NEEDS = ("header", "sections")


def extract(paper: Paper) -> dict[str, Any]:
    # Every process that plans an extraction imports this module, but only the workers need the tagger.
    from pase_crawler.chemistry.inventory import chemicals_in

    title, abstract, body = (paper.fields[name] or "" for name in ("title", "abstract", "body"))
    # An abstract without a heading is a part of the body too.
    parts = (title, "" if abstract[:100] in body else abstract, body)
    return {"chemicals": chemicals_in(" ; ".join(parts))}
