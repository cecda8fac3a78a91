"""Give a scan a text layer, with Tesseract. These functions run in worker processes, which are killed with it."""

import io
import os
import re
import subprocess
from collections.abc import Callable, Mapping, Sequence
from functools import partial
from itertools import islice

import pypdfium2 as pdfium

from pase_crawler.pdf.model import UncheckableError
from pase_crawler.pdf.reader import open_pdfium

_DOTS_PER_INCH = 200
_MAX_PIXELS = 3500
_FEW_SHAPES = 20
_FEW_LANGUAGES = 4
_LANGUAGES_OF_SCRIPT = {
    "Arabic": "ara fas urd",
    "Bengali": "ben",
    "Cyrillic": "rus ukr bul srp",
    "Devanagari": "hin mar",
    "Fraktur": "deu_latf frk",
    "Greek": "ell grc",
    "Han": "chi_sim chi_tra",
    "Hebrew": "heb",
    "Japanese": "jpn",
    "Korean": "kor",
    "Tamil": "tam",
    "Thai": "tha",
}


def recognise(data: bytes, index: int, tesseract: str) -> bytes | None:
    """A PDF of one page, with its words under its picture. None if the page is blank."""
    with open_pdfium(data) as pdf:
        page = pdf[index]
        kinds = [part.type for part in islice(page.get_objects(), _FEW_SHAPES)]
        if len(kinds) < _FEW_SHAPES and set(kinds) <= {pdfium.raw.FPDF_PAGEOBJ_PATH}:
            return None
        resolution = max(min(_DOTS_PER_INCH, int(72 * _MAX_PIXELS / max(page.get_size()))), 1)
        picture = io.BytesIO()
        page.render(scale=resolution / 72, grayscale=True).to_pil().save(picture, "JPEG", quality=85)
    read = partial(_run, picture.getvalue(), tesseract, "stdin", "stdout", "--dpi", str(resolution))
    installed = _run(b"", tesseract, "--list-langs").decode(errors="replace").splitlines()[1:]
    languages = choose_languages(installed, lambda: read("--psm", "0", "-l", "osd").decode(errors="replace"))
    if not (recognised := read("-l", "+".join(languages), "pdf")):
        raise UncheckableError("Tesseract could not read it")
    return recognised


def choose_languages(installed: Sequence[str], describe_page: Callable[[], str]) -> list[str]:
    """Someone who installs a few languages reads them. Each costs time, so of many the page's script picks one."""
    languages = sorted(set(installed) - {"osd", "equ", "snum"}, key=lambda name: (name != "eng", name))
    if len(languages) <= _FEW_LANGUAGES:
        return languages
    script = re.search(r"Script: (\w+)", describe_page())
    own = [name for name in _LANGUAGES_OF_SCRIPT.get(script[1] if script else "", "").split() if name in languages]
    return list(dict.fromkeys([*own[:1], languages[0]]))


def _run(picture: bytes, *command: str) -> bytes:
    """What Tesseract prints, or nothing if it fails. Its threads only slow each other down beside other workers."""
    environment = os.environ | {"OMP_THREAD_LIMIT": "1"}
    run = subprocess.run(command, input=picture, capture_output=True, env=environment, check=False)
    return b"" if run.returncode else run.stdout


def with_pages(data: bytes, pages: Mapping[int, bytes]) -> bytes:
    """The document with the recognised pages in place of its own."""
    with open_pdfium(data) as pdf:
        for index, page in pages.items():
            pdf.del_page(index)
            with open_pdfium(page) as recognised:
                pdf.import_pages(recognised, index=index)
        pdf.save(output := io.BytesIO())
    return output.getvalue()
