package org.spanwake.cli;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.spanwake.engine.internal.path.Cause;

/**
 * The recordings were made under emulation, where everything takes 10 to 50 times as long as on hardware. A copy whose
 * clock is declared twenty times as fast shows whether a threshold in nanoseconds decides the answer.
 */
class FastClockTest {
    private static final String FREQUENCY = "freq = 1000000000; /*";

    @TempDir
    Path scratch;

    private Path speedUp(Path recording) throws IOException {
        assertEquals(
                0,
                Recordings.process("", "cp", "-r", recording.toString(), scratch.toString())
                        .status());
        try (Stream<Path> files = Files.walk(scratch)) {
            for (Path metadata : files.filter(file -> file.endsWith("metadata")).toList()) {
                String text = Files.readString(metadata, StandardCharsets.ISO_8859_1);
                assertTrue(text.contains(FREQUENCY), metadata.toString());
                // The length stays the same, because the metadata is in packets.
                Files.writeString(
                        metadata, text.replace(FREQUENCY, "freq = 20000000000;/*"), StandardCharsets.ISO_8859_1);
            }
        }
        speedUpColumns(scratch.resolve(recording.getFileName()).resolve("cgroups.csv"));
        speedUpColumns(scratch.resolve(recording.getFileName()).resolve("throttles.csv"));
        return scratch;
    }

    private static void speedUpColumns(Path file) throws IOException {
        if (!Files.exists(file)) {
            return;
        }
        List<String> lines = new ArrayList<>(Files.readAllLines(file));
        String[] names = lines.get(0).split(",");
        for (int line = 1; line < lines.size(); line++) {
            String[] cells = lines.get(line).split(",", -1);
            for (int i = 0; i < cells.length; i++) {
                boolean isTime = names[i].matches(".*_[nu]s") && !cells[i].isEmpty();
                cells[i] = isTime ? Long.toString(Long.parseLong(cells[i]) / 20) : cells[i];
            }
            lines.set(line, String.join(",", cells));
        }
        Files.write(file, lines);
    }

    private static JsonNode summary(Path recording) throws IOException {
        return new ObjectMapper()
                .readTree(
                        Recordings.spanwake("summary", recording, "-f", "json").out());
    }

    private static List<String> warnings(JsonNode summary) {
        return summary.get("findings")
                .valueStream()
                .filter(finding -> !finding.get("severity").asText().equals("info"))
                .map(finding -> finding.get("id").asText())
                .toList();
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "mutex",
                "shop",
                "pool",
                "disk",
                "rpc",
                "two-hosts",
                "neighbour",
                "throttle",
                "lifted",
                "halfbusy",
                "busy",
                "pauses",
                "saturated",
                "healthy",
                "hops",
                "cassandra",
                "profiled",
                "two-limits",
                "containers",
                "jvm/future",
                "jvm/lock",
                "jvm/monitor-unsampled",
                "jvm/queue",
                "jvm/shenandoah",
                "jvm/zgc",
                "incidents/market-event-loop",
                "incidents/market-gc",
                "incidents/market-grpc",
                "incidents/market-healthy",
                "incidents/market-hot",
                "incidents/market-lock",
                "incidents/market-loss",
                "incidents/market-pool",
                "incidents/market-redis",
                "incidents/market-row-lock",
                "incidents/market-slow-sql",
                "incidents/market-throttled",
                "incidents/market-workers",
                "incidents/store-fan-out-alone",
                "incidents/store-fan-out",
                "incidents/store-gc",
                "incidents/store-healthy-busy",
                "incidents/store-healthy",
                "incidents/store-hot",
                "incidents/store-logging",
                "incidents/store-loss",
                "incidents/store-major-faults",
                "incidents/store-memory",
                "incidents/store-monitor",
                "incidents/store-neighbour",
                "incidents/store-pool",
                "incidents/store-row-lock",
                "incidents/store-rw-lock",
                "incidents/store-slow-sql",
                "incidents/store-throttled",
                "incidents/store-workers"
            })
    void theFirstFindingAndTheSharesOfCausesStay(String name) throws IOException {
        JsonNode slow = summary(Recordings.folder(name));
        JsonNode fast = summary(speedUp(Recordings.folder(name)));
        double slowTotal = slow.at("/requests/total_ns").asDouble();
        double fastTotal = fast.at("/requests/total_ns").asDouble();
        assertEquals(20, slowTotal / fastTotal, 0.01);
        // A lesser cause may warn only because it costs each request over 100 ms, and then is for information here.
        assertEquals(
                warnings(slow).stream().findFirst(), warnings(fast).stream().findFirst());
        assertTrue(warnings(slow).containsAll(warnings(fast)), warnings(fast).toString());
        for (Cause cause : Cause.ALL) {
            String key = "/requests/" + cause.key() + "_ns";
            assertEquals(slow.at(key).asDouble() / slowTotal, fast.at(key).asDouble() / fastTotal, 0.02, key);
        }
    }
}
