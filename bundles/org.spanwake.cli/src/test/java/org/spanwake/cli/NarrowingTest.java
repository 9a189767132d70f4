package org.spanwake.cli;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.io.IOException;
import java.time.Instant;
import java.util.List;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.apache.commons.csv.CSVRecord;
import org.junit.jupiter.api.Test;

class NarrowingTest {
    private static List<String> ids(List<CSVRecord> rows, Predicate<CSVRecord> wanted) {
        return rows.stream()
                .filter(wanted)
                .map(row -> row.get("trace_id"))
                .distinct()
                .sorted()
                .toList();
    }

    private static List<String> chosen(Object... options) throws IOException {
        Object[] arguments = Stream.concat(
                        Stream.of("spans", Recordings.folder("mutex"), "-f", "csv"), Stream.of(options))
                .toArray();
        return ids(Recordings.csv(Recordings.spanwake(arguments).out()), row -> true);
    }

    @Test
    void requestsAreChosenByTheirNamesAndTheirStart() throws IOException {
        List<CSVRecord> truth = Recordings.truth("mutex");
        String operation = truth.get(0).get("operation");
        assertEquals(
                ids(truth, row -> row.get("operation").equals(operation)),
                chosen("--operation", operation, "--service", "lab"));
        long[] starts = truth.stream()
                .mapToLong(row -> Recordings.number(row, "start_unix_ns"))
                .sorted()
                .toArray();
        long middle = (starts[5] + starts[6]) / 2;
        assertEquals(
                ids(truth, row -> Recordings.number(row, "start_unix_ns") < middle),
                chosen("--from", "0", "--to", middle));
        assertEquals(
                ids(truth, row -> Recordings.number(row, "start_unix_ns") >= middle),
                chosen("--from", Instant.ofEpochSecond(0, middle), "--to", "60s"));
    }

    @Test
    void aChoiceOfNothingIsAnError() {
        Recordings.Run run = Recordings.spanwake("summary", Recordings.folder("mutex"), "--service", "other");
        assertTrue(run.status() == 1 && run.err().contains("no request passes"), run.err());
        assertEquals(
                2,
                Recordings.spanwake("summary", Recordings.folder("mutex"), "--from", "2025-03-01T12:00")
                        .status());
    }
}
