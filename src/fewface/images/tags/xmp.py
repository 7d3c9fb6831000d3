"""An XMP packet as a tree that keeps everything in it, understood or not.

XMP may spell a simple field as an attribute or an element, and a structure with or without an
`rdf:Description` inside. These functions take any spelling. A node is a structure or `Xmp.root`,
and a name is "prefix:local" with a prefix from NAMESPACES, whichever the packet itself uses.
"""

import re
from collections.abc import Iterator
from typing import NoReturn, cast
from xml.dom import XMLNS_NAMESPACE, minidom
from xml.dom.minidom import Attr, Document, Element, Node, Text
from xml.parsers import expat

from fewface.images.containers.data import MOST_XMP_BYTES, TagError

NAMESPACES = {
    "x": "adobe:ns:meta/",
    "rdf": "http://www.w3.org/1999/02/22-rdf-syntax-ns#",
    "dc": "http://purl.org/dc/elements/1.1/",
    "xmp": "http://ns.adobe.com/xap/1.0/",
    "exif": "http://ns.adobe.com/exif/1.0/",
    "photoshop": "http://ns.adobe.com/photoshop/1.0/",
    "Iptc4xmpExt": "http://iptc.org/std/Iptc4xmpExt/2008-02-29/",
    "mwg-rs": "http://www.metadataworkinggroup.com/schemas/regions/",
    "stArea": "http://ns.adobe.com/xmp/sType/Area#",
    "stDim": "http://ns.adobe.com/xap/1.0/sType/Dimensions#",
    "MP": "http://ns.microsoft.com/photo/1.2/",
    "MPRI": "http://ns.microsoft.com/photo/1.2/t/RegionInfo#",
    "MPReg": "http://ns.microsoft.com/photo/1.2/t/Region#",
    "fewface": "urn:fewface:tags:1.0/",
}
RDF = NAMESPACES["rdf"]
BLANK = f'<x:xmpmeta xmlns:x="{NAMESPACES["x"]}"><rdf:RDF xmlns:rdf="{RDF}"/></x:xmpmeta>'.encode()
BEGIN, END = '<?xpacket begin="\ufeff" id="W5M0MpCehiHzreSzNTczkc9d"?>', '<?xpacket end="w"?>'
TRAILER = re.compile(rb"<\?xpacket end=[^>]*>")
MOST_ELEMENTS = 100_000
MOST_DEPTH = 100
IN_TEXT = str.maketrans({"&": "&amp;", "<": "&lt;", ">": "&gt;", "\r": "&#xD;"})
IN_ATTRIBUTE = IN_TEXT | str.maketrans({'"': "&quot;", "\n": "&#xA;", "\t": "&#x9;"})


class Xmp:
    """A packet, or a blank one. `where` names it in a TagError, as in "The XMP in the photo"."""

    def __init__(self, packet: bytes = b"", where: str = "The XMP") -> None:
        try:
            self._document = _parsed(packet)
            self.root = _root(self._document)
        except (expat.ExpatError, ValueError, LookupError) as error:
            raise TagError(f"{where} cannot be read: {error}.") from error

    def __bytes__(self) -> bytes:
        nodes = [node for node in self._document.childNodes if node.nodeName != "xpacket"]
        return "\n".join([BEGIN, *(_written(node, "\n") for node in nodes), END]).encode()


def _parsed(packet: bytes) -> Document:
    if len(packet) > MOST_XMP_BYTES:
        raise ValueError(f"it is past the limit of {MOST_XMP_BYTES // 2**20} MiB")
    if trailer := TRAILER.search(packet):
        packet = packet[: trailer.end()]
    # Programs pad a packet with spaces or zeros; in UTF-16, zeros are part of the text.
    if b"\0" not in packet.rstrip(b"\0 \t\r\n")[:4]:
        packet = packet.strip(b"\0 \t\r\n") or BLANK
    _check(packet)
    return minidom.parseString(packet)


def _check(packet: bytes) -> None:
    """A pass that builds nothing. Without a document type there is no entity to expand or fetch."""
    n_elements = depth = 0

    def refuse(*_: object) -> NoReturn:
        raise ValueError("it has a document type, which XMP does not allow")

    def enter(*_: object) -> None:
        nonlocal n_elements, depth
        n_elements, depth = n_elements + 1, depth + 1
        if n_elements > MOST_ELEMENTS or depth > MOST_DEPTH:
            raise ValueError(f"it has over {MOST_ELEMENTS:,} elements, or {MOST_DEPTH} levels")

    def leave(*_: object) -> None:
        nonlocal depth
        depth -= 1

    parser = expat.ParserCreate()
    parser.StartDoctypeDeclHandler = refuse
    parser.StartElementHandler, parser.EndElementHandler = enter, leave
    parser.Parse(packet, True)


def _root(document: Document) -> Element:
    top = cast(Element, document.documentElement)
    if _is(top, "rdf:RDF"):
        return top
    if top.namespaceURI != NAMESPACES["x"]:
        raise ValueError("it is XML, but not XMP")
    return next(_children(top, "rdf:RDF"), None) or _append(top, "rdf:RDF")


def field(node: Element | None, name: str) -> Element | None:
    """A field that is a structure or an array."""
    found = _field(node, name)
    return found if isinstance(found, Element) else None


def text(node: Element | None, name: str) -> str:
    """A simple field's value; "" if there is none."""
    found = _field(node, name)
    return "" if found is None else value(found)


