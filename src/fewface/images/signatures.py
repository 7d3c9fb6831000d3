"""File formats, known by how they start."""

import re

from fewface.errors import PhotoError

HEADER_BYTES = 400
RAW, MP4, MATROSKA = "camera raw", "MP4 or MOV", "WebM or MKV"
# The first that matches counts. Most raw files start as any TIFF does.
SIGNATURES = {
    "JPEG": rb"\xff\xd8\xff",
    "Apple's variant of PNG": rb"\x89PNG.{8}CgBI",
    "PNG": rb"\x89PNG\r\n\x1a\n",
    "AVIF": rb"....ftyp(avi[fs]|m[is]f1.{4,24}avif)",
    "HEIC": rb"....ftyp(he[iv][cxms]|m[is]f1)",
    "WebP": rb"RIFF....WEBP",
    "TIFF": rb"II[*+]\0|MM\0[*+]",
    "GIF": rb"GIF8[79]a",
    "BMP": rb"BM.{13}\0\0\0",
    "PGM": rb"P[1-6f]\s+[#\d]",
    RAW: rb"....ftypcrx |FUJIFILMCCD-RAW|IIR[OS]\x08\0|MMOR\0|IIU\0|II....HEAPCCDR|\0MRM|FOVb",
    "audio": rb"....ftypM4[ABP] |ID3[\x02-\x04]|RIFF....WAVE|fLaC",
    MP4: rb"....ftyp|[\0-\x08]...(moov|mdat|wide|free|skip|pnot)",
    MATROSKA: rb"\x1a\x45\xdf\xa3",
    "JPEG XL": rb"\xff\x0a|\0\0\0\x0cJXL ",
    "JPEG 2000": rb"\0\0\0\x0cjP  |\xff\x4f\xff\x51",
    "JPEG XR": rb"II\xbc",
    "Photoshop (PSD)": rb"8BPS\0",
    "GIMP (XCF)": rb"gimp xcf",
    "OpenEXR": rb"\x76\x2f\x31\x01",
    "Radiance HDR": rb"#\?(RADIANCE|RGBE)",
    "PAM or PFM": rb"P[7F]\n",
    "QOI": rb"qoif",
    "DICOM": rb".{128}DICM",
    "ICO": rb"\0\0\x01\0[^\0]\0",
    "PDF": rb"%PDF-",
    "PostScript": rb"%!PS|\xc5\xd0\xd3\xc6",
    "HTML": rb"(?i:\W*<(!doctype html|html))",
    "SVG": rb"\W*(?=<).*<svg",
    "ZIP": rb"PK\x03\x04",
    "AVI video": rb"RIFF....AVI ",
    "MPEG or AVCHD video": rb"\0\0\x01[\xb3\xba]|(....)?G[\x00\x40].{186}(....)?G",
    "WMV video": rb"\x30\x26\xb2\x75\x8e\x66\xcf\x11",
    "FLV video": rb"FLV\x01",
}
# The module of `decoders` for each format that is read as a photo.
DECODERS = {
    "JPEG": "jpeg",
    "PNG": "png",
    "AVIF": "avif",
    "HEIC": "heic",
    "WebP": "webp",
    "TIFF": "tiff",
    "GIF": "pillow",
    "BMP": "pillow",
    "PGM": "pillow",
    RAW: "raw",
}
VIDEOS = (MP4, MATROSKA)


def format_of(header: bytes) -> str | None:
    """The format of a file that starts with `header`, its first HEADER_BYTES."""
    matches = (name for name, start in SIGNATURES.items() if re.match(start, header, re.DOTALL))
    return next(matches, None)


def not_a_photo(header: bytes) -> PhotoError:
    kind, known = format_of(header), ", ".join(DECODERS)
    if not header:
        return PhotoError("The file is empty.")
    if kind in VIDEOS:
        return PhotoError(f"A video ({kind}), not a photo.")
    if kind and kind.endswith("video"):
        return not_a_video(header)
    if kind:
        return PhotoError(f"Its format, {kind}, is not supported. Photos are {known}.")
    return PhotoError(f"Not a photo ({known}).")


def not_a_video(header: bytes) -> PhotoError:
    kind, known = format_of(header), "MP4, MOV, WebM, MKV"
    if not header:
        return PhotoError("The file is empty.")
    if kind in DECODERS:
        return PhotoError(f"A photo ({kind}), not a video.")
    if kind:
        return PhotoError(f"Its format, {kind}, is not supported. Videos are {known}.")
    return PhotoError(f"Not a video ({known}).")
