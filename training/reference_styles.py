"""Common citation styles, as patterns."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Style:
    """In a pattern, {field} is a labelled span, and <…> is left out at times and where one of its fields is lacking."""

    name_form: str
    joiners: tuple[str, str]
    article: str
    chapter: str
    book: str
    preprint: str


_FULL, _DOTS_FIRST, DOTS_LAST, _BARE_LAST = (
    "{given} {family}",
    "{dots} {family}",
    "{family}, {dots}",
    "{family} {bare}",
)
STYLES = (
    Style(  # BibTeX's plain and natbib
        _FULL,
        (", ", ", and "),
        "{author}. {title}. {venue}, <{volume}><({issue})><:{pages}>, {year}.< doi: {doi}.>< URL {url}.>",
        "{author}. {title}. In <{editor}, editors, >{venue}, <volume {volume}, ><pages {pages}, ><{location}, >{year}."
        "< {publisher}.>",
        "{author}. {title}. {publisher}, <{location}, >{year}.",
        "{author}. {title}<. {note}>, {year}.< URL {url}.>",
    ),
    Style(  # BibTeX's abbrv
        _DOTS_FIRST,
        (", ", ", and "),
        "{author}. {title}. {venue}, <{volume}><({issue})><:{pages}>, {year}.",
        "{author}. {title}. In {venue}<, volume {volume} of {series}><, pages {pages}><. {publisher}>, {year}.",
        "{author}. {title}<, volume {volume}>. {publisher}, {year}.",
        "{author}. {title}<. {note}><. {url}>, {year}.",
    ),
    Style(  # ACM and ACL
        _FULL,
        (", ", ", and "),
        "{author}. {year}. {title}. {venue} {volume}<, {issue}> ({year})<, {pages}>.< https://doi.org/{doi}>",
        "{author}. {year}. {title}. In {venue}<, pages {pages}><, {location}>.< {publisher}.>",
        "{author}. {year}. {title}. {publisher}<, {location}>.",
        "{author}. {year}. {title}.< {note}.>< {url}>",
    ),
    Style(  # IEEE
        _DOTS_FIRST,
        (", ", ", and "),
        "{author}, “{title},” {venue}, vol. {volume}, <no. {issue}, ><pp. {pages}, >{year}."
        "< [Online]. Available: {url}>",
        "{author}, “{title},” in {venue}<, {editor}, Eds><. {publisher}>, {year}<, pp. {pages}>.",
        "{author}, {title}. <{location}: >{publisher}, {year}.",
        "{author}, “{title},” <{note}, >{year}.< [Online]. Available: {url}>",
    ),
    Style(  # Springer's lecture notes
        DOTS_LAST,
        (", ", ", "),
        "{author}: {title}. {venue} {volume}<({issue})><, {pages}> ({year})<. https://doi.org/{doi}>",
        "{author}: {title}. In: <{editor} (eds.) >{venue}<. {series}, vol. {volume}>"
        "<, pp. {pages}><. {publisher}><, {location}> ({year})",
        "{author}: {title}. {publisher}<, {location}> ({year})",
        "{author}: {title}<. {note}> ({year})<, {url}>",
    ),
    Style(  # Springer's journals
        _BARE_LAST,
        (", ", ", "),
        "{author} ({year}) {title}. {venue} {volume}<({issue})>:{pages}<. doi:{doi}>",
        "{author} ({year}) {title}. In: <{editor} (eds) >{venue}<. {publisher}><, {location}><, pp {pages}>",
        "{author} ({year}) {title}. {publisher}<, {location}>",
        "{author} ({year}) {title}<. {note}><. {url}>",
    ),
    Style(  # Elsevier, numbered
        _DOTS_FIRST,
        (", ", ", "),
        "{author}, {title}, {venue} {volume}< ({issue})> ({year})< {pages}>.< doi:{doi}.>",
        "{author}, {title}, in: <{editor} (Eds.), >{venue}, <{publisher}, ><{location}, >{year}<, pp. {pages}>.",
        "{author}, {title}, {publisher}, <{location}, >{year}.",
        "{author}, {title}<, {note}> ({year}).< URL {url}>",
    ),
    Style(  # Elsevier's Harvard
        DOTS_LAST,
        (", ", ", "),
        "{author}, {year}. {title}. {venue} {volume}< ({issue})>, {pages}.< https://doi.org/{doi}.>",
        "{author}, {year}. {title}. In: <{editor} (Eds.), >{venue}<. {publisher}><, {location}><, pp. {pages}>.",
        "{author}, {year}. {title}. {publisher}<, {location}>.",
        "{author}, {year}. {title}.< {note}.>< {url}.>",
    ),
    Style(  # APA
        DOTS_LAST,
        (", ", ", & "),
        "{author} ({year}). {title}. {venue}<, {volume}><({issue})><, {pages}>.< https://doi.org/{doi}>",
        "{author} ({year}). {title}. In <{editor} (Eds.), >{venue}< (pp. {pages})>.< {publisher}.>",
        "{author} ({year}). {title}. <{location}: >{publisher}.",
        "{author} ({year}). {title}.< {note}.>< {url}>",
    ),
    Style(  # Vancouver
        _BARE_LAST,
        (", ", ", "),
        "{author}. {title}. {venue}. {year};{volume}<({issue})>:< >{pages}.< doi: {doi}>",
        "{author}. {title}. In: <{editor}, editors. >{venue}. <{location}: ><{publisher}; >{year}.< p. {pages}.>",
        "{author}. {title}. <{location}: >{publisher}; {year}.",
        "{author}. {title}. <{note}. >{year}.< Available from: {url}>",
    ),
    Style(  # Nature and ICML
        DOTS_LAST,
        (", ", " & "),
        "{author} {title}. {venue} {volume}, {pages}<, https://doi.org/{doi}> ({year}).",
        "{author} {title}. In {venue}, <pp. {pages}. ><{publisher}, >{year}.",
        "{author} {title} ({publisher}, <{location}, >{year}).",
        "{author} {title}. <{note}, >{year}.",
    ),
    Style(  # ACS and MDPI
        DOTS_LAST,
        ("; ", "; "),
        "{author} {title}. {venue} {year}, {volume}, {pages}.< [CrossRef]>< [PubMed]>",
        "{author} {title}. In {venue}; <{editor}, Eds.; ><{publisher}: ><{location}, >{year}<; pp. {pages}>.",
        "{author} {title}; {publisher}: <{location}, >{year}.",
        "{author} {title}. <{note} >{year}.",
    ),
    Style(  # Physics
        _DOTS_FIRST,
        (", ", ", and "),
        "{author}, <{title}, >{venue} {volume}, {pages} ({year})<, {note}>.",
        "{author}, in {venue}<, edited by {editor}> ({publisher}, <{location}, >{year})<, pp. {pages}>.",
        "{author}, {title} ({publisher}, <{location}, >{year}).",
        "{author}, <{title}, >{note}< ({year})>.",
    ),
    Style(  # Chicago, as in economics
        _FULL,
        (", ", " and "),
        "{author} ({year}), “{title},” {venue}, {volume}< ({issue})>, {pages}.",
        "{author}. “{title}”. In: {venue}. <Ed. by {editor}. ><{publisher}. >{year}<, pp. {pages}>.",
        "{author} ({year}): {title}, <{location}: >{publisher}.",
        "{author}. {year}. “{title}.”< {note}.>",
    ),
)
