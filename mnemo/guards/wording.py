"""What a rule's words forbid, where that is a literal that a guard could match. English only."""

import re
from collections.abc import Iterator

from mnemo.guards import matching, shell
from mnemo.memory import Guard

_READ_CHARS = 2000
_MAX_GUARDS = 3
# Programs whose names are no ordinary words, so that they are commands even without backticks.
_PROGRAMS = """
npm npx pnpm yarn bun bunx deno pip pip3 pipx pipenv conda uv git gh docker docker-compose podman kubectl terraform
sudo rm chmod chown curl wget apt apt-get mvn gradle pytest tox flake8 pylint eslint tsc psql pkill killall rsync scp
"""
_PROGRAMS_IN_CODE = "cargo go make brew poetry python python3 node helm aws gcloud black jest grep sed ssh bash rails"
_SUBCOMMANDS = "install i ci add push pull commit reset rebase merge stash checkout clean publish apply destroy delete"

_VERB = r"(?:us(?:e|ing)|call(?:ing)?|run(?:ning)?|execute|invoke|import|write|add|leave|introduce)"
_BAN = rf"""(?ix)
    (?: \b(?:never(?:\ ever)?|do\ not|don['’]t|must\ not|mustn['’]t|should\ not|shouldn['’]t|avoid|stop)
      | (?:^|(?<=[.;:!,]\ ))no
      | (?P<contrast>(?:,|;|\ and|\ but|\ [-–—]|\()\ ?not|\binstead\ of|\brather\ than|\bover)
    )\ (?:(?P<verb>{_VERB})\ )?(?:(?:the|a|an|any|bare|plain|raw)\ )?
"""
_CHOICE = r"(?i)\b(?:use|prefer|run|call|import|install|write|always)\b"
_BANNED = r"(?i)(?:^|(?<=[.;:!] ))(`[^`\n]+`) (?:is|are) (?:forbidden|banned|prohibited|not allowed)"
_TERM = rf"`[^`\n]+`|[@\w][\w.-]*\w(?:\(\))?(?: (?:{'|'.join(_SUBCOMMANDS.split())})(?![\w-]))?(?: --?\w[\w-]*)*"
_AND = r",? (?:or|nor|and) |, (?=`)| ?/ ?(?=`)"
# What follows a term that is forbidden only at times, or that names something else.
_ENDS_BAN = (
    r"(?i)(?: (?:calls?|statements?|commands?|keyword|function|module|library|package|type|flag|comments?))?"
    r"(?: directly)?(?:$|\s*[.;:!,()—–\n]| -| (?:in|anywhere|here|at all|ever|again|because|since|as it|use)\b)"
)
_EXCEPTION = r"(?i)[^.;]*?\b(?:unless|except|without)\b"
_FILE = r"(?i).*\.(?:py|[cm]?[jt]sx?|json|md|ya?ml|toml|txt|lock|env|cfg|ini|go|rs|rb|sql|html|css)|[\w.*/-]+/\**"
_NEGATION = r"(?i)\b(?:never|not|no|nor|avoid|stop|instead of|rather than|over|without|cannot)\b|n['’]t\b"
_CLAUSE_BREAK = r"[.;:!,](?:\s|$)|\n"


def forbidden_in(text: str) -> list[Guard]:
    """The guards for "never `x`", "use y, not x" and the like. None where the rule needs judgement."""
    text = re.sub(r"(`[^`\n]*`)|\*\*", r"\1", text[:_READ_CHARS])
    terms = [*_banned_terms(text), *((match[1], False) for match in re.finditer(_BANNED, text))]
    named = {term for term, _ in terms}
    others = [span[1:-1] for span in re.findall(r"`[^`\n]+`", text) if span not in named]
    guards = filter(None, (_as_guard(term, is_run=is_run) for term, is_run in terms))
    # One that would also refuse what the rule recommends is no use.
    usable = (guard for guard in guards if not any(_matches(guard, other) for other in others))
    return list(dict.fromkeys(usable))[:_MAX_GUARDS]


