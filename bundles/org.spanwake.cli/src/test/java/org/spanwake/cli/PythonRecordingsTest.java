package org.spanwake.cli;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;
import static org.spanwake.cli.Recordings.nanos;
import static org.spanwake.cli.Recordings.number;

import com.fasterxml.jackson.databind.JsonNode;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import org.apache.commons.csv.CSVRecord;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Faults in a Python service, and one request through four languages, against the services' own clocks. */
class PythonRecordingsTest {
    private static List<JsonNode> findings(String name) throws IOException {
        return Recordings.json("summary", name).get("findings").valueStream().toList();
    }

    private static Predicate<CSVRecord> is(String column, String value) {
        return row -> row.get(column).equals(value);
    }

    /** Accepts the rows that have, in a column, the id of a span whose other column has a value. */
    private static Predicate<CSVRecord> names(String name, String column, String spanColumn, String value)
            throws IOException {
        Set<String> ids = Recordings.rows("spans", name).stream()
                .filter(is(spanColumn, value))
                .map(span -> span.get("span_id"))
                .collect(Collectors.toSet());
        return row -> ids.contains(row.get(column));
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            value = {
                "gil | gil-contention | for the GIL, held by GET /report while it computed",
                "asyncio | pool-queueing | for an event loop, blocked by GET /report while it computed",
                "eventlet | pool-queueing | for an event loop, blocked by GET /report while it slept",
                "gevent | pool-queueing | for an event loop, blocked by GET /report while it slept"
            })
    void theFindingsNameThePlantedFaultAndItsRequest(String name, String id, String words) throws IOException {
        List<JsonNode> warnings = findings("python/" + name).stream()
                .filter(finding -> !finding.get("severity").asText().equals("info"))
                .toList();
        assertTrue(
                warnings.stream().anyMatch(finding -> finding.get("id").asText().equals(id)), warnings.toString());
        for (JsonNode warning : warnings) {
            boolean beforeSpan = warning.get("id").asText().equals("server-saturation");
            String expected = beforeSpan ? "behind GET /report, which blocked the event loop" : words;
            assertTrue(warning.get("summary").asText().contains(expected), warning.toString());
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"asyncio", "eventlet", "gevent"})
    void eachRequestIsBehindTheBlockerForAsLongAsTheServiceMeasured(String fault) throws IOException {
        String name = "python/" + fault;
        List<CSVRecord> path = Recordings.rows("path", name);
        Predicate<CSVRecord> blocked =
                names(name, "behind_span_id", "operation", "GET /report").and(is("cause", "queue"));
        double held = 0;
        for (CSVRecord truth :
                Recordings.truth(name).stream().filter(is("path", "/item")).toList()) {
            // The blocker's span also has the loop while it parses and answers, which the service did not time.
            double found = nanos(path, blocked.and(is("trace_id", truth.get("trace_id"))));
            assertEquals(number(truth, "held_ns"), found, 40e6 + 0.1 * number(truth, "held_ns"));
            held += number(truth, "held_ns");
        }
        System.out.printf("%s: %.2f of the blocked time%n", name, nanos(path, blocked) / held);
        assertEquals(1, nanos(path, blocked) / held, 0.1);
        assertTrue(nanos(path, is("cause", "unknown")) < 0.02 * nanos(path, row -> true));
    }

    /** The service's figure is all its sleep beyond what it asked for, which includes the lateness of 300 timers. */
    @Test
    void waitsForTheGilTakeTheTimeThatTheServiceOverslept() throws IOException {
        List<CSVRecord> path = Recordings.rows("path", "python/gil");
        Predicate<CSVRecord> waited =
                names("python/gil", "span_id", "operation", "look up").and(is("culprit", "the GIL"));
        double held = Recordings.truth("python/gil").stream()
                .mapToLong(row -> number(row, "held_ns"))
                .sum();
        System.out.printf("python/gil: %.2f of the overslept time%n", nanos(path, waited) / held);
        assertEquals(0.9, nanos(path, waited) / held, 0.1);
        Predicate<CSVRecord> behindReport = names("python/gil", "behind_span_id", "operation", "GET /report");
        assertTrue(nanos(path, waited.and(behindReport)) > 0.9 * nanos(path, waited));
    }

