package org.spanwake.engine.internal.ftrace;

import com.github.luben.zstd.Zstd;
import com.github.luben.zstd.ZstdException;
import java.io.EOFException;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.channels.FileChannel;
import java.nio.charset.StandardCharsets;
import java.util.zip.DataFormatException;
import java.util.zip.Inflater;
import java.util.zip.ZipException;
import org.spanwake.engine.internal.io.InputException;

/**
 * Reads numbers, texts and compressed blocks from a place in trace-cmd's file, or from a block that was unpacked. It
 * throws an {@link EOFException} at the end, and a {@link ZipException} for anything that cannot be.
 */
final class DatInput {
    /** No part of a sound file that is read in one piece comes near this. */
    static final int MAX_BLOCK_BYTES = 32 << 20;

    private static final int MAX_NAME_BYTES = 1024;

    /** Fills a buffer from a position, as far as it can. */
    @FunctionalInterface
    private interface Source {
        int read(ByteBuffer into, long position) throws IOException;
    }

    ByteOrder order = ByteOrder.LITTLE_ENDIAN;
    String compression = "none";
    long position;
    final long size;
    private final Source source;
    private byte[] packed = {};

    DatInput(FileChannel file) throws IOException {
        this(file::read, file.size());
    }

    private DatInput(Source source, long size) {
        this.source = source;
        this.size = size;
    }

    /** A second reader of the same bytes. */
    DatInput at(long start) {
        return like(new DatInput(source, size), start);
    }

    /** A reader of some bytes, in this one's byte order. */
    DatInput over(byte[] bytes) {
        Source array =
                (into, from) -> into.put(bytes, (int) from, into.remaining()).position();
        return like(new DatInput(array, bytes.length), 0);
    }

    /** Gives another reader this one's byte order and compression, and a position. */
    DatInput like(DatInput other, long start) {
        other.order = order;
        other.compression = compression;
        other.position = start;
        return other;
    }

    void skip(long bytes) throws EOFException {
        if (position < 0 || bytes < 0 || bytes > size - position) {
            throw new EOFException();
        }
        position += bytes;
    }

    void read(byte[] into, int length) throws IOException {
        long start = position;
        skip(length);
        for (ByteBuffer buffer = ByteBuffer.wrap(into, 0, length); buffer.hasRemaining(); ) {
            if (source.read(buffer, start + buffer.position()) < 0) {
                throw new EOFException();
            }
        }
    }

    byte[] bytes(long length) throws IOException {
        at(position).skip(length);
        byte[] bytes = new byte[blockSize(length)];
        read(bytes, bytes.length);
        return bytes;
    }

    static int blockSize(long bytes) throws ZipException {
        if (bytes < 0 || bytes > MAX_BLOCK_BYTES) {
            throw new ZipException("a part of it claims " + Long.toUnsignedString(bytes) + " bytes");
        }
        return (int) bytes;
    }

    /** Reads an unsigned number. */
    long number(int length) throws IOException {
        byte[] bytes = bytes(length);
        long value = 0;
        for (int i = 0; i < length; i++) {
            value = value << Byte.SIZE | bytes[order == ByteOrder.BIG_ENDIAN ? i : length - 1 - i] & 0xFF;
        }
        return value;
    }

    String text(long length) throws IOException {
        return new String(bytes(length), StandardCharsets.ISO_8859_1);
    }

    /** Reads a text that ends with a zero. */
    String name() throws IOException {
        String ahead = at(position).text(Math.min(MAX_NAME_BYTES, size - position));
        int end = ahead.indexOf(0);
        if (end < 0) {
            throw ahead.length() < MAX_NAME_BYTES ? new EOFException() : new ZipException("a name has no end");
        }
        position += end + 1;
        return ahead.substring(0, end);
    }

    void expect(String name) throws IOException {
        if (!name().equals(name)) {
            throw new ZipException("its " + name + " is not where it should be");
        }
    }

    /** Unpacks the next {@code packedBytes} bytes, which must give exactly {@code length}. */
    void unpack(int packedBytes, byte[] into, int length) throws IOException {
        at(position).skip(packedBytes);
        packed = packed.length < packedBytes ? new byte[packedBytes] : packed;
        read(packed, packedBytes);
        try {
            long made = compression.equals("zlib")
                    ? inflate(packedBytes, into, length)
                    : Zstd.decompressByteArray(into, 0, length, packed, 0, packedBytes);
            if (made != length) {
                throw new ZipException("compressed data has the wrong length");
            }
        } catch (ZstdException | DataFormatException e) {
            throw new ZipException("compressed data is corrupt");
        } catch (LinkageError e) {
            throw new InputException("the zstd library cannot be loaded from the temporary folder. Name one in TMPDIR"
                    + " from which programs may run, or use 'trace-cmd convert --compression none'");
        }
    }

    private int inflate(int packedBytes, byte[] into, int length) throws DataFormatException {
        Inflater inflater = new Inflater();
        try {
            inflater.setInput(packed, 0, packedBytes);
            int made = inflater.inflate(into, 0, length);
            return inflater.inflate(new byte[1]) == 0 && inflater.finished() ? made : -1;
        } finally {
            inflater.end();
        }
    }
}
