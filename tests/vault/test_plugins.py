"""Canvases, plugins' notes, and vaults that are set up in another way."""

import json

import pytest

import mnemo
from mnemo.config import load_config
from mnemo.markdown.plugins import COMMENT_CLOSER, without_data
from mnemo.markdown.sections import add_to_list, append_to_section, section
from mnemo.search.refs import find_note
from mnemo.search.show import show
from mnemo.vault.appending import add_event, add_link_lines
from mnemo.vault.history import AMENDED, Event, read_history
from mnemo.vault.note import parse_note
from mnemo.vault.settings import read_settings
from mnemo.workspace import Workspace
from tests.support.world import note_of, snapshot, write_files

SETTINGS = '%% kanban:settings\n```\n{"kanban-plugin":"board","list-collapse":[false]}\n```\n%%'
LANES = "---\nkanban-plugin: board\n---\n\n## Doing\n\n- [ ] [[Paint]] the walrus\n\n"
ARCHIVE = "***\n\n## Archive\n\n- [x] [[A]]\n- [x] [[B]]\n\n"
TOP = (
    "---\nexcalidraw-plugin: parsed\n---\n"
    "==⚠  Switch to EXCALIDRAW VIEW in the MORE OPTIONS menu of this document. ⚠== You can decompress Drawing data\n\n"
)
ELEMENTS = "Text Elements\nThe walrus gateway ^k3Jd9sLq\n\n- [[Paint]] ^Zx81mmQp\n\n"
DRAWINGS = [
    f"# Excalidraw Data\n\n## {ELEMENTS}## Element Links\nk3Jd9sLq: [[Paint]]\n\n"
    "%%\n## Drawing\n```compressed-json\nN4KAkARALgngDgUw\n\nstrokeColor\n```\n%%",
    f'%%\n# Excalidraw Data\n## {ELEMENTS}## Drawing\n```json\n{{"strokeColor": "k3Jd9sLq"}}\n```\n%%',
    f'# {ELEMENTS}%%\n# Drawing\n```json\n{{"strokeColor": "k3Jd9sLq"}}\n```\n%%\n',
]
CANVAS = json.dumps(
    {
        "nodes": [
            {"id": "feedbeef", "type": "text", "text": "The walrus\nneeds [[Paint]]"},
            {"id": "2", "type": "group", "label": "Harbour"},
            {"id": "3", "type": "link", "url": "https://example.com/lighthouse"},
            {"id": "4", "type": "file", "file": "Secret/Layoffs.md"},
        ],
        "edges": [{"id": "5", "fromNode": "2", "toNode": "3", "label": "ferries \ud800"}],
    }
)


def hits(query, *, for_agent=False):
    return Workspace().searcher(for_agent=for_agent).recall(query, keyword_only=True).hits


def found(query, **options):
    return [hit.entry.path for hit in hits(query, **options)]


def test_a_canvas_is_found_by_its_name_and_by_all_that_it_says(world):
    settings = {".obsidian/templates.json": '{"folder": "Forms"}', "Forms/Plan.canvas": CANVAS}
    world.make_vault({"Roadmap.canvas": CANVAS, "Broken.canvas": "{", **settings})
    for query in ("roadmap", "walrus", "harbour", "lighthouse", "ferries"):
        assert found(query) == ["Roadmap.canvas"]
    assert (found("broken"), found("feedbeef fromNode")) == (["Broken.canvas"], [])
    assert world.json("show", "Roadmap")["text"].startswith("The walrus\nneeds [[Paint]]")


def test_a_canvas_keeps_private_things_from_an_agent(world):
    files = {"Roadmap.canvas": CANVAS, "Secret/Plan.canvas": CANVAS, "Secret/Layoffs.md": "", "Secret/Paint.md": ""}
    world.make_vault(files, recall={"exclude": ["Secret/"]})
    searcher = Workspace().searcher(for_agent=True)
    [hit] = hits("walrus", for_agent=True)
    shown = hit.snippet + show(searcher, find_note(searcher, "Roadmap.canvas")).text
    assert "Layoffs" not in shown
    assert "Paint" not in shown


def test_a_canvas_is_never_written_in(world):
    root = world.make_vault({"Roadmap.canvas": CANVAS.replace("Secret/Layoffs", "Atom — The walrus needs paint")})
    note = note_of(mnemo.save("The walrus needs paint", kind="fact", links=["Roadmap.canvas"]))
    before = (root / "Roadmap.canvas").read_bytes()
    assert "is a canvas" in world.run("weight", "Roadmap.canvas", "0.2", code=2).stderr
    next(root.glob("MOC*")).unlink()
    note.write_text(note.read_text().replace("## Links", "See"))
    world.run("health", "--fix")
    assert (root / "Roadmap.canvas").read_bytes() == before
    assert note.read_text().count("[[Roadmap.canvas]]") == 1


@pytest.mark.parametrize("data", DRAWINGS)
def test_of_a_drawing_only_the_text_is_searched(world, data):
    world.make_vault({"Sketch.md": f"{TOP}On the back\n\n{data}"})
    [hit] = hits("walrus")
    assert hit.snippet == "On the back The walrus gateway"
    assert found("strokeColor k3Jd9sLq Zx81mmQp N4KAkARALgngDgUw decompress switch parsed elements") == []


