"""The two actions, the settings and the manual say the same."""

import re

import yaml

from abe.ci import inputs, runner
from abe.config.settings import Settings
from tests.kit import ROOT


def test_recipes_can_pull_their_service_and_name_actions_as_the_workflows_do():
    manual = "".join((ROOT / "docs" / name).read_text() for name in ("ci.md", "map.md"))
    recipes = [yaml.safe_load(block) for block in re.findall(r"```yaml\n(.*?)```", manual, re.DOTALL)]
    served = [job for recipe in recipes if "jobs" in recipe for job in recipe["jobs"].values() if "services" in job]
    assert {(job["needs"], job["permissions"]["packages"]) for job in served} == {("build", "read")}
    text = manual + "".join(path.read_text() for path in (ROOT / ".github" / "workflows").iterdir())
    assert len(set(re.findall(r"actions/checkout@\w+", text))) == 1
    assert "repo.fork" not in text  # It is also true for the own branches of a repository that is a fork.


def test_action_settings_and_manual_are_in_step():
    declared = yaml.safe_load((ROOT / "action.yml").read_text())
    assert set(declared["inputs"]) == {*inputs.SETTINGS, *inputs.JOURNEYS, *inputs.OTHERS, *inputs.OF_THE_JOB}
    assert tuple(declared["outputs"]) == runner.OUTPUTS
    assert not any("default" in declared["inputs"][name] for name in inputs.SETTINGS)
    assert "matrix" in declared["inputs"]["comment-key"]["default"]
    schema = Settings.model_json_schema(by_alias=True)
    keys = {
        key
        for section in (schema, *schema["$defs"].values())
        if section["title"] != "Step"
        for key in section["properties"]
    }
    assert {key for path in inputs.SETTINGS.values() for key in path} <= keys
    ci, settings = (ROOT / "docs" / "ci.md").read_text(), (ROOT / "docs" / "settings.md").read_text()
    assert [name for name in (*declared["inputs"], *declared["outputs"]) if f"`{name}`" not in ci] == []
    assert [key for key in keys if not re.search(rf"\b{key}\b", settings)] == []


def test_both_actions_have_the_same_inputs_and_outputs():
    container, composite = (yaml.safe_load((ROOT / name).read_text()) for name in ("action.yml", "runner/action.yml"))
    for declared in (container, composite):
        del declared["inputs"]["url"]["description"]
    assert composite["inputs"] == container["inputs"]
    assert composite["outputs"] == {
        name: output | {"value": f"${{{{ steps.publish.outputs.{name} }}}}"}
        for name, output in container["outputs"].items()
    }
