import re

import yaml

import mnemo
from mnemo.changes.executor import Change
from mnemo.config import load_config
from mnemo.vault.bases import plan_memories_base
from tests.support.world import note_of, properties_of


def add_base(root):
    return Change("init", "Base", "shop").apply(lambda plan: plan_memories_base(plan, root, load_config()), root)


def test_the_tables_use_the_properties_that_a_saved_note_has(world, repo):
    root = world.make_vault(properties={"kind": "memory kind", "date": "created"})
    saved = properties_of(note_of(mnemo.save("The shop opens at nine", kind="fact")))
    text = add_base(root).read_text()
    base = yaml.safe_load(text)

    groups = [(view["type"], view["groupBy"]["property"]) for view in base["views"]]
    assert groups == [("table", "note.memory kind"), ("table", "formula.age")]
    expressions = " ".join([*base["filters"]["and"], *base["formulas"].values()])
    assert set(re.findall(r'note\["(.*?)"\]', expressions)) == {"memory kind", "created"}
    assert set(re.findall(r"note\.(.*)", text)) - set(saved) == {"reviewed"}
    assert set(re.findall(r"formula\.(\w+)", text)) == set(base["formulas"])


def test_the_users_own_file_is_kept(world):
    assert add_base(world.make_vault({"Memories.base": "views: []\n"})).read_text() == "views: []\n"
