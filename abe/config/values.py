"""Single values of the settings, read the ways people type them. No message here repeats a value: it may be secret."""

import re
import unicodedata
from collections.abc import Callable, Mapping
from typing import Annotated, Any, Literal, get_args

from pydantic import AfterValidator, AnyHttpUrl, BeforeValidator, StringConstraints, ValidationError

from abe.faults import COLUMNS, KINDS
from abe.model.anomalies import AnomalyType, FailOn, Severity
from abe.model.endpoints import origin
from abe.model.faults import ProfileName
from abe.model.summary import Writes

# For the JSON Schema only: editors must not underline `${NAME}` where a number or a choice is expected.
Variable = Annotated[str, StringConstraints(pattern=r"\$\{.+\}")]
_DURATION = r"^\s*(-?\d+(?:\.\d+)?)\s*(ms|s|secs?|seconds?|m|mins?|minutes?|h)\s*$"
_QUOTES = "\"'`“”‘’"
_BETWEEN_GLOBS = re.compile(rf",(?:\s+|$|(?=[*/{_QUOTES}]|https?:|[A-Z]+ /))(?![^{{}}]*\}})")
_Duration = Annotated[str, StringConstraints(pattern=_DURATION)]


def squash(name: str) -> str:
    """What `slow-3g`, `Slow 3G` and `slow_3g` have in common."""
    return re.sub(r"[\W_]", "", unicodedata.normalize("NFKC", name)).casefold()


def normalise_url(text: str) -> str:
    """The address as Chromium writes it: with a scheme, a lower-case host and a path."""
    text = text.strip().removeprefix("<").removesuffix(">")
    if re.match(r"(https?:/*){2}(?<=/)", text, re.IGNORECASE):
        raise ValueError("has its scheme twice; keep one http:// or https://")
    if re.match(r"https?(:[^/\d]|:/[^/]|;?//|;/)", text, re.IGNORECASE):
        raise ValueError("has a mistyped scheme; start it with http:// or https://")
    if not re.match(r"[a-z][a-z\d+.-]*://", text, re.IGNORECASE):
        if re.match(r"/[^/]|/$|\.", text):
            raise ValueError("needs a host, as in http://localhost:3000")
        text = re.sub(r"^:?(?=\d{2,5}(/|$))", "localhost:", text.removeprefix("//"))
        text = ("https://" if re.match(r"[^/]*:443(/|$)", text) else "http://") + text
    try:
        url = AnyHttpUrl(text)
    except ValidationError as error:
        reason = error.errors()[0].get("ctx", {}).get("error", "the scheme is not http or https")
        raise ValueError(f"is not a web address ({reason}); write it like http://localhost:3000") from None
    # The URL standard lets a host hold marks that no name server knows.
    if not (url.host or "").startswith("[") and (mark := re.search(r"[^\w.~-]", url.host or "")):
        raise ValueError(f"has “{mark[0]}” in its host; a colon goes before the port, as in http://localhost:3000")
    return str(url)


def _without_login(url: str) -> str:
    parsed = AnyHttpUrl(url)
    if parsed.username or parsed.password:
        raise ValueError("cannot hold a login; put that in auth.basic")
    return url


def _choice(options: tuple[str, ...], synonyms: Mapping[str, str]) -> Callable[[object], str]:
    spellings = {**{squash(option): option for option in options}, **synonyms}

    def read(value: object) -> str:
        if (option := spellings.get(squash(str(value)))) is None:
            raise ValueError(f"is unknown; choose one of {', '.join(options)}")
        return option

    return read


def _number(value: object) -> object:
    if isinstance(value, bool):
        raise ValueError("must be a number")
    return value.strip() if isinstance(value, str) else value


def _duration(unit_ms: int) -> Callable[[object], object]:
    def read(value: object) -> object:
        if not isinstance(value, str) or not (found := re.match(_DURATION, value.lower())):
            return _number(value)
        milliseconds = 1 if found[2] == "ms" else {"s": 1000, "m": 60_000, "h": 3_600_000}[found[2][0]]
        return round(float(found[1]) * milliseconds / unit_ms, 3)

    return read


def _text(value: object) -> object:
    return str(value) if isinstance(value, int | float) and not isinstance(value, bool) else value


def _trimmed(value: object) -> object:
    return value.strip() if isinstance(value, str) else _text(value)


def as_list(value: object) -> object:
    """One item, or text with one item a line, in place of a list."""
    if isinstance(value, str):
        return [line.strip() for line in value.splitlines() if line.strip()]
    return [value] if isinstance(value, Mapping) else value


