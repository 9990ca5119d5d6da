"""What users have stored opens whole in every later release. Never edit these samples; add new ones."""

import json
import re

import jsonschema
import pytest
import yaml

from abe.config.loading import load_settings
from abe.config.settings import Settings
from abe.evidence.observations import PageError
from abe.judge import causes
from abe.model.anomalies import Cause
from abe.model.endpoints import endpoint_name
from abe.model.statements import fingerprint
from abe.report.reading import read_map, read_report, read_summary
from abe.triage.identity import anomaly_id
from abe.triage.known import load_known
from scripts.write_schemas import FOLDER, schemas
from tests.samples import FORMATS


def is_within(stored, loaded):
    if isinstance(stored, dict):
        return all(is_within(value, loaded[key]) for key, value in stored.items())
    if isinstance(stored, list):
        return all(is_within(*pair) for pair in zip(stored, loaded, strict=True))
    return stored == loaded


@pytest.mark.parametrize(("name", "read"), [("report-1.0.json", read_report), ("summary-1.0.json", read_summary)])
def test_json_opens_whole(name, read):
    assert is_within(json.loads((FORMATS / name).read_text()), read(FORMATS / name).model_dump(mode="json"))


def test_map_opens_whole():
    assert read_map(FORMATS / "abe-map-1.json").as_text() == (FORMATS / "abe-map-1.json").read_text()


def test_settings_open_whole(monkeypatch):
    text = (FORMATS / "abe-1.yml").read_text()
    for name in re.findall(r"\$\{(\w+)\}", text):
        monkeypatch.setenv(name, "from-the-environment")
    settings = load_settings(FORMATS / "abe-1.yml", {})
    assert {Settings.model_fields[name].alias for name in settings.model_fields_set} >= yaml.safe_load(text).keys()
    jsonschema.validate(yaml.safe_load(text), schemas()["abe.schema.json"])


def test_known_file_opens_whole():
    report = read_report(FORMATS / "report-1.0.json")
    entry = load_known(FORMATS / "abe-known-1.yml")[report.anomaly.id]
    assert (entry.reason, str(entry.expires)) == ("Waits for the new cart", "2999-01-01")
    assert (entry.reproduction.journey, entry.reproduction.faults) == (
        report.reproduction.journey,
        report.reproduction.faults,
    )


def test_ids_never_change():
    assert anomaly_id(causes.of_failure(endpoint_name("GET", "http://a/api/cart?x=1"))) == "anom_af7a3955"
    assert anomaly_id(Cause("server error", "GET /api/parcel")) == "anom_f66f1b4b"
    source = "x => { find('#account-news').textContent = account.invoice.total; }"
    error = PageError("TypeError", "anything", 0, site=fingerprint(source, 0, source.index("total")))
    assert anomaly_id(causes.of_error(error)) == "anom_61d3613d"


def test_published_schemas_are_current_and_fit_the_sample():
    assert {name: json.loads((FOLDER / name).read_text()) for name in schemas()} == schemas(), "run `make schemas`"
    jsonschema.validate(json.loads((FORMATS / "report-1.0.json").read_text()), schemas()["report.schema.json"])
