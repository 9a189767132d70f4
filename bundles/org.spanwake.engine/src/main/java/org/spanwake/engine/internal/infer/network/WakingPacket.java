package org.spanwake.engine.internal.infer.network;

import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.stream.Collectors;
import org.spanwake.engine.internal.infer.Thresholds;
import org.spanwake.engine.internal.model.kernel.Flow;
import org.spanwake.engine.internal.model.kernel.KernelHistory;
import org.spanwake.engine.internal.model.kernel.KernelThread;
import org.spanwake.engine.internal.model.kernel.Packets;
import org.spanwake.engine.internal.model.kernel.SocketReads;
import org.spanwake.engine.internal.store.Timeline;

/**
 * Finds the packet that woke a thread. The trace gives only a batch of packets, which may be of several flows. Then the
 * evidence is, strongest first: the socket that the thread reads next, the connection that it last wrote to, and the
 * only flow that is left after those that cannot have woken it.
 */
public final class WakingPacket {
    /**
     * A flow of the batch, with the packet that stands for it and the last {@link SentStream#lastWrite write} in reply,
     * or -1.
     */
    private record Candidate(int packet, int write) {}

    private final KernelHistory kernel;
    private final Packets packets;
    private final KernelThread thread;
    private final int sleep;

    private WakingPacket(KernelHistory kernel, KernelThread thread, int sleep) {
        this.kernel = kernel;
        this.packets = kernel.packets();
        this.thread = thread;
        this.sleep = sleep;
    }

    /** The packet that ended an entry of a thread's states, or -1 if it cannot be told. */
    public static int of(KernelHistory kernel, KernelThread thread, int sleep) {
        int last = thread.states().first(sleep);
        boolean alone = last < 0
                || thread.isUserLevel()
                || (kernel.packets().predecessor(last) < 0 && !kernel.packets().isPassedOn(last));
        return alone ? last : new WakingPacket(kernel, thread, sleep).inBatch(last);
    }

    private int inBatch(int last) {
        // Each flow's last packet with data, or else its last packet. The latest flow comes first.
        Map<Flow, Integer> byFlow = new LinkedHashMap<>();
        for (int packet = last; packet >= 0; packet = packets.predecessor(packet)) {
            if (!packets.isPassedOn(packet)) {
                byFlow.merge(
                        packets.flow(packet), packet, (later, earlier) -> packets.length(later) > 0 ? later : earlier);
            }
        }
        if (byFlow.size() <= 1) {
            return byFlow.values().stream().findFirst().orElse(-1);
        }
        Set<Flow> read = flowsReadNext();
        List<Candidate> candidates = byFlow.values().stream()
                .map(packet -> new Candidate(packet, packets.lastWrite(packet, Thresholds.MAX_CANDIDATES)))
                .toList();
        return candidates.stream()
                .filter(one -> read.contains(packets.flow(one.packet())))
                .findFirst()
                .or(() -> candidates.stream()
                        .filter(one -> hasData(one) && writer(one) == thread.index())
                        .max(Comparator.comparingInt(Candidate::write)))
                .map(Candidate::packet)
                .orElseGet(() -> onlyPossible(candidates));
    }

    private int onlyPossible(List<Candidate> candidates) {
        List<Candidate> possible = candidates.stream().filter(this::canWake).toList();
        return possible.size() == 1 ? possible.get(0).packet() : -1;
    }

    /** A bare acknowledgement wakes only a thread that waits for room to write, or for a handshake to end. */
    private boolean canWake(Candidate candidate) {
        int writer = writer(candidate);
        if (writer < 0) {
            return hasData(candidate) || candidate.write() >= 0;
        }
        KernelThread other = kernel.threads().get(writer);
        boolean otherProcess = other.isProcessNamed() && thread.isProcessNamed() && other.process() != thread.process();
        return hasData(candidate) ? !otherProcess : writer == thread.index();
    }

    private boolean hasData(Candidate candidate) {
        return packets.length(candidate.packet()) > 0;
    }

    private int writer(Candidate candidate) {
        return candidate.write() < 0 ? -1 : kernel.sender(candidate.write());
    }

    /** The flows that the thread read from before its next sleep. There are none if reads were not recorded. */
    private Set<Flow> flowsReadNext() {
        Timeline states = thread.states();
        int nextSleep = sleep + 1;
        while (nextSleep < states.last() && thread.activity(nextSleep).isAwake()) {
            nextSleep++;
        }
        SocketReads reads = kernel.evidence().socketReads();
        long awakeUntil = states.start(Math.min(nextSleep, states.last()));
        return reads.between(thread.index(), states.end(sleep), awakeUntil)
                .mapToObj(read -> reads.socket(read).incoming())
                .filter(Objects::nonNull)
                .collect(Collectors.toSet());
    }
}
