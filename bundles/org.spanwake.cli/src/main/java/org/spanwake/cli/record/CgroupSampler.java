package org.spanwake.cli.record;

import static java.util.Objects.requireNonNullElse;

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
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Consumer;
import java.util.function.Supplier;
import java.util.stream.Collectors;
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
            + "memory_high_bytes,memory_max_bytes,memory_high_events,memory_max_events,major_faults,memory_stall_us,"
            + "tids,container";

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

        boolean hasQuota() {
            return cpu != null && cpu.quotaMicros() != null;
        }

        boolean isLimited() {
            return hasQuota() || memory.isLimited();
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

    /** The ids of a group's processes and threads. Rows share the strings while those do not change. */
    private record Members(String pids, String tids) {
        static final Members NONE = new Members("", "");

        /** Keeps the old ids of a group that has emptied. Threads are listed only where they can be throttled. */
        Members updated(Cgroups cgroups, Path group, Reading reading) {
            boolean listsThreads = !tids.isEmpty() || reading.hasQuota();
            return new Members(newer(pids, Cgroups.pids(group)), listsThreads ? newer(tids, cgroups.tids(group)) : "");
        }

        private static String newer(String old, String now) {
            return now.isEmpty() || now.equals(old) ? old : now;
        }
    }

    private record Row(long time, String group, Members members, Reading reading) {}

    /** The readings of all groups, from one walk of the whole hierarchy. */
    private record Search(long time, Map<Path, Reading> groups) {
        Reading of(Path group) {
            return groups.getOrDefault(group, Reading.NONE);
        }
    }

    private final @Nullable Cgroups cgroups;
    private final Supplier<long[]> tracedPids;

    private final Map<Path, Members> sampledGroups = new TreeMap<>();
    /** The path of each group that was ever sampled, by the kernel's id for it. */
    private final Map<Long, String> paths = new HashMap<>();

    private final Map<String, String> containers = new HashMap<>();
    private final ThrottleTracker throttles = new ThrottleTracker();
    private @Nullable ThrottleProbes probes;

    private final Deque<Row> rows = new ArrayDeque<>();
    private long nextSearch = System.nanoTime();

    /** Rows that have been written. A flight recorder writes them again with each snapshot's. */
    private final List<Row> writtenRows = new ArrayList<>();

    private @Nullable Search lastSearch;

    CgroupSampler(Path proc, Supplier<long[]> tracedPids) {
        this.tracedPids = tracedPids;
        // From a container, the log would lack limits and have the wrong ids, yet be trusted.
        cgroups = Cgroups.find(proc).filter(Cgroups::isOfWholeHost).orElse(null);
    }

    /** Measures throttling from now on, or says why not. */
    void measure(ThrottleProbes toStart, Consumer<String> say) {
        try {
            if (cgroups == null) {
                throw new IOException("the host's cgroups cannot be seen from here");
            }
            toStart.start();
            probes = toStart;
        } catch (IOException e) {
            say.accept("CPU throttling will be inferred, not measured. Measuring needs root, and a kernel with kprobes"
                    + " and BTF: " + e.getMessage());
        }
    }

    /** Reads the probes' events, and returns whether a group had its first. */
    private boolean pollProbes() {
        int known = throttles.groups();
        try {
            if (probes != null) {
                probes.poll(throttles);
            }
        } catch (IOException turnedOff) {
            // The file says which times were measured, and the analysis infers the rest.
            probes = null;
        }
        return throttles.groups() > known;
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
        if (pollProbes() || forceSearch || began - nextSearch >= 0) {
            search(cgroups);
            nextSearch = began + Math.min(10_000_000_000L, SEARCH_EVERY * (System.nanoTime() - began));
        }
        sampledGroups.keySet().removeIf(group -> !Files.isDirectory(group));
        for (Map.Entry<Path, Members> group : sampledGroups.entrySet()) {
            boolean first = group.getValue().equals(Members.NONE);
            Reading reading = Reading.of(cgroups, group.getKey());
            Members members = group.getValue().updated(cgroups, group.getKey(), reading);
            group.setValue(members);
            if (reading.equals(Reading.NONE) || members.equals(Members.NONE)) {
                continue;
            }
            String name = cgroups.name(group.getKey());
            paths.put(Cgroups.id(group.getKey()), name);
            if (containers.getOrDefault(name, "").isEmpty()) {
                containers.put(name, ContainerNames.of(name, ContainerNames.LOGS));
            }
            if (first && before != null) {
                // Without this row, throttling before the group was noticed would seem not to have happened.
                rows.add(new Row(
                        before.time(), name, members, before.of(group.getKey()).completedBy(reading)));
            }
            rows.add(new Row(now(), name, members, reading));
        }
    }

    private void search(Cgroups all) {
        Search search = new Search(now(), new HashMap<>());
        for (long pid : tracedPids.get()) {
            all.of(pid)
                    .filter(group -> !group.equals(all.mount()))
                    .ifPresent(group -> sampledGroups.putIfAbsent(group, Members.NONE));
        }
        Cgroups.below(all.mount()).forEach(group -> search.groups().put(group, Reading.of(all, group)));
        Search before = lastSearch == null ? search : lastSearch;
        search.groups().forEach((group, reading) -> {
            if (reading.isLimited() || reading.throttled() != before.of(group).throttled()) {
                sampledGroups.putIfAbsent(group, Members.NONE);
            }
        });
        lastSearch = search;
    }

    /** Drops the unwritten rows that are older than {@code age}, since a flight recorder may run for weeks. */
    void keepLast(Duration age) {
        throttles.keepLast(age);
        long since = now() - age.toNanos();
        while (!rows.isEmpty() && rows.getFirst().time() < since) {
            rows.removeFirst();
        }
    }

    /** Formats the CSV file. A row lists its group's processes and threads only if they have changed. */
    private String toCsv() {
        StringBuilder text = new StringBuilder(HEADER).append('\n');
        Map<String, Members> lastMembers = new HashMap<>();
        for (Row row : writtenRows) {
            Members last = requireNonNullElse(lastMembers.put(row.group(), row.members()), Members.NONE);
            Cgroups.Cpu cpu = row.reading().cpu();
            Cgroups.Memory memory = row.reading().memory();
            text.append(CSVFormat.RFC4180.format(
                            row.time(),
                            row.group(),
                            row.members().pids().equals(last.pids())
                                    ? ""
                                    : row.members().pids(),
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
                            memory.stallMicros(),
                            row.members().tids().equals(last.tids())
                                    ? ""
                                    : row.members().tids(),
                            containers.get(row.group())))
                    .append('\n');
        }
        return text.toString();
    }

    void write(Path folder) throws IOException {
        writtenRows.addAll(rows);
        rows.clear();
        if (cgroups != null) {
            OutputFile.write(folder.resolve(FILE), out -> out.write(toCsv()));
            throttles.write(folder, paths);
        }
    }

    /** Writes the rows of a chunk, and forgets them. The next chunk's counters begin where this one's end. */
    void rotate(Path chunk) throws IOException {
        long lastSample = now();
        sample(false);
        write(chunk);
        writtenRows.removeIf(row -> row.time() < lastSample);
        throttles.forgetWritten();
        Set<String> groups = writtenRows.stream().map(Row::group).collect(Collectors.toSet());
        paths.values().retainAll(groups);
        containers.keySet().retainAll(groups);
    }

    private static long now() {
        return Instant.EPOCH.until(Instant.now(), ChronoUnit.NANOS);
    }
}
