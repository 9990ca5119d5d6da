"""A made-up run with every kind of cell and picture, and checks that both pages share."""

import io

from axe_playwright_python.sync_playwright import Axe
from PIL import Image, ImageDraw

from abe.model.cells import CellEvidence, cell_id
from abe.model.report import Bundle
from abe.model.small_pictures import small_picture
from abe.model.summary import Coverage, ExperimentResult
from abe.report.folder import ReportFolder
from abe.report.snapshot import inert_page
from tests.samples import report_saying, result_of

PHONE = {"width": 320, "height": 640}
FAULTS = ["503", "drop", "delay", "timeout", "flaky", "offline", "lost answer", "second click", "cut body", "200 error"]
FAULTS += ["html page", "429", "401", "overtaken", "failed poll", "socket close", "slow-3g"]
CART, SAVE, KNOWN = (f"anom_{number:08x}" for number in (1, 2, 3))
ALIAS = "anom_0000000a"
CONTROL, MESSAGE = (100, 200, 180, 230), (300, 100, 500, 140)


def picture(*boxes):
    image, content = Image.new("RGB", (640, 360), "white"), io.BytesIO()
    for left, top, right, bottom in boxes:
        ImageDraw.Draw(image).rectangle((left, top, right - 1, bottom - 1), "navy")
    image.save(content, "PNG")
    return content.getvalue()


def experiment(endpoint, fault, outcome, *ids, **more):
    write = not endpoint.startswith("GET")
    return ExperimentResult(endpoint=endpoint, fault=fault, outcome=outcome, anomaly_ids=ids, write=write, **more)


def evidence_of(experiment, reproduction, file):
    return CellEvidence(
        id=cell_id(experiment.endpoint, experiment.fault),
        **experiment.model_dump(include={"endpoint", "fault", "outcome"}),
        target_url="http://app",
        page="http://app/status",
        reproduction=reproduction.model_copy(update={"viewport": (640, 360)}),
        properties=[{"name": "honest", "outcome": "holds", "note": "it said “No connection”"}],
        pictures=[{"file": file, "caption": "With the fault", "marks": [(300, 100, 200, 40)]}],
    )


def write_run(out, endpoints=24):
    cart, save, known = (
        report_saying(f"After the step, {words}.", number)
        for number, words in enumerate(["the cart showed NaN", "the order was lost", "the hours were blank"], 1)
    )
    cart.anomaly.endpoints, cart.anomaly.aliases = ["GET /api/cart", "GET /api/prices"], [ALIAS]
    cart.evidence.control_box = (100, 200, 80, 30)
    cart.evidence.marks, cart.anomaly.remedy = [(300, 100, 200, 40)], "End it in a `finally`, and say “sorry”."
    known.anomaly.known = "accepted"
    result = result_of([cart, save, known], exit_code=1, stop_reason="nothing new was left")
    experiments = [
        experiment("GET /api/cart", "503", "failed", CART, note="the total was NaN"),
        experiment("GET /api/cart", "drop", "failed", CART, note="the total was undefined"),
        experiment("GET /api/prices", "delay", "failed", CART, SAVE, note="the prices were empty"),
        experiment("GET /api/hours", "503", "failed", KNOWN, note="nothing was shown"),
        experiment("GET /api/hours", "503", "handled", note="a message came"),
        experiment("POST /api/orders", "lost answer", "failed", SAVE, note="the order was saved twice"),
        experiment("DELETE /api/account", "503", "not_tried", reason="unsafe"),
        experiment("GET /api/ping", "failed poll", "handled", background=True),
        experiment("GET /api/theirs", "503", "not_tried", reason="other_shard"),
    ]
    for number in range(endpoints):
        endpoint = f"{'GET' if number % 5 else 'PUT'} /api/v2/organisations/*/shelves/{number:03}"
        faults = [*FAULTS[:6], FAULTS[6 + number % 11]]
        outcome, more = ("handled", {"note": "a message came"}) if number % 7 else ("not_tried", {"reason": "no_time"})
        experiments += [experiment(endpoint, fault, outcome, **more) for fault in faults]
    result.summary.experiments = experiments
    seen = sorted({"GET /", *(each.endpoint for each in experiments)})
    result.summary.coverage = Coverage(screens=9, forms=2, actions=80, endpoints=seen)

    result.pictures = {"0" * 16 + ".webp": small_picture(picture(CONTROL, MESSAGE))}
    for each in (experiments[0], experiments[7]):
        cell = evidence_of(each, cart.reproduction, *result.pictures)
        result.cells[cell.id] = cell

    folder, dom = ReportFolder(out), inert_page("<h1>The cart</h1><script>document.title = 'run'</script>")
    folder.clear()
    healthy, faulted = picture(CONTROL, MESSAGE), picture(CONTROL)
    bundle = Bundle(cart, faulted, dom, healthy, picture(CONTROL, (110, 150, 260, 170)), picture((320, 160, 400, 200)))
    folder.write(bundle, {"test_repro.py": "# Python", "repro.spec.ts": "// TypeScript"})
    folder.write(Bundle(save, healthy, dom, healthy, reloaded_screenshot=faulted))
    folder.write(Bundle(known, b"", dom))
    folder.finish(result)
    return result


def check_accessible(tab):
    """With no finding of axe-core above minor, and nothing that makes the whole page scroll sideways."""
    violations = Axe().run(tab).response["violations"]
    assert [(each["id"], each["nodes"][0]["html"]) for each in violations if each["impact"] != "minor"] == []
    assert tab.evaluate("document.documentElement.scrollWidth <= innerWidth")


def tab_to(tab, control):
    for _ in range(60):
        if control.evaluate("control => control === document.activeElement"):
            return
        tab.keyboard.press("Tab")
    raise AssertionError(f"Tab does not lead to {control}")
