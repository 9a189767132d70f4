package org.spanwake.cli;

import static org.junit.jupiter.api.Assertions.assertEquals;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.commons.csv.CSVRecord;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/**
 * What programs rely on, against the outputs of the first release in src/test/golden. Columns and properties may be
 * added, and prose may change; nothing else may, unless it was wrong.
 */
class GoldenTest {
    private static final Path GOLDEN = Path.of("src/test/golden");
    private static final Set<String> PROSE = Set.of(
            "detail",
            "summary",
            "explanation",
            "advice",
            "text",
            "warnings",
            "lack",
            "cost",
            "commands",
            "description");

    static Stream<String> files() throws IOException {
        try (Stream<Path> listed = Files.list(GOLDEN)) {
            return listed
                    .map(file -> file.getFileName().toString())
                    .filter(name -> name.contains("+"))
                    .sorted()
                    .toList()
                    .stream();
        }
    }

    /** A file is named after its command line: {@code summary+mutex.json}, or {@code export+otlp+mutex.json}. */
    @ParameterizedTest
    @MethodSource("files")
    void outputsKeepTheirColumnsAndValues(String name) throws IOException {
        String[] parts = name.split("[+.]");
        String expected = Files.readString(GOLDEN.resolve(name));
        String actual = Recordings.output(parts[0], parts[parts.length - 2], parts.length == 4 ? parts[1] : parts[2]);
        ObjectMapper json = new ObjectMapper();
        if (name.endsWith(".csv")) {
            // Of the thousands of system calls, the file has the first.
            long most = parts[0].equals("syscalls") ? expected.lines().count() - 1 : Long.MAX_VALUE;
            assertKept(name, json.valueToTree(rows(expected, most)), json.valueToTree(rows(actual, most)));
        } else {
            assertKept(name, json.readTree(expected), json.readTree(actual));
        }
    }

    private static List<Map<String, String>> rows(String csv, long most) throws IOException {
        return Recordings.csv(csv).stream().limit(most).map(CSVRecord::toMap).toList();
    }

    private static void assertKept(String place, JsonNode expected, JsonNode actual) {
        assertEquals(expected.getNodeType(), actual.getNodeType(), place);
        if (expected.isObject()) {
            expected.properties().stream()
                    .filter(property -> !(PROSE.contains(property.getKey()) && actual.has(property.getKey())))
                    .forEach(property -> assertKept(
                            place + "/" + property.getKey(), property.getValue(), actual.path(property.getKey())));
        } else if (expected.isArray()) {
            // A list of tags is a set of properties, which may grow at its end.
            boolean tags = expected.path(0).has("key");
            assertEquals(expected.size(), tags ? Math.min(expected.size(), actual.size()) : actual.size(), place);
            IntStream.range(0, expected.size())
                    .forEach(i -> assertKept(place + "/" + i, expected.get(i), actual.get(i)));
        } else {
            assertEquals(expected, actual, place);
        }
    }

    @Test
    void everyOptionIsStillThere() throws IOException {
        for (String line : Files.readAllLines(GOLDEN.resolve("options"))) {
            List<String> words = List.of(line.split(" "));
            List<String> help =
                    List.of(Recordings.spanwake(words.get(0), "--help").out().split("[^\\w-]+"));
            assertEquals(
                    List.of(),
                    words.stream().filter(word -> !help.contains(word)).toList(),
                    words.get(0));
        }
    }
}
