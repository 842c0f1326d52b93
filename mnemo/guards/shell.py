"""Which programs a shell command line runs. Nothing is run or expanded; `shlex` knows no substitutions or heredocs."""

import posixpath
import re
from collections.abc import Iterator
from typing import NamedTuple

_MAX_DEPTH = 20
_SCRIPT_DEPTH = 4  # what a script within a script counts for: it may be read twice, as a substitution and by `eval`
_MAX_FOLDER_CHARS = 1000
_SHELLS = frozenset(("sh", "bash", "zsh", "dash", "ksh", "ash"))
_KEYWORDS = frozenset(("!", "{", "}", "if", "then", "elif", "else", "fi", "while", "until", "do", "done", "coproc"))

_BLANKS = re.compile(r"(?:[ \t\r]|\\\r?\n)*+")
_REDIRECTION = re.compile(r"(?:[0-9]{1,4}|&)?(<<<|<<-?|>>|[<>]&|>\||<>|[<>](?!\())")
_OPERATOR = re.compile(r";;&?|;&|&&|\|[|&]?|[;&]")
_PLAIN = re.compile(r"[^ \t\r\n;&|()<>'\"\\$`]++")
_PLAIN_IN_QUOTES = re.compile(r'[^"\\$`]++')
_ASSIGNMENT = re.compile(r"[A-Za-z_]\w*+(?:\[[^\]]*+\])?\+?=")
_ANSI_QUOTED = re.compile(r"\$'((?:[^'\\]|\\.)*+)'", re.DOTALL)
_BACKQUOTED = re.compile(r"`((?:[^`\\]|\\.)*+)`", re.DOTALL)
_NO_PARAMETERS = re.compile(r"\([ \t]*+\)")


class _Wrapper(NamedTuple):
    """A program that runs the rest of its arguments."""

    with_value: str = ""  # its options that take the next word
    operands: int = 0  # words of its own before the command
    inert: str = ""  # its options with which it runs nothing


_WRAPPERS = {
    "sudo": _Wrapper("-u -g -h -p -C -D -R -T -U -r -t --user --group --chdir --prompt", inert="-l --list -e --edit"),
    "doas": _Wrapper("-u -C"),
    "env": _Wrapper("-u -C --unset --chdir"),
    "time": _Wrapper("-f -o --format --output"),
    "xargs": _Wrapper("-a -d -E -I -L -n -P -s --arg-file --delimiter --max-args --max-procs --max-chars"),
    "timeout": _Wrapper("-k -s --kill-after --signal", operands=1),
    "nice": _Wrapper("-n --adjustment"),
    "ionice": _Wrapper("-c -n"),
    "stdbuf": _Wrapper("-i -o -e"),
    "watch": _Wrapper("-n --interval"),
    "command": _Wrapper(inert="-v -V"),
    "exec": _Wrapper("-a"),
    **dict.fromkeys(("builtin", "nohup", "setsid"), _Wrapper()),
}


class Run(NamedTuple):
    words: list[str]  # without quotes, redirections and leading assignments
    is_wrapper: bool = False  # such as `sudo` or `bash -c`; what it runs is listed too
    folder: str = ""  # where the `cd`s before it lead, from where the line starts
    redirected: tuple[str, ...] = ()  # the files that it reads with `<` or writes with `>`


class _UnparsableError(Exception):
    pass


def simple_commands(command: str) -> list[list[str]]:
    """The words of each command that a line runs, unwrapped and without redirections; empty if unparsable."""
    return [run.words for run in runs(command) if not run.is_wrapper]


def runs(command: str, *, unless_comment: str = "") -> list[Run]:
    """As `simple_commands`, with the wrappers too. A line whose comment holds `unless_comment` is left out."""
    try:
        return _Parser(command, 0, unless_comment).parse()
    except (_UnparsableError, RecursionError):
        return []


def program_name(word: str) -> str:
    """`npm` for /usr/bin/npm or npm.cmd."""
    return re.sub(r"(?i)\.(?:exe|cmd)$", "", word.rpartition("/")[2])


class _Heredoc(NamedTuple):
    delimiter: str
    strips_tabs: bool
    expands: bool
    words: list[str]  # of the command that reads it


