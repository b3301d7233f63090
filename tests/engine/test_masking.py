import json
import runpy
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tinyjuice.secrets import mask, mask_known_keys

BODY = "aB3dE6gH9jK2mN5pQ8sT1vW4yZ7bC0eF3hJ6"
KEY_LINES = [BODY + BODY[:28], BODY[::-1] + BODY[:28], "Zm9vYg=="]
BEGIN, END = "-----BEGIN RSA " + "PRIVATE KEY-----", "-----END RSA " + "PRIVATE KEY-----"


@pytest.mark.parametrize(
    ("before", "secret", "after", "kind"),
    [
        ("id ", "AKIA" + "Q" * 16, " ok", "aws-key"),
        ("", "ghp" + "_" + BODY, "", "github-token"),
        ('"see\\n', "ghp" + "_" + BODY, '\\n"', "github-token"),
        ("\x1b[32m", "ghp" + "_" + BODY, "\x1b[0m", "github-token"),
        ("\x1b[1mDB_PASSWORD\x1b[0m=", "swordfish", "", "secret"),
        ("^[[1mDB_PASSWORD^[[0m=^[[32m", "swordfish", "^[[0m", "secret"),
        ("DB_\x1b[01;31m\x1b[KPASSWORD\x1b[m\x1b[K=", "swordfish", "", "secret"),
        ('\x1b[34;1m"password"\x1b[0m\x1b[1;39m:\x1b[0m \x1b[0;32m"', "swordfish", '"\x1b[0m', "secret"),
        ("?q=a%20", "ghp" + "_" + BODY, "", "github-token"),
        ('"A=1\\nDB_PASSWORD=', "swordfish", '\\nB=2"', "secret"),
        ('"db:\\n  password: ', "swordfish", '\\n"', "secret"),
        ("key is ", "sk-ant" + "-api03-" + BODY, ".", "anthropic-key"),
        ("", "sk-proj" + "-" + BODY, "", "openai-key"),
        ("", "xoxb" + "-1234567890-" + BODY, "", "slack-token"),
        ("", "AIza" + BODY, "", "google-key"),
        ("> Authorization: Bearer ", "abc.def", "\r\n", "authorization"),
        ('{"authorization": "Basic ', "dXNlcjpwYXNz", '"}', "authorization"),
        ("sent Bearer ", BODY, "", "authorization"),
        ("postgres://app:", "p@ss:1", "@db.example/x", "password"),
        ("redis://:", "hunter", "@localhost", "password"),
        ("DB_PASSWORD=", "swordfish", "\n", "secret"),
        ("export API_TOKEN='", "two words", "'", "secret"),
        ("AWS_SECRET_ACCESS_KEY=", BODY + "/+a", "", "secret"),
        ("aws_secret_access_key = ", BODY, "\n", "secret"),
        ("db:\n  password: ", "swordfish", "\r\n", "secret"),
        ("[db]\npassword = ", "swordfish", "\n", "secret"),
        ('{"clientSecret":"', 'é!x\\"y', '"}', "secret"),
        ('"{\\"password\\": \\"', "hunter2", '\\"}"', "secret"),
        ("GET /a?access_token=", "abc123def", "&page=2", "secret"),
        ("Server=db;Password=", "s3cret", ";Pooling=true", "secret"),
        ("mysql --password=", "swordfish", " db", "secret"),
        ('api_key: str = "', "abc-123", '"', "secret"),
        ("# _", "ghp" + "_" + BODY, "_", "github-token"),
        ("\x1b[01;31m\x1b[K", "ghp" + "_\x1b[m\x1b[K" + BODY, "", "github-token"),
        ("ADMIN_PASSWORD=", "admin", "", "secret"),
        ("DB_PASSWORD=", "example123", "", "secret"),
        ("db:\n  password: ", "CorrectHorse", "\n", "secret"),
        ("  DB_PASSWORD: ", "correct_horse", "\n", "secret"),
        ("[pypi]\npassword:", "swordfish", "\n", "secret"),
        ("SECRET_KEY = '", "our real key", "'", "secret"),
        ("amqp://app:", "a/B+9xQ/z=", "@mq:5672/a@b", "password"),
        ("git clone https://", BODY, "@git.example/a.git", "password"),
        ("curl -u app:", "hunter2", " https://example.com", "password"),
        ('"{\\"env\\": \\"A=1\\\\nDB_PASSWORD=', "swordfish", '\\\\nB=2\\"}"', "secret"),
        ('"\\u003cpassword\\u003e', "swordfish", '\\u003c/password\\u003e"', "secret"),
        ("DB_PASSWORD=", BODY * 200, "\n", "secret"),
    ],
)
def test_secret_is_masked_and_nothing_else(before, secret, after, kind):
    masked = mask(before + secret + after)
    assert (masked.text, masked.count) == (f"{before}[REDACTED:{kind}]{after}", 1)
    assert mask(masked.text).count == 0


