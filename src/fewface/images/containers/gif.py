"""GIF's XMP, which lies in an extension, as plain text."""

from fewface.images.containers.data import Data, Metadata

START = b"\x21\xff\x0bXMP DataXMP"
# The start of a ramp of bytes that leads other readers past the text.
END = b"\x01\xff\xfe\xfd"


def metadata(data: Data) -> Metadata:
    _, found, rest = data[:].partition(START)
    return Metadata(xmp=[rest.partition(END)[0]] if found else [])
