package org.spanwake.engine.internal.source.lttng;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.spanwake.ctf.CtfTrace;
import org.spanwake.ctf.model.CtfException;
import org.spanwake.engine.internal.ftrace.FtraceConverter;
import org.spanwake.engine.internal.model.Counter;
import org.spanwake.engine.internal.model.Counters;
import org.spanwake.engine.internal.source.TraceFormat;
import org.spanwake.engine.internal.source.TraceSource;

/** Opens the traces in LTTng's session folders, and groups them by session and host. */
public final class LttngFormat implements TraceFormat {
    /** A class of the library that decodes the traces. An index is built again when that library changes. */
    public static final Class<?> READER = CtfTrace.class;

    private static final Pattern STREAM_NAME = Pattern.compile("[^.].*_\\d+(\\.\\w+)?");

    @Override
    public boolean isTrace(Path path) {
        return CtfTrace.isTrace(path);
    }

    @Override
    public Optional<String> whyNoTrace(byte[] head) {
        return CtfTrace.isStream(head)
                ? Optional.of("it has the streams of a trace, but no 'metadata' file. Copy it again, and unpack any"
                        + " compressed files in it")
                : Optional.empty();
    }

    @Override
    public List<TraceSource> open(List<Path> folders, Counters counters) throws IOException {
        List<CtfTrace> traces = CtfTrace.openAll(folders, (folder, failure) -> skip(folder, failure, counters));
        List<LttngSession> sessions = new ArrayList<>();
        for (CtfTrace trace : traces) {
            countDamage(trace, counters);
            if (isKernel(trace) && !isLeftOut(trace, traces, counters)) {
                sessions.add(new LttngSession(nameFor(trace, sessions), trace, new ArrayList<>()));
            }
        }
        for (CtfTrace trace : traces) {
            if (trace.metadata().env("domain").equals("ust")) {
                sessionOf(trace, sessions).user().add(trace);
            } else if (!isKernel(trace)) {
                counters.raise(Counter.IGNORED_TRACES, trace.folders().get(0) + ": not an LTTng trace");
            }
        }
        return List.copyOf(sessions);
    }

    /** Whether tracefs recorded a kernel trace while LTTng recorded the same host. That is counted. */
    private static boolean isLeftOut(CtfTrace kernel, List<CtfTrace> all, Counters counters) throws IOException {
        if (!isConverted(kernel)) {
            return false;
        }
        for (CtfTrace other : all) {
            if (isKernel(other)
                    && !isConverted(other)
                    && clockOf(other).equals(clockOf(kernel))
                    && overlap(kernel, other)) {
                counters.raise(
                        Counter.SECOND_KERNEL_TRACES,
                        kernel.folders().get(0) + ": " + other.folders().get(0)
                                + " has the same host and time, and is read in its place");
                return true;
            }
        }
        return false;
    }

    private static boolean isConverted(CtfTrace kernel) {
        return !kernel.metadata().env(FtraceConverter.TRACER).isEmpty();
    }

    /** Counts a folder whose metadata cannot be read. Events are lost only if it has streams. */
    private static void skip(Path folder, CtfException failure, Counters counters) throws IOException {
        String reason = Files.size(folder.resolve("metadata")) == 0
                ? folder + ": its metadata is empty. Copy the trace again, after 'lttng stop' or 'lttng destroy'"
                : String.valueOf(failure.getMessage()).replaceFirst("\\.$", "");
        try (Stream<Path> files = Files.list(folder)) {
            boolean hasStreams = files.anyMatch(
                    file -> isNamedAsStream(file) && file.toFile().length() > 0);
            counters.raise(hasStreams ? Counter.SKIPPED_INPUTS : Counter.IGNORED_TRACES, reason);
        }
    }

    private static void countDamage(CtfTrace trace, Counters counters) throws IOException {
        trace.unreadableFiles().forEach((file, reason) -> {
            if (file.equals(trace.metadataFile()) || isNamedAsStream(file)) {
                counters.raise(Counter.UNREADABLE_FILES);
                counters.raise(Counter.SKIPPED_INPUTS, reason + ". Copy the trace again");
            } else {
                counters.raise(Counter.UNREADABLE_FILES, reason);
            }
        });
        String damage = trace.metadata().env(FtraceConverter.DAMAGE);
        if (!damage.isEmpty()) {
            counters.raise(Counter.DAMAGED_PACKETS, trace.folders().get(0) + ": " + damage);
        }
        trace.missingFiles().forEach(problem -> counters.raise(Counter.MISSING_STREAMS, problem));
    }

    /** LTTng names a stream's file after its channel and its CPU. */
    private static boolean isNamedAsStream(Path file) {
        return STREAM_NAME.matcher(String.valueOf(file.getFileName())).matches();
    }

    private static boolean isKernel(CtfTrace trace) {
        return trace.metadata().env("domain").equals("kernel")
                && trace.metadata().env("tracer_name").equals("lttng-modules");
    }

    /**
     * Finds or adds the session of a user-space trace. Of those on its clock, and at its time if any are, it is the one
     * whose folder is nearest.
     */
    private static LttngSession sessionOf(CtfTrace user, List<LttngSession> sessions) throws IOException {
        List<LttngSession> onClock = sessions.stream()
                .filter(session -> clockOf(session.first()).equals(clockOf(user)))
                .toList();
        List<LttngSession> atTime = new ArrayList<>();
        for (LttngSession session : onClock) {
            if (onClock.size() > 1 && overlap(session.first(), user)) {
                atTime.add(session);
            }
        }
        Optional<LttngSession> nearest = (atTime.isEmpty() ? onClock : atTime)
                .stream()
                        .max(Comparator.comparingInt(session -> session.folders()
                                .get(0)
                                .sharedDepth(user.folders().get(0))));
        if (nearest.isPresent()) {
            return nearest.get();
        }
        LttngSession alone = new LttngSession(nameFor(user, sessions), null, new ArrayList<>());
        sessions.add(alone);
        return alone;
    }

    private static String clockOf(CtfTrace trace) {
        return trace.metadata().clock().identity();
    }

    private static boolean overlap(CtfTrace a, CtfTrace b) throws IOException {
        return a.extent().getMin() <= b.extent().getMax()
                && b.extent().getMin() <= a.extent().getMax();
    }

    /** The hostname, with a number added where hosts with different clocks have the same one. */
    private static String nameFor(CtfTrace trace, List<LttngSession> sessions) {
        String stated = trace.metadata().env("hostname");
        String base = stated.isEmpty() ? "host" : stated;
        Set<String> taken = new HashSet<>();
        for (LttngSession session : sessions) {
            if (clockOf(session.first()).equals(clockOf(trace))) {
                return session.hostName();
            }
            taken.add(session.hostName());
        }
        String name = base;
        for (int n = 2; taken.contains(name); n++) {
            name = base + "#" + n;
        }
        return name;
    }
}
