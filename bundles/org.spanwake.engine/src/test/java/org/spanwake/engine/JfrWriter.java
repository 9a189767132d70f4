package org.spanwake.engine;

import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.spanwake.engine.internal.store.Interner;

/**
 * Writes a JFR file of one chunk, for a story told in a {@link Lab}'s milliseconds. It has only the fields that are
 * read. A stack is its frames, the innermost first, as in {@code "shop.Cart.add:12 shop.Shop.serve:40"}.
 */
final class JfrWriter {
    /** Ticks run at another rate than nanoseconds, and from another zero. */
    private static final long TICKS_PER_NANO = 2;

    private static final long FIRST_TICK = 777_000_000_000L;

    private static final String THREAD = "java.lang.Thread";
    private static final String CLASS = "java.lang.Class";
    private static final String METHOD = "jdk.types.Method";
    private static final String STACK = "jdk.types.StackTrace";
    private static final String STRING = "java.lang.String";
    private static final String WAIT = "startTime=long duration=long eventThread=" + THREAD + " stackTrace=" + STACK;
    private static final String SAMPLE = "startTime=long sampledThread=" + THREAD + " stackTrace=" + STACK;
    private static final List<String> POOLED = List.of(THREAD, CLASS, METHOD, STACK);
    private static final int FIRST_EVENT = 9;

    /** Each type with its fields. Its id is its index plus 2. */
    private static final List<String> TYPES = List.of(
            "long",
            "int",
            "boolean",
            STRING,
            THREAD + " osThreadId=long javaName=" + STRING + " javaThreadId=long",
            CLASS + " name=" + STRING,
            METHOD + " type=" + CLASS + " name=" + STRING + " hidden=boolean",
            "jdk.types.StackFrame method=" + METHOD + " lineNumber=int",
            STACK + " truncated=boolean frames=jdk.types.StackFrame",
            "jdk.ExecutionSample " + SAMPLE,
            "jdk.NativeMethodSample " + SAMPLE,
            "jdk.JavaMonitorEnter " + WAIT + " monitorClass=" + CLASS + " address=long previousOwner=" + THREAD,
            "jdk.ThreadPark " + WAIT + " parkedClass=" + CLASS,
            "jdk.SocketRead " + WAIT,
            "jdk.FileForce " + WAIT,
            "jdk.ThreadSleep " + WAIT,
            "jdk.GCPhasePause startTime=long duration=long gcId=int",
            "jdk.GarbageCollection startTime=long duration=long gcId=int name=" + STRING + " cause=" + STRING,
            "jdk.ExecuteVMOperation startTime=long duration=long operation=" + STRING + " safepoint=boolean",
            "spanwake.Clock startTime=long before=long after=long");

    private static final List<String> NAMES =
            TYPES.stream().map(type -> type.split(" ")[0]).toList();

    private final ByteArrayOutputStream events = new ByteArrayOutputStream();
    private final Map<String, Interner<List<Object>>> pools = new TreeMap<>();
    private final Map<Integer, String> threads = new HashMap<>();
    private final Interner<String> strings = new Interner<>();
    private long wallError;

    JfrWriter thread(int tid, String name) {
        threads.put(tid, name);
        return this;
    }

    /** Makes the wall clock in the chunk's header wrong. */
    JfrWriter wallClockAhead(double ms) {
        wallError = Lab.nanos(ms);
        return this;
    }

    /** Adds the recorder's readings of the monotonic clock, at the story's start and end. */
    JfrWriter anchored() {
        for (double ms : List.of(0.0, 100_000.0)) {
            event("spanwake.Clock", ticks(ms), Lab.nanos(ms) - 50, Lab.nanos(ms) + 50);
        }
        return this;
    }

    JfrWriter sample(double ms, int tid, String stack) {
        return event("jdk.ExecutionSample", ticks(ms), threadId(tid), stackId(stack));
    }

    JfrWriter nativeSample(double ms, int tid, String stack) {
        return event("jdk.NativeMethodSample", ticks(ms), threadId(tid), stackId(stack));
    }

    /** A wait, with the class of its lock if its type has one. */
    JfrWriter waited(String type, double from, double to, int tid, String stack, String... lockClass) {
        if (type.equals("jdk.JavaMonitorEnter")) {
            return entered(from, to, tid, stack, lockClass[0], 64, 0);
        }
        Stream<Object> fields = Stream.of(ticks(from), ticks(to) - ticks(from), threadId(tid), stackId(stack));
        return event(
                type,
                Stream.concat(fields, Stream.of(lockClass).map(name -> id(CLASS, name)))
                        .toArray());
    }

    /** A wait for the monitor at an address. Its last holder is 0 if the JVM does not say. */
    JfrWriter entered(double from, double to, int tid, String stack, String lockClass, long address, int lastHolder) {
        return event(
                "jdk.JavaMonitorEnter",
                ticks(from),
                ticks(to) - ticks(from),
                threadId(tid),
                stackId(stack),
                id(CLASS, lockClass),
                address,
                lastHolder == 0 ? 0 : threadId(lastHolder));
    }

    /** A collection with its pause, inside an operation at a safepoint. */
    JfrWriter collection(double from, double to, String collector, String cause) {
        operation(from - 0.01, to + 0.01, "G1CollectForAllocation");
        event("jdk.GCPhasePause", ticks(from), ticks(to) - ticks(from), (int) from);
        return event("jdk.GarbageCollection", ticks(from), ticks(to) - ticks(from), (int) from, collector, cause);
    }

