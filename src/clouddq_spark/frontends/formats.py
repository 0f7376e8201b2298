"""Which front end a file of rules is for."""

import re
from typing import Literal

from clouddq_spark.runtime.files import File

_OPENS_AS_YAML = re.compile(rb"""\s*(\{|---|%YAML|["']?[\w-]+["']? *:)""")
_LISTS_RULES = re.compile(rb"""\brules["']? *:\s*[-\[]""")
_HAS_BINDINGS = re.compile(rb"""\brule_bindings["']? *:""")


def names_rule_file(text: str) -> bool:
    """As opposed to DQDL text, or the name of a stored ruleset."""
    return bool(re.fullmatch(r'[^"\n]*\.(dqdl|ya?ml|json|txt)', text, re.IGNORECASE))


def format_of(file: File) -> Literal["clouddq", "dataplex", "dqdl"]:
    """By the suffix, or else by how the text opens. Only Dataplex's `rules` are a list."""
    name = file.name.lower()
    if file.is_folder() or name.endswith(".zip"):
        return "clouddq"
    start = next(file.chunks(1 << 20), b"").removeprefix("\ufeff".encode())
    start = re.sub(rb"(?<!\S)#[^\r\n]*", b"", start)
    is_yaml = name.endswith((".yaml", ".yml", ".json")) or _OPENS_AS_YAML.match(start)
    if name.endswith(".dqdl") or not is_yaml:
        return "dqdl"
    is_dataplex = _LISTS_RULES.search(start) and not _HAS_BINDINGS.search(start)
    return "dataplex" if is_dataplex else "clouddq"
