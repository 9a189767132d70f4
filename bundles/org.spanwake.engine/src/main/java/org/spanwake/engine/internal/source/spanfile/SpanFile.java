package org.spanwake.engine.internal.source.spanfile;

import com.fasterxml.jackson.core.JsonFactory;
import java.io.BufferedInputStream;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.PushbackInputStream;
import java.io.Reader;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.zip.GZIPInputStream;
import org.apache.commons.io.IOUtils;

/**
 * A file that may hold spans, whatever its name. It is recognised by its first bytes, without a parser, so looking for
 * span files costs little.
 *
 * @param label how messages name it
 * @param given whether the user named it; one that was only found in a folder may turn out to be something else
 */
public record SpanFile(Path path, String label, boolean given) {
    public static final String FORMATS = "Jaeger JSON, OTLP (JSON, JSON lines or protobuf) or Zipkin JSON";

    private static final int HEAD_BYTES = 1 << 16;

    /** How the bytes are to be read. */
    enum Encoding {
        TEXT,
        PROTOBUF,
        /** As the OpenTelemetry Collector writes: each message after its length, in four bytes. */
        FRAMED_PROTOBUF,
        ZSTD
    }

    /** Input that exceeds a stated limit. */
    public static final class LimitException extends IOException {
        private static final long serialVersionUID = 1L;

        public LimitException(String message) {
            super(message);
        }
    }

    /** Opens the file, and unpacks it if it is gzipped. The stream supports {@code mark}. */
    public InputStream open() throws IOException {
        InputStream file = Files.newInputStream(path);
        try {
            ExpansionLimit packed = new ExpansionLimit(file, null);
            PushbackInputStream in = new PushbackInputStream(packed, 2);
            byte[] magic = in.readNBytes(2);
            in.unread(magic);
            boolean gzipped = startsWith(magic, 0, 0x1F, 0x8B);
            InputStream unpacked = gzipped ? new ExpansionLimit(new GZIPInputStream(in, HEAD_BYTES), packed) : in;
            return new BufferedInputStream(unpacked, HEAD_BYTES);
        } catch (IOException e) {
            file.close();
            throw e;
        }
    }

    /** Peeks at the next bytes of a stream. If it fails after some bytes, the failure is left for the next read. */
    public static byte[] head(InputStream in) throws IOException {
        byte[] head = new byte[HEAD_BYTES];
        int length = 0;
        in.mark(HEAD_BYTES + 1);
        try {
            for (int read = in.read(head); read > 0; read = in.read(head, length, HEAD_BYTES - length)) {
                length += read;
            }
        } catch (IOException e) {
            if (length == 0) {
                throw e;
            }
        }
        in.reset();
        return Arrays.copyOf(head, length);
    }

    /** Decodes JSON's bytes. Jackson tells UTF-8 from UTF-16, with a byte-order mark or without. */
    static Reader text(InputStream bytes) throws IOException {
        // Only a parser that keeps no table of names reads UTF-8 through a Reader.
        JsonFactory factory = JsonFactory.builder()
                .disable(JsonFactory.Feature.CANONICALIZE_FIELD_NAMES)
                .build();
        return (Reader) factory.createParser(bytes).getInputSource();
    }

    /** A file's first bytes as text, or the empty string if they are no text. */
    public static String headText(byte[] head) {
        try {
            return IOUtils.toString(text(new ByteArrayInputStream(head)));
        } catch (IOException notText) {
            return "";
        }
    }

    static Encoding encoding(byte[] head) {
        if (startsWith(head, 0, 0x28, 0xB5, 0x2F, 0xFD) || startsWith(head, 4, 0x28, 0xB5, 0x2F, 0xFD)) {
            return Encoding.ZSTD;
        } else if (isProtobuf(head, 0)) {
            return Encoding.PROTOBUF;
        }
        return isProtobuf(head, 4) && head[0] < 9 ? Encoding.FRAMED_PROTOBUF : Encoding.TEXT;
    }

    /**
     * Whether OTLP protobuf starts at an offset. Its first byte, the tag of resource_spans, is also a line feed. So
     * this also looks for 0x12, the tag of a second field, which no text contains.
     */
    private static boolean isProtobuf(byte[] head, int from) {
        int last = from + 1;
        while (last < head.length && head[last] < 0) {
            last++;
        }
        return startsWith(head, from, 0x0A)
                && (startsWith(head, last + 1, 0x0A) || startsWith(head, last + 1, 0x12))
                && new String(head, StandardCharsets.ISO_8859_1).indexOf(0x12) >= 0;
    }

    private static boolean startsWith(byte[] bytes, int from, int... expected) {
        for (int i = 0; i < expected.length; i++) {
            if (from + i >= bytes.length || bytes[from + i] != (byte) expected[i]) {
                return false;
            }
        }
        return true;
    }

    /** Whether the file is worth parsing. A pipe can be read only once, so it is accepted if the user named it. */
    public boolean seemsToHoldSpans() throws IOException {
        if (!Files.isRegularFile(path)) {
            return given;
        }
        byte[] head;
        try (InputStream in = open()) {
            head = head(in);
        } catch (IOException e) {
            // If the user named the file, reading it later reports what is wrong.
            return given;
        }
        Encoding encoding = encoding(head);
        if (encoding != Encoding.TEXT) {
            return given || encoding != Encoding.ZSTD;
        }
        String text = headText(head).strip();
        boolean json = text.startsWith("{") || text.startsWith("[");
        boolean hasSpanKeys = hasKey(text, "resourceSpans")
                || hasKey(text, "resource_spans")
                || (hasKey(text, "batches") && hasKey(text, "resource"))
                || (hasKey(text, "spanID") && hasKey(text, "operationName"))
                || (hasKey(text, "processes") && hasKey(text, "serviceName"))
                || (hasKey(text, "traceId") && hasKey(text, "id"))
                || (hasKey(text, "context") && hasKey(text, "span_id") && hasKey(text, "start_time"));
        return given ? json || hasSpanKeys : json && hasSpanKeys;
    }

    private static boolean hasKey(String text, String key) {
        return text.contains('"' + key + '"');
    }
}
