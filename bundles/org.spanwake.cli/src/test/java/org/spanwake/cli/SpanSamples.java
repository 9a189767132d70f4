package org.spanwake.cli;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;
import static org.junit.jupiter.api.Assumptions.assumeTrue;
import static org.spanwake.cli.Recordings.csv;
import static org.spanwake.cli.Recordings.spanwake;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.commons.csv.CSVRecord;

/** Span files that tests write, and what the command line makes of them. */
final class SpanSamples {
    /** A whole microsecond, in 2023. */
    static final long EPOCH_MICROS = 1_700_000_000_000_000L;

    /** Times are microseconds. Tags are JSON. */
    record Sample(
            String trace,
            String id,
            String parent,
            String service,
            String name,
            long start,
            long duration,
            String tags) {
        /** Of trace 1, with times in milliseconds after {@link #EPOCH_MICROS}. */
        static Sample of(String id, String parent, String service, String name, long from, long to) {
            return new Sample("1", id, parent, service, name, EPOCH_MICROS + from * 1000, (to - from) * 1000, "");
        }

        Sample tagged(String key, String value) {
            String tag = "{\"key\":" + quote(key) + ",\"type\":\"string\",\"value\":" + quote(value) + "}";
            return new Sample(
                    trace, id, parent, service, name, start, duration, tags.isEmpty() ? tag : tags + "," + tag);
        }

        Sample in(String otherTrace) {
            return new Sample(otherTrace, id, parent, service, name, start, duration, tags);
        }

        String json() {
            return String.format(
                    "{\"traceID\":\"%s\",\"spanID\":\"%s\","
                            + "\"references\":[{\"refType\":\"CHILD_OF\",\"spanID\":\"%s\"}],"
                            + "\"process\":{\"serviceName\":%s},\"operationName\":%s,"
                            + "\"startTime\":%d,\"duration\":%d,\"tags\":[%s]}",
                    trace, id, parent, quote(service), quote(name), start, duration, tags);
        }
    }

    private SpanSamples() {}

    static String quote(String text) {
        return new ObjectMapper().valueToTree(text).toString();
    }

    /** Jaeger JSON with one span to a line. */
    static String jaeger(List<Sample> spans) {
        return spans.stream()
                .map(Sample::json)
                .collect(Collectors.joining(",\n", "{\"data\":[{\"spans\":[\n", "\n]}]}\n"));
    }

    /** The spans as the workload of a recording noted them, with its own clock readings and its service's name. */
    static List<Sample> ofTruth(String recording) throws IOException {
        return Recordings.truth(recording).stream()
                .map(row -> new Sample(
                        row.get("trace_id"),
                        row.get("span_id"),
                        row.get("parent_id"),
                        row.get("service"),
                        row.get("operation"),
                        Recordings.number(row, "start_unix_ns") / 1000,
                        Recordings.number(row, "elapsed_ns") / 1000,
                        ""))
                .toList();
    }

    static Recordings.Run succeed(Object... arguments) {
        Recordings.Run run = spanwake(arguments);
        assertEquals(0, run.status(), run.err());
        return run;
    }

    static List<CSVRecord> table(Object... arguments) throws IOException {
        return csv(succeed(Stream.concat(Stream.of(arguments), Stream.of("--format", "csv"))
                        .toArray())
                .out());
    }

    static JsonNode tree(Object... arguments) throws IOException {
        return new ObjectMapper().readTree(succeed(arguments).out());
    }

    static List<JsonNode> items(JsonNode array) {
        List<JsonNode> items = new ArrayList<>();
        array.forEach(items::add);
        return items;
    }

    /** Some columns of each row, joined by spaces and sorted. */
    static List<String> columns(List<CSVRecord> rows, String... names) {
        return rows.stream()
                .map(row -> Stream.of(names).map(row::get).collect(Collectors.joining(" ")))
                .sorted()
                .toList();
    }

    static void assertHas(String text, String... parts) {
        Stream.of(parts).forEach(part -> assertTrue(text.contains(part), () -> "no '" + part + "' in: " + text));
    }

    /** Another project's file from beside the checkout; without that, the test is skipped. */
    static Path publicSample(String name) {
        Path file = Recordings.ROOT.resolveSibling("shared/public-samples").resolve(name);
        Path chosen = Optional.ofNullable(System.getenv("SPANWAKE_PUBLIC_SAMPLES"))
                .map(dir -> Path.of(dir, name))
                .orElse(file);
        assumeTrue(Files.exists(chosen), "no " + chosen);
        return chosen;
    }
}
