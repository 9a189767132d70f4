package org.spanwake.engine.internal.model.kernel;

import com.carrotsearch.hppc.BitMixer;

/** The headers of a TCP or UDP packet. A source reuses one object for all packets, to avoid allocation. */
public final class PacketHeader {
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

    /** The sequence number that it expects next from its peer, if it {@link #acknowledges}. */
    public int acknowledged;

    /** Identifies the network device within its host. */
    public int device;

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
