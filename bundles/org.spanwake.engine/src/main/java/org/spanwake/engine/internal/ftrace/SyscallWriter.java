package org.spanwake.engine.internal.ftrace;

import java.io.IOException;
import java.nio.ByteOrder;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;
import org.spanwake.ctf.StreamWriter;
import org.spanwake.engine.internal.ftrace.EventFormat.Field;
import org.spanwake.engine.internal.ftrace.SyscallClass.Addition;

/**
 * Writes the system calls of one CPU, joined with what probes have read for them. A probe on a call's entry fires just
 * before or just after the entry itself, depending on which was enabled first. So such an entry is held back until the
 * CPU's next event outside an interrupt.
 */
final class SyscallWriter {
    static final int REGISTERS = 6;

    private static final int MAX_PATH = 4096;
    private static final int NOBODY = -1;
    private static final int AF_INET = 2;
    private static final int AF_INET6 = 10;

    private final CpuConverter cpu;
    private final ByteOrder order;

    private @Nullable SyscallClass held;
    private final long[] registers = new long[REGISTERS];
    private int heldTid;
    private long heldTime;

    /** What the last probe read in its thread's current call: up to two paths, or a socket's address. */
    private final byte[][] probed = new byte[2][MAX_PATH];

    private final int[] probedLengths = new int[2];
    private int probedTid = NOBODY;
    private boolean probedOnEntry;

    /** The last two descriptors that one thread was given. */
    private final int[] pair = {-1, -1};

    private int pairTid = NOBODY;

    /** Describes the last entry or exit, so that the other family of events does not repeat it. */
    private long lastCall = -1;

    SyscallWriter(CpuConverter cpu, ByteOrder order) {
        this.cpu = cpu;
        this.order = order;
    }

    void enter(PageReader event, SyscallClass call, boolean byNumber, Field[] arguments) throws IOException {
        if (isRepeat(event, true, byNumber)) {
            return;
        }
        release();
        for (int i = 0; i < call.sizes.length; i++) {
            registers[i] = event.integer(arguments[i]);
        }
        held = call;
        heldTid = event.tid();
        heldTime = event.time();
        if (call.onEntry == Addition.NONE || isProbed(heldTid, true)) {
            release();
        }
    }

    private boolean isRepeat(PageReader event, boolean enters, boolean byNumber) {
        long call = Integer.toUnsignedLong(event.tid()) << 2 | (enters ? 2 : 0) | (byNumber ? 1 : 0);
        boolean repeat = (call ^ 1) == lastCall;
        lastCall = repeat ? -1 : call;
        return repeat;
    }

    private boolean isProbed(int tid, boolean onEntry) {
        return probedTid == tid && probedOnEntry == onEntry;
    }

    /** Writes the entry that is held back, if there is one. */
    void release() throws IOException {
        SyscallClass call = held;
        if (call == null) {
            return;
        }
        held = null;
        StreamWriter out = cpu.begin(call.entry, heldTime, heldTid);
        boolean known = isProbed(heldTid, true);
        int path = 0;
        for (int i = 0; i < call.sizes.length; i++) {
            if (call.sizes[i] >= 0) {
                out.integer(registers[i], call.sizes[i]);
            } else {
                out.string(probed[path], 0, known ? probedLengths[path] : 0);
                path = 1;
            }
        }
        if (call.onEntry == Addition.PEER) {
            writePeer(known, out);
        }
        probedTid = call.onEntry == Addition.NONE && probedTid != heldTid ? probedTid : NOBODY;
    }

    void exit(PageReader event, SyscallClass call, boolean byNumber, long result) throws IOException {
        if (isRepeat(event, false, byNumber)) {
            return;
        }
        StreamWriter out = cpu.begin(call.exit).int64(result);
        if (call.onExit == Addition.PEER) {
            writePeer(result >= 0 && isProbed(event.tid(), false), out);
        } else if (call.onExit == Addition.PAIR) {
            boolean known = pairTid == event.tid() && pair[0] >= 0;
            out.int32(known ? pair[0] : -1).int32(known ? pair[1] : -1);
        }
        probedTid = probedTid == event.tid() ? NOBODY : probedTid;
        pairTid = pairTid == event.tid() ? NOBODY : pairTid;
    }

    /** Writes a {@code sockaddr}, which has its family in the kernel's byte order, then its port and its address. */
    private void writePeer(boolean known, StreamWriter out) {
        byte[] address = probed[0];
        int family = known && probedLengths[0] >= 24 ? address[order == ByteOrder.BIG_ENDIAN ? 1 : 0] & 0xFF : 0;
        int v4 = family == AF_INET ? 4 : 0;
        int v6 = family == AF_INET6 ? 8 : 0;
        out.integer(family, 2);
        if (v4 + v6 > 0) {
            out.bytes(address, 2, 2);
        } else {
            out.integer(0, 2);
        }
        out.integer(v4, 1).bytes(address, 4, v4).integer(v6, 1).bytes(address, 8, v6 * 2);
    }

    void probed(PageReader event, Field[] fields, boolean onEntry) throws IOException {
        if (heldTid != event.tid()) {
            release();
        }
        Arrays.fill(probedLengths, 0);
        for (int i = 0; i < Math.min(fields.length, probed.length); i++) {
            probedLengths[i] = Math.min(MAX_PATH, event.length(fields[i]));
            System.arraycopy(event.data(), event.offset(fields[i]), probed[i], 0, probedLengths[i]);
        }
        probedTid = event.tid();
        probedOnEntry = onEntry;
        release();
    }

    void installed(int tid, int descriptor) {
        pair[0] = pairTid == tid ? pair[1] : -1;
        pair[1] = descriptor;
        pairTid = tid;
    }
}
