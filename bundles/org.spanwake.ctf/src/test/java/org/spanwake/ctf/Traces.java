package org.spanwake.ctf;

import java.io.IOException;
import java.io.OutputStream;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import org.spanwake.ctf.model.EventClass;

/** Writes traces byte by byte, and reads them into lines of text. */
final class Traces {
    private Traces() {}

    /** LTTng's layout, with the compact header. */
    static String metadata(String byteOrder, String events) {
        return """
                /* CTF 1.8 */
                typealias integer { size = 8; align = 8; signed = false; } := uint8_t;
                typealias integer { size = 32; align = 8; signed = false; } := uint32_t;
                typealias integer { size = 64; align = 8; signed = false; } := unsigned long;
                typealias integer { size = 5; align = 1; } := uint5_t;
                trace { major = 1; minor = 8; byte_order = %s; packet.header := struct { uint32_t magic; }; };
                env { tracer_name = "lttng-modules"; };
                clock { name = monotonic; freq = 1000000000; offset_s = 1; offset = 5; };
                stream {
                    packet.context := struct {
                        unsigned long timestamp_begin, timestamp_end, content_size, packet_size;
                        unsigned long packet_seq_num; unsigned long events_discarded; uint32_t cpu_id;
                    };
                    event.header := struct {
                        enum : uint5_t { compact = 0 ... 30, extended = 31 } id;
                        variant <id> {
                            struct { integer { size = 27; align = 1; } timestamp; } compact;
                            struct { uint32_t id; unsigned long timestamp; } extended;
                        } v;
                    } align(8);
                };
                """.formatted(byteOrder) + events;
    }

    static byte[] packet(
            ByteOrder order, long begin, long end, long sequence, long discarded, Consumer<ByteBuffer> events) {
        ByteBuffer out = ByteBuffer.allocate(1 << 19).order(order);
        out.putInt(0xC1FC1FC1)
                .putLong(begin)
                .putLong(end)
                .putLong(0)
                .putLong(0)
                .putLong(sequence)
                .putLong(discarded)
                .putInt(3);
        events.accept(out);
        int size = out.position() + 7;
        out.putLong(20, out.position() * 8L).putLong(28, size * 8L);
        return Arrays.copyOf(out.array(), size);
    }

    static ByteBuffer header(ByteBuffer out, int id, long time) {
        int low = (int) time & (1 << 27) - 1;
        return out.putInt(out.order() == ByteOrder.BIG_ENDIAN ? id << 27 | low : low << 5 | id);
    }

    static void write(Path file, byte[]... parts) throws IOException {
        try (OutputStream out = Files.newOutputStream(file)) {
            for (byte[] part : parts) {
                out.write(part);
            }
        }
    }

    /** A line for each event, with nanoseconds since the clock's zero, and for each gap within the stream. */
    static List<String> read(Path folder, Field... fields) throws IOException {
        CtfTrace trace = CtfTrace.open(folder);
        List<String> lines = new ArrayList<>();
        Selection selection = new Selection();
        for (EventClass type : trace.metadata().events()) {
            if (!type.name().equals("unwanted")) {
                selection.add(
                        trace,
                        type,
                        event -> lines.add(event.time() + " " + type.name() + values(event, fields)),
                        fields);
            }
        }
        Consumer<Gap> gaps = gap -> {
            if (gap.kind() != Gap.Kind.OUTSIDE) {
                lines.add(gap.from() + " " + gap.kind() + " " + gap.count() + " until " + gap.to());
            }
        };
        new EventReader(List.of(trace), time -> time, selection, gaps, bytes -> {}).readAll();
        return lines;
    }

    private static String values(Event event, Field... fields) {
        StringBuilder text = new StringBuilder();
        for (int i = 0; i < fields.length; i++) {
            int slot = i;
            text.append(' ')
                    .append(
                            !event.has(slot)
                                    ? "-"
                                    : switch (fields[slot].shape()) {
                                        case INTEGER -> event.integer(slot);
                                        case TEXT -> event.text(slot);
                                        case INTEGERS ->
                                            IntStream.range(0, event.length(slot))
                                                    .mapToObj(k -> event.element(slot, k))
                                                    .toList();
                                    });
        }
        return text.toString();
    }
}
