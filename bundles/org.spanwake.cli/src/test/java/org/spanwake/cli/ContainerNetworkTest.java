package org.spanwake.cli;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertTrue;
import static org.spanwake.cli.Recordings.number;

import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import org.apache.commons.csv.CSVRecord;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Calls through bridges, tunnels and address translation, against what each reply said of its server. */
class ContainerNetworkTest {
    /** A call's row of the truth, and the part of its path in which it waited for a server or for the network. */
    private record Call(CSVRecord truth, List<CSVRecord> waits) {
        Set<String> named(String column) {
            return waits.stream()
                    .map(row -> row.get(column))
                    .filter(name -> !name.isEmpty())
                    .collect(Collectors.toSet());
        }

        boolean isLocal() {
            return !truth.get("server_thread").isEmpty();
        }

        /** The time that the path spends in a timer while the server, by its own clock, was asleep. */
        long sleepFound() {
            return waits.stream()
                    .filter(row -> row.get("state").equals("timer"))
                    .mapToLong(row ->
                            Math.min(number(row, "start_ns") + number(row, "duration_ns"), number(truth, "due_unix_ns"))
                                    - Math.max(number(row, "start_ns"), number(truth, "slept_unix_ns")))
                    .filter(nanos -> nanos > 0)
                    .sum();
        }
    }

    private static List<Call> calls(String recording) throws IOException {
        Map<String, List<CSVRecord>> waits = Recordings.rows("path", recording).stream()
                .filter(row -> row.get("cause").matches("dependency|network"))
                .collect(Collectors.groupingBy(row -> row.get("span_id")));
        return Recordings.truth(recording).stream()
                .map(row -> new Call(row, waits.getOrDefault(row.get("span_id"), List.of())))
                .toList();
    }

    @ParameterizedTest
    @ValueSource(strings = {"bridged", "nogro"})
    void noCallIsGivenAWrongServerThreadOrSpan(String recording) throws IOException {
        for (Call call : calls(recording)) {
            CSVRecord truth = call.truth();
            String process = truth.get("server_thread").replaceAll("-\\d+$", "");
            // A reply to a redirected call has the dialled address from its first device on.
            String address = truth.get(truth.get("server").startsWith("127.") ? "operation" : "server");
            String server = call.isLocal() ? process + " (" + address + ")" : address;
            Set<String> culprits = call.named("culprit");
            assertTrue(List.of(server, address).containsAll(culprits), truth + " " + culprits);
            // Earlier on, the path may be on a thread that created the sender or held a lock for which it waited.
            List<String> threads = call.waits().stream()
                    .map(row -> row.get("thread"))
                    .filter(name -> !name.equals("front"))
                    .toList();
            assertTrue(
                    threads.stream().allMatch(name -> call.isLocal() && name.startsWith(process)),
                    truth + " " + threads);
            assertTrue(
                    threads.isEmpty() || threads.get(threads.size() - 1).equals(truth.get("server_thread")),
                    truth + " " + threads);
            for (CSVRecord row : call.waits()) {
                if (row.get("owner_trace_id").equals(row.get("trace_id"))
                        && !row.get("thread").equals("front")) {
                    assertEquals(truth.get("server_span_id"), row.get("owner_span_id"));
                }
            }
        }
    }

    @Test
    void everyCallNamesItsServerAlsoOutsideTheHost() throws IOException {
        List<Call> calls = calls("bridged");
        assertEquals(1024, calls.size());
        for (Call call : calls) {
            assertFalse(call.named("culprit").isEmpty(), call.truth().toString());
            assertTrue(call.isLocal()
                    || call.named("detail")
                            .equals(Set.of("untraced peer " + call.truth().get("server"))));
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"bridged", "nogro"})
    void pathsReachTheSpanThatServedEachCallAndFindItsSleep(String recording) throws IOException {
        List<Call> calls = calls(recording).stream().filter(Call::isLocal).toList();
        for (Call call : calls) {
            String served = call.truth().get("server_span_id");
            assertTrue(
                    served.isEmpty() || call.named("owner_span_id").contains(served),
                    call.truth().toString());
        }
        double slept = calls.stream()
                .mapToLong(call -> number(call.truth(), "due_unix_ns") - number(call.truth(), "slept_unix_ns"))
                .sum();
        assertEquals(1, calls.stream().mapToLong(Call::sleepFound).sum() / slept, 0.05);
    }

    @Test
    void checkAndTheSummarySayThatGroIsOff() {
        String check = Recordings.output("check", "nogro", "text");
        assertTrue(check.contains("ethtool -K DEVICE gro on") && check.contains("device 'eth0'"), check);
        assertTrue(Recordings.output("summary", "nogro", "text").contains("recorded without headers"));
        assertFalse(Recordings.output("check", "bridged", "text").contains("headers"));
    }
}
