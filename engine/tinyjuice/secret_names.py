"""Tell a secret-named literal (`DB_PASSWORD=hunter2`) from code that only mentions one (`password = ask()`)."""

import re

_KEY_KINDS = "api|access|secret|private|auth|encryption|signing|account|master|app|client|license"
# grep and jq colour a name apart from its value, and a view would join the two again.
_COLOUR = r"(?:(?:\x1b|\^\[)\[[0-9;]*[mK]){0,4}"
# The name must end in the word: token_count and password_file hold no secret.
NAMED_VALUE = (
    rf"((?i:password|passwd|passphrase|_pass|_pwd|secret|token|(?:{_KEY_KINDS})[_-]?key(?:_base)?))"
    rf"""\\?["']?{_COLOUR}[ \t]*[:=]"""
)

# Not the "n" of a JSON escape, nor the end of a colour code.
_NAME_START = re.compile(rb"(?:\[[0-9;]*[mK]|(?<!\\))([\w.-]{0,60})\Z")
_ASSIGNMENT = re.compile(
    rb"""(?P<name_quote>\\?["'])? %(colour)b
    (?P<operator>[ \t]{0,40}(?::[ \t]?str[ \t]?=|:=|=>|=(?!=)|:(?!:)) (?:%(colour)b[ \t]{1,40})?) %(colour)b
    (?: \\"(?P<escaped>[^"\\\n]{1,4096})\\"
      | b?"(?P<double>(?:[^"\\\n]|\\.){1,4096})"
      | b?'(?P<single>[^'\n]{1,4096})'
      | (?P<bare>(?:(?!\^\[\[)[^\s"'`\\\x1b]){1,4096}) )"""
    % {b"colour": _COLOUR.encode()},
    re.VERBOSE,
)
_NOT_CREDENTIALS = re.compile(
    rb"(?:next|page|continuation|cancel\w*|sync|start|end|eos|bos|pad|unk|sep|mask|cls|unexpected)[_-]?token\Z"
    rb"|(?:first|second|last|single|one|two|render|should|must|test)_pass\Z",
    re.IGNORECASE,
)
_PLACEHOLDER = re.compile(
    rb"[<\[{%(]|\$[\w{(]*[A-Z{(]|\$[a-z_]+\Z|[*x.-]+\Z|~?\.{0,2}/[\w./-]+/[a-z._-]+\Z|https?://"
    rb"|(?i:true|false|null|none|nil|undefined|yes|no|on|off|required|optional|inherit|read|write|str|string|bytes"
    rb"|text|any|int|bool|boolean|number|object|unknown)[,;)}]*\Z"
)
_VERSION_RANGE = re.compile(
    rb"[~^<>=v ]{0,3}\d{1,3}\.[\dx*]{1,4}\.[\dx*]{1,4}(?:-[a-z]+[.\d]*)?\Z"
)  # of a package so named
_CODE = re.compile(rb"[&*!@:-]?[$A-Za-z_][\w$]*(?:[(\[<]|(?:\??\.|->|::)[A-Za-z_#]\w*(?:[(\[.,;)}!?]|\Z)|[,;)}]+\Z)")
_IDENTIFIER = re.compile(rb"[A-Za-z_]+")
_LINE_START = re.compile(rb"(?:\A|\n|\\n)[ \t+-]{0,40}\Z")
_LINE_END = re.compile(rb"[ \t]*(?:[\r\n#]|\\[rn]|\Z)")
_RETRIEVAL_TOKEN = re.compile(rb"[0-9a-f]{16}")
_SHORTEST_PASSWORD = 3
_SHORTEST_TOKEN = 8


def secret_value(data: bytes, word_start: int, word_stop: int) -> tuple[int, int] | None:
    """Where the secret lies that is assigned to the name ending at `word_stop`, if it is one."""
    assignment = _ASSIGNMENT.match(data, word_stop)
    prefix = _NAME_START.search(data, max(word_start - 60, 0), word_start)
    if not assignment or not prefix or not assignment.lastgroup:
        return None
    name, (start, stop) = data[prefix.start(1) : word_stop], assignment.span(assignment.lastgroup)
    before, bare = data[max(prefix.start() - 42, 0) : prefix.start()], assignment.lastgroup == "bare"
    if bare and before.endswith((b"?", b"&", b";")):  # a query or connection string goes on after the value
        stop = start + len(re.split(rb"[&;]", data[start:stop])[0])
    value = data[start:stop]
    if _is_harmless(name, value):
        return None
    if not bare:
        is_literal = b" " not in value or name.isupper() or name.lower().endswith(b"passphrase")
    elif assignment["name_quote"] or _CODE.match(value):
        is_literal = False
    else:
        whole_line = bool(_LINE_START.search(before) and _LINE_END.match(data, stop))
        is_literal = _is_bare_literal(name, assignment["operator"], value, whole_line, before.endswith((b" ", b"\t")))
    return (start, stop) if is_literal else None


def _is_harmless(name: bytes, value: bytes) -> bool:
    if _PLACEHOLDER.match(value) or _VERSION_RANGE.match(value) or len(value) < _SHORTEST_PASSWORD:
        return True
    if _NOT_CREDENTIALS.search(name):
        return True
    if name.lower() == b"token":  # a lexer's token, or one of ours
        return len(value) < _SHORTEST_TOKEN or bool(_RETRIEVAL_TOKEN.fullmatch(value) or _IDENTIFIER.fullmatch(value))
    return False


def _is_bare_literal(name: bytes, operator: bytes, value: bytes, whole_line: bool, indented: bool) -> bool:
    if operator == b"=" and (name.isupper() or name.startswith(b"--")):
        return True
    if not _IDENTIFIER.fullmatch(value):
        return whole_line or any(byte in b"0123456789" for byte in value)
    # A plain word is a config value only when it is alone on its line and does not read as a variable or a type.
    if not whole_line or not value.islower() or b"_" in value or value in name.lower():
        return False
    return operator.strip() == b":" or not (indented or name.startswith(b"self."))
