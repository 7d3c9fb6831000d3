import errno
import io
import json
import os
import re
from datetime import datetime
from pathlib import Path
from xml.etree import ElementTree

import numpy as np
import pytest
import tifffile
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from PIL import Image
from PIL.PngImagePlugin import PngInfo

from fewface.errors import PhotoError
from fewface.images import (
    Region,
    TagError,
    read_photo,
    read_regions,
    sidecar_bytes,
    sidecar_path,
    sidecars,
    taken_at,
    with_tags,
    write_sidecar,
)
from tests.images.pictures import NOISE, PICTURE, dng, encoded, exif_for, needs, output, turned

ADA, ZOE = Region("Ada", (4, 6, 12, 16)), Region("Zoë 李 <&>", (30, 20, 16, 20))
GRACE = ADA._replace(name="Grace")
EMBEDDING = ["JPEG", "PNG", "WEBP", "TIFF"]
# A face in the stored pixels of PICTURE, and its centre and size as MWG gives them.
SPOT, SPOT_AREA = np.s_[6:18, 8:24], [0.25, 0.25, 0.25, 0.25]
DECLARATIONS = """xmlns:dc="http://purl.org/dc/elements/1.1/"
 xmlns:m="http://www.metadataworkinggroup.com/schemas/regions/"
 xmlns:a="http://ns.adobe.com/xmp/sType/Area#" xmlns:d="http://ns.adobe.com/xap/1.0/sType/Dimensions#"
 xmlns:MP="http://ns.microsoft.com/photo/1.2/" xmlns:MPReg="http://ns.microsoft.com/photo/1.2/t/Region#"
 xmlns:MPRI="http://ns.microsoft.com/photo/1.2/t/RegionInfo#" xmlns:own="urn:someone:else/"
 xmlns:photoshop="http://ns.adobe.com/photoshop/1.0/" xmlns:exif="http://ns.adobe.com/exif/1.0/"
"""


def packet(*properties, attributes=""):
    return f"""<x:xmpmeta xmlns:x="adobe:ns:meta/">
<rdf:RDF xmlns:rdf="http://www.w3.org/1999/02/22-rdf-syntax-ns#">
<rdf:Description rdf:about="" {DECLARATIONS} {attributes}>{"".join(properties)}</rdf:Description>
</rdf:RDF></x:xmpmeta>""".encode()


def mwg(*faces, kind="Face"):
    """As Lightroom spells them, for an upright PICTURE."""
    items = "".join(
        f'<rdf:li><rdf:Description m:Type="{kind}" m:Name="{name or ""}"><m:Area a:w="{w / 64}" '
        f'a:h="{h / 48}" a:x="{(x + w / 2) / 64}" a:y="{(y + h / 2) / 48}"/>'
        "</rdf:Description></rdf:li>"
        for name, (x, y, w, h) in faces
    )
    return f"""<m:Regions rdf:parseType="Resource"><m:AppliedToDimensions d:w="64" d:h="48"/>
<m:RegionList><rdf:Bag>{items}</rdf:Bag></m:RegionList></m:Regions>"""


def microsoft(*faces):
    items = "".join(
        f'<rdf:li MPReg:PersonDisplayName="{name}" '
        f'MPReg:Rectangle="{x / 64}, {y / 48}, {w / 64}, {h / 48}"/>'
        for name, (x, y, w, h) in faces
    )
    return f"""<MP:RegionInfo><rdf:Description><MPRI:Regions><rdf:Bag>{items}</rdf:Bag>
</MPRI:Regions></rdf:Description></MP:RegionInfo>"""


def keywords(*words):
    items = "".join(f"<rdf:li>{word}</rdf:li>" for word in words)
    return f"<dc:subject><rdf:Bag>{items}</rdf:Bag></dc:subject>"


def listed(sidecar, name):
    return [item.text for item in ElementTree.parse(sidecar).iterfind(f".//{{*}}{name}/*/*")]


def saved(path, content):
    path.write_bytes(content)
    return path


