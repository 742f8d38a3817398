"""Gzip, zip and tar files, read within limits. Nothing is unpacked outside the folder that is given."""

import copy
import gzip
import stat
import tarfile
import zipfile
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from io import BufferedReader
from pathlib import Path, PureWindowsPath

from earned.errors import UserError
from earned.io.files import write_file

MAX_UNPACKED_BYTES = 16 << 30
MAX_MEMBER_BYTES = 1 << 30
"""For a member that is read into memory."""
MAX_MEMBERS = 200_000
_CHUNK_BYTES = 1 << 20
_ZSTANDARD = 93
_DAMAGE = (zipfile.BadZipFile, gzip.BadGzipFile, tarfile.TarError, zlib.error, EOFError, UnicodeError)
_MEND_SIZE = "Unpack it yourself and give the folder."


class Allowance:
    """The bytes and files that may still be unpacked. Archives inside an archive share its allowance."""

    def __init__(self) -> None:
        self.bytes, self.members = MAX_UNPACKED_BYTES, MAX_MEMBERS

    def spend(self, archive: Path, size: int, members: int = 0) -> None:
        self.bytes -= size
        self.members -= members
        if self.bytes < 0:
            problem = f"unpacks to more than {MAX_UNPACKED_BYTES >> 30} GiB"
            raise UserError(problem, file=archive, mend=_MEND_SIZE)
        if self.members < 0:
            raise UserError(f"holds more than {MAX_MEMBERS:,} files", file=archive, mend=_MEND_SIZE)


def is_zip(path: Path) -> bool:
    return _starts_with(path, (b"PK\x03\x04", b"PK\x05\x06"))


def is_gzip(path: Path) -> bool:
    return _starts_with(path, (b"\x1f\x8b",))


def is_tar(path: Path) -> bool:
    return _starts_with(path, (b"ustar\x0000", b"ustar  \x00"), offset=257)


def zip_names(path: Path) -> list[str]:
    """The names of a zip's files, each once and in order."""
    with _reading(path), zipfile.ZipFile(path) as archive:
        return sorted({member.filename for member in archive.infolist() if not member.is_dir()})


def read_zip(path: Path, wanted: Callable[[str], bool] = bool) -> Iterator[tuple[str, bytes]]:
    """The name and content of each wanted file of a zip, in the order of their names."""
    with _reading(path), zipfile.ZipFile(path) as archive:
        for member in _members(archive, path, wanted, Allowance()):
            yield member.filename, _content(archive, member, path)


@contextmanager
def open_unpacked(path: Path) -> Iterator[BufferedReader | gzip.GzipFile]:
    """Open a file for its content, which is unpacked as it is read if the file is gzip."""
    with _reading(path), gzip.open(path) if path.is_file() and is_gzip(path) else path.open("rb") as stream:
        yield stream


def unpack(path: Path, folder: Path, allowance: Allowance | None = None) -> list[str]:
    """Unpack an archive into a new folder. Returns the names of links and devices, which are left out."""
    folder.mkdir(parents=True)
    unpacker = _unpack_zip if is_zip(path) else _unpack_gzip if is_gzip(path) else _unpack_tar
    with _reading(path):
        return unpacker(path, folder, allowance or Allowance())


def _unpack_gzip(path: Path, folder: Path, allowance: Allowance) -> list[str]:
    name = path.stem if path.suffix.lower() in (".gz", ".gzip") else path.name
    with gzip.open(path) as packed, (folder / name).open("xb") as plain:
        while chunk := packed.read(_CHUNK_BYTES):
            allowance.spend(path, len(chunk))
            plain.write(chunk)
    return []


def _unpack_zip(path: Path, folder: Path, allowance: Allowance) -> list[str]:
    links = []
    with zipfile.ZipFile(path) as archive:
        for member in _members(archive, path, bool, allowance):
            member.filename = _inside(member.filename, path)
            if stat.S_ISLNK(member.external_attr >> 16):
                links.append(member.filename)
            elif member.compress_type == _ZSTANDARD:
                write_file(folder / member.filename, _content(archive, member, path))
            else:
                archive.extract(member, folder)
    return links


def _unpack_tar(path: Path, folder: Path, allowance: Allowance) -> list[str]:
    links = []
    with tarfile.open(path, "r:") as archive:
        archive.extraction_filter = getattr(tarfile, "data_filter", None)  # from Python 3.11.4
        for member in archive:
            allowance.spend(path, member.size, 1)
            if member.isfile():
                member.name = _inside(member.name, path)
                archive.extract(member, folder, set_attrs=False)
            elif not member.isdir():
                links.append(member.name)
    return links


def _inside(name: str, archive: Path) -> str:
    """A name with forward slashes. The library would move one that leads outside, in silence."""
    if ".." in PureWindowsPath(name).parts or PureWindowsPath(name).anchor:
        problem = f"holds {name!r}, which would lie outside its folder"
        raise UserError(problem, file=archive, mend="Pack the files again, from the folder that holds them.")
    return name.replace("\\", "/")


def _members(
    archive: zipfile.ZipFile, path: Path, wanted: Callable[[str], bool], allowance: Allowance
) -> list[zipfile.ZipInfo]:
    # A zip that was appended to can hold one name twice. As in `zipfile`, the later entry is the file.
    latest = {member.filename: member for member in archive.infolist() if not member.is_dir()}
    members = [latest[name] for name in sorted(latest) if wanted(name)]
    # No member yields more than its stated size, so the limit can be applied before anything is unpacked.
    allowance.spend(path, sum(member.file_size for member in members), len(members))
    if any(member.flag_bits & 1 for member in members):
        raise UserError("is protected by a password", file=path, mend=_MEND_SIZE)
    return members


def _content(archive: zipfile.ZipFile, member: zipfile.ZipInfo, path: Path) -> bytes:
    """Inspect packs a member as several Zstandard frames, which `zipfile` does not read."""
    if member.file_size > MAX_MEMBER_BYTES:
        problem = f"holds {member.filename}, which unpacks to more than {MAX_MEMBER_BYTES >> 30} GiB"
        raise UserError(problem, file=path, mend="Split the run into smaller ones.")
    if member.compress_type != _ZSTANDARD:
        with archive.open(member) as stream:
            return stream.read(member.file_size)
    import zstandard

    frames = copy.copy(member)
    frames.compress_type, frames.file_size = zipfile.ZIP_STORED, member.compress_size
    del frames.CRC
    reader = zstandard.ZstdDecompressor().stream_reader(archive.open(frames), read_across_frames=True)
    try:
        content = reader.read(member.file_size)
    except zstandard.ZstdError as error:
        raise zipfile.BadZipFile(error) from None
    if zlib.crc32(content) != member.CRC:
        raise zipfile.BadZipFile(f"bad checksum for {member.filename!r}")
    return content


def _starts_with(path: Path, marks: tuple[bytes, ...], offset: int = 0) -> bool:
    with path.open("rb") as stream:
        return stream.read(offset + 8).startswith(marks, offset)


@contextmanager
def _reading(path: Path) -> Iterator[None]:
    try:
        yield
    except NotImplementedError as error:
        raise UserError(f"cannot be unpacked here ({error})", file=path, mend=_MEND_SIZE) from None
    except (FileExistsError, NotADirectoryError, IsADirectoryError):
        raise UserError("holds a file and a folder of one name", file=path, mend=_MEND_SIZE) from None
    except _DAMAGE as error:
        problem = f"is a damaged archive ({error})"
        raise UserError(problem, file=path, mend="Is it cut off? Download or copy it again.") from None
