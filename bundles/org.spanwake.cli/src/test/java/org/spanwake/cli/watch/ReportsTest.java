package org.spanwake.cli.watch;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.io.IOException;
import java.io.StringWriter;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.spanwake.engine.internal.analysis.findings.Findings;
import org.spanwake.engine.internal.analysis.summary.Summarizer;
import org.spanwake.engine.internal.analysis.summary.Summary;
import org.spanwake.engine.internal.io.HttpEndpoint;
import org.spanwake.engine.internal.io.Json;
import org.spanwake.engine.internal.io.Progress;
import org.spanwake.engine.internal.pipeline.Pipeline;

/** The screen and the metrics, on windows that are made of span files. */
class ReportsTest {
    private static final long MINUTE = 60_000_000_000L;

    @TempDir
    Path scratch;

    /** A window that ends at some minute, with a request of some milliseconds for each name. */
    private Window window(long minute, long millis, Stream<String> names) throws IOException {
        AtomicInteger ids = new AtomicInteger();
        List<Object> spans = names.<Object>map(name -> Json.object(
                        "traceId",
                        "%032x".formatted(ids.incrementAndGet()),
                        "id",
                        "%016x".formatted(1),
                        "name",
                        name,
                        "timestamp",
                        1_700_000_000_000_000L,
                        "duration",
                        1000 * millis,
                        "localEndpoint",
                        Map.of("serviceName", "shop")))
                .toList();
        Path file = Files.writeString(scratch.resolve("spans.json"), Json.text(spans));
        Summary summary = Summarizer.summarize(Pipeline.analyze(List.of(file), Progress.NONE), Progress.NONE);
        return new Window((minute - 1) * MINUTE, minute * MINUTE, List.of(), summary, List.of());
    }

    private static WindowReport report(Window window) {
        return new WindowReport(
                1,
                0,
                window,
                Findings.of(window.summary()),
                Set.of(),
                new Baseline(Duration.ZERO).slowRequests(window.summary()),
                null);
    }

    private static Stream<String> names(String prefix, int count) {
        return IntStream.range(0, count).mapToObj(i -> prefix + i);
    }

    @Test
    void aRequestIsSlowAtTwiceItsOperationsUsualSlowest() throws IOException {
        Baseline baseline = new Baseline(null);
        List<Integer> slow = new ArrayList<>();
        for (int millis : new int[] {10, 100, 10, 19, 21}) {
            Summary summary = window(1, millis, Stream.of("get")).summary();
            slow.add(baseline.slowRequests(summary).size());
            baseline.add(summary, List.of());
        }
        assertEquals(List.of(0, 0, 0, 0, 1), slow);
        assertEquals(
                List.of(),
                baseline.slowRequests(window(1, 500, Stream.of("new")).summary()));
    }

    private static List<String> scrape(String url, String prefix) throws IOException {
        return new HttpEndpoint(url, List.of(), HttpEndpoint.DEFAULT_TIMEOUT)
                .get("")
                .text()
                .lines()
                .filter(line -> line.startsWith(prefix))
                .toList();
    }

    @Test
    void theSeriesAreBoundedLoseNoRequestAndMakeRoomAfterAnHour() throws IOException {
        try (Metrics metrics = new Metrics()) {
            String url = metrics.serve(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0));
            metrics.add(report(window(1, 20, names("GET /user/", 300))));
            int series = scrape(url, "spanwake").size();
            metrics.add(report(window(2, 20, names("GET /item/", 300))));
            assertEquals(series, scrape(url, "spanwake").size());
            List<String> counts = scrape(url, "spanwake_request_duration_seconds_count");
            assertEquals(Metrics.MOST_OPERATIONS + 1, counts.size());
            assertEquals(
                    600,
                    counts.stream()
                            .mapToLong(line -> Long.parseLong(line.substring(line.lastIndexOf(' ') + 1)))
                            .sum());
            metrics.add(report(window(62, 20, Stream.of("a\"b\n"))));
            assertEquals(
                    List.of(
                            "spanwake_request_duration_seconds_count{operation=\"(other)\",service=\"(other)\"} 500",
                            "spanwake_request_duration_seconds_count"
                                    + "{operation=\"a\\\"b\\\\u000a\",service=\"shop\"} 1"),
                    scrape(url, "spanwake_request_duration_seconds_count"));
        }
    }

    @ParameterizedTest
    @CsvSource({"24, 80", "50, 160", "10, 30", "1, 1"})
    void theScreenFitsItsTerminalAndATracesTextStaysText(int rows, int columns) throws IOException {
        StringWriter out = new StringWriter();
        Screen screen = new Screen(out, () -> new Screen.Size(rows, columns));
        screen.say("a message\033[2J");
        out.getBuffer().setLength(0);
        screen.show(report(
                window(1, 20, Stream.concat(Collections.nCopies(120, "\033]0;get").stream(), names("GET /", 80)))));
        String frame = out.toString().replaceFirst("^\033\\[H\033\\[J", "");
        assertFalse(frame.contains("\033"));
        assertTrue(
                frame.lines().count() <= Math.max(1, rows - 1)
                        && frame.lines().allMatch(line -> line.length() <= columns),
                frame);
        assertEquals(
                rows >= 24,
                frame.matches("(?s).*200 requests.*\\\\u001b]0;get +2.0 +20.0 ms.*smaller"
                        + " operations.*Findings.*Latest slow requests.*a message.*"),
                frame);
    }
}
