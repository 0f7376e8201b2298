"""`${env:NAME}`, and the values in an entity or a location that must never be shown."""

import os
import re
from typing import Any
from urllib.parse import unquote

from clouddq_spark.errors import Location, Problem, SpecError

VARIABLE = re.compile(r"\$\{env:([^${}]*)\}")
SECRET_NAME = (
    r"password|passwd|pwd|passphrase|secret|token|credentials?|signature"
    r"|(?:api|access|account|private)[._-]?key"
)
SECRET_OPTION = re.compile(rf"{SECRET_NAME}|jaas|authorization|^pass$", re.IGNORECASE)
# Before the @ of an Azure URI stands a container's name, and no login.
LOGIN = re.compile(r"(?<!abfs)(?<!abfss)(?<!wasb)(?<!wasbs)://([^/@]*)@")
PASSWORD = re.compile(r"://[^/:@\s]*:(?!\d+/)((?:(?!://)[^\s?;])+)@")
IN_URL = [
    re.compile(pattern, re.IGNORECASE)
    for pattern in (
        PASSWORD.pattern,
        r"jdbc:oracle:\w+:[^/:@\s]+/([^@\s:]+)@",
        # After a slash it is a partition's folder, such as /token=a.
        rf"(?<![/\w])(?:\w*(?:{SECRET_NAME})(?:\.[\w.-]{{1,99}})?|sig)="
        r"\{?((?<=\{)[^{}]+|[^&;\s]+)",
    )
]


class UnsetVariableError(SpecError):
    pass


def expand(text: str, at: Location | None) -> str:
    def value(found: re.Match[str]) -> str:
        if not found[1].isprintable() or found[1] not in os.environ:
            raise UnsetVariableError(Problem(at, f"the environment variable {found[1]} is not set"))
        return os.environ[found[1]]

    return VARIABLE.sub(value, text)


def secrets_in_url(typed: str) -> list[str]:
    """For text whose variables are all set."""
    from_logins = [value for login in LOGIN.findall(typed) for value in _from_environment(login)]
    return [*secrets_in(expand(typed, None)), *from_logins, *map(unquote, from_logins)]


def secrets_in(location: str) -> list[str]:
    found = [secret for pattern in IN_URL for secret in pattern.findall(location)]
    return [*found, *map(unquote, found)]


def masked(location: str) -> str:
    """A path or a URL, fit to be printed."""
    for pattern in IN_URL:
        location = pattern.sub(lambda found: found[0].replace(found[1], "***"), location)
    return location


def secrets_in_option(name: str, typed: str) -> list[str]:
    whole = [expand(typed, None)] if SECRET_OPTION.search(name) else []
    return [*_from_environment(typed), *secrets_in_url(typed), *whole]


def _from_environment(typed: str) -> list[str]:
    return [os.environ[variable] for variable in VARIABLE.findall(typed)]


def without_secrets(typed: Any, name: str = "") -> Any:
    """An entity's body, fit to be hashed: a password could be guessed back from its hash."""
    if isinstance(typed, dict):
        return {key: without_secrets(value, key) for key, value in typed.items()}
    if isinstance(typed, list):
        return [without_secrets(item, name) for item in typed]
    for pattern in IN_URL:
        typed = pattern.sub("", typed)
    return "" if SECRET_OPTION.search(name) else typed
