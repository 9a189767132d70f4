package org.spanwake.cli.record;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.Supplier;
import org.apache.commons.csv.CSVFormat;
import org.jspecify.annotations.Nullable;
import org.spanwake.engine.internal.export.OutputFile;

/**
 * Samples CPU limits for cgroups.csv. The kernel's trace covers all processes, so this covers every group that has
 * processes and is ever limited, and those of the traced command.
 */
final class CgroupSampler {
    static final String FILE = "cgroups.csv";

    private static final String HEADER = "time_ns,cgroup,pids,quota_us,period_us,nr_periods,nr_throttled,throttled_us";

    /** The search for limited groups waits this many times as long as it took, up to ten seconds. */
    private static final int SEARCH_EVERY = 100;

    private record Row(long time, String group, String pids, Cgroups.Cpu cpu) {}

    private record Search(long time, Map<Path, Cgroups.Cpu> groups) {}

    private final @Nullable Cgroups cgroups;
    private final Supplier<long[]> traced;

    /** Each followed group's processes as last seen, so that rows can share one string. */
    private final Map<Path, String> followed = new TreeMap<>();

    private final Deque<Row> rows = new ArrayDeque<>();
    private long nextSearch = System.nanoTime();

    /** Rows that have been written. A flight recorder writes them again with each snapshot's. */
    private final List<Row> kept = new ArrayList<>();

    private @Nullable Search lastSearch;

    CgroupSampler(Path proc, Supplier<long[]> traced) {
        this.traced = traced;
        cgroups = Cgroups.find(proc).orElse(null);
    }

    /** Adds a row for each group. Unless {@code thorough}, a large hierarchy is not searched each time. */
    void sample(boolean thorough) {
        if (cgroups == null) {
            return;
        }
        Search before = lastSearch;
        long began = System.nanoTime();
        if (thorough || began - nextSearch >= 0) {
            search(cgroups);
            nextSearch = began + Math.min(10_000_000_000L, SEARCH_EVERY * (System.nanoTime() - began));
        }
        followed.keySet().removeIf(group -> !Files.isDirectory(group));
        for (Map.Entry<Path, String> group : followed.entrySet()) {
            boolean first = group.getValue().isEmpty();
            String pids = Cgroups.pids(group.getKey());
            if (!pids.isEmpty() && !pids.equals(group.getValue())) {
                group.setValue(pids);
            }
            Cgroups.Cpu cpu = cgroups.cpu(group.getKey()).orElse(null);
            if (cpu == null || group.getValue().isEmpty()) {
                continue;
            }
            String name = cgroups.name(group.getKey());
            if (first && before != null) {
                // Without this row, throttling before the group was noticed would seem not to have happened.
                Cgroups.Cpu unborn = new Cgroups.Cpu(cpu.quotaMicros(), cpu.periodMicros(), 0, 0, 0);
                rows.add(new Row(before.time(), name, pids, before.groups().getOrDefault(group.getKey(), unborn)));
            }
            rows.add(new Row(now(), name, group.getValue(), cpu));
        }
    }

    private void search(Cgroups all) {
        Search search = new Search(now(), new HashMap<>());
        for (long pid : traced.get()) {
            all.of(pid).filter(group -> !group.equals(all.mount())).ifPresent(group -> followed.putIfAbsent(group, ""));
        }
        Cgroups.below(all.mount())
                .forEach(
                        group -> all.cpu(group).ifPresent(cpu -> search.groups().put(group, cpu)));
        Search before = lastSearch == null ? search : lastSearch;
        search.groups().forEach((group, cpu) -> {
            Cgroups.Cpu then = before.groups().get(group);
            if (cpu.quotaMicros() != null || cpu.throttled() != (then == null ? 0 : then.throttled())) {
                followed.putIfAbsent(group, "");
            }
        });
        lastSearch = search;
    }

    /** Drops older rows that have not been written. For a flight recorder, which may run for weeks. */
    void keepLast(Duration time) {
        long since = now() - time.toNanos();
        while (!rows.isEmpty() && rows.getFirst().time() < since) {
            rows.removeFirst();
        }
    }

    /** A row names the processes only where they have changed. */
    private String text() {
        StringBuilder text = new StringBuilder(HEADER).append('\n');
        Map<String, String> named = new HashMap<>();
        for (Row row : kept) {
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
        kept.addAll(rows);
        rows.clear();
        if (cgroups != null) {
            OutputFile.write(folder.resolve(FILE), out -> out.write(text()));
        }
    }

    private static long now() {
        return Instant.EPOCH.until(Instant.now(), ChronoUnit.NANOS);
    }
}
