import gzip
import struct
import tarfile
import zipfile
import zlib

import pytest
import zstandard

from earned.errors import UserError
from earned.io import archives


def write_zip(path, members):
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in members:
            archive.writestr(name, content)
    return path


def write_zstandard_zip(path, content, checksum):
    """`zipfile` cannot write the method, so a stored member's two headers are changed to name it."""
    with zipfile.ZipFile(path, "w") as archive:
        archive.writestr("a", zstandard.compress(content[:5]) + zstandard.compress(content[5:]))
    data = bytearray(path.read_bytes())
    for method_at in (8, data.rindex(b"PK\x01\x02") + 10):
        struct.pack_into("<H", data, method_at, 93)
        struct.pack_into("<I", data, method_at + 6, checksum)
        struct.pack_into("<I", data, method_at + 14, len(content))
    path.write_bytes(data)
    return path


def test_a_zstandard_member_of_several_frames_is_read_and_checked(tmp_path):
    content = b"synthetic " * 1000
    whole = write_zstandard_zip(tmp_path / "a.zip", content, zlib.crc32(content))
    assert list(archives.read_zip(whole)) == [("a", content)]
    archives.unpack(whole, tmp_path / "into")
    assert (tmp_path / "into/a").read_bytes() == content
    with pytest.raises(UserError, match="bad checksum"):
        list(archives.read_zip(write_zstandard_zip(tmp_path / "b.zip", content, 1)))


@pytest.mark.parametrize("name", ["../out", "a/../../out", "..\\out", "{folder}/out", "C:out"])
def test_nothing_is_unpacked_outside_the_folder(tmp_path, name):
    archive = write_zip(tmp_path / "a.zip", [(name.format(folder=tmp_path), "x")])
    with pytest.raises(UserError, match="outside its folder"):
        archives.unpack(archive, tmp_path / "into")
    assert [path for path in tmp_path.rglob("*") if path.is_file()] == [archive]


def test_a_symbolic_link_is_left_out_and_named(tmp_path):
    link = zipfile.ZipInfo("link")
    link.external_attr = 0o120777 << 16
    archive = write_zip(tmp_path / "a.zip", [(link, ".."), ("link/file", "x")])
    assert archives.unpack(archive, tmp_path / "into") == ["link"]
    assert (tmp_path / "into/link/file").is_file() and not (tmp_path / "file").exists()


def test_a_tar_file_gets_the_same_guards(tmp_path):
    link = tarfile.TarInfo("link")
    link.type, link.linkname = tarfile.SYMTYPE, ".."
    with tarfile.open(tmp_path / "a.tar", "w") as archive:
        for member in (link, tarfile.TarInfo("link/file"), tarfile.TarInfo("../out")):
            archive.addfile(member)
    with pytest.raises(UserError, match="outside its folder"):
        archives.unpack(tmp_path / "a.tar", tmp_path / "into")
    written = [path for path in sorted(tmp_path.rglob("*")) if path.is_file()]
    assert written == [tmp_path / "a.tar", tmp_path / "into/link/file"]


def test_size_and_member_count_are_limited(tmp_path, monkeypatch):
    monkeypatch.setattr(archives, "MAX_UNPACKED_BYTES", 100)
    monkeypatch.setattr(archives, "MAX_MEMBERS", 2)
    (tmp_path / "a.gz").write_bytes(gzip.compress(bytes(101)))
    refusals = {
        tmp_path / "a.gz": "unpacks to more than",
        write_zip(tmp_path / "b.zip", [("a", bytes(60)), ("b", bytes(60))]): "unpacks to more than",
        write_zip(tmp_path / "c.zip", [(name, "") for name in "abc"]): "more than 2 files",
    }
    for archive, message in refusals.items():
        with pytest.raises(UserError, match=message):
            archives.unpack(archive, tmp_path / archive.stem)


def test_an_archive_cut_off_anywhere_is_a_users_error(tmp_path):
    wholes = gzip.compress(b"synthetic"), write_zip(tmp_path / "a.zip", [("a", "synthetic")]).read_bytes()
    for number, part in enumerate(whole[:length] for whole in wholes for length in range(4, len(whole))):
        (tmp_path / "part").write_bytes(part)
        with pytest.raises(UserError, match="damaged archive"):
            archives.unpack(tmp_path / "part", tmp_path / str(number))