class _Parser:
    def __init__(self, text: str, depth: int, unless_comment: str, folder: str = "") -> None:
        if depth > _MAX_DEPTH:
            raise _UnparsableError
        self._text, self._at, self._depth, self._unless_comment = text, 0, depth, unless_comment
        self._folder = folder
        self._found: list[Run] = []
        self._heredocs: list[_Heredoc] = []

    def parse(self) -> list[Run]:
        self._list(in_brackets=False)
        return self._found

    def _take(self, pattern: re.Pattern[str]) -> re.Match[str] | None:
        if match := pattern.match(self._text, self._at):
            self._at = match.end()
        return match

    def _next(self, length: int = 1) -> str:
        return self._text[self._at : self._at + length]

    def _list(self, *, in_brackets: bool) -> None:
        """Read commands up to the end of the text, or else the closing bracket."""
        words: list[str] = []
        redirected: list[str] = []
        outer_folder = self._folder
        line_start, open_cases, in_pattern, in_test = len(self._found), 0, False, False

        def end_command() -> None:
            nonlocal words
            if words and not in_pattern and words[0] not in ("for", "select", "case", "[["):
                self._add(words, self._depth, tuple(redirected))
            words = []
            redirected.clear()

        while self._take(_BLANKS) and (char := self._next()):
            if char == "#":
                end_command()
                comment = self._rest_of_line()
                if self._unless_comment and self._unless_comment in comment:
                    del self._found[line_start:]
            elif char == "\n":
                end_command()
                self._at += 1
                self._read_heredocs()
                line_start = len(self._found)
            elif (in_test and char in "()<>&|") or (in_pattern and char in "(|"):
                self._at += 1
            elif char == ")":
                end_command()
                self._at += 1
                if not in_pattern:
                    if in_brackets:
                        self._folder = outer_folder
                        return
                    raise _UnparsableError
                in_pattern = False
            elif char == "(":
                if self._take(_NO_PARAMETERS):  # a function's name is no command
                    words = []
                elif self._next(2) == "((":
                    self._skip_brackets("(", ")")
                else:
                    self._at += 1
                    self._list(in_brackets=True)
            elif redirection := self._take(_REDIRECTION):
                self._redirect(redirection[1], words, redirected)
            elif operator := self._take(_OPERATOR):
                end_command()
                in_pattern = bool(open_cases) and operator[0] in (";;", ";&", ";;&")
            else:
                start, word = self._at, self._word()
                written = self._text[start : self._at]
                if words == ["function"]:
                    words = []
                elif not words and written == "esac" and open_cases:
                    open_cases, in_pattern = open_cases - 1, False
                elif written == "in" and len(words) == 2 and words[0] == "case":
                    words, open_cases, in_pattern = [], open_cases + 1, True
                elif words or not (written in _KEYWORDS or _ASSIGNMENT.match(written)):
                    in_test = (in_test and written != "]]") or (not words and written == "[[")
                    words.append(word)
        if in_brackets:
            raise _UnparsableError
        end_command()

    def _rest_of_line(self) -> str:
        start, end = self._at, self._text.find("\n", self._at)
        self._at = end if end >= 0 else len(self._text)
        return self._text[start : self._at]

    def _redirect(self, operator: str, words: list[str], redirected: list[str]) -> None:
        self._take(_BLANKS)
        start, target = self._at, self._word()
        if operator in ("<<", "<<-"):
            self._heredocs.append(_Heredoc(target, operator == "<<-", self._text[start : self._at] == target, words))
        elif operator == "<<<" and _runs_its_input(words):
            self._add_script(target, self._depth)
        elif operator in ("<", ">", ">>", ">|", "<>"):
            redirected.append(target)

    def _read_heredocs(self) -> None:
        waiting, self._heredocs = self._heredocs, []
        for heredoc in waiting:
            lines = []
            while self._next():
                line = self._rest_of_line().removesuffix("\r")
                self._at += 1
                if (line.lstrip("\t") if heredoc.strips_tabs else line) == heredoc.delimiter:
                    break
                lines.append(line)
            if _runs_its_input(heredoc.words):
                self._add_script("\n".join(lines), self._depth)
            elif heredoc.expands:
                body = _Parser("\n".join(lines), self._depth + 1, self._unless_comment, self._folder)
                body._quoted(closing="")
                self._found += body._found

    def _word(self) -> str:
        start, parts = self._at, []
        while char := self._next():
            if plain := self._take(_PLAIN):
                parts.append(plain[0])
            elif char == "'":
                end = self._text.find("'", self._at + 1)
                if end < 0:
                    raise _UnparsableError
                parts.append(self._text[self._at + 1 : end])
                self._at = end + 1
            elif char == '"':
                self._at += 1
                parts.append(self._quoted(closing='"'))
            elif char == "\\":
                parts.append(self._next(2)[1:].strip("\n"))
                self._at += 2
            elif ansi := self._take(_ANSI_QUOTED):
                parts.append(re.sub(r"\\(.)", lambda escape: {"n": "\n", "t": "\t"}.get(escape[1], escape[1]), ansi[1]))
            elif char in "$`" or self._next(2) in ("<(", ">("):
                parts.append(self._expansion())
            elif char == "(" and parts and parts[-1].endswith(tuple("=?*+@!")):  # an array, or an extended glob
                parts.append(self._skip_brackets("(", ")"))
            else:
                break
        if self._at == start:
            raise _UnparsableError
        return "".join(parts)

    def _quoted(self, closing: str) -> str:
        """Read the inside of double quotes; with no `closing`, all of a heredoc's body."""
        parts = []
        while (char := self._next()) != closing:
            if not char:
                raise _UnparsableError
            if plain := self._take(_PLAIN_IN_QUOTES):
                parts.append(plain[0])
            elif char == "\\":
                pair = self._next(2)
                parts.append(pair[1:].strip("\n") if pair[1:] in '$`"\\\n' else pair)
                self._at += 2
            else:
                parts.append(self._expansion())
        self._at += 1
        return "".join(parts)

    def _expansion(self) -> str:
        """Read a substitution and note what it runs, or else one character. Returns it as it is written."""
        start = self._at
        if backquoted := self._take(_BACKQUOTED):
            self._add_script(re.sub(r"\\([`$\\])", r"\1", backquoted[1]), self._depth)
        elif self._next() == "`":
            raise _UnparsableError
        elif self._next(3) == "$((":
            self._at += 1
            self._skip_brackets("(", ")")
        elif self._next(2) == "${":
            self._at += 1
            self._skip_brackets("{", "}")
        elif self._next(2) in ("$(", "<(", ">("):
            self._at += 2
            self._list(in_brackets=True)
        else:
            self._at += 1
        return self._text[start : self._at]

    def _skip_brackets(self, opening: str, closing: str) -> str:
        """Pass over brackets that hold no commands but for substitutions."""
        start, depth = self._at, 0
        while char := self._next():
            if char in "$`":
                self._expansion()
                continue
            self._at += 1 + (char == "\\")
            if char == '"':
                self._quoted(closing='"')
            elif char == "'" and (end := self._text.find("'", self._at)) >= 0:
                self._at = end + 1
            depth += (char == opening) - (char == closing)
            if not depth:
                return self._text[start : self._at]
        raise _UnparsableError

    def _add(self, words: list[str], depth: int, redirected: tuple[str, ...] = ()) -> None:
        if depth > _MAX_DEPTH:
            raise _UnparsableError
        inner, script = _wrapped(words), _script(words)
        self._found.append(Run(words, bool(inner or script), self._folder, redirected))
        if words[0] in ("cd", "pushd", "popd"):
            self._folder = _folder_after(words, self._folder)
        if script:
            self._add_script(script, depth)
        for command in [inner] if inner else _run_by_find(words):
            self._add(command, depth + 1)

    def _add_script(self, script: str, depth: int) -> None:
        self._found += _Parser(script, depth + _SCRIPT_DEPTH, self._unless_comment, self._folder).parse()


