"""The codes that results give for a rejected candidate or a miss."""

from enum import StrEnum


class Cause(StrEnum):
    # The file is not the paper.
    OTHER_TITLE = "other_title"
    MENTION = "only_mentioned"
    SIBLING = "sibling"
    OTHER_AUTHORS = "other_authors"
    OTHER_DOI = "other_doi"
    SLIDES = "slides"
    POSTER = "poster"
    SUPPLEMENT = "supplement"
    NOT_A_PAPER = "not_a_paper"
    NOTICE = "notice"
    ABSTRACT = "abstract_only"
    VOLUME = "whole_volume"
    PREVIEW = "preview"
    NOT_A_DOCUMENT = "not_a_document"
    DAMAGED = "damaged"
    REJECTED = "rejected_by_user"
    # The file is not a companion of the paper.
    THE_PAPER = "the_paper"
    # The file could not be checked.
    NO_TEXT = "no_text_layer"
    CANNOT_OPEN = "cannot_open"
    NOTHING_TO_COMPARE = "nothing_to_compare"
    NOT_CHECKED = "not_checked"
    PROBABLE_VERSION = "probable_version"
    # The address gave nothing.
    DEAD_LINK = "dead_link"
    DEAD_DOI = "dead_doi"
    WRONG_DOI = "wrong_doi"
    PAYWALL = "paywall"
    BLOCKED = "blocked"
    ROBOTS = "robots_txt"
    CRAWL_DELAY = "crawl_delay"
    FOR_PEOPLE_ONLY = "for_people_only"
    SHADOW_LIBRARY = "shadow_library"
    PRIVATE_ADDRESS = "private_address"
    NEEDS_BROWSER = "needs_browser"
    TIMEOUT = "timeout"
    UNREACHABLE = "unreachable"
    BAD_CERTIFICATE = "bad_certificate"
    SERVER_ERROR = "server_error"
    TOO_LARGE = "too_large"
    # The search as a whole.
    NO_LEADS = "no_leads"
    NO_COPY = "no_copy"
    PAGE_BUDGET = "page_budget"
    SOURCE_FAILED = "source_failed"
    OFFLINE = "offline"
    SAVE_FAILED = "save_failed"
    INTERRUPTED = "interrupted"
    SET_ASIDE = "set_aside"
    INTERNAL_ERROR = "internal_error"
    BAD_RECORD = "bad_record"


UNCHECKED = frozenset(
    {Cause.NO_TEXT, Cause.CANNOT_OPEN, Cause.NOTHING_TO_COMPARE, Cause.NOT_CHECKED, Cause.PROBABLE_VERSION}
)
"""The file may be the paper."""

TRANSIENT = frozenset({Cause.BLOCKED, Cause.TIMEOUT, Cause.UNREACHABLE, Cause.SERVER_ERROR, Cause.OFFLINE})
"""The address may well answer a little later."""

OPENS_BY_HAND = frozenset({Cause.FOR_PEOPLE_ONLY, Cause.NEEDS_BROWSER})
"""The user's own browser can show the page."""

BARS_PROGRAMS = frozenset({Cause.FOR_PEOPLE_ONLY, Cause.ROBOTS, Cause.CRAWL_DELAY})
"""The site's own rule, which will be the same tomorrow."""

WORTH_ANOTHER_TRY = OPENS_BY_HAND | frozenset(
    {Cause.BLOCKED, Cause.ROBOTS, Cause.TIMEOUT, Cause.UNREACHABLE, Cause.BAD_CERTIFICATE, Cause.SERVER_ERROR}
    | {Cause.SOURCE_FAILED, Cause.OFFLINE, Cause.SAVE_FAILED, Cause.INTERRUPTED, Cause.INTERNAL_ERROR}
    | {Cause.CRAWL_DELAY}
)
