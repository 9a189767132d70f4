package org.spanwake.cli;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertTrue;
import static org.spanwake.cli.Recordings.folder;
import static org.spanwake.cli.Recordings.nanos;
import static org.spanwake.cli.Recordings.number;
import static org.spanwake.cli.Recordings.rows;

import com.fasterxml.jackson.databind.JsonNode;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.commons.csv.CSVRecord;
import org.junit.jupiter.api.Test;

/** Unmodified Java services that {@code spanwake record} recorded, against what they and the kernel measured. */
class RecordedServicesTest {
    private static Predicate<CSVRecord> is(String column, String value) {
        return row -> row.get(column).equals(value);
    }

    private static List<CSVRecord> table(String name, String file) throws IOException {
        return Recordings.csv(Files.readString(folder(name).resolve(file)));
    }

    private static List<CSVRecord> legs(String name, String operation) throws IOException {
        return table(name, "legs.csv").stream()
                .filter(is("operation", operation))
                .toList();
    }

    private static Map<String, List<CSVRecord>> paths(String name) throws IOException {
        return rows("path", name).stream().collect(Collectors.groupingBy(row -> row.get("trace_id")));
    }

    private static JsonNode firstFinding(String name) throws IOException {
        return Recordings.json("summary", name).at("/findings/0");
    }

    /** The workload reads its clocks just inside a scope, on emulated CPUs that can stall. */
    private static boolean isClose(double found, long measured) {
        return Math.abs(found - measured) < 3e6 + 0.1 * measured;
    }

    private static void assertMost(double share, List<CSVRecord> legs, Predicate<CSVRecord> holds) {
        List<CSVRecord> failing = legs.stream().filter(holds.negate()).toList();
        assertTrue(!legs.isEmpty() && failing.size() <= (1 - share) * legs.size(), failing.toString());
    }

    private static double cpuTime(List<CSVRecord> path, CSVRecord leg) {
        return nanos(
                path,
                is("thread", leg.get("thread"))
                        .and(is("owner_trace_id", leg.get("trace_id")))
                        .and(is("state", "running").or(is("state", "interrupt"))));
    }

    @Test
    void aRequestIsFollowedAcrossThreeExecutors() throws IOException {
        Map<String, List<CSVRecord>> paths = paths("hops");
        List<CSVRecord> legs = legs("hops", "order");
        assertEquals(3 * 24, legs.size());
        // A leg's own clocks leave out the handing over to the next, which the last leg does not have.
        List<CSVRecord> last = legs.stream().filter(is("thread", "store-1")).toList();
        // The first leg is rightly off the path where it ended before its caller had chained the second to it.
        assertMost(
                0.95, legs, leg -> cpuTime(paths.get(leg.get("trace_id")), leg) > number(leg, "thread_cpu_ns") - 1e6);
        assertMost(1, last, leg -> isClose(cpuTime(paths.get(leg.get("trace_id")), leg), number(leg, "thread_cpu_ns")));
        assertMost(1, legs, leg -> isClose(nanos(paths.get(leg.get("trace_id")), is("state", "timer")), 20_000_000));
        // A thread that is preempted after it hands a task over hides the start of that task's wait.
        assertMost(
                0.75,
                last,
                leg -> isClose(
                        nanos(
                                paths.get(leg.get("trace_id")),
                                is("wait", "queue").and(is("resource", "store-1"))),
                        number(leg, "waited_ns")));
        assertEquals("pool-queueing", firstFinding("hops").get("id").asText());
    }