@pytest.mark.parametrize(
    "text",
    [
        "password = get_password()",
        "PASSWORD=get_password()",
        "password = os.environ['DB_PASSWORD']",
        "    self.password = password",
        "\tlist.APIKey = apiKey.V",
        "\tuser.Password = pw.V",
        "    password = value",
        "connect(password=password, token=self.token)",
        "connect(password=pw2)",
        "def login(password: str, api_key: Optional[str] = None):",
        "  password: string;",
        "  password: SecretStr",
        "if password == other1:",
        "token: ${{ secrets.GITHUB_TOKEN }}",
        "DB_PASSWORD=$DB_PASSWORD",
        "GITHUB_TOKEN=[secure]",
        "API_KEY=",
        '"registry-auth-token": "^4.10.0", "parse-passwd": "1.0.0-beta.2"',
        "token: ***",
        "id-token: write",
        "max_tokens=2000 token_count: 12 password_file=/run/db1",
        "SyntaxError: Unexpected token: '<'",
        "Invalid password: too short",
        '"password": "Password is required"',
        '{"nextPageToken": "CiAKGjBpNDd2"}',
        'tokenjuice_retrieve(token="9f3a61c07be2d514")',
        "https://example.com:8080/a@b ssh://git@example.com:22/x",
        "Authorization: Bearer $TOKEN, or a bearer authentication-scheme-header",
        "Token::Ident(name1)",
        '["passwd:dir", "password:reset"]',
        "task-1234567890123456789012345678901234",
        f'START = "{BEGIN}"\nSTOP = "{END}"\n',
    ],
)
def test_code_and_placeholders_are_left_alone(text):
    assert mask(text).text == text


