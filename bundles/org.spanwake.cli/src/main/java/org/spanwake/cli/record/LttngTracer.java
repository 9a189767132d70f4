package org.spanwake.cli.record;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.UUID;
import java.util.function.Consumer;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.apache.commons.io.FileUtils;
import org.apache.commons.io.file.PathUtils;
import org.apache.commons.io.function.IOConsumer;
import org.jspecify.annotations.Nullable;
import org.spanwake.engine.internal.model.Pause;
import org.spanwake.engine.internal.pipeline.Pipeline;
import org.spanwake.engine.internal.text.Words;

/** Records with an LTTng session of its own. {@link SessionCommands#bell()} explains how it learns of slow requests. */
final class LttngTracer implements Tracer {
    /** How long to wait for running JVMs to find a new daemon. LTTng's Java agent looks every three seconds. */
    private static final long RECONNECT_MILLIS = 3500;

    private final Options options;
    private final Consumer<String> say;
    private final LttngBuffers buffers;
    private final SessionCommands commands;
    private final UserSpaceCheck userSpace;
    private final long maxDisk;
    private final Path bellFolder;
    private final List<Pause> pauses = new ArrayList<>();
    private long pausedAt;
    private boolean hasSaved;
    private Shell.@Nullable AtExit destroyer;

    LttngTracer(Options options, Machine machine, Consumer<String> say) {
        this.options = options;
        this.say = say;
        buffers = new LttngBuffers(options, machine);
        commands = new SessionCommands(
                options, "spanwake-" + UUID.randomUUID().toString().substring(0, 8), buffers);
        userSpace = new UserSpaceCheck(buffers);
        Options.Flight flight = options.flight();
        maxDisk = flight == null ? 0 : flight.maxDisk(buffers.snapshot(), machine);
        bellFolder = Path.of(System.getProperty("java.io.tmpdir"), commands.bell());
    }

    @Override
    public List<String> script(String workload) {
        List<String> lines = new ArrayList<>();
        Consumer<List<String>> add = arguments -> lines.add(Lttng.line(arguments));
        Options.Flight flight = options.flight();
        commands.setUp(bellFolder).forEach(add);
        commands.probes().forEach(probe -> lines.add(Lttng.line(probe.command()) + " || true"));
        add.accept(commands.start());
        if (flight != null) {
            add.accept(commands.arm(flight));
            lines.add("# each time that the bell's folder gets a snapshot:");
            if (options.kernel()) {
                lines.add("#   " + Lttng.line(commands.stateDump()));
            }
            // The recorder also stops the session for the copy. A script should not, as it notes no pauses.
            lines.add("#   " + Lttng.line(commands.snapshot(maxDisk)));
        }
        lines.add(workload);
        add.accept(commands.stop());
        commands.destroy().forEach(add);
        return lines;
    }

    @Override
    public void prepare() throws IOException {
        buffers.requireRoom();
        buffers.shortage().ifPresent(say);
        if (Lttng.findDaemon(options.kernel())) {
            say.accept("started lttng-sessiond, which stays running");
            Recorder.pause(options.command().isEmpty() ? RECONNECT_MILLIS : 0);
        }
        if (options.kernel()) {
            // Check access with a short command first. A daemon that refuses a longer one may hang up before lttng has
            // sent it, and then no reason is printed.
            Lttng.run(List.of("list", "-k"));
        }
        List<String> undo =
                new ArrayList<>(commands.destroy().stream().map(Lttng::line).toList());
        if (options.flight() != null) {
            Files.createDirectory(bellFolder);
            undo.add("rm -rf " + Shell.quote(bellFolder));
        }
        destroyer = Shell.atExit(undo);
        createSessions();
        for (SessionCommands.Probe probe : commands.probes()) {
            if (!Lttng.attempt(probe.command()).ok()) {
                say.accept("the kernel allows no probe on " + probe.function() + ", so " + probe.shows()
                        + " are not recorded");
            }
        }
    }

    /** Leaves the user's current session as it was. */
    private void createSessions() throws IOException {
        Optional<String> current = Lttng.currentSession();
        try {
            for (List<String> command : commands.setUp(bellFolder)) {
                Lttng.run(command, say);
            }
        } finally {
            if (current.isPresent()) {
                Lttng.attempt(List.of("set-session", current.get()));
            }
        }
    }

    /** A flight recorder fails now, not at the first slow request, if a running service has got no buffers. */
    @Override
    public void start() throws IOException {
        Lttng.run(commands.start(), say);
        if (options.flight() != null && options.command().isEmpty()) {
            trySnapshot();
        }
    }

