package org.spanwake.cli.rings;

import static java.util.Objects.requireNonNull;

import java.io.Closeable;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.spanwake.ctf.CtfWriter;
import org.spanwake.ctf.StreamWriter;
import org.spanwake.ctf.model.Clock;
import org.spanwake.engine.internal.model.LttngCommands;
import org.spanwake.engine.internal.text.Words;

/**
 * Writes what rings held as a user-space trace, with the events that LTTng would have recorded and a stream for each
 * ring. The folder is made at the first entry. See docs/reference/sync-format.md.
 */
public final class RingTrace implements RingSink, Closeable {
    private static final String CONTEXT =
            "s32 _vpid; s32 _vtid; string _procname; u64 _pid_ns; s32 _host_pid; s32 _host_tid;";
    private static final String FIELDS =
            "string _msg; string _logger_name; string _class_name; string _method_name; s64 _long_millis;";
    private static final List<String> METHODS =
            Stream.of(RingEntry.Kind.values()).map(Words::id).toList();
    private static final HexFormat HEX = HexFormat.of();

    /** The most that a recorder which is killed loses. */
    private static final long FLUSH_NANOS = 1_000_000_000;

    /** A runtime has one or two locks, and a ring that claims very many must not fill the memory. */
    private static final int MOST_LOCKS = 16;

    private final Path folder;
    private final Clock clock;
    private final List<StreamWriter> streams = new ArrayList<>();

    /** By stream, what its process has announced of its runtime's locks. Each chunk must say so again. */
    private final Map<Integer, Set<RingEntry.Event>> runtimeLocks = new HashMap<>();

    private @Nullable CtfWriter writer;
    private int eventId;
    private long begin = Long.MAX_VALUE;
    private long end;
    private long flushed;

    /** The clock must have the identity of the kernel trace's. */
    public RingTrace(Path folder, Clock clock) {
        this.folder = folder;
        this.clock = clock;
    }

    @Override
    public void accept(RingEntry entry) throws IOException {
        StreamWriter stream = stream(entry.stream());
        if (entry instanceof RingEntry.Loss loss) {
            // An empty packet first, so that the loss does not reach back to an earlier ring's last event.
            stream.lost(0, loss.from());
            stream.lost(loss.count(), loss.time());
        } else if (entry instanceof RingEntry.Event event) {
            RingEntry.Origin origin = event.origin();
            stream.event(eventId, event.time()).int32(origin.vpid()).int32(event.vtid());
            stream.string(origin.name()).int64(origin.pidNamespace());
            stream.int32(origin.pid()).int32(event.tid());
            stream.string(message(event)).string(LttngCommands.SYNC_LOGGER).string(event.service());
            stream.string(METHODS.get(event.kind().ordinal()));
            boolean isNanos = event.kind() != RingEntry.Kind.START && event.kind() != RingEntry.Kind.RUNTIME_LOCK;
            stream.int64(isNanos ? event.number() : 0);
            if (event.kind() == RingEntry.Kind.RUNTIME_LOCK) {
                noteLock(event);
            }
        }
    }

    private void noteLock(RingEntry.Event event) {
        Set<RingEntry.Event> locks = runtimeLocks.computeIfAbsent(event.stream(), stream -> new HashSet<>());
        locks.removeIf(lock -> !lock.origin().equals(event.origin()) || locks.size() >= MOST_LOCKS);
        locks.add(event.onMainThreadAt(0));
    }

    /** Moves the trace so far to a new folder, and goes on. A chunk is a trace even if it has no event. */
    public void rotate(Path chunk) throws IOException {
        stream(0);
        requireNonNull(writer).rotate(chunk, begin, end);
        begin = end;
        for (RingEntry.Event lock :
                runtimeLocks.values().stream().flatMap(Set::stream).toList()) {
            accept(lock.onMainThreadAt(end));
        }
    }

    private static String message(RingEntry.Event event) {
        String ids = HEX.toHexDigits(event.traceHigh()) + HEX.toHexDigits(event.traceLow()) + " "
                + HEX.toHexDigits(event.span()) + " ";
        char flags = HEX.toLowHexDigit(event.flags());
        return switch (event.kind()) {
            case START -> ids + HEX.toHexDigits(event.number()) + " " + flags + " " + event.text();
            case END -> ids + flags + (event.text().isEmpty() ? "" : " " + event.text());
            case LOG -> ids + event.text();
            case ATTACH -> ids + flags;
            case DETACH -> "";
            case MOUNT -> HEX.toHexDigits(event.span());
            case UNMOUNT, READY -> HEX.toHexDigits(event.span()) + " " + flags;
            case RUNTIME_LOCK ->
                HEX.toHexDigits(event.span()) + " " + HEX.toHexDigits(event.number()) + " " + event.text();
        };
    }

    private StreamWriter stream(int number) throws IOException {
        CtfWriter trace = writer;
        if (trace == null) {
            String host = Files.readString(Path.of("/proc/sys/kernel/hostname")).strip();
            Map<String, String> env = Map.of(
                    "domain", "ust", "tracer_name", "spanwake-rings", "spanwake_tracer", "tracefs", "hostname", host);
            // As with LTTng's traces, other users must not read what a private ring held.
            Files.createDirectories(folder);
            Files.setPosixFilePermissions(folder, PosixFilePermissions.fromString("rwxrwx---"));
            trace = new CtfWriter(folder, env, clock, CONTEXT);
            eventId = trace.declare("lttng_jul:event", FIELDS);
            writer = trace;
        }
        while (streams.size() <= number) {
            streams.add(trace.stream("ring", streams.size()));
        }
        return streams.get(number);
    }

    @Override
    public void reached(long time) throws IOException {
        begin = Math.min(begin, time);
        end = time;
        if (time - flushed >= FLUSH_NANOS) {
            flushed = time;
            for (StreamWriter stream : streams) {
                stream.flush();
            }
        }
    }

    @Override
    public void close() throws IOException {
        if (writer != null) {
            writer.close(begin, end);
        }
    }
}
