package org.spanwake.cli;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;
import static org.spanwake.cli.Recordings.nanos;
import static org.spanwake.cli.Recordings.number;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import java.io.IOException;
import java.nio.file.Files;
import java.time.OffsetDateTime;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Collectors;
import org.apache.commons.csv.CSVRecord;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Real Go services. The expected values come from HotROD's own log, and from what test-traces/go/service measured. */
class GoTest {
    private static final long MS = 1_000_000;

    /** The segments of a recording's requests. */
    private static List<CSVRecord> dispatches(String name) throws IOException {
        Set<String> roots = Recordings.rows("spans", name).stream()
                .filter(span -> span.get("operation").equals("/dispatch"))
                .map(span -> span.get("span_id"))
                .collect(Collectors.toSet());
        assertEquals(20, roots.size());
        return Recordings.rows("path", name).stream()
                .filter(row -> roots.contains(row.get("span_id")))
                .toList();
    }

    /** For each trace, when HotROD last logged a message for it. */
    private static Map<String, Long> logged(String name, String message) throws IOException {
        Map<String, Long> times = new HashMap<>();
        for (String line : Files.readAllLines(Recordings.folder(name).resolve("hotrod.log"))) {
            String[] fields = line.split("\t");
            if (fields.length == 5 && fields[3].startsWith(message)) {
                long time = OffsetDateTime.parse(fields[0]).toInstant().toEpochMilli() * MS;
                times.put(new ObjectMapper().readTree(fields[4]).get("trace_id").asText(), time);
            }
        }
        return times;
    }

    private static double between(List<CSVRecord> rows, Map<String, Long> from, Map<String, Long> to) {
        return rows.stream()
                .map(row -> row.get("trace_id"))
                .distinct()
                .filter(to::containsKey)
                .mapToLong(trace -> to.get(trace) - from.get(trace))
                .sum();
    }

    @ParameterizedTest
    @CsvSource({
        "hotrod, lock-contention, 'for a mutex in tracing.(*Mutex).Lock (line 49), held by /dispatch'",
        "hotrod-pool, pool-queueing, 'for a worker thread in pool.(*Pool).Execute'"
    })
    void theFirstFindingIsHotrodsKnownFaultAndLittleIsUnknown(String name, String id, String words) throws IOException {
        JsonNode first = Recordings.json("summary", name).get("findings").get(0);
        assertEquals(id, first.get("id").asText());
        assertTrue(first.get("summary").asText().contains(words), first.toString());
        List<CSVRecord> rows = dispatches(name);
        double unknown = nanos(rows, row -> row.get("cause").equals("unknown")) / nanos(rows, row -> true);
        assertTrue(unknown < 0.02, unknown + " is unknown");
    }

    @Test
    void theMutexIsHeldByTheRequestThatHotrodLogged() throws IOException {
        List<CSVRecord> rows = dispatches("hotrod");
        Map<String, Long> acquired = logged("hotrod", "Acquired lock");
        TreeMap<Long, String> holders = new TreeMap<>();
        acquired.forEach((trace, time) -> holders.put(time, trace));

        double right = nanos(
                rows,
                row -> row.get("cause").equals("lock")
                        && row.get("behind_trace_id")
                                .equals(holders.floorEntry(number(row, "start_ns") + number(row, "duration_ns") / 2)
                                        .getValue()));
        double waited = between(rows, logged("hotrod", "Loading customer"), acquired);
        assertEquals(1, nanos(rows, row -> row.get("cause").equals("lock")) / waited, 0.03);
        assertEquals(1, right / waited, 0.03);
    }

    @Test
    void thePoolIsWaitedForUntilHotrodBeginsTheLastRoute() throws IOException {
        List<CSVRecord> rows = dispatches("hotrod-pool");
        double handingOut =
                between(rows, logged("hotrod-pool", "Found drivers"), logged("hotrod-pool", "Finding route"));
        double queued = nanos(rows, row -> row.get("finding").equals("pool-queueing"));

        // For the rest, the worker that came free was busy with the request's own routes.
        assertTrue(queued > 0.9 * handingOut && queued <= handingOut, queued + " of " + handingOut);
        assertEquals(0, nanos(rows, row -> row.get("cause").equals("pool")) / queued, 0.01);
    }

    private static List<CSVRecord> pathsOf(String name, String operation) throws IOException {
        Set<String> ids = Recordings.truth(name).stream()
                .filter(row -> row.get("operation").equals(operation))
                .map(row -> row.get("span_id"))
                .collect(Collectors.toSet());
        return Recordings.rows("path", name).stream()
                .filter(row -> ids.contains(row.get("span_id")))
                .toList();
    }

    /**
     * The service measures all the time in which it did not run. That includes stalls of the emulator, which no trace
     * shows.
     */
    @ParameterizedTest
    @CsvSource({
        "go-runtime, share, carrier-shortage",
        "go-runtime, paused, gc-pause",
        "go-flight, share, carrier-shortage"
    })
    void theRuntimeIsWhatKeptARequestFromRunning(String name, String operation, String finding) throws IOException {
        double away = Recordings.truth(name).stream()
                .filter(row -> row.get("operation").equals(operation))
                .mapToLong(row -> number(row, "planted_ns"))
                .sum();
        List<CSVRecord> rows = pathsOf(name, operation);
        double held = nanos(rows, row -> !row.get("cause").equals("cpu"));

        assertEquals(0.85, held / away, 0.15);
        assertTrue(nanos(rows, row -> row.get("finding").equals(finding)) > 0.7 * held);
        assertEquals(0, nanos(rows, row -> row.get("cause").equals("unknown")) / held, 0.01);
    }

    /** In that span, "go tool trace -d=parsed" has 239 ms of mark assists and 13 ms of sweeps. */
    @Test
    void assistsAreAsLongAsGosOwnToolSays() throws IOException {
        List<CSVRecord> rows = pathsOf("go-runtime", "allocate");
        assertEquals(252, nanos(rows, row -> row.get("cause_detail").equals("collector assist")) / MS, 8);
    }
}
