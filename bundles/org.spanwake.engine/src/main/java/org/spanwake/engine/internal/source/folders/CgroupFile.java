package org.spanwake.engine.internal.source.folders;

import java.io.IOException;
import java.io.InputStreamReader;
import java.io.Reader;
import java.io.UncheckedIOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.BitSet;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.Function;
import java.util.function.LongUnaryOperator;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.apache.commons.csv.CSVFormat;
import org.apache.commons.csv.CSVParser;
import org.apache.commons.csv.CSVRecord;
import org.apache.commons.io.input.BOMInputStream;
import org.jspecify.annotations.Nullable;
import org.spanwake.engine.internal.model.CgroupLog;
import org.spanwake.engine.internal.model.CgroupLog.Cpu;
import org.spanwake.engine.internal.model.CgroupLog.Group;
import org.spanwake.engine.internal.model.CgroupLog.Memory;
import org.spanwake.engine.internal.model.Counter;
import org.spanwake.engine.internal.model.Counters;
import org.spanwake.engine.internal.model.ThrottleLog;
import org.spanwake.engine.internal.model.TraceFolder;
import org.spanwake.engine.internal.model.Tracer;
import org.spanwake.engine.internal.model.kernel.KernelHistory;

/** Reads {@code cgroups.csv}, which {@code spanwake record} saves beside a trace. */
public final class CgroupFile {
    private static final String FILE = "cgroups.csv";
    private static final Pattern OPTIONAL_COLUMNS = Pattern.compile("memory_.*|major_faults|tids|container");

    /** How many folders above a trace are searched. A snapshot's kernel trace lies a few below the session's. */
    private static final int LEVELS_UP = 4;

    private CgroupFile() {}

    /**
     * Reads the log that is nearest above each folder of a kernel trace, and the throttles beside it. The logs of
     * several chunks or copies make one. A file that cannot be read is counted and left out.
     *
     * @param clock turns the host's Unix time into that of the analysis
     */
    public static CgroupLog near(
            List<TraceFolder> folders, KernelHistory kernel, LongUnaryOperator clock, Counters counters) {
        TraceFolder trace = folders.get(0);
        List<Path> files = folders.stream()
                // A trace that was converted lies elsewhere, so the log is looked for above the spans.
                .filter(folder -> folder.isKernel() || kernel.tracer() == Tracer.TRACE_CMD)
                .flatMap(folder -> above(folder.path()).stream().limit(1))
                .distinct()
                .toList();
        List<Group> groups = read(files, rows -> groups(rows, kernel, clock), counters);
        if (groups == null) {
            return CgroupLog.NONE;
        }
        List<Path> probed = files.stream()
                .map(file -> file.resolveSibling(ThrottleLog.FILE))
                .filter(Files::exists)
                .toList();
        LongUnaryOperator sinceBoot = time -> clock.applyAsLong(time + trace.clockOffset());
        ThrottleLog throttles = read(probed, rows -> ThrottleFile.read(rows, sinceBoot), counters);
        return new CgroupLog(true, groups, throttles == null ? new ThrottleLog() : throttles);
    }

    /** The logs in the few folders above a path, the nearest first. */
    public static List<Path> above(Path path) {
        return Stream.iterate(path.toAbsolutePath().normalize().getParent(), Objects::nonNull, Path::getParent)
                .limit(LEVELS_UP)
                .map(folder -> folder.resolve(FILE))
                .filter(Files::isRegularFile)
                .toList();
    }

    /** Interprets the different rows of some files. Null if there is no file, or if one cannot be read. */
    private static <T> @Nullable T read(List<Path> files, Function<List<CSVRecord>, T> interpret, Counters counters) {
        Map<List<String>, CSVRecord> rows = new LinkedHashMap<>();
        try {
            for (Path file : files) {
                rows(file).forEach(row -> rows.putIfAbsent(row.toList(), row));
            }
            return files.isEmpty() ? null : interpret.apply(List.copyOf(rows.values()));
        } catch (IllegalArgumentException | UncheckedIOException | IOException e) {
            counters.raise(Counter.UNREADABLE_CGROUP_LOGS, Recording.label(files) + ": " + e.getMessage());
            return null;
        }
    }

    private static List<CSVRecord> rows(Path file) throws IOException {
        CSVFormat format = CSVFormat.DEFAULT.builder().setHeader().get();
        try (Reader text = new InputStreamReader(
                        BOMInputStream.builder().setPath(file).get(), StandardCharsets.UTF_8);
                CSVParser parser = CSVParser.parse(text, format)) {
            // In a file that was cut off, so is the last row.
            return parser.stream().filter(CSVRecord::isConsistent).toList();
        }
    }

    private static List<Group> groups(List<CSVRecord> all, KernelHistory kernel, LongUnaryOperator clock) {
        return all.stream()
                .sorted(Comparator.comparingLong(row -> number(row, "time_ns")))
                .collect(Collectors.groupingBy(row -> row.get("cgroup"), LinkedHashMap::new, Collectors.toList()))
                .values()
                .stream()
                .filter(rows -> rows.size() > 1)
                .map(rows -> summarize(rows, members(rows, clock).among(kernel.threads())))
                .toList();
    }

    private static CgroupMembers members(List<CSVRecord> rows, LongUnaryOperator clock) {
        CgroupMembers members = new CgroupMembers();
        rows.forEach(
                row -> members.add(clock.applyAsLong(number(row, "time_ns")), cell(row, "pids"), cell(row, "tids")));
        return members;
    }

    /** Sums up the samples of one cgroup: its lowest limits, and how much each of its counters grew. */
    private static Group summarize(List<CSVRecord> rows, BitSet threads) {
        long period = 0;
        double quota = 0;
        long quotaLiftedAt = 0;
        for (CSVRecord row : rows) {

            if (!row.get("quota_us").isEmpty()) {
                double cpus = (double) number(row, "quota_us") / Math.max(1, number(row, "period_us"));
                period = quota == 0 || cpus < quota ? 1000 * number(row, "period_us") : period;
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
        Cpu cpu = new Cpu(quota, period, periods, throttledPeriods, throttledNanos, quotaLiftedAt);
        return new Group(name, cell(rows.get(rows.size() - 1), "container"), threads, cpu, memory);
    }

    private static long growth(List<CSVRecord> rows, String column) {
        return number(rows.get(rows.size() - 1), column) - number(rows.get(0), column);
    }

    /** Reads a number. An empty cell is 0. */
    private static long number(CSVRecord row, String column) {
        return cell(row, column).isEmpty() ? 0 : Long.parseLong(row.get(column));
    }

    private static String cell(CSVRecord row, String column) {
        return !row.isMapped(column) && OPTIONAL_COLUMNS.matcher(column).matches() ? "" : row.get(column);
    }
}