@pytest.mark.parametrize(
    "data",
    [
        SETTINGS.replace("board", "narwhal"),
        "```dataview\nLIST FROM narwhal\n```",
        "> ~~~dataviewjs\n> dv.pages('narwhal')\n> ~~~",
        "```base\nfilters: narwhal\n```",
        "```tasks\npath includes narwhal\n```",
        "![](data:image/png;base64,AAAA/narwhal+AAA=)",
        "$$\n\\narwhal{x}\n$$",
        "So $\\narwhal_i$ holds.",
    ],
)
def test_data_is_no_prose(world, data):
    world.make_vault({"a.md": f"walrus\n\n{data}\n\nzebra\n"})
    assert (found("narwhal"), found("walrus"), found("zebra")) == ([], ["a.md"], ["a.md"])


@pytest.mark.parametrize(
    "text",
    [
        "```bash\necho $narwhal$\n```",
        "```json\nnarwhal\n```",
        "````md\n```dataview\nnarwhal\n```\n````",
        "Set $HOME/narwhal:$PATH, for $5",
    ],
)
def test_code_and_dollars_are_searched(world, text):
    world.make_vault({"a.md": text})
    assert found("narwhal") == ["a.md"]


@pytest.mark.parametrize("text", ["Put $HOME/narwhal$ before $PATH", "%%timeit hides the narwhal output", SETTINGS])
def test_a_saved_text_is_kept_and_searched_whole(world, text):
    text = text.replace("board", "narwhal")
    receipt = mnemo.save(text, kind="fact")
    [hit] = [hit for hit in hits("narwhal") if hit.entry.role == "note"]
    index = Workspace().index()
    assert index.text(index.entry(hit.entry.path)) == text
    written = note_of(receipt).read_text()
    assert written[written.rindex(text) : written.index("\n## Links\n")].count("%%") % 2 == 0


@pytest.mark.parametrize(
    "quoted", ["<!-- do not edit below this line -->", "%% kanban:settings", "%%time", "$$", "## History"]
)
@pytest.mark.parametrize("is_closed", [True, False])  # an earlier release left a comment open
def test_history_and_links_stay_out_of_a_saved_text(world, quoted, is_closed):
    text = f"The generator keeps all above\n{quoted}\nand rewrites the rest"
    path, config = note_of(mnemo.save(text, kind="fact", title="Generator")), load_config()
    if not is_closed:
        path.write_text(path.read_text().replace(f"{COMMENT_CLOSER}\n", ""))
    world.run("validate", "Generator")
    written = add_event(path.read_text(), Event("2026-01-02", AMENDED, "It costs $$ a night"), config)
    written = add_link_lines(written, "- [[N]]", config)
    note = parse_note(path.name, written, config)
    assert (note.text, note.amendments) == (text, ["It costs $$ a night"])
    assert (note.links_block.count("[["), len(read_history(written))) == (2, 2)


def test_a_merge_keeps_the_mathematics_of_a_persons_notes(world):
    text = "The drag on the ferry hull in calm water grows with speed as $k v^2$ by our measurements."
    root = world.make_vault({"Drag.md": text, "Hull.md": text})
    for name in ("Drag", "Hull"):
        world.run("weight", name, "0.1")
    world.run("consolidate", "--yes")
    [merged] = root.glob("Atom*")
    assert f"\n{text}\n" in merged.read_text()


def test_forget_names_a_note_that_quotes_a_formula(world):
    text = "The drag on the ferry hull grows as $c v^3$ by our measurements."
    root = world.make_vault()
    mnemo.save(text, kind="fact", title="Drag")
    write_files(root, {"Diary.md": f"Monday\n\n{text}\n\nTuesday"})
    assert "Diary.md, which quotes it" in world.run("forget", "Drag", "--yes").stdout


def test_dollar_signs_hide_no_card_and_give_away_no_private_name(world):
    cards = [{"type": "text", "text": text} for text in ("$$ cheap", "The walrus, see [[Layoffs]]", "$$ dear")]
    files = {"Lunch.canvas": json.dumps({"nodes": cards}), "Menu.md": "Cafe $$ with [[Layoffs]], bistro $$"}
    world.make_vault({**files, "Layoffs.md": "---\nprivate: true\n---\nSoon"})
    assert found("walrus") == ["Lunch.canvas"]
    searcher = Workspace().searcher(for_agent=True)
    for name in files:
        assert "[private]" in show(searcher, find_note(searcher, name)).text


@pytest.mark.parametrize("mark", "`~")
def test_a_long_run_of_fence_marks_is_read_once(mark):
    text = f"a {mark * 2_000_000} b"  # this would take hours if each mark started the search again
    assert without_data(text, is_drawing=False) == text


LIST = "- [[A]]\n- [[B]]\n"