def is_lifted(guard: Guard, old: str, new: str) -> bool:
    """Whether a correction plainly no longer forbids what a guard does: it allows that, or forbids another instead."""
    was, now = (forbidden_in(text) for text in (old, new))
    terms = [guard.text, *(each.text for each in was if _matches(each, guard.text))]
    if any(_matches(each, guard.text) for each in now):
        return False
    if any(_allows(new, term) for term in terms):
        return True
    return bool(now and terms[1:]) and not any(_mention(term).count(new) for term in terms)


def _banned_terms(text: str) -> Iterator[tuple[str, bool]]:
    """Each term, and whether the rule speaks of running it."""
    for ban in re.finditer(_BAN, text):
        before = re.split(r"[.!]\s", text[: ban.start()])[-1]
        if before.count("`") % 2 or re.search(r"(?i)\b(?:if|when|unless|while)\b", before):
            continue
        if ban["contrast"] and (not re.search(_CHOICE, before) or re.search(_NEGATION, before)):
            continue
        if ban[0].lower().startswith("over") and "prefer" not in before.lower():
            continue
        terms, rest = [], text[ban.end() :]
        while term := re.match(_TERM, rest):
            terms.append(term[0])
            rest = rest[term.end() :]
            if not (joint := re.match(_AND, rest)) or not re.match(rf"`|(?:{_TERM})(?:[.,;]|$)", rest[joint.end() :]):
                break
            rest = rest[joint.end() :]
        if re.match(_ENDS_BAN, rest) and not re.match(_EXCEPTION, rest):
            verb = ban["verb"] or (before if ban["contrast"] else "")
            yield from ((each, bool(re.search(r"(?i)\b(?:run|running|execute)\b", verb))) for each in terms)


def _as_guard(term: str, *, is_run: bool) -> Guard | None:
    is_code, text = term.startswith("`"), " ".join(term.strip("`").split())
    program = text.partition(" ")[0]
    is_program = program in _PROGRAMS.split() or (is_code and program in _PROGRAMS_IN_CODE.split())
    is_command = is_program or (is_code and ((is_run and "(" not in text) or bool(re.match(r"--\w", text))))
    looks_like_code = is_code or re.fullmatch(r"@[\w-]+|\w+\(\)|\w{2,}(?:[._]\w{2,})+(?:\(\))?", text)
    if not is_command and (not looks_like_code or re.fullmatch(_FILE, text) or len(text) < 2):
        return None
    text = re.sub(r"(?<=\w)([(\[])(?:\.\.\.|…|[A-Zx])?[)\]]$", r"\1", text.replace("*", "\\*"))
    if is_command:
        text = re.sub(r"<[\w -]+>|(?<= )(?:\.\.\.|…)$", "*", text)
    guard = Guard("forbid_command" if is_command else "forbid", text)
    return None if matching.problem(guard) else guard


def _matches(guard: Guard, code: str) -> bool:
    if guard.is_command:
        return any(matching.is_command(guard.text, run.words) for run in shell.runs(code))
    return guard.text == code or bool(matching.text_pattern(guard.text).count(code))


def _mention(term: str) -> matching.TextPattern:
    """Prose names a function without its bracket."""
    return matching.text_pattern(re.sub(r"(?<=\w)\($", "", term))


def _allows(text: str, term: str) -> bool:
    clauses = [each for each in re.split(_CLAUSE_BREAK, text[:_READ_CHARS]) if _mention(term).count(each)]
    name = re.escape(term.removesuffix("(").replace("\\*", "*"))
    is_fine = r"(?i)\b(?:is|are) (?:now )?(?:fine|ok|okay|allowed|permitted|no longer (?:forbidden|banned))\b"
    is_advised = rf"(?i:\b(?:use|run|call|prefer|allow)) `?{name}"

    def allows(clause: str) -> bool:
        advised = re.search(is_advised, clause)
        return bool(re.search(is_fine, clause) or (advised and not re.search(_NEGATION, clause[: advised.start()])))

    return bool(clauses) and all(map(allows, clauses))
