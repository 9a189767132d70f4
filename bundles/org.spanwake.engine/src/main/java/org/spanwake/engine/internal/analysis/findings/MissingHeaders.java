package org.spanwake.engine.internal.analysis.findings;

import java.util.List;
import java.util.stream.Stream;
import org.spanwake.engine.internal.analysis.summary.Summary;
import org.spanwake.engine.internal.model.Counter;
import org.spanwake.engine.internal.model.LttngCommands;
import org.spanwake.engine.internal.model.Tracer;
import org.spanwake.engine.internal.text.Words;

/** Reports network waits that have no peer because their packets were recorded without headers. */
final class MissingHeaders implements Rule {
    @Override
    public Stream<Finding> apply(Summary summary) {
        long wakeUps = summary.analysis().counters().get(Counter.PACKETS_WITHOUT_HEADERS);
        if (wakeUps == 0) {
            return Stream.empty();
        }
        String sentence = "The peer is unknown for " + Words.count(wakeUps, "network wait")
                + ", since packets were recorded without headers.";
        Tracer tracer = summary.analysis().tracer();
        String explanation = tracer != Tracer.LTTNG
                ? "The kernel's own tracer has the headers of packets only from probes, which need Linux 5.15 with BTF."
                : "LTTng has the headers of a device's incoming packets only while its GRO (generic"
                        + " receive offload) is on, and only from lttng-modules 2.9.";
        String advice = tracer != Tracer.LTTNG
                ? "Record again with the probes. 'spanwake check' gives the commands."
                : "Run '" + LttngCommands.GRO + "', and record again. 'spanwake check' names the device.";
        return Stream.of(
                new Finding("missing-headers", Finding.Severity.INFO, sentence, explanation, advice, 0, 0, List.of()));
    }
}
