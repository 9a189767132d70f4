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
import org.spanwake.engine.internal.output.OutputFile;

/**
 * Samples the CPU and memory limits of cgroups while recording, and writes them to cgroups.csv. The kernel trace covers
 * all processes, so this samples every group that has processes and is ever limited, as well as the groups of the
 * traced command.
 */
final class CgroupSampler {
    static final String FILE = "cgroups.csv";

    private static final String HEADER = "time_ns,cgroup,pids,quota_us,period_us,nr_periods,nr_throttled,throttled_us,"
            + "memory_high_bytes,memory_max_bytes,memory_high_events,memory_max_events,major_faults,memory_stall_us";

    /** The next search for limited groups comes after this many times the last one's duration, or ten seconds. */
    private static final int SEARCH_EVERY = 100;

    /**
     * One group's limits and counters at one time. {@code cpu} is null unless the group's parent enables that
     * controller for it.
     */
    private record Reading(Cgroups.@Nullable Cpu cpu, Cgroups.Memory memory) {
        static final Reading NONE = new Reading(null, Cgroups.Memory.UNKNOWN);

        static Reading of(Cgroups cgroups, Path group) {
            return new Reading(cgroups.cpu(group).orElse(null), cgroups.memory(group));
        }

        boolean isLimited() {
            return (cpu != null && cpu.quotaMicros() != null) || memory.isLimited();
        }

        long throttled() {
            return cpu == null ? 0 : cpu.throttled();
        }

        /** Fills in the controllers that this reading lacks and a later one has, with their counters at zero. */
        Reading completedBy(Reading later) {
            return new Reading(
                    cpu == null && later.cpu != null ? later.cpu.withZeroCounters() : cpu,
                    memory.equals(Cgroups.Memory.UNKNOWN) ? later.memory.withZeroCounters() : memory);
        }
    }

    private record Row(long time, String group, String pids, Reading reading) {}

    /** The readings of all groups, from one walk of the whole hierarchy. */
    private record Search(long time, Map<Path, Reading> groups) {
        Reading of(Path group) {
            return groups.getOrDefault(group, Reading.NONE);
        }
    }

    private final @Nullable Cgroups cgroups;
    private final Supplier<long[]> tracedPids;

    /** The groups being sampled, each with its process ids as last seen, so that rows can share one string. */
    private final Map<Path, String> sampledGroups = new TreeMap<>();

    private final Deque<Row> rows = new ArrayDeque<>();
    private long nextSearch = System.nanoTime();

    /** Rows that have been written. A flight recorder writes them again with each snapshot's. */
    private final List<Row> writtenRows = new ArrayList<>();

    private @Nullable Search lastSearch;

    CgroupSampler(Path proc, Supplier<long[]> tracedPids) {
        this.tracedPids = tracedPids;
        cgroups = Cgroups.find(proc).orElse(null);
    }

    /**
     * Adds a row for each sampled group. A search for newly limited groups is slow in a large hierarchy, so it runs
     * only when it is due or {@code forceSearch} is set.
     */
    void sample(boolean forceSearch) {
        if (cgroups == null) {
            return;
        }
        Search before = lastSearch;
        long began = System.nanoTime();
        if (forceSearch || began - nextSearch >= 0) {
            search(cgroups);
            nextSearch = began + Math.min(10_000_000_000L, SEARCH_EVERY * (System.nanoTime() - began));
        }
        sampledGroups.keySet().removeIf(group -> !Files.isDirectory(group));
        for (Map.Entry<Path, String> group : sampledGroups.entrySet()) {
            boolean first = group.getValue().isEmpty();
            String pids = Cgroups.pids(group.getKey());
            if (!pids.isEmpty() && !pids.equals(group.getValue())) {
                group.setValue(pids);
            }
            Reading reading = Reading.of(cgroups, group.getKey());
            if (reading.equals(Reading.NONE) || group.getValue().isEmpty()) {
                continue;
            }
            String name = cgroups.name(group.getKey());
            if (first && before != null) {
                // Without this row, throttling before the group was noticed would seem not to have happened.
                rows.add(new Row(
                        before.time(), name, pids, before.of(group.getKey()).completedBy(reading)));
            }
            rows.add(new Row(now(), name, group.getValue(), reading));
        }
    }

    private void search(Cgroups all) {
        Search search = new Search(now(), new HashMap<>());
        for (long pid : tracedPids.get()) {
            all.of(pid)
                    .filter(group -> !group.equals(all.mount()))
                    .ifPresent(group -> sampledGroups.putIfAbsent(group, ""));
        }
        Cgroups.below(all.mount()).forEach(group -> search.groups().put(group, Reading.of(all, group)));
        Search before = lastSearch == null ? search : lastSearch;
        search.groups().forEach((group, reading) -> {
            if (reading.isLimited() || reading.throttled() != before.of(group).throttled()) {
                sampledGroups.putIfAbsent(group, "");
            }
        });
        lastSearch = search;
    }

    /** Drops the unwritten rows that are older than {@code age}, since a flight recorder may run for weeks. */
    void keepLast(Duration age) {
        long since = now() - age.toNanos();
        while (!rows.isEmpty() && rows.getFirst().time() < since) {
            rows.removeFirst();
        }
    }

    /** Formats the CSV file. A row lists its group's processes only if they have changed. */
    private String toCsv() {
        StringBuilder text = new StringBuilder(HEADER).append('\n');
        Map<String, String> lastPids = new HashMap<>();
        for (Row row : writtenRows) {
            Cgroups.Cpu cpu = row.reading().cpu();
            Cgroups.Memory memory = row.reading().memory();
            text.append(CSVFormat.RFC4180.format(
                            row.time(),
                            row.group(),
                            row.pids().equals(lastPids.put(row.group(), row.pids())) ? "" : row.pids(),
                            cpu == null ? null : cpu.quotaMicros(),
                            cpu == null ? null : cpu.periodMicros(),
                            cpu == null ? null : cpu.periods(),
                            cpu == null ? null : cpu.throttled(),
                            cpu == null ? null : cpu.throttledMicros(),
                            memory.high(),
                            memory.max(),
                            memory.highEvents(),
                            memory.maxEvents(),
                            memory.majorFaults(),
                            memory.stallMicros()))
                    .append('\n');
        }
        return text.toString();
    }

    void write(Path folder) throws IOException {
        writtenRows.addAll(rows);
        rows.clear();
        if (cgroups != null) {
            OutputFile.write(folder.resolve(FILE), out -> out.write(toCsv()));
        }
    }

    private static long now() {
        return Instant.EPOCH.until(Instant.now(), ChronoUnit.NANOS);
    }
}
