import huggingface_hub
import pytest

from mnemo.config import load_config
from mnemo.errors import UnavailableError
from mnemo.search import model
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
