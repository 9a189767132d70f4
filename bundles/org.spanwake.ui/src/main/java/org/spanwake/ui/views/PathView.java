package org.spanwake.ui.views;

import static java.util.Objects.requireNonNullElse;

import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.eclipse.core.runtime.IProgressMonitor;
import org.eclipse.core.runtime.NullProgressMonitor;
import org.eclipse.jface.action.IMenuManager;
import org.eclipse.swt.widgets.Composite;
import org.eclipse.tracecompass.internal.provisional.tmf.ui.widgets.timegraph.BaseDataProviderTimeGraphPresentationProvider;
import org.eclipse.tracecompass.tmf.core.dataprovider.DataProviderParameterUtils;
import org.eclipse.tracecompass.tmf.core.model.IOutputElement;
import org.eclipse.tracecompass.tmf.core.trace.ITmfTrace;
import org.eclipse.tracecompass.tmf.ui.TmfUiRefreshHandler;
import org.eclipse.tracecompass.tmf.ui.views.timegraph.BaseDataProviderTimeGraphView;
import org.eclipse.tracecompass.tmf.ui.widgets.timegraph.model.ITimeEvent;
import org.eclipse.tracecompass.tmf.ui.widgets.timegraph.model.ITimeGraphEntry;
import org.eclipse.tracecompass.tmf.ui.widgets.timegraph.model.TimeGraphEntry;
import org.jspecify.annotations.Nullable;
import org.spanwake.core.Requests;
import org.spanwake.core.providers.Query;
import org.spanwake.engine.internal.model.spans.Spans;

/**
 * The base of Spanwake's time graph views. Their rows depend on the selection and the visible range, and are rebuilt
 * when a change to either gives different rows.
 */
@SuppressWarnings("NullAway.Init") // createPartControl sets the controls
public abstract class PathView extends BaseDataProviderTimeGraphView {
    private final Object buildLock = new Object();
    private NoticeLine notice;
    private ViewUpdater updater;
    private volatile Map<String, Object> query = Map.of();
    private volatile List<?> rowsKey = List.of();
    private volatile boolean building;
    private long clickedTime = Long.MIN_VALUE;

    /** Labels the first line of a tooltip with the kind of row, such as "Thread". */
    private static final class Presentation extends BaseDataProviderTimeGraphPresentationProvider {
        private final String rowKind;

        Presentation(String rowKind) {
            this.rowKind = rowKind;
        }

        @Override
        public String getStateTypeName() {
            return rowKind;
        }
    }

    PathView(String id, String providerId, String... columns) {
        super(id, new Presentation(columns[0]), providerId);

        setWeight(new int[] {6, 11});
        setTreeColumns(columns);
        setTreeLabelProvider(new TreeLabelProvider() {
            @Override
            public String getColumnText(Object element, int column) {
                List<String> labels = ((TimeGraphEntry) element).getEntryModel().getLabels();
                return column < labels.size() ? labels.get(column) : "";
            }
        });
    }

    /** A key that is equal for two states of the view exactly if they have the same rows. */
    abstract List<?> rowsKey(Requests requests, RequestSelection selection, long from, long to);

    /** The span that a row's context menu acts on, or {@link Spans#NONE}. */
    abstract int spanOf(Requests requests, long entry);

    /** The notice to show above the rows, or the empty string. */
    abstract String noticeFor(Requests requests, RequestSelection selection);

    /** Called once the rows match the current selection. */
    void rowsReady(Requests requests) {}

    public ViewUpdater updater() {
        return updater;
    }

    /** Whether rows or states are still being computed. */
    public boolean isBusy() {
        return updater.isBusy() || building || (updater.requests() != null && isDirty());
    }

    @Override
    public void createPartControl(Composite parent) {
        notice = new NoticeLine(parent);
        super.createPartControl(notice.content());

        getTimeGraphViewer()
                .addTimeEventMenuListener(
                        event -> clickedTime = event.data instanceof ITimeEvent bar ? bar.getTime() : Long.MIN_VALUE);
        updater = new ViewUpdater(notice, () -> {
            if (updater.requests() == null) {
                query = Map.of();
                rowsKey = List.of();
            }
            updater.with(this::update);
        });
    }

    private void update(ITmfTrace trace, Requests requests) {
        RequestSelection selection = RequestSelection.of(requests);
        long from = ViewUpdater.window(trace).getStartTime().toNanos();
        long to = ViewUpdater.window(trace).getEndTime().toNanos();
        notice.show(noticeFor(requests, selection));
        updater.inBackground(
                () -> {
                    List<?> key = List.of(System.identityHashCode(requests), rowsKey(requests, selection, from, to));
                    query = parameters(requests, selection, from, to);
                    boolean changed = !key.equals(rowsKey);
                    rowsKey = key;
                    if (changed) {
                        buildEntryList(trace, trace, new NullProgressMonitor());
                    }
                    return changed;
                },
                changed -> {
                    if (!changed) {
                        rowsReady(requests);
                    }
                });
    }

