package org.spanwake.ctf;

import org.spanwake.ctf.model.StreamClass;

/**
 * The values in a packet's header and context. Times are Unix nanoseconds; a number that is not recorded is -1.
 *
 * @param cutOff whether its file ends before its content does
 * @param timed whether the packet records when it begins and ends
 */
record Packet(
        StreamClass streamClass,
        long instance,
        int cpu,
        long bytes,
        long contentBits,
        boolean cutOff,
        boolean timed,
        long begin,
        long end,
        long sequenceNumber,
        long discarded) {
    /** A copy of this packet with another packet's sequence number and count of discarded events. */
    Packet withCountersOf(Packet other) {
        return new Packet(
                streamClass,
                instance,
                cpu,
                bytes,
                contentBits,
                cutOff,
                timed,
                begin,
                end,
                other.sequenceNumber,
                other.discarded);
    }
}
