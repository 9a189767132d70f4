package org.spanwake.cli;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertTrue;

import com.fasterxml.jackson.databind.JsonNode;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.commons.csv.CSVRecord;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class FindingsTest {
    private static List<JsonNode> findings(String name) throws IOException {
        List<JsonNode> findings = new ArrayList<>();
        Recordings.json("summary", name).get("findings").forEach(findings::add);
        return findings;
    }

    /** Every finding of every recording, in order, so that one too many fails as well. */
    @ParameterizedTest
    @CsvSource({
        "throttle, cpu-throttling, period 100 ms",
        "lifted, cpu-throttling, period 100 ms",
        "halfbusy, cpu-throttling, period 100 ms",
        "busy, cpu-throttling noisy-neighbour, period 100 ms",
        "neighbour, noisy-neighbour cpu-bound, batch-job",
        "profiled, noisy-neighbour, batch-job",
        "two-limits, cpu-throttling, period 100 ms",
        "mutex, lock-contention, held by C while it computed",
        "bare, lock-contention, held by C while it computed",
        "container, lock-contention, held by C while it computed",
        "rotated, lock-contention, held by C while it computed",
        "shop, lock-contention, for a lock",
        "ctf2, lock-contention, held by C while it computed",
        "disk, disk-wait, vdc",
        "pool, pool-queueing, worker thread",
        "rpc, slow-dependency, redis-server",
        "two-hosts, slow-dependency slow-dependency clock-skew, on db",
        "pauses, gc-pause lock-contention, pauses",
        "saturated, server-saturation, GET /item",
        "lossy, lost-events, '39,059 events'",
        "snapshot, unknown-time lock-contention, cannot explain"
    })
    void thePlantedCauseComesFirst(String name, String ids, String named) throws IOException {
        List<JsonNode> findings = findings(name);
        assertEquals(
                ids,
                findings.stream().map(finding -> finding.get("id").asText()).collect(Collectors.joining(" ")));
        assertTrue(
                findings.get(0).get("summary").asText().contains(named),
                findings.get(0).toString());
        for (JsonNode finding : findings) {
            Stream.of("severity", "summary", "explanation", "advice")
                    .forEach(key -> assertFalse(finding.get(key).asText().isEmpty()));
            assertTrue(finding.get("example_trace_ids").get(0).asText().matches("[0-9a-f]{32}"));
        }
    }

    /** Its 32 threads share one lock, but hold it only briefly. What they wait for is one of the two CPUs. */
    @Test
    void aLockThatIsSeldomContendedDoesNotHideTheQueueForTheCpus() throws IOException {
        JsonNode summary = Recordings.json("summary", "load");
        assertEquals(List.of("cpu-saturation"), summary.get("findings").findValuesAsText("id"));
        double total = summary.at("/requests/total_ns").asDouble();
        // On two CPUs, at most two of 32 threads compute at a time.
        assertTrue(summary.at("/requests/cause_cpu_ns").asDouble() < 2.5 / 32 * total);
        assertEquals(0.05, summary.at("/requests/cause_lock_ns").asDouble() / total, 0.04);
    }

    @ParameterizedTest
    @ValueSource(strings = {"healthy", "syscalls"})
    void aHealthyServiceHasNone(String name) throws IOException {
        assertEquals(List.of(), findings(name));
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "mutex",
                "neighbour",
                "disk",
                "pool",
                "rpc",
                "shop",
                "two-hosts",
                "ctf2",
                "lossy",
                "pauses",
                "profiled",
                "saturated",
                "snapshot",
                "load"
            })
    void withoutALimitNotANanosecondIsThrottled(String name) throws IOException {
        assertEquals(
                0, Recordings.json("summary", name).at("/requests/throttled_ns").asLong(-1));
    }

    @Test
    void theCorrectedClockPutsEachCalleeInsideItsCall() throws IOException {
        Map<String, CSVRecord> spans = Recordings.rows("spans", "two-hosts").stream()
                .collect(Collectors.toMap(row -> row.get("span_id"), row -> row));
        List<CSVRecord> callees = spans.values().stream()
                .filter(row -> row.get("host").equals("db"))
                .toList();
        assertEquals(32, callees.size());
        for (CSVRecord callee : callees) {
            CSVRecord call = spans.get(callee.get("parent_id"));
            long after = Recordings.number(callee, "start_ns") - Recordings.number(call, "start_ns");
            assertTrue(after > 0
                    && after + Recordings.number(callee, "duration_ns") < Recordings.number(call, "duration_ns"));
        }
    }
}
