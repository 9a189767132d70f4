package org.spanwake.cli.record;

import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Runs the {@code lttng} command, and adds advice on what to do to its error messages. */
final class Lttng {
    /**
     * A shell prefix that ignores signals. Ctrl-C goes to all processes of the terminal, and must not interrupt a
     * command that is ending a session.
     */
    private static final String UNINTERRUPTED = "trap '' INT HUP TERM; ";

    private static final String WARNING = "Warning: ";

    record Result(boolean ok, String output) {}

    private Lttng() {}

    static Result attempt(List<String> arguments) throws IOException {
        return shell(UNINTERRUPTED + "exec " + line(arguments));
    }

    static String run(List<String> arguments) throws IOException {
        Result result = attempt(arguments);
        if (!result.ok()) {
            throw failure(arguments, result);
        }
        return result.output();
    }

    static IOException failure(List<String> arguments, Result result) {
        return new IOException("this failed: " + line(arguments) + "\n"
                + result.output().strip() + remedy(arguments, result.output()));
    }

    /** Runs a command, and passes on its warnings, such as that of {@code start} about too little shared memory. */
    static void run(List<String> arguments, Consumer<String> say) throws IOException {
        run(arguments)
                .lines()
                .filter(line -> line.startsWith(WARNING))
                .forEach(line -> say.accept("LTTng warns: " + line.substring(WARNING.length())));
    }

    private static String remedy(List<String> arguments, String output) {
        if (arguments.contains("-k") && output.matches("(?si).*(root lttng-sessiond|tracing group|permission).*")) {
            return "\n" + NOT_ALLOWED;
        } else if (arguments.contains("-k") && output.contains("Kernel tracer not available")) {
            return "\nLTTng's kernel modules are not loaded. Install them (Debian: apt install lttng-modules-dkms"
                    + " linux-headers-$(uname -r)), check that 'modprobe lttng-tracer' works (Secure Boot needs them"
                    + " signed), and restart lttng-sessiond without --no-kernel. In a container, record on its host.";
        } else if (arguments.contains("enable-channel") || arguments.contains("start")) {
            return "\nIf memory is short, give a smaller --buffer-size.";
        } else if (Stream.of("stop", "--mi", "snapshot").anyMatch(arguments::contains)) {
            return "\nIf the disk has room, /dev/shm may have had none for LTTng's buffers. In LTTng 2.16 that ends the"
                    + " daemon that saves them. " + Buffers.ENLARGE_SHARED_MEMORY + ", and restart lttng-sessiond.";
        } else if (arguments.contains("add-trigger")) {
            return "\n--snapshot-on-slow needs LTTng 2.13 or later.";
        }
        return "";
    }

    static final String NOT_ALLOWED = "Tracing the kernel needs root's session daemon. Run this with sudo; or start the"
            + " daemon (sudo lttng-sessiond --daemonize), join its group (sudo usermod -aG tracing $USER) and log in"
            + " again.";

    /** Makes sure that there is a session daemon, and returns whether one had to be started. */
    static boolean findDaemon(boolean kernel) throws IOException {
        if (!shell("command -v lttng").ok()) {
            throw new IOException("lttng is missing: install it (Debian: apt install lttng-tools lttng-modules-dkms"
                    + " liblttng-ust-agent-java liblttng-ust-agent-java-jni).");
        } else if (attempt(List.of("list")).ok()) {
            return false;
        } else if (!kernel) {
            throw new IOException("no LTTng session daemon answers. Start one: lttng-sessiond --daemonize --no-kernel");
        } else if (!shell("[ \"$(id -u)\" = 0 ]").ok()) {
            throw new IOException("no LTTng session daemon answers. " + NOT_ALLOWED);
        } else if (!shell("lttng-sessiond --daemonize > /dev/null 2>&1").ok()) {
            throw new IOException("the LTTng session daemon does not start. To see why, run: lttng-sessiond --verbose");
        }
        return true;
    }

    /**
     * The user's current session, which their {@code lttng} commands act on by default. Creating a session changes it.
     */
    static Optional<String> currentSession() throws IOException {
        String home = System.getenv().getOrDefault("LTTNG_HOME", System.getenv().getOrDefault("HOME", "/"));
        Path settings = Path.of(home, ".lttngrc");
        return Files.isReadable(settings)
                ? Files.readAllLines(settings, StandardCharsets.ISO_8859_1).stream()
                        .filter(line -> line.startsWith("session="))
                        .map(line -> line.substring("session=".length()))
                        .findFirst()
                : Optional.empty();
    }

    /** Starts a shell that runs the commands once its input is closed, which also happens if Spanwake is killed. */
    static Process atExit(List<List<String>> commands) throws IOException {
        return atExit(commands.stream().map(Lttng::line).collect(Collectors.joining("; ")));
    }

    static Process atExit(String script) throws IOException {
        return new ProcessBuilder("/bin/sh", "-c", UNINTERRUPTED + "read -r _; " + script)
                .redirectErrorStream(true)
                .redirectOutput(ProcessBuilder.Redirect.DISCARD)
                .start();
    }

    /** Formats an {@code lttng} command for the shell. {@code --no-sessiond} keeps it from starting a daemon. */
    static String line(List<String> arguments) {
        return quote(Stream.concat(Stream.of("lttng", "--no-sessiond"), arguments.stream())
                .toList());
    }

    static String quote(List<String> words) {
        return words.stream()
                .map(word -> word.matches("[\\w@%+=:,./-]+") ? word : "'" + word.replace("'", "'\\''") + "'")
                .collect(Collectors.joining(" "));
    }

    static Result shell(String script) throws IOException {
        Process process = new ProcessBuilder("/bin/sh", "-c", script)
                .redirectErrorStream(true)
                .start();
        process.getOutputStream().close();
        String output = new String(process.getInputStream().readAllBytes(), StandardCharsets.UTF_8);
        return new Result(process.onExit().join().exitValue() == 0, output);
    }
}
