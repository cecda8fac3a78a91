"""OAI-PMH 2.0: the XML, with Dublin Core."""

from collections.abc import Mapping
from typing import Any

from lxml import etree
from lxml.builder import ElementMaker

from pase_crawler.library.model import Record
from pase_crawler.library.text import storable
from pase_crawler.model.identifiers import arxiv_url, doi_url
from pase_crawler.web.site import Keeper

_OAI = "http://www.openarchives.org/OAI/2.0/"
_OAI_DC, _OAI_DC_SCHEMA = f"{_OAI}oai_dc/", f"{_OAI}oai_dc.xsd"
_DC = "http://purl.org/dc/elements/1.1/"
_XSI = "http://www.w3.org/2001/XMLSchema-instance"
_SCHEMA_LOCATION = f"{{{_XSI}}}schemaLocation"
OAI: Any = ElementMaker(namespace=_OAI, nsmap={None: _OAI})


def envelope(date: str, url: str, arguments: Mapping[str, str], content: etree._Element) -> bytes:
    location = {_SCHEMA_LOCATION: f"{_OAI} {_OAI}OAI-PMH.xsd"}
    root = OAI("OAI-PMH", location, OAI.responseDate(date), OAI.request(url, dict(arguments)), content)
    return etree.tostring(root, encoding="UTF-8", xml_declaration=True)


def identity(url: str, keeper: Keeper, created: str) -> list[etree._Element]:
    return [
        OAI.repositoryName(storable(keeper.name)),
        OAI.baseURL(url),
        OAI.protocolVersion("2.0"),
        OAI.adminEmail(storable(keeper.email)),
        OAI.earliestDatestamp(created),
        OAI.deletedRecord("persistent"),
        OAI.granularity("YYYY-MM-DDThh:mm:ssZ"),
    ]


def metadata_format() -> Any:
    return OAI.metadataFormat(OAI.metadataPrefix("oai_dc"), OAI.schema(_OAI_DC_SCHEMA), OAI.metadataNamespace(_OAI_DC))


def dublin_core(record: Record, base: str) -> etree._Element:
    finds = [find for version in record.versions for find in version.finds]
    elements: dict[str, list[Any]] = {
        "title": [record.title],
        "creator": [", ".join(filter(None, (name.family, name.given))) for name in record.authors],
        "subject": record.keywords,
        "description": [record.abstract],
        "date": [record.year],
        "type": ["Text", record.kind],
        "identifier": [
            f"{base}/papers/{record.id}",
            record.doi and doi_url(record.doi),
            record.arxiv_id and arxiv_url(record.arxiv_id),
        ],
        "source": [record.venue, record.place_in_venue and f"{record.venue or ''} {record.place_in_venue}".strip()],
        "relation": [
            *(f"{base}/documents/{version.id}" for version in record.versions if not version.is_withheld),
            *(find["url"] for find in finds),
        ],
        "rights": list(
            dict.fromkeys([*(each.licence for each in record.versions), *(find["licence"] for find in finds)])
        ),
    }
    location = {_SCHEMA_LOCATION: f"{_OAI_DC} {_OAI_DC_SCHEMA}"}
    root = etree.Element(f"{{{_OAI_DC}}}dc", location, {"oai_dc": _OAI_DC, "dc": _DC, "xsi": _XSI})
    for name, values in elements.items():
        for value in filter(None, values):
            etree.SubElement(root, f"{{{_DC}}}{name}").text = str(value)
    return root
