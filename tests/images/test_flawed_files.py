"""A whole picture is read, whatever lies beside it; one that is cut off is refused."""

import struct
import zlib

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image

from fewface.errors import PhotoError
from fewface.images import is_photo, is_video, read_photo, read_regions, taken_at
from tests.images.pictures import FORMATS, NOISE, PICTURE, encoded, exif_for, turned

pytestmark = pytest.mark.filterwarnings("error")

JPEGS = {
    "baseline": encoded(NOISE, "JPEG"),
    "progressive": encoded(NOISE, "JPEG", progressive=True),
    "restarts": encoded(NOISE, "JPEG", restart_marker_rows=1),
    "grey": encoded(NOISE[..., 0], "JPEG", optimize=True),
    "blank": encoded(np.full((40, 40), 128, np.uint8), "JPEG"),
}
ENDINGS = [b"", b"\xff", bytes(5000), b"a phone's notes", JPEGS["grey"], b"\xff\x4f\0\0"]


@pytest.mark.parametrize("form", JPEGS)
@pytest.mark.parametrize("ending", ENDINGS, ids=range(len(ENDINGS)))
def test_a_jpeg_needs_no_end_marker(form, ending):
    assert np.array_equal(read_photo(JPEGS[form][:-2] + ending), read_photo(JPEGS[form]))


@pytest.mark.parametrize("form", ["baseline", "progressive", "restarts", "grey"])
@given(share=st.floats(0.01, 0.98), padded=st.booleans())
def test_a_jpeg_that_lacks_part_of_its_picture_is_refused(form, share, padded):
    data = JPEGS[form]
    cut = data[: int(len(data) * share)]
    with pytest.raises(PhotoError, match="Damaged"):
        read_photo(cut.ljust(len(data), b"\0") if padded else cut)


@pytest.mark.parametrize(
    "cut",
    [
        JPEGS["progressive"].rpartition(b"\xff\xda")[0],
        JPEGS["restarts"].rpartition(b"\xff\xd3")[0],
        JPEGS["baseline"][:3000] + b"\xff\xd9",
    ],
    ids=["between scans", "at a restart", "with an end marker"],
)
def test_a_neat_cut_is_a_cut_too(cut):
    with pytest.raises(PhotoError, match="cut off"):
        read_photo(cut)


@pytest.mark.parametrize(
    ("marker", "content"),
    [
        (0xE0, b"JFIF"),
        (0xE1, b"Exif\0\0II*\0\xff\xff\xff\x7f"),
        (0xE1, b"Exif\0\0MM\0*\0\0\0\x08\xff\xff\x01\x12"),
        (0xE2, b"ICC_PROFILE\0"),
        (0xE2, b"MPF\0nonsense"),
        (0xED, b"Photoshop 3.0\x008BIM\x03\xed"),
        (0xEE, b"Adobe"),
    ],
)
def test_a_spoilt_jpeg_segment_is_passed_over(marker, content):
    data = JPEGS["baseline"]
    segment = struct.pack(">BBH", 0xFF, marker, len(content) + 2) + content
    assert np.array_equal(read_photo(data[:2] + segment + b"\0junk" + data[2:]), read_photo(data))


def chunk(kind, content, check=None):
    check = zlib.crc32(kind + content) if check is None else check
    return struct.pack(">I", len(content)) + kind + content + struct.pack(">I", check)


BESIDE_A_PNG = {
    "large XMP": chunk(b"iTXt", b"XML:com.adobe.xmp\0\1\0\0\0" + zlib.compress(b" " * 20_000_000)),
    "large text": chunk(b"zTXt", b"Comment\0\0" + zlib.compress(b" " * 2_000_000)),
    "large profile": chunk(b"iCCP", b"Screen\0\0" + zlib.compress(bytes(2_000_000))),
    "wrong checksum": chunk(b"tEXt", b"Title\0Party", check=1),
    "unknown packing": chunk(b"zTXt", b"Raw profile type exif\0\7?"),
    "short fields": chunk(b"pHYs", b"\1") + chunk(b"gAMA", b"") + chunk(b"tRNS", b"\1"),
    "spoilt EXIF": chunk(b"eXIf", b"II*\0\x08\0\0\0\xff\xff"),
    "spoilt animation": chunk(b"acTL", b"\0") + chunk(b"fcTL", bytes(26)),
}


@pytest.mark.parametrize("flaw", BESIDE_A_PNG)
@pytest.mark.parametrize("at", [33, -12], ids=["before", "after"])
def test_what_lies_beside_a_png_is_passed_over(flaw, at):
    data = encoded(PICTURE, "PNG")
    assert np.array_equal(read_photo(data[:at] + BESIDE_A_PNG[flaw] + data[at:]), PICTURE)


