package org.spanwake.ctf;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;
import static org.spanwake.ctf.Traces.header;
import static org.spanwake.ctf.Traces.packet;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import org.spanwake.ctf.model.CtfException;

class Ctf1Test {
    private static final ByteOrder LE = ByteOrder.LITTLE_ENDIAN;
    private static final String TICK = "event { name = tick; id = 1; };";

    @TempDir
    Path folder;

    private void metadata(String order, String events) throws IOException {
        Files.writeString(folder.resolve("metadata"), Traces.metadata(order, events));
    }

    @ParameterizedTest
    @ValueSource(strings = {"le", "be"})
    void readsEveryKindOfFieldAndSkipsUnwantedEvents(String name) throws IOException {
        metadata(name, """
                event { name = unwanted; id = 0;
                      fields := struct { string _a; uint8_t _n; struct { string s; } _b[_n]; }; };
                event { name = "e"; id = 1; fields := struct {
                    integer { size = 16; align = 8; signed = true; } _small;
                    integer { size = 8; align = 8; encoding = UTF8; } _comm[4];
                    uint8_t __ids_length; uint32_t _ids[__ids_length];
                    integer { size = 3; byte_order = be; } _high;
                      integer { size = 13; byte_order = be; signed = 1; } _low;
                    enum : uint8_t { "_none", "_some" = 4 ... 6 } _tag;
                    variant <_tag> { struct { } _none; struct { string _text; } _some; } _choice;
                }; };""");
        Traces.write(folder.resolve("s"), packet(name.equals("le") ? LE : ByteOrder.BIG_ENDIAN, 10, 99, 0, 0, out -> {
            header(out, 0, 20).put("x\0\2yy\0z\0".getBytes(StandardCharsets.UTF_8));
            header(out, 1, 30).putShort((short) -2).put("ab\0c".getBytes(StandardCharsets.UTF_8));
            out.put((byte) 2)
                    .putInt(7)
                    .putInt(-1)
                    .put((byte) 0xBF)
                    .put((byte) 0xFD)
                    .put("\5é\0".getBytes(StandardCharsets.UTF_8));
            header(out, 1, 40)
                    .putShort((short) 9)
                    .put("abcd".getBytes(StandardCharsets.UTF_8))
                    .putInt(0);
        }));
        assertEquals(
                List.of("30 e -2 ab [7, 4294967295] 5 -3 é", "40 e 9 abcd [] 0 0 -"),
                Traces.read(
                        folder,
                        Field.integer("small"),
                        Field.text("comm"),
                        Field.integers("ids"),
                        Field.integer("high"),
                        Field.integer("low"),
                        Field.text("choice.some.text")));
    }

    @Test
    void shortTimestampsWrapAndExtendedHeadersResetThem() throws IOException {
        metadata("le", TICK + "event { name = far; id = 70000; };");
        long wrap = 1 << 27;
        Traces.write(folder.resolve("s"), packet(LE, wrap - 9, 99 * wrap, 0, 0, out -> {
            header(out, 1, wrap - 1);
            header(out, 1, wrap + 3);
            out.put((byte) 31).putInt(70000).putLong(50 * wrap + 8);
            header(out, 1, 51 * wrap + 7);
        }));
        assertEquals(
                List.of(wrap - 1 + " tick", wrap + 3 + " tick", 50 * wrap + 8 + " far", 51 * wrap + 7 + " tick"),
                Traces.read(folder));
        assertEquals(1_000_000_005, CtfTrace.open(folder).metadata().clock().offsetNanos());
    }

    @Test
    void ofSeveralClocksTheOneThatAFieldMapsIsUsed() throws IOException {
        metadata("le", """
                clock { name = wall; offset_s = 7; };
                clock { name = unused; offset_s = 9; };
                typealias integer { size = 64; map = clock.wall.value; } := wall_t;
                """ + TICK);
        assertEquals(7_000_000_000L, CtfTrace.open(folder).metadata().clock().offsetNanos());
    }

    /** Most events take the quick way; those at the edges of its window, and the very long ones, do not. */
    @Test
    void packedEventsOfAnyLengthReadAsTheyWereWritten() throws IOException {
        metadata(
                "le",
                "event { name = e; id = 1; fields := struct { integer { size = 16; signed = 1; } a; string unread;"
                        + " integer { size = 24; } b; string s; integer { size = 64; } c; }; };");
        Random random = new Random(1);
        List<String> written = new ArrayList<>();
        Traces.write(folder.resolve("s"), packet(LE, 1, 9000, 0, 0, out -> {
            for (int time = 1; time < 5000; time++) {
                short a = (short) random.nextInt();
                int b = random.nextInt(1 << 24);
                long c = random.nextLong();
                String text = "x".repeat(random.nextInt(time % 1000 == 0 ? 40_000 : 20));
                header(out, 1, time)
                        .putShort(a)
                        .put("y".repeat(random.nextInt(9)).getBytes(StandardCharsets.UTF_8))
                        .put((byte) 0);
                out.putShort((short) b)
                        .put((byte) (b >> 16))
                        .put(text.getBytes(StandardCharsets.UTF_8))
                        .put((byte) 0)
                        .putLong(c);
                written.add(time + " e " + a + " " + b + " " + text + " " + c);
            }
        }));
        assertEquals(
                written,
                Traces.read(folder, Field.integer("a"), Field.integer("b"), Field.text("s"), Field.integer("c")));
    }

