package org.spanwake.ctf.decode;

import org.jspecify.annotations.Nullable;
import org.spanwake.ctf.model.Clock;

/**
 * The fast path of decoding: one loop over a packet's consecutive events that have a {@link ShortHeader} and a {@link
 * PackedProgram}. It needs a clock that counts nanoseconds and does not step back. It stops before any other event,
 * which {@link FieldInterpreter} then decodes.
 */
public final class PackedEventLoop {
    private final FieldInterpreter interpreter;
    private final ShortHeader header;
    private final @Nullable EventProgram[] programsById;
    private final long clockOffset;

    private PackedEventLoop(
            FieldInterpreter interpreter, ShortHeader header, @Nullable EventProgram[] programsById, long clockOffset) {
        this.interpreter = interpreter;
        this.header = header;
        this.programsById = programsById;
        this.clockOffset = clockOffset;
    }

    /**
     * Creates the loop, or returns null if the stream's event header or clock does not suit it. The caller may fill in
     * {@code programsById} later.
     */
    public static @Nullable PackedEventLoop of(
            FieldInterpreter interpreter, StreamLayout layout, @Nullable EventProgram[] programsById, Clock clock) {
        ShortHeader header = layout.shortHeader;
        return header != null
                        && header.alignment() == Byte.SIZE
                        && (header.clockOffset() + header.clockBits()) % Byte.SIZE == 0
                        && clock.countsNanos()
                ? new PackedEventLoop(interpreter, header, programsById, clock.offsetNanos())
                : null;
    }

    /**
     * Decodes events into {@code events} while they start before the bit position {@code endPosition} and their Unix
     * times are from {@code reachedTime} to {@code latestAllowedTime}.
     *
     * @return the time of the last event decoded, or {@code reachedTime} if there was none
     */
    public long run(DecodedEvents events, long endPosition, long reachedTime, long latestAllowedTime) {
        if ((interpreter.position & 7) != 0) {
            return reachedTime;
        }
        PacketBuffer buffer = interpreter.buffer;
        buffer.refill(interpreter.data(), interpreter.position, interpreter.limit);
        int at = (int) (interpreter.position - buffer.origin);
        int stop = (int) Math.min(endPosition - buffer.origin, buffer.bits - Long.SIZE);
        int idMask = (1 << header.idBits()) - 1;
        int ids = (int) Math.min(header.highestId() + 1, programsById.length);
        int clockShift = header.clockOffset();
        long period = 1L << header.clockBits();
        int headerBits = clockShift + header.clockBits();
        long clock = interpreter.clock;
        long time = reachedTime;
        while (at < stop && !events.isFull()) {
            long word = PacketBuffer.read(buffer.words, at);
            int id = (int) word & idMask;
            EventProgram event = id < ids ? programsById[id] : null;
            PackedProgram packed = event == null ? null : event.packed();
            long nextClock = clock + ((word >>> clockShift) - clock & period - 1);
            if (event == null
                    || packed == null
                    || nextClock + clockOffset < time
                    || nextClock + clockOffset > latestAllowedTime) {
                break;
            }
            int first = events.reserve(event.slots());
            int end = packed.run(buffer, at + headerBits, events.words, first);
            if (end < 0) {
                break;
            }
            at = end;
            clock = nextClock;
            time = nextClock + clockOffset;
            if (event.entry() >= 0) {
                events.add(time, event.entry(), event.slots());
            }
        }
        interpreter.position = buffer.origin + at;
        interpreter.clock = clock;
        return time;
    }
}
