package org.spanwake.engine.internal.analysis.findings;

import java.util.stream.Stream;
import org.spanwake.engine.internal.analysis.summary.Summary;
import org.spanwake.engine.internal.path.Blame;
import org.spanwake.engine.internal.path.Delay;

/** Reports requests that waited for lost packets to be sent again. */
final class PacketLoss implements Rule {
    @Override
    public Stream<Finding> apply(Summary summary) {
        return Impact.of(summary, "packet-loss", Delay.PACKET_LOSS)
                .byCulprit()
                .flatMap(peer -> peer.report(
                        FindingThresholds.NOTABLE,
                        peer.waited("for lost packets to or from " + peer.main(Blame::culprit)),
                        "That is the time from each packet's first transmission to the one that got through."
                                + peer.sentence("The calls were", Blame::detail),
                        "Look for drops on the way to that peer: firewall rules, full queues and a full"
                                + " accept backlog (nstat, ss -ti, ip -s link)."));
    }
}
