"""The odd values that ABE types. Anomaly ids depend on recognising them, so none may be taken out."""

LONG_TEXT = "Long text " * 300
UNCLOSED = "['\"<({"
NON_LATIN = "Ünï 测试 тест 🙂"
NO_SUCH_MONTH = "2024-13"
NO_SUCH_DAY = "2023-02-30"
NEGATIVE = "-1"
HUGE = "99999999999999999999"
NONSENSE = "nonsense"
_ALL = (UNCLOSED, NON_LATIN, NO_SUCH_MONTH, NO_SUCH_DAY, NEGATIVE, HUGE, NONSENSE)


def is_odd(value: str) -> bool:
    return value in _ALL or value.startswith(LONG_TEXT[:20])
