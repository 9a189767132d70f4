package org.spanwake.cli.record;

import java.io.IOException;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.regex.Pattern;

/** The LTTng session of a recording. It is destroyed even if this process is killed. */
final class Session implements AutoCloseable {
    private final SessionCommands commands;
    private final Process destroyer;

    Session(SessionCommands commands) throws IOException {
        this.commands = commands;
        destroyer = Lttng.atExit(commands.destroy());
    }

    /** Runs commands that create sessions, and leaves the user's current session as it was. */
    void setUp(List<List<String>> commands, Consumer<String> say) throws IOException {
        Optional<String> current = Lttng.currentSession();
        try {
            for (List<String> command : commands) {
                Lttng.run(command, say);
            }
        } finally {
            if (current.isPresent()) {
                Lttng.attempt(List.of("set-session", current.get()));
            }
        }
    }

    /** Stops tracing, and returns how many events LTTng discarded. */
    long stop() throws IOException {
        Lttng.run(commands.stop());
        return Pattern.compile("<discarded_events>(\\d+)<")
                .matcher(Lttng.run(List.of("--mi", "xml", "list", commands.session)))
                .results()
                // LTTng 2.13 sometimes sets the top bit of a user-space count.
                .mapToLong(count -> Long.parseUnsignedLong(count.group(1)) & Long.MAX_VALUE)
                .sum();
    }

    @Override
    public void close() throws IOException {
        destroyer.getOutputStream().close();
        destroyer.onExit().join();
    }
}
