package org.spanwake.cli;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertTrue;
import static org.spanwake.cli.Recordings.folder;
import static org.spanwake.cli.Recordings.spanwake;

import com.fasterxml.jackson.databind.JsonNode;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.stream.Stream;
import org.apache.commons.csv.CSVRecord;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class UsageTest {
    @TempDir
    Path scratch;

    private static void assertRefused(Recordings.Run run, int status, Object... mentioned) {
        assertEquals(status, run.status(), run.err());
        assertEquals("", run.out());
        assertFalse(run.err().contains("Exception"), run.err());
        Stream.of(mentioned).forEach(text -> assertTrue(run.err().contains(text.toString()), run.err()));
    }

    private Path copyOfMutex() {
        Recordings.process("", "cp", "-r", folder("mutex").toString(), scratch.toString());
        return scratch.resolve("mutex");
    }

    @ParameterizedTest
    @ValueSource(strings = {"summary", "spans", "path"})
    void eachIncompleteInputIsToldWhatToRecord(String command) {
        assertRefused(
                spanwake(command, scratch.resolve("gone")),
                1,
                scratch.resolve("gone"),
                "no such folder",
                "lttng create");
        assertRefused(spanwake(command, scratch), 1, scratch, "no trace", "lttng create");
        assertRefused(spanwake(command, folder("mutex").resolve("kernel")), 1, "no user-space trace", "jaeger_ust:*");
        assertRefused(spanwake(command, folder("mutex").resolve("ust")), 1, "no kernel trace", "sched_switch");
        assertRefused(
                spanwake(
                        command,
                        folder("mutex").resolve("kernel"),
                        folder("ctf2").resolve("ust")),
                1,
                "different hosts");
        assertRefused(spanwake(command, folder("mutex").resolve("truth.csv")), 1, "no folder");
    }

    @Test
    void wrongUsageExitsWithTwo() {
        assertRefused(spanwake(), 2, "summary");
        assertRefused(spanwake("summary"), 2, "PATH");
        assertRefused(spanwake("summary", folder("mutex"), "--format", "xml"), 2, "xml");
        assertRefused(spanwake("path", folder("mutex"), "--trace", "xyz"), 2, "hex digits");
    }

    @Test
    void oneTraceIsChosenByItsIdInEitherCase() throws IOException {
        String id = Recordings.truth("mutex").get(2).get("trace_id");
        List<CSVRecord> rows =
                Recordings.csv(spanwake("path", folder("mutex"), "-f", "csv", "--trace", id.toUpperCase(Locale.ROOT))
                        .out());
        assertEquals(
                List.of(id),
                rows.stream().map(row -> row.get("trace_id")).distinct().toList());
        assertRefused(spanwake("path", folder("mutex"), "--trace", "abc"), 1, "00000000000000000000000000000abc");
    }

    @Test
    void anArchiveTheHalvesAndAPathGivenTwiceAllGiveTheSame() {
        String expected = Recordings.output("path", "mutex", "json");
        Path mutex = folder("mutex");
        assertEquals(
                expected,
                spanwake("path", "-f", "json", Recordings.ROOT.resolve("test-traces/mutex.tar.xz"))
                        .out());
        assertEquals(
                expected,
                spanwake("path", "-f", "json", mutex.resolve("ust"), mutex.resolve("kernel"))
                        .out());
        assertEquals(
                expected,
                spanwake("path", "-f", "json", mutex, mutex.resolve("kernel")).out());
    }

    @Test
    void twoSessionsOfOneBootStayApart() throws IOException {
        Recordings.Run both = spanwake("spans", "-f", "csv", folder("healthy"), folder("saturated"));
        assertEquals(
                Stream.concat(
                                Recordings.rows("spans", "saturated").stream(),
                                Recordings.rows("spans", "healthy").stream())
                        .map(CSVRecord::toList)
                        .toList(),
                Recordings.csv(both.out()).stream().map(CSVRecord::toList).toList());
    }

    @Test
    void jsonHasTheRowsOfCsv() throws IOException {
        List<CSVRecord> rows = Recordings.rows("spans", "rpc");
        JsonNode objects = Recordings.json("spans", "rpc");
        assertEquals(rows.size(), objects.size());
        for (int i = 0; i < rows.size(); i++) {
            JsonNode object = objects.get(i);
            rows.get(i)
                    .toMap()
                    .forEach((column, value) ->
                            assertEquals(value, object.get(column).asText("")));
        }
    }

    @Test
    void outputGoesToAFileButNeverOverAnInput() throws IOException {
        Path file = scratch.resolve("out.csv");
        assertEquals(new Recordings.Run(0, "", ""), spanwake("summary", folder("mutex"), "-f", "csv", "-o", file));
        assertEquals(Recordings.output("summary", "mutex", "csv"), Files.readString(file));
        assertRefused(spanwake("summary", folder("mutex"), "-o", scratch.resolve("no/such.csv")), 1, "does not exist");
        assertRefused(
                spanwake("summary", copyOfMutex(), "-o", scratch.resolve("mutex/kernel/metadata")), 1, "never changed");
        Path archive = Files.copy(Recordings.ROOT.resolve("test-traces/mutex.tar.xz"), scratch.resolve("m.tar.xz"));
        assertRefused(spanwake("summary", archive, "-o", archive), 1, "never changed");
    }

    @Test
    void damageIsNamedAndWhatIsSoundIsAnalysed() throws IOException {
        Path stream = copyOfMutex().resolve("kernel/kernel_0");
        Files.write(stream, Arrays.copyOf(Files.readAllBytes(stream), 100_000));
        Recordings.Run run = spanwake("spans", scratch, "-f", "csv");
        assertTrue(
                run.status() == 0 && run.err().contains(stream + ", packet at byte 0: the file ends inside it"),
                run.err());
        for (CSVRecord span : Recordings.csv(run.out())) {
            assertTrue(span.get("quality").contains("lost_events"), span.toString());
        }
        Files.writeString(scratch.resolve("mutex/kernel/metadata"), "nonsense");
        assertRefused(spanwake("spans", scratch), 1, scratch.resolve("mutex/kernel/metadata"), "Copy the trace again");
        assertRefused(
                spanwake("spans", Files.writeString(scratch.resolve("x.tar.xz"), "nonsense")),
                1,
                "x.tar.xz",
                "cannot be unpacked");
    }

    @ParameterizedTest
    @CsvSource({
        "mutex, ., 0, Fit: 15 spans",
        "bare, ., 0, lttng add-context -u -t vpid -t vtid",
        "snapshot, ., 1, lttng regenerate statedump",
        "lossy, ., 1, lttng enable-channel -k kernel --subbuf-size",
        "mutex, kernel, 1, jaeger_ust:*",
        "mutex, ust, 1, sched_switch"
    })
    void checkSaysWhetherARecordingIsFitAndWhatMendsIt(String name, String part, int status, String text) {
        Recordings.Run run = spanwake("check", folder(name).resolve(part));
        assertEquals(status, run.status());
        assertTrue(run.out().contains(text), run.out());
    }
}
