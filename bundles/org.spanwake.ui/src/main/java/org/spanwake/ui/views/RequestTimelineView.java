package org.spanwake.ui.views;

import org.spanwake.core.providers.Availability;
import org.eclipse.tracecompass.internal.provisional.tmf.ui.widgets.timegraph.BaseDataProviderTimeGraphPresentationProvider;
import org.eclipse.tracecompass.tmf.ui.views.timegraph.BaseDataProviderTimeGraphView;
import java.util.Collections;
import org.eclipse.swt.widgets.Composite;
import org.eclipse.swt.widgets.Display;
import org.eclipse.core.runtime.IProgressMonitor;
import org.eclipse.tracecompass.tmf.core.trace.ITmfTrace;
import java.util.List;
import org.jspecify.annotations.Nullable;
import org.spanwake.core.providers.RequestTimelineDataProvider;
import org.spanwake.core.Requests;
import java.util.Set;
import org.eclipse.tracecompass.tmf.ui.widgets.timegraph.model.TimeGraphEntry;
import org.eclipse.tracecompass.tmf.core.timestamp.TmfTimeRange;
import org.eclipse.tracecompass.tmf.core.timestamp.TmfTimestamp;
import org.eclipse.tracecompass.tmf.core.signal.TmfWindowRangeUpdatedSignal;
import java.util.WeakHashMap;

/** The requests in the visible time range, each a tree of spans. */
@SuppressWarnings("NullAway.Init") // createPartControl sets the controls
public final class RequestTimelineView extends BaseDataProviderTimeGraphView {
    public static final String ID = "org.spanwake.ui.timeline";

    private final Set<ITmfTrace> zoomedOnce = Collections.newSetFromMap(new WeakHashMap<>());
    private Notice notice;

    public RequestTimelineView() {
        super(ID, new BaseDataProviderTimeGraphPresentationProvider(), RequestTimelineDataProvider.ID);
        setTreeColumns(new String[] {"Request", "Duration", "Trace"});
        setTreeLabelProvider(new TreeLabelProvider() {
            @Override
            public String getColumnText(Object element, int column) {
                List<String> labels = ((TimeGraphEntry) element).getEntryModel().getLabels();
                return column < labels.size() ? labels.get(column) : "";
            }
        });
    }

    @Override
    public void createPartControl(Composite parent) {
        notice = new Notice(parent);
        super.createPartControl(notice.content());
    }

    @Override
    protected Iterable<ITmfTrace> getTracesToBuild(@Nullable ITmfTrace trace) {
        return trace == null ? List.of() : List.of(trace);
    }

    @Override
    protected void buildEntryList(ITmfTrace trace, ITmfTrace parentTrace, IProgressMonitor monitor) {
        super.buildEntryList(trace, parentTrace, monitor);
        Availability analysis = Availability.of(trace);
        Display.getDefault().asyncExec(() -> {
            notice.show(Notice.textFor(analysis));
            Requests requests = analysis.requests();
            if (requests != null && zoomedOnce.add(trace)) {
                broadcast(new TmfWindowRangeUpdatedSignal(notice, new TmfTimeRange(TmfTimestamp.fromNanos(requests.start()), TmfTimestamp.fromNanos(requests.end())), trace));
            }
        });
    }
}
