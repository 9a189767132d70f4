package org.spanwake.core.tests;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.eclipse.tracecompass.analysis.graph.core.base.IGraphWorker;
import org.eclipse.tracecompass.analysis.graph.core.base.TmfEdge;
import org.eclipse.tracecompass.analysis.graph.core.base.TmfGraph;
import org.eclipse.tracecompass.analysis.graph.core.base.TmfVertex;
import org.eclipse.tracecompass.analysis.os.linux.core.execution.graph.OsExecutionGraph;
import org.eclipse.tracecompass.analysis.os.linux.core.execution.graph.OsWorker;
import org.eclipse.tracecompass.internal.analysis.graph.core.criticalpath.CriticalPathAlgorithmBounded;
import org.eclipse.tracecompass.lttng2.kernel.core.trace.LttngKernelTrace;
import org.eclipse.tracecompass.tmf.core.trace.TmfTraceManager;
import org.eclipse.tracecompass.tmf.ctf.core.event.CtfTmfEvent;
import org.junit.jupiter.api.Test;
import org.spanwake.engine.internal.graph.Lane;
import org.spanwake.engine.internal.graph.MergedGraph;
import org.spanwake.engine.internal.graph.State;
import org.spanwake.engine.internal.io.Progress;
import org.spanwake.engine.internal.path.PathCursor;
import org.spanwake.engine.internal.pipeline.Pipeline;
import org.spanwake.engine.internal.text.Words;

/**
 * Our thread paths against Trace Compass's critical path, nanosecond by nanosecond. Every difference must be of a kind
 * that a known fault of theirs explains; docs/measurements.md lists the faults.
 */
class PathAgreementTest {
    private record Edge(long from, long to, int tid, TmfEdge.EdgeType type) {}

    private static final String SAME = "same";
    private static final String IDLE = "idle and stopped threads count as runnable";
    private static final String GUESSED = "an unrecorded interrupt's wake-up is blamed on whatever had the CPU";
    private static final Set<String> AGREEING = Set.of(
            "RUNNING RUNNING",
            "PREEMPTED PREEMPTED",
            "TIMER TIMER",
            "BLOCK_DEVICE DISK",
            "NETWORK NETWORK",
            "BLOCKED OTHER_INTERRUPT",
            "BLOCKED UNRECORDED_INTERRUPT",
            "INTERRUPTED OTHER_INTERRUPT");

    @Test
    void mutex() throws Exception {
        compare(Recordings.own("mutex").resolve("kernel"));
    }

    /** This trace has no timer events, so most of its sleeps are unknown to us and guessed by them. */
    @Test
    void manyThreads() throws Exception {
        compare(Recordings.shared("public-samples/ctf/many-threads"));
    }

    private static void compare(Path folder) throws Exception {
        MergedGraph ours;
        try (Pipeline pipeline = new Pipeline(List.of(folder), Progress.NONE)) {
            ours = pipeline.analysisOfTraces().graph();
        }
        LttngKernelTrace trace = new LttngKernelTrace();
        trace.initTrace(null, folder.toString(), CtfTmfEvent.class);
        TmfTraceManager.deleteSupplementaryFiles(trace);
        OsExecutionGraph module = new OsExecutionGraph();
        module.setId(OsExecutionGraph.ANALYSIS_ID);
        module.setTrace(trace);
        module.schedule();
        assertTrue(module.waitForCompletion());
        TmfGraph theirs = module.getGraph();
        Map<Integer, List<Lane>> lanes = IntStream.range(0, ours.laneCount())
                .mapToObj(ours::lane)
                .filter(Lane::isThread)
                .collect(Collectors.groupingBy(lane -> lane.thread().tid()));
        SchedulerFacts facts = new SchedulerFacts(folder);
        Map<String, Long> kinds = new TreeMap<>();
        for (IGraphWorker worker : theirs.getWorkers()) {
            int tid = tid(worker);
            if (lanes.getOrDefault(tid, List.of()).size() == 1) {
                for (Edge edge :
                        edges(new CriticalPathAlgorithmBounded(theirs).compute(theirs.getHead(worker), null))) {
                    for (PathCursor piece =
                                    new PathCursor(ours).walk(lanes.get(tid).get(0), edge.from(), edge.to());
                            piece.next(); ) {
                        kinds.merge(kind(edge, piece, facts), piece.duration(), Long::sum);
                    }
                }
            }
        }
        module.dispose();
        trace.dispose();
        kinds.forEach(
                (kind, nanos) -> System.out.println(folder.getFileName() + ": " + kind + ": " + Words.duration(nanos)));
        assertEquals(
                List.of(),
                kinds.keySet().stream()
                        .filter(kind -> kind.startsWith("unexplained"))
                        .toList());
        // In these two, Trace Compass states what the trace does not say. Of the rest, the known faults are a small
        // part.
        kinds.keySet().removeAll(Set.of(IDLE, GUESSED));
        assertTrue(
                kinds.get(SAME)
                        > 0.8
                                * kinds.values().stream()
                                        .mapToLong(nanos -> nanos)
                                        .sum(),
                kinds.toString());
    }

    private static int tid(IGraphWorker worker) {
        return ((OsWorker) worker).getHostThread().getTid();
    }

    private static List<Edge> edges(TmfGraph path) {
        List<Edge> edges = new ArrayList<>();
        for (IGraphWorker worker : path.getWorkers()) {
            for (TmfVertex vertex : path.getNodesOf(worker)) {
                TmfEdge edge = vertex.getEdge(TmfVertex.EdgeDirection.OUTGOING_HORIZONTAL_EDGE);
                if (edge != null) {
                    edges.add(new Edge(vertex.getTs(), edge.getVertexTo().getTs(), tid(worker), edge.getType()));
                }
            }
        }
        return edges;
    }

    private static String kind(Edge edge, PathCursor ours, SchedulerFacts facts) {
        String theirs = edge.type().name();
        long time = ours.start();
        boolean sameThread = ours.lane().thread().tid() == edge.tid();
        String pair = theirs + " " + (ours.state() == State.UNKNOWN ? ours.whyUnknown() : ours.state());
        if (sameThread && AGREEING.contains(pair)) {
            return SAME;
        } else if (sameThread && pair.equals("RUNNING INTERRUPT")) {
            return "interrupts count as running";
        } else if (theirs.equals("PREEMPTED") && facts.isIdleOrStopped(edge.tid(), time)) {
            return IDLE;
        } else if (sameThread && pair.equals("BLOCKED DISK")) {
            return "block events are not consulted";
        } else if (pair.endsWith("DOUBTFUL_WAKER") || (edge.tid() == 0 && pair.endsWith("UNRECORDED_INTERRUPT"))) {
            return GUESSED;
        } else if (IntStream.rangeClosed(0, ours.hops())
                .mapToObj(ours::laneAt)
                .anyMatch(lane ->
                        lane.isThread() && facts.isWokenEarly(lane.thread().tid(), time))) {
            return "a wake-up that precedes its sleep is mishandled";
        } else if (!theirs.equals("RUNNING") && facts.isGuessed(edge.tid(), time)) {
            return "the state dump's guess stands until the next switch";
        } else if (theirs.equals("UNKNOWN") || theirs.equals("DEFAULT")) {
            return "it gives the stretch no state";
        }
        return "unexplained " + pair + (sameThread ? "" : " on another thread");
    }
}
