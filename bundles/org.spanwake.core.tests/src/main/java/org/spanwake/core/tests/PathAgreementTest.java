package org.spanwake.core.tests;

import org.spanwake.engine.internal.analysis.Analyzer;
import java.util.ArrayList;
import java.util.stream.Collectors;
import org.eclipse.tracecompass.internal.analysis.graph.core.criticalpath.CriticalPathAlgorithmBounded;
import org.eclipse.tracecompass.tmf.ctf.core.event.CtfTmfEvent;
import org.eclipse.tracecompass.analysis.graph.core.base.IGraphWorker;
import java.util.stream.IntStream;
import org.spanwake.engine.internal.graph.Lane;
import java.util.List;
import org.eclipse.tracecompass.lttng2.kernel.core.trace.LttngKernelTrace;
import java.util.Map;
import org.spanwake.engine.internal.graph.MergedGraph;
import org.eclipse.tracecompass.analysis.os.linux.core.execution.graph.OsExecutionGraph;
import org.eclipse.tracecompass.analysis.os.linux.core.execution.graph.OsWorker;
import java.nio.file.Path;
import org.spanwake.engine.internal.path.PathWalker;
import org.spanwake.engine.internal.recording.Progress;
import org.spanwake.engine.internal.recording.Recording;
import org.spanwake.engine.internal.graph.State;
import org.junit.jupiter.api.Test;
import org.eclipse.tracecompass.analysis.graph.core.base.TmfEdge;
import org.eclipse.tracecompass.analysis.graph.core.base.TmfGraph;
import org.eclipse.tracecompass.tmf.core.trace.TmfTraceManager;
import org.eclipse.tracecompass.analysis.graph.core.base.TmfVertex;
import java.util.TreeMap;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

/**
 * Our thread paths against Trace Compass's critical path, nanosecond by nanosecond. Every difference must be of a kind
 * that a known fault of theirs explains; docs/testing.md lists the faults.
 */
class PathAgreementTest {
    private record Edge(long from, long to, int tid, TmfEdge.EdgeType type) {}

    private static final String SAME = "same";

    @Test
    void mutex() throws Exception {
        compare(Recordings.own("mutex").resolve("kernel"), 1, 0.5);
    }

    @Test
    void manyThreads() throws Exception {
        compare(Recordings.shared("public-samples/ctf/many-threads"), 40, 0.5);
    }

    private static void compare(Path folder, int everyNth, double leastSame) throws Exception {
        MergedGraph ours;
        try (Recording recording = Recording.open(List.of(folder))) {
            ours = Analyzer.analyzeAsIs(recording, Progress.NONE).graph();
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
        Map<Integer, List<Lane>> lanes = IntStream.range(0, ours.laneCount()).mapToObj(ours::lane).filter(Lane::isThread).collect(Collectors.groupingBy(lane -> lane.thread().tid()));
        Map<String, Long> kinds = new TreeMap<>();
        for (IGraphWorker worker : theirs.getWorkers()) {
            int tid = tid(worker);
            if (tid % everyNth == 0 && lanes.getOrDefault(tid, List.of()).size() == 1) {
                for (Edge edge : edges(new CriticalPathAlgorithmBounded(theirs).compute(theirs.getHead(worker), null))) {
                    for (PathWalker piece = new PathWalker(ours).walk(lanes.get(tid).get(0), edge.from(), edge.to()); piece.next(); ) {
                        kinds.merge(kind(edge, piece), piece.duration(), Long::sum);
                    }
                }
            }
        }
        module.dispose();
        trace.dispose();
        kinds.forEach((kind, nanos) -> System.out.println("KIND " + folder.getFileName() + " " + kind + ": " + nanos / 1000));
        assertEquals(List.of(), kinds.keySet().stream().filter(kind -> kind.startsWith("unexplained")).toList());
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

    private static String kind(Edge theirs, PathWalker ours) {
        int hop = ours.hops();
        while (hop >= 0 && !(ours.laneAt(hop).isThread() && ours.laneAt(hop).thread().tid() == theirs.tid())) {
            hop--;
        }
        return "unexplained " + theirs.type() + " " + (hop == ours.hops() ? "same" : hop < 0 ? "other" : "deeper:" + ours.link(hop + 1).kind() + ours.laneAt(hop).thread().activity(ours.laneAt(hop).thread().states().entryAt(ours.start()))) + " " + ours.state() + (ours.state() == State.UNKNOWN ? ours.whyUnknown() : "");
    }
}
