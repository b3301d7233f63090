"""Valid code that a grammar misreads, as patterns to blank out before it parses. The text shown is unchanged."""

# A pattern that starts with a letter, and looks behind it afterwards, is searched for many times faster.

# The grammar predates `in` and `out` on type parameters, as in <in out T>.
VARIANCE = (r"in(?<=[<\s]in)(?<![\w)\]}'\"`] in) (?=[A-Z]|out )", r"out(?<=[<\s]out) (?=[A-Z])")

# The grammars cannot see through the preprocessor, and lose whole classes and headers over these.
PREPROCESSED = (
    r"#if(?:def | defined\()__cplusplus\)?\s{1,4}(?:extern \"C\" \{|\})[^\n]{0,80}\s{1,4}#endif",
    r"[A-Z](?<!\w.)(?<!define .)(?:"  # a macro's first letter, which the parts below therefore lack
    r"[A-Z0-9_]{0,40}_(?:API|EXPORT|EXTERN|INLINE|NODISCARD|CONSTEXPR)(?=[ \t]+[A-Za-z_])"  # UV_EXTERN int run(
    r"|(?<=class .)[A-Z0-9_]{2,40}(?= (?!final)[A-Za-z_])"  # class DLL Server
    r"|(?<=[ \n][ \n].)[A-Z_]{0,40}_(?:FIELDS|OBJECT|DECLS|NAMESPACE)(?=\r?\n)"  # Q_OBJECT, alone on its line
    r"|[A-Z_]{0,20}(?:UARDED_BY|OCKS_EXCLUDED|OCKS_REQUIRED)\([\w>.-]{0,80}\))",  # GUARDED_BY(mu), LOCKS_EXCLUDED(mu)
)
# The C# grammar skips what follows #else; the others fail where a conditional cuts through a statement.
CONDITIONAL = r"(?m)^[ \t]*+#[ \t]*+(?:if|el|endif)(?>\\\r?\n|.)*+"

# After an annotation, the Kotlin grammar takes these for the start of an expression.
PLATFORM_MODIFIERS = r"(?:actual|expect) (?=(?:class|object|interface|enum|open|abstract|fun|val|var) |constructor)"
# Nor does it know a primary constructor on a line of its own.
KOTLIN_CONSTRUCTOR = r"\n(?:(?:internal|private|protected|@\w+) +){0,3}constructor\([^()]{0,2000}\)"
# Nor a body that closes on the line of its last member.
ONE_LINE_BODY = r"(?:class|object|interface) [^\n{]{0,200}+\{[^\n]{0,300}[^\s{;,] (?=\})"

TRAILING_COMMA = r",(?=\s{0,200}+[}\]])"  # as in tsconfig.json

# What these wrap is plain Rust, which the grammar would leave unread.
ITEM_MACRO = r"\n(?:cfg_(?!if)\w+|pin_project)!(?= \{)"

# In place of a number or a bare word, a mask would be a syntax error that the file does not have.
MASK = rb"\[REDACTED:[a-z-]{1,30}\]"
