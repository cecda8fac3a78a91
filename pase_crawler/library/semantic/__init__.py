"""Search by meaning. Its large packages are the extra `semantic`, and are imported only when they are used."""

from importlib.util import find_spec

from pase_crawler.errors import InputError

DEFAULT_MODEL = "Xenova/all-MiniLM-L6-v2"
NO_MODEL = "none"
_INSTALL = 'pip install faiss-cpu huggingface-hub onnxruntime "tokenizers>=1"'


class UnavailableError(InputError):
    """A package, the model or the vectors are missing. Search by words still works."""


def is_installed() -> bool:
    return all(map(find_spec, ("faiss", "huggingface_hub", "onnxruntime", "tokenizers")))


def check_installed() -> None:
    if not is_installed():
        raise UnavailableError(f"Search by meaning needs the extra `semantic`; install it with `{_INSTALL}`.")
