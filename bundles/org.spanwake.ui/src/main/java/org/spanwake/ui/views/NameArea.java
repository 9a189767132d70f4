package org.spanwake.ui.views;

import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.stream.IntStream;
import org.eclipse.swt.SWT;
import org.eclipse.swt.graphics.Color;
import org.eclipse.swt.graphics.GC;
import org.eclipse.swt.graphics.Point;
import org.eclipse.swt.graphics.Rectangle;
import org.eclipse.swt.widgets.Listener;
import org.eclipse.swt.widgets.Tree;
import org.eclipse.tracecompass.tmf.core.signal.TmfSignalHandler;
import org.eclipse.tracecompass.tmf.core.signal.TmfSignalManager;
import org.eclipse.tracecompass.tmf.ui.signal.TmfTimeViewAlignmentSignal;
import org.eclipse.tracecompass.tmf.ui.widgets.timegraph.TimeGraphViewer;
import org.eclipse.tracecompass.tmf.ui.widgets.timegraph.model.TimeGraphEntry;
import org.eclipse.tracecompass.tmf.ui.widgets.timegraph.widgets.Utils;
import org.jspecify.annotations.Nullable;

/**
 * Sizes the columns to the left of a time graph, and marks the selected row in them. The later columns always fit, and
 * the name gets the rest.
 *
 * <p>Trace Compass aligns the time axes of stacked views with the one that has the narrowest name area, on every change
 * of the layout. So the area is widened again after that, until the user drags it to a width of their own.
 */
public final class NameArea {
    /** The most that the area takes of the view's width, unless the user drags it. */
    private static final double MOST_SHARE = 0.4;
    /** The pixels that Trace Compass indents a row by for each level. */
    private static final int INDENT = 9;
    /** The pixels that it leaves before a cell's text, and before the triangle that folds a row. */
    private static final int MARGIN = 4;

    private static final int PADDING = 4 * MARGIN;
    private static final int NARROWEST_NAME = 60;

    private final PathView view;
    private final TimeGraphViewer viewer;
    private final Tree header;
    /** What each column needs. It only grows, so that the time axis holds still while the user scrolls. */
    private int[] widths = {};

    private boolean draggedByUser;

    NameArea(PathView view) {
        this.view = view;
        this.viewer = view.getTimeGraphViewer();
        this.header = viewer.getTree();
        Listener afterLayout = event -> view.updater().onUiThread(this::layOut);
        header.addListener(SWT.Resize, afterLayout);
        viewer.getTimeGraphControl().addListener(SWT.Resize, afterLayout);
        TmfSignalManager.register(this);
        header.addListener(SWT.Dispose, event -> TmfSignalManager.deregister(this));
    }

    /** Apart from ours, this signal is sent only when the user drags the edge of some view's name area. */
    @TmfSignalHandler
    public void aligned(TmfTimeViewAlignmentSignal signal) {
        Point origin = viewer.getTimeViewAlignmentInfo().getViewLocation();
        boolean isStacked = Math.abs(signal.getTimeViewAlignmentInfo().getViewLocation().x - origin.x) < PADDING;
        draggedByUser |= isStacked && !(signal.getSource() instanceof NameArea);
    }

    /** Sets the titles of the columns, and makes room for the view's current rows. */
    void fit(List<String> titles) {
        if (widths.length != titles.size()) {
            widths = new int[titles.size()];
            viewer.setColumns(titles.toArray(String[]::new));
            // Trace Compass stops widening the columns by itself once one of them has been narrowed.
            header.getColumn(0).setWidth(1);
        }
        int[] before = widths.clone();
        List<TimeGraphEntry> rows = view.rows();
        GC gc = new GC(header);
        for (int i = 0; i < widths.length; i++) {
            int column = i;
            widths[i] = Math.max(widths[i], gc.textExtent(titles.get(i)).x + 2 * PADDING);
            // Measuring text is slow, so only the longest is measured.
            rows.stream()
                    .max(Comparator.comparingInt(
                            row -> view.label(row, column).length() + (column == 0 ? level(row) : 0)))
                    .ifPresent(row -> widths[column] = Math.max(
                            widths[column],
                            gc.textExtent(view.label(row, column)).x
                                    + PADDING
                                    + (column == 0 ? INDENT * level(row) : 0)));
        }
        gc.dispose();
        if (!Arrays.equals(before, widths)) {
            layOut();
        }
    }

    /** The number of rows from the top one down to this one. */
    private static int level(@Nullable TimeGraphEntry row) {
        return row == null ? 0 : 1 + level(row.getParent());
    }

    /**
     * Paints the selected row's cells again, in the desktop's colours for a selection, and frames the row. Without the
     * focus, Trace Compass's own colours are unreadable in the dark theme, and hardly mark the row in the light one.
     */
    void paintIfSelected(TimeGraphEntry row, Rectangle bars, GC gc) {
        if (row != viewer.getSelection()) {
            return;
        }
        Color background = gc.getBackground();
        Color foreground = gc.getForeground();
        Color selection = header.getDisplay().getSystemColor(SWT.COLOR_LIST_SELECTION);
        gc.setForeground(selection);
        gc.drawRectangle(0, bars.y, bars.x + bars.width, bars.height - 1);
        gc.setBackground(selection);
        gc.setForeground(header.getDisplay().getSystemColor(SWT.COLOR_LIST_SELECTION_TEXT));
        int left = 0;
        int[] order = header.getColumnOrder();
        for (int column : order) {
            int start = left == 0 ? MARGIN + INDENT * level(row) : left;
            left = column == order[order.length - 1]
                    ? bars.x
                    : Math.min(bars.x, left + header.getColumn(column).getWidth());
            String text = view.label(row, column);
            gc.fillRectangle(start, bars.y, Math.max(0, left - start), bars.height);
            int y = bars.y + (bars.height - gc.stringExtent(text).y) / 2;
            Utils.drawText(gc, text, new Rectangle(start + MARGIN, y, left - start - MARGIN, bars.height), true);
        }
        gc.setBackground(background);
        gc.setForeground(foreground);
    }

    private void layOut() {
        int needed = IntStream.of(widths).sum();
        int wanted = Math.min(
                needed, (int) (MOST_SHARE * viewer.getTimeGraphControl().getSize().x));
        if (!draggedByUser && header.isVisible() && viewer.getNameSpace() < wanted) {
            viewer.setNameSpace(wanted);
            TmfSignalManager.dispatchSignal(
                    new TmfTimeViewAlignmentSignal(this, viewer.getTimeViewAlignmentInfo(), true));
        }
        for (int i = 0; i < widths.length; i++) {
            int spare = i == 0 ? viewer.getNameSpace() - needed : 0;
            header.getColumn(i).setWidth(Math.max(i == 0 ? NARROWEST_NAME : 0, widths[i] + spare));
        }
    }
}
