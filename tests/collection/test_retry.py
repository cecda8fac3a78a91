"""The one policy that says what is searched for again, and which result stands."""

import time

import pytest

from pase_crawler.collection.retry import DAY, Attempt, Effort, Retry, RetryPolicy, standing_attempt

POLICY = RetryPolicy(Retry.INCOMPLETE, 30)


def attempt(status, code=None, *, days=0, source="seeds", rejected=(), **effort):
    has_copy = status in ("found", "unverified")
    result = {
        "status": status,
        "reason": code and {"code": code},
        "file": "papers/a.pdf" if has_copy else None,
        "copies": [{"trail": {"source": source}}] * has_copy,
        "rejected": [{"cause": cause} for cause in rejected],
    }
    return Attempt(result, Effort(**effort), time.time() - days * DAY)


@pytest.mark.parametrize(
    ("earlier", "now", "is_due"),
    [
        (attempt("found", days=400), {}, False),
        (attempt("found"), {"copies": 2}, True),
        (attempt("found", source="attached"), {"copies": 2}, False),
        (attempt("not_found", "no_copy", days=29), {}, False),
        (attempt("not_found", "no_copy", days=31), {}, True),
        (attempt("not_found", "no_copy"), {"reach": "more seeds"}, True),
        (attempt("unverified", "not_checked", verify=False), {}, True),
        (attempt("unverified", "no_text_layer", rejected=["timeout"]), {}, True),
        (attempt("incomplete", "timeout"), {}, True),
        (attempt("incomplete", "for_people_only"), {}, False),
        (attempt("incomplete", "for_people_only", days=31), {}, True),
        (attempt("incomplete", "for_people_only", rejected=["server_error"]), {}, True),
        (attempt("incomplete", "for_people_only", heard_every_source=False), {}, True),
        (attempt("incomplete", "robots_txt"), {}, False),
        (attempt("incomplete", "robots_txt"), {"obeys_robots": False}, True),
        (attempt("incomplete", "crawl_delay"), {"longest_crawl_delay": 600}, True),
    ],
)
def test_what_is_due(earlier, now, is_due):
    assert POLICY.is_due(earlier, Effort(**now)) == is_due


@pytest.mark.parametrize(
    ("earlier", "latest", "stays"),
    [
        (attempt("found"), attempt("not_found", "no_copy"), True),
        (attempt("found"), attempt("unverified", "no_text_layer"), True),
        (attempt("found"), attempt("found"), False),
        (attempt("found", source="attached"), attempt("found"), True),
        (attempt("unverified", "not_checked"), attempt("not_found", "no_copy"), False),
        (attempt("unverified", "not_checked", source="attached"), attempt("not_found", "no_copy"), True),
        (attempt("unverified", "not_checked", source="attached"), attempt("found"), False),
        (attempt("not_found", "no_copy"), attempt("incomplete", "timeout"), True),
        (attempt("incomplete", "timeout"), attempt("incomplete", "blocked"), False),
    ],
)
def test_which_result_stands(earlier, latest, stays):
    assert standing_attempt(earlier, latest).result is (earlier if stays else latest).result


def test_a_search_that_changes_nothing_is_not_due_again_unless_it_was_hindered():
    old = attempt("not_found", "no_copy", days=31)
    assert not POLICY.is_due(standing_attempt(old, attempt("incomplete", "for_people_only")))
    assert POLICY.is_due(standing_attempt(old, attempt("incomplete", "timeout")))
    hindered = attempt("unverified", "no_text_layer", rejected=["timeout"])
    assert POLICY.is_due(standing_attempt(attempt("found", download=False), hindered), Effort())
