import huggingface_hub
import pytest

from mnemo.config import load_config
from mnemo.errors import UnavailableError
from mnemo.search import model
from mnemo.search.embedder import Embedder
from tests.support.world import write_files


@pytest.mark.parametrize("failing", [model.POOLING, "onnx/model_quantized.onnx"])
def test_a_download_that_breaks_off_is_not_taken_for_a_file_that_the_model_lacks(world, monkeypatch, failing):
    def download(name, file, local_dir):
        if file == failing:
            raise ConnectionResetError("the line dropped")
        write_files(local_dir, {file: "content"})

    monkeypatch.setattr(huggingface_hub, "hf_hub_download", download)
    with pytest.raises(UnavailableError, match="the line dropped"):
        model.ensure_model(load_config())
    assert not model.is_ready(load_config())


def test_the_side_files_of_macos_are_no_model(tmp_path):
    write_files(tmp_path, {"tokenizer.json": "{}", "._mine.onnx": "", "mine.onnx": ""})
    assert model.network_file(tmp_path).name == "mine.onnx"


class Multilingual(Embedder):
    """Splits words as a multilingual model that tells letter cases apart does, and has no network."""

    def __init__(self):
        self._query_prefix = ""

    def _pieces(self, text):
        split = {"Rechnungsnummern": ["Rechnung", "s", "nummer", "n"], "qwrtzp": ["q", "wr", "tz", "p"]}
        return split.get(text, text.split())


def test_a_compound_is_no_gibberish_to_a_multilingual_model():
    assert not Multilingual().is_gibberish("Rechnungsnummern")
    assert Multilingual().is_gibberish("qwrtzp")


def test_a_word_keeps_its_emphasis_as_it_was_typed():
    assert Multilingual()._token_weights("unsere Daten?", {"daten": 0.9})["Daten"] == 0.9
