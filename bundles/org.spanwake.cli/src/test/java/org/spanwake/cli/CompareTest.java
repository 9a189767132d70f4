package org.spanwake.cli;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;
import static org.spanwake.cli.Recordings.folder;
import static org.spanwake.cli.Recordings.spanwake;
import static org.spanwake.cli.SpanSamples.assertHas;
import static org.spanwake.cli.SpanSamples.succeed;
import static org.spanwake.cli.SpanSamples.table;

import com.fasterxml.jackson.databind.JsonNode;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.spanwake.cli.Recordings.Run;
import org.spanwake.cli.SpanSamples.Sample;

class CompareTest {
    private static final Path FIRST_RELEASE = Path.of("src/test/resources/throttle-summary-0.1.json");

    @TempDir
    Path scratch;

    private static List<String> changed(Path before, Path after) throws IOException {
        return table("compare", before, after).stream()
                .filter(row -> row.get("significant").equals("true"))
                .map(row -> row.get("cause") + (Recordings.number(row, "change_ns") > 0 ? " grew" : " shrank"))
                .toList();
    }

    private Path saved(Path input) throws IOException {
        return Files.writeString(
                Files.createTempFile(scratch, "summary", ""),
                succeed("summary", input, "-f", "json").out());
    }

    /** Requests that spend 1 ms in web and some milliseconds in db. */
    private Path requests(LongStream queries) throws IOException {
        List<Sample> spans = new ArrayList<>();
        queries.forEach(millis -> {
            String trace = "a" + spans.size();
            spans.add(Sample.of("1", "", "web", "GET", 0, millis + 1).in(trace));
            spans.add(Sample.of("2", "1", "db", "query", 0, millis).in(trace));
        });
        return Files.writeString(Files.createTempFile(scratch, "spans", ""), SpanSamples.jaeger(spans));
    }

    @Test
    void aCpuLimitIsNamedByTheKernelsOwnCount() throws IOException {
        assertEquals(
                List.of("latency grew", "cause_throttled grew", "throttled grew"),
                changed(folder("unthrottled"), folder("throttle")));
        assertEquals(
                List.of("latency shrank", "cause_throttled shrank", "throttled shrank"),
                changed(folder("throttle"), folder("unthrottled-again")));
        // These spans never sleep, so all but their CPU time was spent waiting for the limit.
        double kernel = Recordings.truth("throttle").stream()
                .mapToLong(row -> Recordings.number(row, "elapsed_ns") - Recordings.number(row, "thread_cpu_ns"))
                .average()
                .orElseThrow();
        assertEquals(
                kernel,
                Recordings.number(
                        table("compare", folder("unthrottled"), folder("throttle"))
                                .get(1),
                        "change_ns"),
                kernel / 20);
    }

    @ParameterizedTest
    @CsvSource({"unthrottled, unthrottled-again", "mutex, bare", "mutex, container", "container, rotated"})
    void twoRunsOfOneWorkloadDifferInNothing(String first, String second) {
        assertHas(
                succeed("compare", folder(first), folder(second), "--fail-on", "any")
                        .out(),
                "No cause changed");
    }

    @Test
    void savedSummariesCompareAsTheirRecordingsDo() throws IOException {
        assertEquals(
                succeed("compare", folder("unthrottled"), folder("throttle"), "-f", "csv")
                        .out(),
                succeed("compare", saved(folder("unthrottled")), saved(folder("throttle")), "-f", "csv")
                        .out());
    }

    @Test
    void aSummaryOfTheFirstReleaseIsStillRead() throws IOException {
        assertEquals(List.of("latency grew", "throttled grew"), changed(folder("unthrottled"), FIRST_RELEASE));
        assertEquals(List.of(), changed(FIRST_RELEASE, folder("throttle")));
        assertHas(
                spanwake("compare", FIRST_RELEASE, folder("throttle"), "--fail-on", "wait_lock")
                        .err(),
                "failed: ",
                "does not state");
    }

