"""How grave a finding an entry of abe-known.yml covers."""

import pytest

from abe.model.errors import UsageError
from abe.triage.known import accept, entry_for, load_known
from tests.samples import report_saying, result_of, write_out

ID = "anom_00000001"
OLDER_SAVED = "{seed: 1, steps: [{action_type: navigate, step: 1}], symptom: {kind: older_saved}}"


def known_file(tmp_path, text):
    (tmp_path / "known.yml").write_text(text)
    return tmp_path / "known.yml"


def found(tmp_path, kind, severity):
    report = report_saying(f"It was {kind}.", 1)
    report.anomaly.type, report.anomaly.severity, report.anomaly.aliases = kind, severity, ["anom_000000aa"]
    write_out(result_of([report]), tmp_path)
    return report.anomaly


@pytest.mark.parametrize(
    ("fields", "worst"),
    [
        ("reason: Later", "critical"),
        ("type: input_lost", "medium"),
        ("type: false_success", "high"),
        ("type: false_success, severity: Low", "low"),
        ("type: false_success, severity: ｌｏｗ.", "low"),
        ("type: check_failed", "critical"),
        (f"type: stale_response, reproduction: {OLDER_SAVED}", "high"),
        ("type: input_lost, severity: [P2], security: none", "medium"),
    ],
)
def test_the_worst_that_an_entry_covers(tmp_path, fields, worst):
    assert load_known(known_file(tmp_path, f"- {{id: {ID}, {fields}}}"))[ID].worst_covered == worst


def test_a_misspelt_key_is_named(tmp_path):
    with pytest.raises(UsageError, match="Did you mean `severity`"):
        load_known(known_file(tmp_path, f"- {{id: {ID}, severty: low}}"))


@pytest.mark.parametrize("second_id", [ID, "anom_000000aa"])
def test_of_two_entries_the_one_that_covers_it_holds(tmp_path, second_id):
    text = f"- {{id: {ID}, severity: low}}\n- {{id: {second_id}, severity: high, expires: 2999-01-01}}"
    assert entry_for(load_known(known_file(tmp_path, text)), found(tmp_path, "js_exception", "high")).severity == "high"


@pytest.mark.parametrize("ids", [[], [ID]])
@pytest.mark.parametrize("is_older", [False, True])
def test_accepting_again_raises_the_entry_and_keeps_what_people_wrote(tmp_path, ids, is_older):
    path = tmp_path / "known.yml"
    found(tmp_path, "input_lost", "medium")
    accept(tmp_path, path, [], "Short drafts", None)
    assert "    severity: medium\n" in path.read_text()
    path.write_text(path.read_text().replace("    severity: medium\n" * is_older, "") + "    owner: Ana # ask first\n")

    found(tmp_path, "false_success", "high")
    assert accept(tmp_path, path, ids, None, None) == [ID]
    [entry] = load_known(path).values()
    assert (entry.type, entry.severity, entry.reason) == ("false_success", "high", "Short drafts")
    assert entry.reproduction.symptom.texts == [entry.description] == ["It was false_success."]
    assert path.read_text().endswith("    owner: Ana # ask first\n")

    found(tmp_path, "input_lost", "medium")
    assert accept(tmp_path, path, ids, None, None) == []
