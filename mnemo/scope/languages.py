"""Programming languages: their files, and when a text is speaking of code in one of them."""

import re

EXTENSIONS: dict[str, tuple[str, ...]] = {
    "python": ("py",),
    "typescript": ("ts", "tsx"),
    "javascript": ("js", "jsx", "mjs", "cjs"),
    "go": ("go",),
    "rust": ("rs",),
    "java": ("java",),
    "kotlin": ("kt", "kts"),
    "swift": ("swift",),
    "ruby": ("rb",),
    "php": ("php",),
    "c": ("c", "h"),
    "c++": ("cpp", "cc", "cxx", "hpp", "h"),
    "c#": ("cs",),
    "scala": ("scala",),
    "elixir": ("ex", "exs"),
    "haskell": ("hs",),
    "dart": ("dart",),
    "lua": ("lua",),
    "zig": ("zig",),
    "solidity": ("sol",),
    "shell": ("sh", "bash"),
    "powershell": ("ps1",),
    "terraform": ("tf",),
    "vue": ("vue",),
    "svelte": ("svelte",),
    "react": ("jsx", "tsx"),
    "sql": ("sql",),
    "css": ("css", "scss"),
    "html": ("html",),
    "markdown": ("md",),
    "yaml": ("yml", "yaml"),
    "json": ("json",),
    "toml": ("toml",),
    "protobuf": ("proto",),
    "graphql": ("graphql",),
    "jupyter": ("ipynb",),
}
_ALIASES = {"golang": "go", "ts": "typescript", "js": "javascript", "bash": "shell", "scss": "css", "cpp": "c++"}
_TOOLS = {
    "python": "pep pep8 ruff black mypy pyright isort flake8 pytest pathlib pydantic dataclass dataclasses "
    "docstring docstrings asyncio django fastapi flask sqlalchemy numpy pandas __init__ kwargs",
    "typescript": "eslint prettier tsconfig zod jsdoc tsdoc vitest jest npm pnpm jsx tsx usestate useeffect",
    "go": "gofmt goimports golangci goroutine goroutines errorf godoc testify",
    "rust": "cargo clippy rustfmt crate crates unwrap serde tokio thiserror anyhow rustdoc",
    "java": "javadoc lombok junit mockito maven",
    "kotlin": "ktlint detekt composable coroutines",
    "swift": "swiftui swiftlint mainactor xctest",
    "ruby": "rubocop rails rspec activerecord gem",
    "php": "phpstan phpdoc phpunit laravel eloquent psr",
    "c#": "linq nuget xunit nunit dotnet configureawait cancellationtoken",
    "c++": "clang doxygen constexpr nullptr raii",
    "dart": "flutter riverpod",
    "shell": "shellcheck shebang pipefail shfmt",
}
# Also everyday words, so they count only with a capital.
_NEED_CAPITAL = ("go", "c", "swift", "dart", "react", "rust")
# Mostly met inside other code or as data, so "in SQL" does not mean the .sql files.
_EMBEDDED = ("sql", "html", "markdown", "yaml", "json", "toml", "graphql", "protobuf", "shell")

# Files that are edited together, and so fall under the same rules.
CODE_FAMILIES = (
    *("py pyi", "ts tsx js jsx mjs cjs mts vue svelte astro", "go", "rs", "java kt kts scala groovy", "swift m mm"),
    *("rb rake", "php", "c h cpp cc cxx hpp hh cu", "cs fs", "ex exs erl", "hs", "dart", "lua", "zig", "sol", "r jl"),
    *("clj cljs", "ml mli", "gd", "nix", "pl pm"),
)
DOCS_FAMILY = "md mdx rst adoc qmd"
OTHER_FAMILIES = (
    *(DOCS_FAMILY, "css scss sass less", "html erb razor cshtml heex twig jinja hbs xaml axaml", "sql prisma"),
    *("sh bash ps1 bat", "yml yaml", "tf hcl bicep", "proto graphql", "glsl hlsl wgsl slang", "toml", "cmake gradle"),
)
CODE_EXTENSIONS = frozenset(" ".join(CODE_FAMILIES).split())
_TEXT = CODE_EXTENSIONS.union(" ".join(OTHER_FAMILIES).split(), [""])

_FILES_AFTER = r"files?|scripts?|migrations?|notebooks?|dateien|datei|skripte?n?|файл\w*|скрипт\w*|文件|脚本"
_CODE_AFTER = (
    r"code|sources?|modules?|functions?|methods?|class(?:es)?|components?|tests?|imports?|structs?|types?|"
    r"funktion\w*|modul\w*|klassen?|komponenten?|код\w*|модул\w*|функци\w*|代码|函数|模块|组件|中|里"
)
_FILES_BEFORE = r"(?:archivos?|ficheros?|los scripts|файл\w*|скрипт\w*)(?: de| en| на)?"
_CODE_BEFORE = r"in|for|writing|editing|en|para|código(?: de)?|funciones(?: de)?|в|на|для|код\w*|für|写"
_JOINER = r"(?: ?[,/、和或] ?|-?,? (?:and|or|und|oder|y|o|и|или) )"


def language_globs(prose: str) -> list[str]:
    """Globs for "Python files", "in Go" and the like, but not for a language that is only mentioned."""
    names = "|".join(map(re.escape, sorted([*EXTENSIONS, *_ALIASES], key=len, reverse=True)))
    name = rf"(?<![A-Za-z0-9_.-])(?:{names})(?![A-Za-z0-9_+#]|\.\w)"
    found: list[str] = []
    for run in re.finditer(rf"{name}(?:{_JOINER}{name}){{0,8}}", prose, re.IGNORECASE):
        before, after = prose[max(run.start() - 30, 0) : run.start()].lower(), prose[run.end() : run.end() + 30].lower()
        of_files = _stands_between(before, _FILES_BEFORE, after, _FILES_AFTER)
        of_code = of_files or _stands_between(before, _CODE_BEFORE, after, _CODE_AFTER)
        for word in re.findall(name, run[0], re.IGNORECASE):
            language = _ALIASES.get(word.lower(), word.lower())
            if word not in _NEED_CAPITAL and (of_files if language in _EMBEDDED else of_code):
                found += (f"*.{extension}" for extension in EXTENSIONS[language])
    return list(dict.fromkeys(found))


def languages_named(text: str) -> list[str]:
    """The extensions of every language that is mentioned, by its name or by that of a tool of its own."""
    words = {word.lower() for word in re.findall(r"[A-Za-z][\w+#]*", text) if word not in _NEED_CAPITAL}
    named = {_ALIASES.get(word, word) for word in words}
    named.update(language for language, tools in _TOOLS.items() if words.intersection(tools.split()))
    return [extension for language in sorted(named) for extension in EXTENSIONS.get(language, ())]


def is_text(extension: str) -> bool:
    """Whether people write such files, as they do not write images, lock files or most JSON."""
    return extension in _TEXT


def language_of(extension: str) -> str | None:
    return next((name for name, extensions in EXTENSIONS.items() if extension.lower() in extensions), None)


def _stands_between(before: str, leading: str, after: str, trailing: str) -> bool:
    return bool(
        re.search(rf"(?<![a-zа-яё])(?:{leading}) ?$", before) or re.match(rf"[ -]?(?:{trailing})(?![a-z])", after)
    )
