"""Find the optional programs: on the PATH, or where their installers for Windows and macOS put them."""

import os
import re
import shutil
import sys
from collections.abc import Iterator
from pathlib import Path


def _advice(program: str, debian: str, mac: str, windows: str) -> str:
    return f"install {program} ({ {'darwin': mac, 'win32': windows}.get(sys.platform, debian) })"


CHROMIUM_ADVICE = (
    _advice("Chromium", "apt install chromium", "or Chrome, or Edge", "or Chrome, or Edge")
    + ", or set PASE_CHROMIUM to a Chrome or Chromium program"
)
GHOSTSCRIPT_ADVICE = _advice("Ghostscript", "apt install ghostscript", "brew install ghostscript", "ghostscript.com")
TESSERACT_ADVICE = _advice(
    "Tesseract", "apt install tesseract-ocr", "brew install tesseract", "winget install UB-Mannheim.TesseractOCR"
)
_BROWSERS = ("chromium", "chromium-browser", "google-chrome", "google-chrome-stable", "chrome", "microsoft-edge")
_INSTALLED_BROWSERS = (
    *(f"{name}.app/Contents/MacOS/{name}" for name in ("Google Chrome", "Chromium", "Microsoft Edge")),
    "Google/Chrome/Application/chrome.exe",
    "Chromium/Application/chrome.exe",
    "Microsoft/Edge/Application/msedge.exe",
)
# A program that is started from the Finder, or by launchd, has none of these on its PATH.
_MAC_FOLDERS = ("/Applications", "~/Applications", "/opt/homebrew/bin", "/usr/local/bin", "/opt/local/bin")
_WINDOWS_VARIABLES = ("PROGRAMW6432", "PROGRAMFILES", "PROGRAMFILES(X86)", "LOCALAPPDATA")


def find_ghostscript() -> str | None:
    return _find(("gs", "gswin64c", "gswin32c"), ("gs", "gs/gs*/bin/gswin64c.exe", "gs/gs*/bin/gswin32c.exe"))


def find_tesseract() -> str | None:
    return _find(("tesseract",), ("tesseract", "Tesseract-OCR/tesseract.exe", "Programs/Tesseract-OCR/tesseract.exe"))


def find_chromium(setting: str) -> str | None:
    return shutil.which(setting) if setting else _find(_BROWSERS, _INSTALLED_BROWSERS)


def _find(names: tuple[str, ...], patterns: tuple[str, ...]) -> str | None:
    return next(filter(None, map(shutil.which, names)), None) or next(_installed(patterns), None)


def _installed(patterns: tuple[str, ...]) -> Iterator[str]:
    """The newest version comes first."""
    folders = [os.environ[name] for name in _WINDOWS_VARIABLES if os.environ.get(name)]
    if sys.platform == "darwin":
        folders += map(os.path.expanduser, _MAC_FOLDERS)
    for pattern in patterns:
        files = [str(path) for folder in folders for path in Path(folder).glob(pattern) if path.is_file()]
        yield from sorted(files, key=_version, reverse=True)


def _version(path: str) -> list[int]:
    return [int(number) for version in re.findall(r"gs(\d+\.[\d.]*\d)", path) for number in version.split(".")]
