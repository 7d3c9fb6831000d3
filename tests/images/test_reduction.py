import io

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image

from fewface.errors import InputError, PhotoError
from fewface.images import open_photo, read_photo
from tests.images.pictures import FORMATS, NOISE, PICTURE, difference, encoded, exif_for, turned


def means(picture, side):
    height, width, _ = picture.shape
    return picture.reshape(height // side, side, width // side, side, 3).mean(axis=(1, 3))


@pytest.mark.parametrize("kind", FORMATS)
def test_a_reduced_pixel_is_the_mean_of_its_square(kind):
    photo = open_photo(encoded(PICTURE, kind))
    assert photo.size == (64, 48)
    for reduction in (8, 2, 4, 1):
        assert difference(photo.pixels(reduction), means(PICTURE, reduction)) < 5


@pytest.mark.parametrize("kind", ["JPEG", "PNG"])
@pytest.mark.parametrize("orientation", range(1, 9))
def test_size_and_reduced_pixels_are_upright(kind, orientation):
    upright = turned(PICTURE, orientation)
    photo = open_photo(encoded(PICTURE, kind, exif=exif_for(orientation)))
    assert photo.size == upright.shape[1::-1]
    assert difference(photo.pixels(4), means(upright, 4)) < 5


@given(
    st.integers(1, 40),
    st.integers(1, 40),
    st.sampled_from([2, 4, 8]),
    st.sampled_from([("JPEG", "RGB"), ("JPEG", "L"), ("JPEG", "CMYK"), ("PNG", "RGB")]),
)
def test_sides_are_rounded_up(width, height, reduction, form):
    kind, mode = form
    image = Image.new("RGB", (width, height), (90, 90, 90)).convert(mode)
    pixels = open_photo(encoded(image, kind)).pixels(reduction)
    assert pixels.shape == (np.ceil(height / reduction), np.ceil(width / reduction), 3)
    assert abs(pixels.astype(int) - 90).max() <= 1


@pytest.mark.parametrize("mode", ["RGB", "L", "CMYK"])
@pytest.mark.parametrize("progressive", [False, True])
def test_a_jpeg_has_the_pixels_that_pillow_gives(mode, progressive):
    data = encoded(Image.fromarray(NOISE).convert(mode), "JPEG", progressive=progressive)
    assert np.array_equal(read_photo(data), Image.open(io.BytesIO(data)).convert("RGB"))


def test_the_size_needs_only_the_header():
    photo = open_photo(encoded(NOISE, "JPEG")[:1000])
    assert photo.size == (96, 96)
    with pytest.raises(PhotoError, match="cut off"):
        photo.pixels(8)


def test_other_reductions_are_refused():
    with pytest.raises(InputError, match="1, 2, 4 or 8, not 3"):
        open_photo(PICTURE).pixels(3)
