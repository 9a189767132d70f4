package org.spanwake.engine.internal.track.kernel;

import com.carrotsearch.hppc.IntObjectHashMap;
import com.carrotsearch.hppc.LongArrayList;
import java.util.HashMap;
import java.util.Map;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;
import org.spanwake.engine.internal.model.Counter;
import org.spanwake.engine.internal.model.Counters;
import org.spanwake.engine.internal.model.kernel.ObservedFlow;
import org.spanwake.engine.internal.model.kernel.PacketHeader;
import org.spanwake.engine.internal.model.kernel.Packets;

/**
 * Follows packets from device to device, and notes which of them a wake-up can be for.
 *
 * <p>The kernel traces a packet at each device that it crosses. It delivers most packets before it traces the next. But
 * a driver can hand it a list, which it traces whole and then delivers ({@code __netif_receive_skb_list_core}). So the
 * packets of one device, with no sign of a delivery between them, are a <em>batch</em> that may have been such a list.
 */
final class PacketTracker {
    /** No driver hands over a longer list: it is the budget of one poll. GRO's lists hold 8 by default. */
    private static final int MAX_BATCH = 64;

    /** The most bytes that a tunnel over UDP adds. VXLAN adds 50, and Geneve over IPv6 with all its options 322. */
    private static final int MAX_TUNNEL_BYTES = 322;

    /** What a CPU has done with packets since it entered its current interrupt or thread. */
    private static final class Run {
        TrackedCpu.@Nullable Frame frame;
        long entered;

        // The current batch.
        String device = "";
        int size;
        int last = -1;
        boolean ipv4;
        boolean changedProtocol;
        boolean delivering;
        boolean withoutHeaders;
        final LongArrayList unreadableBuffers = new LongArrayList();

        // The last event, if it was the sending of a packet.
        String sentDevice = "";
        long sentBuffer;
        int sentBytes;

        void beginBatch(String newDevice) {
            device = newDevice;
            size = 0;
            last = -1;
            changedProtocol = false;
            withoutHeaders = false;
            unreadableBuffers.clear();
        }
    }

    /** The evidence on whether a device's packets are recorded with headers. */
    private static final class Device {
        long packetsWithHeaders;
        long wakeUpsWithoutHeaders;
    }

    private final Packets packets;
    private final Counters counters;
    private final ThreadCallTracker calls;
    private final IntObjectHashMap<Run> runs = new IntObjectHashMap<>();
    private final Map<String, Device> devices = new HashMap<>();

    PacketTracker(TrackedHost host, ThreadCallTracker calls) {
        packets = host.evidence.packets();
        counters = host.counters;
        this.calls = calls;
    }

    private Run run(TrackedCpu cpu) {
        Run run = runs.get(cpu.index);
        if (run == null) {
            run = new Run();
            runs.put(cpu.index, run);
        }
        if (!isCurrent(run, cpu)) {
            run.frame = cpu.top();
            run.entered = cpu.top().entered;
            run.sentBuffer = 0;
            run.beginBatch("");
        }
        return run;
    }

    private static boolean isCurrent(Run run, TrackedCpu cpu) {
        return run.frame == cpu.top() && run.entered == cpu.top().entered;
    }

    void received(long time, TrackedCpu cpu, PacketHeader header) {
        Run run = run(cpu);
        boolean readable = header.content == PacketHeader.Content.TCP_OR_UDP;
        // A bridge hands a packet from its port to its own device at once.
        if (readable && run.last >= 0 && !run.delivering && (header.tcp || !header.device.equals(run.device))) {
            packets.passOn(run.last, header);
        }
        if (endsBatch(run, header)) {
            run.beginBatch(header.device);
        }
        run.size++;
        run.withoutHeaders = header.content == PacketHeader.Content.NO_HEADERS;
        run.delivering = false;
        run.sentBuffer = 0;
        cpu.top().blockRequest = -1;
        cpu.top().packet = readable ? packets.receive(time, header, run.last) : -1;
        if (readable) {
            run.changedProtocol = run.last >= 0 && run.ipv4 != header.isIpv4();
            run.ipv4 = header.isIpv4();
            run.last = cpu.top().packet;
            device(run.device).packetsWithHeaders++;
        } else {
            run.unreadableBuffers.add(header.buffer);
        }
    }

    /**
     * Whether a packet cannot be in one list with those before it. Loopback makes no lists. Where a list changes
     * between IPv4 and IPv6, the kernel delivers the earlier part and goes on with the list.
     */
    private static boolean endsBatch(Run run, PacketHeader header) {
        return !header.device.equals(run.device)
                || header.device.equals("lo")
                || (run.delivering && !run.changedProtocol)
                || run.size >= MAX_BATCH;
    }

    void sent(long time, TrackedCpu cpu, PacketHeader header) {
        Run run = run(cpu);
        boolean ownPacket = !wrapsLastSent(run, header) && !forwards(run, header);
        run.delivering = true;
        run.sentDevice = header.device;
        run.sentBuffer = header.buffer;
        run.sentBytes = header.ipBytes;
        if (ownPacket) {
            TrackedThread sender = cpu.actingThread();
            ObservedFlow flow = packets.send(time, header, sender == null ? -1 : sender.index);
            if (sender != null && header.payload > 0) {
                calls.dataSent(sender, flow);
            }
        }
    }

    /** Whether a packet is a tunnel's outer one: the buffer that was just sent, at its next device. */
    private static boolean wrapsLastSent(Run run, PacketHeader header) {
        int added = header.ipBytes - run.sentBytes;
        return !header.tcp
                && header.buffer != 0
                && header.buffer == run.sentBuffer
                && !header.device.equals(run.sentDevice)
                && added >= 0
                && added <= MAX_TUNNEL_BYTES;
    }

    /** Whether a packet that is being sent is one of the batch. If so, that one is marked as passed on. */
    private boolean forwards(Run run, PacketHeader header) {
        boolean found = header.buffer != 0 && run.unreadableBuffers.contains(header.buffer);
        for (int packet = run.last; packet >= 0; packet = packets.predecessor(packet)) {
            found |= packets.passOn(packet, header);
        }
        return found;
    }

    /** Notes that a CPU woke a thread. */
    void woke(TrackedCpu cpu) {
        Run run = runs.get(cpu.index);
        if (run != null && isCurrent(run, cpu)) {
            run.delivering = true;
            if (run.withoutHeaders) {
                device(run.device).wakeUpsWithoutHeaders++;
            }
        }
    }

    private Device device(String name) {
        return devices.computeIfAbsent(name, unused -> new Device());
    }

    /**
     * Counts the wake-ups by devices whose packets mostly lack headers. Any device has a few such packets, as for ARP.
     */
    void finish() {
        new TreeMap<>(devices).forEach((name, device) -> {
            if (device.wakeUpsWithoutHeaders > device.packetsWithHeaders) {
                counters.raise(Counter.PACKETS_WITHOUT_HEADERS, device.wakeUpsWithoutHeaders - 1);
                counters.raise(
                        Counter.PACKETS_WITHOUT_HEADERS, "the packets of the device '" + name + "' have no headers");
            }
        });
    }
}
