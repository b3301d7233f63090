"""The ways in which source code, config files and logs put a value beside a name."""

import re
from collections.abc import Callable, Iterator
from itertools import islice
from typing import NamedTuple

from tinyjuice.secrets.lines import PREFIXES, Place, lines_after, pattern, skip
from tinyjuice.secrets.names import Name
from tinyjuice.secrets.values import is_code, is_random, is_secret, is_unmistakable, reads_as_words


class _Value(NamedTuple):
    start: int
    stop: int
    is_data: bool
    """Whether a plain word there is text, and not a variable, a type or prose."""


_PREFIX = rb"(?:%b)?" % b"|".join(prefix.replace(b" ", rb"\ ") for prefix in PREFIXES)
_STARTS_LINE = pattern(_PREFIX + rb"(?:\xef\xbb\xbf)? [ \t+\#-]* (?:export\ )?")  # "+  # export "
_ENDS_LINE = pattern(rb"[ \t]{0,80} (?:[\r\n\#]|\Z)")

_QUOTED = pattern(
    rb"""(?:[bfruLNE@]|br|rb|u8)?
    (?: (?P<triple>\"\"\"|''') (?P<long>[^\r\n"']+) (?P=triple)
      | \\" (?P<escaped>[^"\\\r\n]*) \\"                  # inside a string whose start was cut off
      | " (?P<double>(?>[^"\\\r\n]|\\[^\r\n]|"")*+) "
      | ' (?P<single>(?>[^'\\\r\n]|\\[^\r\n]|'')*+) '
      | ' (?P<raw>(?>[^'\r\n]|'')*+) '                    # where a backslash is only a backslash
      | " (?P<raw_double>(?>[^"\r\n]|"")*+) "
      | ` (?P<template>[^`\r\n]*) `
    )  # A password may hold two quotes, so what follows must read as code.
    (?= [\s,;)] | \Z | [^\w\s] (?:[\s,;)\]}<>"'`&|$]|[a-z]{2}|\Z) | \\[nr] | </ )"""
)
_BARE = pattern(rb"[\w+/.-]*+ \S{0,256}+ [\x80-\xbf]{0,3}")  # the last part finishes a character
_CONVERSION = pattern(
    rb"""(?:new\ )? (?: [\w.:]{0,30} (?:Secret\w*|String|Some|from|decode|[Ff]ield) | \[\]byte )?
      \( (?:default\ ?=\ ?)?          # SecretStr(, []byte(, Field(default=
    | [\w.]{1,30} \(default\ ?=\ ?    # Column(default=
    | ConvertTo-SecureString\         # PowerShell"""
)
_DEFAULT = pattern(rb"\$\{ [\w.]{1,80} (?::?[-=]|:(?![?+]))")  # ${PW:-x}, and Spring's ${pw:x}
_DEFAULT_VALUE = pattern(
    rb"""\S{0,512}? (?= \} (?: ["']?(?:\s|\Z) | [@/:,;](?:[a-z]{2}|\$\{) | ["'][,\])}] ) )  # to a clear end: }" or }@db
    | [^\s}]{1,511} (?=\})                                                              # or else to the first brace"""
)
_QUERY_END = pattern(rb"""[&\#"'<>\\]|[),.]*\Z""")  # the next parameter, or the end of the URL
_FIELD_NAME = rb"[A-Za-z][\w\ .-]{3,30} | (?i:uid|dsn|url|ssl)"
_NEXT_FIELD = pattern(rb"(?:[;,&]|&amp;|\\r\\n|\\n) (?P<key>%b) [=:]" % _FIELD_NAME)  # ;User Id=
_IN_CONNECTION_STRING = pattern(rb"\w=[^;]*;\ ?\Z")  # after server=db;