@pytest.mark.parametrize(
    "block",
    [
        f"%%\n{LIST}%%\n",
        f"Old: %%\n\n{LIST}%%\n",
        f"<!--\n{LIST}-->\n",
        f"```\n{LIST}```\n",
        f"$$\n{LIST}$$\n",
        f"%% Begin Waypoint %%\n{LIST}\n%% End Waypoint %%\n",
        f"%% Zoottelkeeper: Beginning of the autogenerated index file list  %%\n{LIST}"
        "%% Zoottelkeeper: End of the autogenerated index file list  %%\n",
        f"%% Hub MOCs: Don’t edit below  %%\n{LIST}%% Hub MOCs: Don’t edit above  %%\n",
        f"<!-- START doctoc -->\n{LIST}<!-- END doctoc -->\n",
    ],
)
def test_nothing_is_inserted_in_a_hidden_or_generated_block(block):
    assert add_to_list(f"- [[C]]\n\n{block}", "[[N]]", skip_section="## Links") == f"- [[C]]\n- [[N]]\n\n{block}"
    assert add_to_list(block, "[[N]]", skip_section="## Links") == f"{block}\n- [[N]]\n"
    block = block.replace(LIST, f"## Links\n{LIST}")
    linked = append_to_section(block, "## Links", "- [[N]]")
    assert linked == f"{block}\n## Links\n- [[N]]\n"
    assert section(linked, "## Links") == "- [[N]]\n"


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("- [[A]]\n- [[B]] %%\n- [[C]]\n%%\n", "- [[A]]\n- [[N]]\n- [[B]] %%\n- [[C]]\n%%\n"),
        ("- [[A]] %% why %%\n", "- [[A]] %% why %%\n- [[N]]\n"),
        ("x %% 2\n\n- [[A]]\n\ny %% 3\n", "x %% 2\n\n- [[A]]\n- [[N]]\n\ny %% 3\n"),
        ("`%%`\n- [[A]]\n", "`%%`\n- [[A]]\n- [[N]]\n"),
        ("%% old\n- [[A]]\n", "%% old\n- [[A]]\nclosed by mnemo %%\n\n- [[N]]\n"),
    ],
)
def test_a_list_beside_a_comment(before, after):
    assert add_to_list(before, "[[N]]", skip_section="## Links") == after


@pytest.mark.parametrize(
    ("top", "tail"),
    [
        (LANES, SETTINGS),
        (LANES, ARCHIVE + SETTINGS),
        ("Text\n\n", "%% Footer: Please don't edit anything below this line %%\n\n- [[A]]\n- [[B]]"),
        *((TOP, data) for data in DRAWINGS),
    ],
)
def test_a_plugins_part_stays_last(top, tail):
    text = add_to_list(top + tail, "[[N]]", skip_section="## Links")
    for heading, line in (("## History", "- one"), ("## Links", "- two"), ("## History", "- three")):
        text = append_to_section(text, heading, line, before="## History")
    assert text.endswith(f"- [[N]]\n\n## Links\n- two\n\n## History\n- one\n- three\n\n{tail.rstrip()}\n")
    assert section(text, "## History") == "- one\n- three\n\n"


def test_a_save_and_its_undo_leave_a_board_whole(world):
    root = world.make_vault({"Board.md": LANES + ARCHIVE + SETTINGS})
    before = snapshot(root)["Board.md"]
    world.run("save", "The walrus is grey", "--kind", "fact", "--moc", "Board")
    assert "walrus\n- [[Atom — The walrus is grey]]\n\n***" in (root / "Board.md").read_text()
    world.run("undo")
    assert snapshot(root)["Board.md"].rstrip() == before


@pytest.mark.parametrize("folder", [".obsidian-work", ".config-phone"])
def test_the_only_config_folder_has_the_settings(tmp_path, folder):
    app = '{"newFileLocation": "folder", "newFileFolderPath": "%s"}'
    write_files(tmp_path, {f"{folder}/app.json": app % "Inbox", ".git/config": "", ".obsidian.vimrc": ""})
    assert read_settings(tmp_path).new_note_folder == "Inbox"
    write_files(tmp_path, {".obsidian/app.json": app % "Usual"})
    assert read_settings(tmp_path).new_note_folder == "Usual"


def test_a_moc_that_is_not_downloaded_is_not_made_again(world):
    root = world.make_vault({"Maps/.MOC — shop.md.icloud": "plist", "Home.md": "[[MOC — shop]]"})
    receipt = mnemo.save("The walrus is grey", kind="fact", project="shop")
    assert "not downloaded" in str(receipt.warnings)
    assert "[[MOC — shop]]" in note_of(receipt).read_text()
    assert [each["path"] for each in world.json("health", "--fix")["findings"]] == ["Home.md"]  # an orphan
    world.run("compile")
    assert not list(root.rglob("MOC*"))
    (root / "Maps/.MOC — shop.md.icloud").rename(root / "Maps/MOC — shop.md")
    world.run("health", "--fix")
    assert "[[Atom — The walrus is grey]]" in (root / "Maps/MOC — shop.md").read_text()


def test_a_note_that_is_not_downloaded_keeps_its_name(world):
    world.make_vault({".Atom — The walrus is grey.md.icloud": "plist"})
    assert note_of(mnemo.save("The walrus is grey", kind="fact")).name == "Atom — The walrus is grey (2).md"
