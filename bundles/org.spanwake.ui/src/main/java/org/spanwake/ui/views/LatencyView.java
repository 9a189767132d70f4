package org.spanwake.ui.views;

import static org.spanwake.ui.views.Widgets.stretched;

import java.util.Arrays;
import java.util.stream.DoubleStream;
import java.util.stream.IntStream;
import org.eclipse.jface.layout.GridLayoutFactory;
import org.eclipse.swt.SWT;
import org.eclipse.swt.custom.SashForm;
import org.eclipse.swt.graphics.GC;
import org.eclipse.swt.graphics.Rectangle;
import org.eclipse.swt.widgets.Button;
import org.eclipse.swt.widgets.Canvas;
import org.eclipse.swt.widgets.Combo;
import org.eclipse.swt.widgets.Composite;
import org.eclipse.tracecompass.tmf.core.timestamp.TmfTimestamp;
import org.eclipse.tracecompass.tmf.core.trace.ITmfTrace;
import org.jspecify.annotations.Nullable;
import org.spanwake.core.RequestSegment;
import org.spanwake.core.Requests;
import org.spanwake.core.providers.LatencyChart;
import org.spanwake.core.providers.Palette;
import org.spanwake.engine.internal.text.Words;

/**
 * The view that charts latency against time and as a histogram, for one operation or all. Dragging over either chart
 * picks those requests. The upper chart zooms in time, and the lower in duration.
 */
@SuppressWarnings("NullAway.Init") // createContent sets the controls
public final class LatencyView extends RequestsView {
    public static final String ID = "org.spanwake.ui.latency";
    private static final int DOT = 4;
    private static final int BIN = 8;

    /** The data of both charts, computed in the background. */
    private record Picture(
            LatencyChart chart,
            long from,
            long to,
            @Nullable Palette[][] dots,
            int[] bins) {}

    private final ZoomAxis times = new ZoomAxis(1e-6, this::refresh);
    private final ZoomAxis durations = new ZoomAxis(1e-3, this::refresh);
    private Combo operation;
    private Button resetZoom;
    private ChartCanvas scatter;
    private ChartCanvas histogram;
    private final BackgroundValue<Picture> picture = new BackgroundValue<>();

    public LatencyView() {
        super(ID);
    }

    @Override
    void createContent(Composite parent) {
        addSearch();
        Composite bar = stretched(new Composite(parent, SWT.NONE), false);
        GridLayoutFactory.fillDefaults().numColumns(2).applyTo(bar);
        operation = stretched(new Combo(bar, SWT.READ_ONLY), false);
        operation.addListener(SWT.Selection, event -> refresh());
        resetZoom = ChartCanvas.resetButton(bar, times, durations);
        SashForm charts = stretched(new SashForm(parent, SWT.VERTICAL), true);
        scatter = new Scatter(charts);
        histogram = new Histogram(charts);
        charts.setWeights(new int[] {3, 2});
        scatter.canvas.addListener(SWT.Resize, event -> refresh());
    }

    public Canvas scatter() {
        return scatter.canvas;
    }

    public Canvas histogram() {
        return histogram.canvas;
    }

    public Combo operation() {
        return operation;
    }

    /**
     * Updates both charts. They show all that the search found, whatever is picked, so that the user can pick again.
     * Their zoom is their own, and the range of the time graphs is shaded.
     */
    @Override
    void update(ITmfTrace trace, Requests requests) {
        offerOperations(operation, requests, "All operations");
        resetZoom.setEnabled(times.isZoomed() || durations.isZoomed());
        String chosen = operation.getSelectionIndex() == 0 ? null : operation.getText();
        int[] found = RequestSelection.of(requests).found();
        ZoomAxis.Range time = times.range();
        ZoomAxis.Range scale = durations.range();
        Rectangle plot = scatter.plot();
        scatter.canvas.redraw();
        picture.update(
                updater(),
                Arrays.asList(requests, chosen, found, time, scale, plot),
                () -> {
                    LatencyChart chart =
                            LatencyChart.of(requests, found, chosen).zoomed(scale.from(), scale.to());
                    long length = requests.end() - requests.start();
                    return computePicture(
                            chart,
                            requests.start() + (long) (time.from() * length),
                            requests.start() + (long) (time.to() * length),
                            plot);
                },
                drawn -> {
                    scatter.canvas.redraw();
                    histogram.canvas.redraw();
                });
    }

