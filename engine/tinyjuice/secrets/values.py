"""Tell a secret from the other things that stand after a secret's name: code, counts, types and placeholders."""

import re
from functools import lru_cache

from tinyjuice.secrets.lines import pattern
from tinyjuice.text.tokens import count_tokens

_SHORTEST_SECRET = 3
_SHORTEST_RANDOM = 8
_SHORTEST_UNANNOUNCED = 12  # below this, names such as utf8mb4 and kDEF_END look random too
_SAMPLE_BYTES = 96
# In the vocabulary that counts tokens, names and prose have about four letters a token, and random text under two.
_LETTERS_PER_TOKEN = 2.7
_LONGEST_NUMBER_IN_NAME = 5  # Ed25519

WORD = re.compile(rb"[A-Z]?[a-z]+|[A-Z]+(?![a-z])|\d+")
# Names too abbreviated for the vocabulary still show by their build.
_NAME = pattern(
    rb"""[a-z]{0,10}+\d{0,3}+ (?: [_-]++ [a-z]{1,10}+\d{0,3}+ ){1,8} _*   # db_pw_b64, x-api-key
    | [A-Z]{0,10}+\d{0,3}+ (?: _++ [A-Z]{1,10}+\d{0,3}+ ){1,8} _*         # DB_PW_B64
    | [\w.]{1,40} (?:Key|Token|Secret|Password|Credential)s?             # x25519.X25519PrivateKey
    """
)
_NEVER_SECRET = pattern(
    rb"""[-+~]? \d[\d,_]* (?: \.\d+(?:e[-+]?\d+)? | ,\d{3} | /\d+ | e-\d+ ) [a-z/%]{0,8}  # 9.532, 1,200, 3/4
    | [(\[]? \d{1,7} (?: [num]?s | min | [hm%] | [kKMG]i?B ) (?:/[a-z]+)? [)\]]?  # 120ms, 85%
    | (?=.*[.:/]\d)                                                              # 1m30.5s, 0:01:12, 3/4(75%), and
      (?> [\d.:/%()\[\]-] | (?<=\d)(?:[num]s|[hms]) | (?:\xc2[\xb1\xb5]|\\u00b[15])s? )++  # plus-minus or micro
    | 0x (?: [0-9A-F]{1,8} | [0-9a-f]{1,8} ) [uUL]{0,3}                           # 0x1F
    | \d{4}-\d\d-\d\d (?:[T\ ][\d:.+Z-]+)?                                        # 2026-01-02
    | [~^<>=v\ ]{0,3} \d{1,3} (?:\.[\dx*]{1,4}){1,2} (?:-[a-z]*[.\d]*)?           # ^4.10.0, of a package so named
    | [*xX.:\#_"'\\-]+                                                           # ****, xxx
    | [\w$-]{0,16} (?: \.\.\. | \*\*\* | \xe2\x80\xa6 | [xX]{6} ) [*xX.]* \w{0,4}  # sk-..., ab****yz
    | (?:\w+[_-])? (?i: (?:your|replace|insert) (?:[_-][\w-]+|[a-z]+here) )      # phc_YOUR_KEY
    | (?:workspace|npm|file|link) : [\w@*^~./-]+                                 # where a package so named is from
    | [\x80-\xff]+                                                               # bullets, or a label in Chinese
    | [\w./-]+ \. (?:pem|key|crt|p12|json|ya?ml|txt|env)                          # ca-key.pem
    | (?:~|\.{0,2}|[A-Z]:) [/\\]{1,2} (?:[a-z._-]{3,}|Users) [/\\] [\w./\\@+~-]*   # /run/secrets/db
    | [a-z][a-z0-9+]{1,20} :// .*                                                # a URL: its password is found apart
    | .* \[ \^? (?: \\[wds][]\\] | [^]]*(?:a-z|A-Z|0-9) | :[a-z]+:\] ) .*          # a regular expression's class
    | .* \(\?(?::|P<) .*                                                         # or its group
    """
)
_KEYWORD = pattern(
    rb"""(?i)true|false|null|none|nil|undefined|yes|no|on|off|empty|unset|not[ _-]?set|n/a|default|auto  # constants
    | str|string!?|bytes|text|any|int|integer|bool|boolean|number|object|unknown|void|never|varchar  # types
    | required|optional|inherit|read|write|enabled|disabled|include|omit|same-origin                 # settings
    | ok|pass|passed|fail|failed|failure|error|skip|skipped|success|pending|ignored|xfail|xpass      # results
    | done|completed|succeeded|passing|failing|errored|broken|flaky|running|timeout|cancell?ed
    | valid|invalid|missing|expired|set|present|found|changed|unchanged|updated|created|incorrect    # states
    | redacted|hidden|masked|filtered|sensitive|change[_-]?me|todo|tbd|value|password|your[a-z]+     # stand-ins
    """
)
_PLACEHOLDER_WORDS = frozenset(
    b"your yours here example placeholder sample dummy change insert replace enter paste redacted xxx xxxx".split()
)
_SECRET_WORDS = frozenset(b"password passwd passphrase pass pwd secret token key apikey".split())
_FILLER_WORDS = frozenset(b"my the a an some test fake x".split())
_REFERENCE = pattern(
    rb"""\\?\$ (?:env:)? (?: [A-Z_]+\d{0,2} | [a-z_]+\d{0,2} | \{\w{1,4}\} )  # $DB_PW, $pw, ${P}
    | \$[a-z_]{4,} [\[:/.-] [\w$\[\]:/.>'-]*                              # $creds[1]
    | \$\{ [A-Z_]{3} .* | \$\( [a-z]{2,} (?:\ .*)?                        # ${DB_PW:?}, $(cat file)
    | [$\#%]?\{\{ -? (?: \ .* | \.?[A-Za-z][a-z]{2}.* )?                  # ${{ secrets.X }}, {{.Values.pw}}
    | [\w\ :/=.$\#-]* \{ [a-z_]{2} [\w.()\[\]\ ]* \} [\w\ :/=.$\#{}-]*    # Bearer {self.token}
    | (?: (?: %[-\d.]*[sdrvq] | \$\d | \$?\{\d?\} ) [-:,./\ ]? )+         # %s:%s, $1, {}
    | <[a-z_\ -]+> | %[A-Z_]+% | <%=? (?:\ .*)?                           # <pw>, %PW%, <%= pw %>
    """
)
# $var, <name, [x, {x, %x, (x, !tag, `cmd, /path, ~/path, ../path, #{x, @var, __NAME and DB_NAME
_REFERENCE_START = re.compile(rb"[$<\[{%(!`/~]|\.{1,2}/|[\#@]\{|[@*&:][a-z_]+\Z|__[A-Z]|[A-Z]+(?:_[A-Z]+)+\Z")
_CODE_START = pattern(
    rb"""[-&*!@$:=>(\[{]{0,3} (?:[A-Za-z_][\w$]*|\d{1,4})
    (?: [(\[<]                                    # ask(, config[, Option<
      | (?:\??\.|->|::) [A-Za-z_\#$]               # self.password
      | [?!]? [,;)\]}] )                          # the end of an argument or statement
    """
)
_CLEAR_CODE = pattern(
    rb"""(?: [a-z_]{3,}+\d{0,5} | [a-z]{1,2}\d{3,5} )
      (?: [(\[] | \.[A-Za-z_]\w*(?:[(\[.,;)]|\Z) )                     # hmac.HMAC(, list[PyJWK], x509.Name
    | [a-z]{2,}+ (?:[A-Z][a-z]+)* \.[A-Z][A-Za-z]?\Z                   # apiKey.V
    | [(\[{]+ (["']) [\w+./-]* (?:\1|\Z)                               # ["a",
    """
)
_METHOD_CALL = re.compile(rb"\.[a-z_]{4,}\(")  # .strip(
_IDENTIFIER = re.compile(rb"[A-Za-z0-9]+")
_PLAIN_IDENTIFIER = re.compile(rb"[a-z]{1,4}\d?|\d+")  # too short to judge as words: db, x1, 42
_NOT_IN_CODE = pattern(
    rb"""[\#^~`\\] | \w[@$]      # signs that code seldom has
    | [(\[] [}|%>] | [)\]] ["\w]  # brackets out of order: (}, )a
    | \b\d+[A-Za-z]{2}           # a name that starts with a digit
    """
)
_MINIFIED = re.compile(rb"[(){};].*[(){};].*[(){};]")
_LONGEST_PASSWORD = 80


