from abe.faults.kind import Kind
from abe.model.faults import Fault


class Throttle(Kind):
    name = "throttle"
    meaning = "The whole network is slow."
    stored_as = "throttle"
    transports = ("script", "form")
    order = (20, 20)

    def describe(self, fault: Fault, requests: str) -> str:
        return f"slowed the network to {fault.profile}"
