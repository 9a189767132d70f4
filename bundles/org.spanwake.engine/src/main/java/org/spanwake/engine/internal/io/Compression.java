package org.spanwake.engine.internal.io;

import static java.util.Objects.requireNonNullElse;

import java.io.BufferedInputStream;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.EOFException;
import java.io.FilterInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Set;
import java.util.function.LongSupplier;
import java.util.zip.ZipException;
import org.apache.commons.compress.compressors.CompressorException;
import org.apache.commons.compress.compressors.CompressorStreamFactory;
import org.apache.commons.io.IOUtils;
import org.apache.commons.io.input.BoundedInputStream;
import org.apache.commons.lang3.exception.ExceptionUtils;
import org.jspecify.annotations.Nullable;
import org.spanwake.engine.internal.text.Words;

/** Opens a file that may be compressed, whatever its name, and stops it from expanding to an absurd size. */
public final class Compression {
    /** The formats that people use. Commons Compress knows more, with signatures so short that text can have them. */
    private static final Set<String> FORMATS = Set.of("gz", "bzip2", "xz", "zstd", "lz4-framed");

    /** Browsers and servers sometimes compress a compressed file again. */
    private static final int MAX_LAYERS = 3;

    private static final int MAX_DECODER_KIB = 128 << 10;
    private static final int BUFFER_BYTES = 1 << 16;

    /** The OpenTelemetry Collector writes each zstd frame after its length, which has this many bytes. */
    private static final int LENGTH_BYTES = Integer.BYTES;

    /** How far a file may expand: by some times its size, after some bytes that are always allowed. */
    public record Limit(int times, long freeBytes) {
        public long bytesFor(long packedBytes) {
            return freeBytes + times * packedBytes;
        }

        public LimitException exceeded() {
            return new LimitException("it unpacks to more than " + Words.number(times)
                    + " times its size, which is the limit. If it is sound, unpack it yourself first");
        }
    }

    private Compression() {}

    /**
     * Returns a file's content, as a stream that supports {@code mark}. It throws an {@link EOFException} where
     * compressed data is cut off, and a {@link ZipException} where it is damaged.
     */
    public static InputStream open(Path path, Limit limit) throws IOException {
        BoundedInputStream file = BoundedInputStream.builder()
                .setInputStream(Files.newInputStream(path))
                .get();
        try {
            InputStream in = new BufferedInputStream(
                    new FilterInputStream(file) {
                        @Override
                        public int available() {
                            // Asking a pipe would fail.
                            return 0;
                        }
                    },
                    BUFFER_BYTES);
            if (formatAt(in, 0).isEmpty() && formatAt(in, LENGTH_BYTES).equals("zstd")) {
                in = new BufferedInputStream(new LengthPrefixedFrames(in), BUFFER_BYTES);
            }
            for (int layer = 0; layer < MAX_LAYERS && !formatAt(in, 0).isEmpty(); layer++) {
                in = new BufferedInputStream(new Expanded(in, limit, file::getCount), BUFFER_BYTES);
            }
            return in;
        } catch (IOException e) {
            file.close();
            throw e;
        }
    }

    /** Peeks at the next bytes of a stream. If it fails after some bytes, the failure is left for the next read. */
    public static byte[] peek(InputStream in, int bytes) throws IOException {
        ByteArrayOutputStream head = new ByteArrayOutputStream();
        in.mark(bytes + 1);
        try {
            IOUtils.copyLarge(in, head, 0, bytes);
        } catch (IOException e) {
            if (head.size() == 0) {
                throw e;
            }
        }
        in.reset();
        return head.toByteArray();
    }

    private static String formatAt(InputStream in, int offset) throws IOException {
        byte[] head = peek(in, offset + Long.BYTES * 2);
        try {
            String format = CompressorStreamFactory.detect(
                    new ByteArrayInputStream(head, Math.min(offset, head.length), head.length));
            return FORMATS.contains(format) ? format : "";
        } catch (CompressorException notCompressed) {
            return "";
        }
    }

    /** The bytes that one layer of compression expands to. */
    private static final class Expanded extends InputStream {
        /** A decoder loses all that it has made in the read that fails, so reads are short. */
        private static final int READ_BYTES = 256;

        private final InputStream packed;
        private final Limit limit;
        private final LongSupplier packedBytes;
        private @Nullable InputStream decoder;
        private long count;

        /** The first failure, which every later read throws again. */
        private @Nullable IOException failure;

        Expanded(InputStream packed, Limit limit, LongSupplier packedBytes) {
            this.packed = packed;
            this.limit = limit;
            this.packedBytes = packedBytes;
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
                if (decoder == null) {
                    decoder = new CompressorStreamFactory(true, MAX_DECODER_KIB).createCompressorInputStream(packed);
                }
                int read = decoder.read(buffer, offset, Math.min(length, READ_BYTES));
                count += Math.max(0, read);
                if (count > limit.bytesFor(packedBytes.getAsLong())) {
                    throw limit.exceeded();
                }
                return read;
            } catch (IOException | RuntimeException | LinkageError e) {
                failure = classify(e);
                throw failure;
            }
        }

        private static IOException classify(Throwable thrown) {
            Throwable cause = ExceptionUtils.getRootCause(thrown);
            String message = requireNonNullElse(cause.getMessage(), "");
            if (cause instanceof LimitException || cause instanceof EOFException) {
                return (IOException) cause;
            } else if (cause instanceof LinkageError) {
                return new LimitException("the zstd library cannot be loaded from the temporary folder. Name one in"
                        + " TMPDIR from which programs may run, or unpack the file yourself");
            }
            return message.matches("(?i).*(truncated|unexpected end).*")
                    ? new EOFException()
                    : new ZipException(message);
        }

        @Override
        public void close() throws IOException {
            (decoder == null ? packed : decoder).close();
        }
    }
}
