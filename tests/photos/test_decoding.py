import shutil
import struct
import subprocess
import sys
import weakref
import zlib
from io import BytesIO

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from photos.dng import make_dng
from PIL import Image, ImageCms

from snoot.photos import decoding
from snoot.photos.decoding import read_image, read_photo
from snoot.photos.finding import PhotoFinder
from snoot.photos.rereading import open_heif, rereading
from snoot.records.errors import PhotoError

# pytest resets the filters that the decoder sets.
pytestmark = pytest.mark.filterwarnings("ignore:::PIL.TiffImagePlugin", "ignore:Image size")


@pytest.fixture(scope="module")
def formats(data):
    return data / "formats"


@pytest.fixture(scope="module")
def portrait(formats):
    return read_image(formats / "exif-orientation-examples/Portrait_1.jpg")


def difference(one, other):
    one, other = (np.asarray(image.resize((24, 24)), float) for image in (one, other))
    return np.abs(one - other).mean()


def encoded(image, form, **options):
    image.save(buffer := BytesIO(), form, **options)
    return buffer.getvalue()


def test_every_sample_opens(formats):
    finder = PhotoFinder([formats])
    photos = set(finder)
    others = {path for path in formats.rglob("*") if path.is_file()} - photos
    assert {path.suffix for path in others} <= {".xmp", ""}
    assert finder.passed_over == len(others)
    for path in photos:
        photo = read_photo(path, 64)
        assert photo.image.mode == "RGB"
        assert min(photo.image.size) >= min(64, *photo.size), path
        assert photo.image.width / photo.image.height == pytest.approx(
            photo.size[0] / photo.size[1], rel=0.03
        )


@pytest.mark.parametrize(
    ("reference", "pattern", "most"),
    [
        ("exif-orientation-examples/Portrait_1.jpg", "exif-orientation-examples/*.jpg", 2),
        ("pillow/hopper.bmp", "pillow/hopper_orientation_*", 3),
        ("pillow/hopper.bmp", "pillow/**/hopper.*", 6),
        ("pillow/avif/rot1mir0.avif", "pillow/avif/rot*", 3),
        ("pillow/pil_sample_rgb.jpg", "pillow/*cmyk*", 4),
        ("pillow_heif/non_heif/L_8__29x100.png", "pillow_heif/heif/L_*__*", 3),
        ("pillow_heif/non_heif/RGB_8__128x128.png", "pillow_heif/*/RGB_8__*", 4),
        ("pillow_heif/non_heif/RGBA_16__128x128.png", "pillow_heif/*/RGBA_1*__*", 5),
    ],
)
def test_one_picture_looks_the_same_however_it_is_stored(formats, reference, pattern, most):
    expected, paths = read_image(formats / reference, 100), list(formats.glob(pattern))
    assert len(paths) > 1
    for path in paths:
        assert difference(read_image(path, 100), expected) < most, path


@pytest.mark.parametrize("form", ["JPEG", "PNG", "WEBP", "TIFF"])
@pytest.mark.parametrize("short_side", [None, 20])
def test_orientation_turns_the_pixels_and_the_size(portrait, form, short_side):
    upright = portrait.resize((120, 180))
    exif = Image.Exif()
    exif[274] = 6
    photo = read_photo(encoded(upright.rotate(90, expand=True), form, exif=exif), short_side)
    assert photo.size == upright.size
    assert difference(photo.image, upright) < 4
    assert not photo.image.getexif()


def test_a_colour_profile_is_applied(formats):
    with Image.open(formats / "pillow_heif/heif_other/pug.heic") as iphone:
        display_p3 = iphone.info["icc_profile"]
    brick = Image.new("RGB", (8, 8), (200, 80, 60))
    expected = ImageCms.profileToProfile(brick, BytesIO(display_p3), ImageCms.createProfile("sRGB"))
    assert expected.getpixel((0, 0))[0] > 210
    assert difference(read_image(encoded(brick, "PNG", icc_profile=display_p3)), expected) < 1
    assert difference(read_image(encoded(brick, "PNG", icc_profile=b"damaged")), brick) == 0


def test_a_reread_heic_gives_the_same_pixels_and_is_then_let_go(formats):
    iphone = formats / "pillow_heif/heif_other/pug.heic"
    expected = [read_image(iphone, side) for side in (360, 900)]
    with rereading():
        with rereading():
            assert read_image(iphone, 360) == expected[0]
            kept = weakref.ref(open_heif(iphone.read_bytes()))
        assert read_image(iphone.read_bytes(), 900) == expected[1]
        assert open_heif(iphone.read_bytes()) is kept()
    assert kept() is None


