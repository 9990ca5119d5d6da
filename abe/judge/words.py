"""Every word that the judge knows. Text in another language is known by its markup or colour, or else not at all."""

import re


def _any_of(*languages: str) -> re.Pattern[str]:
    return re.compile("|".join(languages), re.IGNORECASE)


# That something went wrong. A bare "no" or "not found" is left out: an empty list says that too.
TROUBLE_BY_LANGUAGES = {
    "en": r"error|\bfail|\b(could|can|did|was|were|has|have)n['’]?t\b|\bcannot\b|\b(could|can|did|was|were) not\b"
    r"|\bunable\b|unavailable|unreachable|went wrong|\btry(ing)? (it )?(again|later)|\bretry|\boff-?line\b"
    r"|\bproblem|\btrouble\b"
    r"|\bno (network|connection|internet)|\bnot (been )?(saved|sent|loaded|delivered|connected|available|responding)"
    r"|timed? ?out|\bdenied\b|\brefused\b|\brejected\b|unauthori[sz]ed|forbidden|too many requests|disconnected"
    r"|reconnecting|connection (is |was )?lost|lost (the )?connection|\boops\b|\bsorry\b|\bexpired\b|unexpected"
    r"|bad gateway|(signed|logged) out",
    "es": r"no se (pud|pued|ha podido|ha guardado|guard)|\bfall[oó]|ha ido mal|salió mal"
    r"|sin (conexión|red)|no disponible"
    r"|int[eé]nt\w+ (de nuevo|más tarde)|reintent|demasiadas",
    "pt": r"\berro\b|\bfalh|não foi possível|sem (rede|conexão|ligação|internet)|indisponível"
    r"|tente novamente",
    "fr": r"erreur|échec|échou|impossible|n['’]a pas pu|hors ligne|indisponible|réessa|problème",
    "de": r"fehler|fehlgeschlagen|konnten? .*nicht|nicht (verfügbar|erreichbar|gespeichert|möglich|geladen)|ging schief"
    r"|schiefge|keine verbindung|erneut versuchen|versuche\w* .*(erneut|später)",
    "it": r"impossibile|non (è stato possibile|riuscit|disponibil)|fallit|riprova|nessuna connessione",
    "nl": r"\bfout|mislukt|\bkon(den)? .*niet|niet (beschikbaar|gelukt|opgeslagen)|geen verbinding"
    r"|opnieuw prob|probeer",
    "sv da no nb nn": r"misslyck|mislyk|kun(de|ne) (inte|ikke)|gick (inte|fel)|\bfe[ij]l\b|försök igen|prøv igj?en",
    "fi": r"virhe|epäonnis|ei voitu|yritä uudelleen",
    "pl": r"błąd|błęd|nie (udało|można)|niedostępn|brak połączenia|spróbuj ponownie",
    "cs sk": r"chyba|nepodařilo|nepodarilo|selhal|nelze|zkuste",
    "hu": r"\bhiba|nem sikerült|sikertelen",
    "ro": r"eroare|nu s-a putut|eșuat",
    "tr": r"\bhata|başarısız|[ae]m[ae]d[ıi]\b|tekrar dene|bağlantı yok",
    "ru uk": r"ошибк|не удал|не удаёт|невозможно|недоступ|нет (сети|соединения|подключения)|повторит"
    r"|помилк|не вдало",
    "el": r"σφάλμα|απέτυχε|αποτυχία|δεν ήταν δυνατ",
    "ar fa he": r"خطأ|خطا|فشل|تعذ[ّ]?ر|غير متصل|ناموفق|שגיאה|נכשל|לא ניתן",
    "hi": r"त्रुटि|विफल|नहीं (हो|किया जा) सक",
    "id vi": r"gagal|kesalahan|tidak (dapat|bisa)|coba lagi|\blỗi|thất bại|không thể|thử lại",
    "th": r"ผิดพลาด|ล้มเหลว|ไม่สามารถ|ไม่สำเร็จ",
    "zh": r"错误|錯誤|失败|失敗|无法|無法|出错|异常|重试|重試|离线|離線",
    "ja ko": r"エラー|できません|オフライン|再試行|오류|실패|수 없|못했",
}
TROUBLE = _any_of(*TROUBLE_BY_LANGUAGES.values())

