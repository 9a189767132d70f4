package org.spanwake.engine.internal.analysis.findings;

import java.util.List;
import java.util.stream.Stream;
import org.spanwake.engine.internal.analysis.Analysis;
import org.spanwake.engine.internal.analysis.summary.Summary;
import org.spanwake.engine.internal.model.ClockCorrection;
import org.spanwake.engine.internal.model.kernel.Host;
import org.spanwake.engine.internal.text.Words;

/** Reports a host whose clock was off by so much that effects preceded their causes. */
final class ClockSkew implements Rule {
    @Override
    public Stream<Finding> apply(Summary summary) {
        Analysis analysis = summary.analysis();
        return analysis.graph().hosts().stream()
                .filter(host -> analysis.clocks().get(host.index()).changesTimes())
                .map(host -> finding(analysis, host, analysis.clocks().get(host.index())));
    }

    private static Finding finding(Analysis analysis, Host host, ClockCorrection clock) {
        String sentence = "The clock of " + host.name() + " is " + Words.duration(Math.abs(clock.offset()))
                + (clock.offset() < 0 ? " ahead." : " behind.");
        String explanation = "As recorded, effects preceded their causes. In all results that clock " + clock.describe()
                + ". It costs no latency.";
        String advice = "Synchronise the hosts with NTP or PTP. Tools that do not correct clocks show these spans out"
                + " of place.";
        List<Integer> examples = analysis.tree()
                .inOrder()
                .filter(span -> analysis.spans().host(span) == host.index())
                .map(analysis.tree()::root)
                .distinct()
                .limit(Impact.NAMED)
                .boxed()
                .toList();
        return new Finding("clock-skew", Finding.Severity.INFO, sentence, explanation, advice, 0, 0, examples);
    }
}
