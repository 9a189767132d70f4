package org.spanwake.cli.rings;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.FutureTask;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

class GoTracesTest implements RingTap.Header {
    private static final int FIRST = 1;
    private static final int LAST = 2;
    private static final int BATCH = 4;
    private static final int CUT = 8;

    @TempDir
    Path folder;

    private final List<String> said = new ArrayList<>();
    private int restart;
    private int piece;

    @Override
    public int get(int offset) {
        return restart;
    }

    @Override
    public void put(int offset, int value) {
        assertEquals(130, offset);
        restart = value;
    }

    private void send(RingTap tap, int flags, String bytes) throws IOException {
        piece = (flags & FIRST) != 0 ? 0 : piece + 1;
        ByteBuffer body =
                TestRing.text(TestRing.bytes().putInt(piece), bytes).put("padding".getBytes(StandardCharsets.UTF_8));
        tap.accept(10, flags, 0, body.flip());
        tap.signal(this);
    }

    private Map<String, String> files(Path recording) throws IOException {
        Map<String, String> files = new HashMap<>();
        try (Stream<Path> list = Files.list(recording.resolve("go"))) {
            for (Path file : list.toList()) {
                files.put(file.getFileName().toString(), Files.readString(file));
            }
        }
        return files;
    }

    @Test
    void eachRunIsAFileThatNamesItsProcessAndItsClock() throws IOException {
        GoTraces traces = new GoTraces(folder, 0, said::add);
        try (RingTap plain = traces.open(42, 0);
                RingTap shifted = traces.open(43, -5000)) {
            for (RingTap tap : List.of(plain, shifted, plain)) {
                send(tap, FIRST | BATCH, "head");
                send(tap, BATCH, "one");
                send(tap, 0, "two");
                assertFalse(tap.isFinished());
                send(tap, LAST, "");
                assertTrue(tap.isFinished());
            }
        }
        String whole = "headonetwo";
        assertEquals(Map.of("42-0.trace", whole, "43-1_-5000.trace", whole, "42-2.trace", whole), files(folder));
        assertEquals(List.of(), said);
        assertEquals(0, restart);
    }

    @Test
    void aRunWithoutItsStartOrWithAHoleIsAskedForAgainOnce() throws IOException {
        try (RingTap tap = new GoTraces(folder, 0, said::add).open(42, 0)) {
            send(tap, BATCH, "for the last recorder");
            send(tap, BATCH, "and more");
            assertEquals(1, restart);
            send(tap, FIRST | BATCH, "head");
            piece++;
            send(tap, BATCH, "after a hole");
            send(tap, BATCH, "and more");
            assertEquals(2, restart);
        }
        assertEquals(Map.of("42-0.trace", "head"), files(folder));
    }

    @Test
    void aRunThatIsCutOrNeverEndsIsNamedWithItsRemedy() throws IOException {
        GoTraces traces = new GoTraces(folder, 0, said::add);
        try (RingTap crowded = traces.open(42, 0);
                RingTap killed = traces.open(43, 0)) {
            send(crowded, FIRST | BATCH, "head");
            send(crowded, LAST | CUT, "");
            send(killed, FIRST | BATCH, "head");
        }
        assertEquals(2, said.size());
        assertTrue(said.get(0).matches(".*process 42 .*SPANWAKE_RING_KIB.*"), said.get(0));
        assertTrue(said.get(1).matches(".*process 43 .*shut its tracer provider down.*"), said.get(1));
    }

    @Test
    void aChunkHasTheCompleteGenerationsAndTheRunGoesOn() throws IOException {
        GoTraces traces = new GoTraces(folder, 3000, said::add);
        try (RingTap tap = traces.open(42, 0)) {
            send(tap, FIRST | BATCH, "head");
            send(tap, BATCH, "\1\1one");
            send(tap, BATCH, "\1\2two");
            traces.rotate(folder.resolve("first"));
            send(tap, BATCH, "\1\2tables");
            send(tap, LAST, "");
        }
        traces.rotate(folder.resolve("second"));
        assertEquals(Map.of("42-0.trace", "head\1\1one"), files(folder.resolve("first")));
        assertEquals(Map.of("42-0.trace", "head\1\2two\1\2tables"), files(folder.resolve("second")));
        assertEquals(0, restart);
    }

    @Test
    @Timeout(60)
    void aSnapshotHasTheNewestWholeGenerationsAndTheOneThatWasOpen() throws Exception {
        GoTraces traces = new GoTraces(folder, 3000, said::add);
        String filling = "x".repeat(1000);
        try (RingTap tap = traces.open(42, 0)) {
            send(tap, FIRST | BATCH, "head");
            for (String batch : List.of("\1\1", "\1\2", "\1\3")) {
                send(tap, BATCH, batch);
                send(tap, 0, filling);
            }
            FutureTask<Void> snapshot = new FutureTask<>(() -> {
                traces.snapshot(folder.resolve("slow"));
                return null;
            });
            new Thread(snapshot).start();
            while (restart == 0) {
                Thread.sleep(1);
                tap.signal(this);
            }
            synchronized (traces) {
                send(tap, BATCH, "\1\3tables");
                send(tap, LAST, "");
                send(tap, FIRST | BATCH, "head");
                send(tap, BATCH, "\1\4next");
            }
            snapshot.get();
            send(tap, LAST, "");
        }
        traces.snapshot(folder.resolve("later"));

        assertEquals(
                Map.of("42-0.trace", "head\1\2" + filling + "\1\3" + filling + "\1\3tables"),
                files(folder.resolve("slow")));
        assertEquals(Map.of("42-1.trace", "head\1\4next"), files(folder.resolve("later")));
        assertFalse(Files.exists(folder.resolve("go")));
    }
}
