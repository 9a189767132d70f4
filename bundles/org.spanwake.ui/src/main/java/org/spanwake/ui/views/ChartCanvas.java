package org.spanwake.ui.views;

import java.util.function.Function;
import java.util.function.LongUnaryOperator;
import java.util.stream.Stream;
import org.eclipse.swt.SWT;
import org.eclipse.swt.graphics.Color;
import org.eclipse.swt.graphics.GC;
import org.eclipse.swt.graphics.Point;
import org.eclipse.swt.graphics.Rectangle;
import org.eclipse.swt.widgets.Button;
import org.eclipse.swt.widgets.Canvas;
import org.eclipse.swt.widgets.Composite;
import org.eclipse.swt.widgets.Event;
import org.eclipse.tracecompass.tmf.core.timestamp.TmfTimeRange;
import org.jspecify.annotations.Nullable;
import org.spanwake.core.providers.Palette;

/**
 * The base of the charts: a plot with margins for its axes. The user can drag on it to select a rectangle, and zoom its
 * horizontal axis with the wheel or the keys.
 */
abstract class ChartCanvas {
    private static final int LEFT = 62;
    private static final int BOTTOM = 20;
    private static final int EDGE = 8;
    /** A click selects a square that reaches this many pixels to each side. */
    private static final int REACH = 4;

    private static final String HIGHLIGHT = "#3D9BE0";

    final Canvas canvas;
    private @Nullable Point anchor;
    private @Nullable Rectangle dragged;

    ChartCanvas(Composite parent, ZoomAxis axis, String description) {
        canvas = new Canvas(parent, SWT.DOUBLE_BUFFERED);
        canvas.setCursor(parent.getDisplay().getSystemCursor(SWT.CURSOR_CROSS));
        canvas.addPaintListener(event -> paintAll(event.gc));
        canvas.setToolTipText(
                description + "\nDrag to pick requests. The wheel, + and - zoom; Shift+wheel, Left and Right scroll.");
        listenForZoom(axis);
        canvas.addListener(SWT.MouseDown, event -> {
            canvas.setFocus();
            anchor = event.button == 1 ? new Point(event.x, event.y) : null;
        });
        canvas.addListener(SWT.MouseMove, event -> {
            if (anchor != null) {
                dragged = between(anchor, event);
                canvas.redraw();
            }
        });
        canvas.addListener(SWT.MouseUp, event -> {
            if (anchor != null) {
                Rectangle region = between(anchor, event);
                Rectangle plot = plot();
                anchor = null;
                dragged = null;
                canvas.redraw();
                selected(
                        fraction(region.x - plot.x, plot.width),
                        fraction(region.x + region.width - plot.x, plot.width),
                        fraction(plot.y + plot.height - region.y - region.height, plot.height),
                        fraction(plot.y + plot.height - region.y, plot.height));
            }
        });
    }

    private void listenForZoom(ZoomAxis axis) {
        canvas.addListener(SWT.MouseVerticalWheel, event -> {
            if ((event.stateMask & SWT.SHIFT) != 0) {
                axis.pan(-Integer.signum(event.count));
            } else {
                axis.zoom(Integer.signum(event.count), fraction(event.x - plot().x, plot().width));
            }
        });
        canvas.addListener(SWT.MouseHorizontalWheel, event -> axis.pan(-Integer.signum(event.count)));
        canvas.addListener(SWT.KeyDown, event -> {
            switch (event.character == 0 ? event.keyCode : event.character) {
                case '+', '=' -> axis.zoom(1, 0.5);
                case '-' -> axis.zoom(-1, 0.5);
                case SWT.ARROW_LEFT -> axis.pan(-1);
                case SWT.ARROW_RIGHT -> axis.pan(1);
                case SWT.HOME -> axis.reset();
                default -> {}
            }
        });
        // A canvas that listens for keys would otherwise keep Tab for itself.
        canvas.addListener(SWT.Traverse, event -> event.doit = event.keyCode == SWT.TAB);
    }

