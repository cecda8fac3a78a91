"""The smallest Office and OpenDocument files that hold a text. Each page is a list of lines."""

import io
import zipfile
from xml.sax.saxutils import escape

from openpyxl import Workbook

_OFFICE = "http://schemas.openxmlformats.org"
_OPEN = "urn:oasis:names:tc:opendocument:xmlns"


def zipped(members, method=zipfile.ZIP_DEFLATED):
    with zipfile.ZipFile(data := io.BytesIO(), "w") as archive:
        for name, content in members.items():
            archive.writestr(zipfile.ZipInfo(name), content, method)
    return data.getvalue()


def _paragraphs(lines, prefix):
    """Editors cut a paragraph into runs, even within a word."""
    runs = ([f"<{prefix}:r><{prefix}:t>{escape(part)}</{prefix}:t></{prefix}:r>" for part in (line[:3], line[3:])] for line in lines)  # fmt: skip
    return "".join(f"<{prefix}:p>{''.join(parts)}</{prefix}:p>" for parts in runs)


def pptx(*slides):
    """The slides' names run against their order."""
    numbers = range(len(slides), 0, -1)
    order = "".join(f'<sldId id="{255 + number}" r:id="r{number}"/>' for number in numbers)
    targets = "".join(f'<Relationship Id="r{number}" Target="slides/slide{number}.xml"/>' for number in numbers)
    members = {
        "ppt/presentation.xml": f'<presentation xmlns:r="{_OFFICE}/r"><sldIdLst>{order}</sldIdLst></presentation>',
        "ppt/_rels/presentation.xml.rels": f"<Relationships>{targets}</Relationships>",
    }
    for number, lines in zip(numbers, slides, strict=True):
        members[f"ppt/slides/slide{number}.xml"] = f'<sld xmlns:a="{_OFFICE}/a">{_paragraphs(lines, "a")}</sld>'
    return zipped(members)


def docx(*pages):
    page_break = '<w:p><w:r><w:br w:type="page"/><w:lastRenderedPageBreak/></w:r></w:p>'
    body = page_break.join(_paragraphs(lines, "w") for lines in pages)
    return zipped({"word/document.xml": f'<w:document xmlns:w="{_OFFICE}/w"><w:body>{body}</w:body></w:document>'})


def odp(*slides):
    pages = ("".join(f"<p><span>{escape(line[:3])}</span>{escape(line[3:])}</p>" for line in one) for one in slides)
    body = "".join(f"<page><frame>{page}</frame></page>" for page in pages)
    content = f'<document-content xmlns="{_OPEN}"><body><presentation>{body}</presentation></body></document-content>'
    return zipped({"mimetype": "application/vnd.oasis.opendocument.presentation", "content.xml": content})


def xlsx(*sheets):
    workbook = Workbook(write_only=True)
    for lines in sheets:
        sheet = workbook.create_sheet()
        for line in lines:
            sheet.append([line, 3.14])
    workbook.save(data := io.BytesIO())
    return data.getvalue()
