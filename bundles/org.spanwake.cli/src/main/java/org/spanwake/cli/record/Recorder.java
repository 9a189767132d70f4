package org.spanwake.cli.record;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.OptionalInt;
import java.util.UUID;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Consumer;
import org.apache.commons.io.file.PathUtils;
import org.jspecify.annotations.Nullable;
import org.spanwake.engine.internal.text.Words;

/** Makes one recording: sets up an LTTng session, runs the command or waits, and ends the session. */
public final class Recorder {
    private static final long SECOND = 1_000_000_000;
    private static final long POLL_MILLIS = 50;

    /** How long to wait for running JVMs to find a new daemon. LTTng's Java agent looks every three seconds. */
    private static final long RECONNECT_MILLIS = 3500;

    /** How long a command has to act on the terminal's Ctrl-C, before it is told to end. */
    private static final long GRACE_MILLIS = 2000;

    /** What a recording left to analyse. */
    public enum Outcome {
        SPANS,
        NO_SYNC_EVENT,
        NO_SNAPSHOT
    }

    private final Options options;
    private final Consumer<String> say;
    private final Buffers buffers;
    private final SessionCommands commands;
    private final CgroupSampler cgroupSampler = new CgroupSampler(Path.of("/proc"), Recorder::descendants);
    private @Nullable Process child;

    public Recorder(Options options, Consumer<String> say) throws IOException {
        this.options = options;
        this.say = say;
        buffers = new Buffers(options, Machine.read(options.output()));
        commands = new SessionCommands(
                options, "spanwake-" + UUID.randomUUID().toString().substring(0, 8), buffers);
    }

    /** What {@link #record} would run, as lines of a shell script. */
    public List<String> script() {
        List<String> lines = new ArrayList<>();
        Consumer<List<String>> add = arguments -> lines.add(Lttng.line(arguments));
        Options.Flight flight = options.flight();
        add.accept(commands.create());
        commands.configure().forEach(add);
        commands.probes().forEach(probe -> lines.add(Lttng.line(probe.command()) + " || true"));
        if (options.kernel()) {
            lines.add("# as root, spanwake record also measures CPU throttling, with probes in tracefs");
        }
        add.accept(commands.start());
        if (flight != null) {
            commands.makeBell(Path.of(System.getProperty("java.io.tmpdir"), commands.bell()))
                    .forEach(add);
            add.accept(commands.arm(flight));
            lines.add("# each time that the bell's folder gets a snapshot:");
            if (options.kernel()) {
                lines.add("#   " + Lttng.line(commands.stateDump()));
            }
            // The recorder also stops the session for the copy. A script should not, as it notes no pauses.
            lines.add("#   " + Lttng.line(commands.snapshot(buffers.maxDisk(flight))));
        }
        Duration duration = options.duration();
        if (!options.command().isEmpty()) {
            lines.add(TracedCommand.VARIABLE + "=" + Lttng.quote(List.of(TracedCommand.javaOptions(options))) + " "
                    + Lttng.quote(options.command()));
        } else {
            lines.add(duration == null ? "read -r _   # until Enter" : "sleep " + duration.toMillis() / 1000.0);
        }
        add.accept(commands.stop());
        commands.destroy().forEach(add);
        return lines;
    }

    /** Records until the command ends, the time is up or a signal comes. */
    public Outcome record() throws IOException {
        Path output = options.output();
        boolean existed = Files.exists(output);
        if (existed && !(Files.isDirectory(output) && PathUtils.isEmptyDirectory(output))) {
            throw new IOException(output + ": this exists and is no empty folder. Choose another for --output.");
        }
        if (!options.command().isEmpty()) {
            TracedCommand.check(options);
        }
        buffers.requireRoom();
        buffers.shortage().ifPresent(say);
        if (Lttng.findDaemon(options.kernel())) {
            say.accept("started lttng-sessiond, which stays running");
            pause(options.command().isEmpty() ? RECONNECT_MILLIS : 0);
        }
        if (options.kernel()) {
            // Check access with a short command first. A daemon that refuses a longer one may hang up before lttng has
            // sent it, and then no reason is printed.
            Lttng.run(List.of("list", "-k"));
        }
        Files.createDirectories(output);
        nameProcess();
        try (Interrupts interrupts = new Interrupts()) {
            try {
                return trace(interrupts);
            } finally {
                forwardSignal(interrupts);
            }
        } finally {
            if (!existed
                    && Files.isDirectory(output)
                    && PathUtils.countDirectory(output).getFileCounter().get() == 0) {
                PathUtils.deleteDirectory(output);
            }
        }
    }

