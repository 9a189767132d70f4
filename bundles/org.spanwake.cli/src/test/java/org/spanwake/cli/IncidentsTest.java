package org.spanwake.cli;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertTrue;
import static org.spanwake.cli.Recordings.folder;
import static org.spanwake.cli.Recordings.nanos;
import static org.spanwake.cli.Recordings.number;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Predicate;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.commons.csv.CSVRecord;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;

/** Findings on real services with planted incidents. {@code test-traces/incidents/README.md} explains the answers. */
class IncidentsTest {
    private static final long LONG_WAIT = 250_000_000;
    private static final Set<String> ABOUT_THE_CPU = Set.of("noisy-neighbour", "cpu-saturation");

    static List<String> incidents() throws IOException {
        try (Stream<Path> files = Files.list(Recordings.ROOT.resolve("test-traces/incidents"))) {
            return files.map(file -> "incidents/" + file.getFileName())
                    .filter(name -> name.endsWith(".tar.xz"))
                    .map(name -> name.replace(".tar.xz", ""))
                    .sorted()
                    .toList();
        }
    }

    private static JsonNode expected(String name) throws IOException {
        return new ObjectMapper().readTree(folder(name).resolve("expected.json").toFile());
    }

    private static List<JsonNode> list(JsonNode array) {
        List<JsonNode> all = new ArrayList<>();
        array.forEach(all::add);
        return all;
    }

    private static List<JsonNode> findings(String name, JsonNode expected) throws IOException {
        Recordings.Run run = expected.has("operation")
                ? Recordings.spanwake(
                        "summary",
                        folder(name),
                        "-f",
                        "json",
                        "--operation",
                        expected.get("operation").asText())
                : Recordings.spanwake("summary", folder(name), "-f", "json");
        assertEquals(0, run.status(), run.err());
        return list(new ObjectMapper().readTree(run.out()).get("findings"));
    }

    private static List<CSVRecord> victims(String name, JsonNode expected) throws IOException {
        return Recordings.truth(name).stream()
                .filter(row ->
                        row.get("operation").equals(expected.path("operation").asText(row.get("operation"))))
                .toList();
    }

    private static String id(JsonNode finding) {
        return finding.get("id").asText();
    }

    private static boolean says(JsonNode finding, String pattern) {
        return Pattern.compile(pattern)
                .matcher(finding.get("summary").asText() + " "
                        + finding.get("explanation").asText())
                .find();
    }

    @ParameterizedTest
    @MethodSource("incidents")
    void theFirstFindingIsWhatWasPlanted(String name) throws IOException {
        JsonNode expected = expected(name);
        List<JsonNode> findings = findings(name, expected);
        if (expected.get("first").isEmpty()) {
            findings.forEach(
                    finding -> assertEquals("info", finding.get("severity").asText(), finding.toString()));
            assertTrue(Recordings.output("summary", name, "text").contains("Nothing stands out"));
            return;
        }
        JsonNode first = findings.get(0);
        assertTrue(list(expected.get("first")).contains(first.get("id")), first.toString());
        double share = first.get("time_lost_ns").asDouble()
                / victims(name, expected).stream()
                        .mapToLong(row -> number(row, "planted_ns"))
                        .sum();
        System.out.printf("%s: %s claims %.2f of the planted time%n", name, id(first), share);
        assertTrue(
                share >= expected.at("/time/0").asDouble()
                        && share <= expected.at("/time/1").asDouble(),
                "" + share);
        assertTrue(says(first, expected.path("names").asText()), first.toString());
        for (JsonNode finding : findings) {
            assertFalse(
                    expected.has("never")
                            && !ABOUT_THE_CPU.contains(id(finding))
                            && says(finding, expected.get("never").asText()),
                    finding.toString());
        }
    }

    static List<String> incidentsWithHolders() throws IOException {
        List<String> names = new ArrayList<>();
        for (String name : incidents()) {
            if (expected(name).path("holder").asBoolean()) {
                names.add(name);
            }
        }
        return names;
    }

    @ParameterizedTest
    @MethodSource("incidentsWithHolders")
    void longWaitsNameARequestThatHeldTheResourceForLong(String name) throws IOException {
        Set<String> holders = traces(name, row -> number(row, "held_ns") > LONG_WAIT);
        String operation = expected(name).get("operation").asText();
        Set<String> behindOne = Recordings.rows("spans", name).stream()
                .filter(span -> span.get("operation").equals(operation))
                .filter(span -> holders.contains(span.get("top_blocker_trace_id")))
                .map(span -> span.get("trace_id"))
                .collect(Collectors.toSet());
        List<CSVRecord> waits = victims(name, expected(name)).stream()
                .filter(row -> number(row, "planted_ns") > LONG_WAIT)
                .toList();
        long right = waits.stream()
                .filter(row -> behindOne.contains(row.get("trace_id")))
                .count();
        System.out.println(name + ": the holder is named for " + right + " of " + waits.size());
        assertTrue(!waits.isEmpty() && right >= 0.8 * waits.size(), right + " of " + waits.size());
    }

