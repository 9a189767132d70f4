package org.spanwake.engine.internal.infer.network;

import com.carrotsearch.hppc.IntArrayList;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;
import org.spanwake.engine.internal.model.Counter;
import org.spanwake.engine.internal.model.Counters;
import org.spanwake.engine.internal.model.kernel.Flow;
import org.spanwake.engine.internal.model.kernel.Host;
import org.spanwake.engine.internal.model.kernel.Packets;
import org.spanwake.engine.internal.model.kernel.SentStream;
import org.spanwake.engine.internal.model.kernel.Transmissions;
import org.spanwake.engine.internal.store.IntColumn;
import org.spanwake.engine.internal.store.LongColumn;
import org.spanwake.engine.internal.store.Sorted;

/**
 * Lists the pieces of data that crossed each flow, with when each was sent and when it arrived.
 *
 * <p>They come from the sender's transmissions if that host is traced, and otherwise from the receiver's packets. A
 * flow's transfers have consecutive numbers, in order of time.
 */
public final class Transfers {
    /** The transfers of one flow, numbered {@code from} up to but excluding {@code to}. An untraced host is null. */
    public record Direction(
            Flow flow, @Nullable Host sender, @Nullable Host receiver, int from, int to) {
        public boolean isEmpty() {
            return from == to;
        }
    }

    /** Identifies a flow. A loopback or UDP flow includes its host, as another host may have the same addresses. */
    record Key(Flow flow, int host) {
        static Key of(Flow flow, Host host) {
            return new Key(flow, flow.isLoopback() || !flow.tcp() ? host.index() : -1);
        }

        Key reversed() {
            return new Key(flow.reversed(), host);
        }
    }

    private static final long NOT_SEEN = Long.MAX_VALUE;

    final Map<Key, Direction> directions = new LinkedHashMap<>();
    private final LongColumn sent = new LongColumn();
    private final LongColumn resent = new LongColumn();
    private final LongColumn arrived = new LongColumn();
    private final IntColumn senders = new IntColumn();
    private final BitSet syns = new BitSet();
    private final BitSet bareFins = new BitSet();

    /** By host, the transfer of each packet that it received and of each of its transmissions; or -1. */
    private final List<IntColumn> byPacket = new ArrayList<>();

    private final List<IntColumn> byTransmission = new ArrayList<>();

    public Transfers(List<Host> hosts, Counters counters) {
        Map<Key, Host> writers = new LinkedHashMap<>();
        for (Host host : hosts) {
            Packets packets = host.kernel().packets();
            byPacket.add(IntColumn.filled(packets.received(), -1));
            byTransmission.add(IntColumn.filled(packets.transmissions().size(), -1));
            for (Flow flow : packets.sentFlows()) {
                // A host that forwards a flow may seem to send it too, but from interrupts.
                writers.merge(Key.of(flow, host), host, (first, later) -> isWriter(later, flow) ? later : first);
            }
        }
        writers.forEach(this::addSent);
        PacketMatcher matcher = new PacketMatcher(hosts);
        hosts.forEach(host -> addReceived(host, matcher, counters));
        directions.values().forEach(this::completeArrivals);
    }

    private static IntStream transmissions(Host host, Flow flow) {
        return host.kernel().packets().sent(flow).stream().flatMapToInt(SentStream::transmissions);
    }

    private static boolean isWriter(Host host, Flow flow) {
        Transmissions all = host.kernel().packets().transmissions();
        return transmissions(host, flow).anyMatch(transmission -> all.sender(transmission) >= 0);
    }

    private void addSent(Key key, Host host) {
        Transmissions all = host.kernel().packets().transmissions();
        int from = size();
        transmissions(host, key.flow()).forEach(i -> {
            byTransmission.get(host.index()).set(i, size());
            add(all.time(i), all.resent(i), host.kernel().sender(i), all.opens(i), all.onlyCloses(i));
        });
        directions.put(key, new Direction(key.flow(), host, null, from, size()));
    }

    private void addReceived(Host host, PacketMatcher matcher, Counters counters) {
        Packets packets = host.kernel().packets();
        Map<Flow, IntArrayList> byFlow = new LinkedHashMap<>();
        for (int packet = 0; packet < packets.received(); packet++) {
            if (packets.length(packet) > 0 && !packets.isPassedOn(packet)) {
                byFlow.computeIfAbsent(packets.flow(packet), flow -> new IntArrayList(2))
                        .add(packet);
            }
        }
        byFlow.forEach((flow, received) -> {
            Key key = Key.of(flow, host);
            Direction known = directions.get(key);
            if (known == null || known.sender() == null) {
                int from = size();
                addFromUntraced(host, received.toArray());
                directions.put(key, new Direction(flow, null, host, from, size()));
                return;
            }
            directions.put(key, new Direction(flow, known.sender(), host, known.from(), known.to()));
            for (int packet : received.toArray()) {
                PacketMatcher.Origin origin = matcher.origin(host, packet);
                int transfer = origin == null
                        ? -1
                        : byTransmission.get(origin.host().index()).get(origin.transmission());
                byPacket.get(host.index()).set(packet, transfer);
                if (transfer >= 0) {
                    long time = packets.time(packet);
                    counters.raise(Counter.PACKETS_BEFORE_SENDING, time < sent(transfer) ? 1 : 0);
                    // Skips an earlier copy, which is traced as received even if a firewall or a full buffer drops it.
                    arrived.set(transfer, Math.min(arrived(transfer), time >= resent(transfer) ? time : NOT_SEEN));
                }
            }
        });
    }

