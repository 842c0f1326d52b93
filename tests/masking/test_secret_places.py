"""Generated secrets are masked whole wherever they stand, and what merely looks like one stays."""

import cProfile
import random
import string
import subprocess
import sys

import pytest

from mnemo.masking.secrets import REDACTED, find_secrets, mask, masked
from scripts.measuring.measure_secrets import AWKWARD_UNITS, awkward_text

ALNUM = string.ascii_letters + string.digits
BASE64 = (ALNUM + "+/", 40)
DJANGO = (string.ascii_lowercase + string.digits + "!@#$%^&*(-_=+)", 50)
PRINTABLE = (ALNUM + string.punctuation, 40)
PASSWORD = (ALNUM + "!@#$%^&*()-_=+", 20)
PLAIN = (ALNUM, 20)

KEYS = [
    "aws configure set aws_secret_access_key VALUE",
    "aws configure set aws_secret_access_key VALUE --profile prod",
    "Run `aws configure set profile.ci.aws_session_token VALUE` first.",
    "aws_secret_access_key VALUE",
    "AWS_SECRET_ACCESS_KEY=VALUE",
    "secret_key     VALUE",
    "mc alias set store https://s3.example.com admin VALUE",
]
SETTINGS = ["SECRET_KEY=VALUE", "DEBUG=1\nexport SECRET_KEY=VALUE\nPORT=80", "db:\n  password: VALUE\n  port: 1"]
QUOTED_SETTINGS = [
    "SECRET_KEY = 'VALUE'",
    "SECRET_KEY = VALUE",
    'SECRET_KEY="VALUE"',
    "Set `SECRET_KEY=VALUE` first.",
    "docker run -e SECRET_KEY=VALUE app",
    "Server=db;Password=VALUE;Database=shop",
    "password: |\n  VALUE\nport: 1",
]
PAIRS = [
    '{"name":"DB_PASSWORD","value":"VALUE"}',
    '[{"name": "HOST", "value": "db1"}, {"value": "VALUE", "name": "DB_PASSWORD"}]',
    '{\n  "Name": "/prod/db/password",\n  "Type": "SecureString",\n  "Value": "VALUE"\n}',
    '{\\"key\\":\\"API_TOKEN\\",\\"value\\":\\"VALUE\\"}',
    '{"ParameterKey": "DBPassword", "ParameterValue": "VALUE"}',
    "{'name': 'client_secret', 'value': 'VALUE'}",
    "- name: DB_PASSWORD\n  value: VALUE\n- name: HOST\n  value: db1",
    "- name: \"DB_PASSWORD\"\r\n  value: 'VALUE'\r\n",
    "- value: VALUE\n  name: API_KEY",
    '- { name: DB_PASSWORD, value: "VALUE" }',
    'env {\n  name  = "DB_PASSWORD"\n  value = "VALUE"\n}',
    '<add key="ApiKey" value="VALUE"/>',
    '<add value="VALUE" key="Smtp:Password" />',
    '<property name="db.password">VALUE</property>',
    "<property>\n  <name>fs.s3a.secret.key</name>\n  <value>VALUE</value>\n</property>",
    '<setting name="Password" serializeAs="String">\n  <value><![CDATA[VALUE]]></value>\n</setting>',
    "<key>Password</key>\n<string>VALUE</string>",
]
TABLES = [
    "| DB_PASSWORD | VALUE |",
    "|api_key|VALUE|",
    "| **API key** | `VALUE` | rotated in May |",
    "| DB_PASSWORD | staging | VALUE |",
    "| Host | User | Password |\n|---|---|---|\n| db1 | app | VALUE |",
    " id | token\n----+------\n  1 | VALUE\n(1 row)",
    "│ client_secret │ VALUE │",
    "DB_PASSWORD\tVALUE",
    "<tr><td>Password</td><td>VALUE</td></tr>",
]
LOGS = [
    "\x1b[32mINFO\x1b[0m \x1b[36mpassword\x1b[0m=VALUE \x1b[36muser\x1b[0m=app",
    "\x1b[2mapi_key\x1b[0m\x1b[2m=\x1b[0m\x1b[1;35mVALUE\x1b[0m",
    '\x1b[34;1m"password"\x1b[0m: \x1b[0;32m"VALUE"\x1b[0m',
    "DB_\x1b[01;31m\x1b[KPASSWORD\x1b[m\x1b[K=VALUE",
    "\\u001b[33mtoken:\\u001b[39m VALUE",
    "[36mpassword[0m=VALUE",
]
ADDRESSES = [
    "app:VALUE@tcp(db)",
    'sql.Open("mysql", "app:VALUE@tcp(db:3306)/shop?parseTime=true")',
    "DSN=app:VALUE@unix(/run/mysqld.sock)/shop",
    "mysql://app:VALUE@tcp(db)/shop",
    "app:VALUE@/shop",
]
COMMANDS = [
    "mysql -u root -p'VALUE' shop",
    "mariadb-dump -u root \\\n  -pVALUE shop",
    "mysqladmin -u root password 'VALUE'",
    "mongosh -u app -p 'VALUE' shop",
    "sqlcmd -S db -U sa -P \"VALUE\" -Q 'select 1'",
    "cqlsh db -u app -p VALUE",
    "redis-cli -h cache AUTH VALUE",
    "influx -username app -password VALUE",
    "clickhouse-client --password VALUE shop",
    "ldapsearch -D cn=admin -w VALUE",
    "rabbitmqctl add_user app 'VALUE'",
    "az sql server create -n db -u admin -p 'VALUE'",
    "az keyvault secret set --vault-name v --name db --value 'VALUE'",
    "aws rds create-db-instance --master-user-password VALUE --engine mysql",
    "aws ssm put-parameter --name /db/x --value 'VALUE' --type SecureString",
    "aws secretsmanager create-secret --name db --secret-string 'VALUE'",
    "gcloud sql users set-password app --password=VALUE",
    "helm registry login r.example.com -u ci -p VALUE",
    "gh secret set DEPLOY --body 'VALUE'",
    "sshpass -p 'VALUE' ssh -p 2222 host",
    "echo 'VALUE' | docker login -u ci --password-stdin",
    "printf '%s' \"VALUE\" | gcloud secrets create db --data-file=-",
    "echo -n VALUE | wrangler secret put DB",
    "echo 'VALUE' | psql -h db -W",
    "echo 'app:VALUE' | sudo chpasswd",
    "gh auth login --with-token <<< 'VALUE'",
]
CASES = [
    *((place, BASE64) for place in KEYS),
    *((place, kind) for place in SETTINGS for kind in (DJANGO, PRINTABLE)),
    *((place, DJANGO) for place in QUOTED_SETTINGS),
    *((place, kind) for place in (*PAIRS, *TABLES, *LOGS, *ADDRESSES, *COMMANDS) for kind in (PASSWORD, PLAIN)),
]