_PATH_OR_ID = (b"/", b":", b"image: ")  # /etc/passwd:root, arn:aws:...:secret:db, image: vault-secret:3f9a1c2b
_LISTS = (b"keys", b"tokens", b"secrets", b"passwords")
_ASSIGNMENT = pattern(
    rb"""(?P<closing> \\?["'`]? (?:\ ?\]|\}(?=\ =))? | \*\* )  # "password", config['password'], **Password**
    (?P<operator> [ \t]{0,40} (?: := | \?= | =>(?![^\s"'\[]) | <-\ | \|\|= | \?\?=  # Go, make, PHP, R, Ruby, JavaScript
                                | =(?!=) | :(?!:)(?:\*\*\ )? ) [ \t]{0,40}          # but not == or ::
                | (?<=\w) = (?==(?!=?["']\w*["'])\S{7}) )                           # a value may start with "="
    """
)
_TYPED_ASSIGNMENT = pattern(
    rb"""(?: # : string, : Optional[str], : &'static str
             [?!]?\ ?:\ ? (?: [\w.:?&'*|\ ] | \[[^]\r\n]{0,60}\]{1,2} | <[^>\r\n=]{0,40}>{1,2} ){1,40}?
           | \ + (?:As\ )? [\w*]{1,20} (?:\(\d+\))?       # Go's string, Visual Basic's As String, SQL's text
           | \[\w{0,30}\]                                 # C's array
           | \ \{[\w;\ ]{1,30}\}                          # C#'s { get; set; }
        ) [ \t]{0,40} :?= \s{0,80}"""
)
_CONTINUED = pattern(rb"(?:[|>][-+]?|\(|\\)? [ \t]* (?=[\r\n])")  # YAML's block, or a line that was too long
_ITEM_MARK = pattern(rb"(?:-\ )?")
_ANCHOR = pattern(rb"(?:(?<=:\ )&[a-z][\w-]*\ (?=\S+(?:[\r\n]|\Z)))?")  # YAML's password: &db x
_CHANGED_TO = pattern(rb'"\ ->\ ')  # a Terraform plan's "old" -> "new"
_INDENT = pattern(_PREFIX + rb"[ \t]*")
_FALLBACK = pattern(
    rb"""["']?[\])]? \s{0,80} (?:\|\||\?\?|\?:|or) \s{1,80}  # env.DB_PASSWORD || "x"
    | \ ?\|\ ?default[\ (]                                   # {{ password | default "x" }}
    | ["'],\ (?:default|fallback)=                           # get("db", "password", fallback="x")
    | ["']\) (?:\.unwrap_or(?:_else)?\((?:\|_?\|\ )? | \.orElse\( | \ \{\ )  # var("DB_PASSWORD").unwrap_or("x")"""
)
_NEXT_ARGUMENT = pattern(rb"""["'] [ \t]? , \s{0,80} (?:default\ ?[=:]\ ?)?""")  # getenv("DB_PASSWORD", "x")
_SETS_VARIABLE = re.compile(rb"""(?i)(?:env|environ\.\w+|ENV\.fetch|define|property)\( ?["']\Z""")  # getenv("

_ELEMENT = pattern(
    rb"""(?: ["'] )? (?:\ [^<>\r\n]{0,200})? (?<!/) > \s{0,80}    # <password type="plain">, <entry key="password">
    (?: <!\[CDATA\[ (?P<raw>[^\r\n]{1,4096}?) \]\]> | (?P<text>[^\s<]++) \s{0,80} </ )"""
)
_OPENS_ELEMENT = pattern(rb"""< (?:\w+:)? \Z | <[\w:]+ [^<>]* \b(?:name|key|id)=["'] \Z""")  # <, <entry key="
_LABEL = pattern(
    rb"""(?i: (?:name|key|variable) \\?["']? [ \t]* [:=\ ] [ \t]* \\?["']? [\w/:]*  # name: DB_PASSWORD, key="ApiKey"
            | [<-](?:name|key)> ) \Z"""
)
_OPENS_MAPPING = pattern(rb"""["']? : \ ? (?:\{|(?=[\r\n]))""")  # "adminPassword": {
_CLOSING_TAG = pattern(rb"(?:</[\w-]+>)?")
_REST_OF_LABEL = pattern(rb"[^\r\n]{0,1000}")
_VALUE_LABEL = pattern(
    rb"""(?<![\w.]) (?i:(?:parameter|option)?_?value|default) \\?["']? (?P<operator> [ \t]{0,40} [:=] [ \t]{0,40} )
    | <(?:value|string|param-value)> (?P<text>[^\s<]++) </  # value: or "default" =, and <value>x</"""
)
# The next name, or the end of this entry: name:, valueFrom, }, />
_NEXT_ENTRY = pattern(rb"""(?i: (?<![\w.]) (?:parameter)?(?:name|key) \\?["']? [ \t]* [:=>] )|valueFrom|}|/>|<input""")
_LINES_TO_VALUE = 4
_VALUE_BEFORE_LABEL = pattern(
    rb"""(?: <[\w:-]+ [^<>]* [\ :]value="(?P<attribute>[^"<>\r\n]*)" [^<>]* [\ :](?:name|key)="  # <add value="x" key="
       | -\ value:\ ["']? (?P<item>\S+?) ["']? \r?\n [^\r\n]* \ \ name:\ ["']? ) \Z  # - value: x, then name:"""
)

