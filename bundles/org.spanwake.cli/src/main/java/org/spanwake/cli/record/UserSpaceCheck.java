package org.spanwake.cli.record;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.spanwake.engine.internal.io.Progress;
import org.spanwake.engine.internal.pipeline.Pipeline;

/** Looks at what a session wrote, to tell whether it recorded sync events, and if not, why. LTTng does not say. */
record UserSpaceCheck(Options options, Buffers buffers, Consumer<String> say) {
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
                            + buffers.describeNeed() + " " + Buffers.ENLARGE_SHARED_MEMORY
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

    /** Returns whether a session has any sync event. If not, it tells the user the likely reason. */
    boolean hasSyncEvents(Path session) throws IOException {
        List<Path> traces =
                userTraces(session).stream().filter(Pipeline::isTrace).toList();
        try (Pipeline pipeline = new Pipeline(traces, Progress.NONE)) {
            if (pipeline.hasSpanEvents()) {
                return true;
            }
            say.accept("no sync event was recorded, so there are no spans. "
                    + (pipeline.declaresSpanEvents() ? whyNoSpan() : whyNoEmitter()));
            return false;
        }
    }

    private String whyNoSpan() {
        return "An emitter joined the session, but saw no sampled span. Record while the service handles requests."
                + " If it samples few of them, "
                + (options.command().isEmpty() ? "start it with -Dspanwake.unsampled=true." : "add --unsampled.");
    }

    private String whyNoEmitter() {
        String reason;
        if (options.command().isEmpty() || !options.agent()) {
            reason = "The service must be started with -javaagent:" + TracedCommand.agent()
                    + ". In a container, it also needs the host's /var/run/lttng, /dev/shm and network.";
        } else {
            reason = "Probably the command started no JVM that built an OpenTelemetry or Jaeger tracer, or it did not"
                    + " pass " + TracedCommand.VARIABLE + " on, as sudo and docker do not.";
        }
        return "No emitter joined the session. " + reason
                + " An emitter that cannot reach LTTng says why on the service's standard error.";
    }
}