    /**
     * Makes transfers of received packets. The only sign of a resend is a hole in the sequence that is filled later.
     */
    private void addFromUntraced(Host host, int[] received) {
        Packets packets = host.kernel().packets();
        int expected = packets.sequence(received[0]);
        long holeSince = NOT_SEEN;
        for (int packet : received) {
            long time = packets.time(packet);
            int ahead = packets.sequence(packet) - expected;
            boolean inSequence = packets.flow(packet).tcp() && !packets.opens(packet);
            if (!inSequence || ahead + packets.length(packet) > 0 || holeSince != NOT_SEEN) {
                boolean fillsHole = inSequence
                        && ahead < 0
                        && holeSince != NOT_SEEN
                        && !host.kernel().losses().overlaps(holeSince - 1, time);
                long sentTime = fillsHole ? Math.max(holeSince, sent(size() - 1)) : time;
                boolean opens = packets.opens(packet);
                add(sentTime, time, -1, opens, packets.payload(packet) == 0 && !opens);
                arrived.set(size() - 1, time);
                if (!inSequence || ahead < 0) {
                    holeSince = NOT_SEEN;
                } else if (ahead > 0) {
                    holeSince = Math.min(holeSince, time);
                }
                expected = inSequence && ahead + packets.length(packet) < 0
                        ? expected
                        : packets.sequence(packet) + packets.length(packet);
            }
            byPacket.get(host.index()).set(packet, size() - 1);
        }
    }

    /** Fills in missing arrivals. A transfer with no packet was coalesced with the next, and TCP delivers in order. */
    private void completeArrivals(Direction direction) {
        long next = NOT_SEEN;
        for (int transfer = direction.to() - 1; transfer >= direction.from(); transfer--) {
            next = arrived(transfer) != NOT_SEEN ? arrived(transfer) : next;
            arrived.set(transfer, next == NOT_SEEN ? resent(transfer) : Math.max(next, resent(transfer)));
        }
        for (int transfer = direction.from() + 1; transfer < direction.to(); transfer++) {
            arrived.set(transfer, Math.max(arrived(transfer), arrived(transfer - 1)));
        }
    }

    private void add(long time, long resentTime, int sender, boolean opens, boolean onlyCloses) {
        syns.set(size(), opens);
        bareFins.set(size(), onlyCloses);
        sent.add(time);
        resent.add(resentTime);
        arrived.add(NOT_SEEN);
        senders.add(sender);
    }

    public int size() {
        return sent.size();
    }

    /** The transfer that a host's packet completed, or -1. */
    public int of(Host receiver, int packet) {
        return packet < 0 ? -1 : byPacket.get(receiver.index()).get(packet);
    }

    /** A direction's last transfer that had been sent by a time, or -1. */
    public int lastSentBy(Direction direction, long time) {
        return last(direction, sent, time);
    }

    /** A direction's last transfer that had arrived by a time, or -1. */
    public int lastArrivedBy(Direction direction, long time) {
        return last(direction, arrived, time);
    }

    private static int last(Direction direction, LongColumn times, long time) {
        int place = Sorted.floor(direction.to() - direction.from(), i -> times.get(direction.from() + i), time);
        return place < 0 ? -1 : direction.from() + place;
    }

    public long sent(int transfer) {
        return sent.get(transfer);
    }

    /** When the copy that got through was sent. Equal to {@link #sent} unless a copy was lost. */
    public long resent(int transfer) {
        return resent.get(transfer);
    }

    /** When the receiver got it. Equal to {@link #resent} if the receiver is not traced. */
    public long arrived(int transfer) {
        return arrived.get(transfer);
    }

    /** The sending host's thread, or -1 for an interrupt or an untraced host. */
    public int sender(int transfer) {
        return senders.get(transfer);
    }

    /** Whether it is a SYN. */
    public boolean opens(int transfer) {
        return syns.get(transfer);
    }

    /** Whether it is a FIN with no data. */
    public boolean onlyCloses(int transfer) {
        return bareFins.get(transfer);
    }
}
