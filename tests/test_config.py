import json

import pytest

from mnemo.config import DEFAULTS, Config, load_config
from tests.support.world import CHECKOUT, write_files


def test_the_example_holds_the_defaults_and_no_unknown_key():
    example = Config(json.loads((CHECKOUT / "config.example.json").read_text(encoding="utf-8")))
    assert example.unknown_keys == []
    assert {key: example[key] for key in DEFAULTS} == DEFAULTS
    assert example.taxonomy == Config().taxonomy


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1252"])
def test_a_config_as_windows_saves_it(world, encoding):
    write_files(world.mnemo_home, {"config.json": '{\r\n"Links_Section": "Liens é"\r\n}'.encode(encoding)})
    assert load_config().links_section == "## Liens é"


@pytest.mark.parametrize(
    ("config", "named"),
    [
        ('{"vault": 3}', "`vault`"),
        ('{"cascade": {"obsidian": {"enabled": "yes"}}}', "`cascade.obsidian.enabled`"),
        ('{"cascade": {"obsidian": true}}', "`cascade.obsidian`"),
        ('{"review": {"staleDays": {"atom": "soon"}}}', "`review.staleDays.atom`"),
        ('{"taxonomy": {"atom": {"folder": "../out"}}}', "`taxonomy.atom.folder`"),
        ('{"taxonomy": {"atom": {"prefix": "a/b"}}}', "`taxonomy.atom.prefix`"),
        ('{"taxonomy_roles": {"fact": "zettel"}}', "`taxonomy_roles.fact`"),
        ('{"vault": "a",\n}', "line 2"),
        ("[]", "JSON object"),
    ],
)
def test_a_bad_config_names_its_fault(world, config, named):
    write_files(world.mnemo_home, {"config.json": config})
    error = world.run("save", "--kind", "fact", "x y", code=2).stderr
    assert named in error
    assert error.count("\n") == 1


def test_stale_days_as_a_number_or_by_type():
    assert Config({"review": {"staleDays": 7}}).stale_days("atom") == 7
    by_type = Config({"review": {"staleDays": {"default": 5, "atom": 9}}})
    assert [by_type.stale_days(name) for name in ("atom", "source", "area")] == [9, 180, 5]


def test_unknown_keys_are_kept_and_only_doctor_reports_them(world):
    world.configure({"_comment": "mine", "cascade": {"other": {"enabled": True}}})
    assert "_comment" not in world.run("save", "--kind", "fact", "x y").stderr
    world.run("init", "--yes")
    assert world.json("doctor")["unknown_keys"] == ["_comment", "cascade.other.enabled"]