    @Override
    public Totals finish() throws IOException {
        if (options.flight() != null) {
            return new Totals(hasSaved ? SyncEvents.RECORDED : trySnapshot(), List.of());
        }
        Lttng.run(commands.stop());
        long discarded = Pattern.compile("<discarded_events>(\\d+)<")
                .matcher(Lttng.run(List.of("--mi", "xml", "list", commands.session)))
                .results()
                // LTTng 2.13 sometimes sets the top bit of a user-space count.
                .mapToLong(count -> Long.parseUnsignedLong(count.group(1)) & Long.MAX_VALUE)
                .sum();
        return new Totals(
                userSpace.syncEvents(options.output()),
                discarded == 0
                        ? List.of()
                        : List.of("LTTng discarded " + Words.number(discarded) + " events. "
                                + buffers.remedyForLosses()));
    }

    /** Looks at the newest quarter of the buffers, in a snapshot that is deleted afterwards. */
    private SyncEvents trySnapshot() throws IOException {
        Path trial = Files.createTempDirectory(options.output(), "trial");
        try {
            return takeSnapshot(commands.trialSnapshot(Math.min(maxDisk, buffers.snapshot() / 4), trial))
                    ? userSpace.syncEvents(folders(trial).stream().findFirst().orElse(trial))
                    // Nothing is known, so nothing is to be said against the emitters.
                    : SyncEvents.RECORDED;
        } finally {
            PathUtils.deleteDirectory(trial);
        }
    }

    @Override
    public void rotate(Path chunk) throws IOException {
        Lttng.run(commands.rotate());
        List<Path> archived = folders(options.output().resolve("archives"));
        if (archived.size() != 1) {
            throw new IOException(
                    "LTTng session " + commands.session + " was rotated by someone else. Leave that to Spanwake.");
        }
        Files.move(archived.get(0), chunk);
    }

    @Override
    public void dumpState() throws IOException {
        if (options.kernel()) {
            Lttng.run(commands.stateDump());
        }
    }

    @Override
    public long snapshotBytes() {
        return buffers.snapshot();
    }

    @Override
    public void watchForSlowRequest(boolean watch) throws IOException {
        Options.Flight flight = options.flight();
        if (watch && flight != null) {
            // The method of this name in PathUtils would leave the snapshot's empty folders.
            FileUtils.cleanDirectory(bellFolder.toFile());
            Lttng.run(commands.arm(flight));
        } else {
            Lttng.run(commands.disarm());
        }
    }

    @Override
    public boolean sawSlowRequest() throws IOException {
        return !PathUtils.isEmptyDirectory(bellFolder);
    }

    @Override
    public void pause() throws IOException {
        dumpState();
        pausedAt = System.nanoTime();
        Lttng.run(commands.stop());
    }

    @Override
    public Optional<Path> snapshot(long maxBytes, Path suggested) throws IOException {
        List<Path> before = folders(options.output());
        if (!takeSnapshot(commands.snapshot(maxBytes))) {
            return Optional.empty();
        }
        Optional<Path> saved = folders(options.output()).stream()
                .filter(folder -> !before.contains(folder))
                .findFirst();
        if (saved.isPresent()) {
            hasSaved = true;
            notePauses(saved.get());
            userSpace.requireBuffers(saved.get());
        }
        return saved;
    }

    /** Lists the pauses so far in each trace of a snapshot, whose buffers may reach back over them. */
    private void notePauses(Path snapshot) throws IOException {
        if (!pauses.isEmpty()) {
            try (Stream<Path> below = Files.walk(snapshot)) {
                IOConsumer.forEach(below.filter(Pipeline::isTrace).toList(), trace -> Pause.write(pauses, trace));
            }
        }
    }

    /** Runs a snapshot's command. Returns false if its maximum size is too small for any. */
    private static boolean takeSnapshot(List<String> command) throws IOException {
        Shell.Result result = Lttng.attempt(command);
        if (!result.ok() && !result.output().contains("size")) {
            throw Lttng.failure(command, result);
        }
        return result.ok();
    }

    private static List<Path> folders(Path parent) throws IOException {
        try (Stream<Path> entries = Files.list(parent)) {
            return entries.filter(Files::isDirectory).toList();
        }
    }

    @Override
    public void resume() throws IOException {
        Lttng.run(commands.start());
        pauses.add(new Pause(pausedAt, System.nanoTime()));
    }

    @Override
    public void close() throws IOException {
        if (destroyer != null) {
            destroyer.close();
        }
    }
}
