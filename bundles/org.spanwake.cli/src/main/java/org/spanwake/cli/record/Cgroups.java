package org.spanwake.cli.record;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.spanwake.cli.procfs.Task;

/**
 * Reads limits and counters from the cgroup hierarchy that has the CPU controller, in cgroup v2 or v1. A group may
 * vanish at any time, and then reads as absent.
 */
record Cgroups(Path proc, Path mount, boolean unified) {
    private static final Pattern NUMBER = Pattern.compile("\\d{1,18}");

    /** A group's CPU limit and throttling counters. The quota is null if there is no limit. */
    record Cpu(@Nullable Long quotaMicros, long periodMicros, long periods, long throttled, long throttledMicros) {
        /** The same limit with the counters at zero, as when the group was created. */
        Cpu withZeroCounters() {
            return new Cpu(quotaMicros, periodMicros, 0, 0, 0);
        }
    }

    /** A group's memory limits in bytes, null where there is none, and its counters, null where unknown. */
    record Memory(
            @Nullable Long high,
            @Nullable Long max,
            @Nullable Long highEvents,
            @Nullable Long maxEvents,
            @Nullable Long majorFaults,
            @Nullable Long stallMicros) {
        static final Memory UNKNOWN = new Memory(null, null, null, null, null, null);

        boolean isLimited() {
            return high != null || max != null;
        }

        /** The same limits with the known counters at zero, as when the group was created. */
        Memory withZeroCounters() {
            return new Memory(high, max, zero(highEvents), zero(maxEvents), zero(majorFaults), zero(stallMicros));
        }

        private static @Nullable Long zero(@Nullable Long count) {
            return count == null ? null : Long.valueOf(0);
        }
    }

    /**
     * Finds where the CPU controller is mounted. A v1 mount wins, because a controller that is bound to a v1 hierarchy
     * is not in the unified one.
     */
    static Optional<Cgroups> find(Path proc) {
        Cgroups found = null;
        for (String line : lines(proc.resolve("self/mounts"))) {
            String[] fields = line.split(" ");
            if (fields.length > 3 && fields[2].startsWith("cgroup")) {
                Path mount = Path.of(fields[1].replace("\\040", " "));
                if (fields[2].equals("cgroup") && List.of(fields[3].split(",")).contains("cpu")) {
                    return Optional.of(new Cgroups(proc, mount, false));
                } else if (fields[2].equals("cgroup2") && found == null) {
                    found = new Cgroups(proc, mount, true);
                }
            }
        }
        return Optional.ofNullable(found);
    }

    /** The folder of a process's group. */
    Optional<Path> of(long pid) {
        return lines(proc.resolve(pid + "/cgroup")).stream()
                .map(line -> line.split(":", 3))
                .filter(fields -> fields.length == 3
                        && (unified
                                ? fields[1].isEmpty()
                                : List.of(fields[1].split(",")).contains("cpu")))
                .map(fields -> Path.of(mount + fields[2]))
                .findFirst();
    }

    String name(Path group) {
        return "/" + mount.relativize(group);
    }

    /** Lists a group and all its descendants. */
    static List<Path> below(Path group) {
        List<Path> groups = new ArrayList<>(List.of(group));
        for (int i = 0; i < groups.size(); i++) {
            try (Stream<Path> entries = Files.list(groups.get(i))) {
                entries.filter(Files::isDirectory).forEach(groups::add);
            } catch (IOException | UncheckedIOException gone) {
                continue;
            }
        }
        return groups;
    }

    Optional<Cpu> cpu(Path group) {
        String period = unified ? word(group, "cpu.max", 1) : word(group, "cpu.cfs_period_us", 0);
        Map<String, Long> counts = counts(group, "cpu.stat");
        if (!period.matches("\\d+") || !counts.containsKey("nr_throttled")) {
            return Optional.empty();
        }
        return Optional.of(new Cpu(
                number(word(group, unified ? "cpu.max" : "cpu.cfs_quota_us", 0)),
                Long.parseLong(period),
                counts.getOrDefault("nr_periods", 0L),
                counts.getOrDefault("nr_throttled", 0L),
                counts.getOrDefault("throttled_usec", counts.getOrDefault("throttled_time", 0L) / 1000)));
    }

    /**
     * Reads a group's memory limits and counters, from cgroup v2 only. The stall time is there even without the memory
     * controller.
     */
    Memory memory(Path group) {
        if (!unified) {
            return Memory.UNKNOWN;
        }
        Map<String, Long> events = counts(group, "memory.events");
        return new Memory(
                number(word(group, "memory.high", 0)),
                number(word(group, "memory.max", 0)),
                events.get("high"),
                events.get("max"),
                counts(group, "memory.stat").get("pgmajfault"),
                // The first line is "some avg10=A avg60=B avg300=C total=MICROSECONDS".
                number(word(group, "memory.pressure", 4).replace("total=", "")));
    }

    /**
     * Lists the ids of the processes in a group and its descendants, separated by spaces. The kernel lists a process
     * outside our pid namespace as 0, which is left out.
     */
    static String pids(Path group) {
        return ids(group, "cgroup.procs");
    }

    /** Lists the threads as {@link #pids} does the processes. One process can have threads in several groups. */
    String tids(Path group) {
        return ids(group, unified ? "cgroup.threads" : "tasks");
    }

    /** The number by which the kernel knows a group, or -1 if it is gone. */
    static long id(Path group) {
        try {
            return (Long) Files.getAttribute(group, "unix:ino") & 0xFFFF_FFFFL;
        } catch (IOException gone) {
            return -1;
        }
    }

    /** Whether this process sees the host's own process ids and all its groups, as it does outside containers. */
    boolean isOfWholeHost() {
        Task self = new Task(proc.resolve("self"));
        return self.isInInitial(Task.Namespace.PID) && self.isInInitial(Task.Namespace.CGROUP);
    }

    private static String ids(Path group, String file) {
        return below(group).stream()
                .flatMap(each -> lines(each.resolve(file)).stream())
                .filter(pid -> pid.matches("[1-9]\\d*"))
                .mapToLong(Long::parseLong)
                .sorted()
                .distinct()
                .mapToObj(Long::toString)
                .collect(Collectors.joining(" "));
    }

    private static Map<String, Long> counts(Path group, String file) {
        Map<String, Long> counts = new TreeMap<>();
        for (String line : lines(group.resolve(file))) {
            int space = line.indexOf(' ');
            Long count = number(line.substring(space + 1));
            if (space > 0 && count != null) {
                counts.put(line.substring(0, space), count);
            }
        }
        return counts;
    }

    private static @Nullable Long number(String word) {
        return NUMBER.matcher(word).matches() ? Long.valueOf(word) : null;
    }

    private static String word(Path group, String file, int index) {
        return lines(group.resolve(file)).stream()
                .flatMap(line -> Stream.of(line.split(" ")))
                .skip(index)
                .findFirst()
                .orElse("");
    }

    private static List<String> lines(Path file) {
        try {
            return Files.readAllLines(file, StandardCharsets.ISO_8859_1);
        } catch (IOException gone) {
            return List.of();
        }
    }
}
