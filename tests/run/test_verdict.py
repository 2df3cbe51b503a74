"""A run's verdict, from its facts alone."""

from collections import Counter
from dataclasses import replace

import pytest
from hypothesis import given
from hypothesis import strategies as st

from webmine import counters
from webmine.errors import Exit
from webmine.run.verdict import DriftFacts, RunFacts, SpiderFacts, Verdict, judge

GOOD = Counter({"pages/read": 3, "records/matched": 9, "records/kept": 9})
HEALTHY = RunFacts("finished", GOOD, spider=SpiderFacts(needs_records=True))
DRIFT = DriftFacts("the site has changed", ("no prices",), ("accept it",))


def with_counts(**more):
    return {"counts": GOOD + Counter({name.replace("_", "/"): n for name, n in more.items()})}


@pytest.mark.parametrize(
    ("facts", "code", "message", "marks"),
    [
        ({}, 0, "", "complete history"),
        (with_counts(pages_missing=1), 0, "", "complete history"),
        (with_counts(pages_cut=1), 0, "", "history"),
        (with_counts(skipped_budget=1), 0, "", "history"),
        (with_counts(pages_failed=2), 4, "2 pages failed", "history"),
        (with_counts(records_failed=1), 4, "1 record failed", "history"),
        (with_counts(files_failed=1), 4, "1 file failed", "history"),
        ({"counts": Counter({"pages/read": 1})}, 3, "the rules matched nothing on 1 page", ""),
        (
            {"counts": Counter({"pages/failed": 1}), "first_loss": "/: HTTP 500"},
            *(3, "no start page could be read: /: HTTP 500", ""),
        ),
        ({"close_reason": None}, 3, "the crawl did not start", ""),
        ({"close_reason": "shutdown"}, 3, "interrupted", "resumable"),
        ({"close_reason": "shutdown", "has_store": False}, 4, "interrupted", "history"),
        ({"close_reason": "closespider_timeout"}, 0, "stopped by CLOSESPIDER_TIMEOUT", "history"),
        (
            {"close_reason": "closespider_timeout", "named_by_user": True},
            *(0, "stopped by CLOSESPIDER_TIMEOUT", "resumable history"),
        ),
        ({"is_under_redis": True}, 0, "", "history"),
        ({"earlier_ending": ("partial", "1 page failed")}, 4, "1 page failed", "history"),
        ({"error": "disk full", "drift": DRIFT}, 3, "disk full", "resumable"),
        ({"is_output_unread": True}, 0, "", ""),
        ({"drift": DRIFT}, 4, "the site has changed\n  no prices\n  accept it", ""),
        ({"drift": replace(DRIFT, is_repaired=True)}, 3, "the site has changed\n  no prices", ""),
        ({"drift": DriftFacts(notes=("fewer rows",))}, 0, "fewer rows", "complete history"),
        ({"override": Verdict(Exit.PARTIAL, "too few")}, 4, "too few", "history"),
        ({"spider": SpiderFacts("ranking"), "close_reason": "budget"}, 0, "", "complete history"),
        ({"spider": SpiderFacts("ranking", failure="no example")}, 3, "no example", ""),
        ({"spider": SpiderFacts("entries")}, 0, "", ""),
        ({"spider": SpiderFacts("entries"), **with_counts(feeds_failed=1)}, 3, "1 feed failed", ""),
        (
            {"spider": SpiderFacts("entries"), **with_counts(feeds_failed=1, feeds_changed=1)},
            *(4, "1 feed failed", ""),
        ),
    ],
)
def test_verdicts(facts, code, message, marks):
    flags = (mark in marks for mark in ("complete", "resumable", "history"))
    assert judge(replace(HEALTHY, **facts)) == Verdict(code, message, *flags)


NAMES = [name for key, name in vars(counters).items() if key.isupper()]


@given(
    st.builds(
        RunFacts,
        close_reason=st.sampled_from(["finished", "budget", "shutdown", "closespider_timeout"]),
        counts=st.dictionaries(st.sampled_from(NAMES), st.integers(0, 3)).map(Counter),
        has_store=st.booleans(),
        spider=st.builds(SpiderFacts, needs_records=st.booleans()),
        drift=st.sampled_from([None, DRIFT]),
        is_output_unread=st.booleans(),
    )
)
def test_only_a_whole_and_faultless_run_can_remove_records(facts):
    verdict = judge(facts)
    if verdict.complete:
        assert (verdict.exit_code, facts.close_reason, facts.drift) == (0, "finished", None)
        assert not facts.counts["pages/failed"] + facts.counts["pages/cut"]
    if verdict.exit_code == Exit.FAILED:
        assert verdict.message and not verdict.enters_history
