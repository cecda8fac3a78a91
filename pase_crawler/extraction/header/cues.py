"""Words by which the parts of a first page are known."""

import re


def _spaced(*labels: str) -> str:
    """Labels are often letter-spaced, or set in small capitals that read as two words."""
    return "|".join(" ?".join(label.replace(" ", "")) for label in labels)


_ENDS_LABEL = r"(?:\s*[.:—–]+\s*|\s*-+\s*|\s*$|\s+(?=[A-Z“\"(\d]))"
_ABSTRACT = _spaced("abstract", "summary", "zusammenfassung", "kurzfassung", "resumen", "resumo", "résumé", "riassunto")
ABSTRACT = re.compile(rf"\W{{0,3}}(?i:(?:executive )?({_ABSTRACT})){_ENDS_LABEL}")
_KEYWORDS = _spaced("key words", "key-words", "index terms", "schlüsselwörter", "palabras clave", "palavras-chave")
KEYWORDS = re.compile(
    rf"\W{{0,3}}(?i:(?:additional |author )?(?:{_KEYWORDS}|keyword|mots[- ]cl[eé]f?s)(?: and phrases| & phrases)?)"
    rf"(?:{_ENDS_LABEL}|\s+)"
)
_INTRODUCTION = _spaced("introduction", "einleitung", "introducción", "introdução", "introduzione")
FIRST_SECTION = re.compile(
    rf"(?:§? ?[01I]\.?\s*\|?\s*)?(?i:{_INTRODUCTION})(?:\W*$|[.:] | and )|§? ?[1I]\.?\s+[A-Z][^,]{{3,60}}$"
)
# What follows an abstract, or stands beside it.
OTHER_LABEL = re.compile(
    r"(?i)\W{0,3}(?:ccs concepts|categories (?:and|&) subject|general terms|acm (?:reference|classif)"
    r"|jel\b|pacs\b|msc\b"
    r"|(?:\d{4} |ams )?(?:mathematics )?subject classif|(?:table of )?contents$|abbreviations|article (?:info|history)"
    r"|citation:|(?:how )?to cite|cite this|received\b.{0,12}\d|correspond(?:ence|ing author)|copyright|©|doi\b|e-?mail"
    r"|plain language summary|unified astronomy thesaurus|subject (?:categor|headings)"
    r"|author summary|highlights|acknowledge?ments?\b|word count|date:|pvldb|this is an open.access)"
)
BOILERPLATE = re.compile(
    r"(?i)creative commons|all rights reserved|permission to (?:make|copy)|open.access article|©|copyright \W?\d"
    r"|terms (?:and conditions|of use)|should be addressed|\bwe (?:thank|are grateful)|views expressed"
)
INSTITUTION = re.compile(
    r"(?i)\b(?:univ(?:\b|ers)|dep(?:t\b|art|arta)|dipartimento|d[ée]partement|institu|istituto|inst\.|school|college"
    r"|facul|fakult|facolt|fachbereich|labora|labs?\b|cent(?:er|re|ro|rum)s?\b|academy|hospital|clinic|division|div\."
    r"|[ée]cole|escola|escuela|hochschule|pol[iy]tec|research\b|inc\b|ltd\b|llc\b|gmbh|corp(?:\b|oration)|company|museum"
    r"|foundation|ministry|council|agency|observator|(?:central|reserve|world) bank|bank of|technolog|group\b|unit\b"
    r"|program(?:me)?\b|sciences?\b|engineering|mathemati|informati[kcq]|statistics|economics|computing"
    r"|international\b|институт|университет|академи|кафедр|факультет)"
    r"|\b(?:MIT|CNRS|INRIA|Inria|CMU|EPFL|ETH|UCLA|UCL|UC|KU|TU|IIT|NYU|KAIST|NBER|CEPR|IBM|CWI|NASA|CERN|RIKEN|Caltech"
    r"|Google|Microsoft|DeepMind|Facebook|Amazon|Adobe|Intel|NVIDIA|Yahoo|Tech|AI|AG)\b"
)
COUNTRIES = (
    r"USA|U\.S\.A|UK|U\.K|United (?:States|Kingdom)|England|Scotland|Canada|China|Japan|Korea|India|Germany|France"
    r"|Italy|Spain|Portugal|Netherlands|Belgium|Switzerland|Austria|Sweden|Norway|Denmark|Finland|Poland|Russia|Greece"
    r"|Australia|New Zealand|Bra[sz]il|M[eé]xico|Argentina|Singapore|Taiwan|Hong Kong|Ireland|Iran|Turkey|Pakistan"
    r"|Indonesia|Malaysia|Thailand|Nigeria|Egypt|South Africa|Saudi Arabia|Colombia|Hungary|Romania"
)
PLACE = re.compile(
    rf"\b(?:{COUNTRIES}|Republic|New York"
    r"|Los Angeles|San (?:Francisco|Diego|Jose)|Santa (?:Barbara|Cruz|Clara)|Ann Arbor|Palo Alto|Mountain View|Tel Aviv"
    r"|New (?:Haven|Jersey|Delhi)|S[aã]o Paulo|Buenos Aires|Street|Road|Avenue|Box)\b|, [A-Z]{2}\b(?![ .]\w)|\d{4}"
)
# What a thesis's title page says around the title.
PRESENTED_BY = re.compile(
    r"(?i)(?:(?:pr[ée]sent[ée]e?|soutenue?)\b.{0,50} par|(?:vorgelegt|eingereicht) von"
    r"|(?:a?presentad[ao]|realizad[ao]) por|(?:submitted|presented) by)\b ?:? ?"
)
THESIS_WORDING = re.compile(
    r"(?i)(?:pr[ée]sent[ée]e? (?:par|et|[àa]|pour|en|devant)|soutenue? (?:le|par|publ)|pour (?:obtenir|l.obtention)"
    r"|en vue de l.obtention|sous la direction|(?:sp[ée]cialit[ée]|discipline) ?:|[ée]cole doctorale|zur erlangung"
    r"|(?:vorgelegt|eingereicht) (?:von|a[mn])|a?presentad[ao] (?:por|para|a|à)"
    r"|(?:\w+ )?para (?:optar|obtener|obten[çc])"
    r"|(?:an? )?(?:thesis|dissertation) (?:submitted|presented)|submitted (?:by|to|in|for)|in partial fulfil+ment"
    r"|на соискание)\b"
)
EMAIL = re.compile(r"(?:[{\[(]([\w.+\-,;| ]{1,300})[}\])]|([\w.+-]{1,64})) ?@ ?([A-Za-z\d-]+(?:\.[A-Za-z\d-]+)+)")


def is_first_heading(text: str) -> bool:
    """An affiliation may start with a 1 too."""
    return bool(FIRST_SECTION.match(text)) and not INSTITUTION.search(text)


def ends_abstract(text: str) -> bool:
    """Whether a line starts something else. "Introduction:" is a part of a structured abstract."""
    label = KEYWORDS.match(text) or OTHER_LABEL.match(text)
    is_section = FIRST_SECTION.match(text) and not text.lower().startswith("introduction:")
    return bool(label or is_section) and not text[0].islower()


def is_prose(text: str) -> bool:
    """Whether most words are in lower case, as they are not in names, addresses and most titles."""
    found = text.split()
    return len(found) >= 7 and sum(word.islower() and "@" not in word for word in found) > 0.6 * len(found)