def is_secret(value: bytes, *, expected: bool, name_words: frozenset[bytes] = frozenset()) -> bool:
    """Where a secret is `expected`, a plain word is one too. Elsewhere only a random value is."""
    if len(value) < _SHORTEST_SECRET or _NEVER_SECRET.fullmatch(value[:_SAMPLE_BYTES]):
        return False
    if _REFERENCE.fullmatch(value[:_SAMPLE_BYTES]) or b"[REDACTED:" in value:
        return False
    return is_random(value) or (expected and not _is_placeholder(value, name_words))


def is_unmistakable(value: bytes) -> bool:
    """Whether a value is a secret even where nothing says that one is due, as after a bare `token:`."""
    return len(value) >= _SHORTEST_UNANNOUNCED and is_secret(value, expected=False)


def is_random(value: bytes) -> bool:
    return len(value) >= _SHORTEST_RANDOM and b" " not in value and not reads_as_words(value)


@lru_cache(maxsize=256)
def reads_as_words(text: bytes) -> bool:
    """Whether `text` is made of words, as `Ed25519PrivateKey` and `${{secrets.TOKEN}}` are and `kq3ZxP0w` is not."""
    if _NAME.fullmatch(text):
        return True
    pieces = WORD.findall(text[:_SAMPLE_BYTES])
    words = [piece for piece in pieces if not piece.isdigit()]
    numbers = [piece for piece in pieces if piece.isdigit()]
    if not words:
        return False
    spaced = b" " + b" ".join(words)
    tokens = count_tokens((spaced.lower() if text.isupper() else spaced).decode())
    tokens += sum(1 if len(number) <= _LONGEST_NUMBER_IN_NAME else len(number) // 2 for number in numbers)
    return sum(map(len, words)) >= tokens * _LETTERS_PER_TOKEN


def is_code(text: bytes) -> bool:
    """Whether unquoted text, up to the next space, is an expression. Symbols alone do not make it one."""
    if len(text) > _LONGEST_PASSWORD and _MINIFIED.search(text[: 2 * _LONGEST_PASSWORD]):
        return True
    if _METHOD_CALL.search(text) or (_CLEAR_CODE.match(text) and not _NOT_IN_CODE.search(text)):
        return True
    if not _CODE_START.match(text):
        return False
    is_plain = not _NOT_IN_CODE.search(text) and all(
        _PLAIN_IDENTIFIER.fullmatch(identifier) or reads_as_words(identifier)
        for identifier in _IDENTIFIER.findall(text)
    )
    return is_plain or reads_as_words(text)


def _is_placeholder(value: bytes, name_words: frozenset[bytes]) -> bool:
    if _KEYWORD.fullmatch(value) or (_REFERENCE_START.match(value) and reads_as_words(value)):
        return True
    words = {word.lower() for word in WORD.findall(value)}
    if any(word.isdigit() for word in words):
        return False
    repeats_name = words - _FILLER_WORDS <= name_words and bool(words & _SECRET_WORDS)  # not ADMIN_PASSWORD=admin
    return repeats_name or bool(words & _PLACEHOLDER_WORDS)
