"""What is masked, and what must not be. In each case `§` stands for the secret."""

import ast
import base64
import json
import string
import tomllib

import pytest
from hypothesis import given
from hypothesis import strategies as st

from code_context.sources.secrets.masking import LineMasker, masked
from tests.made_up import LETTERS_AND_DIGITS, MadeUp, pem


def mask_of(value):
    return ("MASKED" if len(value) >= 6 else "MASK").ljust(len(value), "_")


def check(path, template, value):
    assert masked(path, template.replace("§", value)) == template.replace("§", mask_of(value))


# Here even a plain word is a password.
IN_CONFIGURATION = [
    ("compose.yml", "environment:\n  POSTGRES_PASSWORD: § # local\n  USER: app\n"),
    ("compose.yml", 'environment:\n  - DB_PASS=§\n  - "SMTP_PASSWORD=§"\n'),
    ("compose.yml", "password: ${DB_PASSWORD:-§}\n"),
    ("application.yml", "password: ${DB_PASSWORD:§}\n"),
    ("values.yaml", "db: {user: app, password: §}\n"),
    ("values.yaml", "password: |\n  §\nuser: app\n"),
    ("pod.yaml", "env:\n  - name: DB_PASSWORD\n    value: §\n  - name: MODE\n    value: fast\n"),
    ("k8s/db.yaml", "kind: Secret\nmetadata:\n  name: shop\ndata:\n  any: §\n---\nkind: ConfigMap\ndata:\n  a: word\n"),
    ("config/secrets.yml", "production:\n  wifi: §\n  host: shop\n"),
    ("credentials.json", '{"github": "§", "user": "shop"}'),
    ("appsettings.Production.json", '{"Smtp": {"Password": "§"}}'),
    ("appsettings.json", '{"Default": "Server=db;User Id=sa;Password=§;Encrypt=true"}'),
    ("web.config", '<add key="SmtpPassword" value="§" />'),
    ("settings.xml", "<server><id>repo</id><password>§</password></server>"),
    ("Info.plist", "<key>ApiKey</key>\n\t<string>§</string>"),
    ("application.properties", "spring.datasource.password=§\n"),
    ("my.cnf", "[client]\npassword = §\n"),
    ("config.toml", "client_secret = '§'\n"),
    ("main.tf", 'variable "db_password" {\n  type    = string\n  default = "§"\n}\n'),
    ("Dockerfile", "ENV DB_PASSWORD=§\n"),
    ("deploy.sh", "export PGPASSWORD=§\nPGPASSWORD=§ psql shop\n"),
    ("shop/settings.py", "DATABASES = {'default': {'PASSWORD': '§'}}\n"),
    ("wp-config.php", "<?php define('DB_PASSWORD', '§');"),
    ("example.env", "JWT_SECRET=§\n"),
    ("db.py", 'URL = "postgres://app:§@db:5432/shop"\n'),
    ("db.go", 'const dsn = "app:§@tcp(db:3306)/shop"\n'),
    ("Db.cs", 'var db = "Host=db;Username=app;Password=§";\n'),
    ("db.rb", 'connect("host=db user=app password=§ dbname=shop")\n'),
    ("README.md", "Use redis://:§@cache:6379/0 here.\n"),
    ("init.sql", "CREATE USER app IDENTIFIED BY '§';"),
]
# Here it takes letters and digits.
IN_CODE = [
    ("a.py", 'connect(user="app", password="§")\n'),
    ("a.py", 'API_KEY: str = "§"\n'),
    ("a.py", 'password = os.environ.get("DB_PASSWORD", "§")\n'),
    ("a.py", 'body = "{\\"password\\": \\"§\\"}"\n'),
    ("a.py", "# old password: §\n"),
    ("a.ts", "const secret = process.env.JWT_SECRET || '§'\n"),
    ("a.js", "fetch(`https://shop.test/login?user=a&password=§&next=1`)\n"),
    ("a.go", 'var secretKey = []byte("§")\n'),
    ("a.rs", 'const PASSWORD: &str = "§";\n'),
    ("A.java", 'source.setPassword("§");\n'),
    ("a.php", "<?php $c = ['password' => '§'];\n"),
    (".mcp.json", '{"args": ["--api-key", "§"]}'),
    (".docker/config.json", '{"auths": {"ghcr.io": {"auth": "§"}}}'),
    ("kubeconfig", "users:\n- name: admin\n  user:\n    token: §\n    client-key-data: §\n"),
    ("app.yaml", "api_keys:\n  - §\nport: 8080\n"),
    ("redis.conf", "requirepass §\n"),
    ("build.gradle", "storePassword '§'\n"),
    ("docs/setup.md", "Run `tool --password §` or curl -u app:§ https://shop.test\n"),
    ("", "Set password=§ for now"),
]
# Here it takes a generator.
ANYWHERE = [
    ("tests/test_a.py", 'TOKEN = "§"\n'),
    (".mcp.json", '{"headers": {"Authorization": "Bearer §"}, "env": {"MAPS_KEY": "§"}}'),
    ("appsettings.json", '{"Jwt": {"Key": "§"}}'),
    ("a.py", 'TOKENS = ["§",\n    "§"]\n'),
    ("a.py", 'key = "§"\nprint("it is §")\n'),
    (".gitmodules", "url = https://§@github.com/shop/shop\n"),
    ("key.json", '{"kty": "EC", "x": "public", "d": "§"}'),
    ("locales/en/app.json", '{"apiKey": "§"}'),
]


