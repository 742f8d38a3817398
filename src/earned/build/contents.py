"""What the things that a job can depend on hold now.

Each has a name that is the same wherever the study lies:

| Name | Its content |
| --- | --- |
| `config/study.yaml` | A file's hash. One outside the study has an absolute path |
| `earned:io/files.py`, `bundled:workflow/...` | The hash of a file of this package, or of its checkout |
| `library:polars` | An installed version |
"""

import platform
import re
import stat
import time
from contextlib import suppress
from functools import cache
from importlib import metadata
from pathlib import Path

import msgspec

from earned.io.files import write_file
from earned.io.hashes import sha256_file, sha256_value
from earned.study import layout

LIBRARY = "library:"
OURS = {"earned:": Path(__file__).resolve().parents[1], "bundled:": layout.bundled()}
SOFTWARE = (LIBRARY, *OURS)
"""The starts of the names that an upgrade changes."""
_CACHE = Path(".snakemake/earned/hashes.json")
_WORTH_CACHING = 1 << 16

_Signature = tuple[int, int, int, int]


class Contents:
    """Gives the content of each name in one study.

    A large file is hashed again unless its inode, size, modification time and change time are all as they
    were. No program can set a file's change time, so putting an old time back hides nothing.
    """

    def __init__(self, root: Path) -> None:
        self.root = root.absolute()
        self._hashes: dict[str, tuple[_Signature, str]] = {}
        with suppress(OSError, msgspec.DecodeError, UnicodeDecodeError):
            self._hashes = msgspec.json.decode(
                (root / _CACHE).read_bytes(), type=dict[str, tuple[_Signature, str]]
            )

    def __getitem__(self, name: str) -> str | None:
        """The content of a name, or None if there is no such thing."""
        if name.startswith(LIBRARY):
            return library_version(name.removeprefix(LIBRARY))
        try:
            return self._hash(name, self.path(name))
        except OSError:
            return None

    def path(self, name: str) -> Path:
        """Where a named file lies on this machine."""
        return _path(self.root, name)

    def save(self) -> None:
        """Keep the hashes of large files for the next process."""
        large = {name: entry for name, entry in self._hashes.items() if entry[0][1] >= _WORTH_CACHING}
        with suppress(OSError):  # it only saves time
            write_file(self.root / _CACHE, msgspec.json.encode(large))

    def _hash(self, name: str, path: Path) -> str | None:
        status = path.stat()
        if stat.S_ISDIR(status.st_mode):
            files = layout.files_under(path, Path())
            return sha256_value({file.as_posix(): self[f"{name}/{file.as_posix()}"] for file in files})
        if not stat.S_ISREG(status.st_mode):
            return None
        signature = (status.st_ino, status.st_size, status.st_mtime_ns, status.st_ctime_ns)
        if name in self._hashes and self._hashes[name][0] == signature:
            return self._hashes[name][1]
        # A second write within one tick of the file system's clock would leave the signature as it is.
        tick = 0.02 if status.st_ctime_ns % 10**9 else 2
        is_settled, sha256 = time.time() - status.st_ctime > tick, sha256_file(path)
        if is_settled:
            self._hashes[name] = signature, sha256
        return sha256


@cache  # most receipts name the same modules
def _path(root: Path, name: str) -> Path:
    for start, folder in OURS.items():
        if name.startswith(start):
            return folder / name.removeprefix(start)
    return root / name


@cache
def library_version(name: str) -> str | None:
    """The installed version of a distribution, or of `python`."""
    if name == "python":
        return platform.python_version()
    try:
        return _field(metadata.distribution(name), "Version")
    except metadata.PackageNotFoundError:
        return None


@cache
def libraries_by_module() -> dict[str, set[str]]:
    """The names of the distributions that installed each top-level file or folder of `site-packages`."""
    found: dict[str, set[str]] = {}
    for distribution in metadata.distributions():
        name = _field(distribution, "Name")
        for module in set(re.findall(r"(?m)^[^/,\n]+", distribution.read_text("RECORD") or "")):
            if name and not module.endswith(".dist-info"):
                found.setdefault(module, set()).add(name)
    return found


def _field(distribution: metadata.Distribution, field: str) -> str | None:
    """One field of a distribution's metadata. Parsing all of it would slow an idle build by a tenth."""
    found = re.search(rf"(?m)^{field}: *(\S+)", distribution.read_text("METADATA") or "")
    return found[1] if found else None
