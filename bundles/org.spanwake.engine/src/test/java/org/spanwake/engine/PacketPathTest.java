package org.spanwake.engine;

import static org.junit.jupiter.api.Assertions.assertEquals;

import java.io.IOException;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import org.spanwake.engine.Lab.Packet;
import org.spanwake.engine.internal.model.Counter;
import org.spanwake.engine.internal.path.Segment;

/** Packets that share a softirq with others, cross several devices, or change their addresses on the way. */
class PacketPathTest extends Scenario {
    private static final long CLIENT_NUMBER = 0x7A00_0000L;
    private static final long SERVER_NUMBER = 0xC300_0000L;
    private static final Packet REQUEST = new Packet(1, 2, CLIENT_NUMBER, SERVER_NUMBER, 10);
    private static final Packet REPLY = new Packet(2, 1, SERVER_NUMBER, CLIENT_NUMBER + 10, 1000);
    private static final Packet OTHER_REQUEST = new Packet(8, 7, 0x5100_0000L, 0x2200_0000L, 10);
    private static final Packet OTHER_REPLY = new Packet(7, 8, 0x2200_0000L, 0x5100_000AL, 10);
    private static final Packet OTHER_ACK = new Packet(7, 8, 0x2200_0000L, 0x5100_000AL, 0);
    private static final String UNIDENTIFIED = "a packet whose sender cannot be told";

    /** The front end's thread is on CPU 0, in a span from 10 to 40. It sleeps from 13 until a packet arrives at 32. */
    private final Lab lab = new Lab()
            .thread(1, 1, "front")
            .thread(2, 2, "back")
            .thread(3, 1, "sibling")
            .run(1, 0, 1)
            .start(10, 0, 1, "call");

    private void wakeAfter(Runnable packets, Lab... otherHosts) throws IOException {
        lab.sleep(13, 0).softirq(32, 0, 3, () -> {
            packets.run();
            lab.wake(32, 0, 1, 0);
        });
        lab.run(32, 0, 1).end(40, 0, 1);
        analyze(Stream.concat(Stream.of(lab), Stream.of(otherHosts)).toArray(Lab[]::new));
    }

    private Lab arrive(String device, Packet packet) {
        return lab.arrive(32, 0, device, packet);
    }

    /** The thread that the path is on in the middle of the wait, and the dependency that it is blamed on. */
    private String server() {
        Segment segment = segments("call").stream()
                .filter(one -> ms(one.end()) > 20)
                .findFirst()
                .orElseThrow();
        return segment.lane().thread().name() + " for " + segment.blame().culprit();
    }

    @Test
    void dataThatOnlyFlowsOneWayIsFollowedToItsSender() throws IOException {
        lab.run(1, 1, 2).send(30, 1, "veth", REPLY);
        wakeAfter(() -> arrive("veth", REPLY));
        assertEquals("back for back (10.0.0.2:2)", server());
    }

    @ParameterizedTest
    @ValueSource(strings = {"alone", "acknowledgement", "tunnel", "translation", "delivered"})
    void aReplyIsFollowedToItsSenderWhateverElseItsSoftirqServes(String company) throws IOException {
        lab.run(1, 1, 2).send(30, 1, "veth", REPLY);
        wakeAfter(() -> {
            switch (company) {
                case "acknowledgement" -> arrive("eth0", OTHER_ACK).arrive(32, 0, "eth0", REPLY);
                case "tunnel" -> arrive("eth0", OTHER_REPLY).arrive(32, 0, "vxlan0", REPLY);
                case "translation" ->
                    arrive("br0", REPLY).send(32, 0, "veth", REPLY.as(99, 1)).arrive(32, 0, "eth0", REPLY.as(99, 1));
                case "delivered" ->
                    arrive("eth0", OTHER_REPLY).wake(32, 0, 3, 2).arrive(32, 0, "eth0", REPLY);
                default -> arrive("eth0", REPLY);
            }
        });
        assertEquals("in flight from 10.0.0.2:2", detailAt("call", 31));
    }

