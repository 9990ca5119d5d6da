"""Globs, held against Playwright's own matcher."""

import re
from contextlib import suppress

import pytest
from hypothesis import given
from hypothesis import strategies as st
from playwright._impl.isomorphic.url_match import resolve_glob_to_regex_pattern, url_matches
from playwright.sync_api import Error

from abe.config.loading import settings_from
from abe.model.patterns import glob_expression, matches, matches_narrowly
from abe.runtime.safety import EXCLUDED, Safety

BASE = "http://app.test/shop/"
STARTS = ["", "/", "**/", "**", "*", "./", "../", "//app.test/", "http://app.test", "HTTP://App.test:80/", "*://*/"]
STARTS += ["http{,s}://*.test/", "http://app.test:*/", "https://bücher.test:443/"]
PARTS = ["api", "/", "/", "*", "**", "/**/", "?", "\\?", "\\\\?", "q=1", "{api,v1}", "{v1}", "{,/}", ".", "é", " ", "'"]
ORIGINS = ["http://app.test", "http://app.test:3000", "https://xn--bcher-kva.test"]
PATHS = ["/", "/api", "/api/", "/api/v1", "/api/v1/api", "/v1", "/shop/", "/shop/api", "/shop/api/v1", "/%C3%A9"]
PATHS += ["/api%20v1", "/api.v1", "/api'"]
QUERIES = ["", "?", "?q=1", "?q=1/api", "?q=1%27"]
ADDRESSES = [origin + path + query for origin in ORIGINS for path in PATHS for query in QUERIES]


@pytest.mark.parametrize("start", STARTS)
@given(st.lists(st.sampled_from(PARTS), min_size=1, max_size=4).map("".join))
def test_whatever_playwright_matches_is_matched(start, rest):
    glob = start + rest
    # A setting is trimmed, and a host cannot hold most of these parts.
    if glob == glob.strip() and (start != "http://app.test" or rest[0] in "/?*"):
        with suppress(Error):
            theirs = re.compile(resolve_glob_to_regex_pattern(BASE, glob))
            assert [url for url in ADDRESSES if theirs.search(url) and not matches(glob, url)] == []


@pytest.mark.parametrize(
    ("glob", "url"),
    [
        ("**/api/**/items", "http://a/api/items"),
        ("**/search*term=x", "http://a/search?term=x"),
        ("**/*.json", "http://a/file?name=x.json"),
        ("**/search\\?q=*", "http://a/search?q=1"),
        ("**/{orders}", "http://a/orders"),
        ("http://A:80/x", "http://a/x"),
        ("**/export**confirm=1", "http://a/export?ids=" + "1," * 2000 + "&confirm=1"),
    ],
    ids=range(7),
)
def test_exclude_is_as_wide_as_playwright_and_allow_is_not(glob, url):
    assert url_matches(None, url, glob)
    assert re.search(glob_expression(glob), url)
    excluding = Safety(settings_from({"url": "http://a", "exclude": {"urls": [glob]}}))
    assert excluding.refuses_request("GET", url, "") == EXCLUDED
    assert not matches_narrowly(glob, url)


def test_a_query_cannot_lift_a_safety_rule():
    safety = Safety(settings_from({"url": "http://a", "allow": {"urls": ["**/drafts"]}}))
    assert safety.refuses_request("POST", "http://a/logout?next=/drafts", "")
    assert not safety.refuses_request("POST", "http://a/logout/drafts", "")


@pytest.mark.parametrize("glob", ["**/api/cart", "/api/cart/", "a.test/api/*", "cart", "**/api/*?x=*"])
def test_a_query_or_a_last_slash_need_not_be_written(glob):
    assert matches(glob, "http://a.test/api/cart/?x=a/b")


@pytest.mark.parametrize("glob", ["**/api", "**/api/*", "/cart", "http://b.test/**", "**/api/**/art", "**/{a,b}"])
def test_other_addresses_stay_unmatched(glob):
    assert not matches(glob, "http://a.test/api/v1/cart")


@given(st.text("a/*?{},\\.:[(é\ud800", min_size=1, max_size=12))
def test_any_glob_means_the_same_in_a_generated_test(glob):
    assert bool(re.search(glob_expression(glob), "http://a/a?a")) == matches(glob, "http://a/a?a")
