package org.spanwake.ctf.metadata;

import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.function.Consumer;
import java.util.function.Function;
import org.spanwake.ctf.model.CtfException;
import org.spanwake.ctf.model.Metadata;
import org.spanwake.ctf.model.MetadataException;

/** Reads a trace's metadata file, whether plain or split into packets, and whether CTF 1.8 (TSDL) or CTF 2 (JSON). */
public final class MetadataFile {
    private static final int MAGIC = 0x75D11D57;
    private static final int HEADER_BYTES = 37;
    private static final int CTF2_HEADER_BYTES = 44;
    private static final long MAX_BYTES = 32L << 20;

    private MetadataFile() {}

    /**
     * Parses a metadata file. If it ends inside a declaration, as a file that is still being written may, that
     * declaration is left out and {@code onTruncated} receives a warning.
     */
    public static Metadata read(Path file, Consumer<String> onTruncated) throws IOException {
        if (Files.size(file) > MAX_BYTES) {
            throw new CtfException(file, "the metadata is over the limit of 32 MiB; is this a CTF trace?");
        }
        try {
            String text = new String(unpack(Files.readAllBytes(file)), StandardCharsets.UTF_8);
            text = text.startsWith("\uFEFF") ? text.substring(1) : text;
            return parseCompleteDeclarations(
                    text,
                    () -> onTruncated.accept(
                            file + ": it is cut off inside a declaration, so the events from there on cannot be read"));
        } catch (MetadataException e) {
            throw unreadable(file, e);
        }
    }

    private static Metadata parseCompleteDeclarations(String text, Runnable onTruncated) {
        boolean json = text.startsWith(JsonMetadataParser.SEPARATOR);
        Function<String, Metadata> parser = json ? JsonMetadataParser::parse : TsdlParser::parse;
        try {
            return parser.apply(text);
        } catch (MetadataException e) {
            int last = text.lastIndexOf(json ? JsonMetadataParser.SEPARATOR : "\nevent {");
            if (last <= 0 || (json ? isBalanced(text.substring(last)) : text.indexOf("\n};", last) >= 0)) {
                throw e;
            }
            Metadata whole = parser.apply(text.substring(0, last));
            if (whole.events().isEmpty()) {
                throw e;
            }
            onTruncated.run();
            return whole;
        }
    }

    private static boolean isBalanced(String json) {
        return !json.isBlank()
                && json.chars().map(c -> c == '{' ? 1 : c == '}' ? -1 : 0).sum() == 0;
    }

    public static CtfException unreadable(Path file, MetadataException cause) {
        return new CtfException(file, "the metadata cannot be read: " + cause.getMessage() + ". " + cause.remedy());
    }

    /** Strips the packet headers from metadata that is split into packets. Plain metadata is returned as it is. */
    private static byte[] unpack(byte[] bytes) {
        ByteBuffer in = ByteBuffer.wrap(bytes);
        if (bytes.length < Integer.BYTES
                || (in.getInt(0) != MAGIC && in.order(ByteOrder.LITTLE_ENDIAN).getInt(0) != MAGIC)) {
            return bytes;
        }
        ByteArrayOutputStream text = new ByteArrayOutputStream(bytes.length);
        for (int at = 0; at < bytes.length; ) {
            if (at > 0 && bytes.length - at < CTF2_HEADER_BYTES) {
                break;
            }
            if (bytes.length - at < CTF2_HEADER_BYTES || in.getInt(at) != MAGIC) {
                throw new MetadataException("there is no metadata packet at byte " + at);
            }
            int content = in.getInt(at + 24) >>> 3;
            int size = in.getInt(at + 28) >>> 3;
            int header = bytes[at + 35] == 2 ? CTF2_HEADER_BYTES : HEADER_BYTES;
            if (bytes[at + 32] != 0 || bytes[at + 33] != 0) {
                throw new MetadataException("the packet at byte " + at + " is compressed or encrypted");
            }
            if (content < header || content > size) {
                throw new MetadataException("the packet at byte " + at + " has an impossible size");
            }
            text.write(bytes, at + header, Math.min(content, bytes.length - at) - header);
            at += size;
        }
        return text.toByteArray();
    }
}
