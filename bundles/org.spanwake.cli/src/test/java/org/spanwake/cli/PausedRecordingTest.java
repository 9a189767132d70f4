package org.spanwake.cli;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertTrue;
import static org.spanwake.cli.Recordings.folder;
import static org.spanwake.cli.Recordings.number;
import static org.spanwake.cli.Recordings.spanwake;

import com.fasterxml.jackson.databind.JsonNode;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import org.apache.commons.csv.CSVRecord;
import org.apache.commons.io.file.PathUtils;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Real snapshots that reach back over the flight recorder's pauses. Their service never runs or sleeps for long. */
class PausedRecordingTest {
    /** The service's longest step is a sleep of 40 ms, and an emulated CPU may stall. A pause takes over a second. */
    private static final long LONGEST_STEP = 150_000_000;

    private static Path snapshot(int number) throws IOException {
        try (Stream<Path> entries = Files.list(folder("paused"))) {
            return entries.filter(Files::isDirectory).sorted().toList().get(number);
        }
    }

    private static List<CSVRecord> path(Path recording) throws IOException {
        return Recordings.csv(spanwake("path", recording, "-f", "csv").out());
    }

    private static List<CSVRecord> longKnownSteps(List<CSVRecord> path) {
        return path.stream()
                .filter(row -> number(row, "duration_ns") > LONGEST_STEP
                        && !row.get("state").equals("unknown"))
                .toList();
    }

    @Test
    void aPauseIsUnknownInAllSnapshotsTogetherAndInALaterOneAlone() throws IOException {
        for (Path recording : List.of(folder("paused"), snapshot(1), snapshot(2))) {
            List<CSVRecord> path = path(recording);
            assertEquals(List.of(), longKnownSteps(path));
            assertTrue(path.stream()
                    .anyMatch(row -> number(row, "duration_ns") > 1_000_000_000
                            && row.get("detail").equals("events were lost")
                            && row.get("quality").equals("lost_events")));
        }
    }

    @Test
    void requestsBetweenThePausesAreExplained() throws IOException {
        List<CSVRecord> whole = Recordings.rows("spans", "paused").stream()
                .filter(span -> span.get("operation").equals("item")
                        && span.get("quality").isEmpty())
                .toList();
        assertTrue(whole.size() > 150);
        whole.forEach(span -> assertEquals(40e6, number(span, "timer_ns"), 10e6, span.toString()));
    }

    @Test
    void pausesAreCountedButLargerBuffersAreNotAdvised() throws IOException {
        JsonNode summary = Recordings.json("summary", "paused");
        assertEquals(2, summary.at("/counters/recorder_pauses").asInt());
        assertFalse(summary.get("findings").toString().contains("lost-events"));
    }

    @Test
    void withoutItsListAPauseWouldBeTakenForALongStep(@TempDir Path copy) throws IOException {
        PathUtils.copyDirectory(snapshot(1), copy);
        Files.delete(copy.resolve("kernel/spanwake/pauses.csv"));
        Files.delete(copy.resolve("ust/uid/0/64-bit/spanwake/pauses.csv"));
        assertFalse(longKnownSteps(path(copy)).isEmpty());
    }

    @ParameterizedTest
    @ValueSource(strings = {"", "from,to\n", "from_monotonic_ns,to_monotonic_ns\n107875105636,1099"})
    void aDamagedListIsRefused(String content, @TempDir Path copy) throws IOException {
        PathUtils.copyDirectory(snapshot(1), copy);
        Path file = Files.writeString(copy.resolve("kernel/spanwake/pauses.csv"), content);
        Recordings.Run run = spanwake("summary", copy);
        assertEquals(1, run.status());
        assertTrue(run.err().contains(file + ": line "), run.err());
    }
}