    @Test
    void inAListEachThreadIsWokenByTheConnectionThatItWroteTo() throws IOException {
        lab.send(12, 0, "eth0", REQUEST)
                .run(1, 1, 3)
                .start(10, 1, 2, "other")
                .send(12, 1, "eth0", OTHER_REQUEST)
                .sleep(13, 1);
        wakeAfter(() -> arrive("eth0", OTHER_REPLY)
                .arrive(32, 0, "eth0", REPLY)
                .wake(32, 0, 3, 1)
                .run(33, 1, 3)
                .end(40, 1, 2));
        assertEquals(
                List.of("untraced peer 10.0.0.2:2", "untraced peer 10.0.0.7:7"),
                List.of(detailAt("call", 20), detailAt("other", 20)));
    }

    @ParameterizedTest
    @CsvSource({"2, untraced peer 10.0.0.2:2", "3, " + UNIDENTIFIED})
    void aThreadThatWroteNothingIsNotWokenByAnotherProcessesConnection(int writer, String expected) throws IOException {
        lab.run(1, 1, writer).send(12, 1, "eth0", OTHER_REQUEST);
        wakeAfter(() -> arrive("eth0", REPLY).arrive(32, 0, "eth0", OTHER_REPLY));
        assertEquals(expected, detailAt("call", 20));
    }

    @Test
    void aWriterMayBeWokenByAnAcknowledgementSoOtherDataIsNotTakenForIt() throws IOException {
        lab.send(12, 0, "eth0", OTHER_REQUEST);
        wakeAfter(() -> arrive("eth0", OTHER_ACK).arrive(32, 0, "eth0", REPLY));
        assertEquals(UNIDENTIFIED, detailAt("call", 20));
    }

    @Test
    void aPacketThatIsForwardedWakesNobody() throws IOException {
        wakeAfter(() ->
                arrive("eth0", REPLY).arrive(32, 0, "eth0", OTHER_REPLY).send(32, 0, "veth", OTHER_REPLY.as(7, 9)));
        assertEquals("untraced peer 10.0.0.2:2", detailAt("call", 20));
    }

    @ParameterizedTest
    @CsvSource({"0x7A000000, 0xC3000000", "100, 500"})
    void aHostThatOnlyTranslatesIsNotTakenForTheServer(long client, long server) throws IOException {
        Packet request = new Packet(1, 99, client, server, 10);
        Packet reply = new Packet(99, 1, server, client + 10, 10);
        lab.send(12, 0, "veth", request)
                .softirq(12, 0, 3, () -> lab.arrive(12, 0, "br0", request).send(12, 0, "eth0", request.as(50, 2)));
        wakeAfter(() -> arrive("eth0", reply.as(2, 50))
                .send(32, 0, "br0", reply)
                .arrive(32, 0, "veth", reply)
                .arrive(32, 0, "veth", OTHER_REPLY));
        assertEquals("untraced peer 10.0.0.2:2", detailAt("call", 20));
        assertEquals("front for 10.0.0.2:2", server());
    }

    /** A host whose thread "far" gets a request at 14, and replies at 30. */
    private static Lab farHost(Packet request, Packet reply) {
        Lab far = new Lab("far").threads("far").run(1, 0, 1).sleep(2, 0);
        return far.softirq(14, 0, 3, () -> far.arrive(14, 0, "eth0", request).wake(14, 0, 1, 0))
                .run(14, 0, 1)
                .send(30, 0, "eth0", reply);
    }

    @Test
    void aCallIsFollowedThroughAnUntracedLoadBalancerOnACorrectedClock() throws IOException {
        lab.send(12, 0, "eth0", REQUEST.as(1, 99));
        wakeAfter(
                () -> arrive("eth0", REPLY.as(99, 1)),
                farHost(REQUEST.as(50, 2), REPLY.as(2, 50)).skew(5000, 0));
        assertEquals("far for far (10.0.0.2:2) on vm", server());
    }

