"""The files in a finding's folder. Their names are fixed, so a report from elsewhere cannot choose where one goes."""

SCREENSHOT = "screenshot.png"
# By their field, which has the same name in `Bundle` and in `Evidence`.
FURTHER_SCREENSHOTS = {
    "before_screenshot": "before.png",
    "healthy_screenshot": "healthy.png",
    "reloaded_screenshot": "reloaded.png",
}
GENERATED_TESTS = ("test_repro.py", "repro.spec.ts")
TEXT_FILES = ("report.md", "report.json", *GENERATED_TESTS, "dom.html")
RENDERED_REPORT = "report.html"  # A browser shows `report.md` as plain text, and may guess its encoding wrong.
