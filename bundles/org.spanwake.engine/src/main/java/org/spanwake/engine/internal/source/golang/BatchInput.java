package org.spanwake.engine.internal.source.golang;

import java.io.BufferedInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.charset.StandardCharsets;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import org.spanwake.engine.internal.io.InputException;

/** Splits an execution trace into batches. After a fault it looks for the next batch, and goes on from there. */
final class BatchInput {
    /** The versions of the format. Go 1.24 writes that of 1.23, and 1.27 that of 1.26. */
    private static final Set<String> VERSIONS = Set.of("1.22", "1.23", "1.25", "1.26");

    private static final Pattern HEADER = Pattern.compile("go (\\d+\\.\\d+) trace\0*");
    private static final int HEADER_BYTES = 16;
    private static final int LONGEST_BATCH = 64 << 10;
    private static final int LONGEST_NUMBER = 10;
    private static final int LONGEST_HEAD = 2 + 4 * LONGEST_NUMBER;

    private final InputStream input;
    private long generation;
    private boolean skipped;

    /** Checks the header. A refusal's message does not name the file. */
    BatchInput(InputStream bytes) throws IOException {
        input = new BufferedInputStream(bytes, LONGEST_BATCH);
        String version = versionIn(input.readNBytes(HEADER_BYTES))
                .orElseThrow(() -> new InputException("it does not start as Go's execution traces do"));
        if (!VERSIONS.contains(version)) {
            throw new InputException("it is an execution trace of Go " + version
                    + ", and this Spanwake reads those of Go 1.22 to 1.27. Build the service with one of those, or use"
                    + " a newer Spanwake");
        }
    }

    /** The version that a file's first bytes name, if they are those of an execution trace. */
    static Optional<String> versionIn(byte[] head) {
        Matcher header =
                HEADER.matcher(new String(head, 0, Math.min(HEADER_BYTES, head.length), StandardCharsets.ISO_8859_1));
        return header.matches() ? Optional.of(header.group(1)) : Optional.empty();
    }

    /** Whether the last call of {@link #next} passed over bytes that are no whole batch. */
    boolean skipped() {
        return skipped;
    }

    /** The next batch, or null at the end. */
    @Nullable
    Batch next() throws IOException {
        skipped = false;
        while (true) {
            int first = input.read();
            EventType type = EventType.of(first);
            if (first < 0) {
                return null;
            } else if (type == EventType.EVENT_BATCH || type == EventType.EXPERIMENTAL_BATCH) {
                Batch batch = readBatch(type);
                if (batch != null) {
                    return batch;
                }
            }
            skipped |= type != EventType.END_OF_GENERATION;
        }
    }

    /** Reads what follows a batch's first byte. If that is no batch's head, it is left unread. */
    private @Nullable Batch readBatch(EventType type) throws IOException {
        input.mark(LONGEST_HEAD);
        if (type == EventType.EXPERIMENTAL_BATCH) {
            input.read();
        }
        long number = number(1);
        long thread = number(1);
        long ticks = number(1);
        // The runtime fills the size in later, and so pads it. That makes a batch's head hard to mistake.
        long size = number(LONGEST_NUMBER);
        boolean inOrder = skipped || generation == 0 || number == generation || number == generation + 1;
        if (number <= 0 || ticks < 0 || size < 0 || size > LONGEST_BATCH || !inOrder) {
            input.reset();
            return null;
        }
        byte[] bytes = input.readNBytes((int) size);
        generation = number;
        return bytes.length < size
                ? null
                : new Batch(number, thread, ticks, type == EventType.EVENT_BATCH ? bytes : new byte[0]);
    }

    /** Reads an unsigned number of at least so many bytes, or else gives the least long. */
    private long number(int fewestBytes) throws IOException {
        long value = 0;
        for (int count = 1; count <= LONGEST_NUMBER; count++) {
            int next = input.read();
            value |= (next & 0x7FL) << 7 * (count - 1);
            if (next < 0x80) {
                return next < 0 || count < fewestBytes ? Long.MIN_VALUE : value;
            }
        }
        return Long.MIN_VALUE;
    }
}
