package org.spanwake.engine.internal.ftrace;

import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.function.Predicate;
import org.spanwake.ctf.StreamWriter;
import org.spanwake.engine.internal.ftrace.EventFormat.Field;
import org.spanwake.engine.internal.ftrace.FtraceConverter.Declarer;

/**
 * Writes LTTng's packet events. The kernel's tracepoints have no headers, so a probe on each records the packet's first
 * bytes in the field {@code head}. Only the IP, TCP and UDP headers are copied from those, without their options.
 */
final class PacketTranslations {
    private static final String TRANSPORT = """
            enum : u8 { "_unknown" = 0, "_tcp" = 1, "_udp" = 2 } _transport_header_type;
            variant <_transport_header_type> {
                struct { } _unknown;
                struct {
                    be16 _source_port; be16 _dest_port; be32 _seq; be32 _ack_seq;
                    BITS(4) _data_offset; BITS(3) _reserved; BITS(9) _flags;
                } _tcp;
                struct { be16 _source_port; be16 _dest_port; be16 _len; } _udp;
            } _transport_header;""";
    private static final String FIELDS = """
            x64 _skbaddr; u32 _len; string _name;
            enum : u8 { "_unknown" = 0, "_ipv4" = 1, "_ipv6" = 2 } _network_header_type;
            variant <_network_header_type> {
                struct { } _unknown;
                struct {
                    BITS(4) _version; BITS(4) _ihl; u8 _tos; be16 _tot_len; be16 _id; be16 _frag_off; u8 _ttl;
                    u8 _protocol; be16 _checksum; u8 _saddr[4]; u8 _daddr[4]; TRANSPORT
                } _ipv4;
                struct {
                    BITS(4) _version; BITS(4) _prio; u8 _flow_lbl[3]; be16 _payload_len; u8 _nexthdr; u8 _hop_limit;
                    be16 _saddr[8]; be16 _daddr[8]; TRANSPORT
                } _ipv6;
            } _network_header;""".replace("TRANSPORT", TRANSPORT)
            .replaceAll("BITS\\((\\d)\\)", "integer { size = $1; align = 1; signed = false; byte_order = be; }");

    private static final int ETHERNET_BYTES = 14;
    private static final int IPV4_BYTES = 20;
    private static final int IPV6_BYTES = 40;
    private static final int TCP_BYTES = 14;
    private static final int UDP_BYTES = 6;
    private static final int TCP = 6;
    private static final int UDP = 17;
    private static final byte[] LOOPBACK = {'l', 'o', 0};
    private static final byte[] IPV6_LOOPBACK = {0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 1};

    private final Declarer trace;
    private final List<EventFormat> formats;

    PacketTranslations(Declarer trace, List<EventFormat> formats) {
        this.trace = trace;
        this.formats = formats;
    }

    Optional<Translation> of(EventFormat format) {
        return of(format, "send", "net_dev_queue", "net_dev_queue")
                .or(() -> of(format, "receive", "netif_receive_skb", "net_if_receive_skb"));
    }

    private Optional<Translation> of(EventFormat format, String probe, String tracepoint, String name) {
        Predicate<EventFormat> isProbe =
                other -> List.of(probe, tracepoint).contains(other.name()) && other.field("head") != null;
        if (isProbe.test(format)) {
            return Optional.of(translate(format, name, probe.equals("send")));
        } else if (format.name().equals(tracepoint)) {
            // With both, each packet would arrive twice.
            return Optional.of(formats.stream().anyMatch(isProbe) ? Translation.NONE : translate(format, name, false));
        }
        return Optional.empty();
    }

    private Translation translate(EventFormat format, String name, boolean mayHaveLinkHeader) {
        int id = trace.declare(name, FIELDS);
        Field buffer = format.field("skbaddr");
        Field length = format.field("len");
        Field device = format.field("name");
        Field head = format.field("head");
        return (event, cpu) -> {
            StreamWriter out = cpu.begin(id).int64(event.integer(buffer)).int32(event.integer(length));
            int start = head == null ? 0 : event.offset(head);
            int end = head == null ? 0 : start + event.length(head);
            boolean ethernet = mayHaveLinkHeader && end - start > ETHERNET_BYTES && isEthernet(event.data(), start);
            int ip = ethernet ? start + ETHERNET_BYTES : start;
            if (device == null && isLoopback(event.data(), ip, end)) {
                out.bytes(LOOPBACK, 0, LOOPBACK.length);
            } else {
                event.copyString(device, out);
            }
            copyHeaders(event.data(), ip, end, out);
        };
    }

    /** A tunnel's packets start with the IP header, where the bytes of Ethernet's type are part of an address. */
    private static boolean isEthernet(byte[] data, int at) {
        int type = short16(data, at + ETHERNET_BYTES - 2);
        int version = data[at + ETHERNET_BYTES] >> 4;
        return (type == 0x0800 && version == 4) || (type == 0x86DD && version == 6);
    }

    /** Names the one device that matters where a probe has no names: loopback delivers each packet by itself. */
    private static boolean isLoopback(byte[] data, int ip, int end) {
        return (end - ip >= IPV4_BYTES && data[ip] >> 4 == 4 && data[ip + 16] == 127)
                || (end - ip >= IPV6_BYTES
                        && data[ip] >> 4 == 6
                        && Arrays.equals(data, ip + 24, ip + IPV6_BYTES, IPV6_LOOPBACK, 0, IPV6_LOOPBACK.length));
    }

    private static void copyHeaders(byte[] data, int ip, int end, StreamWriter out) {
        int version = end - ip < IPV4_BYTES ? 0 : data[ip] >> 4;
        if (version == 4 && (data[ip] & 15) * 4 >= IPV4_BYTES) {
            out.integer(1, 1).bytes(data, ip, IPV4_BYTES);
            boolean laterFragment = (short16(data, ip + 6) & 0x1FFF) != 0;
            copyTransport(laterFragment ? 0 : data[ip + 9], data, ip + (data[ip] & 15) * 4, end, out);
        } else if (version == 6 && end - ip >= IPV6_BYTES) {
            out.integer(2, 1).bytes(data, ip, IPV6_BYTES);
            copyTransport(data[ip + 6], data, ip + IPV6_BYTES, end, out);
        } else {
            out.integer(0, 1);
        }
    }

    private static void copyTransport(int protocol, byte[] data, int at, int end, StreamWriter out) {
        if (protocol == TCP && end - at >= TCP_BYTES) {
            out.integer(1, 1).bytes(data, at, TCP_BYTES);
        } else if (protocol == UDP && end - at >= UDP_BYTES) {
            out.integer(2, 1).bytes(data, at, UDP_BYTES);
        } else {
            out.integer(0, 1);
        }
    }

    private static int short16(byte[] data, int at) {
        return (data[at] & 0xFF) << Byte.SIZE | data[at + 1] & 0xFF;
    }
}
