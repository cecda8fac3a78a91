"""An address worth trying for a citation."""

from dataclasses import dataclass

# The tiers of `Lead.score`, which runs from 0 to 100.
CERTAIN = 100
"""The citation itself names the address."""
OPEN_FILE = 92
"""An index gives it as an open copy."""
TITLED_FILE = 85
"""A search engine shows a document under the cited title."""
OPEN_PAGE = 82
"""An index gives it as the page of an open copy."""
PUBLISHER_PAGE = 80
RECORD_PAGE = 78
"""An index gives it as the work's page, open or not."""
LIKELY = 75
"""From here up a link is probably the paper or its page, and is reported even if it cannot be checked."""
BEST_GUESS = 74
"""The most that a link gets without being tied to the work."""
SEED = 70
PLAUSIBLE = 65
"""From here up a link may be the paper's, so a site's rule applies to it and its failure matters."""
HOME_PAGE = NEAR_MISS = 60
"""An author's own site. From here up a miss names the lead as its closest."""
FAVOURED = 50
PROMISING = 40
"""From here up a lead is followed before another source is asked."""
FALLBACK = 39
"""It waits until the sources have been asked. Anything lower is given up once the work's entry has been read."""
UNFAVOURED = 20


@dataclass(frozen=True, slots=True)
class Lead:
    url: str
    score: float = LIKELY
    is_document: bool = False
    """Whether a file is expected there, and not a page."""
    why: str = ""
    version: str | None = None
    licence: str | None = None
    is_open: bool = False
    """Whether an index calls it an open copy, which allows an archive to be asked for it."""


def best_of_each(leads: list[Lead]) -> list[Lead]:
    """One lead for each address, best first."""
    best: dict[str, Lead] = {}
    for lead in sorted(leads, key=lambda lead: -lead.score):
        best.setdefault(lead.url, lead)
    return list(best.values())
