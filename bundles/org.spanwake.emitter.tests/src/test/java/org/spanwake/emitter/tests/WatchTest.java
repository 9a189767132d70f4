package org.spanwake.emitter.tests;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertTrue;
import static org.spanwake.emitter.tests.Programs.AGENT;
import static org.spanwake.emitter.tests.Programs.SPANWAKE;
import static org.spanwake.emitter.tests.Programs.await;
import static org.spanwake.emitter.tests.Programs.classPath;
import static org.spanwake.emitter.tests.Programs.java;
import static org.spanwake.emitter.tests.Programs.lttng;
import static org.spanwake.emitter.tests.Programs.run;
import static org.spanwake.emitter.tests.Programs.start;

import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.URI;
import java.net.URLEncoder;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.io.TempDir;
import org.spanwake.emitter.tests.Programs.Running;

/** {@code spanwake watch} as a process, on sync events alone: the tests never trace this machine's kernel. */
class WatchTest {
    @RegisterExtension
    static final Daemon DAEMON = new Daemon();

    private static final Pattern COUNT = Pattern.compile("\"requests\":\\{\"count\":(\\d+)");

    @TempDir
    Path folder;

    private Running watch(Object... options) throws IOException {
        return start(
                SPANWAKE,
                "watch",
                "--no-kernel",
                "--no-stacks",
                "--window",
                "1s",
                "--no-skip",
                "--metrics",
                0,
                "-o",
                folder.resolve("kept"),
                List.of(options));
    }

    private static List<String> server(Object... options) throws IOException {
        return java(AGENT, List.of(options), "-cp", classPath(), "sample.Server");
    }

    private static long counted(Running watch) throws IOException {
        return COUNT.matcher(watch.out())
                .results()
                .mapToLong(count -> Long.parseLong(count.group(1)))
                .sum();
    }

    /** Serves requests that are not to be counted, until one is. So the service has been found. */
    private static void awaitRecording(Running server, Running watch, String name) throws Exception {
        AtomicInteger tries = new AtomicInteger();
        await(name, () -> {
            server.serve(name + tries.incrementAndGet(), 100, 1);
            return watch.out().contains("\"operation\":\"" + name);
        });
    }

    private static long countOf(Running watch, String operation) throws IOException {
        return Pattern.compile("\"operation\":\"" + operation + "\",\"count\":(\\d+)")
                .matcher(watch.out())
                .results()
                .mapToLong(count -> Long.parseLong(count.group(1)))
                .sum();
    }

    private List<String> work() throws IOException {
        return Stream.of(folder.resolve("kept").toFile().list())
                .filter(name -> name.startsWith(".spanwake-work"))
                .toList();
    }

    private static String get(String url) throws Exception {
        return HttpClient.newHttpClient()
                .send(HttpRequest.newBuilder(URI.create(url)).build(), HttpResponse.BodyHandlers.ofString())
                .body();
    }

    private Running prometheus(String target, int port) throws IOException {
        Path configuration = Files.writeString(folder.resolve("prometheus.yml"), """
                global: {scrape_interval: 1s}
                scrape_configs: [{job_name: spanwake, static_configs: [{targets: ["%s"]}]}]
                """.formatted(target));
        return start(
                "prometheus",
                "--config.file=" + configuration,
                "--storage.tsdb.path=" + folder.resolve("data"),
                "--web.listen-address=127.0.0.1:" + port);
    }

