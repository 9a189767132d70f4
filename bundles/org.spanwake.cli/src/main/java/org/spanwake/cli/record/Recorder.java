package org.spanwake.cli.record;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.OptionalInt;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Consumer;
import java.util.function.LongPredicate;
import java.util.stream.Stream;
import org.apache.commons.io.file.PathUtils;
import org.apache.commons.io.function.IOSupplier;
import org.jspecify.annotations.Nullable;
import org.spanwake.cli.rings.Drainer;
import org.spanwake.engine.internal.text.Words;

/** Makes one recording: sets up a tracer, runs the command or waits, and ends the tracing. */
public final class Recorder {
    private static final long SECOND = 1_000_000_000;
    private static final long POLL_MILLIS = 50;

    /** The most memory that the rings' events take while they wait for a snapshot or a chunk. */
    private static final long MAX_HISTORY = 256L << 20;

    /** The most disk that stacks take in a recording, and in a snapshot or a chunk. */
    private static final long MAX_STACKS = 2L << 30;

    private static final long MAX_SNAPSHOT_STACKS = 32L << 20;

    /** How long a command has to act on the terminal's Ctrl-C, before it is told to end. */
    private static final long GRACE_MILLIS = 2000;

    /** What a recording left to analyse. */
    public enum Outcome {
        SPANS,
        NO_SYNC_EVENT,
        /** A flight recorder saved no snapshot, or the chunks have gone to their reader. */
        NOTHING
    }

    private final Options options;
    private final Consumer<String> say;
    private final Machine machine;
    private final CgroupSampler cgroupSampler = new CgroupSampler(KernelFiles.HOST.proc(), this::followedPids);
    private final Rotation.@Nullable Settings rotation;
    private @Nullable FollowedService service;
    private @Nullable Process child;

    /** With a {@code rotation}, the output folder gets chunks, and the recording outlasts a restart of the service. */
    public Recorder(Options options, Rotation.@Nullable Settings rotation, Consumer<String> say) throws IOException {
        this.rotation = rotation;
        this.options = options;
        this.say = say;
        machine = Machine.read(options.output());
    }

    /** What {@link #record} would do, as lines of a shell script. */
    public List<String> script() {
        Duration duration = options.duration();
        String wait = duration == null ? "read -r _   # until Enter" : "sleep " + duration.toMillis() / 1000.0;
        List<String> lines = new ArrayList<>(options.tracer()
                .create(options, machine, say)
                .script(options.command().isEmpty() ? wait : TracedCommand.line(options)));
        lines.add("# spanwake record also drains the emitters' rings"
                + (options.kernel() ? ", and as root measures CPU throttling with probes in tracefs" : ""));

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
        Long pid = options.pid();
        if (pid != null) {
            service = new FollowedService(pid);
        }
        Files.createDirectories(output);
        OwnProcess.rename();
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
        try (ThrottleProbes probes = new ThrottleProbes(KernelFiles.HOST);
                Tracer tracer = options.tracer().create(options, machine, say)) {
            tracer.prepare();
            if (options.kernel()) {
                cgroupSampler.measure(probes, say);
            }
            cgroupSampler.sample(true);
            tracer.start();
            Options.Flight settings = options.flight();
            long maxDisk = settings == null ? 0 : settings.maxDisk(tracer.snapshotBytes(), machine);
            // There are fewer sync events than kernel events, so a quarter of the room reaches back as far.
            long history = rotation != null
                    ? MAX_HISTORY
                    : Math.min(
                            MAX_HISTORY, Math.min(maxDisk, options.kernelBuffer(machine) * machine.presentCpus()) / 4);
            try (JvmStacks stacks = stacks(maxDisk);
                    SpanRings rings =
                            new SpanRings(options, follows(), stacks, history, KernelFiles.HOST.clock(), say)) {
                FlightRecorder flight = settings == null
                        ? null
                        : new FlightRecorder(
                                options.output(), settings.holdOff(), maxDisk, tracer, rings, cgroupSampler, say);
                stacks.awaitStart(interrupts::wasReceived);
                begin(rings, flight, interrupts);
                if (rotation != null) {
                    Rotation chunks = new Rotation(options.output(), rotation, tracer, rings, cgroupSampler);
                    await(interrupts, tracer, chunks::step);
                    chunks.finish();
                    return Outcome.NOTHING;
                }
                await(interrupts, tracer, () -> flight == null || flight.step());
                return flight == null ? finish(tracer, rings) : finish(tracer, rings, flight.finish());
            }
        }
    }

