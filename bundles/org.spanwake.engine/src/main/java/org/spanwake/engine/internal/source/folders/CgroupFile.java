package org.spanwake.engine.internal.source.folders;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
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

    /** How many folders above a trace are searched. A snapshot's kernel trace lies a few below the session's. */
    private static final int LEVELS_UP = 4;

    private CgroupFile() {}

    /** Reads the log that is nearest above a trace's folder. One that cannot be read is counted and left out. */
    public static CgroupLog near(Path trace, Counters counters) throws IOException {
        List<Path> logs = above(trace);
        try {
            return logs.isEmpty() ? CgroupLog.NONE : read(logs.get(0));
        } catch (IllegalArgumentException | UncheckedIOException | IOException e) {
            counters.raise(Counter.UNREADABLE_CGROUP_LOGS, logs.get(0) + ": " + e.getMessage());
            return CgroupLog.NONE;
        }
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
        CSVFormat format = CSVFormat.DEFAULT.builder().setHeader().get();
        try (CSVParser parser = CSVParser.parse(file, StandardCharsets.UTF_8, format)) {
            // If the recorder was killed, the last row is cut off.
            Map<String, List<CSVRecord>> byCgroup = parser.stream()
                    .filter(CSVRecord::isConsistent)
                    .collect(Collectors.groupingBy(row -> row.get("cgroup"), LinkedHashMap::new, Collectors.toList()));
            return new CgroupLog(byCgroup.values().stream()
                    .filter(rows -> rows.size() > 1)
                    .map(CgroupFile::summarize)
                    .toList());
        }
    }

    /** Sums up the samples of one cgroup: its lowest limits, and how much each of its counters grew. */
    private static Group summarize(List<CSVRecord> rows) {
        Set<Integer> pids = new HashSet<>();
        double quota = 0;
        long quotaLiftedAt = 0;
        for (CSVRecord row : rows) {
            Stream.of(row.get("pids").split(" "))
                    .filter(pid -> !pid.isEmpty())
                    .map(Integer::valueOf)
                    .forEach(pids::add);
            if (!row.get("quota_us").isEmpty()) {
                double cpus = (double) number(row, "quota_us") / Math.max(1, number(row, "period_us"));
                quota = quota == 0 ? cpus : Math.min(quota, cpus);
                quotaLiftedAt = 0;
            } else if (quota > 0 && quotaLiftedAt == 0) {
                quotaLiftedAt = number(row, "time_ns");
            }
        }
        String name = rows.get(0).get("cgroup");
        long periods = growth(rows, "nr_periods");
        long throttledPeriods = growth(rows, "nr_throttled");
        long throttledNanos = 1000 * growth(rows, "throttled_us");
        long memoryLimit = rows.stream()
                .flatMapToLong(row -> LongStream.of(number(row, "memory_high_bytes"), number(row, "memory_max_bytes")))
                .filter(bytes -> bytes > 0)
                .min()
                .orElse(0);
        long limitEvents = growth(rows, "memory_high_events") + growth(rows, "memory_max_events");
        Memory memory = new Memory(memoryLimit, limitEvents, growth(rows, "major_faults"));
        return new Group(name, pids, quota, periods, throttledPeriods, throttledNanos, quotaLiftedAt, memory);
    }

    private static long growth(List<CSVRecord> rows, String column) {
        return number(rows.get(rows.size() - 1), column) - number(rows.get(0), column);
    }

    /** Reads a cell. An empty one is 0, and so are the memory columns, which a log need not have. */
    private static long number(CSVRecord row, String column) {
        boolean absent = !row.isMapped(column) && MEMORY_COLUMNS.matcher(column).matches();
        return absent || row.get(column).isEmpty() ? 0 : Long.parseLong(row.get(column));
    }
}
