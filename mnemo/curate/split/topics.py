"""What a section is about, as far as its words show: the way to work, the whole project, code style, or a subject."""

import re

from mnemo.hosts import instructions
from mnemo.markdown.code import fenced_blocks
from mnemo.markdown.lines import MARKER
from mnemo.scope.generality import speaks_of_code, speaks_of_working
from mnemo.scope.languages import EXTENSIONS
from mnemo.text.lexicon import STOP_WORDS, word_set
from mnemo.text.words import split_humps


def _any_of(words: str) -> re.Pattern[str]:
    return re.compile(rf"(?<![a-z])(?:{words})(?![a-z])", re.IGNORECASE)


# Such a heading holds for its subsections too.
PROCESS = _any_of(
    r"commits?|committing|git|github (?:interactions?|cli|issues)|branch\w*|pull[- ]requests?|prs?|releas\w+|publishing"
    r"|(?:code )?reviews?|changelogs?|changesets?|versioning|contribut\w+|issues?|troubleshoot\w*|debug\w*|faq|set-?up"
    r"|install\w*|prerequisites|quick ?start|^\W*quick reference|getting started"
    r"|(?:sub-?)?agent (?:behaviou?r|workflow)s?"
    r"|^\W*(?:(?:common|essential|key|useful|dev\w*|build|test\w*|lint\w*|run|quick|basic|project|and|&)"
    r"[ ,/]+)*commands"
    r"|communicat\w+ (?:style|with)|tone|persona|for (?:humans|llms|agents)|cloud (?:agents?|specific)|sub-?agents?"
    r"|(?:don.t|do not|never) (?:edit|modify|touch)|doc\w* (?:index|map)"
    r"|命令|提交|安装|部署|команд\w*|коммит\w*|befehle|comandos|명령어|커밋|コマンド"
)
WORKING = _any_of(
    r"(?<!actions )(?<!ci )workflows?|running|run|how to (?:test|build)|(?:re)?build(?:ing)?(?! (?:a|an|new|ui) )"
    r"|coverage|refactor(?:s|ing)?|verif\w+|checklists?|before|after|deploy\w*|environments?|env|ports?"
    r"|tools? usage|mcp tools|use \w+ mcp"
    r"|skills|tdd|tooling|test[- ]driven|enforcement|gates?|(?:project|current|implementation) (?:status|state)|roadmap"
    r"|todos?|recent|latest|previous|lessons|secrets?|plan(?:s|ning)?|^(?!.*(?:add|new|creat|implement)).*commands$"
    r"|session (?:start|end|completion)|definition of done|local development|breaking changes?|memory (?:bank|files?)"
    r"|lint\w*|bump\w*|up[- ]to[- ]date|a[ct]+ualiza\w+|(?:active|current) (?:focus|priorit\w+)|ai agent \w+|next steps"
    r"|production|启动|test (?:images|infrastructure)|(?:failure|test) reports?|searching"
    r"|what.s (?:working|done|next)|triage|severity|reproduc\w+|ad hoc|运行|环境|流程|工作流|запуск"
)
# What is listed below such a heading is an inventory.
INVENTORY = _any_of(r"dependenc\w+|tech\w* stack|(?:recent|latest) (?:changes|updates)|history|roadmap")
LIST_OF_PARTS = re.compile(r"(?i)^\W*(?:(?:\w+ )?(?:apps|packages|crates|workspaces)|key \w+ files)\W*(?:\(.*)?$")
DOCS = re.compile(r"(?i)^\W*doc\w*\W*$")  # a list of them, unless it shows how to write doc comments
OVERVIEW = _any_of(
    r"^\W*(?:project |repo\w* |system |product |high-level )?"
    r"(?:overview|summary|introduction|purpose|context|vision)(?! \w)"
    r"|about|what (?:this )?is|(?:tech\w*|current) stack|technolog\w+|dependenc\w+(?! inj)|glossary|licen[sc]e|links"
    r"|references?|resources"
    r"|(?:project|repo\w*|director\w+|folder|file|monorepo|workspace|codebase|package|crate|module|source|code)s? "
    r"(?:structure|layout|map|tree|overview)"
    r"|(?:key|important|main|core) (?:files|directories|packages|crates|classes|libraries|locations|paths)|terminology"
    r"|boundaries|priming|entry ?points|big picture|cross-cutting"
    r"|(?:additional|related|more|other) doc\w*|where (?:to|things|everything)|see also"
    r"|further reading|table of contents|概述|简介|技术栈|目录|结构|обзор|структура"
)
STYLE = _any_of(
    r"(?:cod(?:e|ing)|programming|naming|style|import|typing) "
    r"(?:styles?|standards?|conventions?|guidelines?|guide|rules|patterns)"
    r"|^\W*(?:style|naming|imports?|types?|comments?|logging)\W*$|formatting|(?:error|exception) handling"
    r"|type (?:safety|hints|annotations|system)|docstrings?|idioms?|async\w*|concurrency|代码(?:风格|规范)|编码规范"
    r"|стиль кода"
)
CONVENTIONS = _any_of(
    r"conventions?|standards?|guidelines?|practices|patterns?|styles?|rules|gotchas|pitfalls|mistakes|quality|规范|约定"
)
RECIPE = _any_of(
    r"^\W*(?:\w{1,2}\. )?(?:how to )?(?:(?:add|implement|extend|modify|register)(?:ing)?"
    r"|(?:creat|writ|defin)(?:e|ing)) "
    r"(?!.*\b(?:dependenc\w+|tests?|docs?|document\w+|features?|functionality|code|changes|files?|comments)\b)\w+"
)
USAGE = _any_of(r"sdks?|usage|using|examples?|entry ?points?")  # what the project's users write
PRINCIPLES = _any_of(r"principles?|philosophy|values")  # the code that they name is only an example
BACK_END = _any_of(r"back-?end|server-side|后端")
DESIGN = _any_of(r"architect\w+|arquitec?tura|ar[cs]h?itektur|internals|subsystems|implementation|架构|архитектура")
STEP = _any_of(r"^\W*(?:step|phase) \d")
PROCEDURE = _any_of(r"^[\W\d]*(?:adding|creating|how to)|checklist|steps")  # its numbered subsections are steps
_INTERFACE = _any_of(
    r"front-?end|ui|ux|gui|css|tailwind\w*|styling|design (?:system|tokens?)|them(?:es?|ing)|accessibility|a11y|react"
    r"|vue|svelte|jsx|shadcn|hotwire|stimulus|livewire|blade|view ?components?|dark mode|icons?|typography|前端|样式"
    r"|组件"
)
_INTERFACE_PARTS = _any_of(
    r"(?<!core )(?<!key )(?<!main )components?|forms?|views?|pages?|hooks|data fetching|responsive"
)
_OF_INTERFACES = _any_of(
    r"props|react|jsx|tsx|vue|svelte|use(?:state|effect|memo|form|query|swr)|classname|css|tailwind"
)
TRANSLATIONS = _any_of(r"i18n|l10n|internationali[sz]ation|locali[sz]ation|translations?|locales?")
LOCATING = _any_of(r"appl(?:y|ies) (?:to|when)|when (?:working|editing|modifying)|(?:lives?|located) (?:in|under)")
WRITING_TESTS = _any_of(r"tests?|testing|mock(?:s|ing)?|fixtures?|pytest|vitest|jest|rspec|e2e|测试|тест\w*")
USING = _any_of(
    r"(?:always|must|should|only) (?:use|call|import|add|wrap|go through)|(?:never|not|don't) (?:\S+ ){1,6}directly"
    r"|(?:never|not|don't) hard-?code|(?:use|prefer) (?:\S+ ){1,6}(?:instead|rather than|over|not|never)"
    r"|(?:use|call) (?:the )?`[^`\n]+` (?:\w+ )?(?:for|to|when|from|in)|^use `|硬编码"
)
HELPERS = _any_of(
    r"utils?|utilit\w+|helpers?|shared|logg(?:ing|er)|constants|feature flags?|telemetry|toasts?|cross-platform"
)
# Whoever needs these words is editing the code under test, and has no test open.
TESTS_AS_A_DUTY = _any_of(
    r"tdd|test[- ](?:driven|first)|(?:failing|write(?: the)?) tests? (?:first|before)|cfg\(test\)|inline tests?"
    r"|doctests?|(?:same|within(?: the)?|inside(?: the)?) (?:source )?(?:file|module)s?|mod tests"
    r"|(?:every|all|each|any|new) (?:new )?(?:[\w/-]+ ){0,3}(?:must|should|needs?|requires?) (?:\w+ ){0,4}test(?:s|ed)?"
    r"|(?:add|write|include|update)(?: or \w+)?(?: \w+){0,2} tests? (?:for (?:every|all|each|any|new)|when|with)"
    r"|(?:after|when) running|must (?:add|write|include)|test\w* (?:requirements?|enforcement|policy)"
    r"|regression test\w*|where to (?:add|put)|when you (?:modify|change)|add an? (?:\S+ ){0,3}test"
    r"|before (?:committing|pushing|submitting|opening|finishing|you)|tests? (?:are|is) (?:required|mandatory)"
)
UPKEEP = re.compile(r"(?im)^[-* ]*(?:always )?(?:update|keep) [^.\n]{3,80} when(?:ever)? |before running ")
# What it forbids is done in files that its globs would not have, or with no file open.
WARNING = _any_of(
    r"(?:never|do not|don.t) (?:manually |hand-)?(?:edit|modify) [^.\n]{0,40}(?:generated|manually|by hand)"
    r"|(?:never|do not|don.t) (?:\S+ ){0,4}run(?:ning)? (?:them|it|the|`)|ask (?:the user|me|first)|unilaterally"
)
LOOKS = _any_of(
    r"css|tailwind\w*|styling|design (?:system|tokens?)|them(?:es?|ing)|icons?|typography|a11y|accessibility"
)
_WRITING_DOCS = _any_of(r"writ\w+|style|tone|voice|headings?|front ?matter|sentences?|prose|pages?|mdx|admonitions?")
_LANGUAGES = "|".join(re.escape(name) for name in (*EXTENSIONS, "swiftui", "golang"))

