import io
import os
import struct
import subprocess
import sys
import zlib
from types import SimpleNamespace

import cv2
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays
from PIL import ExifTags, Image, ImageOps

from fewface.errors import PhotoError
from fewface.images import read_grey, read_photo
from tests.images.pictures import COLUMNS, FORMATS, GREY, PICTURE, difference, encoded


@pytest.mark.parametrize("kind", FORMATS)
@pytest.mark.parametrize("name", ["Zoë 李.JPG", "no extension"])
def test_format_is_known_by_content(tmp_path, kind, name):
    path = tmp_path / name
    path.write_bytes(encoded(Image.fromarray(PICTURE), kind))
    photo = read_photo(path)
    assert photo.dtype == np.uint8
    assert difference(photo, PICTURE) < 5
    for source in (str(path), path.read_bytes(), photo, Image.fromarray(photo)):
        assert np.array_equal(read_photo(source), photo)


@pytest.mark.parametrize("kind", ["JPEG", "MPO", "PNG", "HEIF", "AVIF", "WEBP", "TIFF"])
@pytest.mark.parametrize("orientation", range(1, 9))
def test_orientation_is_applied_once(kind, orientation):
    exif = Image.Exif()
    exif[ExifTags.Base.Orientation] = orientation
    tagged = Image.fromarray(PICTURE)
    tagged.info["exif"] = exif.tobytes()
    upright = np.asarray(ImageOps.exif_transpose(tagged))
    data = encoded(Image.fromarray(PICTURE), kind, exif=exif.tobytes())
    assert difference(read_photo(data), upright) < 5
    if kind != "HEIF":
        assert np.array_equal(read_photo(Image.open(io.BytesIO(data))), read_photo(data))


def test_real_exif_samples_come_out_alike(shared_data):
    first, *others = map(read_grey, sorted((shared_data / "formats/exif").glob("*.jpg")))
    assert len(others) == 7
    assert max(difference(first, other) for other in others) < 4


def test_every_kind_of_png_is_read_and_agrees_with_its_pil_image(shared_data):
    paths = list((shared_data / "formats/pngsuite").glob("*.png"))
    assert len(paths) == 161
    for path in paths:
        with Image.open(path) as image:
            photo = read_photo(path)
            assert np.array_equal(read_photo(image), photo), path.name
            assert photo.shape == (image.height, image.width, 3)


@pytest.mark.parametrize(
    ("mode", "kind"),
    [("CMYK", "JPEG"), ("CMYK", "TIFF"), ("P", "PNG"), ("RGBA", "PNG"), ("LAB", "TIFF")],
)
def test_colour_modes(mode, kind):
    data = encoded(Image.fromarray(PICTURE).convert(mode, palette=Image.Palette.ADAPTIVE), kind)
    assert difference(read_photo(data), PICTURE) < 5


def test_transparency_is_laid_on_white():
    opacity = np.where(COLUMNS < 32, 0, 255).astype(np.uint8)
    photo = read_photo(encoded(Image.fromarray(np.dstack([PICTURE, opacity])), "PNG"))
    assert (photo[:, :32] == 255).all()
    assert np.array_equal(photo[:, 32:], PICTURE[:, 32:])
    assert np.array_equal(read_photo(np.dstack([PICTURE, 0 * opacity])), PICTURE)


@pytest.mark.parametrize("pixels", [GREY, PICTURE], ids=["grey", "colour"])
@pytest.mark.parametrize(
    ("suffix", "dtype", "gain"),
    [
        (".png", np.uint16, 257),
        (".png", np.uint16, 16),
        (".tif", np.uint16, 257),
        (".tif", np.uint16, 16),
        (".tif", np.float32, 1 / 255),
        (".tif", np.float32, 1),
        (".pnm", np.uint16, 257),
    ],
)
def test_deep_files_are_scaled_not_clipped(pixels, suffix, dtype, gain):
    deep = pixels.astype(dtype) * dtype(gain)
    _, data = cv2.imencode(suffix, deep if deep.ndim == 2 else deep[..., ::-1])
    assert np.array_equal(read_photo(data.tobytes()), read_photo(pixels))


@given(arrays(np.uint8, (5, 7, 3)), st.sampled_from([np.int16, np.int64, np.float32, ">f8"]))
def test_the_type_of_an_array_does_not_matter(pixels, dtype):
    pixels[0, 0] = 200
    assert np.array_equal(read_photo(pixels.astype(dtype)), pixels)
    assert np.array_equal(read_photo(pixels / 255), pixels)
    assert np.array_equal(read_photo(pixels[::-1].transpose(1, 0, 2)), pixels[::-1].swapaxes(0, 1))


@given(st.floats(-1e3, 0), st.floats(1e-3, 1e9))
def test_any_float_range_keeps_order_and_contrast(low, span):
    levels = read_grey(np.linspace(low, low + span, 200)[None])[0].astype(int)
    assert (np.diff(levels) >= 0).all()
    assert np.ptp(levels) > 30