def test_transparency_shows_white():
    assert read_image(Image.new("RGBA", (4, 4), (0, 0, 0, 0))).getpixel((0, 0)) == (255, 255, 255)


def test_a_callers_image_is_left_alone():
    theirs = Image.new("RGB", (4, 4), "red")
    read_image(theirs).paste("blue", (0, 0, 4, 4))
    assert theirs.getpixel((0, 0)) == (255, 0, 0)


@given(st.integers(1, 90), st.integers(1, 90), st.integers(1, 40))
def test_reducing_in_bands_equals_reducing_at_once(width, height, short_side):
    noise = np.random.default_rng(0).integers(256, size=(height, width, 3), dtype=np.uint8)
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(decoding, "BAND_PIXELS", 200)
        image = read_image(noise, short_side)
    factor = max(1, min(width, height) // short_side)
    assert image.tobytes() == Image.fromarray(noise).reduce(factor).tobytes()


@pytest.mark.parametrize("name", ["photo.PNG", "photo", "photo.nef", "собака 犬.heic"])
def test_contents_decide_the_format(formats, tmp_path, name):
    original = formats / "pillow/hopper.jpg"
    assert read_image(shutil.copy(original, tmp_path / name)) == read_image(original)


@pytest.mark.parametrize("progressive", [False, True])
def test_a_jpeg_without_its_last_bytes_is_read(portrait, progressive):
    jpeg = encoded(portrait.reduce(4), "JPEG", progressive=progressive)
    assert difference(read_image(jpeg[:-150], 100), portrait) < 3


def test_bad_files_give_their_cause(portrait, tmp_path):
    small = portrait.reduce(4)
    jpeg, png = encoded(small, "JPEG"), encoded(small, "PNG")
    causes = {
        b"": "empty",
        b"words": "not a photo",
        jpeg[: len(jpeg) // 4]: "cut short",
        png[: len(png) // 2]: "damaged",
        make_dng(small)[:-20]: "damaged",
        tmp_path / "missing.jpg": "No such file",
    }
    for source, cause in causes.items():
        with pytest.raises(PhotoError, match=cause):
            read_photo(source, 100)


@given(st.sampled_from(["jpg", "gif", "webp", "tif", "bmp"]), st.integers(0, 300), st.binary())
def test_damage_is_a_photo_error_or_a_photo(formats, suffix, place, junk):
    data = (formats / f"pillow/hopper.{suffix}").read_bytes()
    try:
        assert read_image(data[:place] + junk[:8] + data[place + 3 :], 32).mode == "RGB"
    except PhotoError as error:
        assert str(error)


@pytest.mark.parametrize("side", [17_500, 60_000])
def test_a_photo_past_the_limit_is_refused_from_its_header(side):
    png = encoded(Image.new("L", (1, 1)), "PNG")
    header = b"IHDR" + struct.pack(">II", side, side) + png[24:29]
    with pytest.raises(PhotoError, match="300 megapixels"):
        read_photo(png[:12] + header + struct.pack(">I", zlib.crc32(header)) + png[33:])


@pytest.mark.skipif(sys.platform != "linux", reason="reads the peak from /proc")
def test_200_megapixels_take_little_memory(tmp_path):
    Image.new("L", (16320, 12240), 90).save(tmp_path / "huge.jpg")
    script = (
        "from snoot.photos.decoding import read_photo;"
        "assert read_photo('huge.jpg', 360).size == (16320, 12240);"
        "print(open('/proc/self/status').read().split('VmHWM:')[1].split()[0])"
    )
    assert int(subprocess.check_output([sys.executable, "-c", script], cwd=tmp_path)) < 150_000


@pytest.mark.parametrize("name", ["shot.DNG", "shot.tif", "shot.jpg"])
def test_raw_is_read_from_its_large_preview(portrait, tmp_path, name):
    sensor, sideways = Image.new("RGB", (300, 200)), portrait.rotate(90, expand=True)
    (tmp_path / name).write_bytes(make_dng(sensor, sideways, orientation=6))
    photo = read_photo(tmp_path / name, 100)
    assert photo.size == portrait.size
    assert difference(photo.image, portrait) < 2


@pytest.mark.parametrize("short_side", [None, 100])
def test_raw_with_only_a_thumbnail_is_developed(portrait, short_side):
    sensor = portrait.resize((400, 600)).rotate(90, expand=True)
    photo = read_photo(make_dng(sensor, orientation=6), short_side)
    assert photo.size == (400, 600)
    assert difference(photo.image, portrait) < 20
