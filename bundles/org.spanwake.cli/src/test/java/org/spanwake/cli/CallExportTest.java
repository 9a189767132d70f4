package org.spanwake.cli;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.sun.net.httpserver.HttpServer;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.StringJoiner;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.BiFunction;
import java.util.function.IntUnaryOperator;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** System calls as spans, as bulk documents for a mock server, and in the summary. */
class CallExportTest {
    private static final ObjectMapper JSON = new ObjectMapper();

    private final List<String> requests = new CopyOnWriteArrayList<>();
    private final Set<String> stored = ConcurrentHashMap.newKeySet();
    private HttpServer server;
    private Answer toSetUp = new Answer(200, "{\"acknowledged\":true}");

    private record Answer(int status, String body) {}

    private static Recordings.Run export(Object... options) {
        return Recordings.spanwake(Stream.concat(Stream.of("export", Recordings.folder("syscalls")), Stream.of(options))
                .toArray());
    }

    private static Stream<JsonNode> each(JsonNode array) {
        return IntStream.range(0, array.size()).mapToObj(array::get);
    }

    private static String tag(JsonNode span, String key) {
        return each(span.get("tags"))
                .filter(t -> t.get("key").asText().equals(key))
                .findFirst()
                .orElseThrow()
                .get("value")
                .asText();
    }

    /** The last trace, whose thread the tracer no longer makes calls on. */
    private static JsonNode lastTrace(String... options) throws IOException {
        Recordings.Run run = export(Stream.concat(Stream.of("-f", "jaeger", "--syscalls"), Stream.of(options))
                .toArray());
        assertEquals(0, run.status(), run.err());
        return JSON.readTree(run.out()).get("data").get(2);
    }

    private static List<JsonNode> calls(JsonNode trace) {
        return each(trace.get("spans"))
                .filter(span -> span.get("operationName").asText().startsWith("syscall"))
                .toList();
    }

    private static List<String> names(List<JsonNode> spans) {
        return spans.stream()
                .map(span -> span.get("operationName").asText().replace("syscall_", ""))
                .toList();
    }

    @Test
    void callsAreChildSpansOfTheServiceKernelWithTheirTracepointsAsLogs() throws IOException {
        JsonNode trace = lastTrace();
        List<JsonNode> calls = calls(trace);
        assertEquals(
                List.of("getpid getppid gettid clock_nanosleep openat write newfstatat close futex".split(" ")),
                names(calls));
        for (JsonNode call : calls) {
            assertEquals(
                    "kernel",
                    trace.at("/processes/" + call.get("processID").asText() + "/serviceName")
                            .asText());
            assertEquals(
                    Recordings.truth("syscalls").get(2).get("span_id"),
                    call.at("/references/0/spanID").asText());
        }
        assertEquals("/tmp/note.txt", tag(calls.get(5), "spanwake.file"));
        List<String> logs = each(calls.get(3).get("logs"))
                .map(log -> log.at("/fields/0/value").asText())
                .toList();
        assertEquals(List.of("entry_raw", "exit_raw"), List.of(logs.get(0), logs.get(logs.size() - 1)));
        assertTrue(logs.contains("sched_switch"), logs.toString());
    }

    @Test
    void theCapKeepsTheLongestAndCountsTheRest() throws IOException {
        List<JsonNode> calls = calls(lastTrace("--max-syscalls", "1"));
        assertEquals(List.of("clock_nanosleep", "syscalls_left_out"), names(calls));
        assertEquals("8", tag(calls.get(1), "spanwake.syscalls_left_out"));
    }

    @Test
    void aBulkFileHasAnActionAndAMappedDocumentForEachCall(@TempDir Path folder) throws IOException {
        Path file = folder.resolve("calls.ndjson");
        Path kernel = Recordings.folder("syscalls").resolve("kernel");
        assertEquals(
                0,
                Recordings.spanwake("export", kernel, "-f", "bulk", "-o", file).status());
        JsonNode mapped = JSON.readTree(
                        folder.resolve("calls.ndjson.mapping.json").toFile())
                .at("/mappings/properties");
        List<String> lines = Files.readAllLines(file);
        Set<String> ids = new HashSet<>();
        for (int i = 0; i < lines.size(); i += 2) {
            ids.add(JSON.readTree(lines.get(i)).at("/index/_id").asText());
            JSON.readTree(lines.get(i + 1))
                    .properties()
                    .forEach(field -> assertEquals(
                            field.getValue().isNumber(),
                            mapped.get(field.getKey()).get("type").asText().equals("long")));
        }
        assertEquals(Recordings.rows("syscalls", "syscalls").size(), ids.size());
        assertEquals(2 * ids.size(), lines.size());
    }

    /** Sends the nine calls of one trace to a server that answers each bulk request, by its number, in some way. */
    private Recordings.Run send(BiFunction<Integer, List<String>, Answer> bulk) throws IOException {
        server = HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
        server.createContext("/", exchange -> {
            List<String> ids = new String(exchange.getRequestBody().readAllBytes(), StandardCharsets.UTF_8)
                    .lines()
                    .filter(line -> line.contains("\"_id\""))
                    .toList();
            requests.add(exchange.getRequestMethod() + " " + exchange.getRequestURI() + " " + ids.size());
            Answer answer = ids.isEmpty() ? toSetUp : bulk.apply(requests.size() - 1, ids);
            exchange.sendResponseHeaders(answer.status(), 0);
            exchange.getResponseBody().write(answer.body().getBytes(StandardCharsets.UTF_8));
            exchange.close();
        });
        server.start();
        String url = "http://127.0.0.1:" + server.getAddress().getPort();
        return export(
                "-f",
                "bulk",
                "--index",
                "i",
                "--to",
                url,
                "--trace",
                Recordings.truth("syscalls").get(2).get("trace_id"));
    }

