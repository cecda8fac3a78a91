"""Find the library's files of a cited work."""

from pase_crawler.library.duplicates import blocking_keys
from pase_crawler.library.model import Document, Work
from pase_crawler.library.storage import records
from pase_crawler.library.storage.database import Database
from pase_crawler.library.storage.keys import works_with
from pase_crawler.model.citation import Citation
from pase_crawler.model.same_work import is_record_of, share_identifier

_CANDIDATES = 12


def documents_of(database: Database, citation: Citation) -> list[tuple[Document, Work]]:
    """The library's documents that are worth verifying against the citation, each work's best first."""
    near = records.works(database, works_with(database, blocking_keys(citation), _CANDIDATES))
    fitting = (one for one in near if share_identifier(citation, one.citation) or is_record_of(citation, one.citation))
    held = (records.record(database, work.id) for work in fitting if work.document)
    return [(document, record) for record in held if record for document in record.versions]
