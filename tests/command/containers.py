"""Builds WAV and SigMF files from their specifications, faults included."""

import struct


def chunk(name, body, length=None):
    return name + struct.pack("<I", len(body) if length is None else length) + body + b"\0" * (len(body) % 2)


def fmt_chunk(channels=2, bits=16, encoding=1, rate=48000, extensible=False):
    block = channels * bits // 8
    body = struct.pack("<HHIIHH", 0xFFFE if extensible else encoding, channels, rate, rate * block, block, bits)
    if extensible:
        body += struct.pack("<HHIH", 22, bits, 3, encoding) + bytes.fromhex("000000001000800000aa00389b71")
    return chunk(b"fmt ", body)


def riff(*chunks, length=None):
    return chunk(b"RIFF", b"WAVE" + b"".join(chunks), length)


def rf64(fmt, data, *later):
    ds64 = chunk(b"ds64", struct.pack("<QQQI", 0, len(data), 0, 0))
    return b"RF64\xff\xff\xff\xffWAVE" + ds64 + fmt + chunk(b"data", data, 0xFFFFFFFF) + b"".join(later)


def sigmf_meta(datatype, captures=(), **fields):
    fields = {"datatype": datatype, "version": "1.2.0", **fields}
    return {
        "global": {f"core:{k}": v for k, v in fields.items()},
        "captures": list(captures),
        "annotations": [],
    }
