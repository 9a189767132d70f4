package org.spanwake.cli;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.spanwake.cli.Recordings.spanwake;
import static org.spanwake.cli.SpanSamples.assertHas;
import static org.spanwake.cli.SpanSamples.columns;
import static org.spanwake.cli.SpanSamples.succeed;
import static org.spanwake.cli.SpanSamples.table;
import static org.spanwake.cli.SpanSamples.tree;

import com.fasterxml.jackson.databind.JsonNode;
import com.github.luben.zstd.Zstd;
import com.google.protobuf.ByteString;
import io.opentelemetry.proto.common.v1.AnyValue;
import io.opentelemetry.proto.common.v1.KeyValue;
import io.opentelemetry.proto.resource.v1.Resource;
import io.opentelemetry.proto.trace.v1.ResourceSpans;
import io.opentelemetry.proto.trace.v1.ScopeSpans;
import io.opentelemetry.proto.trace.v1.Span;
import io.opentelemetry.proto.trace.v1.Status;
import io.opentelemetry.proto.trace.v1.TracesData;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import java.util.zip.GZIPOutputStream;
import org.apache.commons.compress.compressors.CompressorStreamFactory;
import org.apache.commons.csv.CSVRecord;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;
import org.spanwake.cli.Recordings.Run;
import org.spanwake.cli.SpanSamples.Sample;

/** One trace, written out in each format: web GET for 100 ms, and within it from 10 to 70 a db query that fails. */
class SpanFileTest {
    private static final String TRACE = "0af7651916cd43dd8448eb211c80319c";
    private static final List<String> EXPECTED = List.of(
            TRACE + " 00000000000000ab  web GET 1700000000000000000 100000000",
            TRACE + " b7ad6b7169203331 00000000000000ab db query 1700000000010000000 60000000");

    private static final String JAEGER = """
            {"data": [{"traceID": "TRACE", "spans": [
              {"traceID": "TRACE", "spanID": "ab", "operationName": "GET", "references": null, "processID": "p1",
               "startTime": 1700000000000000, "duration": 100000, "logs": null},
              {"traceID": "TRACE", "spanID": "b7ad6b7169203331", "operationName": "query", "processID": "p2",
               "references": [{"refType": "CHILD_OF", "traceID": "77", "spanID": "1"},
                              {"refType": "CHILD_OF", "traceID": "TRACE", "spanID": "ab"}],
               "startTime": 1700000000010000, "duration": 60000,
               "tags": [{"key": "error", "type": "bool", "value": true}, {"key": "table", "type": "string",
                 "value": "cart"}]}],
              "processes": {"p1": {"serviceName": "web"}, "p2": {"serviceName": "db", "tags": []}}}], "errors": null}
            """;
    private static final String WEB = """
            {"resource": {"attributes": [{"key": "service.name", "value": {"stringValue": "web"}}]}, "scopeSpans": [\
            {"spans": [{"traceId": "TRACE", "spanId": "00000000000000ab", "parentSpanId": "", "name": "GET", \
            "startTimeUnixNano": "1700000000000000000", "endTimeUnixNano": 1700000000100000000}]}]}""";
    private static final String DB = """
            {"scopeSpans": [{"spans": [{"traceId": "TRACE", "spanId": "b7ad6b7169203331", "name": "query", \
            "parentSpanId": "00000000000000ab", "droppedEventsCount": -1, "status": {"code": 2}, \
            "attributes": [{"key": "table", "value": {"stringValue": "cart"}}], \
            "startTimeUnixNano": "1700000000010000000", "endTimeUnixNano": "1700000000070000000"}]}], \
            "resource": {"attributes": [{"key": "service.name", "value": {"stringValue": "db"}}]}}""";
    private static final String OTLP = "{\"resourceSpans\": [" + WEB + ", " + DB + "]}";
    private static final String LINES = "{\"resourceSpans\": [" + DB + "]}\n{\"resourceSpans\": [" + WEB + "]}\n";
    private static final String ZIPKIN = """
            [{"traceId": "TRACE", "id": "00000000000000ab", "name": "GET", "timestamp": 1700000000000000,
              "duration": 100000, "localEndpoint": {"serviceName": "web"}},
             {"traceId": "8448eb211c80319c", "id": "b7ad6b7169203331", "tags": {"error": "", "table": "cart"}},
             {"traceId": "8448eb211c80319c", "id": "b7ad6b7169203331", "parentId": "00000000000000ab", "name": "query",
              "timestamp": 1700000000010000, "duration": 60000, "localEndpoint": {"serviceName": "db"}}]
            """;
    private static final String ZIPKIN_1 = """
            [{"traceId": "TRACE", "id": "ab", "name": "GET", "annotations": [
               {"value": "sr", "timestamp": 1700000000000000, "endpoint": {"serviceName": "web"}}]},
             {"traceId": "TRACE", "id": "ab", "annotations": [
               {"value": "ss", "timestamp": 1700000000100000, "endpoint": {"serviceName": "web"}}]},
             {"traceId": "TRACE", "id": "b7ad6b7169203331", "parentId": "ab", "name": "query",
              "timestamp": 1700000000010000, "duration": 60000, "binaryAnnotations": [
               {"key": "lc", "value": "", "endpoint": {"serviceName": "db"}},
               {"key": "error", "value": ""}, {"key": "table", "value": "cart"}]}]
            """;
    private static final String CONSOLE = """
            {
              "name": "query", "context": {"trace_id": "0xTRACE", "span_id": "0xb7ad6b7169203331"},
              "parent_id": "0x00000000000000ab", "status": {"status_code": "ERROR"}, "attributes": {"table": "cart"},
              "start_time": "2023-11-14T22:13:20.010000Z", "end_time": "2023-11-14T22:13:20.070000Z",
              "resource": {"attributes": {"service.name": "db"}}
            }
            {
              "name": "GET", "context": {"trace_id": "0xTRACE", "span_id": "0x00000000000000ab"}, "parent_id": null,
              "start_time": "2023-11-14T22:13:20.000000Z", "end_time": "2023-11-14T22:13:20.100000Z",
              "resource": {"service.name": "web"}
            }
            """;

