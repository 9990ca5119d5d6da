"""What the form may set, and its problems in words for people who see no file."""

from abe.config.loading import settings_from
from abe.config.problems import KeyPath, Problem, SettingsError
from abe.config.settings import Settings

# Never a command or a file: whatever else the browser sends is refused.
_KEYS = ("url", "seed", "maxActions", "maxSeconds", "writes", "networkChaos", "auth")
_LOGIN_KEYS = ("loginUrl", "username", "password")


def read(sent: object) -> Settings:
    login = sent.get("auth", {}) if isinstance(sent, dict) else None
    if not isinstance(sent, dict) or not isinstance(login, dict):
        raise SettingsError([Problem((), "The form and its login must be sent as JSON objects")])
    strangers: list[KeyPath] = [(key,) for key in sent if key not in _KEYS]
    strangers += [("auth", key) for key in login if key not in _LOGIN_KEYS]
    if strangers:
        raise SettingsError([Problem(path, "cannot be set from the form") for path in strangers])
    if any(login.values()) and not login.get("password"):
        raise SettingsError([Problem(("auth", "password"), "is needed to log in")])
    return settings_from(sent)


def in_words(problem: Problem) -> str:
    """Beside its field, a message needs no key name and no advice about files."""
    if not problem.path or problem.path[0] not in _KEYS:
        return str(problem)
    return (
        "Say where the app is." if problem.message.startswith("is missing; say where") else f"This {problem.message}."
    )


def failed_login(key: str, cause: str) -> dict[str, str]:
    """As an error beside the field that is most likely wrong."""
    advice = {
        "password": "Check the username and the password.",
        "username": "Check the username.",
        "loginUrl": "Give the address of the page with the login form.",
    }
    return {"field": f"auth.{key}", "message": f"The login failed: {cause}. {advice[key]}"}
