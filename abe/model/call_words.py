"""What the words in a request's name, or on a button, say about its effect. They are hints: in doubt, ABE withholds."""

import re


def any_word(latin: str, other: str = "") -> re.Pattern[str]:
    """Scripts without spaces have no word boundaries."""
    return re.compile(rf"(?<![^\W\d_])(?:{latin})(?![^\W\d_])" + (f"|{other}" if other else ""), re.IGNORECASE)


def spaced(text: str) -> str:
    """`deleteAccount` as two words. The vowel signs of Indic and Thai scripts are no word characters to `re`."""
    return re.sub(r"(?:[^\w\u0900-\u0e7f]|_)+", " ", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", text)).strip()


DELETES = any_word(
    r"delete|remove|destroy|erase|clear|trash|deactivate|terminate|elimin\w+|borrar\w*|suppr\w+|effacer|l[öo]sch\w+"
    r"|gel[öo]scht|entfern\w+|cancella\w*|excluir|apagar|verwijder\w*|radera|slett?|usu[nń]\w*|smazat|poista|sil|hapus"
    r"|poiste\w+|smaž\w*|odstra\w+|t[öo]r[öo]?l\w*|[șşs]terge\w*|x[oó][aá]|διαγρ\w+|удал\w+|очист\w+|видал\w+",
    "删除|刪除|清空|削除|消去|삭제|حذف|מחק|מחיקת|ลบ|हटा",
)
CREATES = any_word(
    r"create|add|new|insert|append|^post|reply|register|sign ?up|crear|añadir|agregar|nuev[oa]|criar|adicionar|nov[oa]"
    r"|cr[ée]er|ajouter|nouve(au|l|lle)|erstellen|anlegen|hinzufügen|neue?[rs]?|crea|aggiungi|nuov[oa]|toevoegen|nieuwe?"
    r"|skapa|lägg till|opret|dodaj|utwórz|ekle|oluştur|создать|добавить|створити|додати",
    "新建|创建|添加|新增|追加|作成|新規|추가|만들기",
)
# These need no form, so an app may well put them behind a plain link.
SWITCHES = any_word(
    r"toggle|(un)?archive|complete|approve|accept|reject|decline|close|reopen|cancel|(un)?publish|restore|duplicate"
    r"|clone|mark|(un)?star|(un)?like|(up|down)?vote|(un)?follow|(un)?pin|(un)?lock|(en|dis)able|activate|resolve"
)
ALTERS = any_word(
    r"update|edit|rename|change|set|replace|overwrite|upsert|patch|move|merge|reorder|(re|un)?assign|reset|import|sync"
    r"|bulk|batch|editar|actualizar|modifi(er|ca)|bearbeiten|ändern|изменить|редактировать",
    "编辑|修改|更新|編集|수정",
)
SAVES = any_word(r"save|submit|send|upload|store|apply|confirm|guardar|salvar?|speichern|enregistrer|сохранить", "保存")
# A first word of these makes a read. So does a last one of the second list, as in `userSearch`.
ASKS = any_word(
    r"filter|search|query|count|list|find|lookup|paginate|get|fetch|load|preview|validate|suggest|autocomplete|history"
)
ASKS_AT_THE_END = any_word(r"search|query|lookup|preview|render|suggest(ions)?|autocomplete")
COUNTS_USE = any_word(
    r"analytics|track(ing)?|collect|telemetry|beacon|metrics|rum|logs?|ping|heartbeat|pageviews?|impressions?"
)
NOTES_A_VISIT = any_word(r"visit(s|ed)?|view(s|ed)|seen|hits?")
LOGS_IN = re.compile(
    r"((refresh|renew|access) )?token( refresh)?|refresh|log ?in|sign ?in|session|auth(enticate|orize)?", re.IGNORECASE
)
OF_A_LOGIN = any_word(r"o?auth\w*|sessions?|tokens?|jwt|refresh|renew\w*|re ?auth\w*|log ?in")
# What keeps a socket open, or asks it for news.
LISTENS = any_word(
    r"ping|pong|heartbeat|keep ?alive|ack|(un)?subscribe|(event )?stream|phx (join|leave)|connection init|hello|auth"
)
# What no later write can take back: paying, mailing, deploying, restarting.
REACHES_OUTSIDE = any_word(
    r"pay|pay(ment|out|roll)s?|charges?|refunds?|checkout|purchase|buy|(place|confirm|submit|complete) (\w+ )?order"
    r"|order now|transfers?|withdraw(als?)?|donat(e|ions?)|e?mails?|e mail|invit(e|es|ations?)|notify|newsletters?|sms"
    r"|broadcasts?|campaigns?|contact us|send \w+|webhooks?|deploy(ments?)?|release|roll ?back|restart|reboot|^run"
    r"|execute|trigger|pagar|comprar|reembols\w+|invitar|convidar|desplegar|reiniciar|payer|acheter|rembours\w+|inviter"
    r"|déployer|redémarrer|(be)?zahlen|kaufen|bestellen|erstatten|einladen|neu ?starten|paga|acquista|riavvia|betalen"
    r"|оплатить|купить|пригласить|перезапустить",
    "支付|付款|退款|购买|邀请|部署|重启|支払|購入|返金|招待|再起動|결제|환불|구매|초대",
)
# Of these an app has one, so a write to it makes no new record.
ONE_OF_A_KIND = any_word(r"settings|prefs|preferences|options|details|status|address|credentials|contents|flags")


def says_change(words: str) -> bool:
    return any(each.search(words) for each in (DELETES, CREATES, SWITCHES, ALTERS, SAVES, REACHES_OUTSIDE))