def misses(place, kind, draws):
    """The drawn values that leave a trace, or take some of the text with them."""
    rng, (alphabet, length) = random.Random(place), kind
    values = ["".join(rng.choices(alphabet, k=length)).strip("\"'`") for _ in range(draws)]
    return [value for value in values if mask(place.replace("VALUE", value))[0] != place.replace("VALUE", REDACTED)]


@pytest.mark.parametrize(("place", "kind"), CASES)
def test_generated_values_are_masked_whole(place, kind):
    """Now and then a draw reads like a word, a variable or the end of the setting."""
    assert len(misses(place, kind, 200)) <= 1
    assert mask(place.replace("VALUE", REDACTED))[1] == 0


@pytest.mark.parametrize(
    ("place", "kind"),
    [(KEYS[0], BASE64), (SETTINGS[0], DJANGO), (PAIRS[0], PASSWORD), (PAIRS[11], PASSWORD), (ADDRESSES[0], PASSWORD)],
)
def test_the_commonest_places_never_miss(place, kind):
    assert misses(place, kind, 1000) == []


@pytest.mark.parametrize(
    "place", [*PAIRS[:3], PAIRS[6], PAIRS[11], TABLES[4], *LOGS[:1], *ADDRESSES, *COMMANDS, "sqlplus app/VALUE@db"]
)
@pytest.mark.parametrize("value", ["swordfish", "Summer2031!"])
def test_chosen_passwords_are_masked(place, value):
    assert mask(place.replace("VALUE", value)) == (place.replace("VALUE", REDACTED), 1)


@pytest.mark.parametrize(
    "text",
    [
        "PASS=VALUE",
        "pass: VALUE",
        "password=VALUE, user=app",
        "USER: app\nPASS: VALUE",
        "password = VALUE",
        "JWT_SECRET=VALUE",
        "ParameterKey=DBPassword,ParameterValue=VALUE ParameterKey=Size,ParameterValue=db3",
        "| Name | Value |\n|---|---|\n| DB_PASSWORD | VALUE |",
        "password=VALUE&user=app",
    ],
)
@pytest.mark.parametrize("value", ["blue_moon_42", "john.doe99", "Tr0ub4dor", "Winter(2031", "Pa$$w0rd"])
def test_a_password_may_read_like_a_name(text, value):
    assert mask(text.replace("VALUE", value))[0] == text.replace("VALUE", REDACTED)