    @Test
    void aRequestOnAVirtualThreadIsUnknownAndOwnsNoCarrier() throws IOException {
        Map<String, List<CSVRecord>> paths = paths("virtual");
        Set<String> virtual = legs("virtual", "virtual").stream()
                .map(leg -> leg.get("trace_id"))
                .collect(Collectors.toSet());
        assertEquals(24, virtual.size());
        assertEquals(
                24,
                Recordings.json("summary", "virtual")
                        .at("/counters/spans_on_virtual_threads")
                        .asInt());
        virtual.forEach(trace -> assertTrue(paths.get(trace).stream().allMatch(is("state", "unknown"))));
        List<CSVRecord> all = rows("path", "virtual");
        assertFalse(all.stream().anyMatch(row -> virtual.contains(row.get("owner_trace_id"))));
        // Carriers took the CPU from the platform thread, and are named as threads alone.
        List<String> carriers = all.stream()
                .map(row -> row.get("detail"))
                .filter(detail -> detail.contains("ForkJoinPool"))
                .toList();
        assertTrue(!carriers.isEmpty() && carriers.stream().noneMatch(detail -> detail.contains("request")));
        assertMost(
                1,
                legs("virtual", "platform"),
                leg -> isClose(cpuTime(paths.get(leg.get("trace_id")), leg), number(leg, "thread_cpu_ns")));
    }

    @Test
    void atOnePercentTheLockIsStillFoundAndCheckExplains() throws IOException {
        List<CSVRecord> legs = legs("sampled", "reserve");
        List<CSVRecord> path = rows("path", "sampled");
        assertEquals(
                legs.stream().map(leg -> leg.get("trace_id")).collect(Collectors.toSet()),
                path.stream().map(row -> row.get("trace_id")).collect(Collectors.toSet()));
        double waited = legs.stream().mapToLong(leg -> number(leg, "waited_ns")).sum();
        double found = nanos(path, is("wait", "lock"));
        // The rest of the measured wait is spinning, and waiting for a CPU with the lock free.
        assertTrue(found > 0.65 * waited && found < 1.1 * waited, found + " of " + waited);
        assertTrue(nanos(path, is("wait", "lock").and(is("owner_trace_id", ""))) > 0.85 * found);
        assertTrue(
                Recordings.json("summary", "sampled").get("findings").toString().contains("lock-contention"));
        assertTrue(Recordings.output("check", "sampled", "text").contains("spanwake.unsampled"));
    }

    @Test
    void overlappingSnapshotsHoldEachSlowRequestOnce() throws IOException {
        List<Path> snapshots;
        try (Stream<Path> entries = Files.list(folder("spikes"))) {
            snapshots = entries.filter(Files::isDirectory).toList();
        }
        int apart = 0;
        for (Path snapshot : snapshots) {
            apart += Recordings.csv(
                            Recordings.spanwake("spans", snapshot, "-f", "csv").out())
                    .size();
        }
        Map<String, CSVRecord> spans =
                rows("spans", "spikes").stream().collect(Collectors.toMap(row -> row.get("trace_id"), row -> row));
        assertTrue(apart > spans.size(), "the snapshots do not overlap");
        List<CSVRecord> slow = legs("spikes", "slow");
        assertEquals(3, snapshots.size());
        assertMost(
                1, slow, leg -> isClose(number(spans.get(leg.get("trace_id")), "timer_ns"), number(leg, "elapsed_ns")));
    }

    @Test
    void cassandraIsThrottledUntilItsLimitIsLifted() throws IOException {
        JsonNode finding = firstFinding("cassandra");
        assertEquals("cpu-throttling", finding.get("id").asText());
        assertTrue(finding.get("explanation").asText().contains("/cassandra"), finding.toString());
        long lifted = Long.parseLong(
                Files.readString(folder("cassandra").resolve("lifted-at")).strip());
        List<CSVRecord> requests =
                rows("spans", "cassandra").stream().filter(is("parent_id", "")).toList();
        assertEquals(table("cassandra", "client.csv").size(), requests.size());
        Map<Boolean, Long> throttled = requests.stream()
                .collect(Collectors.partitioningBy(
                        span -> number(span, "start_ns") > lifted + 100_000_000,
                        Collectors.summingLong(span -> number(span, "throttled_ns"))));
        assertEquals(0, throttled.get(true));
        // The kernel counts each of the two CPUs, and between requests too.
        List<CSVRecord> limits = table("cassandra", "cgroups.csv");
        double counted =
                1e3 * (number(limits.get(limits.size() - 1), "throttled_us") - number(limits.get(0), "throttled_us"));
        assertTrue(throttled.get(false) > 0.2 * counted && throttled.get(false) < counted, throttled + " " + counted);
    }
}
