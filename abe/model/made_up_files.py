"""Files that ABE makes up: what it uploads, and the picture of a page that gives no screenshot."""

import mimetypes
import struct
import zlib


def plain_png(width: int, height: int) -> bytes:
    def chunk(kind: bytes, data: bytes) -> bytes:
        return struct.pack(">I", len(data)) + kind + data + struct.pack(">I", zlib.crc32(kind + data))

    header = struct.pack(">IIBBBBB", width, height, 8, 0, 0, 0, 0)
    rows = zlib.compress((b"\0" + b"\xff" * width) * height)
    return b"\x89PNG\r\n\x1a\n" + chunk(b"IHDR", header) + chunk(b"IDAT", rows) + chunk(b"IEND", b"")


def made_up_file(name: str) -> tuple[str, bytes]:
    """Its type and content, which suit its name."""
    kind = mimetypes.guess_type(name)[0] or "text/plain"
    texts = {"application/json": b"{}", "text/csv": b"name,amount\nSample,1\n", "application/pdf": b"%PDF-1.1\n%%EOF\n"}
    return kind, plain_png(8, 8) if kind.startswith("image/") else texts.get(kind, b"Sample text\n")
