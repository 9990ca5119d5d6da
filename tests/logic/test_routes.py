from abe.evidence.observations import Observation
from abe.explore.routes import Route
from abe.model.steps import Step

HOME = Step.navigate("http://app/")


def walk(*moves):
    route = Route()
    for step, screen in [(HOME, "home"), *moves]:
        route = route.then(step).arrived(Observation(step, 0, url=HOME.url, url_before=HOME.url), screen)
    return route


def click(selector):
    return Step(action_type="click", selector=selector)


def test_a_detour_is_left_out_of_the_short_route():
    route = walk((click("#open"), "menu"), (click("#close"), "home"))
    assert (route.short, len(route.trail)) == ((HOME,), 3)


def test_a_choice_from_a_list_is_no_detour():
    assert len(walk((click("#open"), "list"), (click('li[role="option"]'), "home")).short) == 3
