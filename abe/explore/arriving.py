"""What the map learns from the screen that a step has led to."""

from abe.evidence.observations import Observation
from abe.explore.app_map import AppMap
from abe.explore.graph import Graph, action_key, screen_key
from abe.explore.routes import Route
from abe.model.endpoints import page_family
from abe.model.endpoints import route as path_of
from abe.model.events import StateDiscovered
from abe.model.forms import seems_to_open_a_task
from abe.model.made_up_values import typed_in, words_in
from abe.model.steps import Step, enters_data
from abe.model.survey import Survey
from abe.runtime.runtime import Runtime


def learn_screen(runtime: Runtime, app_map: AppMap, observation: Observation, screen: Survey) -> str:
    """Returns its key."""
    key, document = screen_key(screen), observation.document
    if screen.is_cut:
        runtime.warn(f"{page_family(screen.url)} is too large to be read whole, so only its start was tried.")
    for link in (each for each in screen.controls if each.href and words_in(each.label)):
        runtime.gate.records.learn_from_link(link.label, link.href)
    if not app_map.screens and screen.is_blank:
        app_map.first_trouble = f"{screen.url} stayed empty. See that the app's scripts load and run"
    elif key not in app_map.screens and not (document and document.status >= 400):
        app_map.screens.add(key)
        app_map.kinds.learn(screen)
        app_map.kinds.record_names = app_map.names.learn(screen).listed
        runtime.emit(StateDiscovered(state_id=f"state_{key}", url=screen.url, title=screen.title))
    return key


def learn_own_pages(app_map: AppMap, observation: Observation, screen: Survey, way: Route) -> None:
    """A record's page is where a link with its name leads, and where its form has led."""
    pages = {each.href: words_in(each.label) for each in screen.controls if each.kind == "link"}
    if any(each.succeeded for each in observation.writes) and path_of(screen.url) not in app_map.opened:
        pages[screen.url] = typed_in(way.short)
    app_map.opened.add(path_of(screen.url))
    for url, words in pages.items():
        if words and path_of(url) != page_family(url):
            app_map.own_pages.setdefault(path_of(url), tuple(words))


def learn_move(graph: Graph, observation: Observation, earlier: Survey | None, way: Route, key: str) -> None:
    step, screens = observation.step, way.screens
    control = next((each for each in (earlier.controls if earlier else ()) if each.selector == step.selector), None)
    stayed = observation.url == observation.url_before and not (observation.loaded or observation.writes)
    only_moves = control and not (control.in_row or control.submits or seems_to_open_a_task(control))
    if observation.on_link and observation.url != observation.url_before and not observation.loaded:
        graph.link_page(step, Step.navigate(observation.url))
    if control and only_moves and stayed and any(screens[-2:-1]) and not enters_data(step):
        graph.link(screens[-2], action_key(control), step, key)
