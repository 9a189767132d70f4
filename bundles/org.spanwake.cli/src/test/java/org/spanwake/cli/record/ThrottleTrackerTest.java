package org.spanwake.cli.record;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Map;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** On lines as tracefs prints them. Group 7 is /svc, and times are in milliseconds. */
class ThrottleTrackerTest {
    private final ThrottleTracker tracker = new ThrottleTracker();

    @TempDir
    Path folder;

    private static String line(String thread, int ms, String rest) {
        return "%16s-312     [001] d..2. %5d.%03d000: %s".formatted(thread, ms / 1000, ms % 1000, rest);
    }

    private void event(int ms, String kind, int group, int cpu) {
        String fields = "(tg_%s_down+0x0/0x90) group=%d queue=%d".formatted(kind, group, cpu);
        tracker.add(line(" 9.000000: x", ms, "spanwake_1a2b_" + kind + ": " + fields));
    }

    private void mark(int ms, boolean noneMissed) {
        tracker.mark(line("spanwake", ms, "tracing_mark_write: spanwake-poll"), noneMissed);
    }

    private String rows() throws IOException {
        tracker.write(folder, Map.of(7L, "/svc"));
        String text = Files.readString(folder.resolve("throttles.csv"));
        assertEquals(
                "version,cgroup,cpu,start_ns,end_ns", text.lines().findFirst().orElseThrow());
        return text.substring(text.indexOf('\n') + 1)
                .replaceAll("000000\\b", "")
                .replace("\"\"", "");
    }

    @Test
    void aQueueIsThrottledWhileAnyLimitAboveItIs() throws IOException {
        mark(1000, true);
        event(1010, "unthrottle", 7, 3);
        event(1020, "throttle", 7, 0);
        event(1030, "throttle", 7, 0);
        event(1035, "throttle", 8, 0);
        event(1040, "unthrottle", 7, 0);
        event(1050, "unthrottle", 7, 0);
        event(1990, "throttle", 7, 1);
        mark(2000, true);
        event(2010, "unthrottle", 7, 1);
        mark(3000, true);
        assertEquals("""
                1,/svc,3,1000,1010
                1,/svc,0,1020,1050
                1,/svc,1,1990,2000
                1,,,1000,2000
                1,/svc,1,2000,2010
                1,,,2000,3000
                """, rows());
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void aTimeWithLostOrMissedEventsIsNotMeasured(boolean lost) throws IOException {
        mark(1000, true);
        event(1020, "throttle", 7, 0);
        if (lost) {
            tracker.add("CPU:0 [LOST 12 EVENTS]");
        }
        mark(2000, lost);
        mark(3000, true);
        assertEquals("1,,,2000,3000\n", rows());
    }

    @Test
    void aFlightRecorderKeepsRecentTimesAndThoseAlreadyWritten() throws IOException {
        mark(1000, true);
        mark(2000, true);
        rows();
        IntStream.of(3000, 4000, 5000).forEach(ms -> mark(ms, true));
        tracker.keepLast(Duration.ofMillis(500));
        assertEquals("1,,,1000,2000\n1,,,4000,5000\n", rows());
    }

    @Test
    void withNoProbesThereIsNoFile() throws IOException {
        tracker.write(folder, Map.of());
        assertFalse(Files.exists(folder.resolve("throttles.csv")));
    }
}
