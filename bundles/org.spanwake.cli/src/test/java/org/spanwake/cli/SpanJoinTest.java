package org.spanwake.cli;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.spanwake.cli.Recordings.folder;
import static org.spanwake.cli.Recordings.nanos;
import static org.spanwake.cli.Recordings.number;
import static org.spanwake.cli.SpanSamples.assertHas;
import static org.spanwake.cli.SpanSamples.columns;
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
import java.util.TreeMap;
import java.util.stream.IntStream;
import org.apache.commons.csv.CSVRecord;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import org.spanwake.cli.SpanSamples.Sample;

/** Span files with recordings, and the paths that are inferred where there is none. */
class SpanJoinTest {
    @TempDir
    Path scratch;

    private Path file(List<Sample> spans) throws IOException {
        return Files.writeString(Files.createTempFile(scratch, "spans", ".json"), SpanSamples.jaeger(spans));
    }

    /** The path of span 1, as milliseconds and the span whose own time they are. */
    private List<String> path(Sample... spans) throws IOException {
        List<CSVRecord> rows = table("path", file(List.of(spans)));
        rows.forEach(row -> assertEquals("unknown inferred", row.get("state") + " " + row.get("quality")));
        return rows.stream()
                .filter(row -> row.get("span_id").matches("0*1"))
                .map(row -> number(row, "duration_ns") / 1_000_000 + " in " + Long.parseLong(row.get("owner_span_id")))
                .toList();
    }

    @Test
    void ofParallelChildrenTheLastToEndIsWaitedFor() throws IOException {
        assertEquals(
                List.of("10 in 1", "20 in 2", "5 in 1", "5 in 4", "30 in 5", "20 in 4", "10 in 1"),
                path(
                        Sample.of("1", "", "web", "GET", 0, 100),
                        Sample.of("2", "1", "auth", "check", 10, 30),
                        Sample.of("3", "1", "db", "quick", 32, 50),
                        Sample.of("4", "1", "db", "slow", 35, 90),
                        Sample.of("5", "4", "disk", "read", 40, 70)));
    }

    @Test
    void aChildIsCutToItsParentAndAConsumerOfItsMessageIsNotWaitedFor() throws IOException {
        assertEquals(
                List.of("80 in 1", "20 in 3"),
                path(
                        Sample.of("1", "", "web", "GET", 0, 100).tagged("span.kind", "producer"),
                        Sample.of("2", "1", "mail", "send", 10, 60).tagged("span.kind", "consumer"),
                        Sample.of("3", "1", "db", "late", 80, 150)));
    }

    @ParameterizedTest
    @ValueSource(longs = {-500, 500})
    void aServerOnASkewedClockIsPutInTheMiddleOfItsClient(long skew) throws IOException {
        assertEquals(
                List.of("20 in 1", "10 in 2", "30 in 3", "20 in 2", "20 in 1"),
                path(
                        Sample.of("1", "", "web", "call", 0, 100).tagged("span.kind", "client"),
                        Sample.of("2", "1", "db", "serve", skew, skew + 60).tagged("span.kind", "server"),
                        Sample.of("3", "2", "db", "scan", skew + 10, skew + 40)));
    }

    @Test
    void aSummaryOfSpansAloneNamesTheSlowSpan() throws IOException {
        Path file = file(List.of(Sample.of("1", "", "web", "GET", 0, 100), Sample.of("2", "1", "db", "query", 10, 90)));
        assertHas(succeed("summary", file).out(), "in db query 80%, in web GET 20%", "inferred");
        JsonNode summary = tree("summary", file, "-f", "json");
        assertEquals(0, summary.at("/requests/running_ns").asLong(-1));
        assertEquals(List.of("slow-span"), summary.get("findings").findValuesAsText("id"));
        assertEquals(80_000_000, summary.at("/findings/0/time_lost_ns").asLong());
    }

    @Test
    void aChainOfAnyDepthHasAPath() throws IOException {
        int depth = 20_000;
        Path file = file(IntStream.rangeClosed(1, depth)
                .mapToObj(i ->
                        Sample.of(Integer.toHexString(i), Integer.toHexString(i - 1), "s", "op", i, 2L * depth + 1 - i))
                .toList());
        assertEquals(
                (2L * depth - 1) * 1_000_000,
                tree("summary", file, "-f", "json").at("/requests/unknown_ns").asLong());
    }

    /** These files state the time that their own project's algorithm gives each span. */
    @ParameterizedTest
    @CsvSource({"5, /testing/0", "15, /testing/opTimeExclusive", "18, /testing/opTimeExclusive"})
    void inferredPathsAgreeWithCrisp(String name, String expected) throws IOException {
        Path file = SpanSamples.publicSample("jaeger/crisp-" + name + ".json");
        Map<String, Long> theirs = new TreeMap<>();
        new ObjectMapper()
                .readTree(file.toFile())
                .at(expected)
                .properties()
                .forEach(entry -> theirs.put(
                        "span:" + entry.getKey().replaceAll("[\\[\\]]", ""),
                        entry.getValue().asLong() * 1000));
        Map<String, Long> ours = new TreeMap<>();
        tree("summary", file, "-f", "json")
                .at("/operations/0/causes")
                .properties()
                .forEach(entry ->
                        ours.put(entry.getKey(), entry.getValue().get("mean_ns").asLong()));
        ours.keySet().removeAll(List.of("unknown", "cause_unknown"));
        assertEquals(theirs, ours);
    }

