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
    private static final long MAGIC = 0xC1FC1FC1L;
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

    /** Leaves the machine on the first event of the next packet. After a fault, the file has no more packets. */
    Packet next(FieldInterpreter machine) throws IOException {
        offset = nextOffset;
        nextOffset = size;
        Packet packet = readHeader(machine, HEADER_BYTES);
        if (packet.contentBits() > machine.data().limit() * 8L) {
            packet = readHeader(machine, packet.bytes());
        }
        machine.limit(packet.contentBits());
        nextOffset = offset + packet.bytes();
        return packet;
    }

    long remainingBytes() {
        return Math.max(0, size - nextOffset);
    }

    String describe(@Nullable String fault) {
        return path + ", packet at byte " + offset + ": " + fault;
    }

    private Packet readHeader(FieldInterpreter machine, long bytes) throws IOException {
        machine.load(from(Math.min(bytes, size - offset)));
        StreamLayout layout = requireNonNull(layouts.get(metadata.streams().get(0)));
        machine.run(layout.packetHeader());
        if (layout.has(Role.MAGIC) && machine.value(Role.MAGIC) != MAGIC) {
            throw new DecodeException("it does not start with CTF's magic number");
        }
        StreamClass stream = streamClass(value(machine, layout, Role.STREAM_CLASS, -1));
        layout = requireNonNull(layouts.get(stream));
        machine.run(layout.packetContext());
        long bits = value(
                machine, layout, Role.PACKET_BITS, value(machine, layout, Role.CONTENT_BITS, (size - offset) * 8));
        long content = value(machine, layout, Role.CONTENT_BITS, bits);
        if (content < machine.position() || content > bits || bits <= 0 || bits / 8 >= Integer.MAX_VALUE) {
            throw new DecodeException("its size is impossible");
        }
        long present = (size - offset) * 8;
        int cpuRegister = layout.packetRegister("cpu_id");
        long cpu = cpuRegister < 0 ? -1 : machine.value(cpuRegister);
        if (cpu < -1 || cpu >= MAX_CPU) {
            throw new DecodeException("its CPU number is " + cpu);
        }
        // A tracer that never closed the packet leaves zero or all ones as its end.
        long end = value(machine, layout, Role.PACKET_END_CLOCK, -1);
        boolean timed = end > 0 && end >= machine.clock();
        return new Packet(
                stream,
                value(machine, layout, Role.STREAM_INSTANCE, -1),
                (int) cpu,
                (bits + 7) / 8,
                Math.min(content, present),
                content > present,
                timed,
                metadata.clock().unixNanos(machine.clock()),
                metadata.clock().unixNanos(timed ? end : machine.clock()),
                value(machine, layout, Role.SEQUENCE_NUMBER, -1),
                value(machine, layout, Role.DISCARDED, -1));
    }

    private static long value(FieldInterpreter machine, StreamLayout layout, Role role, long fallback) {
        return layout.has(role) ? machine.value(role) : fallback;
    }

    private StreamClass streamClass(long id) {
        for (StreamClass stream : metadata.streams()) {
            if (id == -1 || stream.id() == id) {
                return stream;
            }
        }
        throw new DecodeException("the metadata does not declare its stream class " + id);
    }

    /** At least {@code bytes} bytes from the start of the packet. */
    private ByteBuffer from(long bytes) throws IOException {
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
