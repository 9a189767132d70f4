package org.spanwake.ctf;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.channels.FileChannel;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;

/**
 * Writes the events of one stream of a {@link CtfWriter}. Call {@link #event}, and then one method for each field of
 * the context and of the event. Times are nanoseconds since the clock's zero. Only one thread may use it at a time.
 */
public final class StreamWriter {
    private static final int PACKET_BYTES = 1 << 16;
    private static final int BEGIN_OFFSET = 16;
    private static final int HEADER_BYTES = 68;
    private static final int EXTENDED = 0xFFFF;
    private static final long NOT_BEGUN = Long.MAX_VALUE;

    private final CtfWriter trace;
    private final Path file;
    private int instance;
    private final int cpu;
    private ByteBuffer packet = allocate(1 << 10).position(HEADER_BYTES);
    private long begin = NOT_BEGUN;
    private long packetBegin;
    private long time;
    private long sequenceNumber;
    private long discarded;
    /** Whether the file's first packet keeps its own start, when the file is ended. */
    private boolean keepsStart;

    private boolean endsEarly;

    StreamWriter(CtfWriter trace, Path file, int instance, int cpu) throws IOException {
        this.trace = trace;
        this.file = Files.createFile(file);
        this.instance = instance;
        this.cpu = cpu;
    }

    /** Takes up the numbers of the same stream in an earlier folder. */
    void continueFrom(StreamWriter earlier) {
        instance = earlier.instance;
        sequenceNumber = earlier.sequenceNumber;
        discarded = earlier.discarded;
    }

    private static ByteBuffer allocate(int bytes) {
        return ByteBuffer.allocate(bytes).order(ByteOrder.LITTLE_ENDIAN);
    }

    /** Starts an event. One that is earlier than the one before it is given that one's time. */
    public StreamWriter event(int id, long at) throws IOException {
        if (packet.position() >= PACKET_BYTES) {
            flush();
        }
        // A short time counts from the one before it, and for the first event that is moved on closing.
        boolean first = begin == NOT_BEGUN;
        long delta = advance(at);
        return !first && delta >>> Integer.SIZE == 0 && id < EXTENDED
                ? integer(id, 2).int32(time)
                : integer(EXTENDED, 2).int32(id).int64(time);
    }

    private long advance(long to) {
        if (begin == NOT_BEGUN) {
            time = Math.max(0, to);
            begin = time;
            packetBegin = time;
        }
        long before = time;
        time = Math.max(time, to);
        return time - before;
    }

    public StreamWriter int32(long value) {
        room(Integer.BYTES).putInt((int) value);
        return this;
    }

    public StreamWriter int64(long value) {
        room(Long.BYTES).putLong(value);
        return this;
    }

    /** Writes the low {@code bytes} bytes of a number. */
    public StreamWriter integer(long value, int bytes) {
        room(Long.BYTES).putLong(packet.position(), value).position(packet.position() + bytes);
        return this;
    }

    public StreamWriter bytes(byte[] from, int offset, int length) {
        room(length).put(from, offset, length);
        return this;
    }

    /** Writes a {@code string}: the bytes before the first zero, of at most {@code limit}. */
    public StreamWriter string(byte[] from, int offset, int limit) {
        return bytes(from, offset, lengthOf(from, offset, limit)).integer(0, 1);
    }

    public StreamWriter string(String text) {
        byte[] bytes = text.getBytes(StandardCharsets.UTF_8);
        return string(bytes, 0, bytes.length);
    }

    /** Writes an array of {@code width} characters: the bytes before the first zero, of at most {@code limit}. */
    public StreamWriter text(byte[] from, int offset, int limit, int width) {
        int length = lengthOf(from, offset, Math.min(limit, width));
        room(width).put(from, offset, length);
        for (int i = length; i < width; i++) {
            packet.put((byte) 0);
        }
        return this;
    }

    private static int lengthOf(byte[] text, int offset, int limit) {
        int length = 0;
        while (length < limit && text[offset + length] != 0) {
            length++;
        }
        return length;
    }

    private ByteBuffer room(int bytes) {
        if (packet.remaining() < bytes) {
            packet = allocate(packet.capacity() * 2 + bytes).put(packet.flip());
        }
        return packet;
    }

    /** Records that {@code count} events were lost between the last event and {@code until}. */
    public void lost(long count, long until) throws IOException {
        flush();
        advance(until);
        discarded += count;
        writePacket();
    }

    /** Says, before its first event, that the stream's start was overwritten, as in a snapshot. That is no loss. */
    public void beginLate() {
        keepsStart = true;
        sequenceNumber++;
    }

    /** Says that nothing is known after the stream's last event, even though other streams go on. */
    public void endEarly() {
        endsEarly = true;
    }

    /** Writes the events so far to the file. */
    public void flush() throws IOException {
        if (packet.position() > HEADER_BYTES) {
            writePacket();
        }
    }

    private void writePacket() throws IOException {
        trace.writeMetadata();
        long bits = packet.flip().limit() * (long) Byte.SIZE;
        packet.putInt((int) PacketFile.MAGIC).putInt(0).putLong(instance);
        packet.putLong(packetBegin).putLong(time).putLong(bits).putLong(bits);
        packet.putLong(sequenceNumber++).putLong(discarded).putInt(cpu).rewind();
        // No file stays open, so that a machine may have more CPUs than a process has descriptors.
        try (var out = Files.newOutputStream(file, StandardOpenOption.CREATE, StandardOpenOption.APPEND)) {
            out.write(packet.array(), 0, packet.limit());
        }
        packet.clear().position(HEADER_BYTES);
        packetBegin = time;
    }

    long begin() {
        return begin;
    }

    /** The time of the last event or loss. */
    public long time() {
        return time;
    }

    /** Writes the file's last packet. The stream may go on in a new file of the same name. */
    void endFile(long from, long to) throws IOException {
        advance(!endsEarly ? to : begin == NOT_BEGUN ? from : time);
        writePacket();
        if (!keepsStart) {
            try (FileChannel channel = FileChannel.open(file, StandardOpenOption.WRITE)) {
                channel.write(allocate(Long.BYTES).putLong(0, from), BEGIN_OFFSET);
            }
        }
        keepsStart = true;
    }
}