    private static Picture computePicture(LatencyChart whole, long from, long to, Rectangle plot) {
        LatencyChart chart = whole.during(from, to);
        return new Picture(
                chart,
                from,
                to,
                chart.dots(from, to, 1 + plot.width / DOT, 1 + plot.height / DOT),
                chart.histogram(1 + plot.width / BIN));
    }

    private void pick(Picture shown, long from, long to, double low, double high) {
        updater().with((trace, requests) -> {
            int[] roots = shown.chart()
                    .between(low, high)
                    .filter(request -> request.getStart() >= from && request.getStart() <= to)
                    .mapToInt(RequestSegment::root)
                    .toArray();
            if (roots.length > 0) {
                Navigation.pick(
                        trace,
                        requests,
                        roots,
                        "Picked " + Words.count(roots.length, "request") + " from "
                                + Words.duration(requests.spans().duration(roots[roots.length - 1])) + " to "
                                + Words.duration(requests.spans().duration(roots[0])));
            }
        });
    }

    @Override
    void clear() {
        times.reset();
        durations.reset();
        picture.clear();
    }

    private final class Scatter extends ChartCanvas {
        Scatter(Composite parent) {
            super(parent, times, "Each request by its start and duration, in the colour of its main cause.");
        }

        @Override
        void paint(GC gc, Rectangle plot) {
            Picture shown = picture.get();
            if (shown == null) {
                return;
            }
            DoubleStream.of(0.05, 0.5, 0.95)
                    .filter(place -> !shown.chart().slowestFirst().isEmpty())
                    .forEach(place -> labelLeft(
                            gc, plot, place, Words.duration(shown.chart().durationAt(place))));
            labelBelow(gc, plot, 0, TmfTimestamp.fromNanos(shown.from()).toString());
            labelBelow(gc, plot, 1, "+" + Words.duration(shown.to() - shown.from()));
            updater()
                    .with((trace, requests) ->
                            shade(gc, plot, shown.from(), shown.to() - shown.from(), ViewUpdater.window(trace)));
            paintDots(gc, plot, shown.dots(), DOT, Widgets::colour);
        }

        @Override
        void selected(double left, double right, double bottom, double top) {
            Picture shown = picture.get();
            if (shown != null) {
                long length = shown.to() - shown.from();
                pick(shown, shown.from() + (long) (left * length), shown.from() + (long) (right * length), bottom, top);
            }
        }
    }

    private final class Histogram extends ChartCanvas {
        Histogram(Composite parent) {
            super(parent, durations, "The requests of the chart above, by duration.");
        }

        @Override
        void paint(GC gc, Rectangle plot) {
            Picture shown = picture.get();
            if (shown == null || shown.chart().slowestFirst().isEmpty()) {
                return;
            }
            int[] bins = shown.bins();
            int most = IntStream.of(bins).max().orElse(1);
            gc.setBackground(highlight());
            for (int i = 0; i < bins.length; i++) {
                int height = bins[i] == 0 ? 0 : Math.max(2, (int) ((long) plot.height * bins[i] / most));
                gc.fillRectangle(plot.x + i * plot.width / bins.length, plot.y + plot.height - height, BIN - 1, height);
            }
            labelLeft(gc, plot, 0.95, Words.number(most));
            DoubleStream.of(0, 0.5, 1)
                    .forEach(place -> labelBelow(
                            gc, plot, place, Words.duration(shown.chart().durationAt(place))));
            gc.setLineStyle(SWT.LINE_DOT);
            for (int percent : new int[] {50, 99}) {
                double place = shown.chart().place(shown.chart().percentile(percent));
                if (place < 0 || place > 1) {
                    continue;
                }
                int x = plot.x + (int) (place * plot.width);
                gc.drawLine(x, plot.y, x, plot.y + plot.height);
                gc.drawString(
                        "p" + percent,
                        percent == 50 ? x + 3 : x - 3 - gc.stringExtent("p99").x,
                        plot.y + (percent == 50 ? 0 : 14),
                        true);
            }
        }

        @Override
        void selected(double left, double right, double bottom, double top) {
            Picture shown = picture.get();
            if (shown != null) {
                pick(shown, Long.MIN_VALUE, Long.MAX_VALUE, left, right);
            }
        }
    }
}