    private static Map<String, Object> parameters(Requests requests, RequestSelection selection, long from, long to) {
        Map<String, Object> parameters = new HashMap<>();
        parameters.put(DataProviderParameterUtils.REQUESTED_TIME_KEY, List.of(from, to));
        parameters.put(Query.SELECTED, List.of((long) selection.span()));
        parameters.put(
                Query.CALLS,
                ShownCalls.spans(requests).stream().map(Integer::longValue).toList());
        int[] picked = selection.picked();
        if (picked != null) {
            parameters.put(
                    Query.ONLY, IntStream.of(picked).asLongStream().boxed().toList());
        }
        return parameters;
    }

    @Override
    protected Iterable<ITmfTrace> getTracesToBuild(@Nullable ITmfTrace trace) {
        return trace == null ? List.of() : List.of(trace);
    }

    /** Replaces the rows. Unlike a full rebuild, this leaves the old rows on screen until the new ones are ready. */
    @Override
    protected void buildEntryList(ITmfTrace trace, ITmfTrace parentTrace, IProgressMonitor monitor) {
        synchronized (buildLock) {
            if (!query.isEmpty() && updater.trace() == trace && updater.requests() != null && !monitor.isCanceled()) {
                forgetRows(trace);
                super.buildEntryList(trace, parentTrace, monitor);
            }
        }
    }

    /** Skips fetching states while the rows are being built, so that they are fetched only for the visible rows. */
    @Override
    protected void zoomEntries(
            Iterable<TimeGraphEntry> entries,
            long from,
            long to,
            long resolution,
            boolean fullSearch,
            IProgressMonitor monitor) {
        if (!Thread.holdsLock(buildLock)) {
            super.zoomEntries(entries, from, to, resolution, fullSearch, monitor);
        }
    }

    @Override
    protected void refresh() {
        super.refresh();
        if (Thread.holdsLock(buildLock)) {
            building = true;
            TmfUiRefreshHandler.getInstance().queueUpdate(notice, () -> {
                building = false;
                if (!notice.content().isDisposed()) {
                    updater.with((trace, requests) -> rowsReady(requests));
                    // The zoom that the refresh started may have missed rows that are now visible.
                    restartZoomThread();
                }
            });
        }
    }

    private void forgetRows(ITmfTrace trace) {
        synchronized (fEntries) {
            fEntries.clear();
            fEntryIds.clear();
            fScopedEntries.clear();
        }
        putEntryList(trace, new ArrayList<>());
    }

    private Map<String, Object> withSelection(Map<String, Object> parameters) {
        query.forEach(parameters::putIfAbsent);
        return parameters;
    }

    @Override
    protected Map<String, Object> getFetchTreeParameters() {
        return withSelection(super.getFetchTreeParameters());
    }

    @Override
    protected Map<String, Object> getFetchRowModelParameters(
            long start, long end, long resolution, boolean fullSearch, Collection<Long> items) {
        return withSelection(super.getFetchRowModelParameters(start, end, resolution, fullSearch, items));
    }

    @Override
    protected Map<String, Object> getFetchArrowsParameters(List<Long> times) {
        return withSelection(super.getFetchArrowsParameters(times));
    }

    @Override
    protected Map<String, Object> getFetchTooltipParameters(long time, long item, @Nullable IOutputElement element) {
        return withSelection(super.getFetchTooltipParameters(time, item, element));
    }

    static long idOf(@Nullable ITimeGraphEntry entry) {
        return entry instanceof TimeGraphEntry row ? row.getEntryModel().getId() : -1;
    }

    /** All rows, parents first. */
    public List<TimeGraphEntry> rows() {
        List<TimeGraphEntry> rows = new ArrayList<>(requireNonNullElse(getEntryList(getTrace()), List.of()));
        for (int i = 0; i < rows.size(); i++) {
            rows.addAll(rows.get(i).getChildren());
        }
        return rows;
    }

    @Override
    protected void fillTimeGraphEntryContextMenu(IMenuManager menu) {
        fillMenu(menu, Long.MIN_VALUE);
    }

    @Override
    protected void fillTimeEventContextMenu(IMenuManager menu) {
        fillMenu(menu, clickedTime);
    }

    private void fillMenu(IMenuManager menu, long time) {
        updater.with((trace, requests) -> {
            int span = spanOf(requests, idOf(getTimeGraphViewer().getSelection()));
            if (span != Spans.NONE) {
                new SpanMenu(getSite().getPage(), trace, requests, span, time).fill(menu);
            }
        });
    }
}
