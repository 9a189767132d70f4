package org.spanwake.engine;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.spanwake.engine.internal.graph.State;
import org.spanwake.engine.internal.io.Progress;
import org.spanwake.engine.internal.model.ClockCorrection;
import org.spanwake.engine.internal.model.Counter;
import org.spanwake.engine.internal.model.kernel.Host;
import org.spanwake.engine.internal.pipeline.GivenClocks;
import org.spanwake.engine.internal.pipeline.Pipeline;

class NetworkTest extends Scenario {
    private final Lab web = new Lab("web").threads("client").run(1, 0, 1).start(10, 0, 1, "call");
    private final Lab db = new Lab("db").threads("server").run(1, 0, 1).sleep(2, 0);

    /** The request takes 2 ms to arrive, and is served from 15 to 29. */
    private void request() {
        web.send(12, 0, 1, 2, 100, 10).sleep(13, 0);
        db.deliver(14, 0, 1, 2, 100, 10, 1).start(15, 0, 2, 1, "serve").end(29, 0, 2);
    }

    @ParameterizedTest
    @ValueSource(ints = {0, 5000, -5000})
    void aReplyIsFollowedIntoTheCalleeOnItsCorrectedClock(int skew) throws IOException {
        request();
        analyze(
                web.deliver(32, 0, 2, 1, 500, 10, 1).end(40, 0, 1),
                db.skew(skew, 0).send(30, 0, 2, 1, 500, 10));
        assertPath(
                "call",
                "10-13 running client for call",
                "13-14 network client for call",
                "14-15 running server (reply)",
                "15-29 running server for serve (reply)",
                "29-30 running server (reply)",
                "30-32 network client for call",
                "32-40 running client for call");
        ClockCorrection clock = analysis.clocks().get(0);
        assertEquals(List.of(-skew * Lab.MS, 2 * Lab.MS), List.of(clock.offset(), clock.uncertainty()));
        assertEquals(
                List.of("vm", "vm#2"),
                analysis.graph().hosts().stream().map(Host::name).toList());
    }

    @Test
    void aCoalescedPacketWaitsForItsLastPartAcrossAWrap() throws IOException {
        request();
        db.send(30, 0, 2, 1, 0xFFFF_FFF0L, 20).send(34, 0, 2, 1, 4, 20).send(38, 0, 2, 1, 24, 20);
        analyze(web.deliver(36, 0, 2, 1, 0xFFFF_FFF0L, 40, 1).end(40, 0, 1), db);
        assertEquals(List.of("", "in flight from 10.0.0.2:2"), List.of(detailAt("call", 33), detailAt("call", 35)));
    }

    @Test
    void aSplitAndRetransmittedSegmentIsInFlightFromItsFirstSending() throws IOException {
        request();
        db.send(30, 0, 2, 1, 500, 3000).softirq(230, 0, 1, () -> db.send(230, 0, 2, 1, 500, 1000));
        analyze(web.deliver(232, 0, 2, 1, 500, 1000, 1).end(240, 0, 1), db);
        assertEquals(
                List.of("1 IN_FLIGHT", "200 PACKET_LOSS", "2 IN_FLIGHT"),
                segments("call").stream()
                        .filter(s -> s.state() == State.NETWORK)
                        .map(s -> s.duration() / Lab.MS + " " + s.blame().delay())
                        .toList());
    }

    @Test
    void anUntracedPeerIsNetworkWithItsAddress() throws IOException {
        IntStream.range(0, 1000).forEach(i -> web.send(11, 0, 1, 7, i * 10L, 10));
        analyze(web.sleep(13, 0).deliver(32, 0, 7, 1, 500, 10, 1).end(40, 0, 1));
        assertPath(
                "call",
                "10-13 running client for call",
                "13-32 network client for call",
                "32-40 running client for call");
        assertEquals("untraced peer 10.0.0.7:7", detailAt("call", 20));
    }

