package org.spanwake.engine;

import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/**
 * A Go process with pid 1, told in milliseconds. Its thread N runs on CPU N - 1 with the P of that number. The trace is
 * written as Go's internal/trace/tracev2 describes version 1.26, in one generation. A stack is its functions, the
 * innermost first, separated by spaces.
 */
final class GoLab {
    static final int NOBODY = 3;

    final Lab lab =
            new Lab().threads("shop", "shop", "shop").run(1, 0, 1).run(1, 1, 2).run(1, 2, NOBODY);
    String version = "1.26";

    /** How far the process's clock is ahead, in nanoseconds. */
    long shift;

    private final Map<Integer, ByteArrayOutputStream> threads = new TreeMap<>();
    private final Map<Integer, Long> lastTicks = new HashMap<>();
    private final Map<Long, Integer> counts = new HashMap<>();
    private final List<String> strings = new ArrayList<>();
    private final List<String> stacks = new ArrayList<>(List.of("runtime.main"));

    private static void write(ByteArrayOutputStream out, long... numbers) {
        for (long number : numbers) {
            for (long rest = number; ; rest >>>= 7) {
                out.write((int) (rest & 0x7F) | (rest >>> 7 == 0 ? 0 : 0x80));
                if (rest >>> 7 == 0) {
                    break;
                }
            }
        }
    }

    private GoLab event(double time, int thread, int type, long... arguments) {
        long ticks = (Lab.nanos(time) + shift) / 64;
        ByteArrayOutputStream out = threads.computeIfAbsent(thread, unused -> new ByteArrayOutputStream());
        write(out, type, ticks - lastTicks.getOrDefault(thread, 0L));
        write(out, arguments);
        lastTicks.put(thread, ticks);
        return this;
    }

    private static int id(List<String> table, String entry) {
        if (!entry.isEmpty() && !table.contains(entry)) {
            table.add(entry);
        }
        return table.indexOf(entry) + 1;
    }

    GoLab create(double time, int thread, long goroutine, String function) {
        return event(time, thread, 14, goroutine, id(stacks, function), 0);
    }

    GoLab start(double time, int thread, long goroutine) {
        event(time, thread, 10, thread - 1, 1);
        return event(time, thread, 16, goroutine, counts.merge(goroutine, 1, Integer::sum));
    }

    GoLab end(double time, int thread) {
        return event(time, thread, 17);
    }

    GoLab preempt(double time, int thread, String stack) {
        return event(time, thread, 19, id(strings, "preempted"), id(stacks, stack));
    }

    GoLab block(double time, int thread, String reason, String stack) {
        return event(time, thread, 20, id(strings, reason), id(stacks, stack));
    }

    GoLab unblock(double time, int thread, long goroutine) {
        return event(time, thread, 21, goroutine, counts.merge(goroutine, 1, Integer::sum), 0);
    }

    GoLab call(double from, double to, int thread, String stack) {
        return event(from, thread, 22, 1, id(stacks, stack)).event(to, thread, 23);
    }

    GoLab stopTheWorld(double from, double to, int thread, String reason) {
        return event(from, thread, 26, id(strings, reason), 0).event(to, thread, 27);
    }

    GoLab beginAssist(double time, int thread, String stack) {
        return event(time, thread, 35, id(stacks, stack));
    }

    GoLab endAssist(double time, int thread) {
        return event(time, thread, 36);
    }

    /** A goroutine is created and started, and starts a request with its own id. */
    GoLab begin(double time, int thread, long goroutine, String operation) {
        create(time - 0.02, thread, goroutine, "net/http.(*conn).serve").start(time - 0.01, thread, goroutine);
        return span(time, thread, "start", goroutine, "0".repeat(16) + " 5 " + operation);
    }

    GoLab finish(double time, int thread, long goroutine) {
        return span(time, thread, "end", goroutine, "0").end(time + 0.01, thread);
    }

    private GoLab span(double time, int thread, String kind, long id, String rest) {
        String message = "%032x %016x %s".formatted(id, id, rest);
        lab.user.contexts("vtid", "host_pid");
        lab.sync(
                time,
                3,
                0,
                "lttng_jul:event",
                "host_pid",
                1,
                "msg",
                message,
                "logger_name",
                "org.spanwake.sync.v1",
                "method_name",
                kind,
                "class_name",
                "");
        return event(time, thread, 44, 0, id(strings, "spanwake." + kind), id(strings, "%016x".formatted(id)), 0);
    }

    /** Writes the recording, and returns the file of the execution trace. */
    Path write(Path folder) throws IOException {
        ByteArrayOutputStream file = new ByteArrayOutputStream();
        file.write(Arrays.copyOf(("go " + version + " trace").getBytes(StandardCharsets.US_ASCII), 16));
        ByteArrayOutputStream table = new ByteArrayOutputStream();
        write(table, 50, 8, 15_625_000);
        batch(file, -1, table);
        threads.forEach((thread, events) -> batch(file, thread, events));
        table.reset();
        write(table, 2);
        for (String stack : stacks) {
            write(table, 3, id(stacks, stack), stack.split(" ").length);
            for (String function : stack.split(" ")) {
                write(table, 0, id(strings, function), id(strings, "shop.go"), 7);
            }
        }
        batch(file, -1, table);
        table.reset();
        write(table, 4);
        for (String text : strings) {
            write(table, 5, id(strings, text), text.length());
            table.write(text.getBytes(StandardCharsets.US_ASCII));
        }
        batch(file, -1, table);
        file.write(52);
        Path go = Files.createDirectories(lab.write(folder).resolve("lab/go"));
        return Files.write(go.resolve("1-0" + (shift == 0 ? "" : "_" + shift) + ".trace"), file.toByteArray());
    }

    private static void batch(ByteArrayOutputStream file, int thread, ByteArrayOutputStream content) {
        write(file, 1, 1, thread, 0);
        for (int i = 0; i < 10; i++) {
            file.write((int) ((long) content.size() >>> 7 * i & 0x7F) | (i < 9 ? 0x80 : 0));
        }
        file.writeBytes(content.toByteArray());
    }
}
