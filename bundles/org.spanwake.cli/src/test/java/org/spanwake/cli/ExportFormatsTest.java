package org.spanwake.cli;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertNotEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;
import static org.spanwake.cli.Recordings.folder;
import static org.spanwake.cli.Recordings.nanos;
import static org.spanwake.cli.Recordings.number;
import static org.spanwake.cli.SpanSamples.assertHas;
import static org.spanwake.cli.SpanSamples.columns;
import static org.spanwake.cli.SpanSamples.items;
import static org.spanwake.cli.SpanSamples.succeed;
import static org.spanwake.cli.SpanSamples.table;
import static org.spanwake.cli.SpanSamples.tree;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.BiFunction;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.commons.csv.CSVRecord;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import org.spanwake.cli.SpanSamples.Sample;

class ExportFormatsTest {
    static final List<String> HOSTILE = List.of("</script><b>", "=cmd()", "\u001b[2Jwiped\nline", "a\"];b\\&lt;");

    @TempDir
    Path scratch;

    /** Six requests for each hostile name, with that as their service, their operation and their child's. */
    static Path hostileFile(Path folder) throws IOException {
        List<Sample> spans = new ArrayList<>();
        for (int i = 0; i < 6 * HOSTILE.size(); i++) {
            String name = HOSTILE.get(i % HOSTILE.size());
            spans.add(Sample.of("1", "", name, name, 0, 100 + i).in("a" + i).tagged(name, name));
            spans.add(Sample.of("2", "1", name, name, 10, 90).in("a" + i));
        }
        return Files.writeString(folder.resolve("hostile.json"), SpanSamples.jaeger(spans));
    }

    @ParameterizedTest
    @CsvSource({"otlp, 0", "jaeger, 1000", "zipkin, 1000"})
    void anExportReadsBackAloneAndJoinsItsRecording(String format, long rounding) throws IOException {
        Path file = scratch.resolve(format);
        succeed("export", folder("rpc"), "-f", format, "-o", file);
        List<CSVRecord> recorded = Recordings.rows("spans", "rpc");
        Map<String, CSVRecord> back =
                table("spans", file).stream().collect(Collectors.toMap(row -> row.get("span_id"), row -> row));
        for (CSVRecord span : recorded) {
            CSVRecord copy = back.remove(span.get("span_id"));
            String[] names = {"trace_id", "parent_id", "service", "operation"};
            assertEquals(columns(List.of(span), names), columns(List.of(copy), names));
            for (String time : List.of("start_ns", "duration_ns")) {
                assertTrue(Math.abs(number(span, time) - number(copy, time)) <= rounding, time);
            }
        }
        assertEquals(
                Set.of("kernel"),
                back.values().stream().map(row -> row.get("service")).collect(Collectors.toSet()));
        assertEquals(
                Files.readString(file).lines().count(),
                succeed("export", file, "-f", format).out().lines().count());
        assertEquals(
                sortedTags(tree("export", folder("rpc"), "-f", "zipkin")),
                sortedTags(tree("export", file, "-f", "zipkin")));
        assertEquals(
                Recordings.output("spans", "rpc", "csv"),
                succeed("spans", folder("rpc"), file, "-f", "csv").out());
    }

    private static List<String> sortedTags(JsonNode zipkin) {
        return items(zipkin).stream()
                .map(span -> span.get("id") + " " + span.get("tags"))
                .sorted()
                .toList();
    }

    @ParameterizedTest
    @ValueSource(strings = {"otlp", "jaeger"})
    void typesLogsLinksAndErrorsSurvive(String format) throws IOException {
        Path file = Files.writeString(scratch.resolve("in"), """
                {"resourceSpans": [{"resource": {"attributes": [{"key": "service.name",
                  "value": {"stringValue": "web"}},
                  {"key": "host.name", "value": {"stringValue": "h1"}}]}, "scopeSpans": [{"spans": [
                 {"traceId": "1", "spanId": "2", "name": "GET", "kind": 2, "startTimeUnixNano": "1000",
                   "endTimeUnixNano": "9000",
                  "attributes": [{"key": "big", "value": {"intValue": "9007199254740993"}},
                    {"key": "yes", "value": {"boolValue": true}}, {"key": "half", "value": {"doubleValue": 0.5}}],
                  "events": [{"timeUnixNano": "2000", "name": "retry", "attributes": [{"key": "n",
                    "value": {"intValue": 2}}]}],
                  "links": [{"traceId": "9", "spanId": "8"}], "status": {"code": 2, "message": "no luck"}}]}]}]}
                """);
        Path copy = Files.writeString(
                scratch.resolve("copy"), succeed("export", file, "-f", format).out());
        String expected = succeed("export", file).out();
        assertHas(
                expected,
                "\"intValue\":\"9007199254740993\"",
                "\"doubleValue\":0.5",
                "no luck",
                "retry",
                "h1",
                "\"links\"");
        assertEquals(expected, succeed("export", copy).out());
    }