_INSERTED_COLUMNS = pattern(rb"(?i:INSERT\ INTO) \ [^()]+ \( (?P<before>[^()]*) \Z")  # INSERT INTO users (name,
_BEFORE_ROWS = pattern(rb"[^()\r\n]{0,1000} \) \s{1,80} (?i:VALUES)")  # , role) VALUES
_SQL_CELL = pattern(rb"(?> '[^'\r\n]*' | \([^()\r\n]*\) | [^,'()\r\n] )++")  # 'a,b', now(), 12
_SQL_ROW = pattern(rb",? (?:\r?\n %b)? [ \t]{0,80} \( (?P<cells> (?>%b|,)++ ) \)" % (_PREFIX, _SQL_CELL.pattern))

_SPACE = pattern(rb"[ \t]{1,40} (?:\|[ \t]{1,40})? | [({]")  # --password x, | password | x |, setPassword("x")
_SETTER = pattern(rb"(?:\A|\.) (?:[sS]et|[wW]ith)[A-Z_] | \.(?:password|secret|apiKey|token)\Z")  # .withToken
_DECLARES = pattern(rb"(?:\#\ *define|ENV|ARG|setenv|set\ -\w+|setx|config(?:ure)?\ set)[ \t]+ \Z")  # #define
_LISTS_SETTINGS = pattern(rb"(?:login\ \S+\ |\|\ +) \Z")  # .netrc, or a table with a setting on each row

_VARIABLE_OR_TYPE = pattern(
    rb"""(?! .*\d[a-z] | .*\d\Z )                       # but not MyPassw0rd or Summer2026
    (?: [A-Z]\w* | (?=.*[_A-Z]) \w+ )                   # Ed25519PrivateKey, db_pw, dbPw
    | [A-Z][A-Za-z]* (?:8|16|32|64|128|256|448|512|2048|4096|25519)  # Bytes32
    """
)
# A password's type has one of a few words in it, so `password: CorrectHorse` is a setting.
_PASSWORD_TYPE = pattern(rb"Pass|Secret|Str|Text|Byte|Char|Array|Buffer|Field|Input|Type|Hash|Option|Value|Ref|Column")
# A key's type is built of words and a size or version, which make it look random.
_KEY_TYPE = pattern(
    rb"""(?:\w+(?:::|\.))* (?: [A-Z]\w* (?:Key|Token|Secret) (?:V\d)?          # k256::Secp256k1PrivateKey
    | (?:[A-Z][a-z]{2,})+ (?:8|16|32|64|128|256|384|512|V\d) (?:[A-Z][a-z]{2,})* )  # Aes256Gcm
    [,;]?"""
)
_PARSER_COMPLAINS = pattern(rb"(?i: expected | illegal | unrecogni[sz]ed | offending ) \ \Z")  # Unexpected token
_ALREADY_MASKED = pattern(rb"""["']? \ ?[:=]\ ? ["']? \[REDACTED:""")
_SMALL_NUMBER = pattern(rb"-?\d{1,7}")
_RETRIEVAL_TOKEN = pattern(rb"[0-9a-f]{16}")  # in the footer of one of our own views
_SHORTEST_PIN = 4


def secret_values(data: bytes, name: Name) -> list[Place]:
    """Where the name's value lies, if it is a secret. A diff may show two: the old and the new."""
    if _ALREADY_MASKED.match(data, name.stop) or (name.text == b"token" and _PARSER_COMPLAINS.search(name.lead[-14:])):
        return []
    for form in _forms_before(data[name.stop : name.stop + 1]):
        if places := [(value.start, value.stop) for value in form(data, name) if _is_secret(data, name, value)]:
            return places
    return []


