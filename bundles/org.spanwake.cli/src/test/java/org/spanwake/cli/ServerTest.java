package org.spanwake.cli;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertTrue;
import static org.spanwake.cli.Recordings.folder;
import static org.spanwake.cli.Recordings.spanwake;
import static org.spanwake.cli.SpanSamples.assertHas;
import static org.spanwake.cli.SpanSamples.succeed;

import com.sun.net.httpserver.Headers;
import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpServer;
import io.opentelemetry.proto.collector.trace.v1.ExportTracePartialSuccess;
import io.opentelemetry.proto.collector.trace.v1.ExportTraceServiceResponse;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.function.Function;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import org.spanwake.cli.Recordings.Run;
import org.spanwake.cli.SpanSamples.Sample;

/** Sending and fetching, against a server on loopback that misbehaves on cue. */
class ServerTest {
    private static final String PROTOBUF = "application/x-protobuf";
    private static final String SECRET = "open-sesame";
    private static final String HEADER = "Authorization: Bearer " + SECRET;

    private record Request(String target, Headers headers, byte[] body, long nanos) {
        String authorization() {
            return String.valueOf(headers.getFirst("Authorization"));
        }

        boolean isProtobuf() {
            return PROTOBUF.equals(headers.getFirst("Content-Type"));
        }
    }

    /** A status of 0 is no answer at all. */
    private record Answer(int status, String type, byte[] body) {
        Answer(int status, String json) {
            this(status, "application/json", json.getBytes(StandardCharsets.UTF_8));
        }
    }

    @TempDir
    Path scratch;

    private final List<Request> requests = new CopyOnWriteArrayList<>();
    private final ExecutorService threads = Executors.newCachedThreadPool();
    private volatile Function<Request, Answer> script = request -> new Answer(200, "{}");
    private HttpServer server;
    private String url;

    @BeforeEach
    void start() throws IOException {
        server = HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
        server.createContext("/", this::answer);
        server.setExecutor(threads);
        server.start();
        url = "http://127.0.0.1:" + server.getAddress().getPort();
    }

    @AfterEach
    void stop() {
        server.stop(0);
        threads.shutdownNow();
    }

    private void answer(HttpExchange exchange) throws IOException {
        Request request = new Request(
                exchange.getRequestURI().toString(),
                exchange.getRequestHeaders(),
                exchange.getRequestBody().readAllBytes(),
                System.nanoTime());
        requests.add(request);
        Answer answer = script.apply(request);
        if (answer.status() != 0) {
            exchange.getResponseHeaders().add("Retry-After", answer.status() == 429 ? "1" : "0");
            exchange.getResponseHeaders().add("Location", url + "/elsewhere");
            exchange.getResponseHeaders().add("Content-Type", answer.type());
            exchange.sendResponseHeaders(answer.status(), 0);
            exchange.getResponseBody().write(answer.body());
            exchange.close();
        }
    }

    private Run send(int spans, Object... options) throws IOException {
        Path file = Files.writeString(
                scratch.resolve("spans"),
                SpanSamples.jaeger(IntStream.rangeClosed(1, spans)
                        .mapToObj(i -> Sample.of("1", "", "web", "GET", 0, 5).in("a" + i))
                        .toList()));
        Run run = spanwake(
                Stream.concat(Stream.of("export", file, "--to", url, "--to-header", HEADER), Stream.of(options))
                        .toArray());
        assertFalse((run.out() + run.err()).contains(SECRET), run.err());
        return run;
    }

    private static int spansIn(Request request) {
        return new String(request.body(), StandardCharsets.UTF_8).split("\"spanId\"").length - 1;
    }

    @Test
    void spansGoInBatchesWithTheHeader() throws IOException {
        Run run = send(1100);
        assertEquals(0, run.status(), run.err());
        assertEquals(
                List.of(512, 512, 76),
                requests.stream().map(ServerTest::spansIn).toList());
        requests.forEach(request ->
                assertEquals("/v1/traces Bearer " + SECRET, request.target() + " " + request.authorization()));
        assertHas(run.err(), "accepted 1,100 spans, in 3 batches");
    }

