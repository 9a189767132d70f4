package org.spanwake.emitter.jfr;

import java.io.File;
import java.io.IOException;
import java.util.Arrays;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import jdk.jfr.EventType;
import jdk.jfr.FlightRecorder;
import jdk.jfr.Recording;
import jdk.jfr.RecordingState;
import org.jspecify.annotations.Nullable;
import org.spanwake.emitter.internal.Settings;
import org.spanwake.emitter.internal.StackSource;
import org.spanwake.emitter.internal.VirtualThreadHooks;

/**
 * A JFR recording with Spanwake's settings. It follows the chunks in JFR's repository, which JFR flushes once a second,
 * so a JVM that is killed loses only its last second.
 */
public final class JfrRun implements StackSource {
    private static final String REPOSITORY = "jdk.jfr.repository";

    /** Unlike parks and reads, waits for a monitor are rare in a healthy service, so even short ones are recorded. */
    private static final String MONITOR = "jdk.JavaMonitorEnter";

    private static final List<String> WAITS = List.of(
            MONITOR,
            "jdk.JavaMonitorWait",
            "jdk.ThreadPark",
            "jdk.ThreadSleep",
            "jdk.SocketRead",
            "jdk.SocketWrite",
            "jdk.FileRead",
            "jdk.FileWrite",
            "jdk.FileForce",
            "jdk.VirtualThreadPinned",
            "jdk.ExecuteVMOperation",
            "jdk.ZAllocationStall",
            ParkEvent.NAME);

    private static final List<String> OTHERS =
            List.of("jdk.GarbageCollection", "jdk.GCPhasePause", "jdk.DataLoss", ClockEvent.NAME);

    /** How much JFR keeps of its finished chunks, which are passed on at once. */
    private static final long KEPT_BYTES = 16 << 20;

    /** JFR ends the JVM if it cannot write, so it is stopped well before. */
    private static final long LEAST_ROOM = 32 << 20;

    private final ChunkSink output;
    private final long clockShift = ClockEvent.clockShift();
    private final ParkEvent.Listener parks = new ParkEvent.Listener();
    private final Set<Long> keptTypes = new HashSet<>();
    private final Set<File> seenChunks = new HashSet<>();
    private final Recording recording;
    private @Nullable ChunkCopier chunk;

    public JfrRun(ChunkSink output) throws IOException {
        this.output = output;
        if (!FlightRecorder.isAvailable()) {
            throw new IOException("its JVM has no JFR, or has it turned off");
        }
        requireHarmless();
        FlightRecorder.register(ClockEvent.class);
        FlightRecorder.register(ParkEvent.class);
        Map<String, String> settings = settings();
        for (EventType type : FlightRecorder.getFlightRecorder().getEventTypes()) {
            if (settings.containsKey(type.getName() + "#enabled")) {
                keptTypes.add(type.getId());
            }
        }
        seenChunks.addAll(chunks());
        recording = new Recording(settings);
        try {
            recording.setName("spanwake");
            recording.setMaxSize(KEPT_BYTES);
            recording.start();
        } catch (RuntimeException e) {
            recording.close();
            throw e;
        }
        VirtualThreadHooks.listen(VirtualThreadHooks.PARKS, parks);
    }

    private static Map<String, String> settings() {
        long threshold = Settings.number("spanwake.stacks.wait.ms", 10);
        long period = Math.max(1, Settings.number("spanwake.stacks.sample.ms", 10));
        Map<String, String> settings = new HashMap<>();
        for (String event : WAITS) {
            settings.put(event + "#enabled", "true");
            settings.put(event + "#stackTrace", "true");
            settings.put(event + "#threshold", (event.equals(MONITOR) ? Math.min(1, threshold) : threshold) + " ms");
            settings.put(event + "#throttle", "off");
        }
        Map.of("jdk.ExecutionSample", period, "jdk.NativeMethodSample", 2 * period)
                .forEach((event, millis) -> {
                    settings.put(event + "#enabled", "true");
                    settings.put(event + "#period", millis + " ms");
                });
        OTHERS.forEach(event -> settings.put(event + "#enabled", "true"));
        return settings;
    }

    private static void requireHarmless() throws IOException {
        File folder = new File(System.getProperty(REPOSITORY, System.getProperty("java.io.tmpdir")));
        if (!folder.canWrite() || folder.getUsableSpace() < LEAST_ROOM) {
            throw new IOException("JFR needs " + (LEAST_ROOM >> 20) + " MiB that it can write in " + folder
                    + ". Make room there, or set java.io.tmpdir");
        }
        // While any recording is on disk, JFR moves all events there, and a later dump of memory lacks them.
        for (Recording other : FlightRecorder.getFlightRecorder().getRecordings()) {
            if (other.getState() == RecordingState.RUNNING && !other.isToDisk()) {
                throw new IOException("they would take the events from its JFR recording '" + other.getName()
                        + "', which has disk=false");
            }
        }
    }

    /** The files in the repository. Their names are the times when they were begun. */
    private static List<File> chunks() {
        String repository = System.getProperty(REPOSITORY);
        File[] files = repository == null ? null : new File(repository).listFiles((in, name) -> name.endsWith(".jfr"));
        if (files == null) {
            return List.of();
        }
        Arrays.sort(files);
        return List.of(files);
    }

    @Override
    public void poll() throws IOException {
        ClockEvent.emit(clockShift);
        copy();
        if (recording.getState() != RecordingState.RUNNING) {
            throw new IOException("its JFR recording 'spanwake' was stopped");
        }
        requireHarmless();
    }

    private void copy() throws IOException {
        while (chunk == null ? openNext() : chunk.copyFlushed()) {
            if (chunk != null && chunk.isFinished()) {
                chunk.close();
                chunk = null;
            }
        }
    }

    private boolean openNext() throws IOException {
        for (File file : chunks()) {
            if (seenChunks.add(file)) {
                chunk = new ChunkCopier(file, keptTypes, output);
                return true;
            }
        }
        return false;
    }

    @Override
    public void close() throws IOException {
        VirtualThreadHooks.stopListening(VirtualThreadHooks.PARKS, parks);
        try {
            ClockEvent.emit(clockShift);
            stop();
            copy();
        } finally {
            recording.close();
            if (chunk != null) {
                chunk.close();
            }
        }
    }

    private void stop() {
        try {
            recording.stop();
        } catch (IllegalStateException stoppedByTheUserOrAtExit) {
            return;
        }
    }
}
