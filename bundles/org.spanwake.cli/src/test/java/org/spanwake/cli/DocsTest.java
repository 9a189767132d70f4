package org.spanwake.cli;

import static java.util.Objects.requireNonNullElse;
import static org.junit.jupiter.api.Assertions.assertTrue;

import com.sun.net.httpserver.HttpServer;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** Runs the commands of the manual and of {@code --help}, with test recordings in place of the names that they use. */
class DocsTest {
    private static final Pattern COMMAND =
            Pattern.compile("(?:sudo |\\$ |Example: )?(?:\\./)?spanwake (?!open|install)(.*?)(?: +[#|].*)?");
    private static final Pattern WORD = Pattern.compile("'([^']*)'|(\\S+)");
    private static final Pattern RECORDING = Pattern.compile("DIR|.*incident|.*/");

    @TempDir
    Path scratch;

    private static Stream<String> commandsIn(String text) {
        return text.lines()
                .map(line -> COMMAND.matcher(line.strip()))
                .filter(Matcher::matches)
                .map(command -> command.group(1));
    }

    static Stream<String> commands() throws IOException {
        List<String> commands = new ArrayList<>();
        try (Stream<Path> pages = Stream.concat(
                Stream.of(Recordings.ROOT.resolve("README.md")), Files.list(Recordings.ROOT.resolve("docs")))) {
            for (Path page : pages.filter(Files::isRegularFile).toList()) {
                Pattern.compile("(?ms)^```sh$(.*?)^```$|^(\\$ spanwake[^\n]*)")
                        .matcher(Files.readString(page))
                        .results()
                        .forEach(block -> commandsIn(block.group()).forEach(commands::add));
            }
        }
        Matcher subcommand = Pattern.compile("(?m)^  ([a-z]+)  ")
                .matcher(Recordings.spanwake("--help").out());
        while (subcommand.find()) {
            String help = Recordings.spanwake(subcommand.group(1), "--help").out();
            String examples = help.substring(Math.max(0, help.indexOf("\nExample")));
            assertTrue(examples.startsWith("\nExample") && examples.contains("spanwake " + subcommand.group(1)), help);
            commandsIn(examples).forEach(commands::add);
        }
        assertTrue(commands.size() > 30, commands.toString());
        return commands.stream().distinct();
    }

    @ParameterizedTest
    @MethodSource("commands")
    void runs(String command) throws IOException {
        HttpServer server = HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
        server.createContext("/", exchange -> {
            exchange.sendResponseHeaders(404, -1);
            exchange.close();
        });
        server.start();
        try {
            List<Object> arguments = new ArrayList<>();
            String previous = "";
            for (Matcher word = WORD.matcher(command); word.find(); previous = word.group()) {
                String text = requireNonNullElse(word.group(1), word.group());
                arguments.add(
                        previous.matches("-o|--output")
                                ? scratch.resolve(text)
                                : text.startsWith("http://")
                                        ? "http://127.0.0.1:"
                                                + server.getAddress().getPort()
                                        : standIn(previous, text));
            }
            if (command.startsWith("record")) {
                arguments.add(1, "--dry-run");
            }
            Recordings.Run run = Recordings.spanwake(arguments.toArray());
            // The server here has nothing, and the recording has no operation for a threshold to be about.
            boolean mayFail = command.contains("http://") || command.contains("--max ");
            assertTrue(
                    run.status() == 0
                            || (mayFail && run.status() == 1 && !run.err().contains("internal error")),
                    run.err());
        } finally {
            server.stop(0);
        }
    }

    private Object standIn(String previous, String word) throws IOException {
        if (previous.equals("--trace")) {
            return Recordings.truth("syscalls").get(0).get("trace_id");
        } else if (previous.matches("--service|--operation")) {
            return Recordings.rows("spans", "syscalls").get(0).get(previous.substring(2));
        } else if (word.startsWith("test-traces/")) {
            return Recordings.ROOT.resolve(word);
        } else if (word.endsWith(".json")) {
            return Files.writeString(
                    scratch.resolve(word),
                    word.startsWith("spans")
                            ? Recordings.output("export", "syscalls", "jaeger")
                            : Recordings.output("summary", "syscalls", "json"));
        }
        return RECORDING.matcher(word).matches() ? Recordings.folder("syscalls") : word;
    }
}