    /** Runs the command line in a JVM of its own, whose only host name is otel_collector, for loopback. */
    private Run exportInNewJvm(String headerVariable, String... options) throws IOException {
        Path hosts = Files.writeString(scratch.resolve("hosts"), "127.0.0.1 otel_collector\n");
        Path file = Files.writeString(
                scratch.resolve("spans"), SpanSamples.jaeger(List.of(Sample.of("1", "", "web", "GET", 0, 5))));
        Stream<String> command = Stream.of(
                "env",
                "SPANWAKE_TO_HEADER=" + headerVariable,
                Path.of(System.getProperty("java.home"), "bin/java").toString(),
                "-XX:TieredStopAtLevel=1",
                "-Djdk.net.hosts.file=" + hosts,
                "-cp",
                System.getProperty("java.class.path"),
                Main.class.getName(),
                "export",
                "--no-cache",
                file.toString());
        return Recordings.process("", Stream.concat(command, Stream.of(options)).toArray(String[]::new));
    }

    @Test
    void headersOfOptionsAndOfTheVariableAreAllSentAndAReplacedOneIsNamed() throws IOException {
        Run run = exportInNewJvm(
                HEADER + "\nx-tenant: old", "--to", url, "--to-header", "X-Tenant: new", "--to-header", "X-Set: 7");
        assertEquals(0, run.status(), run.out());
        assertEquals(
                List.of(List.of("Bearer " + SECRET), List.of("new"), List.of("7")),
                Stream.of("Authorization", "X-Tenant", "X-Set")
                        .map(requests.get(0).headers()::get)
                        .toList());
        assertHas(run.out(), "--to-header replaces the header x-tenant of SPANWAKE_TO_HEADER");
    }

    @Test
    void aHeaderThatIsPartOfAnotherLeavesNoneOfItUnmasked() throws IOException {
        script = request -> new Answer(500, "<" + SECRET + "-again>");
        assertHas(send(1, "--to-header", "X-Key: " + SECRET + "-again").err(), "(<***>)");
    }

    @Test
    void aHostsNameMayHaveAnUnderscore() throws IOException {
        String named = url.replace("127.0.0.1", "otel_collector");
        assertHas(exportInNewJvm("", "--to", named).out(), named + " accepted 1 span");
        assertHas(exportInNewJvm("", "--to", named.replace("otel", "no")).out(), "no connection could be made");
        assertHas(exportInNewJvm("", "--to", named.replace("http", "https")).out(), "underscore");
        assertEquals(
                List.of("/v1/traces"), requests.stream().map(Request::target).toList());
    }

    @ParameterizedTest
    @ValueSource(ints = {400, 415})
    void aServerThatCannotDecodeJsonGetsProtobufFromThenOn(int status) throws IOException {
        byte[] partial = ExportTraceServiceResponse.newBuilder()
                .setPartialSuccess(ExportTracePartialSuccess.newBuilder()
                        .setRejectedSpans(2)
                        .setErrorMessage("too old"))
                .build()
                .toByteArray();
        script = request -> request.isProtobuf() ? new Answer(200, PROTOBUF, partial) : new Answer(status, "");
        assertHas(send(600).err(), "accepted 596 spans and rejected 4, in 2 batches", "too old");
        assertEquals(
                List.of(false, true, true),
                requests.stream().map(Request::isProtobuf).toList());
    }

