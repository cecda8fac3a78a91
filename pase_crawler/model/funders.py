"""Tell when two spellings name one funder.

Keys are made by rule, so that any funder's spellings meet. Only abbreviations and translations need a table.
"""

import re
from collections.abc import Sequence
from functools import cache

from pase_crawler.model.similarity import COMMON_WORDS, squash, words

# An abbreviation that several funders use, such as ARC or NRF, is left out.
_ALIASES = """
NSF; National Science Foundation
NIH; National Institutes of Health
NCI; National Cancer Institute
NIAID; National Institute of Allergy and Infectious Diseases
NIGMS; National Institute of General Medical Sciences
NIMH; National Institute of Mental Health
NHLBI; National Heart, Lung, and Blood Institute
NINDS; National Institute of Neurological Disorders and Stroke
NIDDK; National Institute of Diabetes and Digestive and Kidney Diseases
NICHD; National Institute of Child Health and Human Development
NICHD; Eunice Kennedy Shriver National Institute of Child Health and Human Development
NIDA; National Institute on Drug Abuse
NHGRI; National Human Genome Research Institute
HHMI; Howard Hughes Medical Institute
NASA; National Aeronautics and Space Administration
NOAA; National Oceanic and Atmospheric Administration
NIST; National Institute of Standards and Technology
NEH; National Endowment for the Humanities
DARPA; Defense Advanced Research Projects Agency
IARPA; Intelligence Advanced Research Projects Activity
DOE; Department of Energy
DOD; Department of Defense
USDA; US Department of Agriculture
NIFA; National Institute of Food and Agriculture; USDA NIFA; USDA National Institute of Food and Agriculture
USAID; US Agency for International Development
ONR; Office of Naval Research
AFOSR; Air Force Office of Scientific Research
AFRL; Air Force Research Laboratory
ARO; Army Research Office
ARL; Army Research Laboratory
Sloan Foundation; Alfred P. Sloan Foundation
Gates Foundation; Bill and Melinda Gates Foundation; BMGF
NSERC; Natural Sciences and Engineering Research Council; Natural Sciences and Engineering Research Council of Canada
SSHRC; Social Sciences and Humanities Research Council; Social Sciences and Humanities Research Council of Canada
CIHR; Canadian Institutes of Health Research
CIFAR; Canadian Institute for Advanced Research
EU; European Union; European Commission; European Community; Horizon 2020; Horizon Europe; EU Horizon 2020
ERC; European Research Council
ERDF; European Regional Development Fund; FEDER; Fondo Europeo de Desarrollo Regional
UKRI; UK Research and Innovation
EPSRC; Engineering and Physical Sciences Research Council
BBSRC; Biotechnology and Biological Sciences Research Council
NERC; Natural Environment Research Council
ESRC; Economic and Social Research Council
AHRC; Arts and Humanities Research Council
STFC; Science and Technology Facilities Council
MRC; Medical Research Council
NIHR; National Institute for Health Research; National Institute for Health and Care Research
DFG; Deutsche Forschungsgemeinschaft; German Research Foundation; German Science Foundation
BMBF; Bundesministerium für Bildung und Forschung; German Federal Ministry of Education and Research
DAAD; Deutscher Akademischer Austauschdienst; German Academic Exchange Service
ANR; Agence Nationale de la Recherche; French National Research Agency
CNRS; Centre National de la Recherche Scientifique
NWO; Dutch Research Council; Netherlands Organisation for Scientific Research
FWO; Research Foundation Flanders; Fonds Wetenschappelijk Onderzoek
FNRS; Fonds de la Recherche Scientifique
FWF; Austrian Science Fund
SNSF; SNF; Swiss National Science Foundation; Swiss NSF; Schweizerischer Nationalfonds
FCT; Fundação para a Ciência e a Tecnologia; Portuguese Foundation for Science and Technology
MINECO; Ministerio de Economía y Competitividad; Spanish Ministry of Economy and Competitiveness
MIUR; Italian Ministry of Education, University and Research
Vetenskapsrådet; Swedish Research Council
GACR; Czech Science Foundation; Grant Agency of the Czech Republic
RFBR; Russian Foundation for Basic Research
TUBITAK; Scientific and Technological Research Council of Turkey
NSFC; NNSFC; National Natural Science Foundation of China; Natural Science Foundation of China; NSF of China
NSFC; National Science Foundation of China; NNSF of China; National Natural Science Foundation
National Key R&D Program of China; National Key Research and Development Program of China
JSPS; Japan Society for the Promotion of Science; KAKENHI; JSPS KAKENHI
JST; Japan Science and Technology Agency
AMED; Japan Agency for Medical Research and Development
MEXT; Ministry of Education, Culture, Sports, Science and Technology of Japan
CSIR; Council of Scientific and Industrial Research
NHMRC; National Health and Medical Research Council
CNPq; Conselho Nacional de Desenvolvimento Científico e Tecnológico
CAPES; Coordenação de Aperfeiçoamento de Pessoal de Nível Superior
FAPESP; Fundação de Amparo à Pesquisa do Estado de São Paulo; São Paulo Research Foundation
CONICET; Consejo Nacional de Investigaciones Científicas y Técnicas
WHO; World Health Organization
"""
_VARIANTS = """
china chinese, japan japanese, korea korean, india indian, israel israeli, iran iranian, taiwan taiwanese,
australia australian, canada canadian, brazil brazilian, mexico mexican, chile chilean, russia russian,
germany german, france french, spain spanish, italy italian, portugal portuguese, netherlands dutch, belgium belgian,
switzerland swiss, austria austrian, sweden swedish, norway norwegian, denmark danish, finland finnish, ireland irish,
poland polish, hungary hungarian, greece greek, turkey turkish, thailand thai, center centre, program programme,
organization organisation, defense defence, university univ, department dept, national natl, foundation stiftung
"""
_USUAL = {word: group.split()[0] for group in _VARIANTS.split(",") for word in group.split()}
_HOME = re.compile(r"\b(?:u s a|u s|usa|us|united states(?: of america)?|u k|uk|united kingdom)\b")
_BRACKET = re.compile(r"\(([^()]*)\)")
_SCHEME = (
    "award fellowship scholarship studentship grant career muri faculty graduate postdoctoral doctoral predoctoral "
    "phd ph d starting consolidator advanced discovery early young investigator travel project research"
)
_SCHEME_WORDS = frozenset(_SCHEME.split())
_LEGAL_FORMS = ("foundation", "trust", "inc", "ltd", "corporation", "gmbh")


