package org.spanwake.cli.rings;

import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertDoesNotThrow;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;
import static org.spanwake.cli.rings.TestRing.bytes;
import static org.spanwake.cli.rings.TestRing.ids;
import static org.spanwake.cli.rings.TestRing.offset;
import static org.spanwake.cli.rings.TestRing.text;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.spanwake.ctf.CtfTrace;
import org.spanwake.ctf.EventReader;
import org.spanwake.ctf.Field;
import org.spanwake.ctf.Gap;
import org.spanwake.ctf.Selection;
import org.spanwake.ctf.model.Clock;
import org.spanwake.engine.internal.model.Pause;

class RingReaderTest {
    private static final long SECOND = 1_000_000_000;

    @TempDir
    Path folder;

    private TestRing ring;

    @BeforeEach
    void makeRing() throws IOException {
        ring = new TestRing(folder.resolve("ring"));
    }

    @AfterEach
    void closeRing() throws IOException {
        ring.close();
    }

    private static List<String> read(Path path) throws IOException {
        List<CtfTrace> traces = CtfTrace.openAll(List.of(path));
        List<String> lines = new ArrayList<>();
        Selection selection = new Selection();
        selection.add(
                traces.get(0),
                traces.get(0).metadata().events().get(0),
                e -> lines.add(e.time() + " " + e.text(0) + "@" + e.text(1) + " " + e.text(2) + "|" + e.integer(3)),
                Field.text("method_name"),
                Field.text("class_name"),
                Field.text("msg"),
                Field.integer("long_millis"));
        new EventReader(
                        traces,
                        time -> time,
                        selection,
                        gap -> {
                            if (gap.kind() != Gap.Kind.OUTSIDE) {
                                lines.add("lost " + gap.count() + " in " + gap.from() + "-" + gap.to());
                            }
                        },
                        bytes -> {})
                .readAll();
        return lines;
    }

    @Test
    void recordsAndLossesBecomeSyncEventsAndGaps() throws IOException {
        try (RingTrace trace = new RingTrace(folder.resolve("ust"), Clock.DEFAULT)) {
            trace.reached(500);
            RingReader reader = ring.turnOn();
            ring.request(0xAB, 40);
            ring.write(3, 0, bytes());
            ring.log("a\0b");
            reader.drainLast(trace);
        }
        assertEquals("rwxrwx---", PosixFilePermissions.toString(Files.getPosixFilePermissions(folder.resolve("ust"))));
        String ids = "0102030405060708090a0b0c0d0e0f10 00000000000000ab ";
        assertEquals(
                List.of(
                        "1010 start@shop " + ids + "0000000000000000 1 GET /café|0",
                        "1020 attach@ " + ids + "1|0",
                        "1030 log@ " + ids + "in stock|0",
                        "1040 detach@ |0",
                        "1050 end@ " + ids + "2|40",
                        "lost 1 in 1050-1070",
                        "1070 log@ " + ids.replace("ab ", "01 ") + "a b|0"),
                read(folder.resolve("ust")));
    }

    @Test
    void recordsOfEverySizeSurviveMoreLapsThanTheFreedByteCounts() throws IOException {
        RingReader reader = ring.turnOn();
        Random random = new Random(1);
        List<String> written = new ArrayList<>();
        while (ring.head < 20L * TestRing.CAPACITY) {
            for (int i = random.nextInt(14); i > 0; i--) {
                written.add(written.size() + "x".repeat(random.nextInt(random.nextBoolean() ? 40 : 4040)));
                ring.log(written.get(written.size() - 1));
            }
            reader.drain(ring);
        }
        assertEquals(written, ring.story());
    }

    @Test
    void dropsAreOneLossAfterTheLastRecordThatFitted() throws IOException {
        RingReader reader = ring.turnOn();
        // Records of 64 bytes: 960 of them fill fifteen chunks.
        for (int i = 0; i < 1000; i++) {
            ring.log("12345678");
        }
        reader.drain(ring);
        ring.log("after");
        reader.drain(ring);
        assertEquals(
                List.of("12345678", "lost 40 in 10600-11000", "after"),
                ring.story().subList(959, 962));
    }

    @Test
    void aWriterThatGaveUpOnTheRecorderIsTurnedOnAgain() throws IOException {
        RingReader reader = ring.turnOn();
        ring.put(128, bytes().put((byte) 0));
        ring.now = 5000;
        reader.drain(ring);
        reader.drain(ring);
        assertEquals(1, ring.get(128) & 255);
        assertEquals(List.of("lost 1 in 1000-5000"), ring.story());
    }

    @Test
    void aSlowWriterIsWaitedForAndADeadOneIsPassed() throws IOException {
        RingReader reader = ring.turnOn();
        ring.now += 5 * SECOND;
        long slow = ring.begin(3, 0, text(ids(1), "slow"));
        ring.log("a");
        reader.drain(ring);
        reader.drain(ring);
        ring.finish(slow);
        ring.begin(3, 0, text(ids(1), "dead"));
        ring.log("b");
        for (int i = 0; i < 3; i++) {
            reader.drain(ring);
            ring.now += SECOND;
        }
        assertEquals(List.of("slow", "a", "lost 1 in 5000001020-5000001040", "b"), ring.story());
    }

    @Test
    void aCrashInTheMiddleOfRecordsCostsOnlyThose() throws IOException {
        RingReader reader = ring.turnOn();
        for (String line : List.of("a", "b")) {
            ring.begin(3, 0, text(ids(1), "unfinished"));
            ring.log(line);
        }
        reader.drainLast(ring);
        assertEquals(List.of("lost 1 in 1000-1020", "a", "lost 1 in 1020-1040", "b"), ring.story());
    }

