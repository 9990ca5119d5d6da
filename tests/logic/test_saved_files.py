"""abe.yml, abe-known.yml and report.json: however they were saved, and past their limits."""

import json
from datetime import date

import pytest
from hypothesis import given
from hypothesis import strategies as st

from abe.config.loading import load_settings
from abe.config.yaml_file import read_yaml
from abe.model.errors import UsageError
from abe.model.saved_text import decode
from abe.report.reading import read_report
from abe.triage.known import accept, entry_for, load_known, unmatched
from tests.samples import FORMATS, report_saying, result_of, write_out

REPORT = (FORMATS / "report-1.0.json").read_text()
UNICODE = ["utf-8", "utf-8-sig", "utf-16", "utf-16-be", "utf-32", "utf-32-be"]
OLD, NEW = "anom_000000aa", "anom_00000001"


def saved(tmp_path, text, encoding="utf-8"):
    mark = "\ufeff" if encoding.endswith("-be") else ""  # Python writes one for the others.
    (tmp_path / "file").write_bytes((mark + text).encode(encoding))
    return tmp_path / "file"


def entries(count):
    return "known:\n" + "".join(
        f"  - id: anom_{number + 256:08x} # né 😀\n    expires: 2001-01-01\n" for number in range(count)
    )


@pytest.mark.parametrize(
    ("encoding", "words"),
    [
        *((each, "山田太郎の設定 😀" * 9) for each in UNICODE),
        ("utf-8", "Ã©"),
        ("utf-8", "Пароль"),
        ("utf-8", "£"),
        ("cp1252", "ñ"),
        ("cp1252", "“Caña” – 5 €"),
    ],
)
def test_every_file_reads_alike_in_every_encoding(tmp_path, encoding, words):
    assert read_yaml(saved(tmp_path, f"fields:\r\n  name: a{words}\r\n", encoding)) == {"fields": {"name": f"a{words}"}}
    assert load_known(saved(tmp_path, f"- id: {OLD}\r\n  reason: {words}\r\n", encoding))[OLD].reason == words
    report = json.loads(REPORT)
    report["anomaly"]["observed"] = words
    assert read_report(saved(tmp_path, json.dumps(report, ensure_ascii=False), encoding)).anomaly.observed == words


@pytest.mark.parametrize(
    ("read", "text"), [(read_yaml, "seed: 1"), (load_known, f"- {OLD}"), (read_report, REPORT)], ids=range(3)
)
def test_utf_16_without_its_mark_is_not_guessed_at(tmp_path, read, text):
    with pytest.raises(UsageError, match="Save it as plain text in UTF-8"):
        read(saved(tmp_path, text, "utf-16-le"))


@given(st.sampled_from(["url: ", "<meta charset=windows-1252>", "# coding: cp1252\n"]), st.text())
def test_utf_8_is_never_taken_for_anything_else(start, text):
    assert decode((start + text).encode()) == start + text


@pytest.mark.parametrize(
    ("read", "text", "cause"),
    [
        (read_report, '{"steps": [' + "{}," * 500_000 + "{}]}", "100,000 values"),
        (read_report, " " * 21_000_000, "20 MB"),
        (read_yaml, "#" * 300_000, "256 KB"),
        (read_yaml, "".join(f"k{number}: a\n" for number in range(20_000)), "10,000 values"),
        (read_yaml, "a: &a [*a]", "20 deep"),
        (read_yaml, 'a: "\\UFFFFFFFF"', "single quotes"),
        (load_known, "#" * 4_800_000, "2 MB"),
        (load_known, entries(5001), "5,000 entries"),
        (load_known, "- {id: a, reason: " + "a" * 200_000 + "}", "150,000 characters"),
        (load_known, "[" * 100 + "]" * 100, "50 deep"),
        (load_known, f"a: &a [{'x,' * 600}]\nknown: [{'*a,' * 600}]", "250,000 keys and values"),
    ],
    ids=range(11),
)
def test_a_file_past_a_limit_is_refused_with_that_limit(tmp_path, read, text, cause):
    with pytest.raises(UsageError, match=cause):
        read(saved(tmp_path, text))