    @ParameterizedTest
    @CsvSource({"0x7A000000, 0xC3000000, 0x100000", "100, 500, 0"})
    void aCallOfAnotherClientIsNotTakenForOurs(long client, long server, long theirsAhead) throws IOException {
        lab.send(12, 0, "eth0", new Packet(1, 99, client, server, 10));
        long theirs = client + theirsAhead;
        wakeAfter(
                () -> arrive("eth0", new Packet(99, 1, server, client + 10, 10)),
                farHost(new Packet(50, 2, theirs, server, 10), new Packet(2, 50, server, theirs + 10, 10)));
        assertEquals("untraced peer 10.0.0.99:99", detailAt("call", 20));
    }

    @Test
    void aSegmentThatIsSentAgainAfterItArrivedUnderOtherAddressesIsNotLost() throws IOException {
        Packet request = REQUEST.as(1, 99);
        Packet acknowledgement = new Packet(2, 50, SERVER_NUMBER, CLIENT_NUMBER + 10, 0);
        lab.send(12, 0, "veth", request)
                .softirq(12, 0, 3, () -> lab.arrive(12, 0, "br0", request).send(12, 0, "veth", REQUEST.as(50, 2)));
        lab.softirq(14, 1, 3, () -> lab.arrive(14, 1, "eth0", REQUEST.as(50, 2)).send(14, 1, "eth0", acknowledgement))
                .run(14, 1, 2);
        lab.softirq(25, 0, 1, () -> lab.send(25, 0, "veth", request)).send(30, 1, "eth0", REPLY.as(2, 50));
        wakeAfter(() -> arrive("eth0", REPLY.as(99, 1)));
        assertEquals("back for back (10.0.0.2:2)", server());
    }

    @Test
    void aPortThatIsUsedAgainLeadsToItsNewServer() throws IOException {
        Packet earlier = new Packet(1, 99, 0x1000_0000L, 0x2000_0000L, 10);
        lab.send(3, 0, "eth0", earlier).arrive(4, 0, "br0", new Packet(7, 1, 0x2000_0000L, 0x1000_000AL, 10));
        lab.send(12, 0, "eth0", REQUEST.as(1, 99));
        wakeAfter(
                () -> arrive("br0", REPLY).send(32, 0, "veth", REPLY.as(99, 1)).arrive(32, 0, "eth0", REPLY.as(99, 1)));
        assertEquals("untraced peer 10.0.0.2:2", detailAt("call", 20));
    }

    @Test
    void serversWithOneAddressOnTwoHostsAreTwoDependencies() throws IOException {
        lab.run(1, 1, 2);
        for (int i = 0; i < 3; i++) {
            lab.arrive(3 + i, 1, 8, 2, 10 * i, 10).send(3.5 + i, 1, 2, 8, 10 * i, 10);
        }
        lab.send(12, 0, "eth0", REQUEST.as(1, 99));
        wakeAfter(() -> arrive("eth0", REPLY.as(99, 1)), farHost(REQUEST, REPLY));
        assertEquals("far for far (10.0.0.2:2) on vm", server());
    }

    @Test
    void aSegmentOfOver64KiBIsMatchedByTheLengthOfItsBuffer() throws IOException {
        Packet big = new Packet(2, 1, SERVER_NUMBER, CLIENT_NUMBER + 10, 150_000);
        lab.send(12, 0, "eth0", REQUEST);
        Lab far = farHost(REQUEST, big)
                .send(38, 0, "eth0", new Packet(2, 1, SERVER_NUMBER + 150_000, CLIENT_NUMBER + 10, 1));
        wakeAfter(() -> arrive("eth0", big), far);
        assertEquals("far for far (10.0.0.2:2) on vm", server());
        assertEquals("in flight from 10.0.0.2:2", detailAt("call", 31));
    }

    @ParameterizedTest
    @CsvSource({"eth0, 0", "eth1, 1"})
    void onlyADeviceWhosePacketsMostlyLackHeadersIsReported(String device, int reported) throws IOException {
        lab.softirq(5, 1, 3, () -> lab.arrive(5, 1, "eth0", OTHER_REPLY));
        wakeAfter(() -> lab.event(32, 0, "netif_receive_skb", "name", device));
        assertEquals(UNIDENTIFIED, detailAt("call", 20));
        assertEquals(reported, analysis.counters().get(Counter.PACKETS_WITHOUT_HEADERS));
    }
}
