package org.spanwake.cli;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.spanwake.cli.Recordings.number;
import static org.spanwake.cli.SpanSamples.assertHas;
import static org.spanwake.cli.SpanSamples.columns;
import static org.spanwake.cli.SpanSamples.succeed;
import static org.spanwake.cli.SpanSamples.table;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.commons.csv.CSVRecord;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Traces as real clients write them. Each expected path is worked out on paper, in milliseconds by span. */
class InferredPathTest {
    private static final long EPOCH = 1_700_000_000_000_000_000L;
    private static final String SERVER = "'kind': 2";
    private static final String CLIENT = "'kind': 3";

    @TempDir
    Path scratch;

    private final List<String> batches = new ArrayList<>();
    private String resource = "service.name=web";
    private int trace = 1;

    private InferredPathTest span(int id, int parent, String name, double from, double to, String... more) {
        return raw(id, parent, name, EPOCH + Math.round(from * 1e6), EPOCH + Math.round(to * 1e6), more);
    }

    private InferredPathTest raw(int id, int parent, String name, long start, long end, String... more) {
        String attributes = Stream.of(resource.split(" "))
                .map(pair -> "{'key': '%s', 'value': {'stringValue': '%s'}}".formatted((Object[]) pair.split("=")))
                .collect(Collectors.joining(","));
        String span =
                "'traceId': '%d', 'spanId': '%d', 'parentSpanId': '%d', 'name': '%s'".formatted(trace, id, parent, name)
                        + ", 'startTimeUnixNano': '%d', 'endTimeUnixNano': '%d'".formatted(start, end)
                        + Stream.of(more).map(field -> ", " + field).collect(Collectors.joining());
        batches.add("{'resourceSpans': [{'resource': {'attributes': [%s]}, 'scopeSpans': [{'spans': [{%s}]}]}]}"
                .formatted(attributes, span));
        return this;
    }

    private Path file() throws IOException {
        return write(String.join("\n", batches));
    }

    private Path write(String json) throws IOException {
        return Files.writeString(Files.createTempFile(scratch, "in", ".json"), json.replace('\'', '"'));
    }

    private void assertPath(String expected) throws IOException {
        assertEquals(expected, path(file()));
    }

    private static String path(Path file, String... options) {
        Map<String, Double> millis = new TreeMap<>();
        Object[] arguments = Stream.concat(Stream.of("export", file, "-f", "folded"), Stream.of(options))
                .toArray();
        for (String line : succeed(arguments).out().lines().toList()) {
            String[] words = line.split("[ ;]");
            millis.merge(words[words.length - 3], Long.parseLong(words[words.length - 1]) / 1e6, Double::sum);
        }
        return millis.entrySet().stream()
                .map(own -> String.format(Locale.ROOT, "%s %.1f", own.getKey(), own.getValue())
                        .replace(".0", ""))
                .collect(Collectors.joining(", "));
    }

    private static List<String> latencies(Path file, String... options) throws IOException {
        Object[] arguments =
                Stream.concat(Stream.of("summary", file), Stream.of(options)).toArray();
        return table(arguments).stream()
                .map(row -> row.get("operation") + " " + row.get("count") + " max " + number(row, "max_ns") / 1_000_000)
                .sorted()
                .toList();
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            value = {"child_of | GET 10, sql 90", "'' | GET 10, sql 90", "follows_from | GET 100"})
    void aLinkToTheParentStopsTheWaitOnlyIfItFollowsFromIt(String type, String expected) throws IOException {
        String attribute =
                type.isEmpty() ? "" : "{'key': 'opentracing.ref_type', 'value': {'stringValue': '" + type + "'}}";
        span(1, 0, "GET", 0, 100)
                .span(
                        2,
                        1,
                        "sql",
                        5,
                        95,
                        "'links': [{'traceId': '1', 'spanId': '1', 'attributes': [" + attribute + "]}]");
        assertPath(expected);
        for (String format : List.of("jaeger", "otlp")) {
            assertEquals(
                    expected, path(write(succeed("export", file(), "-f", format).out())));
        }
    }

    @Test
    void theFirstReleaseExportedFollowsFromAsALinkWithNoType() throws IOException {
        String exported = "'attributes': [{'key': 'spanwake.unknown_ns', 'value': {'intValue': '90000000'}}]";
        span(1, 0, "GET", 0, 100).span(2, 1, "sql", 5, 95, exported, "'links': [{'traceId': '1', 'spanId': '1'}]");
        assertPath("GET 100");
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            value = {"40    | GET 7, cache 4, sql 39", "39    | GET 45, cache 5", "40.01 | GET 46, cache 4"})
    void callsThatOverlapByLessThanTheirClockCanTellAreInSequence(double start, String expected) throws IOException {
        span(1, 0, "GET", 0, 50).span(2, 1, "sql", 1, 40.8).span(3, 1, "cache", start, 44);
        assertPath(expected);
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            value = {"405 | GET 200, first 300, second 500", "430 | GET 500, second 500"})
    void soAreThoseWhoseOverlapIsSlightBesideTheirParent(int end, String expected) throws IOException {
        span(1, 0, "GET", 0, 1000).span(2, 1, "first", 100, end).span(3, 1, "second", 400, 900);
        assertPath(expected);
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            value = {
                "host.name=a                     | service.name=db host.name=A             | true",
                "host.name=a k8s.node.name=n     | service.name=db host.name=b k8s.node.name=n | true",
                "host.name=a service.instance.id=1 | service.name=web host.name=a service.instance.id=2 | true",
                "version=1                       | service.name=web                        | true",
                "host.name=a                     | service.name=db host.name=b             | false",
                "host.name=localhost             | service.name=db host.name=localhost     | false",
                "host.name=a host.id=1           | service.name=web host.name=a host.id=2  | false",
                "service.instance.id=1           | service.name=web service.instance.id=2  | false"
            })
    void skewIsAllowedForOnlyBetweenTwoClocks(String caller, String callee, boolean oneClock) throws IOException {
        resource += " " + caller;
        span(1, 0, "GET", 0, 100, SERVER).span(2, 1, "call", 10, 90, CLIENT);
        resource = callee;
        span(3, 2, "serve", -500, -440, SERVER);
        assertPath(oneClock ? "GET 20, call 80" : "GET 20, call 20, serve 60");
    }

