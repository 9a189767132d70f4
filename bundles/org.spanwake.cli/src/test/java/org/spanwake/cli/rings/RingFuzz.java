package org.spanwake.cli.rings;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;

/**
 * Reads a ring of arbitrary bytes. It may be refused, but only with an IOException. Its entries must be in order of
 * time, and only the recorder's own fields may be written. Jazzer drives this from releng/fuzz, and {@link
 * RingReaderTest} with fixed seeds.
 */
public final class RingFuzz {
    /** An input is the start of the header, and then records. */
    private static final int HEADER = 144;

    private static Path scratch;

    private RingFuzz() {}

    static byte[] seed(Path file) throws IOException {
        try (TestRing ring = new TestRing(file)) {
            ring.turnOn();
            ring.request(1, 40);
            ring.begin(5, 0, TestRing.bytes());
            ring.request(2, 40);
            byte[] all = Files.readAllBytes(file);
            return ByteBuffer.allocate(HEADER + (int) ring.head)
                    .put(all, 0, HEADER)
                    .put(all, 4096, (int) ring.head)
                    .array();
        }
    }

    /** Returns the number of events that were read. */
    static long read(Path file, byte[] input) throws IOException {
        int split = Math.min(HEADER, input.length);
        try (TestRing ring = new TestRing(file)) {
            ring.file.write(ByteBuffer.wrap(input, 0, split), 0);
            RingReader reader;
            try {
                reader = ring.turnOn();
            } catch (IOException refusal) {
                return 0;
            }
            ring.file.write(ByteBuffer.wrap(input, 0, split), 0);
            ring.file.write(ByteBuffer.wrap(input, split, Math.min(input.length - split, TestRing.CAPACITY)), 4096);
            byte[] before = Files.readAllBytes(file);
            ring.now = 2000;
            reader.drain(ring);
            ring.now += 2_000_000_000L;
            reader.drain(ring);
            reader.turnOff();
            reader.drainLast(ring);
            byte[] after = Files.readAllBytes(file);
            System.arraycopy(before, 128, after, 128, 16);
            require(Arrays.equals(before, after), "the recorder wrote outside its fields");
            long time = 1000;
            for (RingEntry entry : ring.entries) {
                boolean sane = !(entry instanceof RingEntry.Loss loss)
                        || loss.count() > 0 && time <= loss.from() && loss.from() <= loss.time();
                require(sane && time <= entry.time() && entry.time() <= ring.now, "out of order: " + entry);
                time = entry.time();
            }
            return ring.entries.stream()
                    .filter(RingEntry.Event.class::isInstance)
                    .count();
        }
    }

    private static void require(boolean condition, String problem) {
        if (!condition) {
            throw new AssertionError(problem);
        }
    }

    /** The arguments are the target's name, an empty folder and the folder of its corpus, which gets the seed. */
    public static void fuzzerInitialize(String[] arguments) throws IOException {
        scratch = Path.of(arguments[1], "ring");
        Files.write(Path.of(arguments[2], "seed"), seed(scratch));
    }

    public static void fuzzerTestOneInput(byte[] input) throws IOException {
        read(scratch, input);
    }
}
