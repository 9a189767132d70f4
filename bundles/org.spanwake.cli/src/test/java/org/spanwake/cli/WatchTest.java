package org.spanwake.cli;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertTrue;
import static org.spanwake.cli.Recordings.folder;
import static org.spanwake.cli.Recordings.spanwake;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import java.util.stream.StreamSupport;
import org.apache.commons.io.FileUtils;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.spanwake.cli.Recordings.Run;

/** {@code spanwake watch --follow}, on the chunks that a real relay daemon wrote. */
class WatchTest {
    @TempDir
    Path scratch;

    private static Run watch(Path folder, Object... options) {
        Object[] fixed = {"watch", "--follow", folder, "--duration", "1ns", "--no-metrics", "--nice", 0};
        return spanwake(Stream.concat(Stream.of(fixed), Stream.of(options)).toArray());
    }

    private static List<JsonNode> windows(Run run) throws IOException {
        assertEquals(0, run.status(), run.err());
        List<JsonNode> windows = new ArrayList<>();
        for (String line : run.out().lines().toList()) {
            windows.add(new ObjectMapper().readTree(line));
        }
        return windows;
    }

    private static long sum(List<JsonNode> windows, String pointer) {
        return windows.stream().mapToLong(window -> window.at(pointer).asLong()).sum();
    }

    private static List<Path> entries(Path folder, String prefix) throws IOException {
        try (Stream<Path> below = Files.walk(folder)) {
            return below.filter(entry -> entry.getFileName().toString().startsWith(prefix))
                    .sorted()
                    .toList();
        }
    }

    /** The chunks in a copy of the recording, in order. */
    private List<Path> copiedChunks() throws IOException {
        FileUtils.copyDirectory(
                folder("relayed").toFile(), scratch.resolve("relayed").toFile());
        return entries(scratch.resolve("relayed"), "2026");
    }

    private static long truthThatEnds(long from, long to) throws IOException {
        return Recordings.truth("relayed").stream()
                .mapToLong(row -> Recordings.number(row, "start_unix_ns") + Recordings.number(row, "elapsed_ns"))
                .filter(end -> from <= end && end < to)
                .count();
    }

    @Test
    void theWindowsCountEachRequestOnceAndAddUpToOneAnalysis() throws IOException {
        List<JsonNode> windows = windows(watch(folder("relayed"), "--no-skip"));
        assertEquals(Recordings.truth("relayed").size(), sum(windows, "/requests/count"));
        JsonNode whole = Recordings.json("summary", "relayed").get("requests");
        whole.fieldNames()
                .forEachRemaining(name -> assertEquals(
                        whole.get(name).asLong(),
                        sum(windows, "/requests/" + name),
                        0.01 * whole.get(name).asLong(),
                        name));
        for (int i = 1; i < windows.size(); i++) {
            JsonNode window = windows.get(i);
            assertEquals(windows.get(i - 1).get("end_ns"), window.get("start_ns"));
            // The workload's clock is read some microseconds from each event.
            assertEquals(
                    truthThatEnds(
                            window.get("start_ns").asLong(),
                            window.get("end_ns").asLong()),
                    window.at("/requests/count").asLong(),
                    1);
            assertEquals("[]", window.get("warnings").toString());
        }
    }

    private static int windowAt(List<JsonNode> windows, String file) throws IOException {
        long time =
                Long.parseLong(Files.readString(folder("relayed").resolve(file)).strip());
        return (int) windows.stream()
                .filter(window -> window.get("end_ns").asLong() <= time)
                .count();
    }

    @Test
    void aLimitAppearsWithinTwoWindowsIsNewOnceAndGoesWhenItIsLifted() throws IOException {
        List<JsonNode> windows = windows(watch(folder("relayed"), "--no-skip"));
        int limited = windowAt(windows, "limited-at");
        int lifted = windowAt(windows, "lifted-at");
        for (int i = 0; i < windows.size(); i++) {
            boolean warns = StreamSupport.stream(windows.get(i).get("findings").spliterator(), false)
                    .anyMatch(finding -> finding.get("id").asText().equals("cpu-throttling")
                            && !finding.get("severity").asText().equals("info"));
            assertFalse(warns && (i < limited || i > lifted + 1), "window " + i);
            assertFalse(!warns && i > limited && i < lifted, "window " + i);
        }
        assertEquals(
                1,
                windows.stream()
                        .filter(window -> window.get("new_findings").toString().contains("cpu-throttling"))
                        .count());
    }

    @Test
    void itBeginsWithTheNewestChunksAndChangesNothing() throws IOException {
        copiedChunks();
        List<Path> before = entries(scratch, "");
        List<JsonNode> windows = windows(watch(scratch));
        assertEquals(List.of(2, 0L), List.of(windows.size(), sum(windows, "/skipped_windows")));
        assertEquals(before, entries(scratch, ""));
    }

    @Test
    void aMissingOrDamagedChunkIsSkippedAndSaidToBe() throws IOException {
        List<Path> chunks = copiedChunks();
        FileUtils.deleteDirectory(chunks.get(4).toFile());
        for (Path metadata : entries(chunks.get(8), "metadata")) {
            Files.writeString(metadata, "junk");
        }
        Run run = watch(scratch, "--no-skip");
        List<JsonNode> windows = windows(run);
        assertEquals(List.of(2L, chunks.size() - 2), List.of(sum(windows, "/skipped_windows"), windows.size()));
        assertEquals(
                chunks.size(), windows.get(windows.size() - 1).get("window").asInt());
        assertEquals(
                2,
                run.err()
                        .lines()
                        .filter(line -> line.contains("1 window skipped"))
                        .count(),
                run.err());
        assertTrue(run.err().contains(chunks.get(8).getFileName().toString()), run.err());
    }

