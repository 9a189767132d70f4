package org.spanwake.ctf;

import static java.util.Objects.requireNonNull;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import org.spanwake.ctf.decode.DecodeException;
import org.spanwake.ctf.decode.FieldInterpreter;
import org.spanwake.ctf.decode.StreamLayout;
import org.spanwake.ctf.model.Metadata;
import org.spanwake.ctf.model.Role;
import org.spanwake.ctf.model.StreamClass;

/** Steps through the packets of one stream file, which it maps into memory a window at a time. */
final class PacketFile {
    static final long MAGIC = 0xC1FC1FC1L;
    private static final long WINDOW_BYTES = 1L << 30;
    private static final long HEADER_BYTES = 1L << 16;
    private static final int MAX_CPU = 1 << 16;

    private final Path path;
    private final long size;
    private final Metadata metadata;
    private final Map<StreamClass, StreamLayout> layouts;
    private ByteBuffer window = ByteBuffer.allocate(0);
    private long windowStart;
    private long offset;
    private long nextOffset;

    PacketFile(Path path, Metadata metadata, Map<StreamClass, StreamLayout> layouts) throws IOException {
        this.path = path;
        this.size = Files.size(path);
        this.metadata = metadata;
        this.layouts = layouts;
    }

    boolean hasNext() {
        return nextOffset < size;
    }

    /**
     * Reads the next packet's header, and leaves the interpreter at its first event. After a decoding error, the file
     * has no more packets.
     */
    Packet next(FieldInterpreter interpreter) throws IOException {
        offset = nextOffset;
        nextOffset = size;
        Packet packet = readHeader(interpreter, HEADER_BYTES);
        if (packet.contentBits() > interpreter.data().limit() * 8L) {
            packet = readHeader(interpreter, packet.bytes());
        }
        interpreter.limit(packet.contentBits());
        nextOffset = offset + packet.bytes();
        return packet;
    }

    long remainingBytes() {
        return Math.max(0, size - nextOffset);
    }

    /** Puts the file and the current packet's offset in front of an error message. */
    String describe(@Nullable String fault) {
        return path + ", packet at byte " + offset + ": " + fault;
    }

    private Packet readHeader(FieldInterpreter interpreter, long bytes) throws IOException {
        interpreter.load(mapFromPacketStart(Math.min(bytes, size - offset)));
        StreamLayout layout = requireNonNull(layouts.get(metadata.streams().get(0)));
        interpreter.run(layout.packetHeader());
        if (layout.has(Role.MAGIC) && interpreter.value(Role.MAGIC) != MAGIC) {
            throw new DecodeException("it does not start with CTF's magic number");
        }
        StreamClass stream = streamClass(value(interpreter, layout, Role.STREAM_CLASS, -1));
        layout = requireNonNull(layouts.get(stream));
        interpreter.run(layout.packetContext());
        long packetBits = value(
                interpreter,
                layout,
                Role.PACKET_BITS,
                value(interpreter, layout, Role.CONTENT_BITS, (size - offset) * 8));
        long contentBits = value(interpreter, layout, Role.CONTENT_BITS, packetBits);
        if (contentBits < interpreter.position()
                || contentBits > packetBits
                || packetBits <= 0
                || packetBits / 8 >= Integer.MAX_VALUE) {
            throw new DecodeException("its size is impossible");
        }
        long bitsInFile = (size - offset) * 8;
        int cpuRegister = layout.packetRegister("cpu_id");
        long cpu = cpuRegister < 0 ? -1 : interpreter.value(cpuRegister);
        if (cpu < -1 || cpu >= MAX_CPU) {
            throw new DecodeException("its CPU number is " + cpu);
        }
        // A tracer that never closed the packet leaves zero or all ones as its end.
        long end = value(interpreter, layout, Role.PACKET_END_CLOCK, -1);
        boolean timed = end > 0 && end >= interpreter.clock();
        return new Packet(
                stream,
                value(interpreter, layout, Role.STREAM_INSTANCE, -1),
                (int) cpu,
                (packetBits + 7) / 8,
                Math.min(contentBits, bitsInFile),
                contentBits > bitsInFile,
                timed,
                metadata.clock().unixNanos(interpreter.clock()),
                metadata.clock().unixNanos(timed ? end : interpreter.clock()),
                value(interpreter, layout, Role.SEQUENCE_NUMBER, -1),
                value(interpreter, layout, Role.DISCARDED, -1));
    }

    private static long value(FieldInterpreter interpreter, StreamLayout layout, Role role, long fallback) {
        return layout.has(role) ? interpreter.value(role) : fallback;
    }

    private StreamClass streamClass(long id) {
        for (StreamClass stream : metadata.streams()) {
            if (id == -1 || stream.id() == id) {
                return stream;
            }
        }
        throw new DecodeException("the metadata does not declare its stream class " + id);
    }

    /** A buffer that starts at the current packet and has at least {@code bytes} bytes. Maps a new window if needed. */
    private ByteBuffer mapFromPacketStart(long bytes) throws IOException {
        if (offset + bytes > windowStart + window.limit()) {
            try (FileChannel channel = FileChannel.open(path)) {
                long length = Math.min(size - offset, Math.max(bytes, WINDOW_BYTES));
                window = channel.map(FileChannel.MapMode.READ_ONLY, offset, length);
                windowStart = offset;
            }
        }
        int start = (int) (offset - windowStart);
        return window.slice(start, window.limit() - start);
    }
}
