"""Kinds of file that most repositories have: how a rule speaks of each, and where each is kept."""

import re
from typing import NamedTuple


class Place(NamedTuple):
    name: str
    spoken: str  # a pattern for the rule's text, in lower case
    folders: str = ""  # a pattern for a folder's name, in lower case
    names: str = ""  # globs for files that are of this kind in any folder
    otherwise: str = ""  # the same, for a repository that has no such folder
    is_loose: bool = False  # repositories differ on what belongs to it


TESTS = Place(
    "tests",
    r"test(?:s|ing|ed)?|specs?|assert\w*|mock\w*|fixtures?|stubs?|pytest|[jv]i?t?est|rspec|[xnj]unit"
    r"|factory_?bot|expect\(\w*|тест\w*|pruebas?|测试",
    r"(?:.*[._ -])?(?:tests?|specs?|tst|e2e|\w+tests)|__tests__|cypress",
    "*.test.* *.spec.* *_test.* *_spec.* test_*.py conftest.py",
)
DOCS = Place(
    "docs",
    r"docs|documentation|readme|tutorials?|guides?|markdown|headings?|prose|adrs?|front ?matter|документаци\w*|文档",
    r"docs?|documentation|website|wiki|adrs?",
    otherwise="*.md *.rst",
)
PLACES = (
    TESTS,
    DOCS,
    Place(
        "end-to-end tests",
        r"e2e|end-to-end|playwright|cypress|locators?|(?:data-)?test-?ids?|getby\w+|page objects?",
        r"(?:.*[._-])?e2e(?:[._-].*)?|cypress|playwright",
    ),
    Place(
        "migrations",
        r"migrations?|migrate|alembic|flyway|liquibase|(?:alter|create|drop) (?:table|index)|миграци\w*|migracion\w*",
        r"migrations?|migrate|alembic|drizzle",
    ),
    Place(
        "workflows",
        r"(?:github|ci|gha?) (?:workflows?|actions?|jobs?)|^\W*workflows|workflow (?:files?|runs?|jobs?)|ci"
        r"|runs-on|github_token|(?:pin\w*|party) actions",
        r"workflows|\.circleci|\.buildkite",
        ".gitlab-ci.yml Jenkinsfile azure-pipelines.yml",
    ),
    Place(
        "containers",
        r"docker\w*|(?:base|container) images?|multi-stage",
        "docker",
        "Dockerfile* *.dockerfile docker-compose*.y*ml compose.y*ml",
    ),
    Place(
        "the database",
        r"databases?|db|sql|quer(?:y|ies)|columns?|index(?:es)?|foreign keys?|orm|transactions?|n\+1|entit(?:y|ies)",
        r"db|database|(?:.*\.)?repositor(?:y|ies)|models|entities|prisma|drizzle|supabase|migrations?",
        is_loose=True,
    ),
    Place(
        "the API",
        r"endpoints?|routes?|routers?|controllers?|rest|http|status codes?|[45]\d\d|responses?|openapi|paginat\w+",
        r"api|routes|routers|controllers|endpoints|handlers|http|rest|server",
        is_loose=True,
    ),
    Place(
        "the user interface",
        r"components?|props|ui|css|tailwind|styl(?:es|ing)|buttons?|aria\S*|accessib\w+|a11y|colou?rs?|layouts?|icons?"
        r"|render\w*|react|hooks?|use(?:state|effect|memo)|themes?|dark mode|responsive|modals?|dialogs?|display"
        r"|user-facing|empty states?|tooltips?|localstorage|browsers?|前端|组件|фронтенд\w*",
        r"components|views|pages|ui|frontend|web|client|templates|styles|screens|widgets",
        is_loose=True,
    ),
    Place(
        "deployment",
        r"deploy\w*|terraform|helm|kubernetes|k8s|kubectl|infrastructure|provision\w*|bicep",
        r"infra\w*|deploy\w*|terraform|helm|charts|k8s|kubernetes|ansible",
        is_loose=True,
    ),
    Place(
        "dependency lists",
        r"(?:new|add\w*|pin\w*|updat\w+|upgrad\w+|bump\w*|third-party)(?: an?| new)? (?:dependenc\w+|deps|crates?)",
        names="package.json Cargo.toml pyproject.toml go.mod Gemfile composer.json *.csproj build.gradle* pom.xml",
    ),
)


def mentioned_places(text: str) -> dict[Place, int]:
    """The places that a text mentions, with their positions. "Run the tests" and "update the docs" do not count."""
    verbs = "re-?run|run|running|pass|update|with|without|needs?|requires?|has|have"
    chores = rf"\b(?:{verbs})(?: \w+){{0,2}}? (?:tests?|docs?\w*)\b"
    lowered = re.sub(chores, lambda chore: " " * len(chore[0]), text.lower())
    found = ((place, re.search(rf"(?<![a-z])(?:{place.spoken})(?![a-z])", lowered)) for place in PLACES)
    return {place: first.start() for place, first in found if first}
