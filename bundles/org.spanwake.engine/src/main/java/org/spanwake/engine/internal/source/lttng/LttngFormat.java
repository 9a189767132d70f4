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
import org.spanwake.ctf.CtfTrace;
import org.spanwake.engine.internal.model.Counter;
import org.spanwake.engine.internal.model.Counters;
import org.spanwake.engine.internal.source.TraceFormat;
import org.spanwake.engine.internal.source.TraceSource;

/** Opens the traces in LTTng's session folders, and groups them by session and host. */
public final class LttngFormat implements TraceFormat {
    /** A class of the library that decodes the traces. An index is built again when that library changes. */
    public static final Class<?> READER = CtfTrace.class;

    @Override
    public boolean isTrace(Path path) {
        return CtfTrace.isTrace(path);
    }

    @Override
    public List<TraceSource> open(List<Path> folders, Counters counters) throws IOException {
        List<Path> written = new ArrayList<>();
        for (Path folder : folders) {
            if (Files.size(folder.resolve("metadata")) == 0) {
                counters.raise(Counter.IGNORED_TRACES, folder + ": its metadata is still empty");
            } else {
                written.add(folder);
            }
        }
        List<CtfTrace> traces = CtfTrace.openAll(written);
        List<LttngSession> sessions = new ArrayList<>();
        for (CtfTrace trace : traces) {
            trace.unreadableFiles().forEach(file -> counters.raise(Counter.UNREADABLE_FILES, file));
            if (isKernel(trace)) {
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

    private static boolean isKernel(CtfTrace trace) {
        return trace.metadata().env("domain").equals("kernel")
                && trace.metadata().env("tracer_name").equals("lttng-modules");
    }

    /** Finds or adds the session of a user-space trace: of those on its clock, the one whose folder is nearest. */
    private static LttngSession sessionOf(CtfTrace user, List<LttngSession> sessions) {
        Optional<LttngSession> nearest = sessions.stream()
                .filter(session -> clockOf(session.first()).equals(clockOf(user)))
                .max(Comparator.comparingInt(session -> sharedDepth(session.first(), user)));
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

    private static int sharedDepth(CtfTrace a, CtfTrace b) {
        Path shared = a.folders().get(0).toAbsolutePath().normalize();
        Path other = b.folders().get(0).toAbsolutePath().normalize();
        while (shared != null && !other.startsWith(shared)) {
            shared = shared.getParent();
        }
        return shared == null ? -1 : shared.getNameCount();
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
