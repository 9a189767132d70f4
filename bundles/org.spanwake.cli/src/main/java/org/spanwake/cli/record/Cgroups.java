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
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The hierarchy of the CPU controller, in cgroup v2 or v1. A group may vanish at any time, and is then absent. */
record Cgroups(Path proc, Path mount, boolean unified) {
    /** A group's limit and counts. The quota is null where there is none. */
    record Cpu(@Nullable Long quotaMicros, long periodMicros, long periods, long throttled, long throttledMicros) {}

    /** A controller that is bound to a v1 hierarchy is not in the unified one. */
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

    /** A group, and all below it. */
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

    private @Nullable Long quota(Path group) {
        String quota = word(group, unified ? "cpu.max" : "cpu.cfs_quota_us", 0);
        return quota.matches("\\d+") ? Long.valueOf(quota) : null;
    }

    Optional<Cpu> cpu(Path group) {
        String period = unified ? word(group, "cpu.max", 1) : word(group, "cpu.cfs_period_us", 0);
        Map<String, Long> counts = new TreeMap<>();
        for (String line : lines(group.resolve("cpu.stat"))) {
            if (line.matches("\\w+ \\d{1,18}")) {
                counts.put(line.split(" ")[0], Long.valueOf(line.split(" ")[1]));
            }
        }
        if (!period.matches("\\d+") || !counts.containsKey("nr_throttled")) {
            return Optional.empty();
        }
        return Optional.of(new Cpu(
                quota(group),
                Long.parseLong(period),
                counts.getOrDefault("nr_periods", 0L),
                counts.getOrDefault("nr_throttled", 0L),
                counts.getOrDefault("throttled_usec", counts.getOrDefault("throttled_time", 0L) / 1000)));
    }

    /** The processes in a group or below it. One outside our pid namespace is listed as 0, and left out. */
    static String pids(Path group) {
        return below(group).stream()
                .flatMap(each -> lines(each.resolve("cgroup.procs")).stream())
                .filter(pid -> pid.matches("[1-9]\\d*"))
                .mapToLong(Long::parseLong)
                .sorted()
                .distinct()
                .mapToObj(Long::toString)
                .collect(Collectors.joining(" "));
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