    @Test
    void aFileNamesRecordedSpansAndLeavesTheirTimesAndStates() throws IOException {
        Path file = file(SpanSamples.ofTruth("shop").stream()
                .map(span -> span.tagged("error", "sold out"))
                .toList());
        List<CSVRecord> joined = table("spans", folder("shop"), file);
        String[] measured = {"span_id", "parent_id", "start_ns", "duration_ns", "running_ns", "wait_lock_ns", "quality"
        };
        assertEquals(columns(table("spans", folder("shop")), measured), columns(joined, measured));
        assertEquals(
                columns(Recordings.truth("shop"), "span_id", "service", "operation"),
                columns(joined, "span_id", "service", "operation"));
        assertEquals(
                "sold out",
                tree("export", folder("shop"), file, "-f", "zipkin")
                        .at("/0/tags/error")
                        .asText());
    }

    @Test
    void eachSpanThatDoesNotJoinHasItsReason() throws IOException {
        List<Sample> spans = new ArrayList<>(SpanSamples.ofTruth("rpc"));
        int recorded = spans.size();
        Sample dropped = spans.remove(0);
        spans.add(new Sample(dropped.trace(), "7", dropped.id(), "remote", "work", dropped.start() + 1000, 1000, ""));
        spans.add(Sample.of("8", "", "web", "years ago", 0, 10));
        Recordings.Run run = succeed("summary", folder("rpc"), file(spans), "-f", "json");
        assertHas(
                run.err(),
                (recorded - 1) + " joined sync events; 1 have none",
                "spans_without_sync_events = 1:",
                "spans_outside_recording = 1:",
                "spans_not_in_files = 1:");
        assertEquals(
                recorded + 1,
                new ObjectMapper().readTree(run.out()).get("spans").asInt());
    }

    /** The gateway's clock is an hour behind, and it knows only the lower half of trace ids. */
    @Test
    void anUntracedCallerTakesTheKernelPathsOfItsRecordedCallees() throws IOException {
        List<Sample> spans = new ArrayList<>();
        for (Sample span : SpanSamples.ofTruth("throttle")) {
            String trace = span.trace().substring(16);
            spans.add(new Sample(trace, span.id(), "1", "lab", "compute", span.start(), span.duration(), "")
                    .tagged("span.kind", "server"));
            spans.add(new Sample(
                            trace,
                            "1",
                            "",
                            "gateway",
                            "call",
                            span.start() - 3_600_000_000L,
                            span.duration() + 40_000,
                            "")
                    .tagged("span.kind", "client"));
        }
        JsonNode alone = tree("summary", folder("throttle"), "-f", "json");
        JsonNode joined = tree("summary", folder("throttle"), file(spans), "-f", "json");
        assertEquals("gateway", joined.at("/operations/0/service").asText());
        assertEquals(alone.at("/requests/count"), joined.at("/requests/count"));
        assertEquals(alone.at("/requests/throttled_ns"), joined.at("/requests/throttled_ns"));
        assertEquals(30 * 40e6, joined.at("/requests/unknown_ns").asLong(), 30 * 1e6);
        assertEquals("cpu-throttling", joined.at("/findings/0/id").asText());
    }

    @Test
    void theRecordedEndOfASharedIdIsToldByItsDuration() throws IOException {
        Sample span = SpanSamples.ofTruth("throttle").get(1);
        String form = "{\"traceId\":\"%s\",\"id\":\"%s\",\"name\":\"%s\","
                + "\"kind\":\"%3$s\",\"timestamp\":%d,\"duration\":%d}\n";
        Path file = Files.writeString(
                scratch.resolve("zipkin"),
                String.format(form, span.trace(), span.id(), "CLIENT", span.start() - 9000, span.duration() + 18_000)
                        + String.format(form, span.trace(), span.id(), "SERVER", span.start(), span.duration()));
        List<CSVRecord> rows = table("spans", folder("throttle"), file, "--trace", span.trace());
        assertEquals(List.of("CLIENT inferred", "SERVER "), columns(rows, "operation", "quality"));
        assertEquals(
                List.of(span.id(), rows.get(0).get("span_id")),
                List.of(rows.get(1).get("span_id"), rows.get(1).get("parent_id")));
    }

    @Test
    void blkKinSpansLastFromTheirFirstAnnotationToTheirLast() throws IOException {
        List<CSVRecord> spans = Recordings.rows("spans", "blkin");
        String[] names = {"trace_id", "span_id", "service", "operation"};
        assertEquals(columns(Recordings.truth("blkin"), names), columns(spans, names));
        for (CSVRecord truth : Recordings.truth("blkin")) {
            CSVRecord span = spans.stream()
                    .filter(row -> row.get("span_id").equals(truth.get("span_id")))
                    .findFirst()
                    .orElseThrow();
            // The workload reads its clock after each annotation, and the first is slow under emulation.
            assertEquals(number(truth, "elapsed_ns"), number(span, "duration_ns"), 3e6, truth.toString());
            assertEquals(number(truth, "planted_ns"), number(span, "timer_ns"), 2e6, truth.toString());
            assertEquals(truth.get("operation").equals("replica op") ? "no_thread" : "", span.get("quality"));
        }
        assertHas(
                succeed("export", folder("blkin"), "-f", "zipkin").out(),
                "tid=7",
                "entity type=client",
                "osd op reply");
    }

    @Test
    void blkKinNeedsNoKernelTrace() throws IOException {
        List<CSVRecord> spans = table("spans", folder("blkin").resolve("ust"));
        assertEquals(Recordings.truth("blkin").size(), spans.size());
        assertEquals(
                nanos(spans, row -> true),
                nanos(
                        table("path", folder("blkin").resolve("ust")),
                        row -> row.get("detail").contains("inferred")));
    }
}
