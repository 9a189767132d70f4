package org.spanwake.cli.record;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import org.apache.commons.csv.CSVFormat;
import org.jspecify.annotations.Nullable;
import org.spanwake.engine.internal.export.OutputFile;

/**
 * Samples CPU limits for cgroups.csv. The kernel's trace covers all processes, so this covers every group that has
 * processes and is ever seen with a limit, and those of the traced command.
 */
final class CgroupLog {
    static final String FILE = "cgroups.csv";

    private static final String HEADER = "time_ns,cgroup,pids,quota_us,period_us,nr_periods,nr_throttled,throttled_us";

    /** The search for limited groups may take this fraction of one CPU. */
    private static final int SEARCH_EVERY = 100;

    private record Row(long time, String group, String pids, Cgroups.Cpu cpu) {}

    private final @Nullable Cgroups cgroups;

    /** Each followed group's processes as last seen, so that rows can share one string. */
    private final Map<Path, String> followed = new TreeMap<>();

    private final Deque<Row> rows = new ArrayDeque<>();
    private long nextSearch = System.nanoTime();

    CgroupLog(Path proc) {
        cgroups = Cgroups.find(proc).orElse(null);
    }

    /** Adds a row for each group. Unless {@code thorough}, a large hierarchy is not searched each time. */
    void sample(long[] traced, boolean thorough) {
        if (cgroups == null) {
            return;
        }
        for (long pid : traced) {
            cgroups.of(pid)
                    .filter(group -> !group.equals(cgroups.mount()))
                    .ifPresent(group -> followed.putIfAbsent(group, ""));
        }
        long began = System.nanoTime();
        if (thorough || began - nextSearch >= 0) {
            Cgroups.below(cgroups.mount()).stream()
                    .filter(cgroups::isLimited)
                    .forEach(group -> followed.putIfAbsent(group, ""));
            nextSearch = began + Math.min(10_000_000_000L, SEARCH_EVERY * (System.nanoTime() - began));
        }
        followed.keySet().removeIf(group -> !Files.isDirectory(group));
        for (Map.Entry<Path, String> group : followed.entrySet()) {
            String pids = Cgroups.pids(group.getKey());
            if (!pids.isEmpty() && !pids.equals(group.getValue())) {
                group.setValue(pids);
            }
            Optional<Cgroups.Cpu> cpu = cgroups.cpu(group.getKey());
            if (cpu.isPresent() && !group.getValue().isEmpty()) {
                rows.add(new Row(now(), cgroups.name(group.getKey()), group.getValue(), cpu.get()));
            }
        }
    }

    /** For a flight recorder, which may run for weeks. */
    void keepLast(Duration time) {
        long since = now() - time.toNanos();
        while (!rows.isEmpty() && rows.getFirst().time() < since) {
            rows.removeFirst();
        }
    }

    /** A row names the processes only where they have changed. */
    String text() {
        StringBuilder text = new StringBuilder(HEADER).append('\n');
        Map<String, String> named = new HashMap<>();
        for (Row row : rows) {
            Cgroups.Cpu cpu = row.cpu();
            text.append(CSVFormat.RFC4180.format(
                            row.time(),
                            row.group(),
                            row.pids().equals(named.put(row.group(), row.pids())) ? "" : row.pids(),
                            cpu.quotaMicros(),
                            cpu.periodMicros(),
                            cpu.periods(),
                            cpu.throttled(),
                            cpu.throttledMicros()))
                    .append('\n');
        }
        return text.toString();
    }

    void write(Path folder) throws IOException {
        if (cgroups != null) {
            OutputFile.write(folder.resolve(FILE), out -> out.write(text()));
        }
    }

    private static long now() {
        return Instant.EPOCH.until(Instant.now(), ChronoUnit.NANOS);
    }
}
