"""An address worth trying for a citation."""

from dataclasses import dataclass

# The scale of `Lead.score`, which runs from 0 to 100.
CERTAIN = 100
LIKELY = 75
"""From here up a link is probably the paper or its page, and is reported even if it cannot be checked."""
PROMISING = 40
"""From here up a lead is followed before another source is asked."""


@dataclass(frozen=True, slots=True)
class Lead:
    url: str
    score: float = LIKELY
    is_document: bool = False
    """Whether a file is expected there, and not a page."""
    why: str = ""
    version: str | None = None
    licence: str | None = None


def best_of_each(leads: list[Lead]) -> list[Lead]:
    """One lead for each address, best first."""
    best: dict[str, Lead] = {}
    for lead in sorted(leads, key=lambda lead: -lead.score):
        best.setdefault(lead.url, lead)
    return list(best.values())