    @Test
    void theNextRecorderSkipsWhatAKilledOneLeft() throws IOException {
        RingReader killed = ring.turnOn();
        for (int i = 0; i < 3000; i++) {
            ring.log("old");
            if (i < 1500) {
                killed.drain(ring);
            }
        }
        ring.entries.clear();
        RingReader next = ring.turnOn();
        ring.log("new");
        next.turnOff();
        next.drainLast(ring);
        assertEquals(List.of("new"), ring.story());
        assertEquals(0, ring.get(128) & 255);
    }

    @Test
    void laterKindsAndLongerRecordsAreNoLoss() throws IOException {
        RingReader reader = ring.turnOn();
        ring.write(200, 0, ids(1));
        ring.write(3, 0, text(ids(1), "a").putLong(-1).putLong(-1));
        reader.drainLast(ring);
        assertEquals(List.of("a"), ring.story());
    }

    @ParameterizedTest
    @CsvSource({
        "size, 8, 0",
        "size, 8, 16",
        "size, 8, 57",
        "size, 8, 65528",
        "text, 48, 7",
        "past, 16, 5",
        "future, 20, 1"
    })
    void aRecordThatBreaksARuleIsALoss(String field, int at, int value) throws IOException {
        RingReader reader = ring.turnOn();
        ring.put(offset(ring.log("bad")) + at, bytes().putShort((short) value));
        ring.log("good");
        reader.drainLast(ring);
        assertEquals(List.of("lost 1 in 1000-1020", "good"), ring.story(), field);
    }

    @ParameterizedTest
    @CsvSource({
        "0, 1, SPANWAKE",
        "8, 2, version 2",
        "12, 70000, capacity",
        "12, -2147483648, capacity",
        "12, 131072, shorter"
    })
    void aFileThatIsNoRingIsRefusedAndLeftAsItIs(int at, int value, String reason) throws IOException {
        ring.put(at, bytes().putInt(value));
        byte[] before = Files.readAllBytes(folder.resolve("ring"));
        String message = assertThrows(IOException.class, ring::turnOn).getMessage();
        assertTrue(message.contains(reason), message);
        assertArrayEquals(before, Files.readAllBytes(folder.resolve("ring")));
    }

    @Test
    void aFileThatShrinksFailsAndIsNotMadeLonger() throws IOException {
        RingReader reader = ring.turnOn();
        ring.file.truncate(0);
        assertThrows(IOException.class, () -> reader.drain(ring));
        assertThrows(IOException.class, reader::turnOff);
        assertEquals(0, ring.file.size());
    }

    @Test
    void aThreadOfAnotherProcessGetsNoKernelId() throws IOException {
        RingProcess self = new RingProcess(ProcessHandle.current().pid());
        assertEquals(self.origin.pid(), self.tid(self.origin.vpid()));
        self.allowListing();
        assertEquals(-1, self.tid((int)
                ProcessHandle.current().parent().orElseThrow().pid()));
    }

    @Test
    void theHistoryRingsForASlowRequestAndKeepsTheNewestEventsOnce() throws IOException {
        AtomicInteger bells = new AtomicInteger();
        RingHistory history = new RingHistory(5000, Duration.ofNanos(100), bells::incrementAndGet);
        history.reached(ring.now);
        RingReader reader = ring.turnOn();
        for (int span = 1; span <= 100; span++) {
            ring.request(span, span == 100 ? 101 : 100);
            reader.drain(history);
            assertEquals(0, bells.get());
            history.reached(ring.now);
        }
        assertEquals(1, bells.get());
        history.snapshot(folder.resolve("first"), Clock.DEFAULT);
        List<String> lines = read(folder.resolve("first"));
        assertTrue(lines.size() >= 20 && lines.size() <= 26, lines.toString());
        assertTrue(lines.get(lines.size() - 1).endsWith("|101"));
        history.snapshot(folder.resolve("second"), Clock.DEFAULT);
        assertFalse(Files.exists(folder.resolve("second")));
    }

    @Test
    void whatARestartLeavesOutBetweenTwoSnapshotsIsAPause() throws IOException {
        RingHistory history = new RingHistory(1 << 20, Duration.ofSeconds(1), () -> {});
        history.reached(ring.now);
        RingReader reader = ring.turnOn();
        long[] times = new long[3];
        for (int i = 0; i < 3; i++) {
            ring.log("log " + i);
            reader.drain(history);
            times[i] = ring.now + 1;
            history.reached(times[i]);
            if (i == 1) {
                history.restart();
            } else {
                history.snapshot(folder.resolve("snapshot" + i), Clock.DEFAULT);
            }
        }
        assertEquals(List.of(), Pause.read(folder.resolve("snapshot0")));
        assertEquals(List.of(new Pause(times[0], times[1])), Pause.read(folder.resolve("snapshot2")));
        List<String> lines = read(folder.resolve("snapshot2"));
        assertTrue(lines.size() == 1 && lines.get(0).contains("log 2"), lines.toString());
    }

    @Test
    void damagedRingsAreRefusedOrReadInOrder() throws IOException {
        Path file = folder.resolve("damaged");
        byte[] sound = RingFuzz.seed(file);
        assertEquals(10, RingFuzz.read(file, sound));
        int withEvents = 0;
        for (int seed = 0; seed < 1000; seed++) {
            Random random = new Random(seed * 0x9E37_79B9L);
            byte[] input = sound.clone();
            for (int edits = 1 + random.nextInt(8); edits > 0; edits--) {
                input[random.nextInt(input.length)] =
                        (byte) (random.nextBoolean() ? -random.nextInt(2) : random.nextInt());
            }
            withEvents += assertDoesNotThrow(() -> RingFuzz.read(file, input), "seed " + seed) > 0 ? 1 : 0;
        }
        assertTrue(withEvents > 500, withEvents + " inputs had events");
    }
}
