"""What to type: a valid value for a field, and odd ones."""

import random
import re
from collections.abc import Iterator, Mapping
from datetime import date

from abe.explore.regex_samples import sample_matching
from abe.model import made_up_values
from abe.model.odd_values import HUGE, LONG_TEXT, NEGATIVE, NO_SUCH_DAY, NO_SUCH_MONTH, NON_LATIN, NONSENSE, UNCLOSED
from abe.model.survey import Control, FormField

_NUMBER = r"amount|price|qty|quantity|\bcount|number|total|\bage\b|cantidad|precio|importe|betrag|menge|montant"
_DATE = r"(?<!up)date|\btime\b|\bday\b|birth|period|fecha|datum|yyyy"
_DATE_FORMAT = re.compile(r"([^\W\d])\1+(?P<sign>[./-])([^\W\d])\3+(?P=sign)([^\W\d])\4+")
_BY_HINT = (
    (r"e-?mail|e-?post|correo|courriel|sähköposti|почт|メール|邮箱|이메일", "{word}@example.com"),
    (r"\burl\b|website|homepage", "https://example.com/{word}"),
    (r"phone|\btel\b|mobile|tel[ée]fo|puhelin|телефон|電話|电话|전화", "2025550143"),
    (r"card.?n|cc-number", "4242424242424242"),
    (r"cvc|cvv|cc-csc", "123"),
    (r"expir|cc-exp|mm ?/ ?yy", "12/39"),
    (r"zip|postal|post.?code|plz", "10115"),
    (r"colou?r|farbe|couleur|\bhex\b", "#336699"),
    (r"\byear\b", "{year}"),
    (_DATE, "{year}-06-15"),
    (_NUMBER, "2"),
    (r"user.?name|login|slug|handle", "{word}{year}"),
    (r"(?<!full )(?<!your )name|\b(key|id|code|tag|branch|path)\b", "{word}"),  # These often take no space.
)
_EXAMPLE = re.compile(
    r"""(?:e\.g\.|eg:|example|such as|like|z\. ?B\.|p\. ?ej\.)[\s,:]*["'“‘`]?([^\s"'”’`,)]{2,40})""", re.I
)
_LEAST_LENGTH = re.compile(r"(?:least|min\w*|more than|longer than)\D{0,12}(\d{1,3}) char", re.IGNORECASE)
_MOST_LENGTH = re.compile(r"(?:most|max\w*|exceed|less than|fewer than|up to)\D{0,12}(\d{1,2}) char", re.IGNORECASE)
_BOUND = re.compile(r"(?:least|min\w*|greater than|more than|between|>=?)\D{0,14}(\d{1,9})", re.IGNORECASE)
_BY_TYPE = {
    "email": "{word}@example.com",
    "url": "https://example.com/{word}",
    "tel": "2025550143",
    "password": "Tr1cky-{word}-Pass!",
    "date": "{year}-06-15",
    "datetime-local": "{year}-06-15T10:30",
    "month": "{year}-06",
    "week": "{year}-W24",
    "time": "10:30",
    "color": "#336699",
}


def _hints(control: Control, field: FormField) -> str:
    text = " ".join((control.label, field.name, field.id, field.placeholder, field.autocomplete))
    return text.replace("_", " ").lower()


def given_value(control: Control, given: Mapping[str, str]) -> str | None:
    field = control.field or FormField()
    names = {name.casefold() for name in (field.name, field.id, control.label, field.placeholder) if name}
    return next((value for key, value in given.items() if key == field.given or key.casefold() in names), None)


def valid_value(control: Control, seed: float, template: str | None = None) -> str:
    """`template` is one of `other_templates`, for a field whose first value was refused."""
    field = control.field or FormField()
    hints = _hints(control, field)
    if template == "" or (template is None and field.type in ("number", "range")):
        return "" if template == "" else _valid_number(field)
    is_first, template = template is None, template or first_template(control)
    # Two fields get the same e-mail address or password, as "repeat it" asks.
    kind = "email" if "@" in template else "password" if field.type == "password" else control.selector
    word = made_up_values.word(random.Random(f"{seed} {kind}"))
    value = template.format(word=word, year=date.today().year + (("birth" in hints and -30) or 1))
    if field.type in ("date", "datetime-local", "month", "week", "time"):
        return min(max(value, field.min), field.max or "~")
    if field.options and is_first:
        value = field.options[0]
    if len(value) > (field.max_length or len(value)):
        value = value.lstrip("#+")  # Such a field has its sign printed before it.
    value = value.ljust(min(field.min_length, len(LONG_TEXT)), "1" if value.isdigit() else "x")[: field.max_length]
    if field.pattern and not _fits(field.pattern, value):
        fitting = (field.placeholder, sample_matching(field.pattern, field.min_length))
        return next((each for each in fitting if each and _fits(field.pattern, each)), value)
    return value


def first_template(control: Control) -> str:
    field = control.field or FormField()
    hints = _hints(control, field)
    template = _BY_TYPE.get(field.type) or _stated_date(hints) or _hinted(hints)
    if field.inputmode in ("numeric", "decimal") and not (template or "").isdigit():
        return "2"
    is_long = field.type in ("textarea", "editor")
    is_data = is_long and (field.is_code or re.search(r"(?i)json", f"{control.hints} {control.label}"))
    return template or ('{{"{word}": 1}}' if is_data else "Sample {word}")