    @Test
    void theProtobufHoldsWhatTheJsonDoes() throws IOException {
        Path file = Files.writeString(scratch.resolve("spans.json"), """
                {"resourceSpans": [{"scopeSpans": [{"spans": [{"traceId": "a1", "spanId": "2", "parentSpanId": "1",
                  "name": "caf\u00e9", "kind": 3, "startTimeUnixNano": "5", "endTimeUnixNano": "9",
                  "status": {"code": 2, "message": "failed"}, "links": [{"traceId": "b2", "spanId": "7"}],
                  "events": [{"timeUnixNano": "6", "name": "retry"}],
                  "attributes": [{"key": "list", "value": {"arrayValue": {"values": [
                    {"intValue": "-3"}, {"doubleValue": 0.5}, {"boolValue": false},
                    {"kvlistValue": {"values": [{"key": "k", "value": {"stringValue": "v"}}]}}]}}}]}]}]}]}
                """);
        script = request -> new Answer(request.isProtobuf() ? 200 : 415, "");
        succeed("export", file, "--to", url);
        Path sent = Files.write(scratch.resolve("sent.pb"), requests.get(1).body());
        assertEquals(succeed("export", file).out(), succeed("export", sent).out());
    }

    @Test
    void aComplaintAboutTheJsonIsNotHiddenByTheRefusalOfProtobuf() throws IOException {
        script = request -> request.isProtobuf() ? new Answer(415, "only JSON") : new Answer(400, "spans too old");
        assertHas(send(1).err(), "answered 400 (spans too old)", "Nothing was delivered");
    }

    @Test
    void partialSuccessIsReportedAndFails() throws IOException {
        script = request -> new Answer(
                200, "{\"partialSuccess\":{\"rejectedSpans\":\"2\",\"errorMessage\":\"too old for " + SECRET + "\"}}");
        Run run = send(600);
        assertEquals(1, run.status());
        assertHas(run.err(), "accepted 596 spans and rejected 4", "too old");
    }

    @Test
    void aBusyServerIsGivenTheTimeThatItAsksFor() throws IOException {
        script = request -> new Answer(requests.size() == 1 ? 429 : 200, "");
        assertEquals(0, send(1).status());
        assertEquals(2, requests.size());
        assertTrue(requests.get(1).nanos() - requests.get(0).nanos() >= 1_000_000_000);
    }

    @Test
    void aBatchThatIsTooLargeIsHalved() throws IOException {
        script = request -> new Answer(spansIn(request) > 30 ? 413 : 200, "");
        assertHas(send(100).err(), "accepted 100 spans, in 4 batches");
    }

    @ParameterizedTest
    @CsvSource({
        "503, 5, Try again later",
        "400, 2, log",
        "401, 2, Check the header",
        "302, 2, Redirects are not followed"
    })
    void aFailureSaysWhatWasDeliveredBeforeIt(int status, int attempts, String advice) throws IOException {
        script = request -> requests.size() == 1 ? new Answer(200, "") : new Answer(status, request.authorization());
        Run run = send(2000);
        assertEquals(List.of(1, attempts), List.of(run.status(), requests.size()));
        assertHas(run.err(), "answered " + status, advice, "accepted 512 spans");
    }

