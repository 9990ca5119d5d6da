import pytest
from hypothesis import settings
from playwright.sync_api import sync_playwright

from abe.browser.launch import find_executable
from tests.kit import App

settings.register_profile("quick", derandomize=True, max_examples=150, deadline=None, database=None)
settings.load_profile("quick")


@pytest.fixture
def serve():
    apps = []

    def start(routes, **where):
        apps.append(App(routes, **where))
        return apps[-1]

    yield start
    for app in apps:
        app.stop()


@pytest.fixture
def browser_page():
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=find_executable(None))
        yield browser.new_page()
        browser.close()