def _forms_before(byte: bytes) -> tuple[Callable[[bytes, Name], Iterator[_Value]], ...]:
    """The forms to try, in order. The commonest bytes after a name rule out most of them."""
    if byte == b"=":
        return _defaulted, _assigned
    if byte in b"\r\n":
        return _labelled, _label_last, _argument, _inserted
    if byte == b":":
        return _defaulted, _typed, _assigned, _labelled
    return _defaulted, _typed, _assigned, _element, _labelled, _label_last, _argument, _spaced, _inserted


def _is_secret(data: bytes, name: Name, value: _Value) -> bool:
    text, meaning = data[value.start : value.stop], name.meaning
    is_variable = name.text.isupper() and data[name.stop : name.stop + 1] == b"="
    expected = value.is_data and (meaning.is_sure_as_variable if is_variable else meaning.is_sure)
    if _SMALL_NUMBER.fullmatch(text) or (meaning.is_doubted and text.isdigit()):
        return expected and meaning.is_password and len(text) >= _SHORTEST_PIN
    if name.text == b"token" and _RETRIEVAL_TOKEN.fullmatch(text):
        return False
    if data[value.start - 2 : value.start] in (b'r"', b"r'") and b"\\" in text and not meaning.is_sure:
        return False  # a lexer's regular expression
    if meaning.is_generic or not (meaning.is_sure_as_variable or name.text.isupper() or name.text.startswith(b"--")):
        return is_unmistakable(text)
    if b" " in text:  # a message, unless the name is that of a setting
        is_about_itself = text[:1].isupper() and any(word in text.lower() for word in meaning.words)
        expected = expected and (name.text.isupper() or b"passphrase" in meaning.words) and not is_about_itself
    return is_secret(text, expected=expected, name_words=meaning.words)


def _defaulted(data: bytes, name: Name) -> Iterator[_Value]:
    """${DB_PASSWORD:-x}"""
    if name.lead.endswith(b"${"):
        yield from _default(data, name.start - 2)


def _typed(data: bytes, name: Name) -> Iterator[_Value]:
    """const API_KEY: string = "x" """
    if assignment := _TYPED_ASSIGNMENT.match(data, name.stop):
        yield from _literal(data, assignment.end())


def _assigned(data: bytes, name: Name) -> Iterator[_Value]:
    """DB_PASSWORD=x, password: x, config["password"] = "x" """
    assignment = _ASSIGNMENT.match(data, name.stop)
    if not assignment or name.lead.endswith((b'? "', b"? '", b"? ", b"${")):  # shown ? "password" : "text"
        return
    operator = assignment["operator"]
    start = skip(_ANCHOR, data, assignment.end())
    if _CONTINUED.match(data, start):
        yield from _continued(data, name, start)
    elif name.text.lower().endswith(_LISTS) and data.startswith(b"[", start):
        yield from _literal(data, start + 1)
    elif literal := list(_literal(data, start)):
        yield from literal
        if change := _CHANGED_TO.match(data, literal[0].stop):
            yield from _literal(data, change.end())
    elif operator != b":" or not name.lead.endswith(_PATH_OR_ID):
        for value in _bare(data, name, operator, start):
            yield value._replace(is_data=False) if assignment["closing"] else value


def _continued(data: bytes, name: Name, position: int) -> Iterator[_Value]:
    """A value that has the next line to itself, or each line of YAML's block."""
    is_block = data[position : position + 1] in (b"|", b">")
    depth = skip(_INDENT, name.lead)
    for line_start, stop in lines_after(data, position):
        start = line_start + skip(_INDENT, data[line_start:stop])
        if start - line_start <= depth:
            return
        start = skip(_ITEM_MARK, data, start)
        text = data[start:stop].rstrip()
        if quoted := _quoted(data, start):
            if data[quoted.stop + 1 : stop].strip() in (b"", b",", b";"):
                yield quoted
        elif (is_block or not text.endswith(b":")) and not text.startswith(b"-----") and not is_code(text):
            yield _Value(start, start + len(text), is_data=False)
        if b" " in text or not (is_block or data.endswith(b"- ", 0, start)):
            return