    /** The rows of the requests that the summary counts. */
    private static List<CSVRecord> requestPaths(String name) throws IOException {
        List<CSVRecord> spans = Recordings.rows("spans", name);
        Set<String> all = spans.stream().map(span -> span.get("span_id")).collect(Collectors.toSet());
        Set<String> roots = spans.stream()
                .filter(span -> !all.contains(span.get("parent_id")))
                .filter(span -> !span.get("quality").matches(".*no_(start|end).*"))
                .map(span -> span.get("span_id"))
                .collect(Collectors.toSet());
        return Recordings.rows("path", name).stream()
                .filter(row -> roots.contains(row.get("span_id")))
                .toList();
    }

    @ParameterizedTest
    @MethodSource("incidents")
    void eachFindingIsASumOfPathRowsThatNoOtherCounts(String name) throws IOException {
        List<CSVRecord> path = requestPaths(name);
        Map<String, Long> claimed = new HashMap<>();
        for (JsonNode finding : Recordings.json("summary", name).get("findings")) {
            assertFalse(says(finding, "\\b0 ns"), finding.toString());
            long lost = finding.get("time_lost_ns").asLong();
            List<CSVRecord> rows = path.stream()
                    .filter(row -> row.get("finding").equals(id(finding)))
                    .toList();
            Map<String, Long> byCulprit = rows.stream()
                    .collect(Collectors.groupingBy(
                            row -> row.get("culprit"), Collectors.summingLong(row -> number(row, "duration_ns"))));
            if (id(finding).equals("server-saturation")) {
                continue;
            }
            // cpu-bound counts the slow requests alone.
            assertTrue(
                    lost == nanos(rows, row -> true)
                            || byCulprit.containsValue(lost)
                            || id(finding).equals("cpu-bound"),
                    finding.toString());
            assertTrue(claimed.merge(id(finding), lost, Long::sum) <= nanos(rows, row -> true), finding.toString());
        }
    }

    @Test
    void theWaitBeforeASpanIsWhatTheClientSaw() throws IOException {
        Map<String, Long> queued = Recordings.rows("spans", "incidents/store-workers").stream()
                .filter(span -> !span.get("queued_before_ns").isEmpty())
                .collect(Collectors.toMap(span -> span.get("trace_id"), span -> number(span, "queued_before_ns")));
        List<CSVRecord> waits = Recordings.truth("incidents/store-workers").stream()
                .filter(row -> number(row, "since_client_sent_ns") > LONG_WAIT)
                .toList();
        assertTrue(waits.size() > 5);
        for (CSVRecord wait : waits) {
            // The client's time also has nginx in it, and the span's start up to the handler.
            assertEquals(number(wait, "since_client_sent_ns"), queued.get(wait.get("trace_id")), 100e6);
        }
    }

    @ParameterizedTest
    @CsvSource({"market-event-loop, true", "store-workers, false"})
    void aBlockedLoopIsToldFromABusyPool(String incident, boolean isLoop) throws IOException {
        String name = "incidents/" + incident;
        JsonNode first = findings(name, expected(name)).get(0);
        assertEquals(isLoop, says(first, "which blocked the event loop"), first.toString());
    }

    @Test
    void aHandOverToAStageOfCassandraIsNoLock() throws IOException {
        List<CSVRecord> onStage = Recordings.rows("path", "cassandra").stream()
                .filter(row -> row.get("thread").startsWith("ReadStage"))
                .toList();
        assertTrue(nanos(onStage, row -> true) > 0);
        assertEquals(
                0,
                nanos(
                        onStage,
                        row -> row.get("wait").equals("lock")
                                || row.get("cause").equals("lock")));
    }

    private static Set<String> traces(String name, Predicate<CSVRecord> wanted) throws IOException {
        return Recordings.truth(name).stream()
                .filter(wanted)
                .map(row -> row.get("trace_id"))
                .collect(Collectors.toSet());
    }

    @Test
    void aPipelinedCallIsBehindTheScriptThatWasSentBeforeIt() throws IOException {
        String name = "incidents/market-redis";
        Set<String> scripts = traces(name, row -> row.get("operation").equals("GET /ranking"));
        List<CSVRecord> locked = requestPaths(name).stream()
                .filter(row -> row.get("finding").equals("dependency-lock"))
                .toList();
        assertEquals(
                1,
                nanos(locked, row -> scripts.contains(row.get("behind_trace_id"))) / nanos(locked, row -> true),
                0.01);
        assertEquals(0, nanos(locked, row -> scripts.contains(row.get("trace_id"))));
    }

    @Test
    void eachSlowCallOfAMultiplexedChannelIsItsOwnRequestsAndBehindNoOther() throws IOException {
        String name = "incidents/market-grpc";
        List<CSVRecord> path = requestPaths(name);
        Set<String> slow = traces(name, row -> number(row, "planted_ns") > 1.8e9);
        assertEquals(4, slow.size());
        for (String trace : slow) {
            List<CSVRecord> own = path.stream()
                    .filter(row -> row.get("trace_id").equals(trace))
                    .toList();
            assertTrue(nanos(own, row -> row.get("cause").equals("dependency")) >= 1.8e9, trace);
            assertEquals(0, nanos(own, row -> row.get("finding").equals("dependency-lock")), trace);
        }
    }

    @Test
    void aProxyIsNeverTheHolderOfARow() throws IOException {
        List<CSVRecord> path = requestPaths("incidents/market-row-lock");
        assertEquals(
                0,
                nanos(
                        path,
                        row -> row.get("finding").equals("dependency-lock")
                                && row.get("behind_trace_id").isEmpty()),
                50e6);
    }
}
