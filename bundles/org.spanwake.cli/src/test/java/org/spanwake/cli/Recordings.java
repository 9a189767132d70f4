package org.spanwake.cli;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import java.io.IOException;
import java.io.OutputStream;
import java.io.StringReader;
import java.io.StringWriter;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.apache.commons.csv.CSVFormat;
import org.apache.commons.csv.CSVRecord;

/** Unpacks recordings, once, and runs the command line on them. */
final class Recordings {
    static final Path ROOT = Path.of(System.getProperty("spanwake.root"));

    record Run(int status, String out, String err) {}

    private Recordings() {}

    /** One of the project's recordings, or a large one from beside the checkout; without that, the test is skipped. */
    static Path folder(String name) {
        Path own = ROOT.resolve("test-traces/" + name + ".tar.xz");
        Path archive = name.equals("load") ? ROOT.resolveSibling("shared/traces/load.tar.xz") : own;
        assumeTrue(archive.equals(own) || Files.exists(archive), "no " + archive);
        Path folder = Path.of("target/recordings", name).toAbsolutePath();
        if (!Files.exists(folder)
                || folder.toFile().lastModified() < archive.toFile().lastModified()) {
            assertEquals(
                    0,
                    process(
                                    "",
                                    "sh",
                                    "-c",
                                    "rm -rf \"$1\"; mkdir -p \"$1\" && tar -xmf \"$2\" --strip-components=1 -C \"$1\"",
                                    "-",
                                    folder.toString(),
                                    archive.toString())
                            .status());
        }
        return folder;
    }

    static Run process(String input, String... command) {
        try {
            Process process =
                    new ProcessBuilder(command).redirectErrorStream(true).start();
            try (OutputStream in = process.getOutputStream()) {
                in.write(input.getBytes(StandardCharsets.UTF_8));
            }
            String out = new String(process.getInputStream().readAllBytes(), StandardCharsets.UTF_8);
            return new Run(process.waitFor(), out, "");
        } catch (IOException | InterruptedException e) {
            throw new AssertionError(e);
        }
    }

    static Run spanwake(Object... arguments) {
        StringWriter out = new StringWriter();
        StringWriter err = new StringWriter();
        int status =
                Main.run(out, err, Stream.of(arguments).map(Object::toString).toArray(String[]::new));
        return new Run(status, out.toString(), err.toString());
    }

    static String output(String command, String name, String format) {
        Run run = spanwake(command, folder(name), "--format", format);
        assertEquals(0, run.status(), run.err());
        return run.out();
    }

    static List<CSVRecord> rows(String command, String name) throws IOException {
        return csv(output(command, name, "csv"));
    }

    static List<CSVRecord> truth(String name) throws IOException {
        return csv(Files.readString(folder(name).resolve("truth.csv")));
    }

    static List<CSVRecord> csv(String text) throws IOException {
        return CSVFormat.RFC4180
                .builder()
                .setHeader()
                .get()
                .parse(new StringReader(text))
                .getRecords();
    }

    static JsonNode json(String command, String name) throws IOException {
        return new ObjectMapper().readTree(output(command, name, "json"));
    }

    static long number(CSVRecord row, String column) {
        return Long.parseLong(row.get(column));
    }

    static double nanos(List<CSVRecord> rows, Predicate<CSVRecord> wanted) {
        return rows.stream()
                .filter(wanted)
                .mapToLong(row -> number(row, "duration_ns"))
                .sum();
    }
}
