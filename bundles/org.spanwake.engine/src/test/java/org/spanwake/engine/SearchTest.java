package org.spanwake.engine;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import com.carrotsearch.hppc.LongLongHashMap;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.spanwake.engine.internal.analysis.search.RequestSearch;
import org.spanwake.engine.internal.io.Progress;
import org.spanwake.engine.internal.pipeline.Pipeline;
import org.spanwake.engine.internal.totals.RequestTable;

/** Searches five requests. A, B and C are recorded, and D and E are only in a span file. */
class SearchTest extends Scenario {
    private static final String FILE_SPAN = """
            {"traceID":"%s","spanID":"%s","operationName":"%s","process":{"serviceName":"%s"},"startTime":%d,\
            "duration":%d,"tags":[%s]}""";

    private RequestTable table;

    private static String fileSpan(String trace, String id, String service, String operation, int ms, String... tags) {
        String list = Stream.of(tags)
                .map(tag -> "{\"key\":\"%s\",\"value\":\"%s\"}".formatted((Object[]) tag.split("=", 2)))
                .collect(Collectors.joining(","));
        return FILE_SPAN.formatted(trace, id, operation, service, Lab.EPOCH / 1000 + 10_000, ms * 1000, list);
    }

    @BeforeEach
    void record(@TempDir Path files) throws IOException {
        Lab lab = new Lab().threads("app").run(1, 0, 1);
        lab.start(10, 0, 0xA, "A")
                .start(12, 0, 0xA1, 0xA, "StorageProxy.mutate")
                .end(18, 0, 0xA1)
                .end(20, 0, 0xA);
        lab.start(30, 0, 0xB, "B")
                .sleep(35, 0)
                .timerWakes(95, 0, 1)
                .run(95.1, 0, 1)
                .end(100, 0, 0xB);
        lab.start(110, 0, 0xC, "C")
                .emit(120, 0, "log", 0xC, 0xC, "error: cache cold")
                .end(170, 0, 0xC);
        Path file = Files.writeString(
                files.resolve("spans.json"),
                "{\"data\":[{\"spans\":["
                        + String.join(
                                ",",
                                fileSpan("a", "a", "lab", "A", 10, "http.status_code=200", "component=cassandra"),
                                fileSpan("b", "b", "lab", "B", 70, "http.status_code=503"),
                                fileSpan("c", "c", "lab", "C", 60),
                                fileSpan("fedcba9876543210", "d", "shop", "D GET /buy", 5, "url=/buy?id=3"),
                                fileSpan("0edcba98765432100000000000000001", "e", "shop", "E GET /rebuy", 6))
                        + "]}]}");
        analysis = Pipeline.analyze(List.of(lab.write(folder), file), Progress.NONE);
        table = new RequestTable(analysis.graph(), Progress.NONE);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            ''                               | ABCDE
            lab C                            | C
            LAB a                            | A
            lab shop                         | ''
            mutate                           | A
            prox                             | A
            utate                            | ''
            get /buy                         | D
            "shop E GET"                     | E
            a.*                              | ''
            cassandra                        | A
            cold                             | C
            col                              | ''
            duration > 60ms                  | B
            duration>=60 ms                  | BC
            lab duration < 0.06s             | A
            duration > 5ms duration <= 10ms  | AE
            cause=sleep                      | B
            sleep                            | B
            cause = "own CPU"                | AC
            cause!=unknown                   | ABC
            sleep > 50ms                     | B
            cpu > 0                          | ABC
            blocked > 0                      | ''
            service=shop                     | DE
            operation=storageproxy.mutate    | A
            http.status_code=503             | B
            http.status_code != 503          | ACDE
            http.status_code < 1000          | AB
            http.status_code >= 500          | B
            url=/buy?id=3                    | D
            error=true                       | C
            FEDCBA9                          | D
            fedc                             | ''
            trace=fedc                       | D
            0edcba9                          | E
            edcba98                          | E
            000000000000000b                 | B
            0000000000000000000000000000000c | C
            """)
    void findsTheRequestsThatMatchEveryTerm(String query, String expected) {
        assertEquals(
                expected,
                new RequestSearch(analysis, table)
                        .find(query).stream()
                                .mapToObj(
                                        root -> analysis.spans().operation(root).substring(0, 1))
                                .sorted()
                                .collect(Collectors.joining()));
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
            duration >             | '>' needs a value after it
            duration > > 1s        | '>' needs a value after it
            >= 60ms                | '>=' needs a name before it
            duration > 60          | '60' is no duration
            lock > long            | 'long' is no duration
            "GET /buy              | A quotation mark is not closed
            service=a" "           | A quotation mark is not closed
            cause=slow             | 'slow' is no cause. The causes are cpu, cpu_wait, throttled
            cause > lock           | Compare cause with = or !=
            nothing durtion > 60ms | No span has the tag 'durtion'
            component > a          | 'a' is no number
            """)
    void saysWhatIsWrongWithAQuery(String query, String start) {
        String message = assertThrows(
                        IllegalArgumentException.class, () -> new RequestSearch(analysis, table).find(query))
                .getMessage();
        assertTrue(message.startsWith(start), message);
    }

    @Test
    void aSpansTimeLeavesOutItsChildren() {
        int row = analysis.tree().requests().boxed().toList().indexOf(span("A"));
        LongLongHashMap times = table.sum(new int[] {row}).bySpanName();
        assertEquals(
                List.of(4 * Lab.MS, 6 * Lab.MS),
                Stream.of("A", "StorageProxy.mutate")
                        .map(name -> times.get(analysis.spans().namesId(span(name))))
                        .toList());
    }
}