    /** A button that shows the whole of some axes again. */
    static Button resetButton(Composite parent, ZoomAxis... axes) {
        Button button = new Button(parent, SWT.PUSH);
        button.setText("Reset Zoom");
        button.addListener(SWT.Selection, event -> Stream.of(axes).forEach(ZoomAxis::reset));
        return button;
    }

    static Color highlight() {
        return Widgets.colour(HIGHLIGHT);
    }

    abstract void paint(GC gc, Rectangle plot);

    /**
     * Called when the user has selected a rectangle. Its sides are fractions of the plot, from the left and the bottom.
     */
    abstract void selected(double left, double right, double bottom, double top);

    /** A place on the plot, from 0 to 1. A drag into the margin must not reach what a zoom has put out of sight. */
    private static double fraction(int pixels, int length) {
        return Math.max(0, Math.min(1, (double) pixels / length));
    }

    private static Rectangle between(Point from, Event to) {
        int reach = Math.abs(from.x - to.x) + Math.abs(from.y - to.y) < REACH ? REACH : 0;
        return new Rectangle(
                Math.min(from.x, to.x) - reach,
                Math.min(from.y, to.y) - reach,
                Math.abs(from.x - to.x) + 2 * reach,
                Math.abs(from.y - to.y) + 2 * reach);
    }

    final Rectangle plot() {
        Point size = canvas.getSize();
        return new Rectangle(LEFT, EDGE, Math.max(1, size.x - LEFT - EDGE), Math.max(1, size.y - EDGE - BOTTOM));
    }

    private void paintAll(GC gc) {
        Rectangle plot = plot();
        gc.setAlpha(90);
        gc.drawRectangle(plot);
        gc.setAlpha(255);
        paint(gc, plot);
        if (dragged != null) {
            gc.setAlpha(70);
            gc.setBackground(highlight());
            gc.fillRectangle(dragged);
        }
    }

    static void labelLeft(GC gc, Rectangle plot, double place, String text) {
        Point size = gc.stringExtent(text);
        gc.drawString(text, plot.x - size.x - 4, plot.y + (int) ((1 - place) * plot.height) - size.y / 2, true);
    }

    static void labelBelow(GC gc, Rectangle plot, double place, String text) {
        gc.drawString(
                text, plot.x + (int) (place * (plot.width - gc.stringExtent(text).x)), plot.y + plot.height + 2, true);
    }

    /**
     * Shades the range that the time graphs show, on a plot that covers {@code length} nanoseconds from {@code from}.
     */
    static void shade(GC gc, Rectangle plot, long from, long length, TmfTimeRange window) {
        LongUnaryOperator x = time ->
                Math.max(0, Math.min(plot.width, (long) ((double) (time - from) / Math.max(1, length) * plot.width)));
        if (window.getEndTime().toNanos() < from || window.getStartTime().toNanos() > from + length) {
            return;
        }
        int left = (int) x.applyAsLong(window.getStartTime().toNanos());
        gc.setAlpha(35);
        gc.setBackground(highlight());
        gc.fillRectangle(
                plot.x + left,
                plot.y,
                Math.max(2, (int) x.applyAsLong(window.getEndTime().toNanos()) - left),
                plot.height);
        gc.setAlpha(255);
    }

    static void paintDots(
            GC gc, Rectangle plot, @Nullable Palette[][] dots, int size, Function<Palette, Color> colours) {
        for (int column = 0; column < dots.length; column++) {
            for (int row = 0; row < dots[column].length; row++) {
                Palette palette = dots[column][row];
                if (palette != null) {
                    gc.setBackground(colours.apply(palette));
                    gc.fillRectangle(
                            plot.x + column * plot.width / dots.length,
                            plot.y + plot.height - (row + 1) * plot.height / dots[column].length,
                            size + 1,
                            size + 1);
                }
            }
        }
    }
}
