package org.spanwake.ui.views;

import static java.util.Objects.requireNonNullElse;

import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Stream;
import java.util.stream.StreamSupport;
import org.eclipse.core.runtime.IProgressMonitor;
import org.eclipse.core.runtime.NullProgressMonitor;
import org.eclipse.jface.action.IAction;
import org.eclipse.jface.action.IMenuManager;
import org.eclipse.jface.action.IToolBarManager;
import org.eclipse.jface.action.Separator;
import org.eclipse.swt.graphics.GC;
import org.eclipse.swt.graphics.Rectangle;
import org.eclipse.swt.widgets.Composite;
import org.eclipse.tracecompass.internal.provisional.tmf.ui.widgets.timegraph.BaseDataProviderTimeGraphPresentationProvider;
import org.eclipse.tracecompass.tmf.core.dataprovider.DataProviderParameterUtils;
import org.eclipse.tracecompass.tmf.core.model.timegraph.ITimeGraphState;
import org.eclipse.tracecompass.tmf.core.model.timegraph.TimeGraphModel;
import org.eclipse.tracecompass.tmf.core.signal.TmfSelectionRangeUpdatedSignal;
import org.eclipse.tracecompass.tmf.core.signal.TmfSignalHandler;
import org.eclipse.tracecompass.tmf.core.timestamp.TmfTimeRange;
import org.eclipse.tracecompass.tmf.core.timestamp.TmfTimestamp;
import org.eclipse.tracecompass.tmf.core.trace.ITmfTrace;
import org.eclipse.tracecompass.tmf.ui.TmfUiRefreshHandler;
import org.eclipse.tracecompass.tmf.ui.views.timegraph.BaseDataProviderTimeGraphView;
import org.eclipse.tracecompass.tmf.ui.widgets.timegraph.TimeGraphViewer;
import org.eclipse.tracecompass.tmf.ui.widgets.timegraph.model.ITimeEvent;
import org.eclipse.tracecompass.tmf.ui.widgets.timegraph.model.ITimeGraphEntry;
import org.eclipse.tracecompass.tmf.ui.widgets.timegraph.model.TimeGraphEntry;
import org.eclipse.ui.IWorkbenchActionConstants;
import org.jspecify.annotations.Nullable;
import org.spanwake.core.Requests;
import org.spanwake.core.providers.SpanRow;
import org.spanwake.engine.internal.model.spans.Spans;

/**
 * The base of Spanwake's time graph views. Their rows depend on the selection and the visible range, and are rebuilt
 * when a change to either gives different rows.
 */
@SuppressWarnings("NullAway.Init") // createPartControl sets the controls
public abstract class PathView extends BaseDataProviderTimeGraphView {
    /**
     * What a view shows.
     *
     * @param items the requested items of the data provider's tree
     * @param title replaces the name of the top row, unless it is empty
     */
    record Content(List<Long> items, List<String> columns, String title) {}

    private final Object buildLock = new Object();
    private final List<IAction> jumps = JumpHistory.actions();
    private NoticeLine notice;
    private ViewUpdater updater;
    private NameArea names;
    private volatile @Nullable Content content;
    private volatile @Nullable Requests contentOf;
    /** How many new sets of rows have yet to be put on the screen. */
    private final AtomicInteger building = new AtomicInteger();

    private long clickedTime = RequestSelection.WHOLE_SPAN;

    /** Marks the selected row, and labels the first line of a tooltip with the kind of row, such as "Thread". */
    private static final class Presentation extends BaseDataProviderTimeGraphPresentationProvider {
        private @Nullable NameArea names;

        @Override
        public void postDrawEntry(ITimeGraphEntry entry, Rectangle bounds, GC gc) {
            if (names != null) {
                names.paintIfSelected((TimeGraphEntry) entry, bounds, gc);
            }
        }

        @Override
        public String getStateTypeName(@Nullable ITimeGraphEntry entry) {
            return entry instanceof TimeGraphEntry row && row.getEntryModel() instanceof SpanRow model
                    ? model.kind()
                    : "Row";
        }
    }

    PathView(String id, String providerId, List<String> columns) {
        super(id, new Presentation(), providerId);
        setTreeColumns(columns.toArray(String[]::new));
        setTreeLabelProvider(new TreeLabelProvider() {
            @Override
            public String getColumnText(Object element, int column) {
                return label((TimeGraphEntry) element, column);
            }
        });
    }

    /** Chooses what to show for a selection and a visible range. It is called off the UI thread. */
    abstract Content contentFor(Requests requests, RequestSelection selection, long from, long to);

    /** The notice to show above the rows, or the empty string. */
    abstract String noticeFor(Requests requests, RequestSelection selection);

    /** Called once the rows match the current selection. */
    void rowsReady(Requests requests) {}

