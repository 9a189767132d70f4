package org.spanwake.engine.internal.analysis;

import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import org.spanwake.engine.internal.hosts.Host;
import org.spanwake.engine.internal.kernel.KernelHistory;
import org.spanwake.engine.internal.recording.CgroupLog;
import org.spanwake.engine.internal.recording.Counter;
import org.spanwake.engine.internal.recording.Counters;
import org.spanwake.engine.internal.spanfile.SpanJoin;
import org.spanwake.engine.internal.sync.SpanEditor;
import org.spanwake.engine.internal.sync.SpanTree;
import org.spanwake.engine.internal.sync.Spans;
import org.spanwake.engine.internal.waits.Groundwork;

/** The hosts and spans of a recording, before they are linked. */
record Reading(List<Host> hosts, List<Groundwork> groundwork, Spans spans, SpanTree tree, Counters counters) {
    /** A join adds spans, which need a host, and parents, which change the tree. */
    Reading after(SpanJoin join) {
        List<Host> allHosts = new ArrayList<>(hosts);
        List<Groundwork> allGroundwork = new ArrayList<>(groundwork);
        if (join.inferred() > 0) {
            KernelHistory none = new KernelHistory(Set.of());
            allHosts.add(new Host(hosts.size(), SpanJoin.UNTRACED, none, SpanEditor.noThreads(), CgroupLog.NONE));
            allGroundwork.add(new Groundwork(none, CgroupLog.NONE));
        }
        Counters again = new Counters();
        SpanTree joined = new SpanTree(spans, again);
        counters.raise(
                Counter.CYCLIC_PARENTS, again.get(Counter.CYCLIC_PARENTS) - counters.get(Counter.CYCLIC_PARENTS));
        return new Reading(allHosts, allGroundwork, spans, joined, counters);
    }
}
