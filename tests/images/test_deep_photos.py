"""TIFF's layouts, values that stand out, and camera raw files."""

import io

import cv2
import numpy as np
import pytest
import tifffile
from hypothesis import given, settings
from hypothesis import strategies as st
from PIL import Image

from fewface.errors import PhotoError
from fewface.images import is_photo, is_video, open_photo, read_photo
from tests.images.pictures import COLUMNS, GREY, NOISE, PICTURE, difference, dng, encoded, turned

DEEP = PICTURE.astype(np.uint16) * 257


def tiff(samples, planes=False, **options):
    file = io.BytesIO()
    tifffile.imwrite(
        file,
        np.moveaxis(samples, 2, 0) if planes else samples,
        planarconfig="separate" if planes else "contig",
        **{"photometric": "rgb"} | options,
    )
    return file.getvalue()


@settings(max_examples=150)
@given(
    depth=st.sampled_from([("u1", 1), ("u2", 257), ("u2", 16), ("i2", 64), ("f2", 1), ("f4", 1)]),
    grey=st.booleans(),
    n_spare=st.integers(0, 3),
    planes=st.booleans(),
    packing=st.sampled_from([(None, False), ("zlib", False), ("zlib", True), ("lzma", True)]),
    pieces=st.sampled_from([{}, {"rowsperstrip": 7}, {"tile": (16, 32)}]),
    byteorder=st.sampled_from("<>"),
    bigtiff=st.booleans(),
)
def test_every_tiff_layout_gives_the_same_pixels(
    depth, grey, n_spare, planes, packing, pieces, byteorder, bigtiff
):
    (dtype, gain), (compression, predictor) = depth, packing
    picture = NOISE[:37, :45, : 1 if grey else 3]
    samples = np.dstack([picture, NOISE[-37:, -45:, :n_spare]]).astype(dtype) * gain
    data = tiff(
        samples if samples.shape[2] > 1 else samples[..., 0],
        planes and samples.shape[2] > 1,
        photometric="minisblack" if grey else "rgb",
        extrasamples=["unspecified"] * n_spare,
        compression=compression,
        predictor=predictor and samples.dtype.kind != "f",
        byteorder=byteorder,
        bigtiff=bigtiff,
        **pieces,
    )
    assert np.array_equal(read_photo(data), read_photo(picture))


@pytest.mark.parametrize(("samples", "predictor"), [(DEEP, 2), (np.float32(PICTURE / 255), 3)])
def test_lzw_with_a_predictor(samples, predictor):
    options = [cv2.IMWRITE_TIFF_COMPRESSION, 5, cv2.IMWRITE_TIFF_PREDICTOR, predictor]
    data = cv2.imencode(".tif", samples[..., ::-1], options)[1].tobytes()
    page = tifffile.TiffFile(io.BytesIO(data)).pages.first
    assert (page.compression, page.predictor) == (5, predictor)
    assert np.array_equal(read_photo(data), PICTURE)


@pytest.mark.parametrize("planes", [False, True])
def test_alpha_is_found_after_a_spare_channel(planes):
    alpha = (COLUMNS * 1000).astype(np.uint16)
    share = alpha[..., None] / 65535
    for use, colour in [("unassalpha", DEEP), ("assocalpha", (DEEP * share).astype(np.uint16))]:
        data = tiff(np.dstack([colour, ~alpha, alpha]), planes, extrasamples=["unspecified", use])
        assert difference(read_photo(data), PICTURE * share + 255 * (1 - share)) < 1


@pytest.mark.parametrize(("mode", "photometric"), [("CMYK", "separated"), ("LAB", "cielab")])
def test_deep_colour_spaces(mode, photometric):
    shallow = encoded(Image.fromarray(PICTURE).convert(mode), "TIFF")
    deep = tifffile.imread(io.BytesIO(shallow)).view(np.uint8).astype(np.uint16) * 256
    assert difference(read_photo(tiff(deep, photometric=photometric)), read_photo(shallow)) < 1


def test_grey_may_count_from_white():
    data = tiff(~DEEP[..., 0], photometric="miniswhite")
    assert np.array_equal(read_photo(data), read_photo(GREY))