    private Answer items(List<String> ids, IntUnaryOperator statusByPlace) {
        return items(ids, statusByPlace, "odd", "no");
    }

    private Answer items(List<String> ids, IntUnaryOperator statusByPlace, String error, String reason) {
        StringJoiner items = new StringJoiner(",", "{\"items\":[", "]}");
        for (int i = 0; i < ids.size(); i++) {
            int status = statusByPlace.applyAsInt(i);
            assertTrue(status != 201 || stored.add(ids.get(i)));
            items.add("{\"%s\":{\"status\":%d,\"error\":{\"type\":\"%s\",\"reason\":\"%s\"}}}"
                    .formatted(ids.get(i).split("\"")[1], status, error, reason));
        }
        return new Answer(200, items.toString());
    }

    @AfterEach
    void stop() {
        if (server != null) {
            server.stop(0);
        }
    }

    @Test
    void aBusyServerGetsTheBatchAgainAndThenOnlyTheItemsThatItWasBusyFor() throws IOException {
        Recordings.Run run =
                send((n, ids) -> n == 1 ? new Answer(429, "{}") : items(ids, i -> n == 2 && i % 3 == 0 ? 429 : 201));
        assertEquals(0, run.status(), run.err());
        assertEquals(List.of("PUT /i 0", "POST /i/_bulk 9", "POST /i/_bulk 9", "POST /i/_bulk 3"), requests);
        assertEquals(9, stored.size());
    }

    @Test
    void aBatchThatIsTooLargeIsHalved() throws IOException {
        Recordings.Run run = send((n, ids) -> ids.size() > 5 ? new Answer(413, "{}") : items(ids, i -> 201));
        assertEquals(0, run.status(), run.err());
        assertEquals(9, stored.size());
    }

    @Test
    void rejectedItemsAreCountedWithTheReasonAndFailTheExport() throws IOException {
        Recordings.Run run = send((n, ids) -> items(ids, i -> i < 2 ? 400 : 201));
        assertEquals(1, run.status());
        assertTrue(run.err().contains("accepted 7 documents and rejected 2, in 1 batch. It said: odd: no"), run.err());
    }

    @ParameterizedTest
    @CsvSource({
        "400, that creates data streams only, illegal_argument_exception,"
                + " only write ops with an op_type of create are allowed in data streams, i is a data stream",
        "403, unauthorized, security_exception, unauthorized, that was forbidden"
    })
    void aServerThatOnlyLetsDocumentsBeCreatedGetsThemSo(
            int status, String toCreation, String error, String reason, String note) throws IOException {
        toSetUp = new Answer(status, "{\"error\":{\"reason\":\"" + toCreation + "\"}}");
        Recordings.Run run = send((n, ids) -> ids.get(0).startsWith("{\"create\"")
                ? items(ids, i -> i < 2 ? 409 : 201)
                : items(ids, i -> status, error, reason));
        assertEquals(0, run.status(), run.err());
        assertEquals(7, stored.size());
        SpanSamples.assertHas(run.err(), "accepted 9 documents, in 1 batch.", note, "were not replaced");
    }

    @Test
    void withNoRightToWriteTheExportFails() throws IOException {
        toSetUp = new Answer(403, "");
        Recordings.Run run = send((n, ids) -> items(ids, i -> 403, "security_exception", "unauthorized"));
        assertEquals(List.of(1, 3), List.of(run.status(), requests.size()));
        SpanSamples.assertHas(run.err(), "accepted 0 documents and rejected 9", "security_exception");
    }

    @ParameterizedTest
    @ValueSource(strings = {"<html>", "{\"items\":[]}"})
    void aServerOfAnotherKindIsNoSuccess(String body) throws IOException {
        Recordings.Run run = send((n, ids) -> new Answer(200, body));
        assertEquals(1, run.status());
        assertTrue(run.err().contains("not that of Elasticsearch"), run.err());
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "-f dot --syscalls",
                "--max-syscalls 3",
                "--index a",
                "-f bulk --index A/b",
                "-f bulk -o a --mapping a"
            })
    void optionsThatWouldBeIgnoredAreRefused(String options) {
        Recordings.Run run = export((Object[]) options.split(" "));
        assertEquals(2, run.status(), run.err());
    }

    @Test
    void theSummaryHasTheFindingsOnlyIfAsked() throws IOException {
        assertEquals(
                List.of("disk-wait"),
                Recordings.json("summary", "rocksdb").get("findings").findValuesAsText("id"));
        String asked = Recordings.spanwake("summary", Recordings.folder("rocksdb"), "--syscalls", "-f", "json")
                .out();
        assertEquals(
                List.of("disk-wait", "background-io"),
                JSON.readTree(asked).get("findings").findValuesAsText("id"));
    }
}
