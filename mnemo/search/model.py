"""Where the sentence model is, and how it gets there. Nothing here loads it."""

import os
import re
from importlib.util import find_spec
from pathlib import Path

from mnemo import state
from mnemo.config import Config
from mnemo.errors import MnemoError, UnavailableError, describe, missing_extra
from mnemo.search import packages

# In order of preference: the quantised form is a quarter of the size, and about as good.
_NETWORKS = ("onnx/model_quantized.onnx", "model_quantized.onnx", "onnx/model.onnx", "model.onnx")
TOKENIZER = "tokenizer.json"
POOLING = "1_Pooling/config.json"
_NOT_OFFERED = (403, 404)  # some mirrors refuse what they do not hold
_INSTALLING = "the packages that run the sentence model are being installed, and it is used as soon as they are"


def model_folder(config: Config) -> Path:
    name: str = os.path.expanduser(config["semantic.model"])
    return state.home() / "models" / name.replace("/", "--") if _is_hub_name(name) else state.home() / name


def network_file(folder: Path) -> Path | None:
    """None unless the folder holds a whole model."""
    if not (folder / TOKENIZER).is_file():
        return None
    candidates = (*(folder / name for name in _NETWORKS), *sorted(folder.glob("[!.]*.onnx")))
    return next((path for path in candidates if path.is_file()), None)


def is_fetched(config: Config) -> bool:
    return network_file(model_folder(config)) is not None


def is_ready(config: Config) -> bool:
    return is_fetched(config) and packages.are_here()


def how_to_get(config: Config) -> str:
    """What stands in the way of a model that is not ready, and the remedy."""
    if not (packages.are_here() or packages.can_add()):
        then = "" if is_fetched(config) else "; then run `mnemo index --semantic`"
        return f"{missing_extra(packages.EXTRA, 'search by meaning')}{then}"
    if is_fetched(config):
        return packages.failure() if packages.have_failed() else _INSTALLING
    return f"to search by meaning too, run `mnemo index --semantic`, which fetches {config['semantic.model']}"


def ensure_model(config: Config) -> None:
    """Download the model if need be. The hub's client shows the progress."""
    if not packages.are_here() or not find_spec("huggingface_hub"):
        raise missing_extra(packages.EXTRA, "search by meaning")
    name, folder = config["semantic.model"], model_folder(config)
    if network_file(folder):
        return
    if not _is_hub_name(name):
        raise MnemoError(
            f"`semantic.model`: {folder} needs {TOKENIZER} and model.onnx; or give a hub name, owner/model"
        )
    state.private_dir(folder)
    if _download(name, TOKENIZER, folder):
        _download(name, POOLING, folder)  # most models do without it
        if any(_download(name, network, folder) for network in _NETWORKS):
            return
    raise _cannot_download(name, f"found no ONNX form with a {TOKENIZER}")


def _is_hub_name(name: str) -> bool:
    return bool(re.fullmatch(r"\w[\w.-]*/\w[\w.-]*", name)) and not (state.home() / name).is_dir()


def _download(name: str, file: str, folder: Path) -> bool:
    """False if the hub does not offer it. Any other failure stops all, or a model could pass for whole without it."""
    from huggingface_hub import hf_hub_download

    try:
        hf_hub_download(name, file, local_dir=folder)
    except Exception as error:  # the client's errors have no common base across its HTTP libraries
        responses = (getattr(each, "response", None) for each in (error, error.__cause__))
        if any(getattr(response, "status_code", None) in _NOT_OFFERED for response in responses):
            return False
        raise _cannot_download(name, describe(error)[:160]) from None
    return True


def _cannot_download(name: str, cause: str) -> UnavailableError:
    return UnavailableError(
        f"cannot download {name} ({cause}); check the network and `semantic.model`, or name a folder"
    )
