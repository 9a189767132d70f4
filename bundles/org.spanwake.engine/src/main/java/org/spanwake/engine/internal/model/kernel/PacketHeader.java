package org.spanwake.engine.internal.model.kernel;

import com.carrotsearch.hppc.BitMixer;

/** The headers of a packet. A source reuses one object for all packets, to avoid allocation. */
public final class PacketHeader {
    /** How much of a packet's headers the tracer recorded. */
    public enum Content {
        /** All fields of this class. */
        TCP_OR_UDP,
        /**
         * Only the device and the buffer, since the packet is IP but has no TCP or UDP header that the tracer found.
         */
        OTHER_IP,
        /** Only the device and the buffer, since the packet is not IP or the kernel had not parsed it yet. */
        NO_HEADERS
    }

    public Content content = Content.NO_HEADERS;
    public boolean tcp;

    // The two ends, with addresses as in Flow.Endpoint.
    public long sourceHigh;
    public long sourceLow;
    public int sourcePort;
    public long destinationHigh;
    public long destinationLow;
    public int destinationPort;

    /** The sequence number of its first byte; 0 for UDP. */
    public int sequence;

    /** The number of bytes of payload; 1 for UDP. */
    public int payload;

    // The flags SYN, FIN and ACK.
    public boolean opens;
    public boolean closes;
    public boolean acknowledges;

    /** The sequence number that it expects next from its peer, if it {@link #acknowledges}; else 0. */
    public int acknowledged;

    /** The name of the network device. */
    public String device = "";

    /** The address of the kernel's buffer, which a packet keeps from device to device; 0 if it is not known. */
    public long buffer;

    /** The size of the packet from its IP header on. When it is sent, this assumes that its device is like Ethernet. */
    public int ipBytes;

    /** How many sequence numbers it takes: its payload, and one for a SYN or a FIN. None for a bare acknowledgement. */
    int length() {
        return payload + (opens || closes ? 1 : 0);
    }

    public boolean isIpv4() {
        return Flow.isIpv4(sourceHigh, sourceLow);
    }

    Flow flow() {
        return new Flow(
                tcp,
                new Flow.Endpoint(sourceHigh, sourceLow, sourcePort),
                new Flow.Endpoint(destinationHigh, destinationLow, destinationPort));
    }

    long hash() {
        return BitMixer.mix64(BitMixer.mix64(sourceLow) + destinationLow) + ((long) sourcePort << 16 | destinationPort);
    }

    boolean isOf(Flow flow) {
        return flow.tcp() == tcp
                && isEndpoint(flow.source(), sourceHigh, sourceLow, sourcePort)
                && isEndpoint(flow.destination(), destinationHigh, destinationLow, destinationPort);
    }

    private static boolean isEndpoint(Flow.Endpoint endpoint, long high, long low, int port) {
        return endpoint.high() == high && endpoint.low() == low && endpoint.port() == port;
    }
}
