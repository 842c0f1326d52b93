"""Find the passwords that a command line hands to a program: by flag, by position or through a pipe."""

import re
from collections.abc import Iterator
from itertools import pairwise

from mnemo.masking import values
from mnemo.masking.spans import Span, compiled
from mnemo.text.lexicon import ENGLISH

_MYSQL = """
mysql mysqladmin mysqlbinlog mysqlcheck mysqldump mysqlimport mysqlpump mysqlsh mysqlshow mysqlslap mysql_upgrade
mysql_secure_installation mariadb mariadb-admin mariadb-dump
"""
_MONGO = "mongo mongosh mongodump mongorestore mongoexport mongoimport mongostat mongotop mongofiles"
# Programs; a pattern for the words that the command must hold; the flags that take a secret.
_FLAGS = (
    (_MYSQL, "", "-p"),
    ("mysqladmin mariadb-admin", "", "password"),
    (f"{_MONGO} cqlsh cypher-shell couchbase-cli influx rabbitmqadmin sshpass mycli mydumper myloader", "", "-p"),
    ("influx", "", "-password -t"),
    ("redis-cli redis-benchmark valkey-cli keydb-cli", "", "-a AUTH auth"),
    ("sqlcmd bcp osql isql tsql mssql-cli mosquitto_pub mosquitto_sub", "", "-P"),
    ("ldapsearch ldapadd ldapmodify ldapdelete ldapwhoami vsql", "", "-w"),
    ("clickhouse clickhouse-client gcloud", "", "--password"),
    ("neo4j-admin", "", "set-initial-password"),
    ("docker podman buildah nerdctl skopeo oras crane helm oc cf ibmcloud", "login", "-p"),
    ("az", "login|sql|postgres|mysql|mariadb", "-p"),
    ("az", "keyvault secret", "--value"),
    ("aws", "secretsmanager", "--secret-string"),
    ("aws", "SecureString", "--value"),
    ("doctl flyctl", "", "-t"),
    ("gh", "secret set", "-b --body"),
    ("curl", "", "-u --user -U --proxy-user"),
)
# Programs; a pattern for the words between the program and the secret.
_POSITIONS = (
    ("rabbitmqctl", r"(?:add_user|change_password|authenticate_user) \S+"),
    ("vault", r"login"),
    ("mc", r"alias set \S+ \S+ \S+"),
    ("htpasswd", r"-\w*(?:nB?b|bB?n)\w* \S+|-[^\Wn]*b[^\Wn]* \S+ \S+"),
)
_ORACLE = ("sqlplus", "expdp", "impdp", "sqlldr")
_PRINTERS = ("echo", "printf")
_PROGRAMS = frozenset(" ".join(row[0] for row in (*_FLAGS, *_POSITIONS)).split()).union(_ORACLE, _PRINTERS)
_PROGRAM_BYTES = frozenset(program.encode() for program in _PROGRAMS)
_WORD_BYTES = bytes(byte if chr(byte).isalnum() or chr(byte) in "_-" else ord(" ") for byte in range(256))

_REACH = 1000  # Of a command, which keeps the search linear.
_MAX_WORDS = 60
# The last two choices are a quote that is never closed, and a bar that leads to no command.
_WORD = (
    r"""(?:[ \t]|\\\r?\n)++(?P<word>(?:'[^'\n]*+'(?!\w)|"(?:[^"\\\n]|\\.)*+"(?!\w)|\\\S|[^\s"'`\\|]"""
    r"""|(?:(?<= -p)|(?<= ))["'](?=\w)|(?<=\S)\|(?![a-z-]++\s)(?=\S))++)"""
)
# A command that takes a secret on its standard input.
_READS_SECRET = (
    r"[^\n|;&]*?(?:--?(?:password|passwd|passphrase|token|secret|key)-(?:stdin|fd[ =]0|from-stdin)|--with-token"
    r"|--?(?:password|passphrase|token)-?file[ =](?:-|/dev/stdin)(?!\S)|(?i:password|secret|token|key)=-(?!\S)"
    r"|\bsudo -k?S\b|\bchpasswd\b|\bpasswd --stdin|\bkinit\b|--askpass|\b(?:vault|docker|podman) login\b"
    r"|\bsecrets? (?:create|put|set|versions add)\b|--secret-string file:///dev/stdin"
    r"|(?i:\benv add \w*(?:password|secret|token|key)\b)"
    r"|\b(?:psql|pg_dump|pg_restore)\b[^\n|;&]* (?:-W|--password)(?!\S)"
    r"|\b(?:mysql\w*|mariadb|mongo\w*)\b[^\n|;&]* (?:-p|--password)(?!\S))"
)
_NAMES_SECRET = r"(?i)(?:--name|-n) \S*(?:password|secret|token|api.?key)[\"']?(?: |$)"

