from pase_crawler.programs import find_chromium, find_ghostscript, find_tesseract


def test_programs_are_found_where_windows_installers_put_them(tmp_path, monkeypatch):
    edge, tesseract = "Microsoft/Edge/Application/msedge.exe", "Tesseract-OCR/tesseract.exe"
    old, new = "gs/gs9.56.1/bin/gswin64c.exe", "gs/gs10.03.0/bin/gswin64c.exe"
    monkeypatch.setenv("PATH", str(tmp_path))
    monkeypatch.setenv("PROGRAMFILES(X86)", str(tmp_path))
    for name in (edge, tesseract, old, new):
        (tmp_path / name).parent.mkdir(parents=True)
        (tmp_path / name).touch()
    found = [find_chromium(""), find_tesseract(), find_ghostscript()]
    assert found == [str(tmp_path / name) for name in (edge, tesseract, new)]
    assert find_chromium("missing") is None
