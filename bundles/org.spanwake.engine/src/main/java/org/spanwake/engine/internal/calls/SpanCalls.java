package org.spanwake.engine.internal.calls;

import java.io.BufferedOutputStream;
import java.io.ByteArrayOutputStream;
import java.io.DataOutputStream;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.RandomAccessFile;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.PriorityQueue;
import java.util.function.Consumer;
import java.util.function.IntPredicate;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;
import org.spanwake.engine.internal.recording.Progress;
import org.spanwake.engine.internal.sync.Spans;

/** The calls of each span. They wait in a temporary file; memory holds two numbers for a span, and none for a call. */
public final class SpanCalls implements Consumer<Call>, AutoCloseable {
    /** A call that was read back. {@code result} is null where it has none. */
    public record Stored(
            long start,
            long end,
            String name,
            Category category,
            String arguments,
            @Nullable Long result,
            String outcome,
            String errno,
            String file,
            String quality,
            int pid,
            int tid,
            String thread,
            String host,
            List<Call.Inside> inside,
            int insideLeftOut) {}

    /** A record is its text, then this: the text's size, the end of the span's previous record, and two times. */
    private static final int TRAILER = Integer.BYTES + 3 * Long.BYTES;

    private record Place(long position, int size, long start, long end) {}

    private final Path path;
    private final RandomAccessFile file;
    private final DataOutputStream out;
    private final ByteArrayOutputStream bytes = new ByteArrayOutputStream();
    private final DataOutputStream body = new DataOutputStream(bytes);
    private final long[] newest;
    private final int[] counts;
    private long length;

    /** Takes the calls that are handed to it, until the first is asked for. */
    public SpanCalls(Spans spans) throws IOException {
        newest = new long[spans.size()];
        counts = new int[spans.size()];
        path = Files.createTempFile("spanwake-calls-", "");
        file = new RandomAccessFile(path.toFile(), "rw");
        out = new DataOutputStream(new BufferedOutputStream(new FileOutputStream(file.getFD()), 1 << 16));
        // Where an open file can be deleted, nothing is left behind however the process ends.
        if (!path.toFile().delete()) {
            path.toFile().deleteOnExit();
        }
    }

    /** Reads the calls of some spans, with the tracepoints inside them. */
    public static SpanCalls withTracepoints(Calls calls, IntPredicate wanted, Progress progress) throws IOException {
        SpanCalls stored = new SpanCalls(calls.analysis().spans());
        try {
            calls.read(
                    call -> {
                        if (call.span() != Spans.NONE && wanted.test(call.span())) {
                            stored.accept(call);
                        }
                    },
                    true,
                    progress);
            return stored;
        } catch (IOException | RuntimeException e) {
            stored.close();
            throw e;
        }
    }

    @Override
    public void accept(Call call) {
        if (call.span() == Spans.NONE) {
            return;
        }
        try {
            bytes.reset();
            encode(call);
            bytes.writeTo(out);
            out.writeInt(bytes.size());
            out.writeLong(newest[call.span()]);
            out.writeLong(call.start());
            out.writeLong(call.end());
        } catch (IOException e) {
            throw new UncheckedIOException(new IOException(
                    path.getParent() + ": the system calls cannot be kept here (" + e.getMessage()
                            + "). Free some space, or name another folder in TMPDIR.",
                    e));
        }
        length += bytes.size() + TRAILER;
        newest[call.span()] = length;
        counts[call.span()]++;
    }

    private void encode(Call call) throws IOException {
        Caller caller = call.caller();
        body.writeBoolean(call.hasResult());
        body.writeLong(call.result());
        write(call.name());
        body.writeByte(call.category().ordinal());
        write(call.arguments(), call.outcome(), call.errno(), call.file(), call.quality());
        body.writeInt(caller.pid());
        body.writeInt(caller.tid());
        write(caller.name(), caller.host().name());
        body.writeInt(call.inside().size());
        for (Call.Inside event : call.inside()) {
            body.writeLong(event.time());
            write(event.name(), event.fields());
        }
        body.writeInt(call.insideLeftOut());
    }

    private void write(String... texts) throws IOException {
        for (String text : texts) {
            byte[] utf8 = text.getBytes(StandardCharsets.UTF_8);
            body.writeInt(utf8.length);
            body.write(utf8);
        }
    }

    private static Stored decode(Place place, ByteBuffer in) {
        boolean hasResult = in.get() != 0;
        long result = in.getLong();
        return new Stored(
                place.start(),
                place.end(),
                text(in),
                Category.values()[in.get()],
                text(in),
                hasResult ? result : null,
                text(in),
                text(in),
                text(in),
                text(in),
                in.getInt(),
                in.getInt(),
                text(in),
                text(in),
                IntStream.range(0, in.getInt())
                        .mapToObj(i -> new Call.Inside(in.getLong(), text(in), text(in)))
                        .toList(),
                in.getInt());
    }

    private static String text(ByteBuffer in) {
        byte[] utf8 = new byte[in.getInt()];
        in.get(utf8);
        return new String(utf8, StandardCharsets.UTF_8);
    }

    /** How many calls ran for a span itself, and not for one inside it. */
    public int count(int span) {
        return counts[span];
    }

    /** The longest of a span's calls, in the order of their starts. */
    public synchronized List<Stored> longest(int span, int most) throws IOException {
        out.flush();
        PriorityQueue<Place> kept = new PriorityQueue<>(
                Comparator.<Place>comparingLong(p -> p.end() - p.start()).thenComparingLong(p -> -p.position()));
        for (long end = newest[span]; end > 0; ) {
            ByteBuffer trailer = read(end - TRAILER, TRAILER);
            int size = trailer.getInt();
            long position = end - TRAILER - size;
            end = trailer.getLong();
            kept.add(new Place(position, size, trailer.getLong(), trailer.getLong()));
            if (kept.size() > most) {
                kept.remove();
            }
        }
        List<Place> places = new ArrayList<>(kept);
        places.sort(Comparator.comparingLong(Place::start).thenComparingLong(Place::position));
        List<Stored> calls = new ArrayList<>();
        for (Place place : places) {
            calls.add(decode(place, read(place.position(), place.size())));
        }
        return calls;
    }

    private ByteBuffer read(long position, int size) throws IOException {
        byte[] data = new byte[size];
        file.seek(position);
        file.readFully(data);
        return ByteBuffer.wrap(data);
    }

    @Override
    public void close() throws IOException {
        file.close();
    }
}
