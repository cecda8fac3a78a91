"""Turn a text into a vector, with a sentence model in ONNX format from Hugging Face or from a folder."""

import hashlib
import math
import os
import threading
from collections.abc import Callable, Iterator
from contextlib import suppress
from pathlib import Path

import numpy as np
from cachetools import LRUCache, cached

from pase_crawler.library.semantic import UnavailableError, check_installed
from pase_crawler.library.text import from_index, storable

MOST_CHARACTERS = 2000
_MOST_TOKENS = 256
_MODEL_FILES = ("onnx/model_quantized.onnx", "model_quantized.onnx", "onnx/model.onnx", "model.onnx")
_TOKENIZER_FILE = "tokenizer.json"
SPREAD = 24
"""The root mean square of a vector's numbers. Each is a signed byte, which holds five times as much."""


class Embedder:
    """A loaded model. Threads may share one."""

    def __init__(self, name: str, model_file: Path, tokenizer_file: Path) -> None:
        # It would report to its makers.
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
        with model_file.open("rb") as file:
            self.model = f"{name}@{hashlib.file_digest(file, 'sha256').hexdigest()[:12]}"

    def embed(self, text: str) -> bytes:
        """One text at a time, because an 8-bit model scales a batch as a whole, so that its texts affect each other."""
        tokens = np.array([self._tokenizer.encode(from_index(storable(text[:MOST_CHARACTERS]))).ids], np.int64)
        known = {"input_ids": tokens, "attention_mask": np.ones_like(tokens), "token_type_ids": np.zeros_like(tokens)}
        inputs = {each.name: known[each.name] for each in self._session.get_inputs()}
        mean = np.atleast_2d(self._session.run(None, inputs)[0][0]).mean(axis=0)
        scaled = mean * (SPREAD * math.sqrt(len(mean)) / np.linalg.norm(mean))
        return bytes(scaled.round().clip(-127, 127).astype(np.int8).tobytes())


def name_of(model: str) -> str:
    return model.rpartition("@")[0]


def is_same_model(one: str, other: str) -> bool:
    """Whether the two have one checksum, wherever they were loaded from."""
    return one.rpartition("@")[2] == other.rpartition("@")[2]


@cached(LRUCache(2), key=lambda name, **_: name, condition=threading.Condition())
def load(name: str, *, may_download: bool = True) -> Embedder:
    check_installed()
    if (folder := Path(os.path.expanduser(name))).is_dir():  # noqa: PTH111
        name, files = str(folder.resolve()), _files(lambda file: (folder / file).resolve(strict=True))
        problem = f"The folder {name} has no model: it needs {_TOKENIZER_FILE}, and model.onnx or onnx/model.onnx."
    else:
        files = _from_hub(name, is_local=True) or (_from_hub(name, is_local=False) if may_download else None)
        problem = f"The model {name} is not a folder, and could not be downloaded in ONNX format from Hugging Face."
    if not files:
        raise UnavailableError(problem)
    try:
        (embedder := Embedder(name, *files)).embed("A test.")
    except Exception as error:
        # ONNX Runtime's errors have no common class.
        cause = str(error).partition("\n")[0].rstrip(".")
        raise UnavailableError(f"The model {name} cannot embed a text: {cause}.") from None
    return embedder


def _from_hub(name: str, *, is_local: bool) -> tuple[Path, Path] | None:
    """A model that was downloaded before is used without asking the hub."""
    os.environ.setdefault("HF_HUB_DISABLE_TELEMETRY", "1")
    from huggingface_hub import hf_hub_download

    return _files(lambda file: Path(hf_hub_download(name, file, local_files_only=is_local)))


def _files(get: Callable[[str], Path]) -> tuple[Path, Path] | None:
    def present(*names: str) -> Iterator[Path]:
        for name in names:
            with suppress(OSError, ValueError):
                yield get(name)

    tokenizer = next(present(_TOKENIZER_FILE), None)
    model = next(present(*_MODEL_FILES), None) if tokenizer else None
    return (model, tokenizer) if model and tokenizer else None