def with_xmp(kind, xmp, orientation=1):
    if kind == "DNG":
        return dng(orientation=orientation, tags=[(700, "B", len(xmp), xmp)])
    if kind == "TIFF":
        return encoded(PICTURE, kind, tiffinfo={274: orientation, 700: xmp})
    if kind == "PNG":
        (text := PngInfo()).add_itxt("XML:com.adobe.xmp", xmp.decode(), zip=True)
        return encoded(PICTURE, kind, exif=exif_for(orientation), pnginfo=text)
    return encoded(PICTURE, kind, exif=exif_for(orientation), xmp=xmp)


def upright_spot(orientation):
    mask = np.zeros(PICTURE.shape[:2], np.uint8)
    mask[SPOT] = 1
    left, top, right, bottom = Image.fromarray(turned(mask, orientation)).getbbox()
    return left, top, right - left, bottom - top


@pytest.fixture
def photo(tmp_path):
    return saved(tmp_path / "photo.jpg", encoded(PICTURE, "JPEG"))


@pytest.fixture
def sidecar(photo):
    return photo.with_name("photo.jpg.xmp")


@pytest.mark.parametrize("kind", [*EMBEDDING, "HEIF", "AVIF", "DNG"])
@pytest.mark.parametrize("orientation", range(1, 9))
def test_regions_are_read_upright_from_every_format(tmp_path, kind, orientation):
    for spelling in (mwg, microsoft):
        xmp = packet(spelling(("Ada", upright_spot(1))))
        path = saved(tmp_path / "photo", with_xmp(kind, xmp, orientation))
        assert read_regions(path) == [("Ada", upright_spot(orientation))]


@needs("exiftool")
@pytest.mark.parametrize(("kind", "filler"), [("GIF", 0), ("HEIF", 0), ("JPEG", 250)])
def test_what_exiftool_embeds_is_read(tmp_path, kind, filler):
    """A long list makes it move the regions to a JPEG's extended XMP."""
    path = saved(tmp_path / f"photo.{kind.lower()}", encoded(PICTURE, kind))
    source = saved(tmp_path / "source.xmp", packet(mwg(ADA, *[(None, ZOE.box)] * filler)))
    output("exiftool", "-q", "-overwrite_original", "-tagsfromfile", source, "-xmp:all", path)
    assert (b"/xmp/extension/" in path.read_bytes()) == bool(filler)
    assert read_regions(path) == [ADA]


def test_each_named_face_is_read_once_and_the_sidecar_counts_first(photo, sidecar):
    near, other = ("Ada L.", (5, 5, 12, 18)), ("Mary", ZOE.box)
    photo.write_bytes(with_xmp("JPEG", packet(mwg(near, (None, (50, 0, 9, 9))), microsoft(other))))
    sidecar.write_bytes(packet(mwg(ADA, ADA), microsoft(("Ada", (40, 0, 9, 9)), near)))
    assert read_regions(photo) == [ADA, other]


def test_what_is_no_face_or_has_no_place_is_left_out(photo, sidecar):
    for xmp in [mwg(ADA, kind="Pet"), mwg(("Ada", (70, 0, 5, 5))), mwg(("Ada", (0, 0, np.nan, 5)))]:
        sidecar.write_bytes(packet(xmp))
        assert read_regions(photo) == []
    sidecar.write_bytes(packet(mwg(("Ada", (-4, 40, 12, 16)))))
    assert read_regions(photo) == [("Ada", (0, 40, 8, 8))]


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_other_encodings(photo, sidecar, encoding):
    sidecar.write_bytes(packet(mwg(("Zoë", ADA.box))).decode().encode(encoding))
    write_sidecar(photo, [ZOE])
    assert read_regions(photo) == [("Zoë", ADA.box), ZOE]


@pytest.mark.parametrize("name", ["photo.jpg.xmp", "photo.JPG.XMP", "photo.xmp", "photo.Xmp"])
def test_a_sidecar_is_found_and_updated_under_any_of_its_names(photo, monkeypatch, name):
    sidecar = saved(photo.with_name(name), packet(mwg(ADA)))
    with monkeypatch.context() as patch:
        patch.delattr(os, "listdir")
        patch.delattr(os, "scandir")
        (found,) = sidecars(photo)
        assert found.samefile(sidecar)
        assert write_sidecar(photo, [ZOE]) == found
    assert read_regions(photo) == [ADA, ZOE]
    assert len(list(photo.parent.iterdir())) == 2


