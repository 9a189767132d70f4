package org.spanwake.core.tests;

import static org.junit.jupiter.api.Assertions.assertTrue;

import java.lang.management.ManagementFactory;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Comparator;
import org.eclipse.tracecompass.analysis.graph.core.base.IGraphWorker;
import org.eclipse.tracecompass.analysis.graph.core.base.TmfGraph;
import org.eclipse.tracecompass.analysis.os.linux.core.execution.graph.OsExecutionGraph;
import org.eclipse.tracecompass.analysis.os.linux.core.execution.graph.OsWorker;
import org.eclipse.tracecompass.internal.analysis.graph.core.criticalpath.CriticalPathAlgorithmBounded;
import org.eclipse.tracecompass.lttng2.kernel.core.trace.LttngKernelTrace;
import org.eclipse.tracecompass.tmf.core.trace.TmfTraceManager;
import org.eclipse.tracecompass.tmf.ctf.core.event.CtfTmfEvent;
import org.junit.jupiter.api.Test;

/** Times Trace Compass's graph and the path of one thread, for releng/benchmark: since its JVM started, and alone. */
class CriticalPathBenchmark {
    @Test
    void graphAndOnePath() throws Exception {
        long start = System.nanoTime();
        LttngKernelTrace trace = new LttngKernelTrace();
        trace.initTrace(null, System.getenv("SPANWAKE_KERNEL_TRACE"), CtfTmfEvent.class);
        TmfTraceManager.deleteSupplementaryFiles(trace);
        OsExecutionGraph module = new OsExecutionGraph();
        module.setId(OsExecutionGraph.ANALYSIS_ID);
        module.setTrace(trace);
        module.schedule();
        assertTrue(module.waitForCompletion());
        TmfGraph graph = module.getGraph();
        IGraphWorker busiest = graph.getWorkers().stream()
                .filter(worker -> ((OsWorker) worker).getHostThread().getTid() > 0)
                .max(Comparator.comparingInt(worker -> graph.getNodesOf(worker).size()))
                .orElseThrow();
        assertTrue(new CriticalPathAlgorithmBounded(graph)
                        .compute(graph.getHead(busiest), null)
                        .size()
                > 0);
        String peak = Files.readString(Path.of("/proc/self/status")).replaceFirst("(?s).*VmHWM:\\s*(\\d+).*", "$1");
        System.out.println("benchmark: " + ManagementFactory.getRuntimeMXBean().getUptime() / 1e3 + " "
                + (System.nanoTime() - start) / 1e9 + " " + peak);
        module.dispose();
        trace.dispose();
    }
}