FORMS = [
    'const API_KEY: string = "«»";',
    "private readonly apiKey?: string = '«»'",
    'api_key: Optional[str] = "«»"',
    'val password: String? = "«»"',
    'const SECRET_KEY: &\'static str = "«»";',
    'var password string = "«»"',
    'static const char password[] = "«»";',
    'public string Password { get; set; } = "«»";',
    'Dim password As String = "«»"',
    "app.config['SECRET_KEY'] = '«»'",
    'os.environ["DB_PASSWORD"] = "«»"',
    'config[:password] = "«»"',
    "'password' => '«»',",
    "const secret = `«»`",
    "$ENV{DB_PASSWORD} = '«»';",
    "config[ 'password' ] = '«»'",
    'api_key: Annotated[str, Field(min_length=8)] = "«»"',
    "password: &db «»",
    '~ password = "«»" -> "«»"',
    'password: {{ .Values.password | default "«»" }}',
    'config.get("db", "password", fallback="«»")',
    '<add value="«»" key="SmtpPassword"/>',
    '<add key="Stripe:SecretKey" value="«»"/>',
    "<param-name>db.password</param-name>\n<param-value>«»</param-value>",
    "- value: «»\n  name: DB_PASSWORD",
    "DBPassword:\n  Type: String\n  Default: «»",
    '"adminPassword": {"value": "«»"}',
    "INSERT INTO users (name, at, password, role) VALUES ('a,''b', now(), '«»', 1),\n  ('c', 0, '«»', 2);",
    "API_KEY ?= «»",
    '#define WIFI_PASSWORD "«»"',
    "define('DB_PASSWORD', '«»');",
    'os.environ.get("DB_PASSWORD", "«»")',
    'process.env.JWT_SECRET ?? "«»"',
    'env::var("API_KEY").unwrap_or("«»".into())',
    "CREATE USER app WITH PASSWORD '«»';",
    "<password>«»</password>",
    '<wsse:Password Type="text">«»</wsse:Password>',
    "<password><![CDATA[«»]]></password>",
    '<entry key="db.password">«»</entry>',
    '<property name="password" value="«»"/>',
    "<name>db.password</name>\n<value>«»</value>",
    "<key>APIKey</key>\n<string>«»</string>",
    "${DB_PASSWORD:-«»}",
    "${DB_PASSWORD-«»}",
    "POSTGRES_PASSWORD: ${PW:-«»}",
    'url: "postgres://app:${DB_PASSWORD:-«»}@db/app"',
    "password: ${db.password:«»}",
    "API_KEY_PROD=«»",
    "DB_PASSWORD_2=«»",
    'stripeApiKeyLive: "«»"',
    "PGPASSWORD=«» psql",
    "Pwd=«»;",
    "Server=db;User Id=sa;Password=«»;Initial Catalog=app",
    '"Default": "Driver={SQL};UID=sa;PWD=«»;"',
    "- name: DB_PASSWORD\n  value: «»\n- name: DB_HOST\n  value: db1",
    '- name: "DB_PASSWORD"\n  value: "«»"',
    '{"ParameterKey": "DBPassword", "ParameterValue": "«»"}, {"Value": "db1"}',
    '{\n  "Name": "/prod/db/password",\n  "Type": "SecureString",\n  "Value": "«»"\n}',
    'const apiKey =\n  "«»";',
    "id,password,role\n1,«»,admin\n2,«»,guest",
    "password;user\n«»;ann\n\ntotal;2",
    '"user","password"\n"Lee, Ann","«»"',
    "user\tapi_key\tpassword\nann\t«»\t«»",
    "| user | password |\n| --- | --- |\n| ann | «» |",
    " id | password\n----+---------\n  1 | «»\n(1 row)",
]
# Here a plain word could be code or prose.
FORMS_FOR_RANDOM_VALUES = [
    "API_KEY_EU=«»",
    "MAPBOX_KEY=«»",
    "db.password.prod=«»",
    "- {name: DB_PASSWORD, value: «»}",
    '"auth": "«»"',
    "<pass>«»</pass>",
    "user,pass\nann,«»",
    "NAME   TOKEN   AGE\nci     «»   3d",
    "passwords:\n  - «»\n  - «»",
    'API_KEYS = ["«»"]',
    'const API_KEY: Option<&str> = Some("«»");',
    'std::string api_token{"«»"};',
    '["login", "--token", "«»"]',
    "aws configure set aws_secret_access_key «»",
    "token: «»",
    "login --token «» --verbose",
    "ENV DB_PASSWORD «»",
    "machine example.com login ann password «»",
    "**Password:** «»",
    "API Key: «»",
    'user.setPassword("«»");',
    'password = SecretStr("«»")',
    "password: |\n  «»\nport: 1",
    "Config(user=ann, password=«», port=1)",
    'auth: { user: "ann", pass: "«»" }',
]
HARMLESS = [
    "time_to_first_token=9.532",
    "time_per_output_token: 12ms",
    "Unexpected token: identifier1",
    "Unknown token: T_OPEN_TAG2",
    "Illegal token: utf8mb4_unicode_ci",
    "unexpected token: `i32x4_add_q7zx`",
    "token = TK_LBRACE;",
    "token=12345678",
    "token,freq\nsha256sum,12\nutf8mb4,3",
    "check_password: 125.3µs",
    "refresh_token: 00:00:01.234",
    "secret: 1m30.5s",
    "access_token: [12ms]",
    "verify_password: slow",
    "user_password: timeout",
    "password: String!",
    "private_key: Secp256k1PrivateKey",
    "secret_key: Aes256Gcm",
    "password_encryption = scram-sha-256",
    "SECRET_KEY=change-this-in-production",
    "SECRET_KEY=REPLACE_WITH_BASE64_KEY",
    '"@octokit/auth-token": "workspace:*",',
    "mkdir -p build/x86_64-k9Tq3xZp",
    "mysql -u root -p app_k9Tq3xZp",
    "CACHE_KEY=k9Tq3xZp7wLm2 PUBLIC_KEY=k9Tq3xZp7wLm2",
    'STORAGE_KEY = "app-settings"',
    "password:\n  type: string\nport:\n  default: eighty",
    "INSERT INTO users (name, password) VALUES (?, ?), (:name, :password)",
    "NAME   SECRET   AGE\nci     db-credentials   3d",
    "num_pass=120",
    "NUM_PASS=120 TOTAL_PASS=1200",
    "PASS: test_login",
    "INVALID_TOKEN = 401",
    "ERROR_INVALID_PASSWORD = 0x56",
    "MAX_TOKENS=4096",
    "test_reset_password: passed",
    "tests/test_auth.py::test_password PASSED [ 50%]",
    "check_password: ok",
    "private_key: Ed25519PrivateKey",
    "private_key: ed25519.Ed25519PrivateKey,",
    "private_key: Ed25519PrivateKey | Ed448PrivateKey",
    "signing_key: list[PyJWK]",
    "secret_key: Bytes32",
    '`{"token": "..."}`, as above',
    'LONG_PASSWORD = """\\',
    "password: Uint8Array",
    "total_token=123456789",
    "AUTH_TOKEN=yourauthtoken",
    "image: vault-secret:3f9a1c2b7d",
    "AUTH_TOKEN=your_auth_token",
    "API_KEY=<your-api-key>",
    'OPENAI_API_KEY="sk-..."',
    "API_KEY=xxxxxxxxxxxx",
    "Authorization: Bearer YOUR_ACCESS_TOKEN",
    "postgres://user:password@localhost/db postgres://app:${DB_PASSWORD}@db",
    "http://localhost:4873/@scope/pkg docker://node:slim@sha256:0a1b",
    'headers = {"Authorization": f"Bearer {self.api_key}"}',
    'ACCESS_TOKEN = "access_token"',
    '"api_key": "OPENAI_API_KEY"',
    'API_KEY_HEADER = "X-Key-V2"',
    "DB_PASSWORD_FILE=/run/secrets/db",
    "PWD=/tmp/tmpx8k2j3hd",
    "PublicKeyToken=b77a5c561934e089",
    "/etc/passwd:root:x:0:0:root",
    "arn:aws:secretsmanager:eu-west-1:1:secret:prod/db-AbCdEf",
    "${DB_PASSWORD:?must-be-set} ${API_KEY:-}",
    'type={shown ? "password" : "email"}',
    'fields = ["password", "X509_name"]',
    'name = input("Password: ") + input("Again: ")',
    'user_pass = "%s:%s" % (user, pw)',
    "comment_token = line[pos:].rstrip('\\r\\n')",
    "name_token = r'[^\\W\\d]\\w*'",
    "a.token=e,this.x=t}function n(e){return e.password=t.a(r,1),e}",
    "<password>${env.DB_PASSWORD}</password>",
    '<string name="password">Passwort</string>',
    "<input type=password name=password>\n<input type=submit value=Login>",
    "- name: DB_PASSWORD\n  valueFrom:\n    secretKeyRef:\n      key: password\n- name: PORT\n  value: db1",
    "password:\n  type: string",
    "connect(\n    user, password, host,\n    port, timeout, retries,\n)",
    "field,type\npassword,text\nemail,text",
    "| Name | Type |\n| --- | --- |\n| password | text |\n| email | text |",
    "token,count\nthe,120\nidentifier1,3",
]


