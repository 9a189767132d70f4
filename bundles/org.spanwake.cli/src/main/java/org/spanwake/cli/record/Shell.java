package org.spanwake.cli.record;

import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.util.List;
import java.util.stream.Collectors;

/** Runs shell scripts, at once or when this process ends. */
public final class Shell {
    /**
     * A prefix that ignores signals. Ctrl-C goes to all processes of the terminal, and must not interrupt a command
     * that is ending a recording.
     */
    static final String UNINTERRUPTED = "trap '' INT HUP TERM; ";

    /** Whether a script succeeded, and all that it printed. */
    public record Result(boolean ok, String output) {}

    /** A script that runs on closing, and also if this process is killed: it waits for its input to be closed. */
    record AtExit(Process shell) implements AutoCloseable {
        @Override
        public void close() throws IOException {
            shell.getOutputStream().close();
            shell.onExit().join();
        }
    }

    private Shell() {}

    public static Result run(String script) throws IOException {
        Process process = new ProcessBuilder("/bin/sh", "-c", script)
                .redirectErrorStream(true)
                .start();
        process.getOutputStream().close();
        String output = new String(process.getInputStream().readAllBytes(), StandardCharsets.UTF_8);
        return new Result(process.onExit().join().exitValue() == 0, output);
    }

    /** With {@code setsid}, the script also outlives a kill of this process's whole group. */
    static AtExit atExit(List<String> lines) throws IOException {
        String script = UNINTERRUPTED + "read -r _; " + String.join("; ", lines);
        String detach = UNINTERRUPTED + "exec $(command -v setsid) /bin/sh -c \"$0\"";
        return new AtExit(new ProcessBuilder("/bin/sh", "-c", detach, script)
                .redirectErrorStream(true)
                .redirectOutput(ProcessBuilder.Redirect.DISCARD)
                .start());
    }

    static boolean has(String program) throws IOException {
        return run("command -v " + program).ok();
    }

    static boolean isRoot() throws IOException {
        return run("[ \"$(id -u)\" = 0 ]").ok();
    }

    static String quote(Object word) {
        String text = word.toString();
        return text.matches("[\\w@%+=:,./-]+") ? text : "'" + text.replace("'", "'\\''") + "'";
    }

    static String line(List<String> words) {
        return words.stream().map(Shell::quote).collect(Collectors.joining(" "));
    }
}