@pytest.mark.parametrize(("path", "template"), IN_CONFIGURATION)
def test_any_literal_password_in_configuration(path, template):
    for value in (MadeUp().of(9, string.ascii_lowercase), MadeUp().of(4, "12345")):
        check(path, template, value)


@pytest.mark.parametrize(("path", "template"), IN_CONFIGURATION + IN_CODE)
def test_a_password_that_a_person_made(path, template):
    check(path, template, "Walrus" + MadeUp().of(2, string.digits))


@pytest.mark.parametrize(("path", "template"), IN_CONFIGURATION + IN_CODE + ANYWHERE)
def test_a_generated_value(path, template):
    made_up = MadeUp(template)
    for characters in (LETTERS_AND_DIGITS, LETTERS_AND_DIGITS + "-_", "0123456789abcdef", string.ascii_letters):
        for length in (24, 32, 64):
            check(path, template, made_up.of(length, characters))


def test_a_token_made_of_words_and_a_key_of_one_short_line():
    check("kubeconfig", "token: §\n", "-".join(MadeUp(seed).of(2, "bdlm") + "ana" for seed in range(4)))
    check("a.json", json.dumps({"pem": "\n".join(pem(["§"]))}), MadeUp().of(12))


def test_a_password_with_punctuation():
    made_up = MadeUp()
    for _ in range(200):
        check("settings.py", 'SECRET_KEY = "§"', made_up.of(50, string.ascii_lowercase + "0123456789!@#$%^&*(-_=+)"))
    check("a.yml", "url: amqp://app:§@queue/", f"p@{made_up.of(4)}!")
    check("a.yml", "password: §\n", f"größe{made_up.of(3, string.digits)}")


@pytest.mark.parametrize(
    ("start", "length"),
    [("ghp_", 36), ("github_pat_", 82), ("glpat-", 20), ("sk-ant-", 90), ("sk_live_", 24), ("AIza", 35), ("npm_", 36)],
)
@pytest.mark.parametrize("template", ['send("{}§")', "// {}§", 'x = "a\\n{}§"', "{}§"])
def test_a_known_token_anywhere_keeps_only_its_start(start, length, template):
    check("tests/a.js", template.format(start), MadeUp().of(length))


