package org.spanwake.cli;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertTrue;
import static org.spanwake.cli.Recordings.folder;
import static org.spanwake.cli.Recordings.nanos;
import static org.spanwake.cli.Recordings.number;
import static org.spanwake.cli.Recordings.rows;

import java.io.IOException;
import java.nio.file.Files;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Predicate;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.apache.commons.csv.CSVRecord;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.spanwake.engine.internal.analysis.Analysis;
import org.spanwake.engine.internal.analysis.summary.GroupTotals;
import org.spanwake.engine.internal.analysis.summary.Summarizer;
import org.spanwake.engine.internal.graph.State;
import org.spanwake.engine.internal.graph.Wait;
import org.spanwake.engine.internal.io.Progress;
import org.spanwake.engine.internal.model.spans.Spans;
import org.spanwake.engine.internal.path.PathCursor;
import org.spanwake.engine.internal.pipeline.Pipeline;

/** Paths of real recordings against what the workloads and the kernel measured themselves. */
class TruthTest {
    private static Recordings.Run checkTruth(String name, String paths) {
        return Recordings.process(
                paths,
                "python3",
                Recordings.ROOT.resolve("test-traces/check_truth.py").toString(),
                folder(name).toString());
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "mutex",
                "neighbour",
                "disk",
                "pool",
                "container",
                "bare",
                "throttle",
                "rpc",
                "shop",
                "two-hosts",
                "ctf2",
                "syscalls",
                "halfbusy",
                "saturated",
                "healthy",
                "rotated"
            })
    void theCheckerHolds(String name) {
        Recordings.Run run = checkTruth(name, Recordings.output("path", name, "csv"));
        assertEquals(0, run.status(), run.out());
    }

    @Test
    void theCheckerCanFail() {
        String paths = Recordings.output("path", "mutex", "csv").replace(",running,", ",timer,");
        assertTrue(checkTruth("mutex", paths).out().contains("FAIL CPU time agrees"));
    }

    private static Predicate<CSVRecord> is(String column, String value) {
        return row -> row.get(column).equals(value);
    }

    @Test
    void throttlingStopsWhenTheLimitIsLifted() throws IOException {
        long lifted = Long.parseLong(
                Files.readString(folder("lifted").resolve("lifted-at")).strip());
        List<CSVRecord> path = rows("path", "lifted");
        Predicate<CSVRecord> after = row -> number(row, "start_ns") > lifted + 50_000_000;
        assertTrue(nanos(path, after.negate().and(is("state", "throttled"))) > 0.7 * nanos(path, after.negate()));
        assertTrue(nanos(path, after.and(is("state", "preempted"))) > 100e6);
        assertEquals(0, nanos(path, after.and(is("state", "throttled"))));
    }

    @Test
    void aMonitorWaitIsBlamedOnItsHoldersOrOnAPause() throws IOException {
        Set<String> reserving = Recordings.truth("shop").stream()
                .filter(is("planted", "lock"))
                .map(row -> row.get("span_id"))
                .collect(Collectors.toSet());
        double waited = Recordings.truth("shop").stream()
                .filter(is("planted", "lock"))
                .mapToLong(row -> number(row, "planted_ns"))
                .sum();
        List<CSVRecord> path = rows("path", "shop").stream()
                .filter(row -> reserving.contains(row.get("span_id")))
                .toList();
        assertTrue(nanos(
                        path,
                        row -> reserving.contains(row.get("owner_span_id"))
                                && !row.get("owner_trace_id").equals(row.get("trace_id")))
                > 0.8 * waited);
        // Locks and pauses cannot exceed what the workload timed. The rest is a woken waiter's wait for a CPU.

        assertEquals(0.95, nanos(path, is("cause", "lock").or(is("cause", "pause"))) / waited, 0.05);
        assertTrue(nanos(path, is("cause", "lock").and(is("behind_span_id", ""))) < 0.01 * waited);
        assertTrue(nanos(path, is("state", "timer")) < 0.005 * waited);
    }

    @Test
    void pausesAreWhereTheJvmLoggedItsSafepoints() throws IOException {
        List<long[]> safepoints = Pattern.compile("\\[(\\d+)ms].*Total: (\\d+) ns")
                .matcher(Files.readString(folder("pauses").resolve("safepoint.log")))
                .results()
                .map(m -> new long[] {
                    Long.parseLong(m.group(1)) * 1_000_000 - Long.parseLong(m.group(2)),
                    Long.parseLong(m.group(1)) * 1_000_000
                })
                .toList();
        Predicate<CSVRecord> logged = row -> safepoints.stream()
                .anyMatch(s -> number(row, "start_ns") > s[0] - 10e6 && number(row, "start_ns") < s[1] + 10e6);
        Predicate<CSVRecord> paused = row -> row.get("detail").contains("stop-the-world");
        List<CSVRecord> path = rows("path", "pauses");
        assertTrue(nanos(path, paused.and(logged)) > 0.98 * nanos(path, paused));
        // A request that sleeps through a collection is not held by it.
        Predicate<CSVRecord> awakeInPause = logged.and(is("state", "timer").negate());
        assertTrue(nanos(path, paused) > 0.7 * nanos(path, awakeInPause));
        assertTrue(nanos(path, paused.and(row -> row.get("thread").matches("GC Thread.*|VM Thread")))
                > 0.98 * nanos(path, paused));
    }

    /** The clients measured from just before their write, so a little more than from the packet's arrival. */
    @ParameterizedTest
    @ValueSource(strings = {"saturated", "healthy"})
    void theWaitBeforeASpanIsWhatItsClientMeasured(String name) throws IOException {
        Map<String, Long> queued = rows("spans", name).stream()
                .collect(Collectors.toMap(row -> row.get("span_id"), row -> number(row, "queued_before_ns")));
        List<CSVRecord> truth = Recordings.truth(name);
        assertTrue(truth.stream()
                        .filter(row -> Math.abs(number(row, "planted_ns") - queued.get(row.get("span_id"))) < 1e6)
                        .count()
                > 0.9 * truth.size());
    }

    @Test
    void aSnapshotInAContainerIsRightWhereItReachesAndFlaggedWhereNot() throws IOException {
        Map<String, CSVRecord> truth =
                Recordings.truth("snapshot").stream().collect(Collectors.toMap(row -> row.get("span_id"), row -> row));
        int sound = 0;
        for (CSVRecord span : rows("spans", "snapshot")) {
            assertTrue(
                    span.get("thread").isEmpty() || span.get("thread").equals("worker-" + span.get("operation")),
                    span.toString());
            assertTrue(
                    number(span, "unknown_ns") == 0 || span.get("quality").contains("outside_kernel_trace"),
                    span.toString());
            if (span.get("quality").isEmpty()) {
                sound++;
                assertEquals(
                        number(truth.get(span.get("span_id")), "planted_ns"), number(span, "other_request_ns"), 3e6);
            }
        }
        assertTrue(sound >= 15);
    }

    @Test
    void lossesAreCountedAsLttngDidAndTouchedSpansAreFlaggedInEveryOutput() throws IOException {
        assertEquals(
                39_059,
                Recordings.json("summary", "lossy")
                        .at("/counters/discarded_events")
                        .asLong());
        List<CSVRecord> unknown =
                rows("path", "lossy").stream().filter(is("state", "unknown")).toList();
        assertTrue(unknown.size() > 100
                && unknown.stream().allMatch(row -> row.get("quality").contains("lost_events")));
        assertTrue(nanos(unknown, is("detail", "events were lost")) > 0.99 * nanos(unknown, row -> true));
        for (String command : List.of("summary", "spans", "path")) {
            for (String format : List.of("text", "json")) {
                assertTrue(Recordings.output(command, "lossy", format).contains("lost_events"), command + " " + format);
            }
        }
    }

    @Test
    void theDiskWaitNamesWhatTheWorkloadUsed() throws IOException {
        List<CSVRecord> waits =
                rows("path", "disk").stream().filter(is("state", "disk")).toList();
        double all = nanos(waits, row -> true);
        assertTrue(nanos(waits, row -> row.get("detail").matches("vdc, \\w+ /data/wal.log.*")) > 0.95 * all);
        assertTrue(nanos(waits, row -> row.get("detail").contains("through jbd2/vdc-8")) > 0.3 * all);
        assertTrue(nanos(waits, row -> row.get("detail").contains("of compaction")) > 0);
    }

    /** The tests' heap is 1 GiB. Nothing in this workload sleeps while it holds the lock. */
    @Test
    void underLoadLittleIsUnknownAndLockWaitsFollowTheHolders() throws IOException {
        Analysis analysis = Pipeline.analyze(List.of(folder("load")), Progress.NONE);
        GroupTotals all = Summarizer.summarize(analysis, Progress.NONE).all();
        assertEquals(List.of(192_000, 96_000L), List.of(analysis.spans().size(), all.requests()));
        assertTrue(all.in(State.UNKNOWN) < 0.02 * all.nanos());
        Map<String, Long> lock = new TreeMap<>();
        PathCursor piece = new PathCursor(analysis.graph());
        for (int request : analysis.tree().requests().toArray()) {
            for (piece.walk(request); piece.next(); ) {
                if (piece.hops() > 0 && piece.link(1).kind() == Wait.LOCK) {
                    String owner = piece.owner() == Spans.NONE
                            ? "none"
                            : analysis.spans().operation(piece.owner());
                    lock.merge(piece.state() == State.TIMER ? "timer" : owner, piece.duration(), Long::sum);
                }
            }
        }
        System.out.println("load: unknown " + all.in(State.UNKNOWN) + " of " + all.nanos() + ", lock waits " + lock);
        assertFalse(lock.containsKey("timer"), lock.toString());
        assertTrue(
                lock.get("store")
                        > 0.9 * lock.values().stream().mapToLong(nanos -> nanos).sum(),
                lock.toString());
    }
}
