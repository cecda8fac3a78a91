"""Turn a text into a vector, with a sentence model in ONNX format from Hugging Face or from a folder."""

import hashlib
import math
import os
import threading
from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
from cachetools import LRUCache, cached

from pase_crawler.library.semantic import UnavailableError, check_installed
from pase_crawler.library.text import from_index, storable

MOST_CHARACTERS = 2000
_MOST_TOKENS = 256
_MODEL_FILES = ("onnx/model_quantized.onnx", "model_quantized.onnx", "onnx/model.onnx", "model.onnx")
_TOKENIZER_FILE = "tokenizer.json"
SPREAD = 24
"""Vectors are scaled to this root mean square, so a signed byte holds values of up to five times as much."""


class Embedder:
    """A loaded model. Threads may share one."""

    def __init__(self, name: str, model_file: Path, tokenizer_file: Path) -> None:
        # ONNX Runtime would send telemetry.
        os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")
        import onnxruntime
        from tokenizers import Tokenizer, Truncation

        onnxruntime.disable_telemetry_events()
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads, options.log_severity_level = 1, 4
        self._session = onnxruntime.InferenceSession(model_file, options, ["CPUExecutionProvider"])
        tokenizer = Tokenizer.from_file(tokenizer_file)
        tokenizer.truncation, tokenizer.padding = Truncation(_MOST_TOKENS), None
        self._tokenizer = tokenizer.compile()
        self.model = _with_checksum(name, model_file)

    def embed(self, text: str) -> bytes:
        """One text at a time, because an 8-bit model scales a batch as a whole, so that its texts affect each other."""
        tokens = np.array([self._tokenizer.encode(from_index(storable(text[:MOST_CHARACTERS]))).ids], np.int64)
        known = {"input_ids": tokens, "attention_mask": np.ones_like(tokens), "token_type_ids": np.zeros_like(tokens)}
        inputs = {each.name: known[each.name] for each in self._session.get_inputs()}
        mean = np.atleast_2d(self._session.run(None, inputs)[0][0]).mean(axis=0)
        scaled = mean * (SPREAD * math.sqrt(len(mean)) / np.linalg.norm(mean))
        return bytes(scaled.round().clip(-127, 127).astype(np.int8).tobytes())


def _with_checksum(name: str, model_file: Path) -> str:
    with model_file.open("rb") as file:
        return f"{name}@{hashlib.file_digest(file, 'sha256').hexdigest()[:12]}"


def name_of(model: str) -> str:
    return model.rpartition("@")[0]


def is_same_model(one: str, other: str) -> bool:
    """Whether the two have one checksum, wherever they were loaded from."""
    return one.rpartition("@")[2] == other.rpartition("@")[2]


def is_present(model: str) -> bool:
    """Whether the model's files are on this machine, with its checksum. This is much quicker than loading it."""
    try:
        name, model_file, _ = _locate(name_of(model))
        return _with_checksum(name, model_file) == model
    except OSError:
        return False


def load(name: str, *, on_download: Callable[[], object] | None = None) -> Embedder:
    """A model that is not on this machine is downloaded only if there is an `on_download`, which is called first."""
    check_installed()
    try:
        return _loaded(name)
    except FileNotFoundError:
        if Path(name).is_absolute() or _folder(name).is_dir():
            needs = f"{_TOKENIZER_FILE}, and model.onnx or onnx/model.onnx"
            raise UnavailableError(f"The folder {name} has no model: it needs {needs}.") from None
        if not on_download:
            raise UnavailableError(f"The model {name} is not on this machine; `pase ingest` downloads it.") from None
    _download(name, on_download)
    return _loaded(name)


@cached(LRUCache(2), condition=threading.Condition())
def _loaded(name: str) -> Embedder:
    name, model_file, tokenizer_file = _locate(name)
    try:
        (embedder := Embedder(name, model_file, tokenizer_file)).embed("A test.")
    except Exception as error:
        # ONNX Runtime's errors have no common class.
        raise UnavailableError(f"The model {name} cannot embed a text: {_cause(error)}.") from None
    return embedder


def _locate(name: str) -> tuple[str, Path, Path]:
    """The model's full name, its ONNX file and its tokenizer's file. Raises `FileNotFoundError`."""
    folder = _folder(name)
    name, get = (str(folder.resolve()), folder.joinpath) if folder.is_dir() else (name, partial(_downloaded, name))
    return name, _first_present(get, _MODEL_FILES), _first_present(get, [_TOKENIZER_FILE])


def _folder(name: str) -> Path:
    return Path(os.path.expanduser(name))  # noqa: PTH111


def _first_present(get: Callable[[str], Path], names: Sequence[str]) -> Path:
    for name in names:
        with suppress(OSError, ValueError):
            return get(name).resolve(strict=True)
    raise FileNotFoundError(names[0])


def _downloaded(name: str, file: str) -> Path:
    return Path(_hub().hf_hub_download(name, file, local_files_only=True))


def _download(name: str, on_download: Callable[[], object]) -> None:
    hub = _hub()
    try:
        # A download retries for minutes, and this fails at once where there is no network.
        hub.get_hf_file_metadata(hub.hf_hub_url(name, _TOKENIZER_FILE))
        on_download()
        hub.hf_hub_download(name, _TOKENIZER_FILE)
        for file in _MODEL_FILES:
            with suppress(hub.errors.RemoteEntryNotFoundError):
                hub.hf_hub_download(name, file)
                return
        cause = "it has no file in ONNX format"
    except Exception as error:
        # The hub's client passes on those of its own HTTP library.
        cause = _cause(error)
    raise UnavailableError(f"The model {name} is not a folder, and could not be downloaded from Hugging Face: {cause}.")


def _hub() -> Any:
    os.environ.setdefault("HF_HUB_DISABLE_TELEMETRY", "1")
    os.environ.setdefault("HF_HUB_VERBOSITY", "error")
    import huggingface_hub.errors

    return huggingface_hub


def _cause(error: Exception) -> str:
    return str(error).partition("\n")[0].rstrip(".") or type(error).__name__
