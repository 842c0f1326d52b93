"""Which sections are proposed, and with which globs."""

import pytest

from mnemo.curate.split import propose
from mnemo.curate.split.outline import Outline
from mnemo.projects import find_project

FILLER = "".join(
    f"- Point {number} holds without exception, and is spelled out here at length.\n" for number in range(8)
)
OPENING = "# Shop\n\nA small shop.\n\n## Commands\n\n```sh\npytest -q\n```\n\n"


def proposed(shop, text):
    shop({"CLAUDE.md": OPENING + text})
    return propose(find_project(), "CLAUDE.md")


@pytest.mark.parametrize(
    ("section", "paths"),
    [
        ("## Money (`src/billing/`)\n", ("src/billing/**",)),
        ("## Shipping\n", ("src/shipping/**",)),
        ("## Label printing\n- `LabelPrinter` in `src/shipping/labels.py` has `queue_label`.\n", ("src/shipping/**",)),
        ("## Testing\n- Run one with `pytest -q -k name`.\n", ("tests/**/*",)),
        ("## Sums\n\nThese apply to `src/billing/`.\n\n", ("src/billing/**",)),
        ("## Migrations\n", ("db/migrations/**",)),
        ("## Frontend\n", ("web/**/*",)),
        ("## Python style\n", ("*.py",)),
        ("## Adding a carrier\n1. Copy `src/shipping/rates.py`.\n", ("src/shipping/**",)),
        ("## Shipping（12 tests）\n- See `src/shipping/rates.py`.\n", ("src/shipping/**",)),
        ("## Writing docs\n- Short sentences, a plain voice, and headings in lower case.\n", ("docs/**/*",)),
        ("## Writing CSS\n- Colours are in `web/site.css`.\n", ("web/**/*",)),
        ("## Shipping (refactored)\n- See `src/shipping/rates.py`.\n", ("src/shipping/**",)),
        ("## Shipping quick reference\n- See `src/shipping/rates.py`.\n", ("src/shipping/**",)),
        ("## Backend\n", ("src/api/**",)),
        ("## Domain model\n- It starts in `db/migrations/001.sql`.\n", ("db/migrations/**",)),
        ("Shipping\n--------\n", ("src/shipping/**",)),
    ],
)
def test_a_section_about_part_of_the_tree_moves(shop, section, paths):
    assert [move.paths for move in proposed(shop, section + FILLER).moves] == [paths]


