"""Find the optional programs."""

import shutil

CHROMIUM_ADVICE = "install Chromium (apt install chromium), or set PASE_CHROMIUM to a Chrome or Chromium program"
GHOSTSCRIPT_ADVICE = "install Ghostscript (apt install ghostscript, or brew install ghostscript)"
_BROWSERS = (
    "chromium",
    "chromium-browser",
    "google-chrome",
    "google-chrome-stable",
    "chrome",
    "/Applications/Google Chrome.app/Contents/MacOS/Google Chrome",
    "/Applications/Chromium.app/Contents/MacOS/Chromium",
)


def find_ghostscript() -> str | None:
    return shutil.which("gs") or shutil.which("gswin64c")


def find_chromium(setting: str) -> str | None:
    return next(filter(None, map(shutil.which, [setting] if setting else _BROWSERS)), None)