def settings(text):
    """The text as a file, as tools print it, and inside JSON."""
    lines = [*text.split("\n"), ""]
    yield text
    yield "\r\n".join(lines)
    for prefix in ("+", " ", "conf/app.txt:{}:", "conf/app.txt-{}-", "{:6}\t", "2026-01-02T03:04:05.678Z "):
        yield "".join(f"{prefix.format(number)}{line}\n" for number, line in enumerate(lines[:-1], 9))
    yield "".join(f"\x1b[32m+\x1b[m\x1b[32m{line}\x1b[m\n" for line in lines[:-1])
    yield json.dumps({"output": "\n".join(lines), "exit": 0})


@pytest.mark.parametrize(
    ("form", "value"),
    [(form, "hunter2") for form in FORMS] + [(form, "k9$Tq/x@Zp3+w") for form in FORMS + FORMS_FOR_RANDOM_VALUES],
)
def test_each_form_is_masked_in_each_setting(form, value):
    for text in settings(form.replace("«»", value)):
        masked = mask(text)
        assert (masked.text, masked.count) == (text.replace(value, "[REDACTED:secret]"), form.count("«»"))
        assert mask(masked.text).count == 0


@pytest.mark.parametrize(
    "form",
    [
        "mysql -u root -p«» app",
        "docker login -u ci -p «» registry.example.com",
        "sshpass -p '«»' ssh host",
        "redis-cli -h cache -a «» ping",
        "keytool -list -storepass «»",
        "CREATE USER app IDENTIFIED BY '«»';",
        'requests.get(url, auth=("ann", "«»"))',
        'sql.Open("mysql", "app:«»@tcp(db:3306)/app")',
    ],
)
def test_a_password_that_only_its_place_shows_is_masked(form):
    for text in settings(form.replace("«»", "k9$Tq/x@Zp3+w")):
        assert mask(text).text == text.replace("k9$Tq/x@Zp3+w", "[REDACTED:password]")


@pytest.mark.parametrize("harmless", HARMLESS)
def test_measurements_types_and_examples_stay_in_each_setting(harmless):
    for text in settings(harmless):
        assert mask(text).text == text