Word = tuple[int, str]  # Where it starts, and its text with its quotes.


def find_in_commands(text: str, lower: str) -> Iterator[Span]:
    """The secrets in the command lines of `text`. `lower` is `text` in lower-case ASCII."""
    spaced = b" " + lower.encode().translate(_WORD_BYTES) + b" "
    for name in _PROGRAM_BYTES.intersection(spaced.split()):
        program, needle = name.decode(), b" " + name + b" "
        at = spaced.find(needle)
        while at >= 0:
            words, end = _words(text, at + len(name), program)
            found = _piped(text, words, end) if program in _PRINTERS else _arguments(program, words)
            yield from filter(None, map(_secret, found))
            at = spaced.find(needle, at + 1)
    if "<<<" in text:
        for match in compiled(rf"<<<(?=[ \t]){_WORD}|<<<(?P<glued>'[^'\n]++'|\"[^\"\n]++\")").finditer(text):
            command = text[max(0, match.start() - 300) : match.start()].rpartition("\n")[2]
            group = match.lastgroup or 0
            if compiled(_READS_SECRET).match(re.split("[|;&]", command)[-1]):
                yield from filter(None, [_secret(_unquoted((match.start(group), match[group])))])


def _words(text: str, start: int, program: str) -> tuple[list[Word], int]:
    """The arguments that follow `start`, as a shell would split them, and where they end."""
    words: list[Word] = []
    end = start + 4 * text.startswith(".exe", start)
    while len(words) < _MAX_WORDS and (match := compiled(_WORD).match(text, end, start + _REACH)):
        if match["word"] in ("&&", ";", "#", program):
            break
        words.append((match.start("word"), match["word"].removesuffix(";")))
        end = match.end()
        if match["word"].endswith(";"):
            break
    return words, end


def _arguments(program: str, words: list[Word]) -> Iterator[Word]:
    line = " ".join(word for _, word in words)
    flags = [
        flag
        for programs, needs, flags in _FLAGS
        if program in programs.split() and (not needs or re.search(rf"(?<![\w-])(?:{needs})\b", line))
        for flag in flags.split()
    ]
    if program == "sshpass":
        words = words[:2]  # The rest is another command, where -p is a port.
    for (start, word), following in pairwise([*words, (0, "")]):
        is_glued_only = word == "-p" and program in _MYSQL.split()  # With a space, a database's name follows.
        if (word in flags and not is_glued_only) or (word.startswith("--") and word.endswith("-password")):
            value = following
        elif word[:2] in flags and len(word) > 2 and word not in flags:
            value = (start + 2, word[2:])
        elif (flag := word.partition("=")[0]) in flags and "=" in word:
            value = (start + len(flag) + 1, word[len(flag) + 1 :])
        elif word == "--value" and re.search(_NAMES_SECRET, line):
            value = following
        else:
            continue
        if not value[1].startswith("-") or value is not following or values.is_scrambled(value[1]):
            yield _after(":", _unquoted(value)) if program == "curl" else _unquoted(value)
    for programs, pattern in _POSITIONS:
        if program == programs and (match := re.match(rf"(?:{pattern}) (?=[^-])(?!\w+=)", line)):
            yield from map(_unquoted, words[match[0].count(" ") :][:1])
    if program in _ORACLE:
        for start, word in map(_unquoted, words[:3]):
            if match := re.fullmatch(r"(?:userid=)?\w+/(.+?)(?:@[^@]*)?", word):
                yield _unquoted((start + match.start(1), match[1]))


def _piped(text: str, words: list[Word], end: int) -> Iterator[Word]:
    pipe = compiled(r"(?:[ \t]|\\\r?\n){0,40}+\|(?!\|)\s{0,40}+").match(text, end)
    if not pipe or not words:
        return
    command = text[pipe.end() : pipe.end() + 300].replace("\\\n", " ")
    start, value = _unquoted(words[-1])
    is_statement = (" " in value or "(" in value) and re.match(r"\w*(?:sql|mongo|maria)", command)
    if compiled(_READS_SECRET).match(command) and not (is_statement and not values.is_scrambled(value)):
        word = (start, value.removesuffix("\\n"))
        yield _after(":", word) if "chpasswd" in command.partition("\n")[0] else word


def _unquoted(word: Word) -> Word:
    start, value = word
    return (start + 1, value[1:].removesuffix(value[0])) if value.startswith(('"', "'")) else word


def _after(sign: str, word: Word) -> Word:
    user, _, password = word[1].partition(sign)
    return _unquoted((word[0] + len(user) + 1, password))


def _secret(word: Word) -> Span | None:
    start, value = word
    # A command named in a sentence is followed by words, not by a password.
    if not value or value.lower().rstrip(".,:") in ENGLISH or values.is_placeholder(value.rstrip(".,") or value):
        return None
    return "password", start, start + len(value)
