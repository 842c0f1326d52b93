"""What a path's own words give away: a placeholder, a build product, a URL, a package or a branch."""

import re
from collections.abc import Callable, Container, Iterator

from mnemo.health.references.mention import Form, Mention, extension


def _words(text: str) -> frozenset[str]:
    return frozenset(text.split())


# Kinds of file that people write. A data file that is named without a folder is as likely one that a program makes.
WRITTEN = _words(
    """md mdx mdc rst adoc sql prisma graphql proto py pyi ipynb js jsx mjs cjs ts tsx mts cts vue svelte astro css scss
    sass less rb erb rake php go rs java kt kts scala groovy gradle swift mm c h cc cpp hpp cs csproj sln slnx fs xaml
    razor dart ex exs erl hs ml clj lua zig nix tf hcl sol gd sh bash zsh fish ps1 bat cmake mk pkl"""
)
PROSE = _words("md mdx mdc rst adoc")
EXTENSIONS = WRITTEN | _words(
    "txt json jsonc json5 yaml yml toml ini cfg conf xml properties csv html png svg jpg example sample template"
)
_SOURCES = _words("ts tsx js jsx mjs py md mdc vue svelte rs go rb php kt java")
_BUILT = _words(
    """node_modules dist build out target bin obj coverage htmlcov vendor venv .venv env __pycache__ .next .nuxt .output
    .svelte-kit .turbo .cache .git tmp temp .tmp log logs generated __generated__ gen _build .build deps output
    site-packages .worktrees worktrees .idea"""
)
_USUAL_STARTS = _words(
    """src source lib libs app apps packages crates cmd internal pkg backend frontend server client web api services
    components utils scripts tools docs doc tests test spec e2e __tests__ db migrations prisma infra deploy"""
)
_PRIVATE = re.compile(
    r"(?:^|/)\.env(?!.*(?:example|sample|template))|\.local(?:\.|$)|[._](?:generated|gen|g|pb)\.\w+$"
    r"|\.(?:log|db|sqlite3?)$"
)
_PLACEHOLDER = re.compile(
    r"(?i:(?<![a-z])(?:foo|bar|baz|qux|x{3,}|y{3,}|xyz|abc|n{3,}|my|your|some|path/to|filename|whatever|something)"
    r"(?![a-z]))|(?:^|/)(?:[Mm]y|[Yy]our|Some|Foo|New|Example)[A-Z]|Xxx|XX|Name(?:\.|/|$)|[-_]name\b|[-_][NXx]\b"
    r"|(?:^|/)(?:[a-zA-Z]|file\d?|name|example)(?:[./]|$)|(?:^|/)new[-_]|\[(?!id\]|slug\]|locale\])[\w-]+\]"
    r"|(?:^|/)\.(?:test|spec|d|stories|module)\.|(?:^|/)(?:task|item|file|example)[-_]\d\."
)
_HOST = r"[\w.-]+\.(?:com|org|net|io|dev|ai|app|co|in|sh|rs|gov|edu|land)/|localhost|www\."
_SYSTEM = r"/(?:home|Users|usr|etc|var|opt|tmp|dev|proc|sys|mnt|root|srv|Library|Volumes|workspaces?|path)(?:/|$)"
_PRODUCT = r"(?:^|/)(?i:node|next|nuxt|vue|react|express|three|d3|alpine)\.js$|^[A-Z]\w*\.js$|^coverage\.py$"
_KIND_OF_FILE = r"[a-z\d]+\.\w+|[a-z\d-]+\.md|not-found\.\w+|(?:README|CLAUDE|AGENTS|GEMINI|SKILL|MEMORY)\.md"
_MEMBER = r"[A-Za-z]+\.(?:sql|graphql|css)"  # such as `Bun.sql`: these endings are also the names of template tags
_AGENT_FOLDER = r"(?:^|/)\.(?:agents|claude|cursor|codex|gemini|vscode|windsurf|roo|kiro|trae)/"
_BRANCH = r"(?:origin|upstream|refs|feat|feature|fix|bugfix|hotfix|chore|release|refactor)/[^.]*$"


