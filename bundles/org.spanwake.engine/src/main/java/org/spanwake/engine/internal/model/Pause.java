package org.spanwake.engine.internal.model;

import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.spanwake.engine.internal.io.InputException;

/**
 * An interval in which the flight recorder had stopped tracing, to save a snapshot. A trace does not show that, so the
 * recorder lists the pauses in a file inside the trace's folder. Times are on the monotonic clock, as LTTng's are.
 */
public record Pause(long from, long to) {
    /** In a subfolder, because readers take each file beside a trace's metadata for a stream. */
    private static final String FILE = "spanwake/pauses.csv";

    private static final String HEADER = "from_monotonic_ns,to_monotonic_ns";
    private static final Pattern ROW = Pattern.compile("(\\d{1,18}),(\\d{1,18})");

    public static void write(List<Pause> pauses, Path trace) throws IOException {
        List<String> lines = new ArrayList<>(List.of(HEADER));
        pauses.forEach(pause -> lines.add(pause.from + "," + pause.to));
        Path file = trace.resolve(FILE);
        Files.createDirectories(file.resolveSibling(""));
        Files.move(Files.write(file.resolveSibling(".pauses.part"), lines), file, StandardCopyOption.ATOMIC_MOVE);
    }

    /** Reads the pauses of a trace's folder. A damaged list is refused: a pause would be taken for a run or a wait. */
    public static List<Pause> read(Path trace) throws IOException {
        Path file = trace.resolve(FILE);
        if (!Files.exists(file)) {
            return List.of();
        }
        List<String> lines = Files.readAllLines(file, StandardCharsets.ISO_8859_1);
        if (lines.isEmpty() || !lines.get(0).equals(HEADER)) {
            throw damaged(file, 1, "is not " + HEADER);
        }
        List<Pause> pauses = new ArrayList<>();
        for (int line = 1; line < lines.size(); line++) {
            Matcher row = ROW.matcher(lines.get(line));
            if (!row.matches() || Long.parseLong(row.group(1)) >= Long.parseLong(row.group(2))) {
                throw damaged(file, line + 1, "is not a start and a later end");
            }
            pauses.add(new Pause(Long.parseLong(row.group(1)), Long.parseLong(row.group(2))));
        }
        return pauses;
    }

    private static InputException damaged(Path file, int line, String fault) {
        return new InputException(file + ": line " + line + " " + fault + ", so it cannot be told when tracing was"
                + " paused. Copy this snapshot again, or leave it out.");
    }
}