    /** The workload timed each wait for the lock. */
    @Test
    void lockWaitsAreChildrenThatLinkToTheHolder() throws IOException {
        List<JsonNode> traces =
                items(tree("export", folder("mutex"), "-f", "jaeger").get("data"));
        Map<String, CSVRecord> truth =
                Recordings.truth("mutex").stream().collect(Collectors.toMap(row -> row.get("trace_id"), row -> row));
        assertEquals(truth.size(), traces.size());
        for (JsonNode trace : traces) {
            CSVRecord measured = truth.get(trace.get("traceID").asText());
            List<JsonNode> waits = items(trace.get("spans")).stream()
                    .filter(span -> span.get("operationName").asText().equals("lock"))
                    .toList();
            assertEquals(
                    number(measured, "planted_ns") / 1000.0,
                    waits.stream()
                            .mapToLong(wait -> wait.get("duration").asLong())
                            .sum(),
                    5000);
            for (JsonNode wait : waits) {
                assertEquals(
                        "kernel",
                        trace.get("processes")
                                .get(wait.get("processID").asText())
                                .get("serviceName")
                                .asText());
                assertEquals(
                        measured.get("span_id"), wait.at("/references/0/spanID").asText());
                if (wait.get("duration").asLong() > 5000) {
                    CSVRecord holder =
                            truth.get(wait.at("/references/1/traceID").asText());
                    assertEquals(
                            holder.get("span_id"),
                            wait.at("/references/1/spanID").asText());
                    assertNotEquals(measured.get("operation"), holder.get("operation"));
                }
            }
        }
    }

    /** The back end's sleep is on the paths of three spans. */
    @Test
    void aWaitIsAddedOnceBelowTheInnermostSpan() throws IOException {
        List<JsonNode> sleeps = items(tree("export", folder("rpc"), "-f", "zipkin", "--added-only")).stream()
                .peek(span -> assertEquals(
                        "kernel", span.at("/localEndpoint/serviceName").asText()))
                .filter(span -> span.get("name").asText().equals("timer"))
                .toList();
        assertEquals(
                columns(
                        Recordings.truth("rpc").stream()
                                .filter(row -> row.get("operation").equals("lookup"))
                                .toList(),
                        "span_id"),
                sleeps.stream()
                        .map(span -> span.get("parentId").asText())
                        .sorted()
                        .toList());
    }

    @ParameterizedTest
    @ValueSource(strings = {"rpc", "mutex", "pool"})
    void foldedStacksAddUpToTheRequestsByState(String name) throws IOException {
        Map<String, Long> byState = succeed("export", folder(name), "-f", "folded")
                .out()
                .lines()
                .map(line -> line.substring(line.lastIndexOf(';') + 1).split(" "))
                .collect(Collectors.toMap(leaf -> leaf[0], leaf -> Long.valueOf(leaf[1]), Long::sum));
        JsonNode all = Recordings.json("summary", name).get("requests");
        byState.forEach((state, nanos) -> assertEquals(all.get(state + "_ns").asLong(), nanos));
        assertEquals(
                all.get("total_ns").asLong(),
                byState.values().stream().mapToLong(Long::longValue).sum());
    }

    private static long nanosOf(JsonNode event, String key) {
        return Math.round(event.path(key).asDouble() * 1000);
    }

