"""Read and write the keywords in an XMP packet, and leave the rest of it alone."""

from collections.abc import Iterator
from typing import Any

import pikepdf
from lxml import etree
from pikepdf.models.metadata import PdfMetadata

from snoot.outputs.keywords import FIELDS, LIGHTROOM, Mark, Tags

LEDGER_VERSION = 1
_LEDGER, _VERSION = "snoot:Ledger", "snoot:LedgerVersion"
_ADDED, _FOUND = "added", "found"

_NAMESPACES = {
    "dc": "http://purl.org/dc/elements/1.1/",
    "lr": "http://ns.adobe.com/lightroom/1.0/",
    "digiKam": "http://www.digikam.org/ns/1.0/",
    "snoot": "urn:snoot:keywords/",
}
for _prefix, _uri in _NAMESPACES.items():
    PdfMetadata.register_xml_namespace(_uri, _prefix)
    etree.register_namespace(_prefix, _uri)


class XmpError(Exception):
    """One file cannot take keywords. The message is the cause."""


class _Bag(set[str]):
    """In a field that it does not know, pikepdf writes an rdf:Bag only for a set."""

    def __init__(self, entries: list[str]) -> None:
        super().__init__(entries)
        self._entries = entries

    def __iter__(self) -> Iterator[str]:
        return iter(self._entries)


class Packet:
    """pikepdf's XMP editor works on a PDF's metadata, so an empty PDF holds the packet."""

    def __init__(self, data: bytes) -> None:
        self._holder, self._rdf = pikepdf.Pdf.new(), None
        try:
            if data.strip():
                self._rdf = _find_rdf(data)
                self._holder.Root.Metadata = self._holder.make_stream(data)
            self._xmp = self._holder.open_metadata(
                set_pikepdf_as_editor=False, update_docinfo=False, strict=True
            )
            self.tags = Tags({field: self._entries(field) for field in FIELDS}, self._ledger())
        except (SyntaxError, ValueError) as error:
            raise XmpError(f"its XMP cannot be parsed ({error})") from error

    def with_tags(self, tags: Tags) -> bytes:
        values: dict[str, str | set[str] | list[str]] = {
            field: _Bag(entries) if field == LIGHTROOM else entries
            for field, entries in tags.fields.items()
            if entries != self.tags.fields[field]
        }
        marks = (f"{m.kind}:{m.digest}:{_ADDED if m.added else _FOUND}" for m in tags.ledger)
        values[_VERSION] = str(LEDGER_VERSION) if tags.ledger else ""
        values[_LEDGER] = " ".join(sorted(marks))
        with self._xmp as xmp:
            for name, value in values.items():
                if value:
                    xmp[name] = value
                elif name in xmp:
                    del xmp[name]
        return self._holder.Root.Metadata.read_bytes()

    def _entries(self, field: str) -> list[str]:
        """In the file's order, by which stock agencies rank keywords, and which pikepdf drops."""
        value = self._xmp.get(field) or []
        if isinstance(value, str):
            return [value]
        items = [] if self._rdf is None else self._rdf.iterfind(f"*/{field}/*/*", _NAMESPACES)
        entries = [item.text for item in items if item.text]
        if set(entries) != set(filter(None, value)):
            raise XmpError(f"its {field} is laid out in a way that editing would damage")
        return entries

    def _ledger(self) -> frozenset[Mark]:
        if int(self._xmp.get(_VERSION) or 0) > LEDGER_VERSION:
            raise XmpError("a newer snoot wrote its keywords; upgrade to change them")
        marks = (mark.split(":") for mark in (self._xmp.get(_LEDGER) or "").split())
        return frozenset(Mark(kind, digest, state == _ADDED) for kind, digest, state in marks)


def _find_rdf(data: bytes) -> Any:
    """Even when strict, some versions of pikepdf replace what is not XMP with an empty packet."""
    root = etree.fromstring(data, etree.XMLParser(resolve_entities=False))
    rdf = next(root.iter("{http://www.w3.org/1999/02/22-rdf-syntax-ns#}RDF"), None)
    if rdf is None or root.getroottree().docinfo.doctype:
        raise ValueError("it is XML of another kind")
    return rdf