KEY_FORMS = {
    "after a certificate": ("chain.crt", lambda it: "\n".join(pem(["Q" * 64], "CERTIFICATE") + it)),
    "service account": ("shop-1a2b3c.json", lambda it: json.dumps({"pem": "\n".join(it), "type": "service_account"})),
    "escaped slashes": ("a.json", lambda it: json.dumps("\n".join(it)).replace("/", "\\/")),
    "concatenated": ("A.java", lambda it: "String k = " + " +\n  ".join(f'"{line}\\n"' for line in it) + ";"),
    "indented": ("a.yaml", lambda it: "tls: |\n" + "".join(f"  {line}\n" for line in it)),
    "commented": ("a.py", lambda it: "".join(f"# {line}\n" for line in it)),
    "on one line": ("a.txt", lambda it: "KEY " + " ".join(it)),
    "cut off": ("a.log", lambda it: "x\n" + "\n".join(it[:-1])),
    "encrypted": ("a.txt", lambda it: "\n".join(["x", it[0], "Proc-Type: 4,ENCRYPTED", "", *it[1:]])),
}


@pytest.mark.parametrize(("path", "form"), KEY_FORMS.values(), ids=KEY_FORMS)
def test_a_private_key_in_any_form(path, form):
    lines = MadeUp().key_lines()
    result = masked(path, form(pem(lines)))
    assert not [line[at : at + 6] for line in lines for at in range(len(line) - 5) if line[at : at + 6] in result]
    assert result.replace("_", "") == form(pem(["MASKED"] * len(lines))).replace("_", "")


def test_a_private_key_encoded_once_more_but_no_certificate():
    for label, is_secret in (("EC PRIVATE KEY", True), ("CERTIFICATE", False)):
        value = base64.b64encode("\n".join(pem(MadeUp().key_lines(), label)).encode()).decode()
        assert (value not in masked("a.yaml", f"blob: {value}\n")) == is_secret


def test_a_private_key_that_arrives_line_by_line():
    lines, masker = MadeUp().key_lines(), LineMasker()
    served = [masker.take([line])[0] for line in ["start", *pem(lines), "done"]]
    assert served == ["start", *pem(map(mask_of, lines)), "done"]