def other_templates(control: Control, complaint: str, shown: str) -> Iterator[str]:
    """The likeliest to pass first. `shown` is a value that the app itself had in such a field."""
    field = control.field or FormField()
    example = _EXAMPLE.search(f"{complaint} {field.placeholder}")
    yield from [_literal(example[1].rstrip("."))] if example else ()
    if least := _LEAST_LENGTH.search(complaint):
        yield "{word}" + "x" * int(least[1])
    elif most := _MOST_LENGTH.search(complaint):
        yield f"{{word:.{most[1]}}}"
    elif bound := _BOUND.search(complaint):
        yield str(int(bound[1]) + 1)
    # The field's own name is in many a complaint, and its hint has been taken already.
    rest = complaint.lower().replace(control.label.lower() or "\0", "")
    yield from filter(None, [_stated_date(rest), _hinted(rest)])
    # Such as `#c320f6` or `1h 30m`. A sentence is no example.
    if field.placeholder and all(re.search(r"[^\w.…]|\d", each) for each in field.placeholder.split()):
        yield _literal(field.placeholder)
    if field.type not in ("number", "range"):
        yield "{word}"
    yield from [_literal(shown)] if shown else ()
    yield from [] if field.required else [""]
    yield "2"


def _hinted(hints: str) -> str | None:
    return next((text for hint, text in _BY_HINT if re.search(hint, hints)), None)


def _literal(text: str) -> str:
    return text.replace("{", "{{").replace("}", "}}")


def harmless_addition(field: FormField, seed: float) -> str:
    """Prose takes one more word. Whatever else a document is written in, it takes an empty line."""
    is_prose = not field.is_code and len(re.findall(r"[^\W\d]|\s", field.value)) > 0.9 * len(field.value)
    return f" {made_up_values.word(random.Random(seed))}" if is_prose else "\n"


def _stated_date(hints: str) -> str | None:
    """From a format such as DD/MM/YYYY or TT.MM.JJJJ, whatever its letters."""
    stated = _DATE_FORMAT.search(hints)
    parts = re.split(r"[./-]", stated[0]) if stated else []
    if not stated or sorted(map(len, parts)) != [2, 2, 4]:
        return None
    return stated["sign"].join("{year}" if len(part) == 4 else "06" for part in parts)  # right as day and as month


def _number(text: str) -> float | None:
    return float(text) if re.fullmatch(r"-?\d{1,15}(\.\d+)?", text) else None


def _valid_number(field: FormField) -> str:
    low, high, step = _number(field.min), _number(field.max), _number(field.step) or 1
    base = low or 0
    value = base + step * max(round((2 - base) / step), 0 if low else 1)
    return f"{value if high is None or value <= high else high if low is None else low:.10g}"


def _fits(pattern: str, value: str) -> bool:
    # A page's pattern can backtrack without end, so only short values meet it.
    if len(value) > 24:
        return not re.search(r"[+*}]\)[+*{]", pattern) and _matches(pattern, value[:200])
    return _matches(pattern, value)


def _matches(pattern: str, value: str) -> bool:
    try:
        return re.fullmatch(pattern.replace(r"\p{L}", r"\w"), value) is not None
    except (re.error, RecursionError, OverflowError):
        return True


def odd_values(control: Control, validated: bool) -> list[str]:
    """The likeliest to hurt first. `validated` leaves out what the browser itself would not let through."""
    field = control.field or FormField()
    hints = _hints(control, field)
    numbers = ["0", NEGATIVE, HUGE, "0.001"]
    dates = [NO_SUCH_MONTH, NO_SUCH_DAY]
    texts = [UNCLOSED, LONG_TEXT, NON_LATIN]
    if field.type in ("number", "range"):
        low, high = _number(field.min), _number(field.max)
        values = [*(each for each in (field.min, field.max) if _number(each) is not None), *numbers]
        if validated:
            values = [each for each in values if each and (low is None or float(each) >= low)]
            values = [
                each for each in values if (high is None or float(each) <= high) and (field.step or "." not in each)
            ]
        values = ["", *filter(None, values)]
    elif field.type == "date":
        values = ["", field.min or "0001-01-01", field.max or "9999-12-31"]
    elif field.type in ("datetime-local", "month", "week", "time", "color"):
        values = [""]
    elif validated and field.type in ("email", "url"):
        values = ["", "o'hara+{x@example.com" if field.type == "email" else "https://example.com/%['("]
    elif re.search(_DATE, hints):
        values = [dates[0], "", dates[1], *texts, NEGATIVE]
    elif re.search(_NUMBER, hints) or field.inputmode in ("numeric", "decimal"):
        values = ["", *numbers[:3], *texts]
    else:
        values = ["", *texts, numbers[1], dates[1], numbers[2]]
    values = [value[: field.max_length] for value in values]
    if validated:
        values = [
            each for each in values if (not field.pattern or _fits(field.pattern, each) if each else not field.required)
        ]
    return list(dict.fromkeys(values))


def odd_parameters(usual: str) -> list[str]:
    """For a query parameter that the app's own link sets to `usual`."""
    if re.fullmatch(r"-?\d+", usual):
        return [NONSENSE, NEGATIVE, HUGE, "0", ""]
    return [NO_SUCH_DAY, NONSENSE, ""] if re.match(r"\d{4}-\d", usual) else [NONSENSE, UNCLOSED, ""]


def file_name(field: FormField) -> str:
    if extension := re.search(r"(?:^|[,\s])(\.\w{1,8})", field.accept):
        return f"sample{extension[1]}"
    kinds = (("image", "png"), ("json", "json"), ("csv", "csv"), ("pdf", "pdf"))
    return "sample." + next((extension for kind, extension in kinds if kind in field.accept), "txt")