def is_foreign(path: str, form: Form) -> bool:
    """Whether it is a URL, a route, a package, a branch, or somewhere else on the machine."""
    if re.match(rf"[~@%]|{_HOST}|{_SYSTEM}|{_BRANCH}", path):
        return True
    is_route = path.startswith("/") and extension(path) not in EXTENSIONS and not path.endswith("/")
    return is_route and form != "tree"


def could_be_path(mention: Mention, extensions: Container[str]) -> bool:
    """Whether it is written as only a path would be, unlike `and/or` in prose or `user.name` in backticks."""
    if mention.form in ("link", "run", "tree"):
        return True
    path = mention.written.replace("\\", "/")
    is_file = extension(path) in EXTENSIONS and not re.search(_PRODUCT, path)
    if mention.form == "prose":
        is_choice = re.search(r"\w\.\w{1,4}/", path)
        return not is_choice and (is_file or (mention.written.endswith("/") and not mention.is_partial))
    return (
        is_file
        or "/" in path
        or extension(path) in extensions
        or bool(re.fullmatch(r"\.\w+(?:rc|ignore|rules)|[A-Z]\w+file", path))
    )


def spellings(path: str) -> Iterator[str]:
    """The files that an import or a pointer to a symbol may stand for."""
    yield path
    stem, ending = path.rpartition(".")[0], extension(path)
    if ending in ("js", "mjs", "jsx"):
        yield from (f"{stem}.{each}" for each in ("ts", "tsx", "mts"))
    if ending not in EXTENSIONS:
        yield from (f"{path}.{each}" for each in _SOURCES)
        if "/" in path and re.search(r"\w\.\w+$", path):
            yield from (stem, *(f"{stem}.{each}" for each in _SOURCES))
    else:
        yield from (f"{path}.{each}" for each in ("example", "sample", "template", "in", "dist", "tmpl", "j2", "jinja"))
        yield from (f"{stem}.{each}.{ending}" for each in ("example", "sample", "template"))


def is_generated(path: str, is_tracked: Callable[[str], object]) -> bool:
    """Whether it is private, or in a folder for build products and dependencies that this project does not commit."""
    parts = path.split("/")
    built = ("/".join(parts[: at + 1]) for at, name in enumerate(parts) if name in _BUILT)
    return bool(_PRIVATE.search(path)) or not all(map(is_tracked, built))


def is_distinctive(name: str) -> bool:
    """Whether a bare name means one file, and not a library, an ending or a kind of file such as `service.ts`."""
    return name[0].isalpha() and not re.fullmatch(f"{_KIND_OF_FILE}|{_MEMBER}", name)


def ends_in_symbol(path: str) -> bool:
    """Whether it is a function or class in a module, such as `api/client.build_request`."""
    return bool(re.search(r"\w\.(?:[a-z]*_\w+|[a-z]*[A-Z]\w+)$", path))


def has_usual_start(path: str) -> bool:
    """Whether it starts as paths in a repository do. Others that lead nowhere tend to be some other tree's."""
    return path.partition("/")[0] in _USUAL_STARTS


def is_agent_setting(path: str) -> bool:
    """Texts say what these are for whether or not the project has one."""
    return bool(re.search(rf"{_AGENT_FOLDER}\w+\.(?:json|toml)$", path))


def is_agent_folder(path: str) -> bool:
    """Such as `.roo/rules`, which as an example means that of any project."""
    return bool(re.search(rf"{_AGENT_FOLDER}\w+$", path))


def is_sample(folder: str) -> bool:
    """Whether instructions in this folder are likely meant for a project that is made from it."""
    return bool(
        re.search(r"(?:^|/)_*(?:examples?|templates?|samples?|fixtures?|testdata|assets|scaffolds?)_*(?:/|$)", folder)
    )


def is_placeholder(path: str) -> bool:
    return bool(_PLACEHOLDER.search(path))


def is_placeholder_script(name: str) -> bool:
    return is_placeholder(name) or name.lower() in (
        "script",
        "command",
        "target",
        "task",
        "recipe",
        "sure",
        "it",
        "the",
        "env",
    )