    private Outcome trace(Interrupts interrupts) throws IOException {
        Options.Flight settings = options.flight();
        try (FlightRecorder flight = settings == null
                        ? null
                        : new FlightRecorder(options, settings, buffers, commands, cgroupSampler, say);
                ThrottleProbes probes = options.kernel() ? new ThrottleProbes(commands.session) : null;
                Session session = new Session(commands)) {
            List<List<String>> setUp = new ArrayList<>(List.of(commands.create()));
            setUp.addAll(commands.configure());
            setUp.addAll(flight == null ? List.of() : flight.setUp());
            session.setUp(setUp, say);
            for (SessionCommands.Probe probe : commands.probes()) {
                if (!Lttng.attempt(probe.command()).ok()) {
                    say.accept("the kernel allows no probe on " + probe.function() + ", so " + probe.shows()
                            + " are not recorded");
                }
            }
            if (probes != null) {
                cgroupSampler.measure(probes, say);
            }
            cgroupSampler.sample(true);
            Lttng.run(commands.start(), say);
            if (flight != null) {
                flight.begin();
            }
            say.accept((flight == null ? "recording to " : "waiting for slow requests; snapshots go to ")
                    + options.output() + " (Ctrl-C ends it)");
            if (!options.command().isEmpty() && !interrupts.wasReceived()) {
                child = TracedCommand.start(options);
            }
            await(interrupts, flight);
            if (flight != null) {
                return flight.finish();
            }
            try {
                return report(session.stop());
            } finally {
                cgroupSampler.sample(true);
                cgroupSampler.write(options.output());
            }
        }
    }

    private void await(Interrupts interrupts, @Nullable FlightRecorder flight) throws IOException {
        Duration duration = options.duration();
        long began = System.nanoTime();
        long lastSampleNanos = began;
        while (!interrupts.wasReceived()
                && (child == null || child.isAlive())
                && (duration == null || System.nanoTime() - began < duration.toNanos())
                && (flight == null || flight.step())) {
            if (System.nanoTime() - lastSampleNanos >= SECOND) {
                lastSampleNanos = System.nanoTime();
                cgroupSampler.sample(false);
            }
            pause(POLL_MILLIS);
        }
    }

    private static long[] descendants() {
        return ProcessHandle.current()
                .descendants()
                .mapToLong(ProcessHandle::pid)
                .toArray();
    }

    /** Renames this process. The recorder appears in its own trace, where "java" would be taken for the service. */
    private static void nameProcess() {
        try {
            Files.writeString(Path.of("/proc/self/comm"), "spanwake");
        } catch (IOException harmless) {
            return;
        }
    }

    private Outcome report(long discarded) throws IOException {
        UserSpaceCheck check = new UserSpaceCheck(options, buffers, say);
        check.requireBuffers(options.output());
        String size = "recorded " + Words.size(PathUtils.sizeOfDirectory(options.output()));
        if (discarded > 0) {
            say.accept(size + ", but LTTng discarded " + Words.number(discarded) + " events. "
                    + buffers.remedyForLosses());
        }
        boolean hasSpans = check.hasSyncEvents(options.output());
        if (discarded == 0 && hasSpans) {
            say.accept(size + "; no event was lost");
        }
        return hasSpans ? Outcome.SPANS : Outcome.NO_SYNC_EVENT;
    }

    private void forwardSignal(Interrupts interrupts) {
        if (child != null && interrupts.wasReceived()) {
            for (long waited = 0;
                    interrupts.wasKeyboard() && child.isAlive() && waited < GRACE_MILLIS;
                    waited += POLL_MILLIS) {
                pause(POLL_MILLIS);
            }
            child.destroy();
        }
    }

    /** Waits for the command, if one was started, and returns its exit status. Signals are passed on to it. */
    public OptionalInt awaitCommand() {
        if (child == null) {
            return OptionalInt.empty();
        }
        if (child.isAlive()) {
            say.accept("the recording has ended; waiting for the command to end");
            try (Interrupts interrupts = new Interrupts()) {
                while (child.isAlive() && !interrupts.wasReceived()) {
                    pause(POLL_MILLIS);
                }
                forwardSignal(interrupts);
            }
        }
        return OptionalInt.of(child.onExit().join().exitValue());
    }

    static void pause(long millis) {
        LockSupport.parkNanos(millis * 1_000_000);
    }
}
