package org.spanwake.engine.internal.source.lttng;

import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.spanwake.ctf.Event;
import org.spanwake.ctf.Field;
import org.spanwake.ctf.model.CtfException;
import org.spanwake.engine.internal.model.kernel.Flow;
import org.spanwake.engine.internal.model.kernel.PacketHeader;
import org.spanwake.engine.internal.source.KernelSink;

/** Reads the events of block devices and of network devices. */
record DeviceEvents(EventBinder events, KernelSink sink) {
    private static final int ACK = 16;
    private static final int SYN = 2;
    private static final int FIN = 1;
    private static final int ETHERNET_HEADER_BYTES = 14;
    private static final int IPV6_HEADER_BYTES = 40;
    private static final String TRANSPORT_FIELDS =
            "tcp.source_port tcp.dest_port tcp.seq tcp.data_offset tcp.flags udp.source_port udp.dest_port tcp.ack_seq";

    // The slots of a packet's fields. Those of IPv4 start at 0, and those of IPv6 follow in the same order.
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
    private static final int BUFFER = 24;
    private static final int BUFFER_BYTES = 25;

    void bind() throws CtfException {
        Field[] request = {Field.integer("dev"), Field.integer("sector"), Field.integer("nr_sector")};
        Consumer<Event> issued = e -> sink.blockIssued((int) e.integer(0), e.integer(1), (int) e.integer(2));
        Consumer<Event> completed = e -> sink.blockCompleted((int) e.integer(0), e.integer(1), (int) e.integer(2));
        Consumer<Event> listed = e -> sink.diskListed((int) e.integer(0), e.text(1));
        events.on("block_rq_issue", issued, request);
        events.on("block_rq_complete", completed, request);
        events.always("lttng_statedump_block_device", listed, Field.integer("dev"), Field.text("diskname"));
        PacketHeader header = new PacketHeader();
        Consumer<Event> sent = event -> {
            readHeader(event, header, ETHERNET_HEADER_BYTES);
            if (header.content == PacketHeader.Content.TCP_OR_UDP) {
                sink.packetSent(header);
            }
        };
        Consumer<Event> received = event -> {
            readHeader(event, header, 0);
            sink.packetReceived(header);
        };
        events.on("net_dev_queue", sent, packetFields());
        for (String name : List.of("net_if_receive_skb", "netif_receive_skb")) {
            events.on(name, received, packetFields());
        }
    }

    /** The fields of a packet, in the order of their slots. All are optional: tracers before 2.9 record no headers. */
    private static Field[] packetFields() {
        List<Field> fields = new ArrayList<>();
        for (String version : List.of("network_header.ipv4.", "network_header.ipv6.")) {
            fields.add(Field.integers(version + "saddr"));
            fields.add(Field.integers(version + "daddr"));
            fields.add(Field.integer(version + (fields.size() < IPV6 ? "tot_len" : "payload_len")));
            Stream.of(TRANSPORT_FIELDS.split(" "))
                    .forEach(name -> fields.add(Field.integer(version + "transport_header." + name)));
        }
        fields.add(Field.integer("network_header.ipv4.ihl"));
        fields.add(Field.text("name"));
        fields.add(Field.integer("skbaddr"));
        fields.add(Field.integer("len"));
        return fields.stream().map(Field::optional).toArray(Field[]::new);
    }

    /** Fills in a header from a packet event, whose buffer has {@code linkBytes} before the IP header. */
    private static void readHeader(Event event, PacketHeader header, int linkBytes) {
        header.device = event.has(DEVICE) ? event.text(DEVICE) : "";
        header.buffer = event.integer(BUFFER, 0);
        header.ipBytes = (int) event.integer(BUFFER_BYTES, 0) - linkBytes;
        int ip = event.has(SOURCE) ? 0 : IPV6;
        header.tcp = event.has(ip + TCP_PORTS);
        if (!event.has(ip + SOURCE) || !(header.tcp || event.has(ip + UDP_PORTS))) {
            header.content = event.has(ip + SOURCE) ? PacketHeader.Content.OTHER_IP : PacketHeader.Content.NO_HEADERS;
            return;
        }
        header.content = PacketHeader.Content.TCP_OR_UDP;
        int ports = ip + (header.tcp ? TCP_PORTS : UDP_PORTS);
        header.sourceHigh = addressHalf(event, ip + SOURCE, 0);
        header.sourceLow = addressHalf(event, ip + SOURCE, 4);
        header.sourcePort = (int) event.integer(ports);
        header.destinationHigh = addressHalf(event, ip + DESTINATION, 0);
        header.destinationLow = addressHalf(event, ip + DESTINATION, 4);
        header.destinationPort = (int) event.integer(ports + 1);
        long headerBytes = 4 * (event.integer(IHL, 0) + event.integer(ip + DATA_OFFSET, 0));
        long flags = event.integer(ip + FLAGS, 0);
        header.sequence = (int) event.integer(ip + SEQUENCE, 0);
        long length = event.integer(ip + LENGTH);
        if (length == 0) {
            // With BIG TCP, the length of a packet of over 64 KiB does not fit in its header.
            length = header.ipBytes - (ip == IPV6 ? IPV6_HEADER_BYTES : 0);
        }
        header.payload = header.tcp ? (int) Math.max(0, length - headerBytes) : 1;
        header.opens = (flags & SYN) != 0;
        header.closes = (flags & FIN) != 0;
        header.acknowledges = (flags & ACK) != 0 && event.has(ip + ACKNOWLEDGED);
        header.acknowledged = header.acknowledges ? (int) event.integer(ip + ACKNOWLEDGED) : 0;
    }

    /** Reads one half of a 128-bit address. LTTng writes IPv4 as four bytes, and IPv6 as eight 16-bit groups. */
    private static long addressHalf(Event event, int slot, int firstGroup) {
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
