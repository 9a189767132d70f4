package org.spanwake.emitter.jfr;

import java.io.ByteArrayOutputStream;
import java.io.Closeable;
import java.io.File;
import java.io.IOException;
import java.io.RandomAccessFile;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.Set;
import jdk.jfr.ValueDescriptor;
import org.spanwake.emitter.internal.StackSource.ChunkSink;

/**
 * Copies a chunk while JFR writes it, with only some types of event. All recordings of a JVM share their chunks, so the
 * user's may put anything there, such as the environment. The pool of strings is left out too, since it holds text from
 * any event. After each flush, the copy is a complete file.
 *
 * <p>A chunk is a header and then events, each of which begins with its size and its type. The layout is that of {@code
 * ChunkHeader} and {@code ChunkParser} in the JDK's {@code jdk.jfr.internal.consumer}.
 */
final class ChunkCopier implements Closeable {
    // Offsets in the header.
    private static final int SIZE = 8;
    private static final int LAST_CHECKPOINT = 16;
    private static final int LAST_METADATA = 24;
    private static final int STATE = 64;

    private static final byte FINISHED = 0;
    private static final byte UPDATING = -1;
    private static final long METADATA = 0;
    private static final long CHECKPOINT = 1;
    private static final long STRINGS = new ValueDescriptor(String.class, "text").getTypeId();

    /** The bytes of the longest number. Seven bits are in each, and eight in the last. */
    private static final int LONGEST_NUMBER = 9;

    private final RandomAccessFile file;
    private final Set<Long> keptTypes;
    private final ChunkSink output;
    private final Copy copy = new Copy();
    private long read = ChunkSink.HEADER;
    private int written = ChunkSink.HEADER;
    private int lastCheckpoint;
    private int lastMetadata;
    private boolean finished;

    ChunkCopier(File chunk, Set<Long> keptTypes, ChunkSink output) throws IOException {
        this.keptTypes = keptTypes;
        this.output = output;
        file = new RandomAccessFile(chunk, "r");
    }

    boolean isFinished() {
        return finished;
    }

    /** Copies what JFR has flushed since the last call. Returns false if nothing has changed. */
    boolean copyFlushed() throws IOException {
        if (file.length() < ChunkSink.HEADER) {
            return false;
        }
        ByteBuffer header = ByteBuffer.wrap(read(0, ChunkSink.HEADER));
        long size = header.getLong(SIZE);
        byte state = header.get(STATE);
        if (state == UPDATING
                || header.getLong(LAST_METADATA) == 0
                || (size == read && state != FINISHED)
                || !Arrays.equals(header.array(), read(0, ChunkSink.HEADER))) {
            return false;
        }
        while (read < size) {
            copyEvents(size);
        }
        header.putLong(SIZE, written).putLong(LAST_CHECKPOINT, lastCheckpoint).putLong(LAST_METADATA, lastMetadata);
        output.write(0, header.put(STATE, FINISHED).array());
        finished = state == FINISHED;
        return true;
    }

    /** Copies the next event, and those that closely follow it, so that little of the application's heap is needed. */
    private void copyEvents(long end) throws IOException {
        long first = number(ByteBuffer.wrap(read(read, Math.min(LONGEST_NUMBER, end - read))));
        if (first <= 0 || first > end - read) {
            throw new IOException("JFR's file has an unknown layout");
        }
        ByteBuffer events = ByteBuffer.wrap(read(read, Math.min(first + (64 << 10), end - read)));
        int at = 0;
        do {
            long size = number(events.position(at));
            if (size <= 0 || size > events.limit() - at) {
                break;
            }
            copyEvent(events, at, at + (int) size);
            at += (int) size;
        } while (events.limit() - at >= LONGEST_NUMBER);
        read += at;
        output.write(written, copy.toByteArray());
        written += copy.size();
        copy.reset();
    }

    private void copyEvent(ByteBuffer events, int from, int to) {
        int afterSize = events.position();
        long type = number(events);
        if (type == CHECKPOINT) {
            copyCheckpoint(events, afterSize, to);
        } else if (type == METADATA || keptTypes.contains(type)) {
            lastMetadata = type == METADATA ? written + copy.size() : lastMetadata;
            copy.write(events.array(), from, to - from);
        }
    }

    /** A checkpoint has pools of constants, and the distance to the one before, which the copy changes. */
    private void copyCheckpoint(ByteBuffer events, int afterSize, int to) {
        number(events); // start
        number(events); // duration
        int beforeDistance = events.position() - afterSize;
        number(events);
        int rest = events.position();
        events.get(); // kind
        // The strings have checkpoints of their own.
        if (number(events) > 0 && number(events) == STRINGS) {
            return;
        }
        int position = written + copy.size();
        copy.number(2 * LONGEST_NUMBER + beforeDistance + to - rest);
        copy.write(events.array(), afterSize, beforeDistance);
        copy.number(lastCheckpoint == 0 ? 0 : lastCheckpoint - position);
        copy.write(events.array(), rest, to - rest);
        lastCheckpoint = position;
    }

    private static long number(ByteBuffer bytes) {
        long value = 0;
        for (int shift = 0; shift < 56; shift += 7) {
            byte next = bytes.get();
            value |= (next & 0x7FL) << shift;
            if (next >= 0) {
                return value;
            }
        }
        return value | (long) bytes.get() << 56;
    }

    private byte[] read(long position, long length) throws IOException {
        byte[] bytes = new byte[Math.toIntExact(length)];
        file.seek(position);
        file.readFully(bytes);
        return bytes;
    }

    @Override
    public void close() throws IOException {
        file.close();
    }

    private static final class Copy extends ByteArrayOutputStream {
        /** Writes a number at its longest, so that an event's size is known beforehand. */
        void number(long value) {
            for (int shift = 0; shift < 56; shift += 7) {
                write((int) (value >>> shift) | 0x80);
            }
            write((int) (value >>> 56));
        }
    }
}
