"""The app that the samples in `earlier/` were made on. Each of its endpoints had another name in an earlier release."""

from tests.kit import data, page, script

SWEEP = {"networkChaos": {"sweep": True, "faults": ["503"]}}
_THANKS = "(say('Working…'), fetch('%s', {method: '%s'}).then(() => say('%s'), () => say('That failed.')))"
_HANDLERS = {
    "Save": _THANKS % ("/api?action=save", "POST", "Saved successfully"),
    "Delete": _THANKS % ("/api?action=delete", "POST", "Deleted successfully"),
    "Update": _THANKS % ("/notes/Shopping list", "PUT", "Updated successfully"),
    "Map": "import('/_nuxt/CHUNK.js').then(part => say(part.default), () => {})",
}


def desk(*labels, chunk="BxK3_aZ9"):
    """Every button has a bug of its own."""
    buttons = "".join(f'<button id="{label.lower()}">{label}</button>' for label in labels)
    source = "".join(f"one('#{label.lower()}').onclick = () => {_HANDLERS[label]};\n" for label in labels)
    return {
        "GET /": page(f'<h1>Town Library</h1>{buttons}<p id="say"></p>', source.replace("CHUNK", chunk)),
        "POST /api": data({"ok": True}),
        "PUT /notes/*": data({"ok": True}),
        "GET /_nuxt/*": script("export default 'The maps are on the second floor'"),
    }