@needs("exiftool", "exiv2")
@pytest.mark.parametrize("kind", [*EMBEDDING, "sidecar"])
def test_other_programs_read_what_we_write_in_every_orientation(tmp_path, kind):
    files = []
    for orientation in range(1, 9):
        data = encoded(PICTURE, kind.replace("sidecar", "JPEG"), exif=exif_for(orientation))
        path = saved(tmp_path / str(orientation), data)
        faces = [Region(ZOE.name, upright_spot(orientation))]
        if kind == "sidecar":
            files.append(write_sidecar(path, faces))
        else:
            files.append(saved(tmp_path / f"copy{orientation}", with_tags(path, faces)))
            assert np.array_equal(read_photo(files[-1]), read_photo(path))
        assert read_regions(path if kind == "sidecar" else files[-1]) == faces
    reports = json.loads(output("exiftool", "-q", "-json", "-struct", *files))
    for file, report in zip(files, reports, strict=True):
        assert "Warning" not in report
        assert report["Subject"] == report["PersonInImage"] == [ZOE.name]
        area = dict(zip("XYWH", SPOT_AREA, strict=True)) | {"Unit": "normalized"}
        assert report["RegionInfo"] == {
            "AppliedToDimensions": {"W": 64, "H": 48, "Unit": "pixel"},
            "RegionList": [{"Name": ZOE.name, "Type": "Face", "Area": area}],
        }
        tags = dict(
            line.split(None, 1)
            for line in output("exiv2", "-PXkv", file).splitlines()
            if line.split()[1:]
        )
        region = "Xmp.mwg-rs.Regions/mwg-rs:RegionList[1]/mwg-rs:"
        assert tags[f"{region}Name"] == tags["Xmp.dc.subject"] == ZOE.name
        assert tags["Xmp.iptcExt.PersonInImage"] == ZOE.name
        assert [float(tags[f"{region}Area/stArea:{key}"]) for key in "xywh"] == SPOT_AREA


