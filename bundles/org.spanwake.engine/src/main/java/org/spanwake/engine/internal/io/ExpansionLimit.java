package org.spanwake.engine.internal.io;

import java.io.FilterInputStream;
import java.io.IOException;
import java.io.InputStream;
import org.jspecify.annotations.Nullable;
import org.spanwake.engine.internal.source.spanfile.SpanFile;

/** Counts bytes, and stops those that are too many for the packed ones that they came from. */
public final class ExpansionLimit extends FilterInputStream {
    /** How many times its size a gzipped file may unpack to, after the first {@link #FREE_BYTES}. */
    private static final int MAX_EXPANSION = 500;

    private static final int FREE_BYTES = 32 << 20;

    private final @Nullable ExpansionLimit packed;
    private long count;
    private @Nullable IOException fault;

    public ExpansionLimit(InputStream in, @Nullable ExpansionLimit packed) {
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
        if (fault != null) {
            throw fault;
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
            fault = e;
            throw e;
        }
    }

    /**
     * A file's own answer fails on a pipe. gzip asks whether a further member may follow, and a buffer whether to
     * read on, in which case a fault would cost it the bytes before.
     */
    @Override
    public int available() {
        return packed == null ? 1 : 0;
    }
}
