package org.spanwake.ui.tests;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.io.IOException;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicReference;
import java.util.concurrent.locks.LockSupport;
import java.util.function.BooleanSupplier;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.eclipse.core.runtime.ILogListener;
import org.eclipse.core.runtime.IStatus;
import org.eclipse.core.runtime.Platform;
import org.eclipse.core.runtime.preferences.InstanceScope;
import org.eclipse.jface.action.ActionContributionItem;
import org.eclipse.jface.action.IAction;
import org.eclipse.jface.action.IContributionManager;
import org.eclipse.jface.action.MenuManager;
import org.eclipse.swt.SWT;
import org.eclipse.swt.graphics.Point;
import org.eclipse.swt.widgets.Combo;
import org.eclipse.swt.widgets.Composite;
import org.eclipse.swt.widgets.Control;
import org.eclipse.swt.widgets.Display;
import org.eclipse.swt.widgets.Event;
import org.eclipse.swt.widgets.Shell;
import org.eclipse.tracecompass.tmf.core.timestamp.TmfTimeRange;
import org.eclipse.tracecompass.tmf.core.trace.ITmfTrace;
import org.eclipse.tracecompass.tmf.core.trace.TmfTraceManager;
import org.eclipse.tracecompass.tmf.ui.views.timegraph.AbstractTimeGraphView;
import org.eclipse.tracecompass.tmf.ui.widgets.timegraph.model.ILinkEvent;
import org.eclipse.tracecompass.tmf.ui.widgets.timegraph.model.ITimeEvent;
import org.eclipse.tracecompass.tmf.ui.widgets.timegraph.model.ITimeGraphEntry;
import org.eclipse.tracecompass.tmf.ui.widgets.timegraph.model.NullTimeEvent;
import org.eclipse.tracecompass.tmf.ui.widgets.timegraph.model.TimeEvent;
import org.eclipse.tracecompass.tmf.ui.widgets.timegraph.model.TimeGraphEntry;
import org.eclipse.tracecompass.tmf.ui.widgets.timegraph.widgets.TimeGraphControl;
import org.eclipse.ui.IViewPart;
import org.eclipse.ui.IWorkbenchPage;
import org.eclipse.ui.IWorkbenchWindow;
import org.eclipse.ui.PartInitException;
import org.eclipse.ui.PlatformUI;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.spanwake.core.Requests;
import org.spanwake.core.tests.Recordings;
import org.spanwake.engine.internal.model.spans.Spans;
import org.spanwake.ui.RecordingOpener;
import org.spanwake.ui.views.Navigation;
import org.spanwake.ui.views.PathView;
import org.spanwake.ui.views.RequestSelection;
import org.spanwake.ui.views.RequestTimelineView;
import org.spanwake.ui.views.RequestsView;
import org.spanwake.ui.views.SpanMenu;

/** Drives the real workbench from its own thread, and fails a test during which an error is logged. */
abstract class Bench {
    private static final long PATIENCE_SECONDS = 60;

    private static final int WATCHDOG_MILLIS = 45_000;

    final IWorkbenchWindow window = PlatformUI.getWorkbench().getActiveWorkbenchWindow();
    final IWorkbenchPage page = window.getActivePage();
    private final List<String> errors = new CopyOnWriteArrayList<>();
    private final ILogListener listener = (status, plugin) -> {
        if (status.getSeverity() == IStatus.ERROR) {
            StringWriter stack = new StringWriter();
            Optional.ofNullable(status.getException()).ifPresent(e -> e.printStackTrace(new PrintWriter(stack)));
            errors.add(plugin + ": " + status.getMessage() + "\n" + stack);
        }
    };
    /** A modal dialog would stall the test for ever. */
    private final Runnable watchdog = () -> Stream.of(window.getShell().getShells())
            .filter(Shell::isVisible)
            .forEach(dialog -> {
                errors.add("unexpected dialog: " + dialog.getText());
                dialog.close();
            });

    ITmfTrace trace;
    Requests requests;

    @BeforeEach
    void listen() {
        window.getShell().setSize(1600, 900);
        Platform.addLogListener(listener);
        // Outside its own application, Trace Compass asks in a modal dialog.
        InstanceScope.INSTANCE.getNode("org.eclipse.tracecompass.tmf.ui").put("SWITCH_TO_PERSPECTIVE", "never");
        Display.getCurrent().timerExec(WATCHDOG_MILLIS, watchdog);
    }

