"""Takes out of a step what belongs to one run, and puts it back: hosts, secrets, made-up words and ids."""

import re
from collections.abc import Mapping
from urllib.parse import quote, urlsplit

from abe.model.endpoints import origin
from abe.model.stand_ins import HIDDEN, filled
from abe.model.steps import Step, changed_texts
from abe.model.stored_map import PLACEHOLDER
from abe.redaction import named_secrets
from abe.runtime.runtime import Runtime


class Placeholders:
    def __init__(self, runtime: Runtime) -> None:
        settings, address = runtime.settings, runtime.address
        others = [each for each in (*settings.app_origins, *settings.allow.origins) if each != address.user_origin]
        self._others = {f"origin{number}": each for number, each in enumerate(others, 2)}
        self._runtime, self._secrets = runtime, named_secrets(settings)

    def stored(self, step: Step) -> Step | None:
        """None if it cannot be done again without a token that the app has made, or on an origin with no name."""
        step = changed_texts(self._runtime.redactor.model(step), self._without_hosts)
        url = step.url and step.url.removeprefix("{{origin}}")
        is_lost = any(HIDDEN in (each or "") for each in (url, step.selector, step.frame, step.value, step.to))
        return None if is_lost or (url and origin(url) != "://") else step.model_copy(update={"url": url})

    def stored_text(self, text: str) -> str:
        return self._without_hosts(self._runtime.redactor.text(text))

    def live(self, step: Step, values: Mapping[str, str]) -> Step:
        step = changed_texts(step, lambda text: self.live_text(text, values))
        is_a_path = step.url and step.url.startswith("/")
        return step.model_copy(update={"url": f"{self._runtime.address.origin}{step.url}"}) if is_a_path else step

    def live_text(self, text: str, values: Mapping[str, str] | None = None) -> str:
        home = self._runtime.address.origin
        known = {**(values or {}), **self._others, "origin": home, "host": urlsplit(home).netloc}
        return filled(PLACEHOLDER.sub(lambda found: known.get(found[1], found[0]), text), self._secrets)

    def _without_hosts(self, text: str) -> str:
        address = self._runtime.address
        for name, written in (("origin", address.user_origin), *self._others.items()):
            text = re.sub(re.escape(written) + r"(?![\w.:-])", f"{{{{{name}}}}}", text)
        # A service's name, such as `app`, may as well be a word.
        for host in {urlsplit(each).netloc for each in (address.origin, address.user_origin)}:
            text = text.replace(host, "{{host}}").replace(quote(host), "{{host}}") if re.search("[.:]", host) else text
        return text
