package org.spanwake.engine.internal.io;

import java.io.DataInputStream;
import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;

/** Joins frames that each come after their length, in four bytes, and leaves the lengths out. */
final class LengthPrefixedFrames extends InputStream {
    private final DataInputStream in;
    private long left;

    /** The stream must support {@code mark}. */
    LengthPrefixedFrames(InputStream in) {
        this.in = new DataInputStream(in);
    }

    @Override
    public int read() throws IOException {
        byte[] one = new byte[1];
        return read(one, 0, 1) < 0 ? -1 : one[0] & 0xFF;
    }

    @Override
    public int read(byte[] buffer, int offset, int length) throws IOException {
        while (left == 0) {
            if (Compression.peek(in, 1).length == 0) {
                return -1;
            }
            left = Integer.toUnsignedLong(in.readInt());
        }
        int read = in.read(buffer, offset, (int) Math.min(length, left));
        if (read < 0) {
            throw new EOFException();
        }
        left -= read;
        return read;
    }

    @Override
    public void close() throws IOException {
        in.close();
    }
}