_GENERIC = word_set("""
add adding additional advanced approach architectural architecture avoid base based basic best better change changes
code codebase coding common component components concept concepts consideration considerations constraint constraints
convention conventions core create creating critical current custom data decision decisions design detail details
dev develop developer development do don dos example examples extending feature features file files flow general
good gotcha gotchas guidance guide guideline guidelines handling high implementation implementing important
information instruction instructions integration key known layer layers level main management mandatory misc mistake
mistakes modern modifying module modules must never new note notes optional organization other overview package
packages pattern patterns philosophy pitfall pitfalls policy practice practices principle principles project quality
reference required requirement requirements rule rules specific src standard standards step steps strategy structure
style support system systems task tasks tip tips understanding usage use using work working works writing
everywhere platform security performance safety privacy always app application invariants repository repo crate crates
engineering
""")
_TOOLS = (
    r"(?:p?npm|yarn|bunx?|npx|node|deno|turbo|nx|make|just|task|mise|cargo|go|uvx?|poetry|pip|python3?|pytest|tox|ruff"
    r"|mypy|docker|kubectl|helm|git|gh|bundle|rails|rake|php|composer|dotnet|mvn|gradle|swift|xcodebuild|flutter|mix"
    r"|cmake|ctest|bazel|curl|cd|export|bash|sh|terraform|vitest|jest|(?:\./|bin/|vendor/bin/)[\w./-]+)"
)
_COMMAND = rf"(?:[A-Z_]+=\S+ +)*{_TOOLS}(?: [^`\n]*)?"
_SHELLS = ("bash", "sh", "shell", "console", "zsh", "powershell", "pwsh", "cmd", "bat", "fish")


