"""An error in ABE's own page code is told as ABE's, and says nothing about the app."""

import pytest

from abe.browser.channel import PageCodeFailed
from abe.config.loading import settings_from
from abe.model.steps import Step
from abe.redaction import Redactor
from abe.runtime.budget import Budget
from abe.runtime.runtime import open_runtime
from tests import shared_driver
from tests.kit import Answer, data, explore, page, types_of

BUGGY = '<button onclick="shelf.open()">Open</button>'


def without(method):
    return f"{method} = () => {{ throw new TypeError('taken away'); }};"


def failures_in(result):
    return [each for each in result.summary.warnings if "ABE's own page code failed" in each]


def in_a_tab(app, work):
    async def run():
        settings = settings_from({"url": app.url})
        async with open_runtime(settings, Budget(120), Redactor(settings)) as runtime, runtime.driver.tab() as tab:
            await runtime.perform(tab, Step.navigate(app.url), 0, "baseline")
            return await work(tab)

    return shared_driver.run(run())


def test_an_odd_page_costs_only_itself(serve, tmp_path):
    odd = page("<button>Renew</button>", without("Element.prototype.checkVisibility"))
    home = page('<a href="/odd">Odd</a> <a href="/shelf">Shelf</a>')
    app = serve({"GET /": home, "GET /odd": odd, "GET /shelf": page(BUGGY)})
    result = explore(app, tmp_path)
    assert types_of(result) == ["js_exception"]
    assert failures_in(result)
    for warning in failures_in(result):
        assert f"on {app.url}/odd (" in warning and "TypeError: taken away" in warning and "bug in ABE" in warning


def test_says_so_if_nothing_could_be_explored(serve, tmp_path):
    app = serve({"GET /": page("<button>Renew</button>", without("Document.prototype.createTreeWalker"))})
    result = explore(app, tmp_path)
    assert (result.summary.exit_code, result.reports) == (3, [])
    assert result.summary.problem == (
        f"Nothing was explored: ABE's own page code failed on {app.url}/ (survey: TypeError: taken away). "
        "That is a bug in ABE: please report it."
    )


def test_a_faulted_step_that_could_not_be_seen_gets_no_verdict(serve, tmp_path):
    source = f"""one('button').onclick = async () => {{
      if ((await fetch('/api/loans')).ok) return one('p').textContent = 'Two books';
      one('p').textContent = 'The loans could not be loaded.'; {without("Element.prototype.checkVisibility")} }};"""
    app = serve({"GET /": page("<button>Loans</button><p></p>", source), "GET /api/loans": data(["Emma", "Ulysses"])})
    result = explore(app, tmp_path, networkChaos={"enabled": True, "sweep": True, "faults": ["503"]})
    assert result.reports == []
    assert {each.outcome for each in result.summary.experiments} == {"not_tried"}
    assert failures_in(result)


def test_a_finding_outlives_the_failure_of_its_snapshot(serve, tmp_path):
    result = explore(serve({"GET /": page(BUGGY, without("Document.prototype.importNode"))}), tmp_path)
    assert types_of(result) == ["js_exception"]
    assert ["(snapshot: TypeError: taken away)" in each for each in failures_in(result)] == [True]


@pytest.mark.parametrize(("selector", "function"), [("button", "prepare"), ("text=Renew", "prepareOn")])
def test_a_control_is_not_called_missing(serve, selector, function):
    app = serve({"GET /": page("<button>Renew</button>", without("Element.prototype.getClientRects"))})
    with pytest.raises(PageCodeFailed, match=f"{function}: TypeError: taken away"):
        in_a_tab(app, lambda tab: tab.act(Step(action_type="click", selector=selector), 3000))


def test_a_timer_of_the_app_does_not_get_the_error(serve):
    source = f"""one('button').onclick = () => {{
      setTimeout(() => {{ document.title = 'Renewed'; }}, 400); {without("Element.prototype.checkVisibility")} }};"""

    async def click(tab):
        await tab.act(Step(action_type="click", selector="button"), 3000)
        with pytest.raises(PageCodeFailed, match="taken away"):
            await tab.waiter.settle(10_000)
        title = await tab.channel.session.send("Runtime.evaluate", {"expression": "document.title"})
        return title["result"]["value"]

    assert in_a_tab(serve({"GET /": page("<button>Renew</button>", source)}), click) == "Renewed"


def test_what_a_document_lacks_or_refuses_is_no_failure(serve):
    home = Answer("<button>Renew</button>", headers={"Content-Security-Policy": "sandbox allow-scripts"})

    async def ask(tab):
        assert await tab.stored_values() == []
        for selector, outcome in [("text=Renew", "done"), ("text=Return", "missing")]:
            assert (await tab.act(Step(action_type="click", selector=selector), 0)).outcome == outcome
        await tab.channel.send("Runtime.evaluate", expression="document.documentElement.remove()")
        assert await tab.survey() is None
        assert (await tab.capture(lambda _: [], painted=False)).html == ""
        return tab.usable, tab.channel.failures

    assert in_a_tab(serve({"GET /": home}), ask) == (True, [])
