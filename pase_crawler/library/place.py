"""Where a library and its files are. Nothing here loads a database driver."""

import os
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import IO, Any

from pase_crawler.collection.folder import write_atomically
from pase_crawler.errors import InputError
from pase_crawler.user_config import user_settings

FILE_NAME = "library.sqlite"
_S3_SETTINGS = {
    "AWS_ACCESS_KEY_ID": "aws_access_key_id",
    "AWS_SECRET_ACCESS_KEY": "aws_secret_access_key",
    "AWS_SESSION_TOKEN": "aws_session_token",
    "AWS_ENDPOINT_URL": "endpoint_url",
    "AWS_REGION_NAME": "region_name",
}


@dataclass(frozen=True)
class FileStore:
    """A folder, or an s3, gs or ftp address. Its methods raise `OSError`."""

    root: str
    s3: Mapping[str, str] = field(default_factory=dict, repr=False)

    @property
    def is_remote(self) -> bool:
        return "://" in self.root

    def address(self, location: str) -> str:
        """The file's path or address as results give it, without a password."""
        scheme, _, rest = self.root.partition("://")
        return f"{scheme}://{rest.rpartition('@')[2]}/{location}" if self.is_remote else str(Path(self.root, location))

    def location_of(self, address: str) -> str | None:
        """The file's name within the store, or None if it is elsewhere."""
        if self.is_remote or "://" in address:
            return address.removeprefix(self.address("")) if address.startswith(self.address("")) else None
        path, root = Path(address).resolve(), Path(self.root).resolve()
        return path.relative_to(root).as_posix() if path.is_relative_to(root) else None

    def read(self, location: str) -> bytes:
        if not self.is_remote:
            return Path(self.root, location).read_bytes()
        return bytes(self._remotely(location, "rb", lambda file: file.read()))

    def write(self, location: str, data: bytes) -> None:
        if self.is_remote:
            self._remotely(location, "wb", lambda file: file.write(data))
        else:
            write_atomically(Path(self.root, location), data)

    def holds(self, location: str, data: bytes) -> bool:
        try:
            return self.read(location) == data
        except OSError:
            return False

    def _remotely(self, location: str, mode: str, use: Any) -> Any:
        try:
            import smart_open

            options = {"client_kwargs": {"S3.Client": dict(self.s3)}} if self.root.startswith("s3:") else {}
            file: IO[bytes]
            with smart_open.open(f"{self.root}/{location}", mode, transport_params=options) as file:
                return use(file)
        except ImportError:
            needed = f"smart_open[{'gcs' if self.root.startswith('gs:') else 's3'}]"
            raise InputError(f'A library needs `pip install "{needed}"` to read from this FILES_STORE.') from None
        except Exception as error:
            # Each store has errors of its own.
            raise OSError(0, str(error).replace(self.root, self.address("").rstrip("/"))) from None


@dataclass(frozen=True)
class Place:
    folder: Path
    url: str = field(default="", repr=False)
    """Of a PostgreSQL database. Without it the library is a file in `folder`."""
    store: FileStore | None = None
    """`FILES_STORE`"""
    model: str = ""
    """`PASE_EMBEDDING_MODEL`"""

    @classmethod
    def of(cls, folder: "Path | Place", settings: Any = None) -> "Place":
        """The library that Scrapy's `settings` name, or else the config file and the environment."""
        if isinstance(folder, Place):
            return folder
        settings = user_settings() if settings is None else settings
        root = str(settings.get("FILES_STORE") or os.environ.get("FILES_STORE", "")).removeprefix("file://")
        root = root.rstrip("/") if "://" in root else root and str(Path(os.path.expanduser(root)).absolute())  # noqa: PTH111
        s3 = {name: settings[setting] for setting, name in _S3_SETTINGS.items() if settings.get(setting)}
        url = str(settings.get("PASE_LIBRARY_URL") or "").strip()
        model = str(settings.get("PASE_EMBEDDING_MODEL") or "").strip()
        return cls(folder.absolute(), url, FileStore(root, s3) if root else None, model)

    @property
    def files(self) -> FileStore:
        """What the documents' locations are relative to. Only a library that several machines share needs the store."""
        return self.store if self.url and self.store else FileStore(str(self.folder))

    @property
    def notes_folder(self) -> Path:
        """PostgreSQL's notes are written only for a rebuild, and must not be taken for those of an SQLite file."""
        return self.folder / "postgresql-rebuild" if self.url else self.folder

    @property
    def may_exist(self) -> bool:
        return bool(self.url) or (self.folder / FILE_NAME).exists()

    def read(self, address: str) -> bytes:
        """A file on this machine, or one in the store. Raises `OSError`."""
        if "://" not in address:
            if not Path(address).is_file():
                raise FileNotFoundError(address)
            return Path(address).read_bytes()
        if not (self.store and (location := self.store.location_of(address))):
            raise OSError(0, "it is in a remote store, which FILES_STORE does not name")
        return self.store.read(location)
