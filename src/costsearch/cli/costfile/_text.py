"""Bytes -> text, within the size limits."""

from typing import BinaryIO

from ._base import Note

MAX_BYTES = 512 * 2**20
MAX_ROWS = 10**7
_SPARE_LINES = 1000  # titles, a header and blank lines are not rows
_ENCODINGS = "ascii utf_8 utf_16 utf_16_le utf_16_be utf_32 utf_32_le utf_32_be cp1252"
_OTHER_FORMATS = {
    (b"PK\x03\x04", b"\xd0\xcf\x11\xe0"): "is a workbook or an archive, not text; save the sheet as CSV",
    (b"\x1f\x8b", b"\xfd7zXZ", b"\x28\xb5\x2f\xfd"): "is compressed; unpack it first",
    (b"%PDF-", b"{\\rtf"): "is a document, not plain text; save it as CSV",
}


def read_text(stream: BinaryIO, encoding: str | None, note: Note) -> str:
    """The stream's text, with "\\n" for every kind of line ending."""
    text = _decode(_read_bytes(stream), encoding, note)
    # Marks turn up inside files that were joined with cat; Ctrl-Z ends files from old Windows tools.
    text = text.replace("\ufeff", "").rstrip("\x1a")
    text = text.replace("\r\r\n", "\n").replace("\r\n", "\n").replace("\r", "\n")
    if "\0" in text:
        line = text.count("\n", 0, text.index("\0")) + 1
        raise ValueError(f"line {line}: a NUL byte, so this is not text; save it as CSV, or give --encoding")
    return text


def check_rows(count: int, spare: int = 0) -> None:
    if count > MAX_ROWS + spare:
        raise ValueError(f"more than {MAX_ROWS:,} rows, which is the limit; narrow the candidates first")


def _read_bytes(stream: BinaryIO) -> bytearray:
    data, feeds, returns = bytearray(), 0, 0
    while chunk := stream.read(2**20):
        data += chunk
        feeds, returns = feeds + chunk.count(b"\n"), returns + chunk.count(b"\r")
        check_rows(max(feeds, returns), _SPARE_LINES)
        if len(data) > MAX_BYTES:
            raise ValueError(f"more than {MAX_BYTES >> 20} MiB, which is the limit; drop rows or columns")
    for signatures, complaint in _OTHER_FORMATS.items():
        if data.startswith(signatures):
            raise ValueError(complaint)
    return data


def _decode(data: bytearray, encoding: str | None, note: Note) -> str:
    if encoding:
        try:
            return data.decode(encoding)
        except (LookupError, UnicodeError) as error:
            raise ValueError(f"{error}; give another --encoding, or none") from None
    from charset_normalizer import from_bytes

    # Labels are not prose, so the threshold is too high for any text to be turned down as a mess.
    match = from_bytes(
        data, cp_isolation=_ENCODINGS.split(), threshold=100, preemptive_behaviour=False
    ).best()
    # A few bytes of anything can pass for UTF-16, and then their lines run together.
    if match is None or (b"\n" in data and "\n" not in str(match)):
        raise ValueError("is not text, or its encoding is not clear; give --encoding, such as utf-8")
    if match.encoding not in ("ascii", "utf_8") and not match.bom:
        note(f"read as {match.encoding}; --encoding chooses another")
    return str(match)
