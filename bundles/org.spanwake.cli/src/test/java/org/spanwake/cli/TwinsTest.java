package org.spanwake.cli;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertTrue;
import static org.spanwake.cli.Recordings.nanos;
import static org.spanwake.cli.Recordings.spanwake;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.function.Predicate;
import java.util.zip.GZIPOutputStream;
import org.apache.commons.csv.CSVRecord;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Real recordings of trace-cmd, against what their workloads measured and what LTTng recorded at the same time. */
class TwinsTest {
    private static Path folder(String name) {
        return Recordings.folder("tracefs/" + name);
    }

    /** Runs a command on a recording's spans and one of its kernel traces. */
    private static String output(String command, String name, String tracer, String format) {
        Recordings.Run run =
                spanwake(command, folder(name).resolve("ust"), folder(name).resolve(tracer), "-f", format);
        assertEquals(0, run.status(), run.err());
        return run.out();
    }

    private static List<String> findings(String summary) throws IOException {
        return new ObjectMapper().readTree(summary).get("findings").findValuesAsText("id");
    }

    @ParameterizedTest
    @ValueSource(strings = {"twin-mutex", "twin-throttle", "twin-rpc", "stock-rpc", "stock-pod", "xfs"})
    void theCheckerHolds(String name) {
        Recordings.Run run = Recordings.process(
                output("path", name, "tracefs", "csv"),
                "python3",
                Recordings.ROOT.resolve("test-traces/check_truth.py").toString(),
                folder(name).toString());
        assertEquals(0, run.status(), run.out());
    }

    @ParameterizedTest
    @ValueSource(strings = {"twin-mutex", "twin-throttle", "twin-rpc", "xfs"})
    void bothTracersGiveTheSameFindingsAndStates(String name) throws IOException {
        List<String> findings = findings(output("summary", name, "kernel", "json"));
        assertFalse(findings.isEmpty());
        assertEquals(findings, findings(output("summary", name, "tracefs", "json")));
        List<CSVRecord> lttng = Recordings.csv(output("path", name, "kernel", "csv"));
        List<CSVRecord> tracefs = Recordings.csv(output("path", name, "tracefs", "csv"));
        // One tracer stamps each event some microseconds after the other.
        double tolerance = 0.02 * nanos(lttng, row -> true);
        for (String column : List.of("state", "cause", "thread", "wait")) {
            for (String value :
                    lttng.stream().map(row -> row.get(column)).distinct().toList()) {
                Predicate<CSVRecord> has = row -> row.get(column).equals(value);
                assertEquals(nanos(lttng, has), nanos(tracefs, has), tolerance, column + " " + value);
            }
        }
    }

    @Test
    void aFolderWithBothIsReadOnceAndSaysSo() {
        Recordings.Run run = spanwake("path", folder("twin-rpc"), "-f", "csv");
        assertEquals(output("path", "twin-rpc", "kernel", "csv"), run.out());
        assertTrue(
                run.err().contains("trace.dat: " + folder("twin-rpc").resolve("kernel") + " has the same"), run.err());
    }

    @Test
    void anArchiveAndACompressedFileAreReadToo(@TempDir Path temporary) throws IOException {
        String expected = output("spans", "stock-rpc", "tracefs", "csv");
        Path archive = Recordings.ROOT.resolve("test-traces/tracefs/stock-rpc.tar.xz");
        assertEquals(expected, spanwake("spans", archive, "-f", "csv").out());
        Path packed = temporary.resolve("friday");
        try (OutputStream out = new GZIPOutputStream(Files.newOutputStream(packed))) {
            Files.copy(folder("stock-rpc").resolve("tracefs/trace.dat"), out);
        }
        assertEquals(
                expected,
                spanwake("spans", packed, folder("stock-rpc").resolve("ust"), "-f", "csv")
                        .out());
    }

    @Test
    void twoRecordingsInOneCommandKeepTheirOwnKernels() throws IOException {
        Recordings.Run run = spanwake("path", folder("stock-rpc"), folder("stock-pod"), "-f", "csv");
        List<CSVRecord> path = Recordings.csv(run.out());
        assertTrue(nanos(path, row -> row.get("state").equals("unknown")) < 0.01 * nanos(path, row -> true), run.err());
    }

    @Test
    void theAdviceIsForTraceCmd() throws IOException {
        JsonNode check = new ObjectMapper().readTree(output("check", "stock-pod", "tracefs", "json"));
        assertTrue(check.get("fit").asBoolean());
        assertTrue(check.findValuesAsText("lack").contains("no events for the state dump"), check.toString());
        assertTrue(check.toString().contains("trace-cmd record")
                && !check.toString().contains("lttng"));
        Recordings.Run alone = spanwake("summary", folder("stock-pod").resolve("tracefs"));
        assertTrue(alone.err().contains("no user-space trace") && !alone.err().contains("lttng"), alone.err());
    }
}
