package org.spanwake.ui.tests;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertNull;

import com.google.common.collect.Lists;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.eclipse.swt.SWT;
import org.eclipse.swt.widgets.Event;
import org.eclipse.tracecompass.tmf.core.dataprovider.DataProviderParameterUtils;
import org.eclipse.tracecompass.tmf.ui.widgets.timegraph.model.ITimeEvent;
import org.eclipse.tracecompass.tmf.ui.widgets.timegraph.model.NullTimeEvent;
import org.eclipse.tracecompass.tmf.ui.widgets.timegraph.model.TimeGraphEntry;
import org.junit.jupiter.api.Test;
import org.spanwake.core.providers.RequestTimelineDataProvider;
import org.spanwake.ui.views.FindingsView;
import org.spanwake.ui.views.IoView;
import org.spanwake.ui.views.Navigation;
import org.spanwake.ui.views.RequestSelection;

class CallsTest extends Bench {
    @Test
    void aSpansCallsAreReadAndShownUnderItOnDemand() throws IOException {
        open("syscalls");
        int span = span(1);
        Navigation.reveal(trace, requests, span);
        settle();
        assertNull(requests.calls().result());
        menuAction(span, RequestSelection.WHOLE_SPAN, "Show System Calls").run();
        until("the calls have rows", () -> names(timeline()).contains("9 system calls"));
        TimeGraphEntry all = row(timeline(), span).getChildren().get(0);
        assertEquals(
                List.of("getpid getppid gettid clock_nanosleep openat write newfstatat close futex".split(" ")),
                all.getChildren().stream().map(TimeGraphEntry::getName).toList());
        TimeGraphEntry write = all.getChildren().get(5);
        expect(
                List.of("/tmp/note.txt"),
                () -> bars(write).stream().map(ITimeEvent::getLabel).toList());
        // Nothing may be drawn between two calls.
        settle();
        List<ITimeEvent> drawn = Lists.newArrayList(all.getTimeEventsIterator());
        drawn.removeIf(NullTimeEvent.class::isInstance);
        assertEquals("getpid", drawn.get(0).getLabel());
        assertEquals(bars(all), drawn);
        Map<String, String> tooltip = new RequestTimelineDataProvider(trace)
                .fetchTooltip(
                        Map.of(
                                DataProviderParameterUtils.REQUESTED_TIME_KEY,
                                        List.of(bars(write).get(0).getTime()),
                                DataProviderParameterUtils.REQUESTED_ITEMS_KEY,
                                        List.of(all.getEntryModel().getId())),
                        null)
                .getModel();
        assertEquals(
                List.of("write", "5", "/tmp/note.txt"),
                Stream.of("Call", "Result", "File").map(tooltip::get).toList());
        menuAction(span, RequestSelection.WHOLE_SPAN, "Hide System Calls").run();
        expect(false, () -> names(timeline()).contains("9 system calls"));
    }

    @Test
    void theChartShowsThreadGroupsAndReadingItAddsTheFindings() throws IOException {
        open("disk");
        showAll();
        FindingsView findings = view(FindingsView.ID);
        IoView io = view(IoView.ID);
        settle();
        assertFalse(findings.text().getText().contains("sync-per-write"));
        io.readButton().notifyListeners(SWT.Selection, new Event());
        until("the chart is drawn", () -> !io.legend().isEmpty());
        assertEquals("compaction in lab 6.0 MiB", io.legend().get(0));
        expect(true, () -> findings.text().getText().contains("synced /data/wal.log after a small write 40 times"));
        mouse(io.chart(), SWT.MouseDown, 0, 20);
        mouse(io.chart(), SWT.MouseUp, io.chart().getSize().x, 30);
        assertEquals(40, RequestSelection.of(requests).picked().length);
        page.hideView(io);
    }
}