    @AfterEach
    void closeAll() {
        Platform.removeLogListener(listener);
        Display.getCurrent().timerExec(-1, watchdog);
        page.closeAllEditors(false);
        until(
                "the traces close",
                () -> TmfTraceManager.getInstance().getOpenedTraces().isEmpty());
        assertEquals(List.of(), errors);
    }

    /** Stock analyses log errors when their trace is closed under them. */
    void forgiveOthersErrors() {
        errors.removeIf(error -> !error.contains("org.spanwake.core.") && !error.contains("org.spanwake.ui.views."));
    }

    static void until(String what, BooleanSupplier condition) {
        long deadline = System.nanoTime() + TimeUnit.SECONDS.toNanos(PATIENCE_SECONDS);
        while (!condition.getAsBoolean()) {
            assertTrue(System.nanoTime() < deadline, "waited in vain until " + what);
            if (!Display.getCurrent().readAndDispatch()) {
                LockSupport.parkNanos(500_000);
            }
        }
    }

    /** Waits until a value is as expected, and shows it if it never is. */
    static <T> void expect(T expected, Supplier<T> actual) {
        long deadline = System.nanoTime() + TimeUnit.SECONDS.toNanos(PATIENCE_SECONDS / 2);
        // Asking once more could find a time graph in the middle of a rebuild, with no rows.
        AtomicReference<T> seen = new AtomicReference<>();
        until("a value settles", () -> {
            seen.set(actual.get());
            return expected.equals(seen.get()) || System.nanoTime() > deadline;
        });
        assertEquals(expected, seen.get());
    }

    void beginOpening(Path folder) {
        ITmfTrace before = TmfTraceManager.getInstance().getActiveTrace();
        RecordingOpener.open(window, List.of(folder));
        until(
                "the experiment opens",
                () -> !Arrays.asList(null, before)
                        .contains(TmfTraceManager.getInstance().getActiveTrace()));
        trace = TmfTraceManager.getInstance().getActiveTrace();
    }

    void open(Path folder) {
        beginOpening(folder);
        until(
                "the analysis ends",
                () -> timeline().updater().trace() == trace
                        && timeline().updater().requests() != null);
        requests = timeline().updater().requests();
        until(
                "the slowest request is selected",
                () -> RequestSelection.of(requests).span() != Spans.NONE);
        settle();
    }

    void open(String name) throws IOException {
        open(Recordings.own(name));
    }

    /** Zooms out to all requests. */
    void showAll() {
        long margin = (requests.end() - requests.start()) / 50;
        Navigation.zoom(trace, requests.start() - margin, requests.end() + margin);
        settle();
    }

    /** The enabled action of a span's context menu at a time. */
    IAction menuAction(int span, long time, String text) {
        MenuManager menu = new MenuManager();
        new SpanMenu(page, trace, requests, span, time).fill(menu);
        return actionIn(menu, text).filter(IAction::isEnabled).orElseThrow();
    }

    static Optional<IAction> actionIn(IContributionManager manager, String text) {
        return Stream.of(manager.getItems())
                .filter(ActionContributionItem.class::isInstance)
                .map(item -> ((ActionContributionItem) item).getAction())
                .filter(action -> text.equals(action.getText()))
                .findFirst();
    }

    /** The time some milliseconds after a span's start. */
    long into(int span, long millis) {
        return requests.spans().start(span) + millis * 1_000_000;
    }

    /**
     * Opens the recording in which C holds a lock and A and B wait for it, and shows its first round with B selected.
     */
    void openFirstRound() throws IOException {
        open("mutex");
        RequestSelection.select(requests, span(2));
        Navigation.zoom(trace, requests.start(), requests.spans().end(span(2)));
        expect(List.of("3 requests in view", "lab C", "lab A", "lab B"), () -> names(timeline()));
        settle();
    }

    static String selectedRow(AbstractTimeGraphView view) {
        ITimeGraphEntry row = view.getTimeGraphViewer().getSelection();
        return row == null ? "" : row.getName();
    }

    /** Waits for a thread's row to be selected. Control Flow may first select another row by itself. */
    static TimeGraphEntry awaitSelectedThread(AbstractTimeGraphView view, String name, int tid) {
        expect(
                name + " [" + tid + "]",
                () -> view.getTimeGraphViewer().getSelection() instanceof TimeGraphEntry row
                        ? row.getName() + " " + row.getMetadata().get("TID")
                        : "");
        return (TimeGraphEntry) view.getTimeGraphViewer().getSelection();
    }

