"""What ABE saw of one finding, and the lines that several assertions make of that."""

import re

from abe.faults import kind_of
from abe.model.anomalies import Symptom
from abe.model.endpoints import origin
from abe.model.report import Observed, Report
from abe.model.steps import Step
from abe.report.repro import faults
from abe.report.repro.conditions import PATIENCE_SECONDS, SETTLE_MS
from abe.report.repro.lines import Line, address_of, line, settle
from abe.report.repro.steps import action, url_of


class Seen:
    def __init__(self, report: Report, symptom: Symptom) -> None:
        self.symptom, self.type, self.severity = symptom, report.anomaly.type, report.anomaly.severity
        self.journey, self.faults = report.reproduction.journey, report.reproduction.faults
        self.observed = report.reproduction.observed or Observed()
        self.home = origin(report.environment.target_url)
        held = max((faults.effect_of(each).hold_ms for each in self.faults), default=0)
        self.wait_ms = max(held, self.observed.settled_ms) + 2 * SETTLE_MS
        self.seconds = round(self.wait_ms / 1000) + PATIENCE_SECONDS
        # What ABE has hidden is on screen all the same.
        self.texts = [text for text in symptom.texts if "[redacted" not in text]

    @property
    def usual(self) -> list[Line] | None:
        """Notes what tells of nothing: the screen before the fault, and what ABE saw come with the bug."""
        signs = self.observed.signs
        if signs is None or any("[redacted" in sign or "${" in sign for sign in signs):
            return None
        signs = list(dict.fromkeys(re.sub(r"\d+", "0", sign) for sign in signs))
        return [*self.healthy_load, line("note_usual", signs=signs)]

    @property
    def healthy_load(self) -> list[Line]:
        """Where the last step opens a page, no screen before it tells what is usual there."""
        last = self.journey[-1]
        is_load = last.action_type == "navigate" and not any(map(faults.closes_a_socket, self.faults))
        return [action(last, self.home), settle(2 * SETTLE_MS)] if is_load else []

    @property
    def sent_text(self) -> str | None:
        """The last thing typed that is no secret, if the request carries the typing."""
        values = [step.value or "" for step in self.journey if step.action_type == "fill"]
        typed = [value for value in values if len(value) >= 3 and "${" not in value and "[redacted" not in value]
        return typed[-1] if typed and self.observed.sends_typing else None

    @property
    def is_of_a_message(self) -> bool:
        return faults.is_of_a_socket(self.symptom.endpoint)

    @property
    def keeps_sockets_down(self) -> bool:
        return any(kind_of(each).cuts_sockets for each in self.faults)

    def aim(self, endpoint: str | None = None) -> dict[str, object]:
        """By default at the symptom's requests."""
        endpoint = endpoint or self.symptom.endpoint or ""
        return {"address": address_of(endpoint), "aimed": faults.is_request(endpoint, self.observed)}

    @property
    def count_requests(self) -> Line:
        if not self.is_of_a_message:
            return line("count_requests", **self.aim())
        return line("count_messages", **faults.messages_of(self.symptom.endpoint), polls=self.observed.socket_polls)

    @property
    def lift_faults(self) -> Line:
        return line("lift_faults", on_sockets=any(map(faults.is_in_the_page, self.faults)))

    @property
    def again(self) -> list[Line]:
        """The last step, with the typing that leads up to it."""
        start = len(self.journey) - 1
        while start and self.journey[start - 1].action_type == "fill":
            start -= 1
        return [self.attempt(step) for step in self.journey[start:]]

    def attempt(self, step: Step) -> Line:
        return line("attempt", statement=action(step, self.home))

    def copies_afresh(self, text: str) -> Line | None:
        """How often the page shows it in a new tab, which tells what the server has."""
        url = self.observed.fresh_url
        if not url or "[redacted" in url + text:
            return None
        return line("copies_afresh", url=url_of(url, self.home), text=text)