    @Test
    void rotatedFilesAreOneStreamWithItsLossesCountedOnce() throws IOException {
        metadata("le", TICK);
        Traces.write(
                folder.resolve("s_3_1"),
                packet(LE, 10, 20, 0, 0, out -> header(out, 1, 15)),
                packet(LE, 20, 30, 1, 4, out -> header(out, 1, 22)));
        Traces.write(folder.resolve("s_3_0"), packet(LE, 50, 60, 4, 4, out -> header(out, 1, 55)));
        Traces.write(folder.resolve("s_3_copy"), packet(LE, 20, 30, 1, 4, out -> header(out, 1, 22)));
        assertEquals(
                List.of(
                        "15 tick",
                        "20 DISCARDED_EVENTS 4 until 30",
                        "22 tick",
                        "30 MISSING_PACKETS 2 until 50",
                        "55 tick"),
                Traces.read(folder));
    }

    @Test
    void aLossStartsNearTheEndOfItsPacket() throws IOException {
        metadata("le", TICK);
        Traces.write(
                folder.resolve("s"),
                packet(LE, 0, 2000, 0, 9, out -> IntStream.rangeClosed(1, 900).forEach(t -> header(out, 1, t))));
        // The last 512 bytes hold 128 events.
        assertEquals("772 DISCARDED_EVENTS 9 until 2000", Traces.read(folder).get(772));
    }

    @Test
    void damageCostsOnlyWhatItHides() throws IOException {
        metadata("le", TICK);
        byte[] last = packet(LE, 30, 40, 2, 0, out -> header(header(out, 1, 35), 1, 36));
        Traces.write(
                folder.resolve("s"),
                packet(LE, 10, 20, 0, 0, out -> header(header(header(out, 1, 11), 9, 12), 1, 13)),
                packet(LE, 20, 30, 1, 0, out -> header(out, 1, 25)),
                Arrays.copyOf(last, last.length - 9));
        assertEquals(
                List.of(
                        "11 tick",
                        "11 DAMAGED 1 until 20",
                        "25 tick",
                        "35 tick",
                        "35 DAMAGED 1 until " + Long.MAX_VALUE),
                Traces.read(folder));
    }

    @ParameterizedTest
    @ValueSource(strings = {"le", "be"})
    void metadataMayBeSplitIntoPackets(String name) throws IOException {
        byte[] text = Traces.metadata(name, TICK).getBytes(StandardCharsets.UTF_8);
        ByteBuffer out = ByteBuffer.allocate(text.length * 4).order(name.equals("le") ? LE : ByteOrder.BIG_ENDIAN);
        for (int at = 0; at < text.length; at += 100) {
            int length = Math.min(100, text.length - at);
            out.putInt(0x75D11D57).put(new byte[20]).putInt((37 + length) * 8).putInt((40 + length) * 8);
            out.put(new byte[] {0, 0, 0, 1, 8}).put(text, at, length).put(new byte[3]);
        }
        Traces.write(folder.resolve("metadata"), Arrays.copyOf(out.array(), out.position()));
        assertEquals("tick", CtfTrace.open(folder).metadata().events().get(0).name());
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            value = {
                "event { name = e; fields := struct { nothing x; }; };| the type 'nothing' is not declared",
                "event { name = e; fields := struct { uint8_t x[n]; }; };| refers to 'n'",
                "event { name = e; fields := struct { integer { size = 8; align = 3; } x; }; };| power of two",
                "event { name = \"e| never closed",
                "event { name = e;| found the end"
            })
    void faultyMetadataIsNamed(String events, String cause) throws IOException {
        metadata("le", events);
        Traces.write(
                folder.resolve("s"),
                packet(LE, 0, 9, 0, 0, out -> header(out, 0, 1).putLong(0)));
        String message =
                assertThrows(CtfException.class, () -> Traces.read(folder)).getMessage();
        assertTrue(message.startsWith(folder.resolve("metadata") + ": ") && message.contains(cause), message);
    }

    @Test
    void aMissingFieldIsAnErrorUnlessOptional() throws IOException {
        metadata("le", TICK);
        Traces.write(folder.resolve("s"), packet(LE, 0, 9, 0, 0, out -> header(out, 1, 1)));
        assertEquals(
                List.of("1 tick -"), Traces.read(folder, Field.integer("tid").optional()));
        String message = assertThrows(CtfException.class, () -> Traces.read(folder, Field.integer("tid")))
                .getMessage();
        assertTrue(message.contains("tick has no integer field 'tid'"), message);
    }
}