    /** Waits until all our open views have drawn what they were last told. */
    void settle() {
        List<IViewPart> views = Stream.of(page.getViewReferences())
                .map(reference -> reference.getView(false))
                .toList();
        BooleanSupplier idle = () -> views.stream()
                .noneMatch(view -> view instanceof PathView graph
                        ? graph.isBusy()
                        : view instanceof RequestsView other && other.updater().isBusy());
        // A background task may post its result just as it ends, so look for events after seeing none at work.
        until(
                "the views are idle",
                () -> idle.getAsBoolean() && !Display.getCurrent().readAndDispatch() && idle.getAsBoolean());
    }

    @SuppressWarnings("unchecked")
    <V extends IViewPart> V view(String id) {
        try {
            return (V) page.showView(id, null, IWorkbenchPage.VIEW_VISIBLE);
        } catch (PartInitException e) {
            throw new AssertionError(e);
        }
    }

    RequestTimelineView timeline() {
        return (RequestTimelineView) page.findView(RequestTimelineView.ID);
    }

    /** A span by its place in the order of starts. */
    int span(int place) {
        return requests.tree().inOrder().toArray()[place];
    }

    int firstSpan(String operation) {
        return requests.tree()
                .inOrder()
                .filter(span -> requests.spans().operation(span).equals(operation))
                .findFirst()
                .orElseThrow();
    }

    TmfTimeRange windowRange() {
        return TmfTraceManager.getInstance().getTraceContext(trace).getWindowRange();
    }

    static List<String> names(PathView view) {
        return view.rows().stream().map(row -> view.label(row, 0)).toList();
    }

    static String title(PathView view) {
        return names(view).stream().findFirst().orElse("");
    }

    static TimeGraphEntry row(PathView view, long id) {
        return view.rows().stream()
                .filter(row -> row.getEntryModel().getId() == id)
                .findFirst()
                .orElseThrow();
    }

    static List<ITimeEvent> bars(TimeGraphEntry row) {
        List<ITimeEvent> bars = new ArrayList<>();
        Optional.ofNullable(row.getTimeEventsIterator()).ifPresent(events -> events.forEachRemaining(bars::add));
        bars.removeIf(bar ->
                bar instanceof NullTimeEvent || ((TimeEvent) bar).getModel().getStyle() == null);
        return bars;
    }

    /** The styles of a row's bars that last over 3 ms, with the labels that name a request, and without repeats. */
    static List<String> longBars(TimeGraphEntry row) {
        return bars(row).stream()
                .filter(bar -> bar.getDuration() > 3_000_000)
                .map(bar -> style(bar)
                        + (String.valueOf(bar.getLabel()).matches("behind .*|.* for .*") ? " " + bar.getLabel() : ""))
                .distinct()
                .toList();
    }

    static String style(ITimeEvent bar) {
        return ((TimeEvent) bar).getModel().getStyle().getParentKey();
    }

    static List<String> arrows(PathView view) {
        return view.getTimeGraphViewer().getTimeGraphControl().getArrows().stream()
                .sorted(Comparator.comparingLong(ILinkEvent::getTime))
                .map(arrow -> arrow.getEntry().getName() + " > "
                        + arrow.getDestinationEntry().getName())
                .toList();
    }

    static <W> List<W> widgets(Control root, Class<W> type) {
        List<W> found = new ArrayList<>(type.isInstance(root) ? List.of(type.cast(root)) : List.of());
        if (root instanceof Composite parent) {
            Stream.of(parent.getChildren()).forEach(child -> found.addAll(widgets(child, type)));
        }
        return found;
    }

    /** The middle of a row on the screen, or -1 if it is out of sight. */
    static int yOf(TimeGraphControl control, ITimeGraphEntry row) {
        return (int) IntStream.range(0, control.getSize().y)
                .filter(y -> control.getEntry(new Point(0, y)) == row)
                .average()
                .orElse(-1);
    }

    static void mouse(Control control, int type, int x, int y) {
        Event event = new Event();
        event.x = x;
        event.y = y;
        event.button = 1;
        control.notifyListeners(type, event);
    }

    static void choose(Combo combo, String item) {
        combo.select(combo.indexOf(item));
        combo.notifyListeners(SWT.Selection, new Event());
    }
}