    @TempDir
    Path scratch;

    static Stream<String> texts() {
        return Stream.of(
                        JAEGER,
                        JAEGER.replace("\"data\": [", "\"data\": ").replace("}}}],", "}}},"),
                        JAEGER.replace("{\"data\": [", "").replace("], \"errors\": null}", ""),
                        OTLP,
                        LINES,
                        "{\"result\": " + OTLP + "}",
                        OTLP.replace("scopeSpans", "instrumentationLibrarySpans"),
                        Pattern.compile("(?<=[a-z])[A-Z](?=\\w*\":)")
                                .matcher(OTLP)
                                .replaceAll(m -> "_" + m.group().toLowerCase(Locale.ROOT)),
                        OTLP.replace("resourceSpans", "batches")
                                .replace("TRACE", "CvdlGRbNQ92ESOshHIAxnA==")
                                .replace("00000000000000ab", "AAAAAAAAAKs=")
                                .replace("b7ad6b7169203331", "t61rcWkgMzE=")
                                .replace("\"code\": 2", "\"code\": \"STATUS_CODE_ERROR\""),
                        ZIPKIN,
                        "[" + ZIPKIN + "]",
                        ZIPKIN.replace("\"table\"", "\"ratio\": NaN, \"table\""),
                        ZIPKIN_1,
                        CONSOLE)
                .map(text -> text.replace("TRACE", TRACE));
    }

    private Path write(byte[] bytes) throws IOException {
        return Files.write(Files.createTempDirectory(scratch, "in").resolve("spans.dat"), bytes);
    }

    private Path write(String text) throws IOException {
        return write(text.replace("TRACE", TRACE).getBytes(StandardCharsets.UTF_8));
    }

    private static byte[] gzip(byte[] bytes) throws IOException {
        ByteArrayOutputStream packed = new ByteArrayOutputStream();
        try (OutputStream out = new GZIPOutputStream(packed)) {
            out.write(bytes);
        }
        return packed.toByteArray();
    }

    private static List<String> spans(Path path) throws IOException {
        return columns(
                table("spans", path),
                "trace_id",
                "span_id",
                "parent_id",
                "service",
                "operation",
                "start_ns",
                "duration_ns");
    }

    private void assertIsTheTrace(byte[] bytes) throws IOException {
        Path file = write(bytes);
        assertEquals(EXPECTED, spans(file));
        assertEquals(EXPECTED, spans(write(gzip(bytes)).getParent()));
        JsonNode tags = tree("export", file, "-f", "zipkin").get(1).get("tags");
        assertEquals(List.of("cart", true), List.of(tags.path("table").asText(), tags.has("error")));
    }

    @ParameterizedTest
    @MethodSource("texts")
    void eachSpellingGivesTheSameSpans(String text) throws IOException {
        assertIsTheTrace(text.getBytes(StandardCharsets.UTF_8));
    }

