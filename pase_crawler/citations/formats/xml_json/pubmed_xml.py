"""Read PubMed's XML."""

from pase_crawler.citations.formats.common.entries import Details, ParsedFile, RawFields, plain
from pase_crawler.citations.formats.common.text_file import TextFile
from pase_crawler.citations.formats.xml_json.elements import Element, read_elements, text, texts
from pase_crawler.model.names import Name


def read_pubmed_xml(source: TextFile) -> ParsedFile:
    names = "PubmedArticle|PubmedBookArticle" if "<Pubmed" in source.text[:5000] else "MedlineCitation"
    return ParsedFile("PubMed XML", read_elements(source.text, names, _fields))


def _fields(record: Element, line: int) -> RawFields:
    """The paths are exact, since a record also holds the ids of what it cites and of what comments on it."""
    work = next(record.iter("Article", "BookDocument"), record)
    pmid = text(record, "*/PMID", "PMID")
    own_id = "*/ArticleIdList/ArticleId[@IdType='{}']".format
    chapter, book = text(work, "ArticleTitle"), text(work, "Book/BookTitle")
    parts = ((part.get("Label"), text(part, ".")) for part in work.iterfind("Abstract/AbstractText"))
    return RawFields(
        line,
        key=pmid,
        title=plain(chapter) or text(work, "VernacularTitle") or book,
        authors=_names(work, "AuthorList") or _names(work, "Book/AuthorList"),
        dates=texts(work, ".//PubDate/Year", ".//PubDate/MedlineDate", "ArticleDate/Year"),
        venue=text(work, "Journal/Title", "Journal/ISOAbbreviation") or (book if chapter else ""),
        volume=text(work, "Journal/JournalIssue/Volume"),
        issue=text(work, "Journal/JournalIssue/Issue"),
        pages=text(work, "Pagination/MedlinePgn", "Pagination/StartPage"),
        last_page=text(work, "Pagination/EndPage"),
        abstract=" ".join(f"{label}: {part}" if label else part for label, part in parts),
        doi=text(record, own_id("doi")) or text(work, "ELocationID[@EIdType='doi']"),
        pmid=pmid,
        links=texts(record, own_id("pmc")),
        types=texts(work, "PublicationTypeList/PublicationType"),
        details=Details("book" if book else "journal", keywords=texts(record, ".//KeywordList/Keyword")),
    )


def _names(work: Element, path: str) -> list[Name]:
    people = (person for person in work.iterfind(f"{path}/Author") if person.get("ValidYN") != "N")
    parts = (
        (text(one, "ForeName", "FirstName", "Initials"), text(one, "LastName", "CollectiveName")) for one in people
    )
    return [Name(plain(given), plain(family)) for given, family in parts if family]
