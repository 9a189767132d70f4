package org.spanwake.cli;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpServer;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/**
 * Runs the commands of the manual and of {@code --help}, with test recordings in place of the names that they use, and
 * checks the manual's links.
 */
class DocsTest {
    private static final Pattern COMMAND =
            Pattern.compile("(?:sudo |\\$ |Example: )?(?:\\./)?spanwake (?!open|install)(.*?)(?: +[#|].*)?");
    private static final Pattern WORD = Pattern.compile("'([^']*)'|(\\S+)");
    private static final Pattern RECORDING = Pattern.compile("DIR|.*incident|.*/");
    private static final Pattern CODE_BLOCK = Pattern.compile("(?ms)^```.*?^```$");
    private static final Pattern LINK = Pattern.compile("\\]\\((?![a-z]+:)([^)#\\s]*)(?:#([^)\\s]*))?[^)]*\\)");
    private static final Pattern HEADING = Pattern.compile("(?m)^#+ (.*)$");

    @TempDir
    Path scratch;

    private static Stream<String> commandsIn(String text) {
        return text.lines()
                .map(line -> COMMAND.matcher(line.strip()))
                .filter(Matcher::matches)
                .map(command -> command.group(1));
    }

    /** The README, and the Markdown files at any depth below some folders. */
    private static List<Path> pages(String... folders) throws IOException {
        List<Path> pages = new ArrayList<>(List.of(Recordings.ROOT.resolve("README.md")));
        for (String folder : folders) {
            try (Stream<Path> files = Files.walk(Recordings.ROOT.resolve(folder))) {
                files.filter(file -> file.toString().endsWith(".md")).sorted().forEach(pages::add);
            }
        }
        return pages;
    }

    static Stream<String> commands() throws IOException {
        List<String> commands = new ArrayList<>();
        for (Path page : pages("docs")) {
            Pattern.compile("(?ms)^```sh$(.*?)^```$|^(\\$ spanwake[^\n]*)")
                    .matcher(Files.readString(page))
                    .results()
                    .forEach(block -> commandsIn(block.group()).forEach(commands::add));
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
        if (command.contains("http://")) {
            serve(server, recordingFor(command));
        }
        server.start();
        try {
            List<Object> arguments = new ArrayList<>();
            String previous = "";
            for (Matcher word = WORD.matcher(command); word.find(); previous = word.group()) {
                String text = requireNonNullElse(word.group(1), word.group());
                arguments.add(
                        text.matches("https?://.*")
                                ? "http://127.0.0.1:" + server.getAddress().getPort()
                                : standIn(command, previous, text));
            }
            if (command.contains("--follow")) {
                arguments.addAll(1, List.of("--duration=1ms", "--no-metrics"));
            } else if (command.matches("(record|watch)\\b.*") && !command.contains("--dry-run")) {
                arguments.add(1, "--dry-run");
            }
            Recordings.Run run = Recordings.spanwake(arguments.toArray());
            assertEquals(0, run.status(), run.err());
        } finally {
            server.stop(0);
        }
    }

    /** A comparison needs five requests on each side, and the other commands may need system calls. */
    private static String recordingFor(String command) {
        return command.startsWith("compare") ? "unthrottled" : "syscalls";
    }

    private Object standIn(String command, String previous, String word) throws IOException {
        String recording = recordingFor(command);
        if (previous.matches("-o|--output")) {
            return scratch.resolve(word);
        } else if (command.contains("test-traces/")) {
            // The ids and names in such a command are those of its own recording.
            return word.startsWith("test-traces/") ? Recordings.ROOT.resolve(word) : word;
        } else if (previous.equals("--follow")) {
            return Recordings.folder("rotated");
        } else if (previous.equals("--pid")) {
            return ProcessHandle.current().pid();
        } else if (previous.equals("--trace")) {
            return firstSpan(recording, "trace_id");
        } else if (previous.matches("--service|--operation")) {
            return firstSpan(recording, previous.substring(2));
        } else if (previous.equals("--max") && word.contains(":")) {
            return firstSpan(recording, "operation") + word.substring(word.lastIndexOf(':'));
        } else if (word.endsWith(".json")) {
            return Files.writeString(
                    scratch.resolve(word),
                    word.startsWith("spans")
                            ? Recordings.output("export", recording, "jaeger")
                            : Recordings.output("summary", recording, "json"));
        }
        return RECORDING.matcher(word).matches() ? Recordings.folder(recording) : word;
    }

    private static String firstSpan(String recording, String column) throws IOException {
        return Recordings.rows("spans", recording).get(0).get(column);
    }

    /** Answers as a Jaeger that has the recording's traces, as an OTLP receiver, and as OpenSearch. */
    private static void serve(HttpServer server, String recording) throws IOException {
        Map<String, String> replies = new HashMap<>();
        replies.put("POST /v1/traces", "{}");
        replies.put("PUT /spanwake-syscalls", "{\"acknowledged\":true}");
        String traces = Recordings.output("export", recording, "jaeger");
        for (JsonNode trace : new ObjectMapper().readTree(traces).path("data")) {
            replies.put("GET /api/traces/" + trace.path("traceID").asText(), "{\"data\":[" + trace + "]}");
        }
        server.createContext("/", exchange -> {
            String body = new String(exchange.getRequestBody().readAllBytes(), UTF_8);
            String path = exchange.getRequestURI().getPath();
            String request = exchange.getRequestMethod() + " " + path;
            if (request.equals("POST /spanwake-syscalls/_bulk")) {
                // Each document has a line for its action and one for its content.
                int documents = (int) body.lines().count() / 2;
                List<String> items = Collections.nCopies(documents, "{\"index\":{\"status\":201}}");
                reply(exchange, 200, "{\"errors\":false,\"items\":[" + String.join(",", items) + "]}");
            } else {
                reply(exchange, replies.containsKey(request) ? 200 : 404, replies.getOrDefault(request, request));
            }
        });
    }

    private static void reply(HttpExchange exchange, int status, String body) throws IOException {
        byte[] bytes = body.getBytes(UTF_8);
        exchange.getResponseHeaders().set("Content-Type", "application/json");
        exchange.sendResponseHeaders(status, bytes.length);
        exchange.getResponseBody().write(bytes);
        exchange.close();
    }

    @Test
    void everyRelativeLinkAndAnchorResolves() throws IOException {
        List<String> broken = new ArrayList<>();
        int links = 0;
        for (Path page : pages("docs", "test-traces")) {
            for (Matcher link = LINK.matcher(prose(page)); link.find(); links++) {
                Path target = link.group(1).isEmpty() ? page : page.resolveSibling(link.group(1));
                String anchor = link.group(2);
                if (!Files.exists(target) || (anchor != null && !anchors(target).contains(anchor))) {
                    broken.add(Recordings.ROOT.relativize(page) + ": "
                            + link.group().substring(1));
                }
            }
        }
        assertEquals(List.of(), broken);
        assertTrue(links > 100, links + " links");
    }

    private static String prose(Path page) throws IOException {
        return CODE_BLOCK.matcher(Files.readString(page)).replaceAll("");
    }

    /** A heading's anchor is its text in lower case, without punctuation, and with hyphens for spaces. */
    private static Set<String> anchors(Path page) throws IOException {
        Set<String> anchors = new HashSet<>();
        for (Matcher heading = HEADING.matcher(prose(page)); heading.find(); ) {
            String text = heading.group(1).toLowerCase(Locale.ROOT);
            anchors.add(text.replaceAll("[^\\p{L}\\p{N} _-]", "").replace(' ', '-'));
        }
        return anchors;
    }
}