def subject_words(title: str) -> list[str]:
    """The words of a heading that may name a part of the code."""
    words = re.findall(r"[^\W\d_][^\W_]+", split_humps(title).lower())
    return [word for word in dict.fromkeys(words) if word not in _GENERIC and word not in STOP_WORDS]


def languages_in(title: str) -> list[str]:
    return re.findall(rf"(?i)(?<![\w.-])(?:{_LANGUAGES})(?![\w+#-]|\.\w)", title)


def advice_on_use(prose: str, samples: str) -> str:
    """The sentences that tell code elsewhere what to call, and the imports that the samples show."""
    told = filter(USING.search, re.split(r"\n|\.\s", prose.replace("**", "")))
    return "\n".join([*told, *re.findall(r"(?m)^(?:from \S+ )?import (?:\{[^{}]*\}|.*)", samples)])


def is_about_interface(title: str, body: str) -> bool:
    """A back end has components, views and hooks too, so with those words the text must agree."""
    agrees = len({word.lower() for word in _OF_INTERFACES.findall(body)}) > 1
    return bool(_INTERFACE.search(title) or (_INTERFACE_PARTS.search(title) and agrees))


def is_about_writing_docs(text: str) -> bool:
    """And not a list of them, nor about comments in code, or about keeping the docs in step with it."""
    elsewhere = (
        r"(?i)comment|generated|docstring|jsdoc|rustdoc|(?:when|after|if) (?:\w+ ){0,3}(?:chang|add)|same (?:pr|commit)"
    )
    is_index = len(re.findall(r"\.md\)", text)) > 4
    return len(_WRITING_DOCS.findall(text)) > 2 and not is_index and not re.search(elsewhere, text)


