package org.spanwake.engine.internal.source.spanfile;

import com.fasterxml.jackson.core.JsonFactory;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.Reader;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import org.apache.commons.io.IOUtils;
import org.spanwake.engine.internal.io.Compression;

/**
 * A file that may hold spans, whatever its name. It is recognised by its first bytes, without a parser, so looking for
 * span files costs little.
 *
 * @param label how messages name it
 * @param given whether the user named it; one that was only found in a folder may turn out to be something else
 */
public record SpanFile(Path path, String label, boolean given) {
    public static final String FORMATS = "Jaeger JSON, OTLP (JSON, JSON lines or protobuf) or Zipkin JSON";

    /** How much of a file is searched for signs of spans. A log may have much else before its first. */
    private static final int HEAD_BYTES = 1 << 20;

    /** Random ids keep real span files from compressing by more than about 30 times. */
    private static final Compression.Limit EXPANSION = new Compression.Limit(500, 32 << 20);

    /** How the bytes are to be read. */
    enum Encoding {
        TEXT,
        PROTOBUF,
        /** As the OpenTelemetry Collector writes: each message after its length, in four bytes. */
        FRAMED_PROTOBUF
    }

    /** Opens the file, and unpacks it if it is compressed. The stream supports {@code mark}. */
    public InputStream open() throws IOException {
        return Compression.open(path, EXPANSION);
    }

    /** Peeks at the first bytes of a stream. */
    public static byte[] head(InputStream in) throws IOException {
        return Compression.peek(in, HEAD_BYTES);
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
        if (isProtobuf(head, 0)) {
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

    /** Whether a file with these first bytes is worth parsing. */
    public boolean seemsToHoldSpans(byte[] head) {
        if (encoding(head) != Encoding.TEXT) {
            return true;
        }
        String text = headText(head).strip();
        boolean json = text.startsWith("{") || text.startsWith("[");
        boolean hasSpanKeys = hasKey(text, "resourceSpans")
                || hasKey(text, "resource_spans")
                || (hasKey(text, "batches") && hasKey(text, "resource"))
                || (hasKey(text, "spanID") && hasKey(text, "operationName"))
                || (hasKey(text, "processes") && hasKey(text, "serviceName"))
                || (hasKey(text, "traceId") && (hasKey(text, "id") || hasKey(text, "startTimeUnixNano")))
                || (hasKey(text, "context") && hasKey(text, "span_id") && hasKey(text, "start_time"));
        return hasSpanKeys || (given && json);
    }

    private static boolean hasKey(String text, String key) {
        return text.contains('"' + key + '"');
    }
}
