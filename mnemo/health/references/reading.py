"""Finding the mentions in a Markdown text. Whether any is a path of this project is decided later."""

import re
from collections.abc import Iterator

from mnemo.health.references import commands, trees
from mnemo.health.references.mention import Form, Mention, path_mention
from mnemo.markdown.code import Span, code_spans
from mnemo.markdown.frontmatter import body_start

_SHELLS = ("", "bash", "sh", "shell", "zsh", "fish", "console", "terminal", "powershell", "pwsh", "ps1", "cmd", "bat")
_PLAIN = ("text", "txt", "plain", "plaintext", "tree", "ascii")
_LINK = re.compile(
    r"\]\((?:mdc:)?(?:<(?P<spaced>[^<>\n]{1,300})>|(?P<target>(?:[^\s()]|\([^\s()]{0,60}\)){1,300}+))"
    r'(?: +"[^"\n]{0,200}")?\)'
    r"|^ {0,3}\[(?!\^)[^\]\n]{1,100}\]: +(?P<defined>[^\s<]{1,300}+)$",
    re.MULTILINE,
)
_WORD = re.compile(
    r"(?<![^\s(|\"'“‘*,;>（）：，、。「])(?:@|#file:)?(?=[!-~]{0,200}?\w[./])[\w./\[][!#-&(-+\--:<-_a-{}~]*+", re.ASCII
)


def mentions(text: str) -> list[Mention]:
    """In the order of the text. Frontmatter, comments and source code in fences have none."""
    start = body_start(text)
    spans = code_spans(text, start)
    found = [*_outside_code(_blanked(text, [(0, start), *spans]))]
    for begin, end in spans:
        code = text[begin:end]
        if code.startswith(("```", "~~~")) and "\n" in code:
            found += _in_fence(code, begin)
        elif code.startswith("`"):
            content = code.strip("`").strip(" ")
            is_label = text[begin - 1 : begin] == "[" and text.startswith("](", end)
            found += () if is_label else _in_code(content, begin + code.find(content))
    return sorted(found, key=lambda mention: mention.start)


def _blanked(text: str, spans: list[Span]) -> str:
    pieces, position = [], 0
    for start, end in spans:
        pieces += [text[position:start], "`" * (end - start)]
        position = end
    return "".join([*pieces, text[position:]])


def _outside_code(text: str) -> Iterator[Mention]:
    links: list[Span] = []
    for link in _LINK.finditer(text):
        group = link.lastgroup or 0
        target = re.sub(r"[#?].*", "", link[group])
        label = text.rfind("[", max(link.start() - 300, links[-1][1] if links else 0), link.start())
        links.append((label if label >= 0 and group != "defined" else link.start(), link.end()))
        if re.match(r"[a-zA-Z][\w+.-]*:(?!\d)|//", target):
            continue
        if mention := path_mention(target.replace(" ", "_"), link.start(group), "link"):
            yield mention._replace(written=target[: len(mention.written)])
    for match in _WORD.finditer(_blanked(text, links)):
        word = re.sub(r"^(?:@|#file:)", "", match[0])
        form: Form = "prose" if word == match[0] else "link"
        start, word = match.end() - len(word), re.sub(r"(?<!/)\*+[.:]*$", "", word.rstrip(".:!?)")).rstrip(".:!?)")
        mention = path_mention(word, start, form)
        # `@scope/package` and `@user.name` are no imports.
        if mention and form == "link" and not re.match(r"\.\.?/|.*\.md[cx]?$", mention.written):
            mention = mention._replace(form="prose")
        if mention and re.search(r"[./]", mention.written):
            yield mention


def _in_code(content: str, start: int) -> Iterator[Mention]:
    if " " in content:
        yield from commands.mentions(content, start, is_inline=True)
    elif re.search(r"[./]|file$", content):
        word = content.removeprefix("@") if re.match(r"@\.\.?/|@[^/].*\.md[cx]?$", content) else content
        if mention := path_mention(word, start + len(content) - len(word), "code"):
            yield mention


def _in_fence(block: str, start: int) -> Iterator[Mention]:
    opening, _, content = block.partition("\n")
    language = opening.strip("`~ ").partition(" ")[0].lower()
    start += len(opening) + 1
    if language in _SHELLS + _PLAIN and trees.is_tree(content):
        yield from trees.mentions(content, start)
    elif language in _SHELLS:
        yield from commands.mentions(content, start)