def share_about_code(prose: str, samples: str) -> float:
    """How much of a text is code, or speaks of code. None of it, if a part is about the way to work."""
    items = [item.text for item in instructions.items(prose)]
    if any(map(speaks_of_working, items)):
        return 0
    code = len(samples) if re.match(r"```\w", samples) else 0
    return (sum(len(item) for item in items if speaks_of_code(item)) + code) / (
        sum(map(len, items)) + len(samples) or 1
    )


def take_apart(text: str) -> tuple[str, str, list[str]]:
    """A section's prose, its code samples and diagrams, and the lines that give a command to run."""
    prose, samples, commands, position = "", [], [], 0
    for start, end in fenced_blocks(text).spans:
        prose, position = f"{prose}{text[position:start]}\n", end
        opening, *lines = text[start:end].split("\n")
        language = opening.strip("`~ ").lower()
        if language in _SHELLS or (not language and any(re.match(rf"\s*(?:\$ )?{_COMMAND}$", each) for each in lines)):
            commands += lines[:-1]
        elif not opening.startswith("<!--"):
            samples += [f"```{language}", *lines]
    prose += text[position:]
    commands += re.findall(rf"(?m)^[ \t|]*+(?:{MARKER} +)?(?:[\w* ()/-]{{1,40}}[:|][* ]*|Run:? )?`{_COMMAND}`.*", prose)
    commands += (line for line in re.findall(rf"(?m)^.{{,80}} [-—–] `{_COMMAND}`$", prose) if line not in commands)
    return prose, "\n".join(samples), commands


def commands_in(text: str) -> set[str]:
    """The first words of each command, in a block or a sentence."""
    found = re.findall(rf"(?m)(?:`|^[ \t]*+(?:\$ )?)({_COMMAND})", text)
    words = ([word for word in command.split() if "=" not in word and word not in ("run", "exec")] for command in found)
    return {" ".join(each[:2]) for each in words if each[1:] and each[0] not in ("cd", "export")}