    @Test
    void itOutlivesARestartCountsEachRequestOnceAndIsScrapedByPrometheus() throws Exception {
        int port;
        try (ServerSocket free = new ServerSocket(0, 0, InetAddress.getLoopbackAddress())) {
            port = free.getLocalPort();
        }
        List<String> command = server("-Dspanwake.transport=ring");
        try (Running first = start(command)) {
            first.serve("up", 0, 1);
            try (Running watch =
                    watch("--tracer", "tracefs", "--pid", first.process().pid(), "--nice", 1)) {
                watch.awaitNotice("/metrics");
                String target = watch.err().replaceFirst("(?s).*http://(127.0.0.1:\\d+)/metrics.*", "$1");
                try (Running prometheus = prometheus(target, port)) {
                    awaitRecording(first, watch, "first");
                    first.serve("order", 5, 400);
                    first.process().getOutputStream().close();
                    watch.awaitNotice("waiting for a new one");
                    try (Running second = start(command)) {
                        awaitRecording(second, watch, "second");
                        second.serve("order", 0, 600);
                        prometheus.awaitNotice("ready to receive");
                        String query = "spanwake_request_duration_seconds_count{service='shop',operation='order'}";
                        await(
                                "the scrape",
                                () -> get("http://127.0.0.1:" + port + "/api/v1/query?query="
                                                + URLEncoder.encode(query, StandardCharsets.UTF_8))
                                        .contains(",\"1000\"]"));
                    }
                }
                Path metrics = Files.writeString(folder.resolve("metrics"), get("http://" + target + "/metrics"));
                Running check = run("sh", "-c", "promtool check metrics < \"$0\"", metrics);
                assertEquals(List.of(0, ""), List.of(check.status(), check.out() + check.err()));
                long analysis = watch.process()
                        .children()
                        .filter(child -> child.info().command().orElse("").endsWith("java"))
                        .findFirst()
                        .orElseThrow()
                        .pid();
                assertTrue(niceness(analysis)
                        >= Math.max(1, niceness(watch.process().pid())));
                watch.signal("TERM");
                assertEquals(0, watch.status(), watch.err());
                assertEquals(1000, countOf(watch, "order"));
            }
        }
        assertEquals(List.of(), work());
    }

    private static int niceness(long pid) throws IOException {
        String stat = Files.readString(Path.of("/proc/" + pid + "/stat"));
        return Integer.parseInt(stat.substring(stat.lastIndexOf(") ") + 2).split(" ")[16]);
    }

    @Test
    void withLttngALongRequestIsFlaggedAndTheCommandKeepsItsStatusAndStaysOutOfTheJson() throws Exception {
        String before = lttng("list").out();
        try (Running watch = watch(
                "--tracer",
                "lttng",
                "--nice",
                0,
                "--overlap",
                "1s",
                "--",
                "sh",
                "-c",
                "echo order 5 300 report 5000 1 | \"$@\"; exit 42",
                "sh",
                java("-cp", classPath(), "sample.Server"))) {
            assertEquals(42, watch.status(), watch.err());
            assertEquals(List.of(301L, 300L), List.of(counted(watch), countOf(watch, "order")), watch.err());
            List<String> flagged = watch.out()
                    .lines()
                    .filter(line -> !line.contains("\"longer_than_overlap_count\":0"))
                    .toList();
            assertEquals(1, flagged.size());
            assertTrue(
                    flagged.get(0).matches(".*\"operation\":\"report\",\"count\":1,\"p50_ns\":[5-9]\\d{9},.*"),
                    flagged.get(0));
            assertTrue(
                    watch.out().lines().count() > 1 && watch.out().lines().allMatch(line -> line.startsWith("{")),
                    watch.out());
            assertTrue(watch.err().contains("\norder\n"), watch.err());
        }
        assertEquals(List.of(before, List.of()), List.of(lttng("list").out(), work()));
    }

    @Test
    void aSecondWatchOfAFolderIsRefusedAndAKilledRecorderLeavesNothing() throws Exception {
        try (Running watch =
                watch("--tracer", "tracefs", "--pid", ProcessHandle.current().pid())) {
            watch.awaitNotice("watching");
            try (Running second = watch("--tracer", "tracefs", "--", "touch", folder.resolve("ran"))) {
                assertEquals(1, second.status());
                assertTrue(second.err().contains("another 'spanwake watch'"), second.err());
            }
            assertFalse(Files.exists(folder.resolve("ran")));
            assertEquals(1, work().size());
            List<ProcessHandle> children = watch.process().children().toList();
            watch.process().destroyForcibly();
            await(
                    "the analysis to end",
                    () -> children.stream()
                            .noneMatch(child -> child.info().command().isPresent()));
        }
        assertEquals(List.of(), work());
    }
}
