"""One zstd stream that is flushed but never ended, as perf writes it."""

import ctypes
from ctypes import POINTER, byref, c_char_p, c_int, c_size_t, c_void_p

ZSTD_FLUSH = 1


class _Buffer(ctypes.Structure):
    _fields_ = [("bytes", c_void_p), ("size", c_size_t), ("position", c_size_t)]


class Compressor:
    def __enter__(self):
        zstd = self.zstd = ctypes.CDLL("libzstd.so.1")
        zstd.ZSTD_createCCtx.restype = c_void_p
        zstd.ZSTD_compressStream2.argtypes = [c_void_p, POINTER(_Buffer), POINTER(_Buffer), c_int]
        zstd.ZSTD_compressStream2.restype = c_size_t
        self.context = c_void_p(zstd.ZSTD_createCCtx())
        return self

    def __exit__(self, *_):
        self.zstd.ZSTD_freeCCtx(self.context)

    def flush(self, data):
        room = ctypes.create_string_buffer(2 * len(data) + 1024)
        source = _Buffer(ctypes.cast(c_char_p(data), c_void_p), len(data), 0)
        target = _Buffer(ctypes.addressof(room), len(room), 0)
        if self.zstd.ZSTD_compressStream2(self.context, byref(target), byref(source), ZSTD_FLUSH):
            raise RuntimeError("zstd did not flush")
        return room.raw[: target.position]