    @Test
    void aPageIsNoAcceptance() throws IOException {
        script = request -> new Answer(200, "<html>");
        assertHas(send(1).err(), "not OTLP's", "Nothing was delivered");
        assertHas(spanwake("summary", folder("mutex"), "--jaeger", url).err(), "not JSON");
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "{'status':'error','message':'storage down'}",
                "{'data':null,'errors':[{'code':500,'msg':'storage down'}]}",
                "{'result':{}}\n{'error':{'httpCode':500,'message':'storage down'}}",
                "{'code':16,'message':'storage down'}",
                "{'success':false,'error':'storage down'}"
            })
    void anErrorInAReplyWithTheStatus200IsAFailure(String body) throws IOException {
        script = request -> new Answer(200, body.replace('\'', '"'));
        for (Run run : List.of(
                send(1),
                spanwake("summary", folder("mutex"), "--jaeger", url),
                spanwake("export", folder("mutex"), "-f", "bulk", "--to", url))) {
            assertEquals(1, run.status());
            assertHas(run.err(), "it reported an error", "storage down");
        }
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            quoteCharacter = '`',
            value = {
                "{'status':'ok','code':0,'errors':[],'error':null} | 0 | accepted 5 spans",
                "{'partial_success':{'rejected_spans':3,'error_message':'too old'}} | 1 | rejected 3"
            })
    void otherRepliesToAnExportAreTakenAtTheirWord(String body, int status, String message) throws IOException {
        script = request -> new Answer(200, body.replace('\'', '"'));
        Run run = send(5);
        assertEquals(status, run.status());
        assertHas(run.err(), message);
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            quoteCharacter = '`',
            value = {
                "{'data':[],'errors':null} | 0 | traces_not_on_server = 15",
                "{'data':null,'errors':[{'code':404,'msg':'trace not found'}]} | 0 | traces_not_on_server = 15",
                "{'data':[{'spans':[ | 1 | its reply is cut off",
                "{'hello':'world'} | 1 | its reply is not Jaeger's"
            })
    void aReplyWithNoTraceIsNotTakenForOne(String body, int status, String message) {
        script = request -> new Answer(200, body.replace('\'', '"'));
        Run run = spanwake("summary", folder("mutex"), "--jaeger", url);
        assertEquals(status, run.status());
        assertHas(run.err(), message);
    }

    @Test
    void aSilentServerTimesOut() throws IOException {
        script = request -> new Answer(0, "");
        Run run = spanwake("summary", folder("mutex"), "--jaeger", url, "--timeout", "0.3");
        assertEquals(1, run.status());
        assertHas(run.err(), url, "within 300 ms, in 4 attempts");
    }

    @Test
    void eachRecordedTraceIsFetchedRawAndTheMissingAreCounted() throws IOException {
        List<Sample> truth = SpanSamples.ofTruth("shop");
        String lost = truth.get(0).trace();
        script = request -> request.target().contains(lost)
                ? new Answer(404, "{\"errors\":[{\"code\":404,\"msg\":\"trace not found\"}]}")
                : new Answer(
                        200,
                        SpanSamples.jaeger(truth.stream()
                                .filter(span -> request.target().contains(span.trace()))
                                .toList()));
        Run run = succeed(
                "summary", folder("shop"), "--jaeger", url + "/jaeger/", "--jaeger-header", HEADER, "-f", "json");
        assertEquals(
                truth.stream()
                        .map(span -> "/jaeger/api/traces/" + span.trace() + "?raw=true Bearer " + SECRET)
                        .distinct()
                        .sorted()
                        .toList(),
                requests.stream()
                        .map(request -> request.target() + " " + request.authorization())
                        .sorted()
                        .toList());
        assertHas(
                run.err(),
                "traces_not_on_server = 1:",
                truth.stream().filter(span -> !span.trace().equals(lost)).count() + " joined");
        assertFalse((run.out() + run.err()).contains(SECRET));
    }

    @ParameterizedTest
    @ValueSource(strings = {"", "{\"message\":\"no Route matched\"}", "404 page not found", "<html>"})
    void a404ThatIsNotJaegersIsAWrongAddressAndNoMissingTrace(String body) {
        script = request -> new Answer(404, body);
        Run run = spanwake("summary", folder("mutex"), "--jaeger", url);
        assertEquals(List.of(1, 2), List.of(run.status(), requests.size()));
        assertHas(run.err(), "answered 404", "Check the address's port and path");
    }

    @Test
    void malformedAddressesAndHeadersAreRefusedUnquoted() {
        for (List<String> options : List.of(
                List.of("--jaeger", url.replace("//", "//me:" + SECRET + "@")),
                List.of("--jaeger", url.replace("//", "//my_name:" + SECRET + "@@")),
                List.of("--jaeger", url + "?token=" + SECRET),
                List.of("--jaeger", url.replace("http://", "")),
                List.of("--jaeger", url, "--jaeger-header", SECRET),
                List.of("--to", url, "--to-header", "A: b\r\nC: " + SECRET),
                List.of("--to", url, "-f", "dot"))) {
            Run run = spanwake(Stream.concat(Stream.of("export", folder("mutex")), options.stream())
                    .toArray());
            assertEquals(2, run.status(), run.err());
            assertFalse(run.err().contains(SECRET), run.err());
        }
        assertEquals(List.of(), requests);
    }
}
