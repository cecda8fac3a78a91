"""Recognise bot walls and paywalls, so that they are reported. PaSE never works around either."""

import re

_BOT_WALLS = {
    "Cloudflare": [r"<title>\s*(?:Just a moment\.\.\.|Attention Required! \| Cloudflare)"],
    "Anubis": [r"""id=["']?anubis_challenge""", r"""<title>\s*Making sure you(?:'|&#39;|&#x27;)re not a bot"""],
    "PubMed Central": [r"<title>\s*Preparing to download"],
    "Imperva": [r"Incapsula incident ID", r"<title>\s*Pardon Our Interruption"],
    "Radware": [r"<title>\s*Radware (?:Bot Manager )?(?:Captcha|Block)"],
    # The host's name alone is also on ordinary pages, which warm up a connection to it.
    "DataDome": [r"captcha-delivery\.com/(?:captcha|interstitial|[ci]\.js)"],
    "SiteGround": [r"/\.well-known/sgcaptcha/"],
    "AWS": [r"window\.gokuProps"],
    "Akamai": [r"[?&;]bm-verify=", r"triggerInterstitialChallenge", r"""id=["']?sec-(?:if-cpt-container|cpt-if)"""],
    # Ordinary pages load a script from the same folder.
    "Fastly": [r"<title>\s*Client Challenge\s*<", r"/_fs-ch-[\w-]+/(?:errors\.js|assets/[\w.-]+\.(?:css|woff2))"],
    "a captcha": [r"<title>\s*(?:Are you a robot\??|Human Verification|Checking your browser[^<]*)\s*<"],
}
_CHALLENGE_ADDRESS = re.compile(
    r"(?P<Akamai>[?&]bm-verify=|/_sec/(?:verify|cp_challenge))|(?P<Fastly>/_fs-ch-)"
    r"|(?P<Cloudflare>/cdn-cgi/(?:challenge-platform|l/chk_)|[?&]__cf_chl_)|(?P<Anubis>/\.within\.website/)"
    r"|(?P<Imperva>/_Incapsula_Resource)|(?P<Radware>//validate\.perfdrive\.com/)"
    r"|(?P<SiteGround>/\.well-known/sgcaptcha/)"
)
# In lower case and one by one, as ignoring case or joining them is many times slower.
_BOT_WALL_PATTERNS = [(name, re.compile(sign.lower())) for name, signs in _BOT_WALLS.items() for sign in signs]
_NOT_FREE = re.compile(r'"isAccessibleForFree"\s*:\s*"?[Ff]alse')
_CLOSED = re.compile(
    r"this is a preview of subscription content"
    r"|you do not (?:currently )?have access to this (?:article|chapter|content|paper)"
)
_FOR_SALE = re.compile(
    r"subscription content|\b(?:purchase|buy|rent) (?:this |the )?(?:pdf|article|chapter)\b"
    r"|purchase (?:instant )?access|you do not (?:currently )?have access to this|subscribe to (?:read|view|access)"
    r"|(?:log|sign) ?in to (?:view|read|access|download|continue)|access (?:through|via) your institution"
    r"|(?:subscription|log-?in|payment) (?:is )?(?:required|needed)|(?:requires?|needs?) an? (?:\w+ )?subscription"
    r"|(?:subscribers|members) only|(?:only |restricted |available )(?:to|for) (?:subscribers|registered users)",
    re.IGNORECASE,
)
_OUTAGE = re.compile(
    r"(?:down|closed|offline|unavailable) (?:for|due to) (?:\w+ ){0,2}(?:maintenance|upgrades?)"
    r"|^[^\w\n]*maintenance\W*$"
    r"|(?:under|undergoing|performing|scheduled|planned|site|system|server) (?:\w+ )?maintenance\b"
    r"|maintenance (?:mode|in progress)|(?:temporarily|currently) (?:unavailable|down|offline|out of service)"
    r"|service (?:is )?unavailable|(?:be|check) (?:right )?back (?:soon|shortly)|try again (?:later|in a few)"
    r"|error establishing a database connection|wartungs(?:arbeiten|modus)|en (?:cours de )?maintenance"
    r"|en mantenimiento|em manutenção|in manutenzione|технические работы|维护中|系统维护|メンテナンス中",
    re.MULTILINE,
)
_PASSWORD_FIELD = re.compile(r"""(?i)<input\b[^<>]{0,400}\btype\s*=\s*["']?password""")
_LOGIN = re.compile(r"(?i)\b(?:(?:log|sign)[ _-]?[io]n|sso|idp|shibboleth|authenticat\w+|anmeld\w+|connexion)\b")


def bot_wall(html: str, cf_mitigated: str = "") -> str | None:
    """The name of the challenge that stands in place of the page."""
    if cf_mitigated == "challenge":
        return "Cloudflare"
    head = html[:30_000].lower()
    return next((name for name, pattern in _BOT_WALL_PATTERNS if pattern.search(head)), None)


def challenge_at(url: str) -> str | None:
    """The name of the challenge that a request for this address would be taking."""
    return match.lastgroup if (match := _CHALLENGE_ADDRESS.search(url)) else None


def is_paywalled(html: str, text: str, meta: dict[str, list[str]]) -> bool:
    """Whether a publisher's page clearly says that its own article is for subscribers."""
    access = [value.lower() for value in meta.get("access", [])]
    if "citation_fulltext_world_readable" in meta or "yes" in access:
        return False
    return "no" in access or bool(_NOT_FREE.search(html) or _CLOSED.search(text[:30_000].lower()))


def hints_at_paywall(text: str) -> bool:
    """Such words may be about print copies or other works. They can explain a failure, but not foretell one."""
    return bool(_FOR_SALE.search(text[:30_000]))


def speaks_of_outage(text: str) -> bool:
    return bool(_OUTAGE.search(text.lower()))


def has_password_field(html: str) -> bool:
    return "password" in html.lower() and bool(_PASSWORD_FIELD.search(html))


def names_login(text: str) -> bool:
    return bool(_LOGIN.search(text))