@pytest.mark.parametrize(
    ("path", "text"),
    [
        ("settings.py", "password = settings.DB_PASSWORD\nSECRET_KEY = env('SECRET_KEY')\nTOKEN = token2024"),
        ("settings.py", "PASSWORD_FIELD = 'password'\nPASSWORD = 'DB_PASSWORD'\nSECRET = 'shop.auth.load_secret'"),
        ("settings.py", 'password = f"{prefix}{suffix}"\nURL = f"postgres://{user}:{password}@{host}"'),
        ("a.py", "connect(host=host1, user=user1, password=password1234)\nkey = rsa2048_sha256_pkcs1_v15"),
        ("a.py", 'fields = ("password", "address1")\nget_secret("billing2024")\ntoken = "word2vec"'),
        (
            "a.py",
            'login(password="password1")  # the password: hashed\nHEAD = "-----BEGIN PRIVATE KEY-----"\nload(HEAD)',
        ),
        ("a.js", "host=a1;password=b2c3d4e5;const o = {token: nextToken, password: `${first}${second}`}"),
        ("a.js", "log(`user ${name} password=${password123}`, 'a', password=value123)"),
        ("a.py", "login({'password': password1234}, \"it's\", secret=secret1234)"),
        ("Config.java", 'url = "db?password="+typed1234+"&token="+token+"<secret>"+secret1234+"</secret>";'),
        ("a.php", "<?php echo 'password:',$typed1234,'api_key='.key1234().'';"),
        ("a.vue", '<Field :password="typed1234" />'),
        ("a.rs", "fn login<'a>(password: Argon2Hash12, name: &'a str) {}"),
        ("a.vue", '<a @click="login({password: typed1234})">'),
        ("settings.py", "PASSWORD_HASHERS = ['shop.hashers.PBKDF2SHA1PasswordHasher']"),
        ("a.php", "<?php return ['password' => 'required|min:8', 'secret' => \"$app_secret\"];"),
        ("a.rb", 'URL = "redis://:#{password}@#{host}"'),
        ("a.css", ".sk-button-primary-outline-large { color: red }"),
        ("a.vue", '<Field :password="form.password2" :token="getToken1()" />'),
        ("tests/test_a.py", 'login(password="secret123")'),
        ("compose.yml", "A_PASSWORD: ${DB_PASSWORD}\nB_PASSWORD: $DB_PASSWORD\nC_PASSWORD: ${PASSWORD:?not set}"),
        ("compose.yml", "url: postgres://app:${DB_PASSWORD}@db\nsecrets:\n  - db_password\nPASSWORD_FILE: /run/a1"),
        ("ci.yml", "token: ${{ secrets.NPM_TOKEN }}\nid-token: write\nsecrets: inherit\nkey: deps-${{ hash }}-v2"),
        ("database.yml", "password: <%= ENV['DB_PASSWORD'] %>\nsecret: !secret wifi\npass: *shared\napi_key: load_key"),
        ("templates/secret.yaml", "apiVersion: v1\nkind: Secret\ndata:\n  pass: {{ .Values.pass | b64enc }}\n"),
        ("k8s/secret.yaml", "apiVersion: a/v1\nkind: ExternalSecret\nspec:\n  target: shop\n"),
        ("openapi.yaml", "password:\n  type: string\n  format: password\ntoken:\n  type: string"),
        ("deploy.sh", 'PASSWORD=$(cat /run/pass)\nTOKEN="$1"\nPASS=`read_pass`\nPWD=$HOME/a'),
        ("main.tf", "password = var.db_password\nsecret = random_password.a.result"),
        ("package.json", '{"generate-password": "^1.7.1", "js-tokens": "4.0.0", "make:secret": "node gen.js"}'),
        ("locales/de/credentials.json", '{"password": "kennwort", "title": "zugang"}'),
        ("lang/da/settings.php", "<?php return ['users_password' => 'Brugeradgangskode'];"),
        ("ci.yml", "key: ${{ runner.os }}-composer-8.3\nauth: basic\nsecrets:\n  - shop-database-login"),
        ("messages_nl.properties", "login.password=wachtwoord"),
        ("texts.json", '{"password": "Mot de passe", "new_password": "Passwort", "old_password": "пароль"}'),
        (
            ".env.example",
            "API_KEY=your-api-key\nPASSWORD=changeme\nTOKEN=ghp_" + "x" * 36 + "\nSECRET=\nPASS=<password>",
        ),
        ("README.md", "See https://shop.test:8080/users/@me and ssh://git@shop.test, or db://user:password@host."),
    ],
)
def test_names_labels_and_placeholders_stay(path, text):
    assert masked(path, text) == text


def test_masked_files_still_parse():
    value = MadeUp().of(20) + '"\\é'
    assert json.loads(masked("a.json", json.dumps({"password": value, "b": 1})))["b"] == 1
    assert json.loads(masked("a.json", '{"password": 12345678}'))
    assert tomllib.loads(masked("a.toml", f"password = {json.dumps(value)}"))["password"].startswith("MASKED")
    assert ast.literal_eval(masked("a.py", repr({"password": value})))["password"].startswith("MASKED")


PIECES = ["password", "token", "=", ": ", '"', "'", "\\", "\n", " ", "é", "${", "}", "://a:", "@", "[", ",", "|", "- "]
PIECES += [">", "</", "kind: Secret\ndata:\n  ", MadeUp().of(40), MadeUp().github_token(), *pem([])]


@given(st.sampled_from(["", "a.py", "a.yml", "secrets.json"]), st.lists(st.sampled_from(PIECES), max_size=30))
def test_lines_and_columns_never_move(path, pieces):
    text = "".join(pieces)
    assert list(map(len, masked(path, text).split("\n"))) == list(map(len, text.split("\n")))