def value(simple: Element | Attr) -> str:
    if isinstance(simple, Attr):
        return simple.value.strip()
    own = "".join(child.data for child in simple.childNodes if isinstance(child, Text)).strip()
    return own or text(simple, "rdf:value")


def items(node: Element | None, name: str) -> list[Element]:
    array = _array(field(node, name))
    return list(_children(array, "rdf:li")) if array else []


def add_text(node: Element, name: str, content: str) -> None:
    remove(node, name)
    _fill(_append(_holder(node), name), content)


def add_structure(node: Element, name: str) -> Element:
    remove(node, name)
    return _fill(_append(_holder(node), name), None)


def add_item(node: Element, name: str, content: str | None = None) -> Element:
    """Add text, or else a structure, to an array, which is made if need be."""
    array = _array(field(node, name))
    if array is None:
        # Some programs write a lone keyword without its array.
        lone = text(node, name)
        remove(node, name)
        array = _append(_append(_holder(node), name), "rdf:Bag")
        if lone:
            _fill(_append(array, "rdf:li"), lone)
    return _fill(_append(array, "rdf:li"), content)


def remove(node: Element, name: str) -> None:
    found = _field(node, name)
    if isinstance(found, Attr):
        cast(Element, found.ownerElement).removeAttributeNode(found)
    elif found is not None:
        drop(found)


def drop(element: Element) -> None:
    cast(Element, element.parentNode).removeChild(element)


def _is(node: Node, name: str) -> bool:
    prefix, local = name.split(":")
    return node.localName == local and node.namespaceURI == NAMESPACES[prefix]


def _children(parent: Element, *names: str) -> Iterator[Element]:
    for child in parent.childNodes:
        if isinstance(child, Element) and any(_is(child, name) for name in names):
            yield child


def _array(element: Element | None) -> Element | None:
    return element and next(_children(element, "rdf:Bag", "rdf:Seq", "rdf:Alt"), None)


def _field(node: Element | None, name: str) -> Element | Attr | None:
    prefix, local = name.split(":")
    for holder in [node, *_children(node, "rdf:Description")] if node else []:
        if found := holder.getAttributeNodeNS(NAMESPACES[prefix], local):
            return found
        for child in _children(holder, name):
            return child
    return None


def _holder(node: Element) -> Element:
    """The element of a structure that may take fields as children."""
    if node.getAttributeNS(RDF, "parseType") == "Resource":
        return node
    for description in _children(node, "rdf:Description"):
        return description
    description = _append(node, "rdf:Description")
    if _is(node, "rdf:RDF"):
        description.setAttributeNS(RDF, _qualified(description, "rdf:about"), "")
        return description
    # A structure that is all attributes may have no children, so they move one level in.
    for attribute in list(node.attributes.values()):
        if attribute.namespaceURI != XMLNS_NAMESPACE:
            description.setAttributeNS(attribute.namespaceURI, attribute.name, attribute.value)
            node.removeAttribute(attribute.name)
    return description


def _append(parent: Element, name: str) -> Element:
    document = cast(Document, parent.ownerDocument)
    uri = NAMESPACES[name.split(":")[0]]
    return parent.appendChild(document.createElementNS(uri, _qualified(parent, name)))


def _fill(element: Element, content: str | None) -> Element:
    if content is None:
        element.setAttributeNS(RDF, _qualified(element, "rdf:parseType"), "Resource")
    else:
        element.appendChild(cast(Document, element.ownerDocument).createTextNode(content))
    return element


def _qualified(element: Element, name: str) -> str:
    """The name with a prefix that holds at `element`, which is declared if none does."""
    prefix, local = name.split(":")
    uri, line = NAMESPACES[prefix], [element]
    while isinstance(line[0].parentNode, Element):
        line.insert(0, line[0].parentNode)
    bound = {
        key.removeprefix("xmlns:"): bound_to
        for outer in line
        for key, bound_to in outer.attributes.items()
        if key.startswith("xmlns:")
    }
    for known, bound_to in bound.items():
        if bound_to == uri:
            return f"{known}:{local}"
    while prefix in bound:
        prefix += "_"
    declarer = next((outer for outer in line if _is(outer, "rdf:Description")), element)
    declarer.setAttributeNS(XMLNS_NAMESPACE, f"xmlns:{prefix}", uri)
    return f"{prefix}:{local}"


def _written(node: Node, margin: str) -> str:
    """Not minidom's own writer, which before Python 3.13 loses the line breaks in attributes."""
    if isinstance(node, Text):
        return node.data.translate(IN_TEXT)
    if not isinstance(node, Element):
        return node.toxml()
    pairs = [f'{key}="{raw.translate(IN_ATTRIBUTE)}"' for key, raw in node.attributes.items()]
    start = (f"{margin}  " if len(pairs) > 2 else " ").join([f"<{node.tagName}", *pairs])
    solid = [
        child for child in node.childNodes if not isinstance(child, Text) or child.data.strip()
    ]
    nests = any(isinstance(child, Element) for child in solid)
    if nests and not any(isinstance(child, Text) for child in solid):
        inner = "".join(f"{margin} {_written(child, margin + ' ')}" for child in solid) + margin
    else:
        inner = "".join(_written(child, margin) for child in node.childNodes)
    return f"{start}>{inner}</{node.tagName}>" if inner else f"{start}/>"
