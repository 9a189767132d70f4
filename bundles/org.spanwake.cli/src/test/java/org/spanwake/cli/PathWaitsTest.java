package org.spanwake.cli;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;
import static org.spanwake.cli.Recordings.number;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import java.io.IOException;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import org.apache.commons.csv.CSVRecord;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** {@code path --waits} and its export say in fewer rows what the segments of {@code path} say. */
class PathWaitsTest {
    private static List<CSVRecord> waits(String recording) throws IOException {
        return Recordings.csv(Recordings.spanwake("path", "--waits", Recordings.folder(recording), "-f", "csv")
                .out());
    }

    @ParameterizedTest
    @ValueSource(strings = {"mutex", "pool", "disk", "lossy", "virtual"})
    void eachRowAddsUpTheSegmentsInItsTime(String recording) throws IOException {
        Map<String, List<CSVRecord>> segments = Recordings.rows("path", recording).stream()
                .collect(Collectors.groupingBy(row -> row.get("trace_id") + row.get("span_id")));
        List<CSVRecord> waits = waits(recording);
        for (CSVRecord wait : waits) {
            long start = number(wait, "start_ns");
            long end = start + number(wait, "duration_ns");
            Map<String, Long> times = new HashMap<>();
            for (CSVRecord segment : segments.get(wait.get("trace_id") + wait.get("span_id"))) {
                long from = number(segment, "start_ns");
                long nanos = Math.min(end, from + number(segment, "duration_ns")) - Math.max(start, from);
                if (nanos > 0) {
                    times.merge("cause_" + segment.get("cause") + "_ns", nanos, Long::sum);
                    times.merge(segment.get("state") + "_ns", nanos, Long::sum);
                    times.merge("behind_ns", segment.get("behind_trace_id").isEmpty() ? 0 : nanos, Long::sum);
                }
            }
            times.forEach((column, nanos) -> assertEquals(nanos, number(wait, column), column + " of " + wait));
        }
        assertEquals(
                Recordings.rows("spans", recording).stream()
                        .mapToLong(span -> number(span, "duration_ns"))
                        .sum(),
                waits.stream().mapToLong(wait -> number(wait, "duration_ns")).sum());
    }

    @Test
    void aWaitBehindSeveralHoldersIsOneRowThatNamesTheLongest() throws IOException {
        List<CSVRecord> waits = waits("mutex");
        CSVRecord longest = waits.stream()
                .filter(wait -> wait.get("wait").equals("lock"))
                .max(Comparator.comparingLong(wait -> number(wait, "duration_ns")))
                .orElseThrow();
        assertEquals("lock", longest.get("cause"));
        assertTrue(number(longest, "top_blocker_ns") < number(longest, "behind_ns"), longest.toString());
        String text = Recordings.spanwake(
                        "path", "--waits", Recordings.folder("mutex"), "--trace", longest.get("trace_id"))
                .out();
        SpanSamples.assertHas(text, longest.get("top_blocker_trace_id") + ", for ");
        JsonNode events = new ObjectMapper().readTree(Recordings.output("export", "mutex", "perfetto-waits"));
        assertEquals(
                waits.size(),
                events.path("traceEvents")
                        .valueStream()
                        .filter(event -> event.path("cat").asText().equals("path"))
                        .count());
    }

    @Test
    void stacksNeedTheSegments() {
        assertEquals(
                2,
                Recordings.spanwake("path", "--waits", "--stacks", Recordings.folder("mutex"))
                        .status());
    }
}
