package org.spanwake.cli.record;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import org.spanwake.engine.internal.io.Progress;
import org.spanwake.engine.internal.pipeline.Pipeline;

/** Looks at what a session wrote, to tell whether it recorded sync events. LTTng does not say. */
record UserSpaceCheck(LttngBuffers buffers) {
    /**
     * Fails if LTTng could not make the buffers of a user id. That is reported only in the daemon's log, but it shows
     * in the session's folder: the user's trace lacks the files of a channel.
     */
    void requireBuffers(Path session) throws IOException {
        for (Path trace : userTraces(session)) {
            for (String channel : SessionCommands.USER_CHANNELS) {
                if (!Files.exists(trace.resolve(channel + "_0"))) {
                    throw new IOException("the recording failed: LTTng could not make the buffers of user id "
                            + session.relativize(trace).getName(2) + ", whose sync events are missing. "
                            + buffers.describeNeed() + " " + LttngBuffers.ENLARGE_SHARED_MEMORY
                            + ", or give a smaller --buffer-size. If there is room, raise lttng-sessiond's limit of"
                            + " open files (ulimit -n).");
                }
            }
        }
    }

    /** The folders ust/uid/ID/64-bit. LTTng makes one when a user's first traced process joins the session. */
    private static List<Path> userTraces(Path session) throws IOException {
        Path users = session.resolve("ust/uid");
        if (!Files.isDirectory(users)) {
            return List.of();
        }
        try (Stream<Path> below = Files.walk(users, 2)) {
            return below.filter(path -> path.toString().endsWith("-bit"))
                    .sorted()
                    .toList();
        }
    }

    /** Fails as {@link #requireBuffers} does. */
    SyncEvents syncEvents(Path session) throws IOException {
        requireBuffers(session);
        List<Path> traces =
                userTraces(session).stream().filter(Pipeline::isTrace).toList();
        try (Pipeline pipeline = new Pipeline(traces, Progress.NONE)) {
            if (pipeline.hasSpanEvents()) {
                return SyncEvents.RECORDED;
            }
            return pipeline.declaresSpanEvents() ? SyncEvents.NO_SPAN : SyncEvents.NO_EMITTER;
        }
    }
}