def _element(data: bytes, name: Name) -> Iterator[_Value]:
    """<password>x</password>"""
    if b"<" in name.lead and _OPENS_ELEMENT.search(name.lead) and (element := _ELEMENT.match(data, name.stop)):
        assert element.lastgroup
        # <string name="password">Passwort</string> is a label in a translation.
        yield _Value(*element.span(element.lastgroup), is_data=not name.lead.endswith(b'<string name="'))


def _labelled(data: bytes, name: Name) -> Iterator[_Value]:
    """name: DB_PASSWORD and then value: x, in YAML, JSON, HCL or XML, on one line or several."""
    is_parent = name.meaning.is_sure and bool(_OPENS_MAPPING.match(data, name.stop))  # password: and then default: x
    if not (is_parent or (name.lead.strip() and _LABEL.search(name.lead[-60:]))):
        return
    rest = skip(_CLOSING_TAG, data, name.stop)
    rest_end = skip(_REST_OF_LABEL, data, rest)
    for start, stop in [(rest, rest_end), *islice(lines_after(data, name.stop), _LINES_TO_VALUE)]:
        # One column deeper is not enough, since a line number in front can grow by a digit.
        if is_parent and start > rest_end and skip(_INDENT, data[start:stop]) <= skip(_INDENT, name.lead) + 1:
            return
        label = _VALUE_LABEL.search(data, start, stop)
        if _NEXT_ENTRY.search(data, start, label.start() if label else stop):
            return
        if label is None:
            continue
        if label["text"]:
            yield _Value(*label.span("text"), is_data=True)
        elif literal := list(_literal(data, label.end())):
            yield from literal
        else:
            lead = b"{" if b"{" in name.lead else b""  # in {name: a, value: x} the brace is no part of the value
            yield from _bare(data, name._replace(lead=lead), label["operator"], label.end())
        if _NEXT_ENTRY.search(data, label.end(), stop) and start == rest:
            return


def _label_last(data: bytes, name: Name) -> Iterator[_Value]:
    """<add value="x" key="ApiKey"/>, or the same order in YAML."""
    if name.lead.endswith((b'name="', b'key="', b"name: ", b'name: "')):
        pair = _VALUE_BEFORE_LABEL.search(data, max(name.start - 400, 0), name.start)
        if pair and pair.lastgroup:
            yield _Value(*pair.span(pair.lastgroup), is_data=True)


def _inserted(data: bytes, name: Name) -> Iterator[_Value]:
    """INSERT INTO users (name, password) VALUES ('ann', 'x'), ('bo', 'y')"""
    if not (rows := _BEFORE_ROWS.match(data, name.stop)) or not (columns := _INSERTED_COLUMNS.search(name.lead)):
        return
    index, position = columns["before"].count(b","), rows.end()
    while row := _SQL_ROW.match(data, position):
        for cell in islice(_SQL_CELL.finditer(data, *row.span("cells")), index, index + 1):
            yield from _literal(data, cell.end() - len(cell[0].lstrip()))
        position = row.end()


def _argument(data: bytes, name: Name) -> Iterator[_Value]:
    """getenv("DB_PASSWORD", "x"), env.DB_PASSWORD || "x" """
    if (fallback := _FALLBACK.match(data, name.stop)) and (value := _quoted(data, fallback.end())):
        yield value
    elif (comma := _NEXT_ARGUMENT.match(data, name.stop)) and (value := _quoted(data, comma.end())):
        # Only after a flag or a call's first argument: in ["password", "email"] the next string is another name.
        is_first_argument = name.lead.rstrip(b"\"' ").endswith(b"(")
        if name.text.startswith(b"--") or (name.meaning.is_sure_as_variable and is_first_argument):
            yield value._replace(is_data=bool(_SETS_VARIABLE.search(name.lead[-40:])))


def _spaced(data: bytes, name: Name) -> Iterator[_Value]:
    """#define API_KEY "x", --password x, WITH PASSWORD 'x'"""
    if not (space := _SPACE.match(data, name.stop)):
        return
    declares = bool(_DECLARES.search(name.lead[-20:]))
    if space[0] in b"({":
        if (_SETTER.search(name.text) or name.lead.endswith(b"string ")) and (value := _quoted(data, space.end())):
            yield value._replace(is_data=False)
    elif value := _quoted(data, space.end()):
        yield value._replace(is_data=declares or (name.text == b"PASSWORD" and space[0] == b" "))
    elif (
        declares
        or name.text.startswith(b"--")
        or (name.meaning.is_sure and (_STARTS_LINE.fullmatch(name.lead) or _LISTS_SETTINGS.search(name.lead)))
    ):
        for value in _bare(data, name, b" ", space.end()):
            yield value._replace(is_data=False)


