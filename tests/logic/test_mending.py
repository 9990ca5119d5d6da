"""Which values a refused form gets next."""

from random import Random

import pytest

from abe.explore.complaints import Refusal
from abe.explore.forms import Filler
from abe.model.forms import Form
from abe.model.survey import Control, FormField, Survey


def field(name, **more):
    return Control(kind="field", selector=name, label=name, field=FormField(name=name, **more))


def values_after_refusals(control, complaint, stored=()):
    filler, form, values = Filler(Random(1), {}), Form((field("heading"), control), ()), []
    filler.learn(Survey(url="/", controls=list(stored)))
    filler.begin(form, "/")
    while filler.mend(form, Refusal(complaint, {control.selector: complaint})):
        values.append(filler.value_for(control))
    return values


@pytest.mark.parametrize(
    ("complaint", "placeholder", "passes"),
    [
        ("Use at least 40 characters.", "", lambda value: len(value) >= 40),
        ("No more than that: at most 4 characters.", "", lambda value: 0 < len(value) <= 4),
        ("Must be greater than 100.", "", lambda value: int(value) > 100),
        ("That is no e-mail address.", "", lambda value: "@" in value),
        ("Write it as DD.MM.YYYY.", "", lambda value: value.startswith("06.06.")),
        ("Wrong, e.g. {a}", "", lambda value: value == "{a}"),
        ("invalid", "1h 30m", lambda value: value == "1h 30m"),
    ],
)
def test_the_complaint_or_the_example_gives_the_next_value(complaint, placeholder, passes):
    assert passes(values_after_refusals(field("extra", placeholder=placeholder), complaint)[0])


@pytest.mark.parametrize(("name", "is_taken"), [("account", True), ("slug", False), ("fileName", False)])
def test_a_value_that_the_app_has_shown_is_tried_unless_it_names_a_record(name, is_taken):
    assert ("Fines" in values_after_refusals(field(name), "invalid", [field(name, value="Fines")])) == is_taken
