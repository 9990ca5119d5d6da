import pytest
from playwright.sync_api import expect, sync_playwright

from abe.browser.launch import find_executable

expect.set_options(timeout=30_000)


# Not wider than a module: while Playwright is open, no other test can start an event loop.
@pytest.fixture(scope="module")
def browser():
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=find_executable(None))
        yield browser
        browser.close()


@pytest.fixture(scope="module")
def context(browser):
    return browser.new_context(permissions=["clipboard-read", "clipboard-write"], has_touch=True)


@pytest.fixture
def tab(context):
    errors = []
    page = context.new_page()
    page.on("pageerror", lambda error: errors.append(error))
    yield page
    for each in context.pages:
        each.close()
    assert not errors
