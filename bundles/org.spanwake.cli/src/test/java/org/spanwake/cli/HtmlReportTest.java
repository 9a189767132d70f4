package org.spanwake.cli;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;
import static org.spanwake.cli.Recordings.folder;
import static org.spanwake.cli.SpanSamples.assertHas;
import static org.spanwake.cli.SpanSamples.items;
import static org.spanwake.cli.SpanSamples.succeed;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.sun.net.httpserver.HttpServer;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Base64;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.spanwake.cli.SpanSamples.Sample;

/** Loads the report in headless Chromium, in a frame of a page that measures it. */
class HtmlReportTest {
    private static final String PROBE = """
            <!DOCTYPE html><link rel="icon" href="data:,"><pre></pre>
            <iframe src="report" width="1200" height="800"></iframe>
            <script>
            onload = () => {
              const page = frames[0].document, all = (selector) => [...page.querySelectorAll(selector)];
              const width = (element) => element.getBoundingClientRect().width;
              const frame = all(".flame button").at(-1), share = () => width(frame) / width(all(".flame")[0]);
              const facts = {
                text: page.body.innerText,
                bold: all("b").map((element) => element.textContent),
                scripts: page.scripts.length,
                fetched: frames[0].performance.getEntriesByType("resource").length,
                overflow: page.documentElement.scrollWidth - page.documentElement.clientWidth,
                deadLinks: all("a").filter((link) => !page.getElementById(link.hash.slice(1))).length,
                histograms: all(".histogram").length,
                timelines: all(".request").length,
                firstRow: [...all(".lane")[0].children].map((bar) => [getComputedStyle(bar).backgroundColor,
                  width(bar) / width(bar.parentElement)]),
                throttled: all(".flame .throttled").reduce((sum, box) => sum + width(box), 0) / width(all(".flame")[0]),
                before: share(),
              };
              frame.click();
              facts.zoomed = share();
              all(".flame button")[0].click();
              facts.reset = share();
              document.querySelector("pre").textContent = btoa(unescape(encodeURIComponent(JSON.stringify(facts))));
            };
            </script>
            """;

    @TempDir
    Path scratch;

    private JsonNode load(Path input) throws IOException {
        Map<String, String> pages = Map.of(
                "/", PROBE, "/report", succeed("summary", input, "-f", "html").out());
        List<String> asked = new CopyOnWriteArrayList<>();
        HttpServer server = HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
        server.createContext("/", exchange -> {
            asked.add(exchange.getRequestURI().getPath());
            exchange.getResponseHeaders().add("Content-Type", "text/html");
            exchange.sendResponseHeaders(200, 0);
            exchange.getResponseBody()
                    .write(pages.getOrDefault(exchange.getRequestURI().getPath(), "")
                            .getBytes(StandardCharsets.UTF_8));
            exchange.close();
        });
        server.start();
        try {
            List<String> command =
                    new ArrayList<>(List.of(("timeout 120 chromium --headless --disable-gpu --disable-quic"
                                    + " --no-first-run --disable-background-networking"
                                    + " --disable-component-update --disable-sync --dump-dom")
                            .split(" ")));
            command.add("--user-data-dir=" + scratch.resolve("profile"));
            command.add("--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1");
            if (System.getProperty("user.name").equals("root")) {
                command.add("--no-sandbox");
            }
            command.add("http://127.0.0.1:" + server.getAddress().getPort() + "/");
            String dom = Recordings.process("", command.toArray(String[]::new)).out();
            Matcher result = Pattern.compile("<pre>([^<]+)</pre>").matcher(dom);
            assertTrue(result.find(), dom);
            JsonNode facts = new ObjectMapper().readTree(Base64.getDecoder().decode(result.group(1)));
            assertEquals(List.of("/", "/report"), asked);
            Stream.of("fetched", "overflow", "deadLinks")
                    .forEach(fault -> assertEquals(0, facts.get(fault).asInt(), fault));
            return facts;
        } finally {
            server.stop(0);
        }
    }

    @Test
    void thePageShowsTheSummarysFiguresAndZooms() throws IOException {
        JsonNode facts = load(folder("throttle"));
        JsonNode summary = Recordings.json("summary", "throttle");
        assertHas(
                facts.get("text").asText(),
                summary.at("/findings/0/summary").asText(),
                summary.at("/slowest/0/trace_id").asText(),
                "p90 to p99");
        assertEquals(
                List.of(1, true),
                List.of(facts.get("histograms").asInt(), facts.get("timelines").asInt() >= 5));
        assertEquals(
                summary.at("/requests/throttled_ns").asDouble()
                        / summary.at("/requests/total_ns").asDouble(),
                facts.get("throttled").asDouble(),
                0.005);
        assertEquals(
                summary.at("/slowest/0/held_up_by/0/duration_ns").asDouble()
                        / summary.at("/slowest/0/duration_ns").asDouble(),
                items(facts.get("firstRow")).stream()
                        .filter(bar -> bar.get(0).asText().equals("rgb(213, 52, 26)"))
                        .mapToDouble(bar -> bar.get(1).asDouble())
                        .sum(),
                0.02);
        assertTrue(facts.get("before").asDouble() < 0.1);
        assertEquals(1, facts.get("zoomed").asDouble(), 0.005);
        assertEquals(facts.get("before"), facts.get("reset"));
    }

    @Test
    void hostileNamesAreShownAndMakeNoElement() throws IOException {
        JsonNode facts = load(ExportFormatsTest.hostileFile(scratch));
        assertHas(facts.get("text").asText(), "</script><b>", "=cmd()", "\\u001b[2Jwiped", "a\"];b\\&lt;");
        assertEquals(1, facts.get("scripts").asInt());
        items(facts.get("bold"))
                .forEach(bold -> assertTrue(bold.asText().matches("What to do:|[\\d.]+ ms"), bold.asText()));
    }

    @Test
    void manyOperationsWithLongNamesKeepThePageSmall() throws IOException {
        List<Sample> spans = new ArrayList<>();
        for (int i = 0; i < 10_000; i++) {
            String name = i + "\"<".repeat(150);
            int request = i < 4000 ? i / 400 : i;
            boolean root = i >= 4000 || i % 400 == 0;
            long from = i % 400 * 10L;
            spans.add((root
                            ? Sample.of("1", "", "web", name, 0, i < 4000 ? 4000 : 5)
                            : Sample.of("f" + i, "1", "db", name, from, from + 9))
                    .in("a" + request));
        }
        Path file = Files.writeString(scratch.resolve("many.json"), SpanSamples.jaeger(spans));
        assertTrue(succeed("summary", file, "-f", "html").out().length() < 5_000_000);
    }

    @Test
    void thePageOfALargeRecordingIsSmall() {
        assertTrue(Recordings.output("summary", "load", "html").length() < 5_000_000);
    }
}
