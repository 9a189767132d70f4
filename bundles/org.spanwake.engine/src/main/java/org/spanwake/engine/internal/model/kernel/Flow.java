package org.spanwake.engine.internal.model.kernel;

import java.util.StringJoiner;

/** One direction of a TCP connection or of a UDP exchange. An IPv4 address is held in its IPv6-mapped form. */
public record Flow(boolean tcp, Endpoint source, Endpoint destination) {
    /** The upper bits of an IPv4-mapped address's lower half. */
    public static final long IPV4 = 0xFFFF_0000_0000L;

    /** An address and a port. */
    public record Endpoint(long high, long low, int port) {
        private boolean isIpv4() {
            return Flow.isIpv4(high, low);
        }

        /** Whether the port is one that Linux gives to clients by default (net.ipv4.ip_local_port_range). */
        public boolean isEphemeral() {
            return port >= 32_768 && port <= 60_999;
        }

        boolean isLoopback() {
            return isIpv4() ? (low >>> 24 & 0xFF) == 127 : high == 0 && low == 1;
        }

        @Override
        public String toString() {
            if (isIpv4()) {
                return (low >>> 24 & 0xFF) + "." + (low >>> 16 & 0xFF) + "." + (low >>> 8 & 0xFF) + "." + (low & 0xFF)
                        + ":" + port;
            }
            StringJoiner groups = new StringJoiner(":", "[", "]:" + port);
            for (int i = 0; i < 8; i++) {
                groups.add(Long.toHexString((i < 4 ? high : low) >>> (48 - i % 4 * 16) & 0xFFFF));
            }
            return groups.toString();
        }
    }

    static boolean isIpv4(long high, long low) {
        return high == 0 && low >>> 32 == IPV4 >>> 32;
    }

    /** Whether the flow stays within its host. If so, another host may have one with the same addresses and ports. */
    public boolean isLoopback() {
        return destination.isLoopback();
    }

    public Flow reversed() {
        return new Flow(tcp, destination, source);
    }
}
