"""Markdown as HTML. A page's text is in it, so no link, picture or HTML of its own gets through."""

from markdown_it import MarkdownIt
from markupsafe import Markup

from abe.report.templating import inlined, templates

_WHOLE = MarkdownIt("commonmark", {"html": False}).enable("table").disable(["link", "image", "autolink", "reference"])
_CODE_ONLY = MarkdownIt("zero").enable("backticks")


def page_of(text: str, title: str) -> str:
    template = templates().get_template("report.html")
    return template.render(title=title, body=Markup(_WHOLE.render(text)), style=inlined("base.css"))


def with_code(sentence: str) -> Markup:
    """One of ABE's own, which may name a setting or a keyword between backticks."""
    return Markup(_CODE_ONLY.renderInline(sentence))
