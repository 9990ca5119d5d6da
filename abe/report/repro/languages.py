"""Writes a test's description in one language. The words of each are the macros of its template."""

import json
import re
from collections.abc import Callable
from dataclasses import dataclass

from pydantic.alias_generators import to_camel

from abe.model.endpoints import origin
from abe.model.report import Observed, Report, Reproduction
from abe.report.repro.description import Description
from abe.report.repro.lines import Line, Name
from abe.report.repro.telling import words_of_trouble
from abe.report.templating import templates
from abe.report.wording import replay_command


def _in_javascript(text: str) -> str:
    if text.isprintable() and '"' in text:
        return repr(text)  # with fewer backslashes, and the same in both languages
    return json.dumps(text, ensure_ascii=not text.isprintable())


def _in_python(text: str) -> str:
    return _in_javascript(text) if text.isprintable() else repr(text)


@dataclass(frozen=True)
class Language:
    file_name: str
    quote: Callable[[str], str]
    spell: Callable[[str], str]
    variable: str  # reads the environment

    def render(self, description: Description, report: Report) -> str:
        reproduction = report.reproduction
        writer = _Writer(self, reproduction)
        login, body = (
            re.sub(r"\n{3,}", "\n\n", "\n".join(map(writer.write, each))).strip()
            for each in (description.login, description.test)
        )
        return (
            templates()
            .get_template(f"{self.file_name}.jinja")
            .render(
                login=login,
                body=body,
                uses=writer.used,
                skips_time=description.skips_time,
                id=report.anomaly.id,
                type=report.anomaly.type,
                replay=replay_command(report.anomaly.id),
                bug=self.quote(report.anomaly.description),
                home=self.quote(origin(report.environment.target_url)),
                trouble=list(map(self.quote, words_of_trouble(reproduction.observed or Observed()))),
                viewport=reproduction.viewport,
                device=reproduction.device and self.quote(reproduction.device),
                needs_state=reproduction.needs_login and not reproduction.login_steps,
                variables=sorted(writer.variables),
            )
        )


class _Writer:
    def __init__(self, language: Language, reproduction: Reproduction) -> None:
        self.used: set[str] = set()
        self.variables: set[str] = set()
        self._language = language
        self._taps = not (reproduction.device or "Desktop").startswith("Desktop")
        self._macros = templates().get_template(f"{language.file_name}.lines.jinja").module
        # `${NAME}` is read from the environment only for the run's own secrets: a page can write it too.
        names = [name for name in reproduction.secret_names if re.fullmatch(r"\w+", name, re.ASCII)]
        self._secret = re.compile(rf"\$\{{({'|'.join(names) or '(?!)'})\}}")

    def write(self, line: Line) -> str:
        self.used.add(line.name)
        values = {name: self._value(value) for name, value in line.values.items()}
        return str(getattr(self._macros, "tap" if self._taps and line.name == "click" else line.name)(**values)).strip()

    def _value(self, value: object) -> object:
        if isinstance(value, Line):
            return self.write(value)
        if isinstance(value, Name):
            return self._language.spell(value.words)
        if isinstance(value, str):
            return self._literal(value)
        if isinstance(value, dict):
            return "{" + ", ".join(f"{self._value(key)}: {self._value(each)}" for key, each in value.items()) + "}"
        return [self._value(each) for each in value] if isinstance(value, list) else value

    def _literal(self, text: str) -> str:
        parts, language = self._secret.split(text), self._language
        self.variables.update(parts[1::2])
        pieces = [
            language.variable % part if index % 2 else part and language.quote(part) for index, part in enumerate(parts)
        ]
        return " + ".join(filter(None, pieces)) or '""'


LANGUAGES = {
    "python": Language("test_repro.py", _in_python, str, 'os.environ["%s"]'),
    "typescript": Language("repro.spec.ts", _in_javascript, to_camel, 'variable("%s")'),
}
