"""Use the server's pages in a real Chromium."""

import os
from contextlib import contextmanager
from pathlib import Path

DESKTOP, PHONE = {"width": 1200, "height": 800}, {"width": 360, "height": 700}


@contextmanager
def visiting(browser, base, **options):
    """A page that may open no dialog, log no error and call no other site. Take expected ones out of its `faults`."""
    page = browser.new_page(base_url=base, viewport=DESKTOP, **options)
    page.faults = faults = []
    page.set_default_timeout(60_000)
    page.on("dialog", lambda dialog: faults.append(dialog.message) or dialog.dismiss())
    page.on("console", lambda message: faults.append(message.text))
    page.on("pageerror", lambda error: faults.append(error.message))
    page.on("request", lambda request: request.url.startswith(base) or faults.append(request.url))
    page.goto("/")
    try:
        yield page
    finally:
        page.close()
    assert not faults, faults


def drop(target, *paths):
    """Drag files or folders from the desktop onto the element."""
    target.scroll_into_view_if_needed()
    box, session = target.bounding_box(), target.page.context.new_cdp_session(target.page)
    data = {"items": [], "files": [str(path) for path in paths], "dragOperationsMask": 1}
    for step in ("dragEnter", "dragOver", "drop"):
        session.send("Input.dispatchDragEvent", {"type": step, "x": box["x"] + 9, "y": box["y"] + 9, "data": data})


def look(page, name):
    """The page must fit a phone. With SCREENSHOTS=FOLDER, it is saved there at both widths, light and dark."""
    for label, size in (("phone", PHONE), ("desktop", DESKTOP)):
        page.set_viewport_size(size)
        page.evaluate("scrollTo(0, 0)")
        for scheme in ("dark", "light") if (folder := os.environ.get("SCREENSHOTS")) else ():
            page.emulate_media(color_scheme=scheme)
            page.screenshot(path=Path(folder, f"{name}-{label}-{scheme}.png"), full_page=True, caret="initial")
        assert page.evaluate("document.documentElement.scrollWidth") <= size["width"], (name, label)