@pytest.mark.parametrize("text", ["\x1b[31mVALUE\x1b[0m", "id\x1b[1mVALUE\x1b[0m"])
def test_a_coloured_token(text):
    token = "ghp_" + "".join(random.Random(0).choices(ALNUM, k=36))
    assert mask(text.replace("VALUE", token)) == (text.replace("VALUE", REDACTED), 1)


def test_a_pair_given_as_data():
    records = [{"name": "DB_PASSWORD", "value": "swordfish"}, {"name": "HOST", "value": "db1"}]
    assert masked(records) == ([{"name": "DB_PASSWORD", "value": REDACTED}, records[1]], 1)


@pytest.mark.parametrize(
    "text",
    [
        "token = tokens[i+1]",
        "token = tokens[i + 1]",
        "token=self.tokens[-1]",
        "token = t[i][j+1].x",
        "token = lexer->next_token2",
        "token = &tokens[0];",
        "token = next_token2",
        "password = parts[n-1]",
        "password = argv[2*i+1]",
        "password = hashlib.pbkdf2_hmac(digest, data)",
        "TOKEN=$(playwright-cli cookie-get sid)",
        "sign(signing_key=private_key_pem, alg=alg)",
        "secret = base64.b64decode(raw)",
        "private_key: ed25519.Ed25519PrivateKey",
        'url = "password=" + pw + "&x=1"',
        "if password==confirmation:",
        "PASS: test_login_v2",
        "PASS: TestLogin2FA",
        "PASS: tests/test_api.py::test_oauth2[v1]",
        "PASS src/auth/login2.test.ts",
        "\x1b[32mPASS\x1b[0m: test_login_v2",
        "| PASS | test_login_v2 |",
        "private_key: id_ed25519",
        "private_key: ~/.ssh/id_rsa_2031",
        "SSH_PRIVATE_KEY=deploy-key-2031",
        "client_key: certs/client2.pem",
        "the token src/auth/v2/Token3.ts exports",
        '{"name":"DB_PASSWORD","value":"${DB_PASSWORD}"}',
        '[{"name":"DB_PASSWORD"},{"name":"HOST","value":"db1"}]',
        '{"name":"TOKEN_TTL","value":"86400000"}',
        "- name: HOST\n  value: db1\n- name: DB_PASSWORD\n  valueFrom:\n    secretKeyRef:\n      key: password\n"
        "- name: PORT\n  value: p5432",
        '<add key="ApiKey" value=""/><add key="Host" value="db1.local"/>',
        '<string name="password">Kennwort</string>',
        "| Name | Type | Since |\n|---|---|---|\n| password | varchar(255) | v2.1 |\n| token | uint64 | 2031-01-02 |",
        "| `DB_PASSWORD` | The database's password | required |",
        "| Token | Use |\n|---|---|\n| color-primary-500 | buttons |",
        "cat password | sha256sum | head -1",
        '"%s:%s@tcp(%s)/%s"',
        "user:password@tcp(localhost:3306)/dbname",
        "app:${DB_PW}@tcp(db)",
        '{path:"@/pages/home"}',
        "psql -h db -p 5432",
        "mysql -u root -p shop && mkdir -pv out",
        "docker run -p 8080:80 app",
        "Pass mongosh -p to be prompted.",
        "Use the sqlcmd -P flag.",
        'echo "$TOKEN" | docker login --password-stdin',
        "echo 'select 1' | mysql -u root -p",
        "echo hello2 | grep secret",
        "vault login -method=oidc",
        "vault login fails on Mondays",
    ],
)
def test_look_alikes_stay(text):
    assert mask(text) == (text, 0)


@pytest.mark.parametrize("unit", AWKWARD_UNITS)
def test_work_grows_in_step_with_the_text(unit):
    """Work within one call of a pattern cannot be counted; `measure_secrets` times that, on the same texts."""

    def calls(size):
        with cProfile.Profile() as profile:
            find_secrets(awkward_text(unit, size))
        return sum(entry.callcount for entry in profile.getstats())

    calls(2_000)  # imports the finders and compiles their patterns
    assert calls(16_000) < 10 * calls(2_000)


def test_plain_text_loads_no_finder():
    text = "Sort by key, as the design says."
    program = f"import sys; from mnemo.masking.secrets import mask; mask({text!r}); print(*sys.modules)"
    loaded = subprocess.run([sys.executable, "-c", program], capture_output=True, text=True, check=True).stdout
    assert not any(name in loaded for name in ("secret_names", "secret_records", "secret_commands", "token_formats"))
