import random
import re
import string

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from mnemo.masking.secrets import Secret, find_secrets, mask

ALPHABETS = {
    "a": string.ascii_letters + string.digits,
    "u": string.ascii_uppercase + string.digits,
    "h": "0123456789abcdef",
    "d": string.digits,
}


def fake(shape):
    """Fill each <a20> with that many random characters, so that no token is stored in the repository."""
    rng = random.Random(shape)
    return re.sub(r"<([auhd])(\d+)>", lambda slot: "".join(rng.choices(ALPHABETS[slot[1]], k=int(slot[2]))), shape)


SHAPES = """
ghp_<a36> github_pat_<a22>_<a59> glpat-<a20> AKIA<u16> ASIA<u16> sk-<a48> sk-proj-<a60>_<a40>
sk-ant-api03-<a90>-<a6> sk_live_<a24> rk_test_<a99> whsec_<a32> xoxb-<d12>-<d13>-<a24> xapp-1-<u11>-<d13>-<h64>
AIza<a35> GOCSPX-<a28> ya29.<a90> npm_<a36> pypi-AgEIcHlwaS5vcmc<a70> hf_<a34> SG.<a22>.<a43> SK<h32> key-<h32>
<h32>-us14 <d10>:AA<a33> dop_v1_<h64> shpat_<h32> hvs.<a90> dapi<h32> lin_api_<a40> dp.st.dev.<a43> pat<a14>.<h64>
<a14>.atlasv1.<a67> abc8Q~<a34> eyJ<a33>.eyJ<a70>.<a43> M<a25>.G<a5>.<a38> tskey-auth-<a12>-<a32>
AGE-SECRET-KEY-1<u58> gsk_<a52> r8_<a37> sbp_<h40>
"""


@pytest.mark.parametrize("shape", SHAPES.split())
@pytest.mark.parametrize("context", ["{}", "we use {}.", "(`{}`)", "用{}登录", '"a\\n{}"'])
def test_provider_tokens(shape, context):
    assert mask(context.format(fake(shape))) == (context.format("[REDACTED]"), 1)


@pytest.mark.parametrize(
    "marked",
    [
        "password=«hunter2»",
        "password=«swordfish» and more",
        "db:\r\n  password: «swordfish»\r\n  port: 5432",
        '{"password": "«two words»", "user": "app"}',
        '{\\"password\\": \\"«hunter2»\\"}',
        "PGPASSWORD=«s3cr3t» psql",
        "export API_KEY='«<h32>»'",
        "AWS_SECRET_ACCESS_KEY = «<a20>/<a19>»",
        "SECRET_KEY_BASE=«<h128>»",
        "client_secret: «<a300>» is the new one",
        "clientSecret: '«<a12>»',",
        "run --password «hunter2» --verbose",
        "run --token=«<a20>»",
        "the password is «hunter2!»",
        "The password for the staging db is «Tr0ub4dor&3».",
        "log in as admin with password «hunter2» there",
        "**Password:** «hunter2»",
        "my api key is «<h32>», keep it",
        "Пароль от базы: «hunter2»",
        "Das Passwort lautet «hunter2»",
        "la contraseña es «hunter2»",
        "数据库密码是«hunter2»，别外传",
        "<password>«swordfish»</password>",
        "Server=db;Password=«a1b2c3»;Database=shop",
        "https://example.com/x?access_token=«<a24>»&page=2",
        "https://example.com/blob?sv=2024&sig=«<a40>%3D»",
        "postgres://app:«p@ss:w0rd»@db.example.com:5432/shop",
        "redis://:«swordfish»@cache",
        "Authorization: Bearer «<a24>»",
        "-H 'authorization: Basic «<a18>==»'",
        "define('DB_PASSWORD', '«swordfish»');",
        "- name: DB_PASSWORD\n  value: «<a12>»",
        "https://example.com/a?X-Amz-Signature=«<h64>»",
        "https://a.webhook.office.com/webhookb2/«<h8>@<h8>/IncomingWebhook/<h32>»",
        "X-Api-Key: «<a24>»",
        "Cookie: lang=en; sid=«<a32>»; a=b",
        "curl -u admin:«swordfish» https://example.com",
        "mysql -u root -p«swordfish» shop",
        "https://hooks.slack.com/services/«T<u8>/B<u8>/<a24>»",
        "https://discord.com/api/webhooks/«<d18>/<a68>»",
    ],
)
def test_secrets_known_by_their_place(marked):
    text, masked = fake(marked).replace("«", "").replace("»", ""), re.sub("«.*»", "[REDACTED]", marked)
    assert mask(text) == (masked, 1)
    assert mask(masked) == (masked, 0)


@pytest.mark.parametrize("line_end", ["\n", "\r\n", "\\n", " "])
@pytest.mark.parametrize("terminated", [True, False])
def test_private_keys(line_end, terminated):
    begin, end = (f"-----{word} RSA PRIVATE KEY-----" for word in ("BEGIN", "END"))
    lines = [begin, fake("<a64>"), fake("<a63>+"), *([fake("<a6>=="), end] if terminated else [])]
    assert mask(f"Key:\n{line_end.join(lines)}\n\nRotate it soon.") == ("Key:\n[REDACTED]\n\nRotate it soon.", 1)


@pytest.mark.parametrize(
    "text",
    [
        "Fixed in <h40>, request <h8>-<h4>-<h4>-<h4>-<h12>.",
        "cache key: <h40>",
        "The password is stored in the vault, and the token is rotated every 90 days.",
        "Password: at least twelve characters. The password is case-sensitive.",
        "password=$DB_PASSWORD token=${TOKEN} api_key=<token> secret={{ secret }}",
        'password = os.environ["DB_PASSWORD"]',
        "connect(password=password, token=self.token, secret=get_secret())",
        "--- PASS: TestLogin2FA (0.01s)",
        "密码：至少8位",
        "def login(password: str, token: Optional[str]):",
        "max_tokens=4096 password_min_length=12 PWD=/srv/app",
        "postgres://user:password@localhost and https://example.com:8080/a@b",
        "Authorization: Bearer <token>; bearer authentication is on",
        "Keys start with sk-ant- or ghp_, like ghp_" + "x" * 36,
        "See task-management-for-large-teams and sk-learn-pipeline-notes-2024",
        "The file starts with -----BEGIN " + "PRIVATE KEY----- and is PKCS8.",
    ],
)
def test_look_alikes_stay(text):
    assert find_secrets(fake(text)) == []


def test_offsets_count_characters():
    assert find_secrets(fake("ключ 😀 ghp_<a36>")) == [Secret("github", 7, 47)]


@pytest.mark.parametrize(
    "unit", ["password=$", "key=", "eyJ-", "sk-", "://a:", "curl ", "token:'", "-----BEGIN PRIVATE KEY-----"]
)
def test_long_repetition_does_not_hide_a_later_secret(unit):
    token = fake("ghp_<a36>")
    assert token not in mask(f"{unit * (64_000 // len(unit))} @ {token}")[0]


PIECES = ["password", "token", "=", ": ", " is ", '"', "'", " ", "\n", "://u:", "@h", "hunter2", "&", fake("ghp_<a36>")]


@settings(derandomize=True, max_examples=500, deadline=None)
@given(st.lists(st.sampled_from(PIECES), max_size=14))
def test_masking_is_idempotent(pieces):
    masked, _ = mask("".join(pieces))
    assert mask(masked) == (masked, 0)
