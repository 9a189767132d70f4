package org.spanwake.engine.internal.ftrace;

import java.io.IOException;
import java.util.zip.ZipException;

/** Steps through one CPU's pages in a trace.dat, and holds one chunk of them at a time. */
final class DatPages {
    private static final int PLAIN_CHUNK_BYTES = 1 << 16;

    /** The current page is here, at {@link #offset}. */
    byte[] data = {};

    int offset;
    final int pageBytes;

    private final DatInput in;
    private final boolean compressed;
    private int chunkBytes;

    /** What is left: chunks if they are compressed, and otherwise bytes. */
    private long left;

    DatPages(DatInput file, DatHeader.Buffer buffer, DatHeader.Extent extent) throws IOException {
        in = file.at(extent.offset());
        pageBytes = buffer.pageBytes();
        compressed = buffer.compressed();
        left = compressed ? in.number(4) : extent.bytes();
        if (left < 0) {
            throw new ZipException("its size is impossible");
        }
    }

    boolean next() throws IOException {
        offset += pageBytes;
        while (offset + pageBytes > chunkBytes) {
            if (left == 0 || (!compressed && left < pageBytes)) {
                return false;
            }
            readChunk();
        }
        return true;
    }

    private void readChunk() throws IOException {
        int packedBytes = compressed ? DatInput.blockSize(in.number(4)) : 0;
        int length = compressed ? DatInput.blockSize(in.number(4)) : plainChunkBytes();
        data = data.length < length ? new byte[length] : data;
        if (compressed) {
            in.unpack(packedBytes, data, length);
        } else {
            in.read(data, length);
        }
        left -= compressed ? 1 : length;
        chunkBytes = length;
        offset = 0;
    }

    /** Whole pages, and no more than a file that is cut off has. */
    private int plainChunkBytes() {
        long bytes = Math.min(PLAIN_CHUNK_BYTES, Math.min(left, in.size - in.position));
        return (int) Math.max(pageBytes, bytes - bytes % pageBytes);
    }

    /** Skips to the last few chunks, without unpacking any. */
    void skipToEnd() throws IOException {
        if (compressed) {
            for (; left > 2; left--) {
                long packedBytes = in.number(4);
                in.skip(packedBytes + 4);
            }
        } else {
            long bytes = Math.max(0, Math.min(left, in.size - in.position) - 2L * PLAIN_CHUNK_BYTES);
            in.skip(bytes - bytes % pageBytes);
            left -= bytes - bytes % pageBytes;
        }
        chunkBytes = 0;
    }
}
