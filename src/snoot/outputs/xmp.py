"""Read and write the keywords in an XMP packet, and leave the rest of it alone."""

from collections.abc import Iterator

import pikepdf
from lxml import etree
from pikepdf.models.metadata import PdfMetadata

from snoot.outputs.keywords import FIELDS, LIGHTROOM, Mark, Tags

LEDGER_VERSION = 1
_LEDGER, _VERSION = "snoot:Ledger", "snoot:LedgerVersion"
_ADDED, _FOUND = "added", "found"

PdfMetadata.register_xml_namespace("http://ns.adobe.com/lightroom/1.0/", "lr")
PdfMetadata.register_xml_namespace("http://www.digikam.org/ns/1.0/", "digiKam")
PdfMetadata.register_xml_namespace("urn:snoot:keywords/", "snoot")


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
        self._holder = pikepdf.Pdf.new()
        if data.strip():
            self._holder.Root.Metadata = self._holder.make_stream(data)
        try:
            self._xmp = self._holder.open_metadata(
                set_pikepdf_as_editor=False, update_docinfo=False, strict=True
            )
            self.tags = Tags(
                {field: self._entries(field, data) for field in FIELDS}, self._ledger()
            )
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

    def _entries(self, field: str, data: bytes) -> list[str]:
        value = self._xmp.get(field) or []
        entries = [entry for entry in ([value] if isinstance(value, str) else value) if entry]
        if isinstance(value, set):  # It has lost the order, by which stock agencies rank keywords.
            root = etree.fromstring(data, etree.XMLParser(resolve_entities=False))
            items = root.iterfind(f".//{{*}}{field.partition(':')[2]}/*/*")
            order = {item.text: place for place, item in enumerate(items)}
            entries.sort(key=order.__getitem__)
        return entries

    def _ledger(self) -> frozenset[Mark]:
        if int(self._xmp.get(_VERSION) or 0) > LEDGER_VERSION:
            raise XmpError("a newer snoot wrote its keywords; upgrade to change them")
        marks = (mark.split(":") for mark in (self._xmp.get(_LEDGER) or "").split())
        return frozenset(Mark(kind, digest, state == _ADDED) for kind, digest, state in marks)