    /** Called when the user selects a row, or a time on it. */
    void select(Requests requests, int span, long time) {
        RequestSelection.select(requests, span, time);
    }

    /** The text of a cell in the name area. */
    public String label(TimeGraphEntry row, int column) {
        Content shown = content;
        if (column == 0
                && row.getParent() == null
                && shown != null
                && !shown.title().isEmpty()) {
            return shown.title();
        }
        List<String> labels = row.getEntryModel().getLabels();
        return column < labels.size() ? labels.get(column) : "";
    }

    public ViewUpdater updater() {
        return updater;
    }

    /** Whether rows or states are still being computed. */
    public boolean isBusy() {
        return updater.isBusy() || building.get() > 0 || (updater.requests() != null && isDirty());
    }

    @Override
    public void createPartControl(Composite parent) {
        notice = new NoticeLine(parent);
        super.createPartControl(notice.content());
        TimeGraphViewer viewer = getTimeGraphViewer();
        names = new NameArea(this);
        ((Presentation) getPresentationProvider()).names = names;
        TimeGraphKeys.releaseWithFocus(parent.getDisplay());
        new RowCursor(
                        viewer,
                        this::allBars,
                        (row, time) -> updater.with((trace, requests) -> {
                            if (spanOf(row) != Spans.NONE) {
                                select(requests, spanOf(row), time);
                            }
                        }),
                        this::shareCursor)
                .replaceActions(getViewSite().getActionBars().getToolBarManager());
        viewer.addTimeEventMenuListener(event -> clickedTime = event.data instanceof ITimeEvent bar
                ? Math.max(bar.getTime(), Math.min(viewer.getSelectionEnd(), bar.getTime() + bar.getDuration() - 1))
                : RequestSelection.WHOLE_SPAN);
        updater = new ViewUpdater(notice, () -> {
            if (updater.requests() == null) {
                content = null;
                contentOf = null;
            }
            JumpHistory.enable(jumps, updater.requests());
            updater.with(this::update);
        });
    }

    @Override
    protected void fillLocalToolBar(IToolBarManager manager) {
        jumps.forEach(action -> manager.appendToGroup(IWorkbenchActionConstants.MB_ADDITIONS, action));
        manager.appendToGroup(IWorkbenchActionConstants.MB_ADDITIONS, new Separator());
        super.fillLocalToolBar(manager);
    }

    /** Tells the other views where the cursor is, which Trace Compass would do only 400 ms later. */
    private void shareCursor() {
        TimeGraphViewer viewer = getTimeGraphViewer();
        broadcast(new TmfSelectionRangeUpdatedSignal(
                this,
                TmfTimestamp.fromNanos(viewer.getSelectionBegin()),
                TmfTimestamp.fromNanos(viewer.getSelectionEnd()),
                getTrace()));
    }

    /**
     * Scrolls all views at once to a cursor that is put out of sight. Left to itself, Trace Compass scrolls each time
     * graph alone, and tells the other views, and so our rows, only 400 ms later.
     */
    @Override
    @TmfSignalHandler
    public void selectionRangeUpdated(TmfSelectionRangeUpdatedSignal signal) {
        ITmfTrace trace = getTrace();
        if (trace != null && (signal.getTrace() == null || signal.getTrace() == trace)) {
            TmfTimeRange window = ViewUpdater.window(trace);
            long cursor = signal.getBeginTime().toNanos();
            long half = (window.getEndTime().toNanos() - window.getStartTime().toNanos()) / 2;
            if (signal.getBeginTime().equals(signal.getEndTime())
                    && !window.contains(signal.getBeginTime())
                    && getEndTime() - getStartTime() > 2 * half) {
                long middle = Math.max(getStartTime() + half, Math.min(cursor, getEndTime() - 1 - half));
                Navigation.zoom(trace, middle - half, middle + half);
            }
        }
        super.selectionRangeUpdated(signal);
    }

    private void update(ITmfTrace trace, Requests requests) {
        RequestSelection selection = RequestSelection.of(requests);
        long from = ViewUpdater.window(trace).getStartTime().toNanos();
        long to = ViewUpdater.window(trace).getEndTime().toNanos();
        notice.show(noticeFor(requests, selection));
        updater.inBackground(
                () -> {
                    Content before = contentOf == requests ? content : null;
                    Content after = contentFor(requests, selection, from, to);
                    content = after;
                    contentOf = requests;
                    boolean changed = before == null || !before.items().equals(after.items());
                    if (changed) {
                        buildEntryList(trace, trace, new NullProgressMonitor());
                    } else if (!after.equals(before)) {
                        redraw();
                    }
                    return changed;
                },
                changed -> {
                    if (!changed) {
                        rowsReady(requests);
                    }
                });
    }

    @Override
    protected Iterable<ITmfTrace> getTracesToBuild(@Nullable ITmfTrace trace) {
        return trace == null ? List.of() : List.of(trace);
    }

