package org.spanwake.cli;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;
import static org.junit.jupiter.api.Assumptions.assumeTrue;
import static org.spanwake.cli.Recordings.folder;
import static org.spanwake.cli.Recordings.spanwake;
import static org.spanwake.cli.SpanSamples.assertHas;
import static org.spanwake.cli.SpanSamples.columns;
import static org.spanwake.cli.SpanSamples.items;
import static org.spanwake.cli.SpanSamples.succeed;
import static org.spanwake.cli.SpanSamples.table;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpServer;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.ServerSocket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import org.apache.commons.csv.CSVRecord;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.spanwake.engine.internal.io.HttpEndpoint;

/** Against the server that releng/build-jaeger builds, started here on loopback with no telemetry. */
class JaegerTest {
    private static final String CONFIGURATION = """
            service:
              extensions: [jaeger_storage, jaeger_query]
              pipelines: {traces: {receivers: [otlp, zipkin], exporters: [jaeger_storage_exporter]}}
              telemetry: {metrics: {level: none}}
            extensions:
              jaeger_storage: {backends: {store: {memory: {max_traces: 10000}}}}
              jaeger_query:
                storage: {traces: store}
                http: {endpoint: "127.0.0.1:%d"}
                grpc: {endpoint: "127.0.0.1:%d"}
            receivers:
              otlp: {protocols: {http: {endpoint: "127.0.0.1:%d"}}}
              zipkin: {endpoint: "127.0.0.1:%d"}
            exporters:
              jaeger_storage_exporter: {trace_storage: store}
            """;

    @TempDir
    static Path scratch;

    private static Process jaeger;
    private static String query;
    private static String otlp;
    private static String zipkin;

    @BeforeAll
    static void start() throws IOException, InterruptedException {
        Path program = Recordings.ROOT.resolve(".build/jaeger");
        Path lock = program.resolveSibling("jaeger.lock");
        if (Files.exists(lock)) {
            Recordings.process("", "flock", lock.toString(), "true");
        }
        assumeTrue(Files.exists(program), "no " + program + ": run releng/build-jaeger");
        List<ServerSocket> free = new ArrayList<>();
        for (int i = 0; i < 4; i++) {
            free.add(new ServerSocket(0, 0, InetAddress.getLoopbackAddress()));
        }
        List<Integer> ports = free.stream().map(ServerSocket::getLocalPort).toList();
        for (ServerSocket socket : free) {
            socket.close();
        }
        Path log = scratch.resolve("log");
        Path configuration =
                Files.writeString(scratch.resolve("jaeger.yaml"), CONFIGURATION.formatted(ports.toArray()));
        ProcessBuilder command = new ProcessBuilder(program.toString(), "--config", configuration.toString());
        // Its query service would trace itself, to a default address.
        command.environment().put("OTEL_TRACES_SAMPLER", "always_off");
        command.environment().put("OTEL_EXPORTER_OTLP_ENDPOINT", "http://127.0.0.1:" + ports.get(1));
        jaeger = command.redirectErrorStream(true).redirectOutput(log.toFile()).start();
        for (int tries = 0; !Files.readString(log).contains("Everything is ready"); tries++) {
            assertTrue(jaeger.isAlive() && tries < 600, Files.readString(log));
            Thread.sleep(100);
        }
        query = "http://127.0.0.1:" + ports.get(0);
        otlp = "http://127.0.0.1:" + ports.get(2);
        zipkin = "http://127.0.0.1:" + ports.get(3);
    }

    @AfterAll
    static void stop() throws InterruptedException {
        if (jaeger != null) {
            jaeger.destroyForcibly().waitFor();
        }
    }

    private static HttpEndpoint.Reply get(String path) throws IOException {
        return new HttpEndpoint(query, List.of(), HttpEndpoint.DEFAULT_TIMEOUT).get(path);
    }

    /** Only the span file knows the services, so they can come back only through the server. */
    @Test
    void anExportIsFetchedBackAndJoinsItsRecording() throws IOException {
        assertHas(succeed("summary", folder("rpc"), "--jaeger", query).err(), "traces_not_on_server = 32:");
        Path names = Files.writeString(scratch.resolve("names.json"), SpanSamples.jaeger(SpanSamples.ofTruth("rpc")));
        int waits = SpanSamples.tree("export", folder("rpc"), "-f", "zipkin", "--added-only")
                .size();
        assertHas(
                succeed("export", folder("rpc"), names, "--to", otlp).err(),
                "accepted " + (128 + waits) + " spans, in");

        Recordings.Run fetched = succeed("spans", folder("rpc"), "--jaeger", query, "-f", "csv");
        assertHas(fetched.err(), "128 joined", "spans_of_earlier_export = " + waits + ":");
        assertEquals(
                columns(Recordings.truth("rpc"), "span_id", "service"),
                columns(Recordings.csv(fetched.out()), "span_id", "service"));
        assertEquals(succeed("spans", folder("rpc"), names, "-f", "csv").out(), fetched.out());
        assertHas(get("/api/services").text(), "kernel", "frontend", "backend");

        String trace = Recordings.truth("rpc").get(0).get("trace_id");
        Path v3 = Files.write(
                scratch.resolve("v3.json"), get("/api/v3/traces/" + trace).body());
        assertEquals(
                SpanSamples.tree("export", folder("rpc"), "-f", "zipkin", "--trace", trace)
                        .size(),
                table("spans", v3).size());
    }

