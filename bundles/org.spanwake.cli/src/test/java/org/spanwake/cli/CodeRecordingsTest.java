package org.spanwake.cli;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertTrue;

import com.fasterxml.jackson.databind.JsonNode;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.apache.commons.csv.CSVRecord;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The store with the JFR files that the recorder saved. The expected methods are those that its source plants. */
class CodeRecordingsTest {
    private static final String MONITOR = "code-monitor";

    private static JsonNode firstFinding(String recording, String id) throws IOException {
        JsonNode summary = Recordings.json("summary", recording);
        assertFalse(
                summary.path("warnings").toString().contains("JFR"),
                summary.path("warnings").toString());
        assertEquals(id, summary.at("/findings/0/id").asText());
        return summary.at("/findings/0");
    }

    private static void assertMatches(String pattern, String text) {
        assertTrue(Pattern.compile(pattern).matcher(text).find(), text);
    }

    @Test
    void theFirstFindingNamesTheHotMethod() throws IOException {
        JsonNode finding = firstFinding("code-hot", "cpu-bound");
        assertMatches(
                "GET /render computed .*, mostly in Store.checksumCatalogue\\.",
                finding.path("summary").asText());
        assertMatches(
                "checksumCatalogue takes .* not seen in the others",
                finding.path("explanation").asText());
    }

    @Test
    void theFirstFindingNamesTheMonitorAndItsHoldersCode() throws IOException {
        JsonNode finding = firstFinding(MONITOR, "lock-contention");
        assertMatches(
                "for a monitor in Store.rates \\(line \\d+\\), held by GET /rates (mostly )?in Store.holdAcrossCall",
                finding.path("summary").asText());
        assertMatches("class is java.lang.Object", finding.path("explanation").asText());
    }

    /** The service timed its own waits for the monitor. */
    @Test
    void theTimeAtTheMonitorsLineIsWhatTheServiceMeasured() throws IOException {
        Set<String> roots = Recordings.rows("spans", MONITOR).stream()
                .filter(span -> span.get("parent_id").isEmpty())
                .map(span -> span.get("span_id"))
                .collect(Collectors.toSet());
        List<CSVRecord> path = Recordings.rows("path", MONITOR);
        Set<String> traces = path.stream().map(row -> row.get("trace_id")).collect(Collectors.toSet());
        double measured = Recordings.truth(MONITOR).stream()
                .filter(row -> row.get("planted").equals("synchronized") && traces.contains(row.get("trace_id")))
                .mapToLong(row -> Recordings.number(row, "planted_ns"))
                .sum();
        double found = Recordings.nanos(
                path,
                row -> roots.contains(row.get("span_id"))
                        && row.get("frame").startsWith("Store.rates:")
                        && row.get("lock_class").equals("java.lang.Object"));
        assertEquals(1, found / measured, 0.03);
        assertTrue(path.stream().anyMatch(row -> row.get("thread").matches("http-nio-.*-exec-\\d+")));
    }

    @Test
    void wholeStacksAndOtherPackagesCanBeAskedFor() throws IOException {
        Path folder = Recordings.folder(MONITOR);
        String stacks =
                Recordings.spanwake("path", folder, "-f", "csv", "--stacks").out();
        assertMatches(";Store.holdAcrossCall:\\d+;Store.rates:\\d+;", stacks);
        assertMatches(
                "for a monitor\\s+in\\s+Store.rates",
                Recordings.spanwake("summary", folder).out());
        assertMatches(
                "for a monitor\\s+in\\s+ApplicationFilterChain",
                Recordings.spanwake("summary", folder, "--app-package", "org.apache.catalina")
                        .out());
        assertMatches(
                "no stack of the recording has a frame in shop",
                Recordings.spanwake("summary", folder, "--app-package", "shop").err());
    }

    @Test
    void aJavaWithoutTheModuleLacksOnlyTheStacks(@TempDir Path scratch) throws Exception {
        Path out = scratch.resolve("out");
        Process java = new ProcessBuilder(
                        Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                        "--limit-modules=java.se,jdk.unsupported",
                        "-XX:TieredStopAtLevel=1",
                        "-cp",
                        System.getProperty("java.class.path"),
                        Main.class.getName(),
                        "summary",
                        "--no-cache",
                        Recordings.folder(MONITOR).toString())
                .redirectErrorStream(true)
                .redirectOutput(out.toFile())
                .start();
        assertEquals(0, java.waitFor(), Files.readString(out));
        assertMatches("(?s)lacks\\s+the\\s+module\\s+jdk.jfr", Files.readString(out));
        assertMatches("for a lock", Files.readString(out));
    }
}