def _literal(data: bytes, position: int) -> Iterator[_Value]:
    """A string, by itself or converted, or the default of a variable."""
    if value := _quoted(data, position):
        yield from list(_default(data, value.start)) or [value]
    elif (conversion := _CONVERSION.match(data, position)) and (value := _quoted(data, conversion.end())):
        yield value._replace(is_data=False)
    else:
        yield from _default(data, position)


def _quoted(data: bytes, position: int) -> _Value | None:
    string = _QUOTED.match(data, position)
    return _Value(*string.span(string.lastgroup), is_data=True) if string and string.lastgroup else None


def _default(data: bytes, position: int) -> Iterator[_Value]:
    if opening := _DEFAULT.match(data, position):
        if quoted := _quoted(data, opening.end()):
            yield quoted
        elif value := _DEFAULT_VALUE.match(data, opening.end()):
            yield _Value(*value.span(), is_data=True)


def _bare(data: bytes, name: Name, operator: bytes, start: int) -> Iterator[_Value]:
    """An unquoted value, which runs to the next space unless another field starts before that."""
    stop = skip(_BARE, data, start)
    is_query = operator == b"=" and name.lead.endswith((b"?", b"&", b"&amp;"))
    if is_query and (end := _QUERY_END.search(data, start, stop)):
        yield _Value(start, end.start(), is_data=not is_code(data[start : end.start()]))
        return
    stop = _next_field(data, start, stop)
    is_capitalised = name.text.isupper() or name.text.istitle()
    ends_field = operator == b"=" and data.startswith(b";", stop - 1)
    if ends_field and (is_capitalised or _IN_CONNECTION_STRING.search(name.lead)):
        stop -= 1
    text = data[start:stop]
    is_setting = operator == b"=" and (is_capitalised or name.text.startswith(b"--"))
    # A setting that starts like code may still end like a password, as dfm(-vw&S1T does.
    if is_code(text) and not (is_setting and not text.endswith((b"(", b")", b"]", b",", b";")) and is_random(text)):
        return
    if operator.strip() == b":" and not name.meaning.is_password and _KEY_TYPE.fullmatch(text):
        return
    is_whole_line = bool(_STARTS_LINE.fullmatch(name.lead) and _ENDS_LINE.match(data, stop))
    if not is_whole_line:
        stop = start + len(_without_closing_marks(text))
    yield _Value(start, stop, is_setting or _is_plain_text(name, operator, text, is_whole_line))


def _without_closing_marks(text: bytes) -> bytes:
    """Those of the sentence or call around a value, unless the value is too short to be judged without them."""
    bare = text.rstrip(b",;)]}\"'.")
    return text if is_random(text) and not bare.isalnum() and not is_random(bare) else bare


def _next_field(data: bytes, start: int, stop: int) -> int:
    for field in _NEXT_FIELD.finditer(data, start, stop + 32):
        if field.start() < stop and (len(field["key"]) == len("uid") or reads_as_words(field["key"])):
            return field.start()
    return stop


def _is_plain_text(name: Name, operator: bytes, text: bytes, is_whole_line: bool) -> bool:
    """Whether an unquoted word is a setting's value (password: swordfish) rather than a variable or a type."""
    # password:x is a line of a .pypirc, but a string that holds only "password:reset" names a command.
    if operator == b":" and not (is_whole_line and name.meaning.is_password and name.start > 0):
        return False
    if _VARIABLE_OR_TYPE.fullmatch(text):
        is_password_entry = name.meaning.is_password and is_whole_line and operator.strip() == b":"
        return is_password_entry and (text[:1].isupper() or name.text.isupper()) and not _PASSWORD_TYPE.search(text)
    is_statement = name.lead.endswith((b" ", b"\t")) or name.text.startswith((b"self.", b"this."))
    if operator.strip() not in (b":", b"?=") and is_statement and (is_whole_line or operator != b"="):
        return False
    return is_whole_line or any(byte in b"0123456789" for byte in text)