    /** Replaces the rows. Unlike a full rebuild, this leaves the old rows on screen until the new ones are ready. */
    @Override
    protected void buildEntryList(ITmfTrace trace, ITmfTrace parentTrace, IProgressMonitor monitor) {
        synchronized (buildLock) {
            if (content != null && updater.trace() == trace && updater.requests() != null && !monitor.isCanceled()) {
                forgetRows(trace);
                super.buildEntryList(trace, parentTrace, monitor);
            }
        }
    }

    /** Trace Compass keeps resetting the bounds to those of its index, which may not have reached the requests yet. */
    @Override
    protected void setEndTime(long time) {
        Requests requests = Navigation.resultOf(getTrace());
        super.setEndTime(requests == null ? time : Math.max(time, requests.end() + 1));
    }

    /**
     * Skips fetching states while the rows are being built, so that they are fetched only for the visible rows. It also
     * skips rows outside the range. Trace Compass would empty those, and not fill them on a return to the last range.
     */
    @Override
    protected void zoomEntries(
            Iterable<TimeGraphEntry> entries,
            long from,
            long to,
            long resolution,
            boolean fullSearch,
            IProgressMonitor monitor) {
        if (!Thread.holdsLock(buildLock)) {
            List<TimeGraphEntry> inRange = StreamSupport.stream(entries.spliterator(), false)
                    .filter(row -> row.getStartTime() <= to && row.getEndTime() >= from)
                    .toList();
            super.zoomEntries(inRange, from, to, resolution, fullSearch, monitor);
        }
    }

    @Override
    protected void refresh() {
        super.refresh();
        if (Thread.holdsLock(buildLock)) {
            building.incrementAndGet();
            // With a key that is queued already, this would take that place and run before the rows are shown.
            TmfUiRefreshHandler.getInstance().queueUpdate(new Object(), () -> {
                building.decrementAndGet();
                if (!notice.content().isDisposed()) {
                    Content shown = content;
                    if (shown != null) {
                        names.fit(shown.columns());
                    }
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

    @Override
    protected Map<String, Object> getFetchTreeParameters() {
        Content shown = content;
        return Map.of(DataProviderParameterUtils.REQUESTED_ITEMS_KEY, shown == null ? List.of() : shown.items());
    }

    @Override
    protected Map<String, Object> getFetchArrowsParameters(List<Long> times) {
        Map<String, Object> parameters = super.getFetchArrowsParameters(times);
        parameters.put(
                DataProviderParameterUtils.REQUESTED_ITEMS_KEY,
                rows().stream().map(PathView::idOf).toList());
        return parameters;
    }

    /** The bars of a whole row at a resolution. The row itself holds only those that are in sight. */
    private List<ITimeGraphState> allBars(TimeGraphEntry row, long resolution) {
        TimeGraphModel model = getProvider(row)
                .fetchRowModel(
                        getFetchRowModelParameters(
                                row.getStartTime(), row.getEndTime(), resolution, false, List.of(idOf(row))),
                        null)
                .getModel();
        return Stream.ofNullable(model)
                .flatMap(rows -> rows.getRows().stream())
                .flatMap(states -> states.getStates().stream())
                .filter(state -> state.getStyle() != null)
                .toList();
    }

    /** The span that a row is about, or {@link Spans#NONE}. */
    static int spanOf(@Nullable ITimeGraphEntry entry) {
        return entry instanceof TimeGraphEntry row && row.getEntryModel() instanceof SpanRow model
                ? model.span()
                : Spans.NONE;
    }

    static long idOf(@Nullable ITimeGraphEntry entry) {
        return entry instanceof TimeGraphEntry row ? row.getEntryModel().getId() : -1;
    }

    /** All rows, parents first. */
    public List<TimeGraphEntry> rows() {
        return withDescendants(requireNonNullElse(getEntryList(getTrace()), List.of()));
    }

    static List<TimeGraphEntry> withDescendants(List<TimeGraphEntry> tops) {
        List<TimeGraphEntry> rows = new ArrayList<>(tops);
        for (int i = 0; i < rows.size(); i++) {
            rows.addAll(rows.get(i).getChildren());
        }
        return rows;
    }

    @Override
    protected void fillTimeGraphEntryContextMenu(IMenuManager menu) {
        fillMenu(menu, RequestSelection.WHOLE_SPAN);
    }

    @Override
    protected void fillTimeEventContextMenu(IMenuManager menu) {
        fillMenu(menu, clickedTime);
    }

    private void fillMenu(IMenuManager menu, long time) {
        updater.with((trace, requests) -> {
            int span = spanOf(getTimeGraphViewer().getSelection());
            if (span != Spans.NONE) {
                new SpanMenu(getSite().getPage(), trace, requests, span, time).fill(menu);
            }
        });
    }
}