    @Test
    void inABatchOfSeveralFlowsTheSocketThatIsReadDecides() throws IOException {
        web.enter(11, 0, "write", 4)
                .send(11, 0, 1, 7, 0, 10)
                .exit(12, 0, "write", 10)
                .enter(12.5, 0, "read", 4)
                .sleep(13, 0);
        web.softirq(
                32,
                0,
                3,
                () -> web.arrive(32, 0, 7, 1, 0, 10).arrive(32, 0, 8, 1, 0, 10).wake(32, 0, 1, 0));
        analyze(web.run(33, 0, 1).exit(34, 0, "read", 10).end(40, 0, 1));
        assertEquals("untraced peer 10.0.0.7:7", detailAt("call", 20));
    }

    @Test
    void driftIsFoundWhereNoOffsetAloneFits() throws IOException {
        web.end(11, 0, 1);
        for (int i = 1; i < 90; i++) {
            // The db's clock gains 100 microseconds a second, and packets take 0.1 ms each way.
            double time = 1000 * i;
            web.send(time, 0, 1, 2, i * 10L, 10).arrive(time + 1, 0, 2, 1, i * 10L, 10);
            db.arrive((time + 0.1) * 1.0001, 0, 1, 2, i * 10L, 10).send((time + 0.9) * 1.0001, 0, 2, 1, i * 10L, 10);
        }
        analyze(web, db.skew(700, 0));
        assertEquals(-100e-6, analysis.clocks().get(0).drift(), 0.1e-6);
        assertEquals(0.1 * Lab.MS, analysis.clocks().get(0).uncertainty(), 1000);
    }

    @Test
    void withoutPacketsAChildIsCentredInItsParent() throws IOException {
        request();
        analyze(
                web.without("net_.*").deliver(32, 0, 2, 1, 500, 10, 1).end(40, 0, 1),
                db.without("net_.*").skew(-900, 0));
        assertEquals(
                List.of(ClockCorrection.Basis.SPANS, 18L),
                List.of(analysis.clocks().get(0).basis(), ms(analysis.spans().start(span("serve")))));
    }

    @Test
    void aUsersOwnOffsetIsKeptAndNoEffectPrecedesItsCause() throws IOException {
        request();
        web.deliver(32, 0, 2, 1, 500, 10, 1).end(40, 0, 1).write(folder);
        db.send(30, 0, 2, 1, 500, 10).write(folder);
        try (Pipeline pipeline = new Pipeline(List.of(folder), Progress.NONE)) {
            analysis = pipeline.withClocks(new GivenClocks(
                            Map.of(folder.resolve("db/kernel"), time -> time + 5 * Lab.MS), true))
                    .analysis();
        }
        assertEquals(20, ms(analysis.spans().start(span("serve"))));
        assertEquals(1, analysis.counters().get(Counter.PACKETS_BEFORE_SENDING));
        assertTrue(segments("call").stream().allMatch(segment -> segment.link() == null || ms(segment.end()) <= 32));
    }

    @Test
    void pipelinedRequestsEachQueueFromTheirOwnArrival() throws IOException {
        web.end(11, 0, 1)
                .softirq(20, 1, 3, () -> web.arrive(20, 1, 7, 1, 0, 10))
                .softirq(21, 1, 3, () -> web.arrive(21, 1, 7, 1, 10, 10));
        for (int i = 0; i < 2; i++) {
            double time = 30 + 20 * i;
            web.enter(time, 0, "read", 4).exit(time + 1, 0, "read", 10).start(time + 2, 0, 5 + i, "r" + i);
            web.enter(time + 8, 0, "write", 4)
                    .send(time + 8, 0, 1, 7, i, 1)
                    .exit(time + 9, 0, "write", 1)
                    .end(time + 10, 0, 5 + i);
        }
        analyze(web);
        assertEquals(
                List.of(-1L, 12 * Lab.MS, 31 * Lab.MS),
                Stream.of("call", "r0", "r1")
                        .map(op -> analysis.queued().get(span(op)))
                        .toList());
    }
}