    @ParameterizedTest
    @ValueSource(strings = {"UTF-8", "UTF-16LE", "UTF-16BE"})
    void encodingsLineEndsAndTheCaseOfIdsChangeNothing(String charset) throws IOException {
        for (String text : List.of(JAEGER, LINES, ZIPKIN)) {
            String windows = text.replace("TRACE", TRACE.toUpperCase(Locale.ROOT))
                    .replace("b7ad6b", "B7AD6B")
                    .replace("\n", "\r\n");
            assertIsTheTrace(windows.getBytes(charset));
            assertIsTheTrace(("\uFEFF" + windows).getBytes(charset));
        }
    }

    private static KeyValue attribute(String key, String value) {
        return KeyValue.newBuilder()
                .setKey(key)
                .setValue(AnyValue.newBuilder().setStringValue(value))
                .build();
    }

    private static ByteString id(String hex) {
        return ByteString.copyFrom(HexFormat.of().parseHex(hex));
    }

    private static byte[] message(String service, Span.Builder span, long fromMillis, long toMillis) {
        span.setTraceId(id(TRACE))
                .setStartTimeUnixNano((SpanSamples.EPOCH_MICROS + fromMillis * 1000) * 1000)
                .setEndTimeUnixNano((SpanSamples.EPOCH_MICROS + toMillis * 1000) * 1000);
        return TracesData.newBuilder()
                .addResourceSpans(ResourceSpans.newBuilder()
                        .setResource(Resource.newBuilder().addAttributes(attribute("service.name", service)))
                        .addScopeSpans(ScopeSpans.newBuilder().addSpans(span)))
                .build()
                .toByteArray();
    }

