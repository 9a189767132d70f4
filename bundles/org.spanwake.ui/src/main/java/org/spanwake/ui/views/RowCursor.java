package org.spanwake.ui.views;

import java.util.List;
import java.util.NavigableSet;
import java.util.TreeSet;
import java.util.function.BiFunction;
import java.util.function.ObjLongConsumer;
import org.eclipse.jface.action.ActionContributionItem;
import org.eclipse.jface.action.IAction;
import org.eclipse.jface.action.IContributionItem;
import org.eclipse.jface.action.IToolBarManager;
import org.eclipse.swt.SWT;
import org.eclipse.swt.events.KeyEvent;
import org.eclipse.swt.events.KeyListener;
import org.eclipse.tracecompass.tmf.core.model.timegraph.ITimeGraphState;
import org.eclipse.tracecompass.tmf.ui.widgets.timegraph.TimeGraphViewer;
import org.eclipse.tracecompass.tmf.ui.widgets.timegraph.model.ITimeEvent;
import org.eclipse.tracecompass.tmf.ui.widgets.timegraph.model.NullTimeEvent;
import org.eclipse.tracecompass.tmf.ui.widgets.timegraph.model.TimeGraphEntry;
import org.eclipse.tracecompass.tmf.ui.widgets.timegraph.widgets.TimeGraphControl;
import org.eclipse.tracecompass.tmf.ui.widgets.timegraph.widgets.Utils;

/**
 * Steps a time graph's cursor through the bars of the selected row, and reports where the user puts it.
 *
 * <p>Trace Compass's own stepping knows only the bars in sight, and leaps to an end of the recording when it runs out
 * of them. Its own listeners hear of a click only after 400 ms.
 */
final class RowCursor implements KeyListener {
    /** A row that is wider than this many pixels is stepped through in full detail, which is cheaper to ask for. */
    private static final int MOST_PIXELS = 20_000;

    private final TimeGraphViewer viewer;
    private final TimeGraphControl control;
    private final BiFunction<TimeGraphEntry, Long, List<ITimeGraphState>> barsAtResolution;
    private final ObjLongConsumer<TimeGraphEntry> onSelect;
    private final Runnable onMove;

    /**
     * Takes over a viewer's arrow keys.
     *
     * @param onSelect gets a row, and a time on one of its bars or {@link RequestSelection#WHOLE_SPAN}
     * @param onMove is run when the user has moved the cursor, which may then be out of sight
     */
    RowCursor(
            TimeGraphViewer viewer,
            BiFunction<TimeGraphEntry, Long, List<ITimeGraphState>> barsAtResolution,
            ObjLongConsumer<TimeGraphEntry> onSelect,
            Runnable onMove) {
        this.viewer = viewer;
        this.control = viewer.getTimeGraphControl();
        this.barsAtResolution = barsAtResolution;
        this.onSelect = onSelect;
        this.onMove = onMove;
        control.removeKeyListener(control);
        control.addKeyListener(this);
        control.addSelectionChangedListener(event -> report(RequestSelection.WHOLE_SPAN));
        control.addListener(SWT.MouseUp, event -> {
            long time = viewer.getSelectionEnd();
            // Only a click puts the cursor under the pointer; a drag zooms, scrolls or selects a range.
            if (event.x > viewer.getNameSpace()
                    && time == viewer.getSelectionBegin()
                    && Math.abs(control.getXForTime(time) - event.x) <= 1) {
                onMove.run();
                report(isOnBar(time) ? time : RequestSelection.WHOLE_SPAN);
            }
        });
    }

    /** Makes the tool bar's buttons for the previous and the next state step as the keys do. */
    void replaceActions(IToolBarManager toolBar) {
        for (IContributionItem item : toolBar.getItems()) {
            if (item instanceof ActionContributionItem button) {
                IAction stock = button.getAction();
                boolean forwards = stock == viewer.getNextEventAction();
                if (forwards || stock == viewer.getPreviousEventAction()) {
                    IAction ours = Widgets.action(stock.getText(), true, () -> step(forwards, false));
                    ours.setImageDescriptor(stock.getImageDescriptor());
                    button.setId(stock.getText());
                    toolBar.insertAfter(button.getId(), ours);
                    toolBar.remove(button);
                }
            }
        }
    }

    private boolean isOnBar(long time) {
        ITimeEvent bar = Utils.findEvent(viewer.getSelection(), time, 0);
        return bar != null && !(bar instanceof NullTimeEvent);
    }

    private void report(long time) {
        if (viewer.getSelection() instanceof TimeGraphEntry row) {
            onSelect.accept(row, time);
        }
    }

    @Override
    public void keyPressed(KeyEvent event) {
        if (event.keyCode == SWT.ARROW_LEFT || event.keyCode == SWT.ARROW_RIGHT) {
            step(event.keyCode == SWT.ARROW_RIGHT, (event.stateMask & SWT.SHIFT) != 0);
        } else {
            control.keyPressed(event);
        }
    }

    @Override
    public void keyReleased(KeyEvent event) {
        control.keyReleased(event);
    }

    /** Moves to the nearest start of a bar in one direction, or to the end of the last bar. Beyond them it stays. */
    private void step(boolean forwards, boolean extend) {
        if (!(viewer.getSelection() instanceof TimeGraphEntry row) || !row.hasTimeEvents()) {
            return;
        }
        long pixel = Math.max(1, (viewer.getTime1() - viewer.getTime0()) / Math.max(1, viewer.getTimeSpace()));
        long length = row.getEndTime() - row.getStartTime();
        List<ITimeGraphState> bars = barsAtResolution.apply(row, length / pixel > MOST_PIXELS ? length : pixel);
        if (bars.isEmpty()) {
            return;
        }
        ITimeGraphState last = bars.get(bars.size() - 1);
        long end = last.getStartTime() + last.getDuration();
        NavigableSet<Long> stops = new TreeSet<>(List.of(end));
        bars.forEach(bar -> stops.add(bar.getStartTime()));
        Long stop = forwards ? stops.higher(viewer.getSelectionEnd()) : stops.lower(viewer.getSelectionEnd());
        if (stop != null) {
            viewer.setSelectionRangeNotify(extend ? viewer.getSelectionBegin() : stop, stop, extend);
            onMove.run();
            report(Math.min(stop, end - 1));
        }
    }
}
