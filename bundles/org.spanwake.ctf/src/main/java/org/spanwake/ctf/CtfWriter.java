package org.spanwake.ctf;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import org.spanwake.ctf.model.Clock;

/**
 * Writes a CTF 1.8 trace with LTTng's packet and event headers. What has reached the disk is always a readable trace.
 *
 * <p>Fields are declared in TSDL, such as {@code "s32 _tid; text _comm[16]; string _name;"}. Readers drop the first
 * underscore of a name. The types are {@code u8} to {@code u64} and {@code s8} to {@code s64}, {@code x64} for
 * addresses, {@code be16} and {@code be32} for network byte order, {@code text} for arrays of characters, and
 * {@code string}. Nothing is padded.
 */
public final class CtfWriter {
    private static final String PROLOGUE = """
            /* CTF 1.8 */
            typealias integer { size = 8; align = 8; signed = false; } := u8;
            typealias integer { size = 16; align = 8; signed = false; } := u16;
            typealias integer { size = 32; align = 8; signed = false; } := u32;
            typealias integer { size = 64; align = 8; signed = false; } := u64;
            typealias integer { size = 8; align = 8; signed = true; } := s8;
            typealias integer { size = 16; align = 8; signed = true; } := s16;
            typealias integer { size = 32; align = 8; signed = true; } := s32;
            typealias integer { size = 64; align = 8; signed = true; } := s64;
            typealias integer { size = 64; align = 8; signed = false; base = 16; } := x64;
            typealias integer { size = 16; align = 8; signed = false; byte_order = be; } := be16;
            typealias integer { size = 32; align = 8; signed = false; byte_order = be; } := be32;
            typealias integer { size = 8; align = 8; signed = true; encoding = UTF8; } := text;
            trace {
                major = 1; minor = 8; uuid = "%s"; byte_order = le;
                packet.header := struct { u32 magic; u32 stream_id; u64 stream_instance_id; };
            };
            """;
    private static final String STREAM = """
            typealias integer { size = 32; align = 8; signed = false; map = clock.monotonic.value; } := time32;
            typealias integer { size = 64; align = 8; signed = false; map = clock.monotonic.value; } := time64;
            stream {
                id = 0;
                packet.context := struct {
                    time64 timestamp_begin; time64 timestamp_end; u64 content_size; u64 packet_size;
                    u64 packet_seq_num; u64 events_discarded; s32 cpu_id;
                };
                event.header := struct {
                    enum : u16 { compact = 0 ... 65534, extended = 65535 } id;
                    variant <id> {
                        struct { time32 timestamp; } compact;
                        struct { u32 id; time64 timestamp; } extended;
                    } v;
                } align(8);
            """;

    private final Path folder;
    private final String context;
    private final Clock clock;
    private final Map<String, Object> env;
    private final TraceSeries series;
    private final List<StreamWriter> streams = new ArrayList<>();
    private boolean metadataIsStale = true;

    /**
     * Creates the trace's folder.
     *
     * @param env texts and whole numbers, such as {@code domain} and {@code hostname}
     * @param clock it counts nanoseconds, and its identity is a UUID or empty
     * @param context the fields that every event has before its own; may be empty
     */
    public CtfWriter(Path folder, Map<String, ?> env, Clock clock, String context) throws IOException {
        this(folder, env, clock, context, new TraceSeries());
    }

    /** Continues a trace in another folder. */
    public CtfWriter(Path folder, Map<String, ?> env, Clock clock, String context, TraceSeries series)
            throws IOException {
        this.series = series;
        this.folder = Files.createDirectories(folder);
        this.env = new TreeMap<>(env);
        this.clock = clock;
        this.context = context;
    }

    /** Declares a class of events, at any time before its first event. Returns its id, the same each time. */
    public synchronized int declare(String name, String fields) {
        int known = series.events.size();
        int id = series.events.computeIfAbsent(List.of(name, fields), unused -> known);
        metadataIsStale |= id == known;
        return id;
    }

    public synchronized void setEnv(String name, String value) {
        env.put(name, value);
        metadataIsStale = true;
    }

    /** Adds a stream, in the file {@code CHANNEL_CPU}. One with no CPU, which is given as -1, is numbered instead. */
    public synchronized StreamWriter stream(String channel, int cpu) throws IOException {
        String name = channel + "_" + (cpu < 0 ? streams.size() : cpu);
        StreamWriter stream = new StreamWriter(this, folder.resolve(name), series.streams.size(), cpu);
        Optional.ofNullable(series.streams.put(name, stream)).ifPresent(stream::continueFrom);
        streams.add(stream);
        return stream;
    }

    /**
     * Ends the trace. A quiet stream was recorded for as long as the others, so each is widened to the times of all,
     * and to {@code begin} and {@code end}. Give {@code Long.MAX_VALUE} and 0 if those are not known.
     */
    public synchronized void close(long begin, long end) throws IOException {
        long first = Math.min(
                begin, streams.stream().mapToLong(StreamWriter::begin).min().orElse(begin));
        long last = Math.max(
                end, streams.stream().mapToLong(StreamWriter::time).max().orElse(end));
        for (StreamWriter stream : streams) {
            stream.endFile(Math.min(first, last), last);
        }
        streams.clear();
        writeMetadata();
    }

    /**
     * Moves the trace so far to a new folder, as a chunk that runs from {@code begin} to {@code end}, and goes on in an
     * empty one. Each stream's next packet begins where its last one ended, so the chunks read as one trace.
     */
    public synchronized void rotate(Path chunk, long begin, long end) throws IOException {
        for (StreamWriter stream : streams) {
            stream.endFile(Math.min(begin, stream.begin()), end);
        }
        writeMetadata();
        Files.createDirectories(chunk.resolveSibling(""));
        Files.move(folder, chunk);
        Files.setPosixFilePermissions(Files.createDirectory(folder), Files.getPosixFilePermissions(chunk));
        metadataIsStale = true;
    }

    synchronized void writeMetadata() throws IOException {
        if (!metadataIsStale) {
            return;
        }
        StringBuilder text = new StringBuilder(PROLOGUE.formatted(series.uuid)).append("env {\n");
        env.forEach((name, value) ->
                text.append("    " + name + " = " + (value instanceof String s ? quote(s) : value) + ";\n"));
        text.append("};\nclock { name = \"monotonic\"; ")
                .append(clock.identity().isEmpty() ? "" : "uuid = " + quote(clock.identity()) + "; ")
                // babeltrace2 merges only traces whose clocks count from 1970, as it assumes LTTng's do.
                .append(clock.offsetNanos() == 0 ? "" : "absolute = TRUE; ")
                .append("freq = 1000000000; offset = " + clock.offsetNanos() + "; };\n")
                .append(STREAM)
                .append(context.isEmpty() ? "" : "    event.context := struct { " + context + " };\n")
                .append("};\n");
        series.events.forEach((event, id) -> text.append("event { name = " + quote(event.get(0)) + "; id = " + id
                + "; stream_id = 0; fields := struct { " + event.get(1) + " }; };\n"));
        // Readers take every file in the folder for a stream, unless it is hidden.
        Path partial = Files.writeString(folder.resolve(".metadata"), text);
        Files.move(partial, folder.resolve("metadata"), StandardCopyOption.ATOMIC_MOVE);
        metadataIsStale = false;
    }

    /** Readers differ on escapes, so whatever would need one is replaced. */
    private static String quote(String text) {
        return '"' + text.replaceAll("[^ -~]|[\"\\\\]", "?") + '"';
    }
}