    @Test
    void jaegerShowsTheLinkToABlockerAsOurOwnFileDoes() throws IOException {
        succeed("export", folder("mutex"), "--to", otlp);
        for (JsonNode ours : items(
                SpanSamples.tree("export", folder("mutex"), "-f", "jaeger").get("data"))) {
            JsonNode theirs = new ObjectMapper()
                    .readTree(get("/api/traces/" + ours.get("traceID").asText()).body())
                    .at("/data/0");
            assertEquals(references(ours), references(theirs));
        }
    }

    private static Map<JsonNode, JsonNode> references(JsonNode trace) {
        return items(trace.get("spans")).stream()
                .collect(Collectors.toMap(span -> span.get("spanID"), span -> span.get("references")));
    }

    @Test
    void itsZipkinReceiverTakesOurZipkinExport() throws IOException {
        succeed("export", folder("disk"), "-f", "zipkin", "--to", zipkin);
        assertHas(
                succeed("spans", folder("disk"), "--jaeger", query).err(),
                Recordings.truth("disk").size() + " joined");
    }

    @Test
    void watchSendsTheSlowRequestsWithTheirWaits() throws IOException {
        CSVRecord slowest = Collections.max(
                Recordings.truth("relayed"), Comparator.comparingLong(row -> Recordings.number(row, "elapsed_ns")));
        long nanos = Recordings.number(slowest, "elapsed_ns");
        succeed(
                "watch",
                "--follow",
                folder("relayed"),
                "--no-skip",
                "-d",
                "1ms",
                "--no-metrics",
                "--nice",
                0,
                "--slow",
                nanos - 1_000_000 + "ns",
                "--to",
                zipkin,
                "-f",
                "zipkin");
        assertHas(get("/api/traces/" + slowest.get("trace_id")).text(), "throttled");
    }

    /** Stands before Jaeger as a proxy that takes only protobuf, and has only the stable route to a trace. */
    private static void forwardStrictly(HttpExchange exchange) throws IOException {
        String target = exchange.getRequestURI().toString();
        String type = exchange.getRequestHeaders().getFirst("Content-Type");
        byte[] body = exchange.getRequestBody().readAllBytes();
        HttpEndpoint.Reply reply = new HttpEndpoint.Reply(type == null ? 404 : 415, "text/plain", new byte[0], null);
        if (target.startsWith("/api/v3/")) {
            reply = get(target);
        } else if ("application/x-protobuf".equals(type)) {
            reply = new HttpEndpoint(otlp, List.of(), HttpEndpoint.DEFAULT_TIMEOUT).upload("POST", target, type, body);
        }
        exchange.getResponseHeaders().add("Content-Type", reply.contentType());
        exchange.sendResponseHeaders(reply.status(), 0);
        exchange.getResponseBody().write(reply.body());
        exchange.close();
    }

    @Test
    void protobufGoesInAndTheStableRouteGivesItBack() throws IOException {
        HttpServer proxy = HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
        proxy.createContext("/", JaegerTest::forwardStrictly);
        proxy.start();
        try {
            String url = "http://127.0.0.1:" + proxy.getAddress().getPort();
            assertHas(succeed("summary", folder("shop"), "--jaeger", url).err(), "traces_not_on_server");
            Path names =
                    Files.writeString(scratch.resolve("shop.json"), SpanSamples.jaeger(SpanSamples.ofTruth("shop")));
            succeed("export", folder("shop"), names, "--to", url);
            Recordings.Run fetched = succeed("spans", folder("shop"), "--jaeger", url, "-f", "csv");
            assertHas(fetched.err(), Recordings.truth("shop").size() + " joined");
            assertEquals(succeed("spans", folder("shop"), names, "-f", "csv").out(), fetched.out());
        } finally {
            proxy.stop(0);
        }
    }

    @Test
    void theWrongPortIsNoSuccess() {
        assertEquals(1, spanwake("export", folder("throttle"), "--to", query).status());
        assertEquals(
                1,
                spanwake("export", folder("throttle"), "-f", "zipkin", "--to", query)
                        .status());
        assertEquals(
                1, spanwake("summary", folder("throttle"), "--jaeger", otlp).status());
    }
}