    /** GET /report takes as long here, but it computes without the GIL, or awaits. */
    @ParameterizedTest
    @ValueSource(strings = {"gil-healthy", "asyncio-healthy"})
    void aLongRequestThatHoldsNobodyUpIsNotBlamed(String fault) throws IOException {
        String name = "python/" + fault;
        List<CSVRecord> path = Recordings.rows("path", name);
        assertTrue(nanos(path, names(name, "behind_span_id", "operation", "GET /report"))
                < 0.02 * nanos(path, row -> true));
        for (JsonNode finding : findings(name)) {
            assertEquals("info", finding.get("severity").asText(), finding.toString());
        }
    }

    @Test
    void underUvloopAllTimeIsUnknownAndNobodyIsBlamed() throws IOException {
        List<CSVRecord> path = Recordings.rows("path", "python/uvloop");
        assertEquals(Recordings.rows("spans", "python/uvloop").size(), path.size());
        assertTrue(path.stream().allMatch(is("cause", "unknown").and(is("behind_span_id", ""))));
    }

    @Test
    void oneRequestThroughFourLanguagesIsOnePath() throws IOException {
        Map<String, String> services = Recordings.rows("spans", "polyglot").stream()
                .collect(Collectors.toMap(span -> span.get("span_id"), span -> span.get("service")));
        List<CSVRecord> path = Recordings.rows("path", "polyglot").stream()
                .filter(names("polyglot", "span_id", "parent_id", ""))
                .toList();
        List<CSVRecord> truths = Recordings.truth("polyglot");
        assertEquals(
                Set.of("front", "router", "pricing", "stock"),
                truths.stream().map(row -> row.get("service")).collect(Collectors.toSet()));
        for (CSVRecord truth : truths) {
            Predicate<CSVRecord> there = is("trace_id", truth.get("trace_id"))
                    .and(row -> truth.get("service").equals(services.get(row.get("owner_span_id"))));
            // Each service timed its planted work, and not its handling of the protocol, which is slow under emulation.
            double computed = nanos(path, there.and(is("state", "running").or(is("state", "interrupt"))));
            double unplanted = computed - number(truth, "cpu_ns");
            assertTrue(unplanted > -5e6 && unplanted < 80e6, unplanted + " more than " + truth);
            assertEquals(
                    number(truth, "sleep_ns"), nanos(path, there.and(is("state", "timer"))), 10e6, truth.toString());
        }
        // Go's client reads a reply on a goroutine with no span, and the sleep is still not the router's.
        Predicate<CSVRecord> asleep =
                is("state", "timer").and(row -> "stock".equals(services.get(row.get("owner_span_id"))));
        assertEquals(
                Set.of("stock"),
                path.stream()
                        .filter(asleep)
                        .map(row -> row.get("culprit").replaceFirst(" .*", ""))
                        .collect(Collectors.toSet()));
        double unknown = nanos(path, is("state", "unknown").or(is("cause", "unknown"))) / nanos(path, row -> true);
        System.out.printf("polyglot: %.4f unknown%n", unknown);
        assertTrue(unknown < 0.02);
    }

    /** The router's span waits for a goroutine with no span, which reads the reply and may itself wait for a P. */
    @Test
    void whatACalleesHelperWaitsForIsACauseOfTheCaller() throws IOException {
        List<CSVRecord> spans = Recordings.rows("spans", "polyglot");
        Function<String, Map<String, Long>> queued = operation -> spans.stream()
                .filter(is("operation", operation))
                .collect(Collectors.toMap(span -> span.get("trace_id"), span -> number(span, "cause_queue_ns")));
        Map<String, Long> callee = queued.apply("ask for the price");
        Map<String, Long> caller = queued.apply("GET");
        assertTrue(callee.values().stream().anyMatch(nanos -> nanos > 1_000_000));
        callee.forEach((trace, nanos) -> assertTrue(caller.get(trace) >= nanos, trace));
    }
}
