package org.spanwake.ctf.decode;

import org.jspecify.annotations.Nullable;
import org.spanwake.ctf.model.Clock;

/**
 * Runs through the usual events of a packet in one loop: those with a {@link ShortHeader} and a {@link PackedProgram},
 * on a clock of nanoseconds that does not step back. It stops before any other.
 */
public final class PackedEventLoop {
    private final FieldInterpreter machine;
    private final ShortHeader header;
    private final @Nullable EventProgram[] byId;
    private final long clockOffset;

    private PackedEventLoop(
            FieldInterpreter machine, ShortHeader header, @Nullable EventProgram[] byId, long clockOffset) {
        this.machine = machine;
        this.header = header;
        this.byId = byId;
        this.clockOffset = clockOffset;
    }

    /** Null if a stream has no such events. The programs may be filled in later. */
    public static @Nullable PackedEventLoop of(
            FieldInterpreter machine, StreamLayout layout, @Nullable EventProgram[] byId, Clock clock) {
        ShortHeader header = layout.shortHeader;
        return header != null
                        && header.alignment() == Byte.SIZE
                        && (header.clockOffset() + header.clockBits()) % Byte.SIZE == 0
                        && clock.countsNanos()
                ? new PackedEventLoop(machine, header, byId, clock.offsetNanos())
                : null;
    }

    /**
     * Adds events that start before a position, and whose Unix times are from {@code reached} to {@code latest}.
     *
     * @return the time that it has reached
     */
    public long run(DecodedEvents records, long before, long reached, long latest) {
        if ((machine.position & 7) != 0) {
            return reached;
        }
        PacketBuffer window = machine.window;
        window.cover(machine.data(), machine.position, machine.limit);
        int at = (int) (machine.position - window.origin);
        int stop = (int) Math.min(before - window.origin, window.bits - Long.SIZE);
        int idMask = (1 << header.idBits()) - 1;
        int ids = (int) Math.min(header.highestId() + 1, byId.length);
        int clockShift = header.clockOffset();
        long period = 1L << header.clockBits();
        int headerBits = clockShift + header.clockBits();
        long clock = machine.clock;
        long time = reached;
        while (at < stop && !records.isFull()) {
            long word = PacketBuffer.read(window.words, at);
            int id = (int) word & idMask;
            EventProgram event = id < ids ? byId[id] : null;
            PackedProgram packed = event == null ? null : event.packed();
            long next = clock + ((word >>> clockShift) - clock & period - 1);
            if (event == null || packed == null || next + clockOffset < time || next + clockOffset > latest) {
                break;
            }
            int first = records.reserve(event.slots());
            int end = packed.run(window, at + headerBits, records.words, first);
            if (end < 0) {
                break;
            }
            at = end;
            clock = next;
            time = next + clockOffset;
            if (event.entry() >= 0) {
                records.add(time, event.entry(), event.slots());
            }
        }
        machine.position = window.origin + at;
        machine.clock = clock;
        return time;
    }
}
