import json
import shutil

import pytest

import mnemo
from mnemo.cascade.save import Saver
from mnemo.search.embedder import Embedder
from mnemo.search.filters import Filters
from mnemo.search.vectors import vectors_for
from mnemo.workspace import Workspace
from tests.support.model import download_model, sentence_model
from tests.support.world import CHECKOUT, write_files

NOTES = {
    "a.md": "The nightly backup job copies every database to cold storage at 2 am.",
    "b.md": "Invoices are numbered per legal entity. #billing",
    "c.md": "Error E4012 means that the token has lapsed.",
    "d.md": "Error E4021 means that the token has the wrong audience.",
}


@pytest.fixture
def vault(world):
    return world.make_vault(NOTES, semantic={"model": str(sentence_model())})


def paths(query, **filters):
    return [hit.entry.path for hit in Workspace().searcher().recall(query, Filters(**filters)).hits]


def test_index_semantic_downloads_the_model(tmp_path):
    assert (download_model(tmp_path) / "onnx/model_quantized.onnx").stat().st_size > 10**7


def test_save_and_recall_never_download(world):
    mnemo.save("Backups run at noon", kind="fact", deep=True)
    assert world.json("recall", "backups")["mode"] == "keyword"
    assert not (world.mnemo_home / "models").exists()


def test_meaning_identifiers_and_noise(world, vault):
    answer = world.json("recall", "when is our data archived?")
    assert (answer["mode"], answer["results"][0]["path"]) == ("hybrid", "a.md")
    assert world.json("recall", "when is our data archived?", "--keyword") == {
        "mode": "keyword",
        "results": [],
        "warnings": [],
    }
    assert paths("E4021")[0] == "d.md"
    assert paths("how do penguins keep their chicks warm") == paths("xqzvk jjwpt") == []
    assert paths("how do we count our bills", tags=["billing"]) == ["b.md"]


def test_a_question_that_nothing_answers_gets_only_weak_results(world, vault):
    unsaved, answerable = "how is the password database hashed?", "how often are the databases copied?"
    best = world.json("recall", answerable)["results"][0]
    assert (best["path"], best["weak"]) == ("a.md", False)
    assert {each["weak"] for each in world.json("recall", unsaved)["results"]} == {True}
    assert world.run("recall", unsaved).stdout.startswith("Nothing really answers")
    assert "weak" not in world.run("recall", answerable, "--limit=1").stdout


def test_a_question_in_another_language_is_no_gibberish(vault):
    write_files(vault, {"de.md": "Rechnungsnummern vergibt die Buchhaltung fortlaufend je Gesellschaft."})
    assert paths("Wer bestimmt unsere Rechnungsnummer eigentlich")[0] == "de.md"
    assert paths("Rechnung Buchhalter")[0] == "de.md"


def test_a_script_that_the_model_cannot_read_goes_by_words(world, vault):
    notes = {"th1.md": "ระบบสำรองข้อมูลทำงานทุกคืน", "th2.md": "แมวชอบกินปลา", "ru1.md": "Кошка любит рыбу и сметану."}
    write_files(vault, {**notes, "ru2.md": "Ночные сборки ломаются из-за тёплого кэша."})
    assert paths("ระบบ") == ["th1.md"]
    assert paths("почему ломается ночная сборка") == ["ru2.md"]
    guesses = world.json("recall", "когда приходит поезд из Казани")["results"]
    assert all(each["weak"] for each in guesses)


def test_a_canvas_is_found_by_meaning_and_takes_no_links(world, vault):
    card = {"id": "1", "type": "text", "text": "The office cat is allergic to salmon."}
    write_files(vault, {"Board.canvas": json.dumps({"nodes": [card], "edges": []})})
    assert paths("which fish makes the pet ill")[0] == "Board.canvas"
    assert "canvas" in world.run("connect", "Board.canvas", "--add", "a.md", code=2).stderr
    assert json.loads((vault / "Board.canvas").read_text())["nodes"] == [card]


def test_a_long_note_is_found_by_its_end_and_only_changed_chunks_are_embedded_again(vault, monkeypatch):
    paragraphs = [
        f"Meeting {number} covered quarterly budget item {number} at some length. " * 4 for number in range(40)
    ]
    write_files(vault, {"long.md": "\n\n".join([*paragraphs, "The office cat is allergic to salmon. " * 8])})
    assert paths("which fish makes the pet ill")[0] == "long.md"

    embedded, embed = [], Embedder.texts
    monkeypatch.setattr(Embedder, "texts", lambda self, texts: embedded.extend(texts) or embed(self, texts))
    (vault / "long.md").write_text("A new first line.\n\n" + (vault / "long.md").read_text())
    index = Workspace().index()
    index.rebuild()
    vectors_for(index).update(index)
    assert 1 <= len(embedded) <= 3


def test_a_damaged_vector_cache_or_model_is_survived(world, vault):
    world.run("index", "--semantic")
    next(world.mnemo_home.glob("index/*.vectors")).write_text("junk")
    assert world.json("recall", "when is our data archived?")["results"][0]["path"] == "a.md"

    broken = write_files(world.base / "broken", {"model.onnx": "junk"})
    shutil.copy(sentence_model() / "tokenizer.json", broken)
    world.make_vault(semantic={"model": str(broken)})
    answer = world.json("recall", "invoices")
    assert (answer["mode"], answer["results"][0]["path"]) == ("keyword", "b.md")
    assert "cannot load the model" in answer["warnings"][0]


def test_paraphrased_questions_find_their_memory(world):
    def lines(name):
        return [json.loads(line) for line in (CHECKOUT / name).read_text(encoding="utf-8").splitlines()]

    examples = enumerate(lines("tests/classify/held-out.jsonl"), 1)
    world.make_vault(semantic={"model": str(sentence_model())})
    saver = Saver(Workspace())
    ids = {
        number: saver.save(each["text"], {"kind": "fact"}).id for number, each in examples if each["route"] != "noop"
    }
    world.run("index", "--semantic")
    searcher = Workspace().searcher()
    questions = lines("scripts/measuring/recall_data/paraphrases.jsonl")
    found = [ids[q["line"]] in [hit.entry.id for hit in searcher.recall(q["query"], limit=5).hits] for q in questions]
    assert sum(found) / len(found) >= 0.85
