package org.spanwake.engine.internal.source.spanfile;

import java.io.FilterInputStream;
import java.io.IOException;
import java.io.InputStream;
import org.jspecify.annotations.Nullable;

/**
 * Stops a gzipped file from unpacking to an absurd size. One instance counts the packed bytes, and a second one counts
 * the unpacked bytes and compares the two counts.
 */
final class ExpansionLimit extends FilterInputStream {
    /** How many times its size a gzipped file may unpack to, after the first {@link #FREE_BYTES}. */
    private static final int MAX_EXPANSION = 500;

    private static final int FREE_BYTES = 32 << 20;

    /** The stream that counts the packed bytes, or null if this is that stream. */
    private final @Nullable ExpansionLimit packed;

    private long count;
    /** The first failure, which every later read throws again. */
    private @Nullable IOException failure;

    ExpansionLimit(InputStream in, @Nullable ExpansionLimit packed) {
        super(in);
        this.packed = packed;
    }

    @Override
    public int read() throws IOException {
        byte[] one = new byte[1];
        return read(one, 0, 1) < 0 ? -1 : one[0] & 0xFF;
    }

    @Override
    public int read(byte[] buffer, int offset, int length) throws IOException {
        if (failure != null) {
            throw failure;
        }
        try {
            int read = in.read(buffer, offset, length);
            count += Math.max(0, read);
            if (packed != null && count > FREE_BYTES + packed.count * MAX_EXPANSION) {
                throw new SpanFile.LimitException("it unpacks to more than " + MAX_EXPANSION
                        + " times its size, which is the limit. If it is sound, unpack it with gunzip first");
            }
            return read;
        } catch (IOException e) {
            failure = e;
            throw e;
        }
    }

    /**
     * Gives a fixed answer, because asking the file fails on a pipe. The packed stream says 1, so that gzip looks for a
     * further member. The unpacked stream says 0, so that a buffer does not read ahead into a failure and lose the
     * bytes before it.
     */
    @Override
    public int available() {
        return packed == null ? 1 : 0;
    }
}
