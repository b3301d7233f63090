import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tinyjuice.masking import mask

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
        "task-1234567890123456789012345678901234",
        f'START = "{BEGIN}"\nSTOP = "{END}"\n',
    ],
)
def test_code_and_placeholders_are_left_alone(text):
    assert mask(text).text == text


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


@given(st.lists(st.sampled_from(["password", "=", ": ", '"', "\n", "\\", "é", BODY, BEGIN, END, "://a:", "@b", " "])))
def test_line_numbers_never_change(pieces):
    text = "".join(pieces)
    assert mask(text).text.count("\n") == text.count("\n")