    @Test
    void onlyWindowsThatStandOutAreKeptAndEachIsARecording() throws IOException {
        List<JsonNode> windows = windows(watch(folder("relayed"), "--no-skip", "-o", scratch, "--slow", "500ms"));
        assertEquals(
                Recordings.truth("relayed").stream()
                        .filter(row -> Recordings.number(row, "elapsed_ns") > 500_000_000)
                        .count(),
                sum(windows, "/slow_count"));
        List<Path> kept = new ArrayList<>();
        for (JsonNode window : windows) {
            assertEquals(
                    window.get("slow_count").asInt()
                                    + window.get("new_findings").size()
                            == 0,
                    window.get("kept").isNull());
            for (JsonNode slow : window.get("slowest")) {
                Run run = spanwake(
                        "summary",
                        window.get("kept").asText(),
                        "--trace",
                        slow.get("trace_id").asText(),
                        "-f",
                        "json");
                assertEquals(
                        slow.at("/held_up_by/0/duration_ns"),
                        new ObjectMapper().readTree(run.out()).at("/slowest/0/held_up_by/0/duration_ns"));
            }
            kept.addAll(
                    window.get("kept").isNull()
                            ? List.of()
                            : List.of(Path.of(window.get("kept").asText())));
        }
        assertTrue(kept.size() > 2 && kept.size() < windows.size() / 2, kept.toString());
        assertEquals(kept, entries(scratch, "window-"));
    }

    @Test
    void theBudgetCoversAnEarlierRunAndNothingOfTheUsersIsDeleted() throws IOException {
        Path foreign = Files.writeString(
                Files.createDirectories(scratch.resolve("window-20000101T000000Z-1"))
                        .resolve("mine"),
                "");
        Path earlier = Path.of(windows(watch(folder("relayed"), "-o", scratch, "--slow", "1ns"))
                .get(0)
                .get("kept")
                .asText());
        Path notes = Files.writeString(earlier.resolve("notes.txt"), "");
        List<JsonNode> windows =
                windows(watch(folder("relayed"), "--no-skip", "-o", scratch, "--slow", "500ms", "--max-disk", "3M"));
        assertEquals(List.of(earlier, notes), entries(earlier, ""));
        assertTrue(Files.exists(foreign));
        List<Boolean> stillThere = windows.stream()
                .filter(window -> !window.get("kept").isNull())
                .map(window -> Files.exists(Path.of(window.get("kept").asText())))
                .toList();
        assertEquals(List.of(false, true), stillThere.stream().distinct().toList());
        assertTrue(FileUtils.sizeOfDirectory(scratch.toFile()) <= 3 << 20);
        assertTrue(watch(folder("relayed"), "-o", scratch, "--slow", "1ns", "--max-disk", "1k")
                .err()
                .contains("is not kept: it takes"));
    }

    @Test
    void anAbsentServerCostsOnlyItsOwnData() throws IOException {
        int port;
        try (ServerSocket free = new ServerSocket(0, 0, InetAddress.getLoopbackAddress())) {
            port = free.getLocalPort();
        }
        Run run = watch(folder("relayed"), "--no-skip", "--slow", "500ms", "--to", "http://127.0.0.1:" + port);
        assertEquals(Recordings.truth("relayed").size(), sum(windows(run), "/requests/count"));
        assertTrue(
                run.err().matches("(?s).*window \\d+ was not sent in full: .*no connection could be made.*"),
                run.err());
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            value = {
                "2 | --follow . --pid 1 | --pid needs a recording of its own",
                "2 | --follow . --window 5s | each chunk is a window",
                "2 | --follow . true | records nothing",
                "2 | --follow . -o kept | inside the folder of --follow",
                "2 | --window 10ms | at least 1s",
                "2 | --max-disk 1G | needs --output",
                "2 | --nice 20 | from 0 to 19",
                "2 | --metrics 70000 | is no address",
                "2 | --to http://127.0.0.1:1 -f bulk | needs --profile syscalls",
                "2 | --follow . --to http://127.0.0.1:1 --index calls | needs --format bulk",
                "2 | --follow . --to nonsense | --to",
                "1 | --follow nowhere | no such folder"
            })
    void wrongUsageIsNamed(int status, String options, String message) {
        Run run = spanwake((Object[]) ("watch " + options).split(" "));
        assertEquals(status, run.status(), run.err());
        assertTrue(run.err().contains(message), run.err());
    }

    @Test
    void aPortThatIsTakenIsNamed() throws IOException {
        try (ServerSocket taken = new ServerSocket(0, 0, InetAddress.getByName("127.0.0.1"))) {
            Run run = spanwake("watch", "--follow", scratch, "--metrics", taken.getLocalPort());
            assertEquals(1, run.status());
            assertTrue(
                    run.err().contains("127.0.0.1:" + taken.getLocalPort())
                            && run.err().contains("--no-metrics"),
                    run.err());
        }
    }
}
