package org.spanwake.cli;

import static org.junit.jupiter.api.Assertions.assertEquals;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.commons.codec.digest.DigestUtils;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/**
 * Notices any change to any output format. The expected values are the program's own earlier output, so this shows that
 * a change of the code kept the results, and not that they are right.
 *
 * <p>Each file in src/test/pinned has the first lines of each output and a digest of all of it. After an intended
 * change, run the tests with {@code SPANWAKE_REPIN=1} and read the difference.
 */
class PinnedOutputTest {
    private static final Path PINNED = Recordings.ROOT.resolve("bundles/org.spanwake.cli/src/test/pinned");
    private static final int SHOWN_LINES = 14;
    private static final int SHOWN_COLUMNS = 240;

    private static final List<String> OF_REQUESTS = Stream.concat(
                    inEachFormat("summary A", "spans A", "path A", "check A", "compare B A"),
                    Stream.concat(
                            Stream.of("summary A -f html"),
                            Stream.of("otlp", "jaeger", "zipkin", "perfetto", "folded", "dot")
                                    .map(format -> "export A -f " + format)))
            .toList();

    @TempDir
    Path scratch;

    private static Stream<String> inEachFormat(String... commands) {
        return Stream.of(commands)
                .flatMap(command -> Stream.of("text", "csv", "json").map(format -> command + " -f " + format));
    }

    @ParameterizedTest
    @CsvSource({
        "mutex, mutex, container",
        "monitor, shop, shop",
        "packets, rpc, rpc",
        "two-hosts, two-hosts, two-hosts",
        "handoffs, hops, hops",
        "throttling, throttle, unthrottled"
    })
    void recordings(String name, String recording, String earlier) throws IOException {
        assertPinned(name, OF_REQUESTS, Recordings.folder(recording), Recordings.folder(earlier));
    }

    @Test
    void inferredPaths() throws IOException {
        Path spans =
                Files.writeString(scratch.resolve("spans.json"), Recordings.output("export", "two-hosts", "jaeger"));
        assertPinned("inferred", OF_REQUESTS, spans, Recordings.folder("two-hosts"));
    }

    @Test
    void systemCalls() throws IOException {
        List<String> commands = Stream.concat(
                        inEachFormat("syscalls A", "syscalls A --by file,call", "syscalls B --findings"),
                        Stream.of("export A -f bulk", "export A --syscalls -f otlp", "summary B --syscalls"))
                .toList();
        assertPinned("system-calls", commands, Recordings.folder("syscalls"), Recordings.folder("wasteful"));
    }

    private static void assertPinned(String name, List<String> commands, Path a, Path b) throws IOException {
        String transcript =
                commands.stream().map(command -> transcript(command, a, b)).collect(Collectors.joining("\n"));
        Path file = PINNED.resolve(name + ".txt");
        if (System.getenv("SPANWAKE_REPIN") != null) {
            Files.writeString(file, transcript);
        }
        assertEquals(Files.readString(file), transcript);
    }

    private static String transcript(String command, Path a, Path b) {
        Recordings.Run run = Recordings.spanwake(Stream.of(command.split(" "))
                .map(word -> word.equals("A") ? a : word.equals("B") ? b : word)
                .toArray());
        String output = (run.out() + run.err()).replace(a.getParent() + "/", "").replace(b.getParent() + "/", "");
        return "$ " + command + "\n"
                + output.lines()
                        .limit(SHOWN_LINES)
                        .map(line -> line.substring(0, Math.min(SHOWN_COLUMNS, line.length())) + "\n")
                        .collect(Collectors.joining())
                + "status " + run.status() + ", " + output.lines().count() + " lines, SHA-256 "
                + DigestUtils.sha256Hex(output) + "\n";
    }
}
