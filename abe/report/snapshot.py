"""`dom.html`: a page of the app that is safe to open."""

# The page has already been stripped of scripts, but by code that ran inside it. This holds whatever it did.
POLICY = "default-src 'none'; style-src 'unsafe-inline'; img-src data:; font-src data:; form-action 'none'"


def inert_page(html: str) -> str:
    head = f'<!DOCTYPE html>\n<meta charset="utf-8">\n<meta http-equiv="Content-Security-Policy" content="{POLICY}">\n'
    return head + (html or "<html><body><!-- The tab gave no DOM: it was frozen or dead. --></body></html>") + "\n"