    /**
     * Both variances are 2.5 ms², so the standard error is 1 ms, with 8 degrees of freedom: Student's table has 3.355.
     */
    @Test
    void noiseIsWelchsAtNinetyNinePercent() throws IOException {
        Path before = requests(LongStream.rangeClosed(1, 5));
        assertEquals(
                3.355e6,
                Recordings.number(
                        table("compare", before, requests(LongStream.rangeClosed(4, 8)))
                                .get(0),
                        "noise_ns"),
                5e3);
        assertEquals(List.of(), changed(before, requests(LongStream.rangeClosed(4, 8))));
        assertTrue(changed(before, requests(LongStream.rangeClosed(5, 9))).contains("span:db query grew"));
    }

    @Test
    void aMisspeltSpanCannotPassAGate() throws IOException {
        Path run = requests(LongStream.rangeClosed(1, 5));
        assertEquals(
                0, spanwake("compare", run, run, "--fail-on", "span:db query").status());
        assertEquals(
                1, spanwake("compare", run, run, "--fail-on", "span:db qurey").status());
    }

    @Test
    void aCertainChangeThatIsSmallCountsOnlyIfAskedFor() throws IOException {
        Path before = requests(LongStream.range(0, 9).map(i -> 100));
        Path after = requests(LongStream.range(0, 9).map(i -> 105));
        assertEquals(
                0, spanwake("compare", before, after, "--fail-on", "latency").status());
        assertEquals(
                1,
                spanwake("compare", before, after, "--fail-on", "latency", "--min-change", "2")
                        .status());
    }

    @Test
    void theSampleOfALargeOperationKeepsItsRareStalls() throws IOException {
        Path file = requests(LongStream.range(0, 9000).map(i -> i % 3000 == 7 ? 20_000 : 10 + i % 20));
        JsonNode operation = SpanSamples.tree("summary", file, "-f", "json").at("/operations/0");
        JsonNode query = operation.at("/causes/span:db query");
        assertEquals(
                operation.at("/latency/mean_ns").asDouble() - 1e6,
                query.get("mean_ns").asDouble(),
                2e4);
        assertEquals(
                operation.at("/latency/deviation_ns").asDouble(),
                query.get("deviation_ns").asDouble(),
                2e4);
    }

    /** The p95 is 33 ms before and 294 ms after. */
    @ParameterizedTest
    @CsvSource({
        "--fail-on, throttled, 1",
        "--fail-on, any, 1",
        "--fail-on, 'disk,timer', 0",
        "--fail-on, thrott, 2",
        "--max, compute:p95=250ms, 1",
        "--max, lab compute:p95=0.3s, 0",
        "--max, p95=+500%, 1",
        "--max, p95=+900%, 0",
        "--max, p95=+270ms, 0",
        "--max, computer:p95=1s, 1",
        "--max, p95=20%, 2"
    })
    void gatesSetTheExitStatus(String option, String value, int status) {
        Run run = spanwake("compare", folder("unthrottled"), FIRST_RELEASE, option, value);
        assertEquals(status, run.status(), run.err());
        assertEquals(status == 1, run.err().contains("failed: "), run.err());
    }

    @Test
    void aGateWithNothingToJudgeFails() {
        Run run = spanwake("compare", folder("mutex"), folder("throttle"), "--fail-on", "any");
        assertEquals(1, run.status());
        assertHas(run.out(), "only before", "only after", "Nothing could be compared");
    }

    @Test
    void aDamagedOrNewerSummaryIsRefused() throws IOException {
        String text = Files.readString(FIRST_RELEASE);
        Map<String, String> faults = Map.of(
                "cut off", text.substring(0, 700),
                "format_version 2", text.replace("\"format_version\" : 1", "\"format_version\" : 2"),
                "it has no p95_ns", text.replace("\"p95_ns\"", "\"p96_ns\""));
        for (Map.Entry<String, String> fault : faults.entrySet()) {
            Run run = spanwake("compare", Files.writeString(scratch.resolve("saved"), fault.getValue()), FIRST_RELEASE);
            assertEquals(1, run.status());
            assertHas(run.err(), "saved: ", fault.getKey());
        }
    }
}
