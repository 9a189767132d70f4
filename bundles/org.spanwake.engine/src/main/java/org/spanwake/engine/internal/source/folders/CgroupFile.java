package org.spanwake.engine.internal.source.folders;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.function.ToLongFunction;
import java.util.regex.Pattern;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.apache.commons.csv.CSVFormat;
import org.apache.commons.csv.CSVParser;
import org.apache.commons.csv.CSVRecord;
import org.spanwake.engine.internal.model.CgroupLog;
import org.spanwake.engine.internal.model.CgroupLog.Group;
import org.spanwake.engine.internal.model.CgroupLog.Memory;
import org.spanwake.engine.internal.model.Counter;
import org.spanwake.engine.internal.model.Counters;

/** Reads {@code cgroups.csv}, which {@code spanwake record} saves beside a trace. */
public final class CgroupFile {
    private static final String FILE = "cgroups.csv";
    private static final Pattern MEMORY_COLUMNS = Pattern.compile("memory_.*|major_faults");

    /** A snapshot's kernel trace lies a few folders below the session's. */
    private static final int LEVELS_UP = 4;

    private CgroupFile() {}

    /** The log that belongs to a trace's folder. One that cannot be read is counted and left out. */
    public static CgroupLog near(Path trace, Counters counters) throws IOException {
        Optional<Path> nearest = above(trace).stream().findFirst();
        if (nearest.isPresent()) {
            Path file = nearest.get();
            try {
                return read(file);
            } catch (IllegalArgumentException | UncheckedIOException | IOException e) {
                counters.raise(Counter.UNREADABLE_CGROUP_LOGS, file + ": " + e.getMessage());
                return CgroupLog.NONE;
            }
        }
        return CgroupLog.NONE;
    }

    /** The logs in the few folders above a path, the nearest first. */
    public static List<Path> above(Path path) {
        return Stream.iterate(path.toAbsolutePath().normalize().getParent(), Objects::nonNull, Path::getParent)
                .limit(LEVELS_UP)
                .map(folder -> folder.resolve(FILE))
                .filter(Files::isRegularFile)
                .toList();
    }

    private static CgroupLog read(Path file) throws IOException {
        Map<String, List<CSVRecord>> rows = new LinkedHashMap<>();
        CSVFormat format = CSVFormat.DEFAULT.builder().setHeader().get();
        try (CSVParser parser = CSVParser.parse(file, StandardCharsets.UTF_8, format)) {
            // The last row is cut off where the recorder was killed.
            parser.stream()
                    .filter(CSVRecord::isConsistent)
                    .forEach(row -> rows.computeIfAbsent(row.get("cgroup"), name -> new ArrayList<>())
                            .add(row));
        }
        return new CgroupLog(rows.values().stream()
                .filter(of -> of.size() > 1)
                .map(CgroupFile::group)
                .toList());
    }

    private static Group group(List<CSVRecord> rows) {
        Set<Integer> pids = new HashSet<>();
        double quota = 0;
        long lifted = 0;
        for (CSVRecord row : rows) {
            Stream.of(row.get("pids").split(" "))
                    .filter(pid -> !pid.isEmpty())
                    .map(Integer::valueOf)
                    .forEach(pids::add);
            if (!row.get("quota_us").isEmpty()) {
                double cpus = (double) number(row, "quota_us") / Math.max(1, number(row, "period_us"));
                quota = quota == 0 ? cpus : Math.min(quota, cpus);
                lifted = 0;
            } else if (quota > 0 && lifted == 0) {
                lifted = number(row, "time_ns");
            }
        }
        ToLongFunction<String> gain = column -> number(rows.get(rows.size() - 1), column) - number(rows.get(0), column);
        return new Group(
                rows.get(0).get("cgroup"),
                pids,
                quota,
                gain.applyAsLong("nr_periods"),
                gain.applyAsLong("nr_throttled"),
                1000 * gain.applyAsLong("throttled_us"),
                lifted,
                new Memory(
                        rows.stream()
                                .flatMapToLong(row -> LongStream.of(
                                        number(row, "memory_high_bytes"), number(row, "memory_max_bytes")))
                                .filter(bytes -> bytes > 0)
                                .min()
                                .orElse(0),
                        gain.applyAsLong("memory_high_events") + gain.applyAsLong("memory_max_events"),
                        gain.applyAsLong("major_faults")));
    }

    /** The first recorders wrote no memory columns. */
    private static long number(CSVRecord row, String column) {
        return (!row.isMapped(column) && MEMORY_COLUMNS.matcher(column).matches())
                        || row.get(column).isEmpty()
                ? 0
                : Long.parseLong(row.get(column));
    }
}
