"""What ABE leaves alone: logging out, changing its own login, deleting accounts or data in bulk.

A control is judged by its words, icon and target. Whatever it says, its request and its question are judged again.
"""

import re
from functools import lru_cache
from urllib.parse import unquote, urlsplit

from abe.browser.rules import EXCLUDED
from abe.config.settings import Settings
from abe.model.call_words import DELETES, any_word, spaced
from abe.model.calls import Call
from abe.model.endpoints import API_PREFIX, fold_path
from abe.model.forms import Form, backs_out
from abe.model.made_up_values import without_words
from abe.model.patterns import matches, matches_narrowly
from abe.model.survey import Control, Survey

LOGS_OUT = "would log out"
CHANGES_PASSWORD = "would change or try a password"
LOCKS_OUT = "would change the name or rights that ABE logs in with"
DESTROYS = "would delete an account or data in bulk"
ACTS_ON_MANY = "would act on many records at once"
_MANY = 8


_LOGOUT = any_word(
    r"log ?(me )?(out|off)|sign ?(out|off)|end session|cerrar (la )?sesi[oó]n|salir|desconectar(se)?|abmeld\w+"
    r"|ausloggen|(se )?d[ée]connex?\w+|esci|disconnetti|sair|terminar sess[aã]o|uitloggen|afmelden|logga ut"
    r"|logg? u[dt]|wyloguj|odhl[aá]sit|kirjaudu ulos|kijelentkez\w+|[cç][ıi]k[ıi][sş]|keluar|đăng xuất"
    r"|deconectare|αποσύνδεση|выйти|выход|вийти|right from bracket|box arrow right|power off|exit to app",
    "退出|登出|注销|ログアウト|サインアウト|로그아웃|تسجيل الخروج|התנתק|ออกจากระบบ|लॉग आउट",
)
# A question tells what will happen. On a control, such words only name a list.
_DELETED = any_word(
    r"delet\w+|remov\w+|destroy\w+|eras\w+|wiped|borrad\w+|effac[ée]\w*|exclu[ií]d\w+|apagad\w+"
    r"|rader\w+|slette\w+|smaz[áa]n\w*|silin\w+|dihapus"
)
_EVERYTHING = any_word(
    r"all|every\w*|bulk|selected|entire|data|database|accounts?|users?|profile|workspace|organi[sz]ation|team|tenant"
    r"|tod[oa]s?|cuenta|datos|tou(t|s|tes)|compte|donn[ée]es|alles?|sämtliche\w?|(benutzer)?konto|daten|tutt[oie]|conta|tudo|dados"
    r"|wszystk\w+|all[at]|kontot?|kontoen|t[üu]m\w*|hesab\w*|semua|akun|tilin?|tilisi|kaikki|[úu][čc]et|v[šs]e(chn\w+)?"
    r"|fi[óo]k\w*|[öo]sszes|contul|toate|tài khoản|tất cả|λογαριασμ\w+|όλ\w\w?"
    r"|вс[её]|[ув]с[іе]|акк?аунт\w*|уч[её]тную|обліковий|данные",
    "全部|所有|账户|账号|帳戶|すべて|全て|アカウント|모두|전체|계정|الكل|حساب|חשבון|הכו?ל|บัญชี|ทั้งหมด|खाता|सभी",
)
_ALWAYS_BULK = any_word(
    r"purge|wipe|truncate|nuke|factory reset|reset (all|data|database|db|demo|everything)|drop (table|database|db)"
    r"|empty (the )?(trash|bin)|(close|cancel) (my |your )?account|shut ?down|vaciar|darse de baja",
    "退会|탈퇴",
)
_ENDS = any_word(
    r"revoke|invalidate|deactivate|disable|suspend|terminate|end|close|de[sz]?a[ck]tiv\w+|d[ée]sactiv\w+|disattiv\w+"
    r"|revoca\w*|r[ée]voqu\w+|revog\w+|widerruf\w*|beenden|sperren|schlie(ß|ss)en|cerrar|fermer|chiudi|encerrar"
    r"|intrekken|be[ëe]indig\w+|inaktiver\w+|återkalla|tilbage?kald?\w*|tilbakekall|dezaktyw\w+|unieważnij|zakończ"
    r"|zrušit|ukončit|mitätöi|sulje|käytöstä|inaktivál\w+|visszavon\w+|devre dışı|iptal|sonlandır|nonaktifkan|cabut"
    r"|vô hiệu hóa|thu hồi|απενεργοπ\w+|ανάκληση|деактив\w+|отключить|завершить|отозвать|завершити|відкликати",
    "停用|撤销|撤銷|無効|取り消|비활성화|해지|취소|تعطيل|إلغاء|השבת|ביטול|ปิดใช้งาน|เพิกถอน|निष्क्रिय|रद्द",
)
_SESSIONS = any_word(
    r"sessions?|sesiones|sitzung\w*|sessioni|sess[õo]es|sessies|sessioner\w*|økter|sesj[ei]|relace|istunn\w+"
    r"|munkamenet\w*|oturum\w*|sesi|phiên|sesiuni\w*|συνεδρ\w+|сеанс\w*|сесс?[иі]\w+|devices|tokens",
    "会话|工作階段|セッション|세션|الجلسات|הפעלות|เซสชัน|सत्र",
)
_AN_ACCOUNT = any_word(
    r"accounts?|cuenta|compte|(benutzer)?konto\w*|conta|hesab\w*|akun|tilin?|tilisi|[úu][čc]et|fi[óo]k\w*|contul?"
    r"|tài khoản|λογαριασμ\w+|акк?аунт\w*|уч[её]тную|обліковий",
    "账户|账号|帳戶|アカウント|계정|حساب|חשבון|บัญชี|खाता",
)
_EVERYONE = any_word(
    r"all|everyone|everybody|every|tod[oa]s|tou(s|tes)|tout le monde|allen?|jeden?|tutt[ie]|iedereen|alla|wszys\w+"
    r"|v[šs]echn\w+|všem|kaik\w+|minden\w*|herkes\w*|t[üu]m|semua|tất cả|to[țt]i|toate|όλ\w+|все[хм]?|[ув]с[іe][хм]?",
    "所有|全部|全員|すべて|모든|모두|الجميع|جميع|כולם|ทั้งหมด|ทุกคน|सभी",
)
_SELECTS_ALL = any_word(
    r"(select|check|toggle|mark) ?all|action toggle|tout s[ée]lectionner|seleccionar todos?|alle aus\w+",
    "全选|すべて選択",
)
_ASKS = re.compile(r"[?？؟;]")
_QUOTED = re.compile(r"""["“„«「'‘][^"“”»」'’]{0,120}["“”»」'’]""")
# A number with a word after it: no price, date, time or id.
_COUNT = re.compile(
    r"(?<![\w#$€£:/.,-])(\d{1,3}(?:[,. \u202f]\d{3})+|\d{1,9})"
    r"(?= ?(?!(?:days?|hours?|min\w*|sec\w*)\b)[^\W\d_]{2}|[件个名人개명])"
)
_YEAR = re.compile(r"(19|20)\d\d")
_STANDING = any_word(
    r"(de|in)?a[ck]tiv\w*|(en|dis)abled?|(b|un)?lock(ed)?|banned|suspend\w*|status|staff|admin\w*|superuser|rol+e?s?"
    r"|groups?|permissions?|login|access"
)
_HARMLESS_TO_CLEAR = any_word(r"filters?|search|selection|filtros?|filtres?")
# A class with a colon, such as `invalid:border-red`, holds only in some state.
_DANGEROUS = re.compile(r"(?:^| )[^ :]*(danger|destructive)", re.IGNORECASE)
_RED = re.compile(r"(?:^| )[^ :]*\bred\b", re.IGNORECASE)
_SESSION = re.compile(r"/(sessions?|tokens?|auth|login)(/\*|/current)?/?$|/(auth|oauth|tokens?)/revoke", re.IGNORECASE)
_ACCOUNT = re.compile(r"/(me|accounts?|users?|profile|all)(/\*)?/?$", re.IGNORECASE)
_TOP_RESOURCE = re.compile(rf"(/({API_PREFIX.pattern}))*/[^/*]+/?")
_OLD_OR_NEW_PASSWORD = re.compile(
    r"(old|new|current|change|update)[\W_]{0,3}pass(word|wd)?\b|password/(change|update)", re.I
)