def _as_names(value: object) -> object:
    """Also with commas between them."""
    items = value if isinstance(value, list) else [value]
    return [name for item in items for name in re.split(r"[,\n]", str(item)) if name.strip()]


def _unquoted(value: object) -> object:
    """A glob that starts with a star needs quotes in YAML and in a shell, so people type them everywhere."""
    if not isinstance(value, str):
        return value
    found = re.fullmatch(rf"\s*[{_QUOTES}](.*)[{_QUOTES}]\s*", value)
    return found[1] if found else value


def _as_globs(value: object) -> object:
    """Also with commas between them. One in braces, or within a word, is a part of its glob."""
    items = as_list(value)
    if not isinstance(items, list):
        return items
    parts = (_BETWEEN_GLOBS.split(each) if isinstance(each, str) else [each] for each in items)
    return [_unquoted(part) for each in parts for part in each if part != "" or len(each) == 1]


def _one_glob(value: object) -> object:
    globs = _as_globs([_trimmed(value)])
    assert isinstance(globs, list)
    if len(globs) > 1:
        raise ValueError("holds several globs; give each its own entry")
    return globs[0] if globs else ""


def parse_slow_endpoint(text: str) -> dict[str, str]:
    """`GLOB=MS`, split at the last `=` because a glob may hold a query."""
    pattern, _, delay = str(_unquoted(text)).rpartition("=")
    if not pattern.strip() or not re.match(r"\s*-?\d", delay):
        raise ValueError("must be GLOB=MS, as in **/api/search**=3000")
    return {"pattern": pattern.strip(), "delayMs": delay.strip()}


def _reads(read: Callable[[Any], object], written_as: Any) -> BeforeValidator:
    return BeforeValidator(read, json_schema_input_type=written_as)


def many(item: Any) -> BeforeValidator:
    """Marks a list that may also be written as its only item."""
    return _reads(as_list, list[item] | item)


WHOLE = _reads(_number, int | Variable)
PERCENT = _reads(lambda value: _number(value.strip(" %") if isinstance(value, str) else value), float | str)
SECONDS = _reads(_duration(1000), float | _Duration | Variable)
MILLISECONDS = _reads(_duration(1), int | _Duration | Variable)

Switch = Annotated[bool, _reads(_trimmed, bool | Variable)]
# Typed into the app as it is, so never trimmed.
Verbatim = Annotated[str, _reads(_text, str | float | bool)]
Text = Annotated[str, StringConstraints(min_length=1), _reads(_trimmed, str)]
Texts = Annotated[list[Text], many(str)]
Glob = Annotated[str, StringConstraints(min_length=1), _reads(_one_glob, str)]
Globs = Annotated[list[Text], _reads(_as_globs, list[str] | str)]
Url = Annotated[Text, AfterValidator(normalise_url)]
UrlWithoutLogin = Annotated[Url, AfterValidator(_without_login)]
Origins = Annotated[list[Annotated[UrlWithoutLogin, AfterValidator(origin)]], many(str)]
Profile = Annotated[ProfileName, _reads(_choice(get_args(ProfileName), {"off": "none"}), ProfileName | Variable)]
Threshold = Annotated[FailOn, _reads(_choice(get_args(FailOn), {"none": "never", "off": "never"}), FailOn | Variable)]
WhichWrites = Annotated[Writes, _reads(_choice(get_args(Writes), {}), Writes | Variable)]
Level = Annotated[Severity, _reads(_choice(get_args(Severity), {}), Severity)]
_Language = Literal["python", "typescript"]
_LANGUAGE_SYNONYMS = {"py": "python", "pytest": "python", "ts": "typescript"}
Language = Annotated[_Language, _reads(_choice(get_args(_Language), _LANGUAGE_SYNONYMS), _Language)]
TypeName = Annotated[AnomalyType, _reads(_choice(get_args(AnomalyType), {}), AnomalyType)]
_KIND_NAMES = tuple(name for name in COLUMNS if name != "throttle")
_KIND_SYNONYMS = {
    squash(kind.stored_as): name for name, kind in KINDS.items() if name in _KIND_NAMES and kind.stored_as
}
FaultNames = Annotated[
    list[Annotated[str, _reads(_choice(_KIND_NAMES, _KIND_SYNONYMS), str | int)]],
    _reads(_as_names, list[str | int] | str | int),
]
Method = Annotated[str, _reads(_choice(("GET", "POST", "PUT", "PATCH", "DELETE"), {}), str)]