def _folder_after(words: list[str], folder: str) -> str:
    """Going back, or to a place that only the shell knows, counts as going to where the line started."""
    target = words[-1]
    if len(words) == 1 or target == "-" or "$" in target or len(folder) + len(target) > _MAX_FOLDER_CHARS:
        return ""
    return target if target.startswith("~") else posixpath.normpath(posixpath.join(folder, target))


def _wrapped(words: list[str]) -> list[str]:
    """The command that a wrapper such as `sudo` runs; empty for any other program."""
    program = program_name(words[0])
    if re.fullmatch(r"py(?:thon[\d.]*)?", program) and words[1:2] == ["-m"]:
        return words[2:]
    if program == "mise" and words[1:2] in (["exec"], ["x"]) and "--" in words:
        return words[words.index("--") + 1 :]
    wrapper = _WRAPPERS.get(program)
    if wrapper is None:
        return []
    at, with_value = 1, wrapper.with_value.split()
    while at < len(words) and (words[at].startswith("-") or _ASSIGNMENT.match(words[at])):
        if words[at] in wrapper.inert.split():
            return []
        is_cluster = re.fullmatch(r"-[A-Za-z]+", words[at]) and words[at][:2] not in with_value
        at += 1 + ((f"-{words[at][-1]}" if is_cluster else words[at]) in with_value)
    return words[at + wrapper.operands :]


def _script(words: list[str]) -> str:
    """The text that `eval` or `sh -c` runs; empty for any other command."""
    if words[0] == "eval":
        return " ".join(words[1:])
    letters, operands = _shell_arguments(words) if program_name(words[0]) in _SHELLS else ("", [])
    return operands[0] if operands and "c" in letters and "n" not in letters else ""


def _runs_its_input(words: list[str]) -> bool:
    for _ in range(_MAX_DEPTH):
        words = (words and _wrapped(words)) or words
    if not words or program_name(words[0]) not in _SHELLS:
        return False
    letters, operands = _shell_arguments(words)
    return "n" not in letters and (not operands or "s" in letters)


def _shell_arguments(words: list[str]) -> tuple[str, list[str]]:
    """A shell's one-letter options, and the words after its options."""
    at, letters = 1, ""
    while at < len(words) and words[at].startswith(("-", "+")):
        own = "" if words[at].startswith("--") else words[at][1:]
        letters += own
        at += 1 + own.endswith(("o", "O"))
    return letters, words[at:]


def _run_by_find(words: list[str]) -> Iterator[list[str]]:
    start = 0
    for at, word in enumerate(words if program_name(words[0]) == "find" else ()):
        if not start and word in ("-exec", "-execdir", "-ok", "-okdir"):
            start = at + 1
        elif start and word in (";", "+"):
            if at > start:
                yield words[start:at]
            start = 0