@pytest.mark.parametrize(
    ("read", "text", "cause"),
    [
        (read_yaml, "```yaml\nseed: 1\n```", "start with ```"),
        (load_known, "```yaml\nknown: []\n```", "start with ```"),
        (read_yaml, "fields:\n\ta: '1'\n  b: '2'", "line 2 is indented with a tab"),
        (read_report, "", "is empty"),
    ],
)
def test_a_slip_is_named(tmp_path, read, text, cause):
    with pytest.raises(UsageError, match=cause):
        read(saved(tmp_path, text))


def test_spaces_from_a_web_page_and_wide_letters_are_understood(tmp_path):
    assert (
        load_known(saved(tmp_path, f"known:\n\xa0\xa0-\xa0id:\xa0{OLD}\n    reason:\xa0Later"))[OLD].reason == "Later"
    )
    assert load_settings(saved(tmp_path, "url: http://a\nfailOn: ｌｏｗ"), {}).fail_on == "low"


def test_commas_in_a_text_are_no_values(tmp_path):
    report = json.loads(REPORT)
    report["anomaly"]["observed"] = '",{[\\' * 200_000
    assert read_report(saved(tmp_path, json.dumps(report))).anomaly.observed == report["anomaly"]["observed"]


@pytest.fixture
def renamed(tmp_path):
    """The finding of a run in `tmp_path`, which once had another id."""
    report = report_saying("Nothing was saved.", 1)
    report.anomaly.aliases = [OLD]
    write_out(result_of([report]), tmp_path)
    return report.anomaly


def test_an_entry_matches_by_an_alias(tmp_path, renamed):
    known = load_known(saved(tmp_path, f"- {{id: {NEW}, expires: 2001-01-01}}\n- {OLD}\n- anom_000000bb"))
    assert entry_for(known, renamed).id == OLD
    assert [entry.id for entry in unmatched(known, [renamed])] == ["anom_000000bb"]
    assert entry_for({"anom_000000bb": known["anom_000000bb"]}, renamed) is None


def test_accepting_renews_the_entry_of_an_alias_and_adds_no_second(tmp_path, renamed):
    path = saved(tmp_path, f"- {{id: {OLD}, expires: 2001-01-01}}\n")
    assert accept(tmp_path, path, [], None, None) == [OLD]
    assert accept(tmp_path, path, [], None, None) == []
    assert accept(tmp_path, path, [NEW], "Later", None) == [OLD]
    assert path.read_text() == f"- {{id: {OLD}, reason: Later, expires: never}}\n"


def test_a_finding_can_be_accepted_by_an_alias(tmp_path, renamed):
    assert accept(tmp_path, tmp_path / "known.yml", [OLD], None, None) == [NEW]
    with pytest.raises(UsageError, match="no finding anom_000000bb"):
        accept(tmp_path, tmp_path / "known.yml", ["bb".zfill(8)], None, None)


@pytest.mark.parametrize("count", [3, 1500])
def test_a_file_of_any_length_is_changed_in_place(tmp_path, renamed, count):
    path = saved(tmp_path, entries(count))
    accept(tmp_path, path, [*(f"{number + 256:08x}" for number in range(count)), NEW], None, date(2999, 1, 1))
    assert path.read_text("utf-8").startswith(entries(count).replace("2001-", "2999-") + f"  - id: {NEW}\n")


def test_accepting_never_makes_a_file_that_is_too_big_to_open(tmp_path, renamed):
    text = "#" * (2 * 1024 * 1024 - 100) + "\n"
    with pytest.raises(UsageError, match="2 MB"):
        accept(tmp_path, saved(tmp_path, text), [], None, None)
    assert (tmp_path / "file").read_text() == text