@pytest.mark.parametrize(
    ("kind", "options", "lost"),
    [("PNG", {}, 16), ("GIF", {}, 1), ("WEBP", {"xmp": b"<x/>" * 50}, 100)],
)
def test_an_end_that_holds_no_pixels_may_be_lost(kind, options, lost):
    data = encoded(PICTURE, kind, **options)
    assert np.array_equal(read_photo(data[:-lost]), read_photo(data))


@pytest.mark.parametrize("kind", FORMATS)
def test_anything_may_follow_a_picture(kind):
    data = encoded(PICTURE, kind)
    assert np.array_equal(read_photo(data + b"\0\0SEFT a phone's trailer"), read_photo(data))


@pytest.mark.parametrize("kind", ["PNG", "WEBP", "AVIF", "HEIF"])
def test_spoilt_exif_costs_no_picture(kind):
    exif = Image.Exif()
    exif[271] = "Maker"
    data = encoded(PICTURE, kind, exif=exif.tobytes())
    assert data.count(b"MM\0*") == 1
    assert np.array_equal(read_photo(data.replace(b"MM\0*", b"????")), read_photo(data))


def test_a_tiff_tag_that_points_nowhere_is_passed_over():
    data = bytearray(encoded(PICTURE, "TIFF", tiffinfo={270: "A long description", 274: 3}))
    struct.pack_into("<I", data, data.index(struct.pack("<HH", 270, 2)) + 8, 10**9)
    assert np.array_equal(read_photo(data), turned(PICTURE, 3))


def test_xmp_gives_the_orientation_where_exif_does_not():
    xmp = b'<rdf:Description tiff:Orientation="6"/>'
    assert read_photo(encoded(PICTURE, "JPEG", xmp=xmp)).shape == (64, 48, 3)
    assert read_photo(encoded(PICTURE, "JPEG", xmp=xmp, exif=exif_for(1))).shape == (48, 64, 3)


@pytest.mark.parametrize("kind", ["JPEG", "PNG", "HEIF", "AVIF", "WEBP", "TIFF"])
def test_spoilt_bytes_raise_nothing_but_photo_errors(tmp_path, kind):
    xmp = b'<x:xmpmeta xmlns:x="adobe:ns:meta/"/>'
    data = np.frombuffer(encoded(PICTURE, kind, exif=exif_for(6), xmp=xmp), np.uint8)
    random, path = np.random.default_rng(0), tmp_path / "photo"
    for _ in range(60):
        spoilt = data.copy()
        spoilt[random.integers(12, min(len(data), 500), 3)] = random.integers(256, size=3)
        path.write_bytes(spoilt.tobytes())
        assert taken_at(path) is None
        try:
            assert read_regions(path) == []
        except PhotoError as error:
            assert "XMP" in str(error)  # noqa: PT017


@pytest.mark.parametrize(
    ("start", "named"),
    [
        (b"\xff\x0a\xfa\x7f", "JPEG XL"),
        (b"\0\0\0\x0cJXL \r\n\x87\n\0\0\0\x14ftypjxl ", "JPEG XL"),
        (encoded(PICTURE, "JPEG2000")[:200], "JPEG 2000"),
        (encoded(PICTURE, "PDF")[:200], "PDF"),
        (encoded(PICTURE, "ICO")[:200], "ICO"),
        (b"8BPS\0\1", "PSD"),
        (b'<?xml version="1.0"?>\n<svg xmlns="http://www.w3.org/2000/svg">', "SVG"),
        (b"\n<!DOCTYPE html><html><svg>", "HTML"),
        (b"RIFF\0\0\0\0AVI LIST", "AVI"),
        (b"\0\0\0\x20ftypM4A ", "audio"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_another_format_is_named(tmp_path, start, named):
    (path := tmp_path / "photo.jpg").write_bytes(start)
    assert not is_photo(path)
    assert not is_video(path)
    with pytest.raises(PhotoError, match=f"Its format, .*{named}.*, is not supported"):
        read_photo(path)


def test_a_jpeg_of_12_bits_is_named():
    data = JPEGS["baseline"].replace(b"\xff\xc0\0\x11\x08", b"\xff\xc1\0\x11\x0c")
    with pytest.raises(PhotoError, match="12-bit JPEG"):
        read_photo(data)


@pytest.mark.parametrize("size", [(20_000, 15_000), (40_000, 100)])
def test_avif_has_a_limit_of_its_own(size):
    data = encoded(PICTURE, "AVIF").replace(struct.pack(">II", 64, 48), struct.pack(">II", *size))
    with pytest.raises(PhotoError, match=f"{size[0]} x {size[1]} .* AVIF: 268 megapixels"):
        read_photo(data)
