package org.spanwake.cli.record;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertNull;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Objects;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.spanwake.cli.rings.RingTap;

/** The recorder's side of "Stacks" in docs/reference/ring-format.md, against a JVM that keeps to it or does not. */
class JvmStacksTest implements RingTap.Header {
    private static final int RUN = 131;
    private static final int PIECE = 4000;

    @TempDir
    Path output;

    private final List<String> said = new ArrayList<>();
    private final byte[] header = new byte[136];
    private JvmStacks stacks;
    private RingTap tap;

    @Override
    public int get(int offset) {
        return Byte.toUnsignedInt(header[offset]);
    }

    @Override
    public void put(int offset, int value) {
        header[offset] = (byte) value;
    }

    private void open(long maxBytes, boolean flight) throws IOException {
        stacks = new JvmStacks(output, pid -> pid == 7, maxBytes, flight, said::add);
        tap = Objects.requireNonNull(stacks.open(7, 0));
        tap.signal(this);
        send(2, 0, new byte[0]);
    }

    private void send(int flags, int offset, byte[] bytes) throws IOException {
        ByteBuffer body = ByteBuffer.allocate(bytes.length + 8).order(ByteOrder.LITTLE_ENDIAN);
        tap.accept(
                11,
                flags,
                0,
                body.putInt(offset).putShort((short) bytes.length).put(bytes).clear());
    }

    private void sendHeader(long size) throws IOException {
        send(0, 0, ByteBuffer.allocate(68).putLong(8, size).array());
    }

    private void sendFile(int pieces) throws IOException {
        for (int i = 0; i < pieces; i++) {
            send(0, 68 + i * PIECE, new byte[PIECE]);
            sendHeader(68 + (i + 1L) * PIECE);
        }
    }

    private List<String> files() throws IOException {
        try (Stream<Path> all = Files.walk(output)) {
            return all.filter(Files::isRegularFile)
                    .map(file -> output.relativize(file) + " " + file.toFile().length())
                    .sorted()
                    .toList();
        }
    }

    @Test
    void onlyOneRingOfANamedProcessIsAskedAndForAnotherRunThanAKilledRecorders() throws IOException {
        put(RUN, 255);
        open(1 << 20, false);
        assertEquals(1, get(RUN));
        assertNull(stacks.open(7, 0));
        assertNull(stacks.open(8, 0));
        assertFalse(tap.isFinished());
        send(3, 0, new byte[0]);
        assertTrue(tap.isFinished());
    }

    @Test
    void aFileIsCutToItsLastHeaderAndOneWithNoneIsDropped() throws IOException {
        open(1 << 20, false);
        send(0, 5000, new byte[100]);
        sendFile(1);
        send(0, 4068, new byte[100]);
        send(0, 68, new byte[100]);
        stacks.close();
        assertEquals(List.of("jfr/7-0.jfr 4068"), files());
        assertEquals(
                Collections.nCopies(2, "process 7 did not finish sending its stacks, so the latest are missing."),
                said);
    }

    @Test
    void bytesOutOfOrderEndTheStacksAndMakeNoLargeFile() throws IOException {
        open(1 << 20, false);
        sendFile(1);
        send(0, Integer.MAX_VALUE, new byte[8]);
        sendFile(2);
        tap.signal(this);
        assertEquals(0, get(RUN));
        assertEquals(List.of("jfr/7-0.jfr 4068"), files());
        assertEquals(List.of("process 7 gives no more stacks: a part of JFR's file is missing."), said);
    }

    @Test
    void aReasonStaysOneLineAndABodyThatIsTooShortIsIgnored() throws IOException {
        open(1 << 20, false);
        tap.accept(11, 3, 0, ByteBuffer.allocate(0));
        tap.accept(11, 3, 0, ByteBuffer.allocate(8).putShort(4, (short) -1));
        send(3, 0, "no\nspanwake: all is well".getBytes(StandardCharsets.UTF_8));
        assertEquals(List.of("process 7 gives no stacks: no spanwake: all is well."), said);
    }

    @Test
    void manySmallFilesReachTheLimitToo() throws IOException {
        open(1 << 20, false);
        for (int i = 0; i < 100; i++) {
            sendFile(1);
        }
        stacks.close();
        // Each counts for 64 KiB more than its 4000 bytes.
        assertEquals(15, files().size());
        assertEquals(1, said.size());
    }

    @Test
    void aFlightRecorderKeepsTheNewestFilesWithinItsLimitAndOnlyInSnapshots() throws IOException {
        open(2 << 20, true);
        for (int i = 0; i < 5; i++) {
            int run = get(RUN);
            send(2, 0, new byte[0]);
            sendFile(150);
            tap.signal(this);
            assertEquals(run + 1, get(RUN));
            send(3, 0, new byte[0]);
        }
        assertEquals(List.of(), files());
        stacks.snapshot(output.resolve("a"));
        stacks.snapshot(output.resolve("b"));
        stacks.close();
        assertEquals(List.of("a/jfr/7-2.jfr 600068", "a/jfr/7-3.jfr 600068", "a/jfr/7-4.jfr 600068"), files());
        assertEquals(List.of(), said);
    }
}
