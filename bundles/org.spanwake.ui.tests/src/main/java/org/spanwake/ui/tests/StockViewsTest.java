package org.spanwake.ui.tests;

import static org.junit.jupiter.api.Assertions.assertEquals;

import java.io.IOException;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import org.eclipse.tracecompass.tmf.core.TmfStrings;
import org.eclipse.tracecompass.tmf.ui.views.timegraph.AbstractTimeGraphView;
import org.eclipse.tracecompass.tmf.ui.views.timegraph.BaseDataProviderTimeGraphView;
import org.eclipse.tracecompass.tmf.ui.widgets.timegraph.model.ITimeEvent;
import org.eclipse.tracecompass.tmf.ui.widgets.timegraph.model.TimeGraphEntry;
import org.junit.jupiter.api.Test;
import org.spanwake.core.tests.Recordings;
import org.spanwake.ui.views.Navigation;
import org.spanwake.ui.views.SpanMenu;

/** A recording by the kernel's own tracer fills Trace Compass's own kernel views. */
class StockViewsTest extends Bench {
    @Test
    void aTraceDatFillsControlFlowAndResources() throws IOException {
        open(Recordings.ROOT.resolve("test-traces/tracefs/stock-rpc.tar.xz"));
        // The workload makes 32 requests.
        assertEquals(32, requests.summary().all().requests());
        int call = firstSpan("call backend");
        Navigation.reveal(trace, requests, call);
        settle();
        long start = requests.summary().analysis().spans().start(call);

        menuAction(call, start, "Show in Control Flow").run();
        AbstractTimeGraphView controlFlow = (AbstractTimeGraphView) page.findView(SpanMenu.CONTROL_FLOW_VIEW);
        // The span's events have this vtid.
        TimeGraphEntry thread = awaitSelectedThread(controlFlow, "frontend", 301);
        until("the thread has states", () -> bars(thread).size() > 3);

        menuAction(call, start, "Show in Resources").run();
        AbstractTimeGraphView resources = (AbstractTimeGraphView) page.findView(SpanMenu.RESOURCES_VIEW);
        until("the thread's CPU is selected", () -> selectedRow(resources).startsWith("CPU"));
        TimeGraphEntry cpu = (TimeGraphEntry) resources.getTimeGraphViewer().getSelection();
        assertEquals(
                "stock-rpc/kernel", BaseDataProviderTimeGraphView.getTrace(cpu).getName());
        // The thread wrote the span's start, so it had that CPU then.
        until("the CPU's bar names the thread", () -> labelsOfCpu(cpu, start).contains("frontend (301)"));
    }

    /** The labels at a time, in all rows of one CPU. */
    private static List<String> labelsOfCpu(TimeGraphEntry cpu, long time) {
        List<String> labels = new ArrayList<>();
        for (TimeGraphEntry row : cpu.getParent().getChildren()) {
            Iterator<ITimeEvent> bars = row.getTimeEventsIterator();
            if (bars != null
                    && row.getMetadata()
                            .get(TmfStrings.cpu())
                            .equals(cpu.getMetadata().get(TmfStrings.cpu()))) {
                bars.forEachRemaining(bar -> {
                    if (bar.getTime() <= time && time <= bar.getTime() + bar.getDuration()) {
                        labels.add(bar.getLabel());
                    }
                });
            }
        }
        return labels;
    }
}
