package org.spanwake.engine.internal.kernel;

import com.carrotsearch.hppc.BitMixer;
import com.carrotsearch.hppc.LongIntHashMap;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.spanwake.ctf.Event;
import org.spanwake.ctf.Field;
import org.spanwake.engine.internal.column.Interner;

/** Reads the headers of one packet event at a time, without allocating for a flow that it has seen before. */
final class PacketHeader {
    private static final int ACK = 16;
    private static final int SYN = 2;
    private static final int FIN = 1;
    private static final String[] TRANSPORT = {
        "tcp.source_port",
        "tcp.dest_port",
        "tcp.seq",
        "tcp.data_offset",
        "tcp.flags",
        "udp.source_port",
        "udp.dest_port",
        "tcp.ack_seq"
    };
    // Slots, from the first of an IP version.
    private static final int SOURCE = 0;
    private static final int DESTINATION = 1;
    private static final int LENGTH = 2;
    private static final int TCP_PORTS = 3;
    private static final int SEQUENCE = 5;
    private static final int DATA_OFFSET = 6;
    private static final int FLAGS = 7;
    private static final int UDP_PORTS = 8;
    private static final int ACKNOWLEDGED = 10;
    private static final int IPV6 = 11;
    private static final int IHL = 22;
    private static final int DEVICE = 23;

    private final Interner<Flow> flows;
    private final LongIntHashMap byHash = new LongIntHashMap();
    int flow;
    /** The sequence number of its first byte; 0 for UDP. */
    int sequence;
    /** Its bytes of payload; 1 for UDP. */
    int payload;

    boolean opens;
    boolean closes;
    boolean acknowledges;

    /** The sequence number that it expects next from its peer, if it {@link #acknowledges}. */
    int acknowledged;

    /** The hash of its device's name. */
    int device;

    PacketHeader(Interner<Flow> flows) {
        this.flows = flows;
    }

    /** Tracers before 2.9 record no headers, so every field is optional. */
    static Field[] fields() {
        List<Field> fields = new ArrayList<>();
        for (String version : List.of("network_header.ipv4.", "network_header.ipv6.")) {
            fields.add(Field.integers(version + "saddr"));
            fields.add(Field.integers(version + "daddr"));
            fields.add(Field.integer(version + (fields.size() < IPV6 ? "tot_len" : "payload_len")));
            Stream.of(TRANSPORT).forEach(name -> fields.add(Field.integer(version + "transport_header." + name)));
        }
        fields.add(Field.integer("network_header.ipv4.ihl"));
        fields.add(Field.text("name"));
        return fields.stream().map(Field::optional).toArray(Field[]::new);
    }

    /** Returns false if the packet is neither TCP nor UDP. */
    boolean read(Event event) {
        int ip = event.has(SOURCE) ? 0 : IPV6;
        boolean tcp = event.has(ip + TCP_PORTS);
        if (!event.has(ip + SOURCE) || !(tcp || event.has(ip + UDP_PORTS))) {
            return false;
        }
        int ports = ip + (tcp ? TCP_PORTS : UDP_PORTS);
        flow = flow(event, ip, tcp, (int) event.integer(ports), (int) event.integer(ports + 1));
        long headers = 4 * (event.integer(IHL, 0) + event.integer(ip + DATA_OFFSET, 0));
        long flags = event.integer(ip + FLAGS, 0);
        sequence = (int) event.integer(ip + SEQUENCE, 0);
        payload = tcp ? (int) Math.max(0, event.integer(ip + LENGTH) - headers) : 1;
        opens = (flags & SYN) != 0;
        closes = (flags & FIN) != 0;
        acknowledges = (flags & ACK) != 0 && event.has(ip + ACKNOWLEDGED);
        acknowledged = (int) event.integer(ip + ACKNOWLEDGED, 0);
        device = event.has(DEVICE) ? event.text(DEVICE).hashCode() : 0;
        return true;
    }

    private int flow(Event event, int ip, boolean tcp, int sourcePort, int destinationPort) {
        long sourceHigh = half(event, ip + SOURCE, 0);
        long sourceLow = half(event, ip + SOURCE, 4);
        long destinationHigh = half(event, ip + DESTINATION, 0);
        long destinationLow = half(event, ip + DESTINATION, 4);
        long hash = BitMixer.mix64(BitMixer.mix64(sourceLow) + destinationLow)
                + ((long) sourcePort << 16 | destinationPort);
        int id = byHash.getOrDefault(hash, -1);
        Flow known = id < 0 ? null : flows.get(id);
        if (known == null
                || known.tcp() != tcp
                || !is(known.source(), sourceHigh, sourceLow, sourcePort)
                || !is(known.destination(), destinationHigh, destinationLow, destinationPort)) {
            id = flows.id(new Flow(
                    tcp,
                    new Flow.Endpoint(sourceHigh, sourceLow, sourcePort),
                    new Flow.Endpoint(destinationHigh, destinationLow, destinationPort)));
            byHash.put(hash, id);
        }
        return id;
    }

    private static boolean is(Flow.Endpoint endpoint, long high, long low, int port) {
        return endpoint.high() == high && endpoint.low() == low && endpoint.port() == port;
    }

    /** Half of an address, which is four bytes or eight 16-bit groups. */
    private static long half(Event event, int slot, int firstGroup) {
        boolean ipv4 = event.length(slot) == 4;
        if (ipv4 && firstGroup == 0) {
            return 0;
        }
        long half = 0;
        for (int i = 0; i < 4; i++) {
            half = half << (ipv4 ? 8 : 16) | event.element(slot, ipv4 ? i : firstGroup + i);
        }
        return ipv4 ? half | Flow.IPV4 : half;
    }
}
