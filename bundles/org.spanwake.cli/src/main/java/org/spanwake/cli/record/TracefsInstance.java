package org.spanwake.cli.record;

import static java.nio.file.StandardOpenOption.APPEND;
import static java.nio.file.StandardOpenOption.WRITE;

import java.io.Closeable;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.UUID;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * An instance of tracefs, with its own buffers, clock and events, and a group of probes of the same name. Nothing else
 * in tracefs is written to, so other tracing goes on undisturbed.
 *
 * <p>Three things clean up after a kill. The kernel stops the instance and frees its buffers, because {@code
 * free_buffer} is closed. A shell that was waiting removes the instance and the probes. If that was killed as well, as
 * in a container, the next recorder removes them, by the process id in their name.
 */
final class TracefsInstance implements AutoCloseable {
    private static final Pattern NAME = Pattern.compile("spanwake_(\\d{1,9})_\\p{XDigit}{8}");
    private static final String PROBES = "dynamic_events";

    /** A line to write to one of the instance's files. */
    record Setting(String file, String value) {}

    final String name;
    private final KernelFiles kernel;
    private final Path folder;
    private Shell.@Nullable AtExit remover;
    private @Nullable Closeable buffers;

    TracefsInstance(KernelFiles kernel) {
        this(
                kernel,
                "spanwake_" + ProcessHandle.current().pid() + "_"
                        + UUID.randomUUID().toString().substring(0, 8));
    }

    TracefsInstance(KernelFiles kernel, String name) {
        this.kernel = kernel;
        this.name = name;
        folder = kernel.tracefs().resolve("instances").resolve(name);
    }

    Path file(String path) {
        return folder.resolve(path);
    }

    /**
     * What every instance needs. It inherits its options from the top of tracefs, where anyone may have changed them.
     * Only in {@code overwrite} mode does the kernel mark where events were lost.
     */
    static List<Setting> settings(long bufferBytes) {
        List<Setting> settings =
                new ArrayList<>(List.of(new Setting("tracing_on", "0"), new Setting("trace_clock", "mono")));
        Stream.of("overwrite disable_on_free markers context-info noraw nohex nobin nolatency-format".split(" "))
                .forEach(option -> settings.add(new Setting("trace_options", option)));
        settings.add(new Setting("buffer_size_kb", Long.toString(bufferBytes >> 10)));
        return settings;
    }

    /** Makes the instance, with tracing off. It mounts tracefs if that is to be in its usual place. */
    void create(long bufferBytes) throws IOException {
        if (!Files.exists(kernel.tracefs().resolve("instances"))) {
            if (!kernel.tracefs().equals(KernelFiles.USUAL_TRACEFS)) {
                throw new IOException("TRACEFS_PATH is " + kernel.tracefs() + ", where no tracefs can be seen");
            }
            Shell.Result mounted = Shell.run(mount());
            if (!mounted.ok()) {
                throw new IOException(
                        mounted.output().strip().lines().findFirst().orElse("mount failed"));
            }
        }
        removeAbandoned();
        remover = Shell.atExit(removal());
        Files.createDirectories(folder);
        buffers = Files.newOutputStream(file("free_buffer"), WRITE, APPEND);
        for (Setting setting : settings(bufferBytes)) {
            set(setting.file, setting.value);
        }
        // These exist only in kernels that can record stacks. They would follow every event.
        for (String option : List.of("options/stacktrace", "options/userstacktrace")) {
            if (Files.exists(file(option))) {
                set(option, "0");
            }
        }
    }

    private String mount() {
        String tracefs = Shell.quote(kernel.tracefs());
        return "[ -d " + tracefs + "/instances ] || mount -t tracefs nodev " + tracefs;
    }

    /** What {@link #create} does, as lines of a shell script. */
    List<String> creation(long bufferBytes) {
        List<String> lines = new ArrayList<>(List.of(mount(), "mkdir " + Shell.quote(folder)));
        settings(bufferBytes).forEach(setting -> lines.add(line(setting)));
        return lines;
    }

    String line(Setting setting) {
        return "echo " + Shell.quote(setting.value) + " >> " + Shell.quote(file(setting.file));
    }

    String definition(String probe) {
        return "echo " + Shell.quote(probe) + " >> "
                + Shell.quote(kernel.tracefs().resolve(PROBES));
    }

    void set(String file, String value) throws IOException {
        append(file(file), value);
    }

    /** Defines a probe, which must be in the group {@link #name}. */
    void define(String probe) throws IOException {
        append(kernel.tracefs().resolve(PROBES), probe);
    }

    /** Never truncates, which would remove everybody's probes. */
    private static void append(Path file, String line) throws IOException {
        try {
            Files.writeString(file, line + '\n', WRITE, APPEND);
        } catch (IOException e) {
            // An error of the write itself does not name the file.
            throw e.getClass() == IOException.class ? new IOException(file + ": " + e.getMessage(), e) : e;
        }
    }

    /** The lines of a shell script that remove the instance and its probes. */
    List<String> removal() {
        String instance = Shell.quote(folder);
        String probes = Shell.quote(kernel.tracefs().resolve(PROBES));
        return List.of(
                "[ ! -d " + instance + " ] || echo 0 >> " + instance + "/events/enable",
                // An instance cannot be removed until a killed process has closed its files.
                "for try in 1 2 3 4 5; do [ ! -d " + instance + " ] || rmdir " + instance + " || sleep 1; done",
                "for probe in $(sed -n 's|^[a-z0-9]*:\\(" + name + "/[^ ]*\\).*|\\1|p' " + probes
                        + "); do echo \"-:$probe\" >> " + probes + "; done");
    }

    private void removeAbandoned() throws IOException {
        String names = String.join(
                " ",
                Objects.requireNonNullElse(folder.resolveSibling("").toFile().list(), new String[0]));
        Path probes = kernel.tracefs().resolve(PROBES);
        if (Files.exists(probes)) {
            names += Files.readString(probes, StandardCharsets.ISO_8859_1);
        }
        List<String> abandoned = NAME.matcher(names)
                .results()
                .filter(found -> !Files.exists(kernel.proc().resolve(found.group(1))))
                .map(MatchResult::group)
                .distinct()
                .toList();
        for (String other : abandoned) {
            Shell.run(String.join("; ", new TracefsInstance(kernel, other).removal()));
        }
    }

    /** Close all other files of the instance first. */
    @Override
    public void close() throws IOException {
        try (Shell.AtExit last = remover;
                Closeable first = buffers) {
            remover = null;
        }
    }
}