    @ParameterizedTest
    @CsvSource({"mutex, blocks", "rpc, child"})
    void perfettoFlowsJoinSpansAndPathsLieOnTheNextTrack(String name, String flow) throws IOException {
        List<JsonNode> events =
                items(tree("export", folder(name), "-f", "perfetto").get("traceEvents"));
        Map<String, List<JsonNode>> byKind = events.stream()
                .collect(Collectors.groupingBy(event -> event.path("cat").asText()));
        BiFunction<JsonNode, Integer, List<String>> enclosing = (event, tracksAbove) -> events.stream()
                .filter(slice -> slice.get("tid").asInt() == event.get("tid").asInt() - tracksAbove
                        && slice.has("dur")
                        && nanosOf(slice, "ts") <= nanosOf(event, "ts")
                        && nanosOf(event, "ts") + Math.max(1, nanosOf(event, "dur"))
                                <= nanosOf(slice, "ts") + nanosOf(slice, "dur"))
                .map(slice -> slice.get("cat").asText())
                .toList();
        // Perfetto binds a flow to the innermost slice, so the span must be the only one.
        Map.of("span", 0, "flow", 0, "path", 1)
                .forEach((kind, tracksAbove) -> byKind.get(kind)
                        .forEach(event ->
                                assertEquals(List.of("span"), enclosing.apply(event, tracksAbove), event.toString())));
        assertEquals(
                nanos(Recordings.rows("spans", name), row -> true),
                byKind.get("path").stream().mapToLong(e -> nanosOf(e, "dur")).sum());
        for (List<JsonNode> ends : byKind.get("flow").stream()
                .collect(Collectors.groupingBy(event -> event.get("id")))
                .values()) {
            assertEquals(
                    List.of("s", "f"),
                    ends.stream().map(end -> end.get("ph").asText()).toList());
            assertTrue(nanosOf(ends.get(0), "ts") <= nanosOf(ends.get(1), "ts"));
        }
        assertTrue(byKind.get("flow").stream()
                .anyMatch(event -> event.get("name").asText().equals(flow)));
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
            'remoteEndpoint':{'serviceName':'db','ipv4':'10.0.0.7'} | {'serviceName':'db','ipv4':'10.0.0.7'}
            'remoteEndpoint':{'ipv6':'2001:db8::1','port':5432} | {'ipv6':'2001:db8::1','port':5432}
            'kind':'CLIENT','tags':{'server.address':'db','server.port':'80'} | {'serviceName':'db','port':80}
            'kind':'CLIENT','tags':{'server.address':'10.0.0.7'} | {'ipv4':'10.0.0.7'}
            'kind':'SERVER','tags':{'server.address':'me','network.peer.address':'::1'} | {'ipv6':'::1'}
            'tags':{'peer.ipv4':'10.0.0.256','peer.ipv6':'1:::2','peer.port':'65536'} | ``
            """)
    void zipkinGetsThePeerAsARemoteEndpoint(String fields, String expected) throws IOException {
        String span = "[{'traceId':'a1','id':'1','name':'get','timestamp':5,'duration':5," + fields + "}]";
        Path file = Files.writeString(scratch.resolve("zipkin.json"), span.replace('\'', '"'));
        JsonNode exported = tree("export", file, "-f", "zipkin").get(0);
        assertEquals(
                expected.replace('\'', '"'), exported.path("remoteEndpoint").toString());

        Files.writeString(file, "[" + exported + "]");
        List<String> keys =
                tree("export", file, "-f", "jaeger").at("/data/0/spans/0/tags").findValuesAsText("key");
        assertEquals(keys.stream().distinct().toList(), keys);
    }

    private static JsonNode layOut(String graph) throws IOException {
        Recordings.Run run = Recordings.process(graph, "dot", "-Tjson");
        assertEquals(0, run.status(), run.out());
        return new ObjectMapper().readTree(run.out());
    }

    /** B waits for C and then for A, and A waits for C: all three paths take C's time with the lock. */
    @Test
    void graphvizSeesOneNodeForAStretchThatPathsShare() throws IOException {
        JsonNode graph = layOut(succeed("export", folder("mutex"), "-f", "dot").out());
        Map<Integer, Set<String>> pathsByNode = items(graph.get("edges")).stream()
                .collect(Collectors.groupingBy(
                        edge -> edge.get("head").asInt(),
                        Collectors.mapping(edge -> edge.get("color").asText(), Collectors.toSet())));
        List<String> shared = items(graph.get("objects")).stream()
                .filter(node -> pathsByNode
                                .getOrDefault(node.get("_gvid").asInt(), Set.of())
                                .size()
                        == 3)
                .map(node -> node.get("label").asText())
                .toList();
        assertTrue(!shared.isEmpty() && shared.stream().allMatch(label -> label.endsWith("for C")), shared.toString());
        // Each spins for 20 ms in many short segments, beside one longer wait for a CPU.
        assertFalse(graph.findValuesAsText("label").toString().matches(".*preempted..\\d\\d\\.\\d ms.*"));
    }

    @Test
    void hostileNamesStayTextInEveryOutput() throws IOException {
        Path file = hostileFile(scratch);
        List<List<Object>> commands = new ArrayList<>();
        for (String format : List.of("text", "csv", "json")) {
            Stream.of("summary", "spans", "path")
                    .forEach(command -> commands.add(List.of(command, file, "-f", format)));
            commands.add(List.of("compare", file, file, "-f", format));
        }
        Stream.of("otlp", "jaeger", "zipkin", "perfetto", "folded", "dot")
                .forEach(format -> commands.add(List.of("export", file, "-f", format)));
        commands.add(List.of("summary", file, "-f", "html"));
        for (List<Object> command : commands) {
            Recordings.Run run = succeed(command.toArray());
            assertTrue((run.out() + run.err()).chars().noneMatch(c -> c < ' ' && c != '\n'), command.toString());
            assertFalse(run.out().contains("\nline"), command.toString());
            if (command.contains("csv")) {
                assertTrue(Recordings.csv(run.out()).stream()
                        .flatMap(CSVRecord::stream)
                        .noneMatch(cell -> cell.startsWith("=")));
            }
        }
        for (String format : List.of("otlp", "jaeger", "zipkin")) {
            Path copy = Files.writeString(
                    scratch.resolve(format),
                    succeed("export", file, "-f", format).out());
            assertEquals(
                    Set.copyOf(HOSTILE),
                    Set.copyOf(tree("spans", copy, "-f", "json").findValuesAsText("operation")));
        }
        succeed("export", file, "-f", "folded")
                .out()
                .lines()
                .forEach(line -> assertTrue(line.matches("([^;]+;){1,2}unknown \\d+"), line));
        assertHas(
                layOut(succeed("export", file, "-f", "dot").out())
                        .findValuesAsText("text")
                        .toString(),
                HOSTILE.get(3) + " " + HOSTILE.get(3));
    }
}
