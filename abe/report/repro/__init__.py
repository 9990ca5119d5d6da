"""A finding's test, in Python and in TypeScript: it fails while the bug is there, and passes once it is fixed."""

from abe.model.report import Report
from abe.report.repro.description import describe
from abe.report.repro.languages import LANGUAGES

FILE_NAMES = {name: language.file_name for name, language in LANGUAGES.items()}


def render(report: Report, language: str) -> str:
    return LANGUAGES[language].render(describe(report), report)