@settings(suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(
    st.integers(1, 8),
    st.text(st.characters(exclude_categories=["Cc", "Cs", "Cn"]), min_size=1).filter(
        lambda name: name == name.strip()
    ),
    st.tuples(*[st.integers(0, 23)] * 2, *[st.integers(1, 24)] * 2),
)
def test_each_write_replaces_the_last(photo, orientation, name, box):
    photo.write_bytes(encoded(PICTURE, "JPEG", exif=exif_for(orientation)))
    sidecar = write_sidecar(photo, [Region(name, box)])
    assert read_regions(photo) == [(name, box)]
    assert listed(sidecar, "subject") == listed(sidecar, "PersonInImage") == [name]


def test_all_else_in_a_sidecar_is_kept_and_only_ours_is_taken_out(photo, sidecar):
    mary = Region("Mary", (50, 0, 10, 10))
    edits = "<!-- note --><own:Curve><rdf:Seq><rdf:li> 0, 0 </rdf:li></rdf:Seq></own:Curve>"
    original = packet(edits, mwg(mary), keywords("Party", "Ada"), attributes='own:Text="a&#xA;b"')
    sidecar.write_bytes(original)
    write_sidecar(photo, [ADA, ZOE])
    assert read_regions(photo) == [mary, ADA, ZOE]
    assert listed(sidecar, "subject") == ["Party", "Ada", ZOE.name]
    write_sidecar(photo, [GRACE])
    assert read_regions(photo) == [mary, GRACE]
    assert listed(sidecar, "subject") == ["Party", "Ada", "Grace"]
    assert listed(sidecar, "PersonInImage") == ["Grace"]
    write_sidecar(photo, [])

    def content(xml):
        tree = ElementTree.fromstring(xml)
        return [(e.tag, e.attrib, None if len(e) else e.text) for e in tree.iter()]

    assert content(sidecar.read_bytes()) == content(original)
    assert b"<!-- note -->" in sidecar.read_bytes()


@pytest.mark.parametrize("spelling", [mwg, microsoft])
@pytest.mark.parametrize("name", ["Ada", "A. Lovelace"])
def test_another_programs_region_is_not_doubled_or_taken_out(photo, sidecar, spelling, name):
    theirs = Region(name, (1, 2, 20, 24))
    sidecar.write_bytes(packet(spelling(theirs)))
    for faces in ([ADA], []):
        write_sidecar(photo, faces)
        assert read_regions(photo) == [theirs]
        assert len(listed(sidecar, "RegionList")) == (spelling is mwg)


def test_an_unnamed_region_gets_the_name_and_gives_it_back(photo, sidecar):
    sidecar.write_bytes(packet(mwg((None, (3, 5, 14, 18)))))
    for faces in ([ADA], [GRACE], []):
        write_sidecar(photo, faces)
        assert read_regions(photo) == [(name, (3, 5, 14, 18)) for name, _ in faces]
        assert len(listed(sidecar, "RegionList")) == 1


def test_a_region_that_the_user_renamed_is_theirs(photo, sidecar):
    write_sidecar(photo, [ADA])
    sidecar.write_bytes(sidecar.read_bytes().replace(b"Name>Ada<", b"Name>Grace<"))
    write_sidecar(photo, [])
    assert read_regions(photo) == [GRACE]


@needs("exiftool")
def test_ours_are_still_known_after_another_program_rewrote_them(photo, sidecar):
    write_sidecar(photo, [ADA])
    source = saved(photo.with_name("source.xmp"), packet(mwg(ADA), microsoft(ADA)))
    output("exiftool", "-q", "-overwrite_original", "-tagsfromfile", source, "-xmp:all", sidecar)
    write_sidecar(photo, [GRACE])
    assert read_regions(photo) == [GRACE]
    assert b"Ada" not in sidecar.read_bytes()


def test_a_new_sidecar_hides_none_of_the_photos_own_tags(photo, sidecar):
    original = with_xmp("JPEG", packet(mwg(ADA), keywords("Party")))
    photo.write_bytes(original)
    write_sidecar(photo, [ADA, ZOE])
    assert listed(sidecar, "subject") == ["Party", "Ada", ZOE.name]
    assert re.findall(r":Name>(\w+)", sidecar.read_text("utf-8")) == ["Ada", "Zoë"]
    assert photo.read_bytes() == original


def test_nothing_is_written_without_a_change(photo, sidecar):
    assert write_sidecar(photo, []) == sidecar == sidecar_path(photo)
    assert not sidecar.exists()
    faces = [ADA, ZOE, ADA, Region(None, (50, 0, 9, 9))]
    expected = sidecar_bytes(photo, faces)
    assert not sidecar.exists()
    assert write_sidecar(photo, faces).read_bytes() == expected
    assert len(listed(sidecar, "RegionList")) == 3
    os.utime(sidecar, (1, 1))
    write_sidecar(photo, faces[::-1])
    assert sidecar.stat().st_mtime == 1


def test_a_raw_and_its_jpeg_keep_their_own_tags(photo, sidecar):
    raw = saved(photo.with_suffix(".NEF"), dng())
    assert write_sidecar(raw, [ADA]) == photo.with_suffix(".xmp")
    assert read_regions(photo) == []
    assert write_sidecar(photo, [ZOE]) == sidecar
    assert (read_regions(raw), read_regions(photo)) == ([ADA], [ZOE])
    twin = saved(photo.with_suffix(".cr2"), dng())
    assert write_sidecar(twin, [GRACE]).name == "photo.cr2.xmp"


def test_a_short_sidecar_that_may_be_anothers_is_not_changed(photo, sidecar):
    raw = saved(photo.with_suffix(".NEF"), dng())
    short = saved(photo.with_suffix(".xmp"), packet(keywords("Party")))
    assert write_sidecar(photo, [ADA]) == sidecar
    assert short.read_bytes() == packet(keywords("Party"))
    assert write_sidecar(raw, [ADA]) == short
    export = saved(photo.with_name("photo.jpg.png"), encoded(PICTURE, "PNG"))
    assert read_regions(export) == []
    assert sidecar_path(export).name == "photo.jpg.png.xmp"


UNREADABLE = {
    "cut off": packet(mwg(ADA))[:-40],
    "not XML": b"Ada was here",
    "not XMP": b"<notes/>",
    "unknown encoding": b'<?xml version="1.0" encoding="none"?>' + packet(),
    "entities": b'<!DOCTYPE x [<!ENTITY a "Ada">]>' + packet(mwg(("&a;", ADA.box))),
    "deep": packet("<own:a>" * 2000, "</own:a>" * 2000),
    "many": packet("<own:a/>" * 101_000),
    "huge": packet(" " * 2**24),
}


@pytest.mark.parametrize("flaw", UNREADABLE)
def test_unreadable_xmp_costs_no_photo_and_is_never_overwritten(tmp_path, flaw):
    bad = UNREADABLE[flaw]
    good = saved(tmp_path / "good.png", with_xmp("PNG", packet(mwg(ADA))))
    sidecar = saved(tmp_path / "good.png.xmp", bad)
    for write in (write_sidecar, sidecar_bytes):
        with pytest.raises(TagError, match=r"good\.png\.xmp cannot be read"):
            write(good, [ZOE])
    assert sidecar.read_bytes() == bad
    spoilt = saved(tmp_path / "spoilt.png", with_xmp("PNG", bad))
    with pytest.raises(TagError, match="in the photo cannot be read"):
        with_tags(spoilt, [ADA])
    write_sidecar(spoilt, [ADA])
    for path in (good, spoilt):
        with pytest.raises(TagError) as caught:
            read_regions(path)
        assert caught.value.regions == [ADA]
        assert np.array_equal(read_photo(path), PICTURE)


def test_a_full_disk_leaves_the_old_sidecar_and_nothing_else(photo, sidecar, monkeypatch):
    before = write_sidecar(photo, [ADA]).read_bytes()

    def full(_):
        raise OSError(errno.ENOSPC, "No space left on device")

    monkeypatch.setattr(os, "fsync", full)
    with pytest.raises(TagError, match="No space left"):
        write_sidecar(photo, [ZOE])
    assert sidecar.read_bytes() == before
    assert set(photo.parent.iterdir()) == {photo, sidecar}


def test_a_sidecar_keeps_its_link_and_permissions(photo, sidecar):
    real = saved(photo.with_name("elsewhere"), packet())
    real.chmod(0o600)
    sidecar.symlink_to(real)
    write_sidecar(photo, [ADA])
    assert listed(real, "subject") == ["Ada"]
    assert real.stat().st_mode & 0o777 == 0o600


@pytest.mark.parametrize("face", [Region("A\0", ADA.box), Region("Ada", (64, 0, 5, 5))])
def test_what_xmp_cannot_hold_is_refused(photo, face):
    with pytest.raises(TagError, match=r"character|not in the photo"):
        write_sidecar(photo, [face])
    assert sidecars(photo) == []


@pytest.mark.parametrize("kind", EMBEDDING)
def test_a_tagged_copy_can_be_tagged_again(tmp_path, kind):
    path = saved(tmp_path / "photo", with_xmp(kind, packet(keywords("Party"))))
    pixels = read_photo(path)
    assert with_tags(path, []) == path.read_bytes()
    for faces in ([ADA, ZOE], [GRACE]):
        path.write_bytes(with_tags(path, faces))
        assert read_regions(path) == faces
        assert with_tags(path, faces) == path.read_bytes()
    data = path.read_bytes()
    assert (data.count(b"Party"), data.count(b"Ada")) == (1, 0)
    assert np.array_equal(Image.open(io.BytesIO(data)), pixels)


@pytest.mark.parametrize("options", [{}, {"lossless": True}])
@pytest.mark.parametrize("alpha", [False, True])
def test_a_plain_webp_is_extended(tmp_path, options, alpha):
    picture = np.dstack([PICTURE, PICTURE[..., 0]]) if alpha else PICTURE
    path = saved(tmp_path / "photo", encoded(picture, "WEBP", **options))
    with Image.open(io.BytesIO(with_tags(path, [ADA]))) as copy, Image.open(path) as original:
        assert np.array_equal(copy, original)
        assert b">Ada<" in copy.info["xmp"]


@pytest.mark.parametrize("options", [{"byteorder": ">"}, {"bigtiff": True}])
def test_a_tiff_keeps_its_pages_and_depth(tmp_path, options):
    pages = np.stack([NOISE, ~NOISE]).astype(np.uint16) * 250
    tifffile.imwrite(path := tmp_path / "photo.tif", pages, photometric="rgb", **options)
    path.write_bytes(with_tags(path, [ADA]))
    with tifffile.TiffFile(path) as file:
        assert np.array_equal([page.asarray() for page in file.pages], pages)
        assert b">Ada<" in file.pages.first.tags["XMP"].value


def test_a_jpegs_second_picture_and_trailer_stay_where_its_index_says(tmp_path):
    path = saved(tmp_path / "photo", encoded(PICTURE, "MPO") + b"a motion clip")
    tagged = with_tags(path, [ADA])
    assert tagged.endswith(path.read_bytes().partition(b"\xff\xda")[2])
    with Image.open(io.BytesIO(tagged)) as copy, Image.open(path) as original:
        assert tagged[copy.mpinfo[0xB002][0]["Size"] :].startswith(b"\xff\xd8")
        copy.seek(1)
        original.seek(1)
        assert np.array_equal(copy, original)


def test_what_cannot_be_embedded_can_go_in_a_sidecar(tmp_path):
    crowd = [Region(f"Person {n}", (n % 32 * 2, n // 32 * 2, 2, 2)) for n in range(150)]
    for kind, faces in [("HEIF", [ADA]), ("DNG", [ADA]), ("JPEG", crowd)]:
        path = saved(tmp_path / kind, with_xmp(kind, packet()))
        with pytest.raises(TagError, match=r"cannot be put inside|do not fit"):
            with_tags(path, faces)
        sidecar_path(path).write_bytes(sidecar_bytes(path, faces))
        assert read_regions(path) == faces


def test_a_missing_photo_is_not_a_fault_of_its_tags():
    with pytest.raises(PhotoError, match="No such file") as caught:
        read_regions(Path("absent.jpg"))
    assert not isinstance(caught.value, TagError)


def dated(taken):
    exif = Image.Exif()
    exif[306] = "2030:01:01 00:00:00"
    exif.get_ifd(34665).update({36867: taken, 36881: "+09:00"})
    return exif.tobytes()


@pytest.mark.parametrize("kind", [*EMBEDDING, "HEIF", "AVIF"])
def test_the_date_taken_is_the_cameras(tmp_path, kind):
    path = saved(tmp_path / "photo", encoded(PICTURE, kind, exif=dated("2021:06:14 23:30:05")))
    assert taken_at(path) == datetime(2021, 6, 14, 23, 30, 5)


def test_a_date_may_come_from_xmp_or_be_unknown(photo, sidecar):
    assert taken_at(photo) is taken_at(photo.with_name("absent")) is None
    xmp = packet(attributes='photoshop:DateCreated="1987-05-02"')
    photo.write_bytes(encoded(PICTURE, "JPEG", exif=dated("0000:00:00 00:00:00"), xmp=xmp))
    assert taken_at(photo) == datetime(1987, 5, 2)
    photo.write_bytes(encoded(PICTURE, "JPEG", exif=dated("2021:06:14 23:30:05"), xmp=xmp))
    sidecar.write_bytes(b"spoilt")
    assert taken_at(photo) == datetime(2021, 6, 14, 23, 30, 5)
    sidecar.write_bytes(packet(attributes='exif:DateTimeOriginal="2021-06-15T00:30+10:00"'))
    assert taken_at(photo) == datetime(2021, 6, 15, 0, 30)