@lru_cache(maxsize=5000)  # The same controls are judged on every screen.
def _harm_in(text: str, from_start: bool = False) -> str | None:
    words = spaced(text)
    if from_start and not any(each.search(" ".join(words.split()[:2])) for each in (_LOGOUT, DELETES, _ENDS)):
        return None
    if _LOGOUT.search(words) or (_ENDS.search(words) and _SESSIONS.search(words)):
        return LOGS_OUT
    in_bulk = DELETES.search(words) and _EVERYTHING.search(words) and not _HARMLESS_TO_CLEAR.search(words)
    ends_account = _ENDS.search(words) and _AN_ACCOUNT.search(words)
    return DESTROYS if in_bulk or ends_account or _ALWAYS_BULK.search(words) else None


def _announces_deletion(question: str) -> bool:
    return any(words.search(spaced(question)) for words in (DELETES, _DELETED))


def _harm_agreed_to(question: str) -> str | None:
    harm = _harm_in(f"{question} delete" if _announces_deletion(question) else question)
    # What stands in quotes is the name of one record.
    asked = _QUOTED.sub("", without_words(question))
    counts = any(int(re.sub(r"\D", "", found)) > 1 for found in _COUNT.findall(asked) if not _YEAR.fullmatch(found))
    return harm or (ACTS_ON_MANY if _ASKS.search(asked) and (counts or _EVERYONE.search(spaced(asked))) else None)