def funder_key(name: str) -> str:
    """The same for the spellings of one funder. It is not for showing, and is empty where `name` has no word."""
    table, key = _table(), _plain_key(_BRACKET.sub(" ", name)) or _plain_key(name)
    without_home = _plain_key(_HOME.sub(" ", " ".join(words(_BRACKET.sub(" ", name)))))
    # Three letters in brackets are too often another country's funder.
    brackets = [_plain_key(inner) for inner in _BRACKET.findall(name) if len(inner) > 3]
    return next((table[each] for each in (key, without_home, *brackets) if each in table), key)


def is_known_funder(name: str) -> bool:
    return _plain_key(name) in _table()


def is_scheme(word: str) -> bool:
    """Whether the word tells a kind of award, as those after "NSF" in "NSF Graduate Research Fellowship" do."""
    return squash(word).removesuffix("s") in _SCHEME_WORDS


def count_before_scheme(name: Sequence[str]) -> int:
    """How many of the words name the giver of an award."""
    kept = len(name)
    while kept > 1 and is_scheme(name[kept - 1]) and name[-1].lower() != "research":
        kept -= 1
    return kept


def _plain_key(name: str) -> str:
    """The words in any order, as "Research Council of Norway" is the "Norwegian Research Council"."""
    spaced = _HOME.sub(lambda home: "uk" if "k" in home[0] else "us", " ".join(words(re.sub(r"['’]s\b", "", name))))
    found = [_singular(_USUAL.get(word, word)) for word in spaced.split() if word not in COMMON_WORDS]
    found = found[: count_before_scheme(found)]
    # "Simons Foundation" and "Simons Fellowship" meet, but "National Science Foundation" needs its last word.
    if len(found) > 1 and found[-1] in _LEGAL_FORMS and found[-2] not in ("science", "research"):
        found.pop()
    return " ".join(sorted(found))


def _singular(word: str) -> str:
    return word.removesuffix("s") if len(word) > 5 else word


@cache
def _table() -> dict[str, str]:
    rows = [list(map(_plain_key, row.split(";"))) for row in _ALIASES.strip().splitlines()]
    return {key: row[0] for row in rows for key in row}