    @Test
    void aReceiveThatTheRequestCallsBlocksItButAConsumerOfItsMessageDoesNot() throws IOException {
        span(1, 0, "GET", 0, 100).span(2, 1, "publish", 1, 11, "'kind': 4").span(3, 2, "process", 2, 9, "'kind': 5");
        span(4, 1, "receive", 20, 90, "'kind': 5").assertPath("GET 20, publish 10, receive 70");
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            value = {"2  | 900 | GET 60, sql 40", "50 | 900 | GET 10, late 50, sql 40", "2  | 103 | GET 2, late 98"})
    void aChildThatEndsLongAfterItsParentHidesNoSibling(int start, int end, String expected) throws IOException {
        span(1, 0, "GET", 0, 100)
                .span(2, 1, "late", start, end)
                .span(3, 1, "sql", 5, 45)
                .assertPath(expected);
    }

    @Test
    void idsThatAreUsedAgainMakeFurtherSpansButRepeatsDoNot() throws IOException {
        for (int copy = 0; copy < 2; copy++) {
            span(1, 0, "health", 0, 2).span(2, 1, "ping", 0, 1, CLIENT);
            span(1, 0, "score", 5000, 5900, SERVER).span(2, 1, "sql", 5100, 5400, CLIENT);
            span(1, 0, "score", 9000, 9500, SERVER).span(2, 1, "sql", 9100, 9200, CLIENT);
        }
        assertEquals(List.of("health 1 max 2", "score 2 max 900"), latencies(file()));
        assertPath("health 1, ping 1, score 1000, sql 400");
    }

    @ParameterizedTest
    @CsvSource({
        "0, 1700000000300000000",
        "1700000000200000, 1700000000300000000",
        "1700000000200000000, 0",
        "1700000000200000000, 9000000000000000000"
    })
    void aTimeThatIsNotSetOrAbsurdIsInNoLatency(long start, long end) throws IOException {
        span(1, 0, "GET", 0, 120);
        for (trace = 2; trace < 9; trace++) {
            raw(1, 0, "GET", start, end).span(2, 1, "sql", 210, 220);
        }
        assertEquals(List.of("GET 1 max 120"), latencies(file()));
        assertHas(succeed("summary", file()).err(), "spans_without_", " = 7");
    }

    @Test
    void zeroIsNotSetInZipkinNorInJaegerBesideRealDates() throws IOException {
        assertEquals(List.of("GET 1 max 30"), latencies(write("""
                [{'traceId': '1', 'id': '1', 'name': 'GET', 'timestamp': 0, 'duration': 0, 'annotations': [
                  {'value': 'sr', 'timestamp': 1700000000000000, 'endpoint': {'serviceName': 'web'}},
                  {'value': 'ss', 'timestamp': 1700000000030000, 'endpoint': {'serviceName': 'web'}}]}]""")));
        assertEquals(List.of("GET 1 max 40"), latencies(write("""
                [{'traceID': '1', 'spanID': '1', 'operationName': 'GET', 'startTime': 0, 'duration': 40000},
                 {'traceID': '2', 'spanID': '1', 'operationName': 'GET', 'startTime': 0,
                  'duration': 1700000000030000}]""")));
    }

    @Test
    void aSpanThatEndsBeforeItStartsKeepsItsChildrenInTheRequest() throws IOException {
        span(1, 0, "GET", 0, 100).span(2, 1, "txn", 2, 1.9).span(3, 2, "sql", 5, 95);
        assertEquals(List.of("GET 1 max 100"), latencies(file()));
        assertPath("GET 10, sql 90");
    }

    @Test
    void anyOperationCanBeAskedAbout() throws IOException {
        span(1, 0, "proxy", 0, 100)
                .span(2, 1, "pay", 5, 95)
                .span(3, 2, "sql", 10, 30)
                .span(4, 2, "pay", 40, 50);
        assertEquals(List.of("pay 1 max 90"), latencies(file(), "--operation", "pay"));
        assertEquals("pay 70, sql 20", path(file(), "--operation", "pay"));
        assertEquals(List.of("pay", "pay", "sql"), columns(table("spans", file(), "--operation", "pay"), "operation"));
        assertHas(succeed("summary", file(), "--operation", "pay", "-f", "html").out(), "1 request (3 spans)");

        trace = 2;
        span(1, 0, "pay", 200, 207);
        assertEquals(List.of("pay 1 max 7"), latencies(file(), "--operation", "pay"));
        assertHas(succeed("summary", file(), "--operation", "pay").err(), "also match 1 span", "--inner");
        assertEquals(List.of("pay 2 max 90"), latencies(file(), "--operation", "pay", "--inner"));
    }

    @Test
    void eachSpanOfADeepChainHasItsTotals() throws IOException {
        int depth = 20_000;
        for (int level = 0; level < depth; level++) {
            span(level + 1, level, "step", level, 2 * depth - level);
        }
        List<CSVRecord> rows = table("spans", file());
        assertEquals(depth, rows.size());
        for (CSVRecord row : rows.subList(0, depth - 1)) {
            assertEquals(number(row, "duration_ns") - 2_000_000, number(row, "wait_child_ns"));
        }
    }
}
