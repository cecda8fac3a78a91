"""`pase config`, and the links that the kept settings give a miss."""

import os
import subprocess
import sys
from urllib.parse import parse_qs, urlsplit

import pytest
from click.testing import CliRunner
from hypothesis import given
from hypothesis import strategies as st

from pase_crawler.cli import main
from pase_crawler.model.citation import Citation
from pase_crawler.model.names import Name
from pase_crawler.reporting.access import Access, request_to_author
from pase_crawler.user_config import read_config, update_config, user_settings
from tests.support.crawling import ROOT, clean_environment

WORK = Citation(
    "a", "Salt & Sand #1", (Name("Ada", "Example"),), 2020, "J Dunes", "10.1000/a<b>#c", None, "5-9", volume="4"
)


@pytest.fixture(autouse=True)
def kept(tmp_path, monkeypatch):
    monkeypatch.setenv("PASE_CONFIG", str(path := tmp_path / "pase/config.toml"))
    monkeypatch.delenv("PASE_EMAIL", raising=False)
    return path


def config(*arguments, code=0, typed=None):
    run = CliRunner().invoke(main, ["config", *arguments], input=typed)
    assert run.exit_code == code, run.output
    return run.output


def scrapy_setting(name, **variables):
    command = [sys.executable, "-m", "scrapy", "settings", f"--get={name}"]
    return subprocess.run(command, cwd=ROOT, env=clean_environment() | variables, capture_output=True, text=True)


def test_settings_are_kept_for_their_owner_alone_and_secrets_are_not_listed(kept):
    config("email", "ada@example.org")
    config("openalex-key", "-", typed="s3cret\n")
    config("REDIS_URL=redis://me:s3cret@queue.test/0")
    config("download_delay", "3")
    assert "s3cret" not in (listed := config()) and "PASE_EMAIL=ada@example.org" in listed
    assert config("PASE_OPENALEX_KEY") == "s3cret\n" and (os.name == "nt" or kept.stat().st_mode & 0o777 == 0o600)
    assert scrapy_setting("DOWNLOAD_DELAY").stdout == "3\n"
    config("email", "--unset")
    assert "not kept" in config("email", code=1) and [path.name for path in kept.parent.iterdir()] == [kept.name]


def test_the_environment_goes_before_the_file_and_the_library_follows_the_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    config("dir", "mine")
    assert str(tmp_path / "mine") in CliRunner().invoke(main, ["search", "dunes"]).output
    monkeypatch.setenv("PASE_EMAIL", "bo@example.org")
    assert "counts first" in config("email", "ada@example.org") and user_settings()["PASE_EMAIL"] == "bo@example.org"


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (("PASE_EMIAL", "a"), "Is it PASE_EMAIL?"),
        (("ezprox", "a"), "Is it PASE_EZPROXY?"),
        (("ezproxy", "javascript:alert(1)"), "http or https"),
        (("page_budget", "many"), "must be a number"),
        (("sources", "openalx"), "openalx"),
        (("--unset",), "one NAME"),
    ],
)
def test_a_wrong_name_or_value_is_not_kept(kept, arguments, message):
    assert message in config(*arguments, code=2) and not kept.exists()


def test_an_edited_file_is_read_and_a_broken_one_is_named_and_left(kept):
    kept.parent.mkdir()
    kept.write_bytes(b'\xef\xbb\xbf# mine\r\npase_sources = ["hal", "eric"]\r\nPASE_REPORT = false\r\n')
    assert read_config() == {"PASE_SOURCES": "hal,eric", "PASE_REPORT": "False"}
    kept.write_text(broken := "PASE_EMAIL = ada@example.org\n")
    assert "line 1" in config("email", "a@b.test", code=2) and kept.read_text() == broken
    run = scrapy_setting("PASE_DIR")
    assert (run.returncode, run.stderr.count("\n")) == (2, 1) and str(kept) in run.stderr


@given(st.text())
def test_any_value_comes_back(value):
    update_config({"PASE_EMAIL": value})
    assert read_config() == {"PASE_EMAIL": value}


@pytest.mark.parametrize(
    ("proxy", "start", "target"),
    [
        ("https://p.test/login?url=", "https://p.test/login?url=", "https://doi.org/10.1000/a%3Cb%3E%23c"),
        ("https://p.test/", "https://p.test/login?url=", "https://doi.org/10.1000/a%3Cb%3E%23c"),
        ("https://p.test/login?auth=x&url=$@", "https://p.test/login?auth=x&url=", "https://doi.org/10.1000/a%3Cb%3E%23c"),
        ("https://p.test/login?qurl=", "https://p.test/login?qurl=", "https%3A%2F%2Fdoi.org%2F10.1000%2Fa%253Cb%253E%2523c"),
        ("https://p.test/go?url=$@&x=1", "https://p.test/go?url=", "https%3A%2F%2Fdoi.org%2F10.1000%2Fa%253Cb%253E%2523c&x=1"),
    ],
)  # fmt: skip
def test_a_proxy_as_libraries_give_it(proxy, start, target):
    assert Access(proxy).library_link(WORK, "https://press.test/a") == start + target


def test_a_resolver_goes_first_and_gets_the_works_fields():
    link = urlsplit(Access("https://p.test/", "https://r.test/openurl?vid=U").library_link(WORK, None))
    fields = {name: value for name, (value,) in parse_qs(link.query).items()}
    assert (link.netloc, link.fragment, fields["vid"], fields["rft_id"]) == ("r.test", "", "U", f"info:doi/{WORK.doi}")
    assert [fields[f"rft.{name}"] for name in ("atitle", "aulast", "volume", "spage")] == [
        WORK.title,
        "Example",
        "4",
        "5",
    ]
    assert Access().library_link(WORK, None) is None


@given(st.text(min_size=1), st.text())
def test_no_text_adds_a_header_to_the_draft(title, name):
    draft = urlsplit(request_to_author(Citation(title=title, authors=(Name("", name),))))
    fields = parse_qs(draft.query)
    assert (draft.path, draft.fragment, list(fields)) == ("", "", ["subject", "body"])
    assert len(fields["subject"][0].splitlines()) == 1