    JfrWriter operation(double from, double to, String name) {
        return event("jdk.ExecuteVMOperation", ticks(from), ticks(to) - ticks(from), name, 1);
    }

    private static long ticks(double ms) {
        return FIRST_TICK + TICKS_PER_NANO * Lab.nanos(ms);
    }

    private int threadId(int tid) {
        return id(THREAD, tid, threads.getOrDefault(tid, "t" + tid), 100 + tid);
    }

    private int stackId(String stack) {
        String[] frames = stack.split(" ");
        List<Object> fields = new ArrayList<>(List.of(0, frames.length));
        for (String frame : frames) {
            String[] parts = frame.split(":");
            int dot = parts[0].lastIndexOf('.');
            fields.add(id(METHOD, id(CLASS, parts[0].substring(0, dot)), parts[0].substring(dot + 1), 0));
            fields.add(parts.length > 1 ? Integer.parseInt(parts[1]) : 0);
        }
        return id(STACK, fields.toArray());
    }

    private int id(String pool, Object... fields) {
        return pools.computeIfAbsent(pool, name -> new Interner<>()).id(List.of(fields)) + 1;
    }

    private static int typeId(String name) {
        return NAMES.indexOf(name) + 2;
    }

    private JfrWriter event(String type, Object... fields) {
        events.writeBytes(sized(List.of(typeId(type), List.of(fields))));
        return this;
    }

    /** An event after its size, which is padded to four bytes as the JVM's own are. */
    private static byte[] sized(List<?> values) {
        ByteArrayOutputStream out = new ByteArrayOutputStream();
        out.writeBytes(new byte[4]);
        encode(values, out);
        byte[] bytes = out.toByteArray();
        for (int i = 0; i < 4; i++) {
            bytes[i] = (byte) (bytes.length >> 7 * i & 0x7F | (i < 3 ? 0x80 : 0));
        }
        return bytes;
    }

    private static void encode(Object value, ByteArrayOutputStream out) {
        if (value instanceof List<?> list) {
            list.forEach(item -> encode(item, out));
        } else if (value instanceof String text) {
            byte[] utf8 = text.getBytes(StandardCharsets.UTF_8);
            encode(List.of(3, utf8.length), out);
            out.writeBytes(utf8);
        } else {
            long rest = ((Number) value).longValue();
            for (int bytes = 1; bytes < 9 && rest >>> 7 != 0; bytes++, rest >>>= 7) {
                out.write((int) rest | 0x80);
            }
            out.write((int) rest);
        }
    }

    private List<Object> element(String name, List<?> children, Object... attributes) {
        int id = strings.id(name);
        List<Integer> ids =
                Stream.of(attributes).map(text -> strings.id(text.toString())).toList();
        return List.of(id, ids.size() / 2, ids, children.size(), children);
    }

    private List<Object> field(String declaration) {
        String[] parts = declaration.split("=");
        List<Object> attributes = new ArrayList<>(List.of("name", parts[0], "class", typeId(parts[1])));
        attributes.addAll(POOLED.contains(parts[1]) ? List.of("constantPool", true) : List.of());
        attributes.addAll(parts[0].equals("frames") ? List.of("dimension", 1) : List.of());
        return element("field", List.of(), attributes.toArray());
    }

    private byte[] metadata() {
        List<Object> types = new ArrayList<>();
        for (String name : NAMES) {
            List<?> fields = Stream.of(TYPES.get(types.size()).split(" "))
                    .skip(1)
                    .map(this::field)
                    .toList();
            types.add(
                    types.size() < FIRST_EVENT
                            ? element("class", fields, "name", name, "id", typeId(name))
                            : element("class", fields, "name", name, "id", typeId(name), "superType", "jdk.jfr.Event"));
        }
        List<Object> root = element(
                "root",
                List.of(element("metadata", types), element("region", List.of(), "locale", "en", "gmtOffset", 0)));
        return sized(List.of(0, 0, 0, 1, strings.values().size(), strings.values(), root));
    }

    byte[] bytes() {
        List<Object> constants = new ArrayList<>(List.of(1, 0, 0, 0, 0, pools.size()));
        pools.forEach((type, pool) -> {
            constants.add(List.of(typeId(type), pool.values().size()));
            pool.values().forEach(fields -> constants.add(List.of(pool.find(fields) + 1, fields)));
        });
        byte[] pool = sized(constants);
        byte[] metadata = metadata();
        int poolAt = 68 + events.size();
        ByteBuffer out = ByteBuffer.allocate(poolAt + pool.length + metadata.length);
        out.put("FLR\0".getBytes(StandardCharsets.US_ASCII)).putShort((short) 2).putShort((short) 1);
        out.putLong(out.capacity()).putLong(poolAt).putLong(poolAt + pool.length);
        out.putLong(Lab.EPOCH + wallError).putLong(Lab.nanos(100_000));
        out.putLong(FIRST_TICK).putLong(TICKS_PER_NANO * 1_000_000_000).putInt(3);
        return out.put(events.toByteArray()).put(pool).put(metadata).array();
    }

    Path write(Path file) throws IOException {
        Files.createDirectories(file.getParent());
        return Files.write(file, bytes());
    }
}