def test_a_tiff_that_starts_with_a_thumbnail_gives_the_picture():
    file = io.BytesIO()
    with tifffile.TiffWriter(file) as writer:
        writer.write(PICTURE[::8, ::8], subfiletype=1, extratags=[(271, "s", 0, "Scanner")])
        writer.write(DEEP)
    assert np.array_equal(read_photo(file), PICTURE)


@pytest.mark.parametrize("compression", [None, "zlib"])
def test_a_deep_tiff_that_is_cut_off_is_refused(compression):
    data = tiff(NOISE.astype(np.uint16) * 257, planes=True, compression=compression)
    with pytest.raises(PhotoError, match="Damaged"):
        read_photo(data[: len(data) * 9 // 10])


@pytest.mark.parametrize(
    ("dtype", "gain", "outliers"),
    [
        ("u2", 4, [65535]),
        ("u2", 1, [600, 9000, 65535]),
        ("u2", 16, [30_000, 40_000, 50_000]),
        ("u2", 16, [65535] * 2000),
        ("i2", 4, [-32768, 32767]),
        ("f4", 1 / 255, [200] * 9),
        ("f4", 1 / 255, np.geomspace(1, 500, 1500)),
        ("f4", 1 / 255, [np.inf, -9999]),
        ("f4", 1, [1e6]),
    ],
    ids=range(9),
)
def test_hot_pixels_and_highlights_leave_the_rest_as_it_is(dtype, gain, outliers):
    values = (NOISE[..., 0].astype(float) * gain).astype(dtype)
    values.flat[: len(outliers)] = outliers
    expected = NOISE[..., 0].copy()
    expected.flat[: len(outliers)] = np.where(np.array(outliers) > 0, 255, 0)
    assert np.array_equal(read_photo(values)[..., 0], expected)


def test_a_wide_glare_leaves_the_rest_its_contrast():
    values = NOISE[..., 0].astype(np.uint16) * 4
    values[:3] = np.linspace(2000, 65535, 3 * 96).reshape(3, 96)
    levels = read_photo(values)[..., 0]
    assert np.ptp(levels[3:]) > 120
    assert levels[:3].min() > levels[3:].max()


@pytest.mark.parametrize("ground", [0, 12, 255])
def test_a_small_subject_is_not_taken_for_a_highlight(ground):
    picture = np.full((480, 640, 3), ground, np.uint8)
    picture[:48, :64] = PICTURE
    assert np.array_equal(read_photo(picture.astype(np.uint16) * 257), picture)


@pytest.mark.parametrize("orientation", range(1, 9))
@pytest.mark.parametrize("packed", [False, True], ids=["bitmap", "JPEG"])
def test_a_raw_file_gives_its_preview_upright(orientation, packed):
    photo = open_photo(dng(NOISE[:48, :64], orientation, preview=PICTURE, packed=packed))
    upright = turned(PICTURE, orientation)
    assert photo.size == upright.shape[1::-1]
    assert difference(photo.pixels(), upright) < 2
    assert difference(photo.pixels(2), open_photo(upright).pixels(2)) < 3


def test_a_preview_that_is_upright_already_is_not_turned_again():
    upright = turned(PICTURE, 6)
    assert difference(read_photo(dng(orientation=6, preview=upright)), upright) < 2


@pytest.mark.parametrize("preview", [False, NOISE[:16, :16]], ids=["none", "icon"])
def test_a_raw_file_without_a_usable_preview_is_developed(preview):
    assert difference(read_photo(dng(orientation=8, preview=preview)), turned(PICTURE, 8)) < 20


@pytest.mark.parametrize("start", [b"\0\0\0\x18ftypcrx ", b"FUJIFILMCCD-RAW 0201", b"IIU\0\x18\0"])
def test_other_raw_files_are_known_for_what_they_are(tmp_path, start):
    (path := tmp_path / "photo").write_bytes(start + bytes(200))
    assert is_photo(path)
    assert not is_video(path)
    with pytest.raises(PhotoError, match="camera raw file"):
        read_photo(path)
