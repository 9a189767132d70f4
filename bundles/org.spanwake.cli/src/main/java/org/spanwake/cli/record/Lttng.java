package org.spanwake.cli.record;

import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.stream.Stream;

/** Runs the {@code lttng} command, and adds advice on what to do to its error messages. */
final class Lttng {
    private static final String WARNING = "Warning: ";

    private Lttng() {}

    static Shell.Result attempt(List<String> arguments) throws IOException {
        return Shell.run(Shell.UNINTERRUPTED + "exec " + line(arguments));
    }

    static String run(List<String> arguments) throws IOException {
        Shell.Result result = attempt(arguments);
        if (!result.ok()) {
            throw failure(arguments, result);
        }
        return result.output();
    }

    static IOException failure(List<String> arguments, Shell.Result result) {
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
                    + " signed), and restart lttng-sessiond without --no-kernel. --tracer tracefs needs none of that.";
        } else if (arguments.contains("enable-channel") || arguments.contains("start")) {
            return "\nIf memory is short, give a smaller --buffer-size.";
        } else if (Stream.of("stop", "--mi", "snapshot").anyMatch(arguments::contains)) {
            return "\nIf the disk has room, /dev/shm may have had none for LTTng's buffers. In LTTng 2.16 that ends the"
                    + " daemon that saves them. " + LttngBuffers.ENLARGE_SHARED_MEMORY
                    + ", and restart lttng-sessiond.";
        } else if (arguments.contains("add-trigger")) {
            return "\n--snapshot-on-slow needs LTTng 2.13 or later.";
        }
        return "";
    }

    static final String NOT_ALLOWED = "Tracing the kernel needs root's session daemon. Run this with sudo; or start the"
            + " daemon (sudo lttng-sessiond --daemonize), join its group (sudo usermod -aG tracing $USER) and log in"
            + " again.";

    /** Why an installed LTTng could not record now. It starts and loads nothing to find out. */
    static Optional<String> whyNotReady(boolean kernel) throws IOException {
        if (attempt(List.of("list")).ok()) {
            return !kernel || attempt(List.of("list", "-k")).ok()
                    ? Optional.empty()
                    : Optional.of("LTTng's session daemon cannot trace the kernel");
        } else if (!kernel || !Shell.isRoot()) {
            return Optional.of("no LTTng session daemon answers");
        }
        return Shell.run("[ -e /proc/lttng ] || PATH=$PATH:/usr/sbin:/sbin modprobe --dry-run lttng-tracer")
                        .ok()
                ? Optional.empty()
                : Optional.of("this kernel has no LTTng modules");
    }

    /** Makes sure that there is a session daemon, and returns whether one had to be started. */
    static boolean findDaemon(boolean kernel) throws IOException {
        if (!Shell.has("lttng")) {
            throw new IOException("lttng is missing: install it (Debian: apt install lttng-tools lttng-modules-dkms"
                    + " liblttng-ust-agent-java liblttng-ust-agent-java-jni), or give --tracer tracefs.");
        } else if (attempt(List.of("list")).ok()) {
            return false;
        } else if (!kernel) {
            throw new IOException("no LTTng session daemon answers. Start one: lttng-sessiond --daemonize --no-kernel");
        } else if (!Shell.isRoot()) {
            throw new IOException("no LTTng session daemon answers. " + NOT_ALLOWED);
        } else if (!Shell.run("lttng-sessiond --daemonize > /dev/null 2>&1").ok()) {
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

    /** Formats an {@code lttng} command for the shell. {@code --no-sessiond} keeps it from starting a daemon. */
    static String line(List<String> arguments) {
        return Shell.line(Stream.concat(Stream.of("lttng", "--no-sessiond"), arguments.stream())
                .toList());
    }
}