# That the app is at work.
WORK = _any_of(
    r"^.{0,60}(…|\.\.\.)$",
    r"^\W*(loading|saving|sending|fetching|searching|working|processing|submitting|updating|uploading|deleting)\b",
    r"please wait|one moment|^moment\b",
    r"cargando|guardando|enviando|carregando|salvando|aguarde|chargement|en cours|patientez|caricamento|attendere",
    r"wird ge\w+|\blädt\b|^laden\b|bitte warten|bezig met|laddar|laster|indlæser|ladataan|ładowanie|načítání|betöltés",
    r"yükleniyor|загрузка|сохранение|подождите|завантаження|φόρτωση|جار[ٍي]? ال|טוען|लोड हो|memuat|đang tải|กำลัง",
    r"加载中|載入中|正在|请稍|読み込み中|保存中|送信中|로딩|불러오는 중|저장 중",
)

# That a write has worked. These count only where no healthy screen can show what the app says then.
THANKS = _any_of(
    r"(?<!not )\b(saved|success\w*|done|sent|added|created|updated|deleted|removed|posted|placed|paid|submitted)\b",
    r"(?<!not )\b(published|archived|completed?|confirmed|received|stored|recorded|thanks|thank you)\b|[✓✔]",
    r"publicad|publié|pubblicat|veröffentlicht|guardad|enviad[oa]|añadid|cread[oa]|actualizad|eliminad|gracias|éxito|\bsalv[oa]\b|sucesso|obrigad",
    r"enregistré|envoyé|ajouté|supprimé|succès|\bmerci\b|salvat[oa]|inviat[oa]|successo|grazie",
    r"gespeichert|gesendet|hinzugefügt|erstellt|gelöscht|erfolgreich|\bdanke\b|opgeslagen|verzonden|sparad|zapisano",
    r"kaydedildi|сохранен|сохранён|успешно|отправлен|已保存|成功|保存しました|完了|저장되었|완료",
)

# A programmer's values, and raw markup. No word boundaries: a unit often touches the value, as in "RpNaN".
GARBLED = re.compile(r"undefined|NaN|\[object \w+\]|^Invalid Date$|<!DOCTYPE|</?(?:html|head|body|h1|title)>")
SERVERS_ERROR_PAGE = _any_of(r"^\W*(error\W*)?5\d\d(?![\da-z])|internal server error|application error")
VERSION = _any_of(r"\bv\d+\.\d|\b\d+\.\d+\.\d+|\bversion\b")

# In the names of endpoints. These are hints, for what a request's behaviour leaves open.
CREATES = _any_of(r"(?<![a-z])(add|create|new|append|insert)")
SETS = _any_of(
    r"(?<![a-z])(search|query|filter|find|preview|validate|check(?!out)|calc|convert|render|format|log_?in|sign_?in"
    r"|token|update|edit|settings|config|preferences|profile)"
)
REMEMBERS_THE_VIEW = _any_of(
    r"(?<![a-z])(prefs?|preferences|settings|state|seen|view(ed|s)?|read|dismiss|collapse|expand|layout|events?)(?![a-z])"
)
REPORTS_AN_ERROR = _any_of(
    r"(?<![a-z])(errors?|logs?|crash|sentry|envelope|telemetry|track|analytics|metrics)(?![a-z])"
)
PAGING = _any_of(r"page|offset|skip|start|from|^p$")

# In the bodies of requests and answers
KEY_OF_A_REQUEST = _any_of(r"idempot|nonce|(request|client|submission)\w{0,8}(id|key|token)")
RANDOM_ID = _any_of(r"[0-9a-f]{8}-[0-9a-f]{4}-[47][0-9a-f-]{21}")

# In errors and addresses
NO_ANSWER = _any_of(r"Failed to fetch|Network ?Error|Load failed|Loading (CSS )?chunk")
BROWSERS_NOTICE = re.compile(r"aborted a request|ResizeObserver loop")  # which an app's error handler passes on
# Only a slow machine gets to log this.
TOOK_LONG = _any_of(r"\b(took|slow\w*)\b.{0,80}\d ?(m?s|(milli)?sec(ond)?s?)\b")
BROKEN_ADDRESS = re.compile(r"[/=](undefined|null|NaN|\[object Object\])(?=$|[/?&.])")
