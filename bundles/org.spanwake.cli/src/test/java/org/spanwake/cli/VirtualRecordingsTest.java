package org.spanwake.cli;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertTrue;
import static org.spanwake.cli.Recordings.nanos;
import static org.spanwake.cli.Recordings.number;

import com.fasterxml.jackson.databind.JsonNode;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import org.apache.commons.csv.CSVRecord;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Services on virtual threads, against their own clocks and the holders that they saw. */
class VirtualRecordingsTest {
    private static final String STORE = "virtual-threads";
    private static final double MS = 1e6;

    /** The path of each request, by its trace. */
    private static Map<String, List<CSVRecord>> paths(String recording) throws IOException {
        List<String> roots = Recordings.rows("spans", recording).stream()
                .filter(span -> span.get("parent_id").isEmpty())
                .map(span -> span.get("span_id"))
                .toList();
        return Recordings.rows("path", recording).stream()
                .filter(row -> roots.contains(row.get("span_id")))
                .collect(Collectors.groupingBy(row -> row.get("trace_id")));
    }

    @ParameterizedTest
    @ValueSource(strings = {STORE, "jvm/virtual-21", "jvm/virtual-25"})
    void littleIsUnknownAndEachLockWaitIsBehindItsHolder(String recording) throws IOException {
        Map<String, List<CSVRecord>> paths = paths(recording);
        List<CSVRecord> all = paths.values().stream().flatMap(List::stream).toList();
        assertEquals(0, nanos(all, row -> row.get("cause").equals("unknown")) / nanos(all, row -> true), 0.02);
        List<CSVRecord> waits = Recordings.truth(recording).stream()
                .filter(row -> !row.get("holder_trace_id").isEmpty() && number(row, "planted_ns") > 50 * MS)
                .toList();
        assertFalse(waits.isEmpty());
        for (CSVRecord truth : waits) {
            List<CSVRecord> locked = paths.get(truth.get("trace_id")).stream()
                    .filter(row -> row.get("cause").equals("lock"))
                    .toList();
            // The service's clock also counts the waits for a carrier and a CPU after the release.
            long measured = number(truth, "planted_ns");
            double ready = nanos(
                    paths.get(truth.get("trace_id")), row -> row.get("cause").matches("queue|cpu_wait"));
            assertTrue(nanos(locked, row -> true) <= measured, truth.toString());
            assertTrue(nanos(locked, row -> true) + ready >= 0.9 * measured, truth.toString());
            assertTrue(nanos(locked, row -> row.get("behind_trace_id").equals(truth.get("holder_trace_id"))) > 0);
        }
    }

    /** Each of these sleeps for 100 ms, and is due while other requests have both carriers. */
    @ParameterizedTest
    @ValueSource(strings = {"jvm/virtual-21", "jvm/virtual-25"})
    void aLateWakeUpIsASleepAndThenAWaitForABusyOrPinnedCarrier(String recording) throws IOException {
        Map<String, String> findings = Map.of("behind busy", "carrier-shortage", "behind pinned", "pinned-carrier");
        Map<String, List<CSVRecord>> paths = paths(recording);
        List<CSVRecord> late = Recordings.truth(recording).stream()
                .filter(row -> findings.containsKey(row.get("operation")))
                .toList();
        assertEquals(6, late.size());
        for (CSVRecord truth : late) {
            List<CSVRecord> path = paths.get(truth.get("trace_id"));
            double overslept = number(truth, "planted_ns") - 100 * MS;
            assertEquals(100 * MS, nanos(path, row -> row.get("cause").equals("sleep")), 5 * MS);
            assertEquals(
                    overslept,
                    nanos(path, row -> row.get("finding").equals(findings.get(truth.get("operation")))),
                    0.1 * overslept);
        }
    }

    @Test
    void theStoresFindingsNameTheLocksHolderAndTheRequestThatPinnedTheCarriers() throws IOException {
        JsonNode findings = Recordings.json("summary", STORE).path("findings");
        String first = findings.at("/0/summary").asText();
        assertTrue(first.matches(".* a lock in Store.ledger .* held by GET /ledger .*Store.holdAcrossCall .*"), first);
        List<String> summaries = findings.findValuesAsText("summary");
        assertTrue(
                summaries.stream().anyMatch(text -> text.contains("that was pinned, held by GET /legacy")),
                summaries.toString());
    }
}
