package org.spanwake.engine.internal.source.jfr;

import com.carrotsearch.hppc.LongHashSet;
import java.io.IOException;
import java.nio.BufferUnderflowException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;

/**
 * Checks the framing of a JFR file, which is a row of chunks that each have a header and then events with their sizes.
 * The JDK's parser must not see a file that fails this: it waits for ever for an unfinished chunk, and follows a wrong
 * size or link in circles.
 */
final class JfrChunks {
    static final byte[] MAGIC = {'F', 'L', 'R', 0};

    // Places in a chunk's header, as in the JDK's jdk.jfr.internal.consumer.ChunkHeader.
    private static final int MAJOR_VERSION = 4;
    private static final int SIZE = 8;
    private static final int LAST_POOL = 16;
    private static final int METADATA = 24;
    private static final int START_NANOS = 32;
    private static final int START_TICKS = 48;
    private static final int TICKS_PER_SECOND = 56;
    private static final int STATE = 64;
    private static final int HEADER_BYTES = 68;

    private static final int METADATA_EVENT = 0;
    private static final int POOL_EVENT = 1;

    /** The Unix time and the ticks at which a chunk began. */
    record Start(long unixNanos, long ticks, long ticksPerSecond) {}

    private JfrChunks() {}

    /** @throws IOException with a clause that says what is wrong */
    static List<Start> check(Path file) throws IOException {
        List<Start> starts = new ArrayList<>();
        try (FileChannel channel = FileChannel.open(file)) {
            for (long at = 0, length = channel.size(); at < length; ) {
                ByteBuffer chunk =
                        channel.map(FileChannel.MapMode.READ_ONLY, at, Math.min(length - at, Integer.MAX_VALUE));
                checkHeader(chunk, at == 0);
                checkEvents(chunk.limit((int) chunk.getLong(SIZE)));
                starts.add(new Start(
                        chunk.getLong(START_NANOS), chunk.getLong(START_TICKS), chunk.getLong(TICKS_PER_SECOND)));
                at += chunk.limit();
            }
        } catch (BufferUnderflowException e) {
            throw damaged();
        }
        return starts;
    }

    private static void checkHeader(ByteBuffer chunk, boolean first) throws IOException {
        if (chunk.limit() >= MAGIC.length && !chunk.slice(0, MAGIC.length).equals(ByteBuffer.wrap(MAGIC))) {
            throw first ? new IOException("it is compressed. Unpack it") : damaged();
        } else if (chunk.limit() < HEADER_BYTES || chunk.getLong(SIZE) > chunk.limit()) {
            throw new IOException("it is cut off. Copy it again");
        } else if (chunk.getShort(MAJOR_VERSION) != 2) {
            throw new IOException("its format has version " + chunk.getShort(MAJOR_VERSION) + ", and only 2 is read");
        } else if (chunk.get(STATE) != 0) {
            throw new IOException("the JVM had not finished it. Save it with 'jcmd PID JFR.dump'");
        } else if (chunk.getLong(SIZE) < HEADER_BYTES || chunk.getLong(TICKS_PER_SECOND) <= 0) {
            throw damaged();
        }
    }

    /** The events must fill the chunk, and the header and each pool of constants must lead to events of their kind. */
    private static void checkEvents(ByteBuffer chunk) throws IOException {
        LongHashSet pools = new LongHashSet();
        boolean hasMetadata = false;
        for (int at = HEADER_BYTES; at < chunk.limit(); ) {
            long size = number(chunk.position(at));
            long type = number(chunk);
            if (size < chunk.position() - at || size > chunk.limit() - at) {
                throw damaged();
            } else if (type == POOL_EVENT) {
                // A time and a duration precede the distance to the previous pool, which is 0 for the first.
                number(chunk);
                number(chunk);
                pools.add(at);
                if (!pools.contains(at + number(chunk))) {
                    throw damaged();
                }
            }
            hasMetadata |= type == METADATA_EVENT && at == chunk.getLong(METADATA);
            at += (int) size;
        }
        if (!hasMetadata || !pools.contains(chunk.getLong(LAST_POOL))) {
            throw damaged();
        }
    }

    /** Reads seven bits from each byte while its top bit is set, and all eight from a ninth. */
    private static long number(ByteBuffer in) {
        long value = 0;
        for (int shift = 0; shift < 56; shift += 7) {
            byte next = in.get();
            value |= (next & 0x7FL) << shift;
            if (next >= 0) {
                return value;
            }
        }
        return value | (in.get() & 0xFFL) << 56;
    }

    static IOException damaged() {
        return new IOException("it is damaged. Copy it again");
    }
}
