package org.spanwake.cli.record;

import java.io.IOException;
import java.net.URISyntaxException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/** Starts the traced command, with the emitter agent added to it and to any JVM that it starts. */
final class TracedCommand {
    static final String VARIABLE = "JAVA_TOOL_OPTIONS";

    private TracedCommand() {}

    /** The path of the agent's jar, which is installed beside the command line. */
    static Path agent() {
        try {
            Path jar = Path.of(TracedCommand.class
                    .getProtectionDomain()
                    .getCodeSource()
                    .getLocation()
                    .toURI());
            return jar.resolveSibling("../emitters/spanwake-agent.jar").normalize();
        } catch (URISyntaxException e) {
            throw new IllegalStateException(e);
        }
    }

    /**
     * Builds the command's {@code JAVA_TOOL_OPTIONS}. Spanwake's options come before the user's, because its agent must
     * start before OpenTelemetry's.
     */
    static String javaOptions(Options options) {
        String agent = "-javaagent:" + agent();
        String quote = agent.matches("[^\\s'\"]*") ? "" : agent.contains("\"") ? "'" : "\"";
        return ((options.agent() ? quote + agent + quote + " " + options.tracer().emitterOptions : "")
                        + (options.unsampled() ? " -Dspanwake.unsampled=true" : "") + " "
                        + System.getenv().getOrDefault(VARIABLE, ""))
                .strip();
    }

    /** Fails if the program or the agent is missing. Call it before creating a session that would need undoing. */
    static void check(Options options) throws IOException {
        String program = options.command().get(0);
        Stream<Path> places = program.contains("/")
                ? Stream.of(Path.of(program))
                : Stream.of(System.getenv().getOrDefault("PATH", "").split(":")).map(dir -> Path.of(dir, program));
        if (places.noneMatch(file -> Files.isRegularFile(file) && Files.isExecutable(file))) {
            throw new IOException(program + ": no such program. Give its path, or a name that is on the PATH.");
        } else if (options.agent() && !Files.isReadable(agent())) {
            throw new IOException(agent() + ": the agent is missing. Unpack Spanwake again, or give --no-agent.");
        }
        Account user = options.user();
        if (user != null) {
            user.check();
            // A JVM does not start with an agent that it cannot read.
            if (options.agent() && !user.canRead(agent())) {
                throw new IOException(agent() + ": user " + user.name()
                        + " cannot read the agent. Unpack Spanwake where all can, such as in /opt.");
            }
        }
    }

    private static List<String> words(Options options) {
        Account user = options.user();
        return user == null ? options.command() : user.run(options.command());
    }

    /** The command as a line of a shell script. */
    static String line(Options options) {
        return EmitterEnvironment.assignments(options) + VARIABLE + "=" + Shell.quote(javaOptions(options)) + " "
                + Shell.line(words(options));
    }

    /** With {@code toStandardError}, the command's output stays out of Spanwake's. */
    static Process start(Options options, boolean toStandardError) throws IOException {
        List<String> words =
                new ArrayList<>(toStandardError ? List.of("/bin/sh", "-c", "exec \"$@\" >&2", "sh") : List.of());
        words.addAll(words(options));
        ProcessBuilder builder = new ProcessBuilder(words).inheritIO();
        Map<String, String> environment = builder.environment();
        environment.putAll(EmitterEnvironment.of(options, environment));
        if (!javaOptions(options).isEmpty()) {
            environment.put(VARIABLE, javaOptions(options));
        }
        Account user = options.user();
        if (user != null) {
            environment.putAll(user.environment());
        }
        // LTTng's Java agent looks for a user's daemon in the account's home folder, while the rest of LTTng looks in
        // $HOME. Setting LTTNG_HOME makes them agree.
        if (environment.containsKey("HOME")) {
            environment.putIfAbsent("LTTNG_HOME", environment.get("HOME"));
        }
        // The launcher changes the locale for Spanwake itself. Give the command the caller's locale back.
        String locale = environment.remove("SPANWAKE_CALLERS_LC_ALL");
        if (locale != null) {
            environment.compute("LC_ALL", (name, ours) -> locale.isEmpty() ? null : locale);
        }
        return builder.start();
    }
}
