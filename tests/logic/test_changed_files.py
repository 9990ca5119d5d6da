"""Which changed files make `--only-changed` sweep everything when no step ran them."""

import pytest

from abe.config.settings import Changed
from abe.triage.changes import ChangedCode, changed_files

BESIDE_THE_APP = ["README.md", "docs/plan.png", "tests/test_loans.py", "src/loans.test.ts", ".github/label.js"]
PERHAPS_OF_THE_APP = ["src/docs/viewer.js", "docs/index.html", "src/routes/tests/+page.svelte", "server/main.go"]


@pytest.mark.parametrize("file", BESIDE_THE_APP + PERHAPS_OF_THE_APP)
def test_a_file_that_was_not_seen_to_run(file):
    changes = ChangedCode(changed_files(Changed(files=[file], only=True)), only=True, code=None)
    assert changes.widen_if_unmet() == (file in PERHAPS_OF_THE_APP)
