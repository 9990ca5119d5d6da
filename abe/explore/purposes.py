"""What a control or a form seems to be for. Words and icons only decide when it is tried, not whether."""

import re
from collections.abc import Collection

from abe.explore.kinds import is_a_view
from abe.explore.tasks import Doubt, Purpose
from abe.model import call_words as words
from abe.model.forms import Form, backs_out, field_of, seems_to_commit, seems_to_open_a_menu, seems_to_open_a_task
from abe.model.survey import Control
from abe.runtime.safety import deletes

_HELP = words.any_word(r"help|guide|faq|manual|legal|terms|privacy|licen[sc]es?|shortcuts|ayuda|hilfe|aide", "帮助")
_FILTERS = words.any_word(r"search|filter\w*|find|query|^q$|sort|buscar|such\w+|recherche\w*|поиск", "搜索|検索")
_EDITS = words.any_word(r"edit|rename|pencil|editar|bearbeiten|modifier", "编辑|編集|✎")
_NEW = words.any_word(r"new|create|nuev[oa]|neue?[rs]?|nouve(au|lle)", "新")
_UNDOES = words.any_word(r"undo|redo|discard|revert|deshacer|rückgängig")
_EMPTIES_A_FIELD = re.compile(r"clear( (value|input|field|search|filters?|selection))?", re.IGNORECASE)
_LONGEST_COMMAND = 40  # A longer text is a record's.


def of_a_pointer(control: Control) -> Purpose:
    if control.kind == "scroll" or control.in_toolbar or is_help(control) or filters(control):
        return Purpose.LAST
    if control.kind == "dblclick":
        return Purpose.OTHER if control.is_button or control.furniture else Purpose.CHANGE
    if control.is_tab:
        return Purpose.FIND
    if control.kind not in ("click", "link"):
        return Purpose.OTHER
    if _is_a_command(control) and (backs_out(control) or _UNDOES.search(control.label)) and not control.submits:
        return Purpose.LAST
    if deletes(control):
        return Purpose.LAST if _EMPTIES_A_FIELD.fullmatch(control.label) else Purpose.DELETE
    if opening := of_an_opener(control):
        return opening
    if acts_at_once(control) or seems_to_open_a_menu(control):
        return Purpose.USE
    return Purpose.OPEN if control.in_row and not control.is_button else Purpose.OTHER


def of_an_opener(control: Control) -> Purpose | None:
    # Where the words of a link or a row say nothing, a class such as "edit" is too weak a hint.
    if not control.is_button and re.search(r"\w\w", control.label):
        control = control.model_copy(update={"hints": ""})
    # A choice in a dialog may explain itself at length.
    if not (seems_to_open_a_task(control) or (control.in_dialog and _NEW.match(control.label))):
        return None
    return Purpose.CHANGE if _EDITS.search(f"{control.label} {words.spaced(control.hints)}") else Purpose.CREATE


def of_a_form(form: Form, typed: Collection[str | None]) -> Purpose:
    """`typed` are the fields that ABE has filled in on the way."""
    main = form.buttons[0] if form.buttons else None
    if main and deletes(main):
        return Purpose.DELETE
    asks = form.texts and all(field_of(each).type == "search" or filters(each) for each in form.texts)
    if main and (filters(main) or main.method.lower() == "get") and not words.CREATES.search(main.label):
        return Purpose.LAST
    if asks and not (main and len(form.fields) > 1 and seems_to_commit(main) > 1):
        return Purpose.LAST
    if not form.texts:
        return Purpose.USE if main and (main.submits or ends_a_form(main) or acts_at_once(main)) else Purpose.LAST
    return Purpose.CHANGE if field_of(form.texts[0]).value and form.texts[0].selector not in typed else Purpose.CREATE


def acts_at_once(control: Control) -> bool:
    """A switch, a button that posts, or one whose words say that it changes something."""
    if words.ASKS.match(control.label) or re.search(r"(?i)\btoggle\b", control.label):
        return False  # A toggle that says so mostly folds a part of the screen.
    says_so = _is_a_command(control) and (words.says_change(control.label) or seems_to_commit(control) > 1)
    return control.is_switch or control.method.lower() not in ("", "get", "dialog") or bool(says_so)


def ends_a_form(button: Control) -> bool:
    return bool(seems_to_commit(button) or (_is_a_command(button) and words.CREATES.match(button.label)))


def doubt_about(control: Control, *, seems_to_save: bool) -> Doubt:
    if control.kind == "hover":
        return Doubt.HOVER
    if seems_to_save and (_NEW.match(control.label) or _EDITS.match(control.label)):
        return Doubt.NONE
    if seems_to_save and (words.says_change(control.label) or control.submits):
        return Doubt.WORDS
    if seems_to_save:
        return Doubt.ICON
    return Doubt.BUTTON if control.is_button or control.is_option else Doubt.PLAIN


def only_leads_on(link: Control, address: list[str]) -> bool:
    """So that opening its address is the same as following it. "Archive" may do more."""
    leads_to_a_form = bool(address) and is_a_view(address[-1])
    return not (link.method or link.frame or deletes(link)) and (leads_to_a_form or not words.says_change(link.label))


def is_new(label: str) -> bool:
    return bool(_NEW.match(label))


def is_help(control: Control) -> bool:
    return _is_a_command(control) and bool(_HELP.search(control.label))


def _is_a_command(control: Control) -> bool:
    return len(control.label) < _LONGEST_COMMAND and (control.is_button or len(control.label.split()) <= 4)


def filters(control: Control) -> bool:
    field = field_of(control)
    names = (control.label, field.name, field.placeholder)
    return bool(control.field or _is_a_command(control)) and any(_FILTERS.search(words.spaced(each)) for each in names)
