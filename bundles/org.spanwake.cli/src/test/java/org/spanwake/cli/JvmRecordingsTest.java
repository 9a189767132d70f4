package org.spanwake.cli;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertNotEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;
import static org.spanwake.cli.Recordings.nanos;
import static org.spanwake.cli.Recordings.number;

import com.fasterxml.jackson.databind.JsonNode;
import java.io.IOException;
import java.nio.file.Files;
import java.util.List;
import java.util.regex.Pattern;
import org.apache.commons.csv.CSVRecord;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Waits for threads with no span on JDK 25, against the service's own clocks and the JVM's log. */
class JvmRecordingsTest {
    private static List<JsonNode> findings(String name) throws IOException {
        return Recordings.json("summary", "jvm/" + name)
                .get("findings")
                .valueStream()
                .toList();
    }

    @ParameterizedTest
    @CsvSource({
        "monitor, lock-contention, held by the thread cache-refresh",
        "lock, lock-contention, held by the thread cache-refresh",
        "lock-sampled, lock-contention, held by the thread cache-refresh",
        "monitor-unsampled, lock-contention, the thread worker-",
        "lock-unsampled, lock-contention, the thread worker-",
        "lock-alone, thread-wait, for the thread cache-refresh",
        "future, thread-wait, for the thread cache-refresh",
        "future-sampled, thread-wait, for the thread cache-refresh",
        "queue, thread-wait, for the thread token-maker",
        "zgc, gc-pause, collector stalled",
        "shenandoah, gc-pause, collector stalled"
    })
    void theFirstFindingHasTheTimeThatRequestsWereBlocked(String name, String id, String words) throws IOException {
        JsonNode first = findings(name).get(0);
        assertEquals(id, first.get("id").asText());
        assertTrue((first.get("summary").asText() + first.get("explanation")).contains(words), first.toString());
        long blocked = Recordings.truth("jvm/" + name).stream()
                .mapToLong(row -> number(row, "blocked_ns"))
                .sum();
        double share = first.get("time_lost_ns").asDouble() / blocked;
        System.out.printf("%s: %s claims %.2f of the blocked time%n", name, id, share);
        assertEquals(1, share, 0.1);
    }

    @ParameterizedTest
    @ValueSource(strings = {"future", "future-sampled", "queue", "zgc", "shenandoah"})
    void aWaitForAResultOrACollectorIsNoLock(String name) throws IOException {
        List<CSVRecord> path = Recordings.rows("path", "jvm/" + name);
        assertEquals(0, nanos(path, row -> row.get("cause").equals("lock")) / nanos(path, row -> true), 0.01);
    }

    /** The JVM's time for a stall includes the safepoints within it, and the thread's wait for a CPU at its end. */
    @Test
    void stallsTakeTheTimeThatZgcLogged() throws IOException {
        List<CSVRecord> requests = Recordings.truth("jvm/zgc");
        double logged = Pattern.compile("\\[(\\d+)ns] Allocation Stall \\((.*)\\) ([\\d.]+)ms")
                .matcher(Files.readString(Recordings.folder("jvm/zgc").resolve("gc.log")))
                .results()
                .filter(stall -> requests.stream()
                        .anyMatch(request -> includes(request, stall.group(2), Long.parseLong(stall.group(1)))))
                .mapToDouble(stall -> Double.parseDouble(stall.group(3)) * 1e6)
                .sum();
        assertEquals(1, findings("zgc").get(0).get("time_lost_ns").asDouble() / logged, 0.05);
    }

    private static boolean includes(CSVRecord request, String thread, long time) {
        long offset = time - number(request, "start_ns");
        return request.get("thread").equals(thread) && offset >= 0 && offset <= number(request, "elapsed_ns");
    }

    @Test
    void aCollectorThatKeepsUpRaisesNoFinding() throws IOException {
        String log = Files.readString(Recordings.folder("jvm/zgc-healthy").resolve("gc.log"));
        assertTrue(log.contains("Collection (") && !log.contains("Allocation Stall ("));
        for (JsonNode finding : findings("zgc-healthy")) {
            assertEquals("info", finding.get("severity").asText(), finding.toString());
            assertNotEquals("gc-pause", finding.get("id").asText());
        }
    }
}