def test_a_value_that_starts_like_a_yaml_anchor_is_masked():
    assert mask("mysql --password=&wqHLnvO app\n").text == "mysql --password=[REDACTED:secret] app\n"


def test_a_column_between_box_drawing_bars_is_masked():
    table = "│ user │ password │\n├──────┼──────────┤\n│ ann  │ {} │\n└──────┴──────────┘\n"
    assert mask(table.format("hunter2")).text == table.format("[REDACTED:secret]")


def test_a_diff_of_a_two_line_form_hides_both_values():
    diff = " - name: DB_PASSWORD\n-  value: {0}\n+  value: {1}\n"
    assert mask(diff.format("hunter2", "hunter3")).text == diff.format(*["[REDACTED:secret]"] * 2)


def test_random_values_hardly_ever_leak(monkeypatch):
    folder = Path(__file__).parents[2] / "benchmarks"
    monkeypatch.syspath_prepend(folder)
    benchmark = runpy.run_path(str(folder / "masking.py"))
    cells, values = [(form, alphabet) for form in benchmark["FORMS"] for alphabet in benchmark["ALPHABETS"]], 10
    leaked = [text for cell in cells for text in benchmark["leaks"](*cell, values)]
    assert len(leaked) < len(cells) * values * benchmark["MOST_LEAKS"] / 2


def test_published_text_loses_only_keys_of_known_shapes():
    page = f"DB_PASSWORD={BODY}\nAuthorization: Bearer {BODY}\nredis://:hunter2@db\n"
    masked = mask_known_keys(f"{page}ghp_{BODY}\n{BEGIN}\n{KEY_LINES[0]}")
    assert masked.text == f"{page}[REDACTED:github-token]\n{BEGIN}\n[REDACTED:private-key]"


@pytest.mark.parametrize("prefix", ["", "+", "2026-01-02T03:04:05.678Z ", "keys/a.txt:12:"])
@pytest.mark.parametrize("ending", ["\n", "\r\n"])
def test_private_key_keeps_its_lines(prefix, ending):
    def written(body):
        return "".join(prefix + line + ending for line in [BEGIN, *body, END, "after " + BODY * 2])

    masked = mask(written(KEY_LINES))
    assert (masked.text, masked.count) == (written(["[REDACTED:private-key]"] * 3), 1)


def test_private_key_in_json_stays_json():
    masked = mask(json.dumps({"pem": "\n".join([BEGIN, *KEY_LINES, END])}))
    assert json.loads(masked.text) == {"pem": "\n".join([BEGIN, *["[REDACTED:private-key]"] * 3, END])}


def test_private_key_cut_short_is_still_masked():
    assert BODY not in mask(f"{BEGIN}\n{KEY_LINES[0]}\n").text


@pytest.mark.parametrize("shown", [KEY_LINES, KEY_LINES[1:], KEY_LINES[2:], KEY_LINES[:1], [*KEY_LINES[1:], "=Ab3d"]])
def test_the_end_of_a_private_key_is_masked_without_its_start(shown):
    def written(body):
        return "\n".join([f"commit {'3f9a' * 10}", "@@ -20,6 +20,7 @@", *body, END, "port: 1"])

    hidden = ["=Ab3d" if line == "=Ab3d" else "[REDACTED:private-key]" for line in shown]
    for text, expected in zip(settings(written(shown)), settings(written(hidden)), strict=True):
        assert mask(text).text == expected
        assert mask(expected).count == 0


def test_a_key_line_that_git_repeats_in_a_hunk_header_is_masked():
    assert BODY not in mask(f"@@ -20,6 +20,7 @@ {KEY_LINES[0]}\n {KEY_LINES[1]}\n {END}\n+port: 1\n").text


PIECES = [
    *("password", "DB_PASSWORD", "name: ", "value", "=", ": ", '"', "'", "\n", "\r", "\\", "\\n", "é", " ", ",", "|"),
    *(BODY, KEY_LINES[0], BEGIN, END, "://a:", "@b", "${", ":-", "}", "<", ">", "</", "\x1b[0m", "hunter2", ";"),
]


@given(st.lists(st.sampled_from(PIECES), max_size=30))
def test_lines_never_change_and_a_second_pass_finds_nothing(pieces):
    text = "".join(pieces)
    masked = mask(text).text
    assert (masked.count("\n"), masked.count("\r")) == (text.count("\n"), text.count("\r"))
    assert mask(masked).text == masked