@pytest.mark.parametrize(
    ("source", "reason"),
    [
        (b"", "empty"),
        (b"Name,Photo\nAda,ada.jpg\n", "Not a photo"),
        (np.zeros((3, 40, 40)), r"shape \(3, 40, 40\) and dtype float64"),
        (np.zeros((0, 4), np.uint8), "shape"),
        (np.full((4, 4), np.nan), "NaN"),
        (np.array([["a"]]), "dtype"),
        (None, "NoneType"),
        ("absent.jpg", "No such file"),
        (".", "Cannot be read"),
        (encoded(PICTURE, "TIFF", tiffinfo={254: 1, 271: "Unheard of"}), "raw file"),
    ],
    ids=range(10),
)
def test_refusals_name_the_cause(source, reason):
    with pytest.raises(PhotoError, match=reason):
        read_photo(source)


@pytest.mark.skipif(not hasattr(os, "mkfifo"), reason="needs named pipes")
def test_a_pipe_is_refused_without_waiting(tmp_path):
    os.mkfifo(tmp_path / "pipe")
    with pytest.raises(PhotoError, match="ordinary file"):
        read_photo(tmp_path / "pipe")


@pytest.mark.parametrize("kind", [kind for kind in FORMATS if kind != "MPO"])
def test_a_file_cut_short_is_refused(kind):
    noise = np.random.default_rng(0).integers(256, size=(96, 96, 3), dtype=np.uint8)
    data = encoded(Image.fromarray(noise), kind)
    with pytest.raises(PhotoError, match="Damaged"):
        read_photo(data[: len(data) * 2 // 3])


def test_harmless_flaws_in_a_jpeg_pass_quietly(capfd):
    data = encoded(Image.fromarray(PICTURE), "JPEG", exif=b"Exif\0\0spoilt metadata")
    padded = data[:-2] + b"stray bytes" * 9 + data[-2:] + b"a phone's motion clip"
    assert difference(read_photo(padded), PICTURE) < 5
    assert capfd.readouterr().err == ""


def png_claiming(width, height):
    data = bytearray(encoded(Image.fromarray(GREY), "PNG"))
    data[16:24] = struct.pack(">II", width, height)
    data[29:33] = struct.pack(">I", zlib.crc32(data[12:29]))
    return bytes(data)


def test_past_the_limit_is_refused_from_the_header():
    with pytest.raises(PhotoError, match="30000 x 20000 pixels is past the limit of 500"):
        read_photo(png_claiming(30_000, 20_000))


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("kind", ["JPEG", "PNG", "TIFF", "HEIF", "BMP"])
def test_pillows_own_limit_does_not_apply(monkeypatch, kind):
    data = encoded(Image.fromarray(PICTURE), kind)
    monkeypatch.setattr(Image, "MAX_IMAGE_PIXELS", 100)
    assert difference(read_photo(data), PICTURE) < 5


def test_a_large_tiff_is_turned_upright_too(monkeypatch):
    data = encoded(Image.fromarray(PICTURE), "TIFF", tiffinfo={ExifTags.Base.Orientation: 6})
    monkeypatch.setattr(Image, "MAX_IMAGE_PIXELS", 100)
    assert np.array_equal(read_photo(data), np.rot90(PICTURE, -1))


def test_use_changes_no_global_state_and_loads_nothing_heavy(tmp_path):
    path = tmp_path / "photo"
    path.write_bytes(encoded(Image.fromarray(PICTURE), "HEIF"))
    script = """
import sys
from PIL import Image, ImageFile
limit = Image.MAX_IMAGE_PIXELS
from fewface.images import draw_names, find_faces, ready_face
ready_face(sys.argv[1]).crop
assert Image.MAX_IMAGE_PIXELS == limit and "HEIF" not in Image.OPEN
assert not ImageFile.LOAD_TRUNCATED_IMAGES
assert not {"sklearn", "scipy", "numba", "matplotlib", "rawpy"} & set(sys.modules)
"""
    subprocess.run([sys.executable, "-c", script, path], check=True)


def test_a_photo_that_would_not_fit_in_memory_is_refused_alone(monkeypatch):
    monkeypatch.setattr("psutil.virtual_memory", lambda: SimpleNamespace(available=10**8))
    with pytest.raises(PhotoError, match=r"6000 x 5000 pixels needs about 0\.3 GiB"):
        read_photo(Image.new("1", (6000, 5000)))


def test_an_open_file_is_read_from_its_start():
    upload = io.BytesIO()
    Image.fromarray(PICTURE).save(upload, "PNG")
    np.testing.assert_array_equal(read_photo(upload), PICTURE)
    with pytest.raises(PhotoError, match="'rb'"):
        read_photo(io.StringIO("text"))


@pytest.mark.parametrize("dtype", [int, float])
def test_values_a_little_past_255_do_not_darken_a_photo(dtype):
    assert np.abs(read_photo(PICTURE.astype(dtype) + 5) - PICTURE.astype(int)).max() <= 5
