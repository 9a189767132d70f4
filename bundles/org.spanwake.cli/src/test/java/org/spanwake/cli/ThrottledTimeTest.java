package org.spanwake.cli;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;
import static org.spanwake.cli.Recordings.folder;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.IntStream;
import org.apache.commons.io.file.PathUtils;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import org.spanwake.engine.internal.graph.Lane;
import org.spanwake.engine.internal.graph.MergedGraph;
import org.spanwake.engine.internal.graph.State;
import org.spanwake.engine.internal.io.Progress;
import org.spanwake.engine.internal.pipeline.Pipeline;

/** The throttled time of the process "lab" in real recordings, against the kernel's own counters for its cgroup. */
class ThrottledTimeTest {
    @TempDir
    Path scratch;

    /** cpu.stat.local also counts throttling by the limits above the group. */
    private static long kernelNanos(Path recording) throws IOException {
        Path local = recording.resolve("cpu.stat.local");
        String counters = Files.readString(Files.exists(local) ? local : recording.resolve("cpu.stat"));
        return 1000 * Long.parseLong(counters.replaceAll("(?s).*throttled_usec (\\d+).*", "$1"));
    }

    /** The kernel counts each CPU's throttled time once, however many threads wait there, and between spans too. */
    private static long foundNanos(Path recording) throws IOException {
        MergedGraph graph = Pipeline.analyze(List.of(recording), Progress.NONE).graph();
        Map<Integer, TreeMap<Long, Long>> byCpu = new HashMap<>();
        for (Lane lane : IntStream.range(0, graph.laneCount())
                .mapToObj(graph::lane)
                .filter(lane -> lane.isThread() && lane.thread().processName().equals("lab"))
                .toList()) {
            for (int node = 0; node < lane.nodes().size(); node++) {
                if (!lane.isLink(node) && lane.state(node) == State.THROTTLED) {
                    long start = lane.nodes().start(node);
                    int cpu = lane.thread().states().valueAt(start);
                    byCpu.computeIfAbsent(cpu, c -> new TreeMap<>())
                            .merge(start, lane.nodes().end(node), Math::max);
                }
            }
        }
        long found = 0;
        for (TreeMap<Long, Long> stretches : byCpu.values()) {
            long reached = 0;
            for (Map.Entry<Long, Long> stretch : stretches.entrySet()) {
                found += Math.max(0, stretch.getValue() - Math.max(reached, stretch.getKey()));
                reached = Math.max(reached, stretch.getValue());
            }
        }
        return found;
    }

    private static JsonNode firstFinding(Path recording) throws IOException {
        String summary = Recordings.spanwake("summary", recording, "-f", "json").out();
        return new ObjectMapper().readTree(summary).at("/findings/0");
    }

    private static void assertThrottled(Path recording, Path withCounters, double tolerance, String evidence)
            throws IOException {
        assertEquals(1, (double) foundNanos(recording) / kernelNanos(withCounters), tolerance);
        JsonNode finding = firstFinding(recording);
        assertEquals("cpu-throttling", finding.get("id").asText());
        assertTrue(finding.get("explanation").asText().contains("This time is " + evidence), finding.toString());
    }

    @ParameterizedTest
    @ValueSource(strings = {"throttle", "busy", "halfbusy", "lifted", "two-limits"})
    void itIsInferredFromTheTraceAlone(String name) throws IOException {
        assertThrottled(folder(name), folder(name), 0.03, "inferred");
    }

    @ParameterizedTest
    @CsvSource({"containers, container 3f9a1c7be2d8 (", "pod, container server of pod shop/checkout-6f7d ("})
    void itIsMeasuredByTheRecordersProbes(String name, String container) throws IOException {
        assertThrottled(folder(name), folder(name), 0.05, "measured");
        assertTrue(firstFinding(folder(name)).get("summary").asText().contains(container));
    }

    /** On Linux 7.2 the pod's threads go on running for about 5 ms of each throttled stretch, which hides that part. */
    @ParameterizedTest
    @CsvSource({"containers, 0.03", "pod, 0.12"})
    void withoutTheRecordersFilesItIsStillTheFirstFinding(String name, double tolerance) throws IOException {
        for (String trace : List.of("kernel", "ust")) {
            PathUtils.copyDirectory(folder(name).resolve(trace), scratch.resolve(trace));
        }
        assertThrottled(scratch, folder(name), tolerance, "inferred");
    }
}