    private static byte[] protobuf(boolean framed) {
        ByteArrayOutputStream file = new ByteArrayOutputStream();
        Span.Builder query = Span.newBuilder()
                .setName("query")
                .setSpanId(id("b7ad6b7169203331"))
                .setParentSpanId(id("00000000000000ab"))
                .addAttributes(attribute("table", "cart"))
                .setStatus(Status.newBuilder().setCode(Status.StatusCode.STATUS_CODE_ERROR));
        for (byte[] message : List.of(
                message("web", Span.newBuilder().setName("GET").setSpanId(id("00000000000000ab")), 0, 100),
                message("db", query, 10, 70))) {
            file.writeBytes(
                    framed ? ByteBuffer.allocate(4).putInt(message.length).array() : new byte[0]);
            file.writeBytes(message);
        }
        return file.toByteArray();
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void protobufIsReadPlainOrFramed(boolean framed) throws IOException {
        byte[] whole = protobuf(framed);
        assertIsTheTrace(whole);
        assertHas(
                succeed("spans", write(Arrays.copyOf(whole, whole.length - 9))).err(),
                "is cut off, after 1 whole span");
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void theCollectorsZstdFramesAreRead(boolean binary) throws IOException {
        ByteArrayOutputStream file = new ByteArrayOutputStream();
        List<byte[]> batches = binary
                ? List.of(protobuf(false))
                : LINES.replace("TRACE", TRACE)
                        .lines()
                        .map(line -> line.getBytes(StandardCharsets.UTF_8))
                        .toList();
        for (byte[] batch : batches) {
            byte[] frame = Zstd.compress(batch);
            file.writeBytes(ByteBuffer.allocate(4).putInt(frame.length).array());
            file.writeBytes(frame);
        }
        assertEquals(EXPECTED, spans(write(file.toByteArray())));
        assertEquals(EXPECTED, spans(write(file.toByteArray()).getParent()));
        assertHas(
                spanwake("spans", write(Arrays.copyOf(file.toByteArray(), file.size() - 9)))
                        .err(),
                "cut off");
    }

    @ParameterizedTest
    @ValueSource(strings = {"zstd", "xz", "bzip2", "lz4-framed"})
    void anyUsualCompressionIsRead(String format) throws IOException {
        ByteArrayOutputStream packed = new ByteArrayOutputStream();
        try (OutputStream out = new CompressorStreamFactory().createCompressorOutputStream(format, packed)) {
            out.write(OTLP.replace("TRACE", TRACE).getBytes(StandardCharsets.UTF_8));
        }
        assertIsTheTrace(packed.toByteArray());
    }

    @Test
    void aLogWithSpansFarDownIsFound() throws IOException {
        assertEquals(
                EXPECTED,
                spans(write("Server is starting\n".repeat(9000) + LINES).getParent()));
    }

    static Stream<String> badValues() {
        String tag = "\"attributes\": [{\"key\": \"table\"";
        return Stream.of(
                OTLP.replace(tag, "\"attributes\": [7, {\"key\": {}}, {\"key\": \"table\""),
                OTLP.replace(tag, "\"events\": [{\"timeUnixNano\": \"1e30\"}], \"links\": 5, " + tag),
                OTLP.replace(tag, "\"kind\": [], " + tag),
                OTLP.replace(
                        "[{\"key\": \"service.name\"", "[{\"key\": \"a\", \"value\": 1}, {\"key\": \"service.name\""),
                JAEGER.replace("\"logs\": null", "\"logs\": [{\"timestamp\": 1700000000000000000}]"),
                JAEGER.replace("\"tags\": []", "\"tags\": {\"a\": 1}"),
                ZIPKIN.replace("\"name\": \"GET\",", "\"name\": \"GET\", \"annotations\": [{\"timestamp\": -1}, 3],"),
                ZIPKIN.replace("\"name\": \"GET\",", "\"name\": \"GET\", \"remoteEndpoint\": \"db\", \"tags\": [],"),
                CONSOLE.replace("\"parent_id\": null,", "\"events\": [{\"timestamp\": \"noon\"}],"));
    }

    @ParameterizedTest
    @MethodSource("badValues")
    void aBadValueThatThePathDoesNotNeedCostsOnlyItself(String text) throws IOException {
        assertIsTheTrace(text.replace("TRACE", TRACE).getBytes(StandardCharsets.UTF_8));
        assertHas(succeed("spans", write(text)).err(), "bad_span_values", "spans.dat: line ");
    }

    @Test
    void anIntegerBeyond64BitsIsKeptAsText() throws IOException {
        Path file = write(OTLP.replace("{\"stringValue\": \"cart\"}", "{\"intValue\": 18446744073709552000}"));
        assertEquals(
                "18446744073709552000",
                tree("export", file, "-f", "zipkin").get(1).at("/tags/table").asText());
    }

    @Test
    void aTextThatIsCutInsideACharacterCostsNoSpanOfItsBatch() throws IOException {
        byte[] bytes = protobuf(false);
        bytes[new String(bytes, StandardCharsets.ISO_8859_1).indexOf("cart") + 3] = (byte) 0xE2;
        assertEquals(EXPECTED, spans(write(bytes)));
        assertHas(succeed("spans", write(bytes)).err(), "bad_span_values = 1");
    }

    @Test
    void timesThatAreAllInTheWrongUnitAreRefusedWithTheirPlace() throws IOException {
        Run run = spanwake("summary", write(JAEGER.replace("\"startTime\": 17", "\"startTime\": 17000")));
        assertEquals(1, run.status());
        assertHas(run.err(), "line 2", "too large for microseconds");
    }

    @Test
    void theOddIdOfASkippedRecordIsNotCountedAgainstTheNext() throws IOException {
        String records = """
                [{"traceId": "a1", "id": "first", "parentId": [], "timestamp": 1700000000000000, "duration": 5},
                 {"traceId": "a1", "id": "%s", "timestamp": 1700000000000000, "duration": 5}]""";
        assertHas(succeed("spans", write(records.formatted("second"))).err(), "spans_with_hashed_ids = 1");
        assertFalse(succeed("spans", write(records.formatted("b2"))).err().contains("spans_with_hashed_ids"));
    }

    @Test
    void aBadRecordIsSkippedAndItsPlaceGiven() throws IOException {
        Path file = write(JAEGER.replace("\"b7ad6b7169203331\"", "[7]"));
        assertEquals(EXPECTED.subList(0, 1), spans(file));
        assertHas(succeed("spans", file).err(), "bad_span_records = 1", file + ": line 4, column 3: spanID is '[7]'");
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "not json",
                "{\"resourceSpans\": [{\"sco",
                "{\"resourceSpans\": [{\"scopeSpans\": [",
                "{\"a\": 1e1000000000000}",
                "{\"a\": oops}"
            })
    void aBrokenLineCostsOnlyItself(String line) throws IOException {
        Path file = write(LINES.replaceFirst("\n", "\n" + line + "\n"));
        assertEquals(EXPECTED, spans(file));
        assertHas(succeed("spans", file).err(), "bad_span_records = 1", file + ": line 2");
    }

    @Test
    void aFileThatIsCutOffAnywhereSaysSo() throws IOException {
        byte[] text = OTLP.replace("TRACE", TRACE).getBytes(StandardCharsets.UTF_8);
        for (byte[] whole : List.of(text, gzip(text))) {
            for (int length = 30; length < whole.length; length += 13) {
                assertHas(spanwake("spans", write(Arrays.copyOf(whole, length))).err(), "cut off");
            }
        }
    }

    @Test
    void aFileWithNoSpansIsRefusedUnlessItWasOnlyFound() throws IOException {
        Path empty = write("{\"resourceSpans\": []}");
        Run run = spanwake("summary", empty);
        assertEquals(1, run.status());
        assertHas(run.err(), empty + ": there is no span in it", "Jaeger JSON");
        Files.copy(write(OTLP), empty.resolveSibling("more"));
        assertEquals(EXPECTED, spans(empty.getParent()));
    }

    @Test
    void limitsAreNamed() throws IOException {
        Map<String, byte[]> inputs = Map.of(
                "deeper than 1,000 levels", "[".repeat(5000).getBytes(StandardCharsets.UTF_8),
                "longer than 16,777,216 characters",
                        ("{\"name\":\"" + "x".repeat(17 << 20) + "\"}").getBytes(StandardCharsets.UTF_8),
                "more than 500 times its size", gzip(("[" + " ".repeat(80 << 20)).getBytes(StandardCharsets.UTF_8)),
                "larger than 512 MiB", HexFormat.of().parseHex("0affffffff071200"));
        for (Map.Entry<String, byte[]> input : inputs.entrySet()) {
            Run run = spanwake("summary", write(input.getValue()));
            assertEquals(1, run.status());
            assertHas(run.err(), "spans.dat: ", input.getKey(), "the limit");
        }
    }

    @Test
    void aServerThatSharesItsClientsIdBecomesItsChild() throws IOException {
        Path file = write("""
                [{"traceId": "1", "id": "3", "parentId": "2", "name": "work", "timestamp": 3000, "duration": 1000,
                  "localEndpoint": {"serviceName": "b"}},
                 {"traceId": "1", "id": "2", "name": "call", "timestamp": 1000, "duration": 9000, "annotations": [
                  {"value": "cs", "timestamp": 1000, "endpoint": {"serviceName": "a"}},
                  {"value": "sr", "timestamp": 2000, "endpoint": {"serviceName": "b"}},
                  {"value": "ss", "timestamp": 8000, "endpoint": {"serviceName": "b"}},
                  {"value": "cr", "timestamp": 10000, "endpoint": {"serviceName": "a"}}]}]
                """);
        assertEquals(
                List.of(
                        "a call;b call;b work;unknown 1000000",
                        "a call;b call;unknown 5000000",
                        "a call;unknown 3000000"),
                succeed("export", file, "-f", "folded").out().lines().sorted().toList());
    }

    /** The counts are those of the records in each file, by a plain JSON parser, but as noted. */
    @ParameterizedTest
    @CsvSource({
        "jaeger/crisp-5.json, 4",
        "jaeger/crisp-15.json, 7",
        "jaeger/crisp-18.json, 9",
        "jaeger/incubator-multiple-services.json, 5",
        "jaeger/incubator-simple.json, 3",
        "jaeger/ui-bare-trace-nonhex-ids.json, 11",
        "jaeger/ui-children-outlive-parent.json, 4",
        "jaeger/ui-converted-from-otlp.json, 4",
        "jaeger/ui-rideshare-data-object.json, 4",
        "otlp/hotrod-jaeger-api-v3.json, 40",
        "otlp/proto-example.json, 1",
        "otlp/tempo-istio-bookinfo.json, 8",
        "otlp/ui-multi.jsonl, 4",
        // The same record twice.
        "otlp/ui-single.json, 1",
        // One record with both ends of a call.
        "zipkin/v1-span-rpc.json, 2",
        "zipkin/v2-messaging-kafka.json, 28",
        "zipkin/v2-skew.json, 4",
        "zipkin/v2-smartthings-oauth.json, 175"
    })
    void otherProjectsFilesAreReadAndSurviveEachExport(String name, int count) throws IOException {
        Path file = SpanSamples.publicSample(name);
        List<CSVRecord> spans = table("spans", file);
        assertEquals(count, spans.size());
        assertEquals(Recordings.nanos(spans, row -> true), Recordings.nanos(table("path", file), row -> true));
        for (String format : List.of("otlp", "jaeger", "zipkin")) {
            String[] kept = {"trace_id", "span_id", "parent_id", "service", "operation", "quality"};
            assertEquals(
                    columns(spans, kept),
                    columns(
                            table(
                                    "spans",
                                    write(succeed("export", file, "-f", format).out())),
                            kept));
        }
    }

    @Test
    void aFileIsNeverOverwritten() throws IOException {
        Path file = write(SpanSamples.jaeger(List.of(Sample.of("1", "", "web", "GET", 0, 1))));
        assertHas(spanwake("export", file.getParent(), "-o", file).err(), "this is an input");
    }
}