def _looks_alarming(control: Control, screen: Survey) -> bool:
    """Where many controls are red, that is the app's colour or name."""
    is_red = _RED.search(control.hints) and sum(bool(_RED.search(each.hints)) for each in screen.controls) < _MANY
    return bool(is_red or _DANGEROUS.search(control.hints))


def deletes(control: Control) -> bool:
    """One thing, which is allowed but left until last."""
    said = control.name if control.kind == "drag" else control.label
    return bool(DELETES.search(spaced(f"{said} {control.hints} {control.method} {urlsplit(control.href).path}")))


class Safety:
    def __init__(self, settings: Settings) -> None:
        self._allowed, self._excluded = settings.allow.urls, settings.exclude.urls
        auth = settings.auth
        self._logged_in = auth is not None
        typed = [step.value for step in auth.steps if step.action_type == "fill"] if auth else []
        names = [auth.username, auth.basic.username if auth.basic else None, *typed] if auth else []
        self._own_names = {name.casefold() for name in names if name}

    def excludes(self, url: str) -> bool:
        return any(matches(glob, url) for glob in self._excluded)

    def refuses_control(self, control: Control, href: str) -> str | None:
        if control.excluded or (href and self.excludes(href)):
            return EXCLUDED
        if control.allowed or (href and any(matches_narrowly(glob, href) for glob in self._allowed)):
            return None
        if control.kind in ("field", "scroll", "hover"):
            is_box = control.field and control.field.type == "checkbox"
            return ACTS_ON_MANY if is_box and _SELECTS_ALL.search(spaced(f"{control.label} {control.hints}")) else None
        if control.kind == "drag":
            return next(
                filter(
                    None, map(_harm_in, (*control.name.split("\n"), *control.hints.replace("truncate", "").split()))
                ),
                None,
            )
        # A long link is content, such as the title of an article, unless its words start with the harm.
        is_content = len(control.label) > 45 and not control.is_button
        names = (control.name or control.label).split("\n")
        said = next(filter(None, (_harm_in(name, from_start=is_content) for name in names)), None)
        # In a class, "truncate" cuts off long text.
        drawn = next(filter(None, map(_harm_in, control.hints.replace("truncate", "").split())), None)
        # A consent banner speaks of deleting data, and stands in front of everything.
        asks = not backs_out(control) and "cookie" not in control.question.lower()
        agreed = _harm_agreed_to(control.question) if asks else None
        return (
            said
            or drawn
            or agreed
            or (self.refuses_request(control.method.upper() or "GET", href, "") if href else None)
        )

    def refuses_on_account_page(self, control: Control, screen: Survey) -> str | None:
        """In any language, a red button or a bin beside the password form is for the account itself."""
        if not self._logged_in or control.kind not in ("click", "link") or control.allowed or control.in_row:
            return None
        if not (deletes(control) or _looks_alarming(control, screen)):
            return None
        return DESTROYS if any(each.field and each.field.type == "password" for each in screen.controls) else None

    def refuses_choice(self, control: Control, said: str) -> str | None:
        """An option or a box does its harm by itself, or through the harmless button of its form."""
        return None if control.allowed else _harm_in(said)

    def own_login_fields(self, screen: Survey) -> list[Control]:
        """Those that hold ABE's login name, and the choices beside them that could end its access."""
        fields = [(each, each.field) for each in screen.controls if each.field and not each.allowed]
        plain = [(each, field) for each, field in fields if field.takes_text and field.type != "password"]
        names = [each for each, field in plain if field.value.casefold() in self._own_names]
        groups = {each.group for each in names}
        choices = [each for each, field in fields if each.group in groups and not field.takes_text]
        return names + [each for each in choices if _STANDING.search(spaced(f"{each.label} {each.hints}"))]

    def refuses_confirmation(self, button: Control) -> str | None:
        """Of a button that follows typing. Only a grave deletion has to be confirmed so."""
        return DESTROYS if not button.allowed and _announces_deletion(button.question) else None

    def refuses_form(self, form: Form) -> str | None:
        fields, button = form.fields, next(iter(form.buttons), None)
        if button and form.texts and (reason := self.refuses_confirmation(button)):
            return reason
        passwords = [each for each in fields if each.field and each.field.type == "password" and not each.allowed]
        changes = any(_OLD_OR_NEW_PASSWORD.search(f"{each.label} {each.hints}") for each in passwords)
        only_passwords = len(passwords) > 1 and len(passwords) == len(fields)
        return (
            CHANGES_PASSWORD
            if passwords and (self._logged_in or only_passwords or (changes and len(passwords) > 2))
            else None
        )

    def refuses_request(self, method: str, url: str, body: str) -> str | None:
        if self.excludes(url):
            return EXCLUDED
        if any(matches_narrowly(glob, url) for glob in self._allowed):
            return None
        parts = urlsplit(url)
        path = fold_path(parts.path)
        call = Call(method, url, body)
        # Only the end of a path says what is done; a long part of it is the name of something.
        last = [part for part in unquote(parts.path).split("/") if part and len(part) <= 24][-2:]
        # A mere verb, as in `?action=delete`, goes with the path.
        said = [" ".join([*last, name]) for name in ("", *call.stated_names) if " " not in spaced(name)]
        if harm := next(filter(None, map(_harm_in, (*said, *call.names))), None):
            return harm
        if call.method == "DELETE":
            if _SESSION.search(path):
                return LOGS_OUT
            names_list = path.rstrip("/").endswith("s") or _TOP_RESOURCE.fullmatch(path)
            whole_list = names_list and not parts.query and not body
            return DESTROYS if whole_list or _ACCOUNT.search(path) else None
        changes = method != "GET" and _OLD_OR_NEW_PASSWORD.search(f"{path} {body[:2000]}")
        return CHANGES_PASSWORD if changes and self._logged_in else None

    def refuses_dialog(self, question: str) -> str | None:
        return _harm_agreed_to(question[:500])
