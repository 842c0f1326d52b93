"""mnemo's own parsers and editors as functions of one text, and the pieces of syntax that they react to."""

from pathlib import Path

from mnemo.config import Config
from mnemo.dates import parse_date
from mnemo.hosts import instructions
from mnemo.hosts.claude import globs, index_rows, memory_index, rule_repair, rules, topics
from mnemo.markdown import frontmatter, lines, sections
from mnemo.masking import secrets
from mnemo.search import chunks, snippets, terms
from mnemo.text import keywords, titles
from mnemo.vault import history, links, names, note

PIECES = (
    *"[]()`*{},|#\\<>\"'@:/-_.!?%&=$ \t\naA1é缓я",
    *("[[", "]]", "](", "[[a|", "[a](", "[a](a.md) ", "![", "```\n", "~~~", "<!--", "-->", "<!-- a -->\n", "%%"),
    *("---\n", "a: ", "a:\n", "  b: c\n", "paths: ", "- ", "> ", "1. ", "\n\n", "    ", "\n  ", "# ", " #a", "a "),
    *("## History\n", "- 2027-01-09 amended: ", "## Links\n", "- [[a]]\n", "- [a](a.md) — b\n", "| a | b |\n"),
    *("**/", "{a,b}", "a.", "password=", "://", "a://a:", "Bearer ", "eyJ", "sk-", "-----BEGIN PRIVATE KEY-----"),
    *("\x1b", "\u0301", "\u2028", "\0", "😀", "<pre>", "aA", "|-|-|\n"),
)  # fmt: skip

_CONFIG = Config()
_RULE = Path("rules/a.md")


def _header(text):
    return f"---\na: {text}\n---\n"


PARSERS = {
    "links": links.scan,
    "note": lambda text: note.parse_note("Atom — a.md", text, _CONFIG),
    "frontmatter": lambda text: frontmatter.split(_header(text)),
    "frontmatter edit": lambda text: frontmatter.set_properties(_header(text), {"a": ["b"], "c": 1}),
    "frontmatter write": lambda text: frontmatter.render({"a": text}),
    "lines": lambda text: ([(line.task, line.title) for line in lines.read_lines(text)], [*lines.bullet_items(text)]),
    "sections": lambda text: sections.add_to_list(text, "[[b]]", skip_section="## Links"),
    "history": lambda text: history.read_history(f"## History\n- 2027-01-09 amended: {text}"),
    "globs": lambda text: (globs.fault(text), globs.matches(globs.split(text), "src/aaaaaaaaaaaa/a.py")),
    "rule": lambda text: rules.parse_rule(text, _RULE, None),
    "rule header": lambda text: rules.parse_rule(f"---\npaths: {text}\n---\n", _RULE, None),
    "rule repair": lambda text: rule_repair.with_scope_restored(f"---\npaths: {text}\n---\n"),
    "rule item": instructions.render_item,
    "index": lambda text: (memory_index.rows(text), memory_index.measure(text)),
    "index row": lambda text: (index_rows.reference(text), index_rows.cells(text)),
    "topic": topics.parse,
    "secrets": secrets.mask,
    "titles": lambda text: (titles.make_title(text), titles.slugify(text), titles.one_line(text, 80)),
    "names": lambda text: (names.safe_name(text), names.clean_tags(text)),
    "keywords": keywords.content_words,
    "dates": parse_date,
    "query terms": terms.query_terms,
    "index terms": terms.extra_terms,
    "chunks": lambda text: chunks.chunks("a", text),
    "snippets": lambda text: snippets.snippet(text, ["a", "password"]),
}