    private void begin(SpanRings rings, @Nullable FlightRecorder flight, Interrupts interrupts) throws IOException {
        if (flight != null) {
            flight.begin();
        }
        if (service != null && !rings.hasEmitter()) {
            say.accept("process " + service.pid() + " and those below it have no emitter's ring yet");
        }
        if (service == null && options.command().isEmpty() && options.stacks()) {
            say.accept("no JVM gives stacks, as none is named: use --pid for that, or --no-stacks to hide this note");
        }
        if (rotation == null) {
            say.accept((flight == null ? "recording to " : "waiting for slow requests; snapshots go to ")
                    + options.output() + " (Ctrl-C ends it)");
        }
        if (!options.command().isEmpty() && !interrupts.wasReceived()) {
            child = TracedCommand.start(options, rotation != null);
        }
    }

    /** Whose rings are drained: with --pid, those of that service and of the command. */
    private LongPredicate follows() {
        return service == null
                ? pid -> true
                : Drainer.treeOf(ProcessHandle.current().pid()).or(service::contains);
    }

    /** JFR is started only in the JVMs that the user has named: those of the command, and those of --pid. */
    private JvmStacks stacks(long maxDisk) {
        LongPredicate named =
                service == null ? Drainer.treeOf(ProcessHandle.current().pid()) : follows();
        boolean inParts = options.flight() != null || rotation != null;
        long room = options.flight() != null ? maxDisk : machine.freeDisk();
        long maxBytes = Math.min(inParts ? MAX_SNAPSHOT_STACKS : MAX_STACKS, room / 4);
        return new JvmStacks(options.output(), options.stacks() ? named : pid -> false, maxBytes, inParts, say);
    }

    /** Polls until the recording is over. {@code step} runs each time, and returns whether to go on. */
    private void await(Interrupts interrupts, Tracer tracer, IOSupplier<Boolean> step) throws IOException {
        Duration duration = options.duration();
        long began = System.nanoTime();
        long lastSampleNanos = began;
        while (!interrupts.wasReceived()
                && (child == null || child.isAlive())
                && (service == null || rotation != null || service.isAlive())
                && (duration == null || System.nanoTime() - began < duration.toNanos())
                && step.get()) {
            tracer.check();
            if (System.nanoTime() - lastSampleNanos >= SECOND) {
                lastSampleNanos = System.nanoTime();
                cgroupSampler.sample(false);
                if (service != null && rotation != null) {
                    service.followRestart(say);
                }
            }
            pause(POLL_MILLIS);
        }
        if (service != null && rotation == null && !service.isAlive()) {
            say.accept("process " + service.pid() + " has ended");
        }
    }

    private long[] followedPids() {
        return Stream.concat(
                        ProcessHandle.current().descendants(),
                        Stream.ofNullable(service).flatMap(FollowedService::processes))
                .mapToLong(ProcessHandle::pid)
                .toArray();
    }

    private Outcome finish(Tracer tracer, SpanRings rings) throws IOException {
        Tracer.Totals totals;
        try {
            totals = rings.finish().plus(tracer.finish());
        } finally {
            cgroupSampler.sample(true);
            cgroupSampler.write(options.output());
        }
        String size = "recorded " + Words.size(PathUtils.sizeOfDirectory(options.output()));
        if (!totals.losses().isEmpty()) {
            say.accept(size + ", but " + String.join(" Also, ", totals.losses()));
        }
        if (!hasSpans(totals)) {
            return Outcome.NO_SYNC_EVENT;
        } else if (totals.losses().isEmpty()) {
            say.accept(size + "; no event was lost");
        }
        return Outcome.SPANS;
    }

    private Outcome finish(Tracer tracer, SpanRings rings, int snapshots) throws IOException {
        say.accept(snapshots > 0 ? "snapshots: " + snapshots : "no snapshot was saved");
        Tracer.Totals totals = rings.finish().plus(tracer.finish());
        totals.losses().forEach(say);
        return hasSpans(totals) && snapshots > 0 ? Outcome.SPANS : Outcome.NOTHING;
    }

    /** If it has none, tells the user the likely reason. */
    private boolean hasSpans(Tracer.Totals totals) {
        if (totals.syncEvents() != SyncEvents.RECORDED) {
            say.accept(totals.syncEvents().explain(options));
        }
        return totals.syncEvents() == SyncEvents.RECORDED;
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
    public OptionalInt awaitCommand(Consumer<String> tell) {
        if (child == null) {
            return OptionalInt.empty();
        }
        if (child.isAlive()) {
            tell.accept("the recording has ended; waiting for the command to end");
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