@pytest.mark.parametrize(
    ("section", "why"),
    [
        ("## Commit messages\n- Start with `src/billing/` or `src/shipping/`.\n", "way to work"),
        ("## Project structure\n- `src/billing/` has `InvoiceSigner`.\n", "whole project"),
        ("## Principles\n", "nothing ties it"),
        ("## Never edit `src/billing/`\n", "way to work"),
        ("## Shipping\n- Update the carriers' page when a price changes.\n", "other files change"),
        ("## Shipping\n- Labels: `make labels`\n", "only copy of a command"),
        ("## Shipping\n- Read the carrier's terms before running the printer.\n", "a command runs"),
        ("## Testing\n- Never edit the generated mocks.\n", "too late"),
        ("## Testing\n- Some need root. Do not ever run them on the host.\n", "too late"),
        ("## Shipping\n- For a new carrier, ask the user.\n", "too late"),
        ("## Key shipping files\n- `src/shipping/rates.py`\n", "whole project"),
        ("## What's working in shipping\n- `src/shipping/rates.py`\n", "way to work"),
        ("## Internal packages\n- `src/shipping/` has `LabelPrinter`.\n", "whole project"),
        ("## Documentation\n", "whole project"),
        ("## Regression testing\n", "before any test"),
        ("## Testing\n- Never push a guess.\n", "before any test"),
        ("## Adding a feature\n1. Look at `src/shipping/rates.py`.\n", "nothing ties it"),
        ("## Helpers (`src/core/`)\n", "nothing ties it"),
        (
            "## Gotchas\n" + "- In Python, a `dict` argument is shared between calls of a function.\n" * 40,
            "nothing ties",
        ),
        ("## Code style\n", "nothing ties it"),
        ("## Testing\n- Write the failing test first.\n", "before any test"),
        ("## Testing\n- The slow ones need `make soak`.\n", "only copy of a command"),
        ("## Shipping\n```sh\n" + "make labels-for-every-carrier-we-use\n" * 8 + "```\n", "is commands"),
        ("## Everything in `src/`\n", "nothing ties it"),
        ('## Shipping\n- Keep the queue.\n<!-- mnemo:forbid-command "lprm" -->\n', "guards a command"),
    ],
)
def test_what_is_needed_before_a_file_is_opened_stays(shop, section, why):
    proposal = proposed(shop, section + FILLER[: len(FILLER) // 2])  # too short to be taken apart
    assert not proposal.moves and why in proposal.stays[-1].why
    assert proposal.after_bytes == proposal.before_bytes


def test_subsections_go_with_their_parent_but_its_commands_stay(shop):
    text = f"## Frontend\n\n{FILLER}\n### Naming\n\n{FILLER}\n### Commands\n\n- `npm start`\n"
    text += f"\n## Shipping\n\n### Labels\n\n{FILLER}\n### Returns\n\n{FILLER}"
    proposal = proposed(shop, text)
    assert [move.heading for move in proposal.moves] == ["Frontend", "Naming", "Shipping"]
    frontend, shipping, source = proposal.texts.values()
    assert frontend.endswith(f"## Frontend\n\n{FILLER}\n### Naming\n\n{FILLER}") and "### Returns" in shipping
    assert (
        "## Frontend\n\nFrontend; Naming: read `.claude/rules/frontend.md` when working on `web/**/*`.\n\n###" in source
    )


def test_a_long_section_keeps_its_commands_and_duties(shop):
    proposal = proposed(
        shop, f"## Testing\n\n- Write the failing test first.\n{FILLER * 2}- The slow ones: `make soak`\n"
    )
    rule, source = proposal.texts.values()
    assert rule.endswith(f"## Testing\n\n{FILLER * 2}") and "failing test" in source and "make soak" in source


def test_advice_to_use_a_helper_goes_to_its_callers(shop):
    users = dict.fromkeys(("src/api/orders.py", "src/api/users.py"), "utc_moment()\n")
    text = f"## Clock (`src/core/`)\n- Always use `utc_moment` for the time.\n{FILLER}"
    shop({"CLAUDE.md": OPENING + text, "src/core/clock.py": "def utc_moment(): ...\n", **users})
    assert [move.paths for move in propose(find_project(), "CLAUDE.md").moves] == [("src/core/**", "src/api/**")]


def test_a_layer_that_every_app_has_gets_one_glob(shop):
    apps = {f"apps/{app}/{name}.py": "pass\n" for app in "abcde" for name in ("filters", "views", "urls")}
    shop({"CLAUDE.md": f"{OPENING}## Filtering\n- They are in `<app>/filters.py`.\n{FILLER}", **apps})
    assert [move.paths for move in propose(find_project(), "CLAUDE.md").moves] == [("filters.py",)]


@pytest.mark.parametrize(
    ("heading", "fence", "paths"),
    [
        ("Return early", "python", [("*.py",)]),
        ("Documentation", "python", [("*.py",)]),
        ("Return early", "json", []),
        ("Using the Python SDK", "python", []),
        ("Architecture", "python", []),
    ],
)
def test_a_lesson_shown_in_code_goes_to_that_language(shop, heading, fence, paths):
    sample = f"```{fence}\n" + "if not items:\n    return None\n" * 20 + "```\n"
    assert [move.paths for move in proposed(shop, f"## {heading}\n\n{sample}").moves] == paths


@pytest.mark.parametrize("parent", ["Engineering principles", "Workflow"])
def test_a_general_heading_lends_its_subsections_no_scope(shop, parent):
    shop({".github/workflows/ci.yml": "on: push\n"})
    example = "- `LabelPrinter` in `src/shipping/labels.py` has `queue_label`.\n" * (parent != "Workflow")
    assert not proposed(shop, f"## {parent}\n\n### One job each\n\n{example}{FILLER}").moves


def test_a_language_that_is_most_of_the_repository_is_no_scope(shop):
    shop({f"src/core/part{number}.py": "pass\n" for number in range(6)})
    assert not proposed(shop, f"## Python style\n{FILLER}").moves


def test_a_subsection_that_calls_helpers_from_elsewhere_goes_with_its_heading(shop):
    helpers = "- Call `post_entry`, `queue_label` and `round_half` of `InvoiceSigner` and `LabelPrinter`.\n"
    text = f"## Migrations\n\n### Structure\n\n- As in `db/migrations/001.sql`.\n\n### Task rules\n\n{helpers}{FILLER}"
    assert [(move.heading, move.paths) for move in proposed(shop, text).moves] == [
        ("Migrations", ("db/migrations/**",))
    ]


@pytest.mark.parametrize(("heading", "paths"), [("Runtime guidelines", [("src/**/*",)]), ("Runtime architecture", [])])
def test_rules_for_the_main_package_go_to_it_but_a_tour_of_it_stays(shop, heading, paths):
    parts = [f"src/part{number}/main.py" for number in range(9)]
    shop(dict.fromkeys([*parts, *(f"docs/page{number}.md" for number in range(60))], "pass\n"))
    text = f"## {heading}\n" + "".join(f"- Keep `{part}` thin.\n" for part in parts)
    assert [move.paths for move in proposed(shop, text + FILLER).moves] == paths


def test_a_recipe_moves_with_all_its_steps(shop):
    steps = f"### Step 1\n\nCopy `src/shipping/rates.py`.\n\n### Environment\n\n{FILLER}"
    assert [move.heading for move in proposed(shop, f"## Adding a carrier\n\n{steps}").moves] == ["Adding a carrier"]


def test_the_layout_of_one_part_goes_with_that_part(shop):
    proposal = proposed(shop, f"## Frontend\n\n### Directory structure\n\n{FILLER}\n### Naming\n\n{FILLER}")
    assert [move.heading for move in proposal.moves] == ["Frontend"]


@pytest.mark.parametrize(
    ("heading", "opening", "paths"),
    [
        ("Notes", "When writing tests,", ("tests/**/*",)),
        ("Notes", "**Frontend:**", ("web/**/*",)),
        ("Project structure", "`src/billing/`:", ("src/billing/**",)),
    ],
)
def test_a_long_bullet_that_opens_with_its_subject_moves_alone(shop, heading, opening, paths):
    proposal = proposed(shop, f"## {heading}\n\n- {opening}{' keep it short and plain.' * 20}\n{FILLER}")
    assert [(move.paths, move.last_line - move.line) for move in proposal.moves] == [(paths, 0)]
    assert list(proposal.texts.values())[-1].endswith(FILLER)


def test_one_side_of_a_subject_is_not_taken_from_it(shop):
    assert not proposed(shop, f"## Refund windows\n\n- **Frontend:**{' keep it short and plain.' * 20}\n{FILLER}").moves


def test_sections_that_share_a_rule_file_share_a_pointer(shop):
    text = f"## Frontend\n\n{FILLER}\n## Principles\n\n{FILLER}\n## React\n\n- Keep props flat.\n"
    proposal = proposed(shop, text + "\n## Misc\n\n### Vue\n\n- None of it.\n")
    source = list(proposal.texts.values())[-1]
    assert [move.heading for move in proposal.moves] == ["Frontend", "React", "Misc"]
    assert source.count(".claude/rules/") == 1 and "Frontend; React; Misc: read" in source and source.endswith(FILLER)
    assert all(move.bytes_saved > 0 for move in proposal.moves)


def test_a_section_too_short_for_a_pointer_stays(shop):
    assert not proposed(shop, "## Shipping\n\n- Weights are in grams.\n").moves


@pytest.mark.parametrize(
    ("opening", "closing"),
    [
        ("<!-- mnemo:saved:begin -->", "<!-- mnemo:saved:end -->"),
        ("<!-- BEGIN GENERATED v2 -->", "<!-- END GENERATED -->"),
        ("<tool-notes>", "</tool-notes>"),
    ],
)
def test_a_marked_block_stays_whole(shop, opening, closing):
    block = f"{opening}\n## Frontend\n\n{FILLER}{closing}\n"
    proposal = proposed(shop, f"## Shipping\n\n{FILLER}\n{block}")
    assert [move.heading for move in proposal.moves] == ["Shipping"]
    assert list(proposal.texts.values())[-1].endswith(block)


def test_only_real_headings_start_sections():
    text = "---\na: 1\n---\nOne\n===\n```\n# code\n```\n<!--\n# note\n-->\n- item\n  # inside\n---\n\n"
    text += "text\n\n---\n## Two ##\n"
    assert [(each.title, each.level) for each in Outline(text).headings] == [("One", 1), ("Two", 2)]


def test_the_numbered_steps_of_a_procedure_are_not_taken_apart(shop):
    steps = f"### 1. Shipping\n{FILLER}\n### 2. Announce it\n{FILLER}\n### 3. Migrations\n{FILLER}"
    assert proposed(shop, f"## Adding a carrier\n\n{steps}").moves == []
    steps = f"### 1. Labels\n{FILLER}\n### 2. Commit\n{FILLER}"
    assert proposed(shop, f"## Adding to `src/shipping/`\n\n{steps}").moves == []


def test_a_shared_rule_file_is_not_named_after_a_source_root(shop):
    shop({f"desktop/src/{name}.rs": "fn main() {}\n" for name in ("main", "tray")})
    text = f"## Tray (`desktop/src/`)\n{FILLER}\n## Windows (`desktop/src/`)\n{FILLER}"
    assert [move.file for move in proposed(shop, text).moves] == [".claude/rules/tray.md"] * 2


def test_a_pointer_has_whole_titles_and_the_widest_glob_first(shop):
    titles = ('"Provided" widgets of the frontend', "Forms and their fields in React", "Server-rendered views in Vue")
    text = "".join(f"## {title}\n- See `src/api/orders.py`.\n{FILLER}\n" for title in titles)
    source = list(proposed(shop, text).texts.values())[-1]
    assert "Provided widgets of the frontend; Forms and their fields in React etc: read" in source
    assert "when working on `web/**/*`, `src/api/**`." in source


def test_an_imported_rule_gets_the_globs_that_its_author_wrote(shop, run):
    shop({".cursor/rules/ui.mdc": f"---\nglobs: src/api/**,gone/**\nalwaysApply: true\n---\n# Frontend\n{FILLER}"})
    run("import", ".cursor/rules")
    assert [move.paths for move in propose(find_project(), ".claude/rules/ui.md").moves] == [("src/api/**",)]
