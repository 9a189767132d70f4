package org.spanwake.engine;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/** Writes a CTF 1.8 trace. Each event's fields are declared from the values that it is first written with. */
final class TraceWriter {
    private static final String U64 = "integer { size = 64; align = 8; }";

    private record Written(long time, int id, Object[] fields) {}

    private record Loss(long from, long to) {}

    private final Map<String, String> declared = new LinkedHashMap<>();
    private final Map<Integer, List<Written>> streams = new TreeMap<>();
    private final Map<Integer, Loss> losses = new HashMap<>();
    private final Map<Integer, Long> starts = new HashMap<>();
    private final Set<Integer> overwritten = new HashSet<>();
    private List<String> contexts = List.of();

    /** The first fields of every event are these contexts. */
    void contexts(String... names) {
        contexts = List.of(names);
    }

    /** Fields are names and values in turn. A value is a number, a string, an int[], or an Object[] of fields. */
    void declare(String name, Object... fields) {
        declared.putIfAbsent(name, struct(Arrays.copyOfRange(fields, 2 * contexts.size(), fields.length)));
    }

    void event(long time, int cpu, String name, Object... fields) {
        declare(name, fields);
        stream(cpu).add(new Written(time, List.copyOf(declared.keySet()).indexOf(name), fields));
    }

    List<Written> stream(int cpu) {
        return streams.computeIfAbsent(cpu, c -> new ArrayList<>());
    }

    /** Discards a CPU's events after one time and before another. */
    void lose(int cpu, long from, long to) {
        losses.put(cpu, new Loss(from, to));
    }

    /** Overwrites a CPU's events before a time, as in a snapshot. */
    void startAt(int cpu, long time) {
        onlineAt(cpu, time);
        overwritten.add(cpu);
    }

    /** Begins a CPU's first packet at a time, as when the CPU comes online. */
    void onlineAt(int cpu, long time) {
        starts.put(cpu, time);
    }

    /** Drops the events so far that are after a time. The packets still end when the trace does. */
    void stopAt(long time) {
        streams.values().forEach(events -> events.removeIf(event -> event.time() > time));
    }

    private static String struct(Object[] fields) {
        StringBuilder text = new StringBuilder("struct {");
        for (int i = 0; i < fields.length; i += 2) {
            Object value = fields[i + 1];
            String type = value instanceof String ? "string" : value instanceof Object[] inner ? struct(inner) : U64;
            text.append(type)
                    .append(" _")
                    .append(fields[i])
                    .append(value instanceof int[] a ? "[" + a.length + "];" : ";");
        }
        return text + "}";
    }

    /** Leaves out the events whose names match {@code omitted}. */
    void write(Path folder, String environment, String clock, long offset, long end, String omitted)
            throws IOException {
        StringBuilder metadata = new StringBuilder("""
                typealias %s := u64;
                trace { major = 1; minor = 8; byte_order = be; };
                env { %s };
                clock { name = monotonic; uuid = "%s"; offset = %d; };
                stream {
                    packet.context := struct {
                        u64 timestamp_begin, timestamp_end, packet_size, packet_seq_num, events_discarded, cpu_id;
                    };
                    event.header := struct { u64 id, timestamp; };
                    event.context := struct { %s };
                };
                """.formatted(
                        U64,
                        environment,
                        clock,
                        offset,
                        contexts.stream().map(c -> "u64 _" + c + ";").collect(Collectors.joining())));
        List<String> names = List.copyOf(declared.keySet());
        declared.forEach((name, fields) -> metadata.append(
                name.matches(omitted)
                        ? ""
                        : "event { name = \"%s\"; id = %d; fields := %s; };%n"
                                .formatted(name, names.indexOf(name), fields)));
        Files.writeString(Files.createDirectories(folder).resolve("metadata"), metadata);
        for (int cpu : streams.keySet()) {
            List<Written> events = streams.get(cpu).stream()
                    .filter(event -> !names.get(event.id()).matches(omitted))
                    .sorted(Comparator.comparingLong(Written::time))
                    .toList();
            ByteBuffer out = ByteBuffer.allocate(1024 + 512 * events.size());
            Loss loss = losses.get(cpu);
            int first = overwritten.contains(cpu) ? 1 : 0;
            packet(out, cpu, events, starts.getOrDefault(cpu, 0L), loss == null ? end : loss.from(), first, 0);
            if (loss != null) {
                packet(out, cpu, List.of(), loss.from(), loss.to(), first + 1, 1);
                packet(out, cpu, events, loss.to(), end, first + 2, 1);
            }
            Files.write(folder.resolve("channel_" + cpu), Arrays.copyOf(out.array(), out.position()));
        }
    }

    private static void packet(
            ByteBuffer out, int cpu, List<Written> events, long from, long to, int number, int discarded) {
        int start = out.position();
        out.putLong(from)
                .putLong(to)
                .putLong(0)
                .putLong(number)
                .putLong(discarded)
                .putLong(cpu);
        events.stream()
                .filter(e -> e.time() >= from && e.time() <= to)
                .forEach(e -> put(out.putLong(e.id()).putLong(e.time()), e.fields()));
        out.putLong(start + 16, (out.position() - start) * 8L);
    }

    private static void put(ByteBuffer out, Object[] fields) {
        for (int i = 1; i < fields.length; i += 2) {
            if (fields[i] instanceof String text) {
                out.put(text.getBytes(StandardCharsets.UTF_8)).put((byte) 0);
            } else if (fields[i] instanceof Object[] inner) {
                put(out, inner);
            } else if (fields[i] instanceof int[] array) {
                IntStream.of(array).forEach(out::putLong);
            } else {
                out.putLong(((Number) fields[i]).longValue());
            }
        }
    }
}
