package org.spanwake.engine.internal.infer.userthreads;

import com.carrotsearch.hppc.IntArrayList;
import com.carrotsearch.hppc.IntObjectHashMap;
import com.carrotsearch.hppc.cursors.ObjectCursor;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import org.spanwake.engine.internal.infer.Thresholds;
import org.spanwake.engine.internal.model.kernel.Flow;
import org.spanwake.engine.internal.model.kernel.KernelHistory;
import org.spanwake.engine.internal.model.kernel.Packets;
import org.spanwake.engine.internal.model.kernel.SentStream;
import org.spanwake.engine.internal.model.kernel.SocketReads;
import org.spanwake.engine.internal.model.kernel.Transition;
import org.spanwake.engine.internal.model.kernel.UserThread;
import org.spanwake.engine.internal.model.kernel.UserThreadLog;
import org.spanwake.engine.internal.store.Sorted;
import org.spanwake.engine.internal.store.Timeline;

/**
 * Finds the packet that a user-level thread waited for, where its runtime says only that its socket became ready. The
 * evidence is, strongest first: the socket that it reads next, the connection that it last wrote to, and the only
 * connection of its process that had just been answered and whose writer was not waiting for that itself.
 */
final class PolledPackets {
    private record Write(int transmission, Flow answers) {}

    private final KernelHistory kernel;
    private final UserThreadLog log;
    private final Packets packets;
    private final SocketReads reads;

    /** The received packets that carry data, or open or close a connection. */
    private final Map<Flow, IntArrayList> byFlow = new HashMap<>();

    /** For each user-level thread, its transmissions in order of time, and the flow that answers each. */
    private final IntObjectHashMap<List<Write>> writes = new IntObjectHashMap<>();

    /** For each thread, the flow on which it was last found to wait without having written to it. */
    private final IntObjectHashMap<Flow> lastFlows = new IntObjectHashMap<>();

    PolledPackets(KernelHistory kernel, UserThreadLog log, SocketReads reads) {
        this.kernel = kernel;
        this.log = log;
        this.packets = kernel.packets();
        this.reads = reads;
        for (int packet = 0; packet < packets.received(); packet++) {
            if (isDelivered(packet)) {
                byFlow.computeIfAbsent(packets.flow(packet), unused -> new IntArrayList(2))
                        .add(packet);
            }
        }
        for (Flow flow : packets.sentFlows()) {
            Flow answers = flow.reversed();
            packets.sent(flow).stream().flatMapToInt(SentStream::transmissions).forEach(one -> addWrite(one, answers));
        }
        for (ObjectCursor<List<Write>> ofThread : writes.values()) {
            ofThread.value.sort(Comparator.comparingInt(Write::transmission));
        }
    }

    private boolean isDelivered(int packet) {
        return packets.length(packet) > 0 && !packets.isPassedOn(packet);
    }

    private void addWrite(int transmission, Flow answers) {
        int sender = sender(transmission);
        if (sender >= kernel.threads().size()) {
            if (!writes.containsKey(sender)) {
                writes.put(sender, new ArrayList<>(2));
            }
            writes.get(sender).add(new Write(transmission, answers));
        }
    }

    private int sender(int transmission) {
        return log.actor(
                packets.transmissions().sender(transmission),
                packets.transmissions().time(transmission));
    }

    /** The packet that ended the sleep in an entry of a thread's transitions, or -1. Ask in order of time. */
    int find(UserThread thread, int sleep) {
        Timeline transitions = thread.transitions;
        // The packet may come between the read that finds nothing and the unmount.
        long since = Math.max(kernel.start(), transitions.start(sleep - 1));
        long slept = transitions.start(sleep);
        long noticed = transitions.end(sleep);
        int packet = awaited(readNext(thread, sleep), since, slept, noticed);
        packet = packet >= 0 ? packet : awaited(lastWritten(thread.index, slept), since, slept, noticed);
        packet = packet >= 0 ? packet : awaited(lastFlows.get(thread.index), since, slept, noticed);
        packet = packet >= 0 ? packet : awaited(onlyPossible(thread, slept, noticed), since, slept, noticed);
        return packet;
    }

    /** A flow's first packet during a sleep, or else its last one just before; or -1. */
    private int awaited(@Nullable Flow flow, long since, long slept, long noticed) {
        IntArrayList all = flow == null ? null : byFlow.get(flow);
        if (all == null) {
            return -1;
        }
        int before = Sorted.floor(all.size(), i -> packets.time(all.get(i)), slept);
        if (before + 1 < all.size() && packets.time(all.get(before + 1)) <= noticed) {
            return all.get(before + 1);
        }
        boolean raced =
                before >= 0 && packets.time(all.get(before)) > since && noticed - slept <= Thresholds.MAX_POLL_DELAY;
        return raced ? all.get(before) : -1;
    }

    private @Nullable Flow readNext(UserThread thread, int sleep) {
        int mount = sleep + 2;
        if (thread.transition(mount) != Transition.MOUNTED) {
            return null;
        }
        int read = reads.between(thread.index, thread.transitions.start(mount), thread.transitions.end(mount))
                .findFirst()
                .orElse(-1);
        return read < 0 ? null : reads.socket(read).incoming();
    }

    private @Nullable Flow lastWritten(int thread, long time) {
        List<Write> all = writes.getOrDefault(thread, List.of());
        int last = Sorted.floor(all.size(), i -> packets.transmissions().time(all.get(i).transmission), time);
        return last < 0 ? null : all.get(last).answers;
    }

    private @Nullable Flow onlyPossible(UserThread thread, long slept, long noticed) {
        long from = Math.max(slept, noticed - Thresholds.MAX_POLL_DELAY);
        int last = Sorted.floor(packets.received(), packets::time, noticed);
        Flow only = null;
        for (int packet = last; packet >= 0 && packets.time(packet) > from; packet--) {
            Flow flow = packets.flow(packet);
            if (last - packet >= Thresholds.MAX_CANDIDATES) {
                return null;
            } else if (isDelivered(packet) && !flow.equals(only) && isForAnother(packet, thread)) {
                if (only != null) {
                    return null;
                }
                only = flow;
            }
        }
        if (only != null) {
            lastFlows.put(thread.index, only);
        }
        return only;
    }

    /** Whether a packet answers a thread of a reader's process that was not itself waiting for a socket. */
    private boolean isForAnother(int packet, UserThread reader) {
        long time = packets.time(packet);
        int write = packets.lastWrite(packet, Thresholds.MAX_CANDIDATES);
        int writer = write < 0 ? -1 : sender(write) - kernel.threads().size();
        if (writer < 0) {
            return false;
        }
        UserThread other = log.threads().get(writer);
        return other.firstCarrier.process() == reader.firstCarrier.process()
                && other.transition(other.transitions.entryAt(time) + 1) != Transition.POLLED;
    }
}
