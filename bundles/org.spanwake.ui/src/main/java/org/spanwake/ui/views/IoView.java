package org.spanwake.ui.views;

import static org.spanwake.ui.views.Widgets.include;
import static org.spanwake.ui.views.Widgets.stretched;

import java.util.Arrays;
import java.util.List;
import java.util.stream.DoubleStream;
import java.util.stream.IntStream;
import org.eclipse.jface.layout.GridLayoutFactory;
import org.eclipse.swt.SWT;
import org.eclipse.swt.custom.SashForm;
import org.eclipse.swt.graphics.Color;
import org.eclipse.swt.graphics.GC;
import org.eclipse.swt.graphics.Point;
import org.eclipse.swt.graphics.Rectangle;
import org.eclipse.swt.layout.GridData;
import org.eclipse.swt.widgets.Button;
import org.eclipse.swt.widgets.Canvas;
import org.eclipse.swt.widgets.Combo;
import org.eclipse.swt.widgets.Composite;
import org.eclipse.swt.widgets.Label;
import org.eclipse.tracecompass.tmf.core.timestamp.TmfTimestamp;
import org.eclipse.tracecompass.tmf.core.trace.ITmfTrace;
import org.jspecify.annotations.Nullable;
import org.spanwake.core.CallDetails;
import org.spanwake.core.RequestSegment;
import org.spanwake.core.Requests;
import org.spanwake.core.providers.LatencyChart;
import org.spanwake.core.providers.Palette;
import org.spanwake.engine.internal.analysis.syscalls.IoOverTime;
import org.spanwake.engine.internal.text.Words;

/**
 * The view that charts file I/O over time by thread group, below a chart of the requests' latency. Dragging over a time
 * range picks its requests.
 */
@SuppressWarnings("NullAway.Init") // createContent sets the controls
public final class IoView extends RequestsView {
    public static final String ID = "org.spanwake.ui.io";

    /** The labels of the amounts, in the order of {@link IoOverTime.Amount}. */
    private static final String[] AMOUNTS = {
        "Bytes read and written", "Bytes written", "Bytes read", "Time in reads, writes and syncs", "Calls"
    };

    /** The colours of the largest groups, from Okabe and Ito's palette for colour-blind readers. */
    private static final List<String> COLOURS = List.of("#0072B2", "#E69F00", "#009E73", "#CC79A7");

    private static final String GREY = "#999999";

    private static final int COLUMN = 4;
    private static final int DOT = 3;
    private static final int SWATCH = 9;

    /** The data of both charts, computed in the background. */
    private record Picture(
            LatencyChart chart,
            @Nullable Palette[][] dots,
            IoOverTime.Amount amount,
            List<IoOverTime.Series> series,
            long from,
            long columnLength,
            int columns) {
        Color colour(int index) {
            return Widgets.colour(series.get(index).isRest() ? GREY : COLOURS.get(index));
        }

        long length() {
            return columnLength * columns;
        }
    }

    private final ZoomAxis times = new ZoomAxis(1e-3, this::refresh);
    private Button resetZoom;
    private Combo amount;
    private Button readButton;
    private Label status;
    private ChartCanvas latency;
    private ChartCanvas io;
    private final BackgroundValue<Picture> picture = new BackgroundValue<>();

    public IoView() {
        super(ID);
    }

    @Override
    void createContent(Composite parent) {
        Composite bar = stretched(new Composite(parent, SWT.NONE), false);
        GridLayoutFactory.fillDefaults().numColumns(4).applyTo(bar);
        amount = new Combo(bar, SWT.READ_ONLY);
        amount.setItems(AMOUNTS);
        amount.select(0);
        amount.addListener(SWT.Selection, event -> refresh());
        status = stretched(new Label(bar, SWT.NONE), false);
        ((GridData) status.getLayoutData()).verticalAlignment = SWT.CENTER;
        readButton = new Button(bar, SWT.PUSH);
        readButton.setText("Read System Calls");
        readButton.addListener(SWT.Selection, event -> updater().with(ShownCalls::read));
        readButton.setLayoutData(new GridData());
        resetZoom = ChartCanvas.resetButton(bar, times);
        SashForm charts = stretched(new SashForm(parent, SWT.VERTICAL), true);
        latency = new Latency(charts);
        io = new Stacks(charts);
        charts.setWeights(new int[] {2, 3});
        latency.canvas.addListener(SWT.Resize, event -> refresh());
    }

    public Button readButton() {
        return readButton;
    }

    public Canvas chart() {
        return io.canvas;
    }

    /** Each series that is drawn, with its total in the visible time. */
    public List<String> legend() {
        Picture shown = picture.get();
        return shown == null
                ? List.of()
                : shown.series().stream()
                        .map(series -> Words.printable(series.name()) + " " + text(shown.amount(), series.total()))
                        .toList();
    }

    private static String text(IoOverTime.Amount amount, long value) {
        return switch (amount) {
            case NANOS_IN_CALLS -> Words.duration(value);
            case CALLS -> Words.number(value);
            case BYTES, BYTES_READ, BYTES_WRITTEN -> Words.size(value);
        };
    }

    @Override
    void update(ITmfTrace trace, Requests requests) {
        CallDetails details = requests.calls().result();
        include(readButton, details == null);
        resetZoom.setEnabled(times.isZoomed());
        readButton.setEnabled(!requests.calls().isRunning());
        amount.setEnabled(details != null);
        if (details == null) {
            String message = requests.calls().message();
            showStatus(message.isEmpty() ? "This chart takes a further pass over the kernel trace." : message);
            redraw();
            return;
        }
        IoOverTime.Amount chosen = IoOverTime.Amount.values()[amount.getSelectionIndex()];
        int[] found = RequestSelection.of(requests).found();
        ZoomAxis.Range range = times.range();
        Rectangle plot = latency.plot();
        picture.update(
                updater(),
                Arrays.asList(details, chosen, found, range, plot),
                () -> computePicture(LatencyChart.of(requests, found, null), details.io(), chosen, range, plot),
                drawn -> {
                    showStatus(
                            drawn.series().isEmpty()
                                    ? "No such I/O on files was recorded."
                                    : "in each " + Words.duration(drawn.columnLength())
                                            + (found == null
                                                    ? ", below the requests' latency"
                                                    : " by all threads, below the matching requests"));
                    redraw();
                });
        redraw();
    }

    private void showStatus(String message) {
        String shown = Widgets.forLabel(message);
        status.setText(shown.lines().findFirst().orElse(""));
        status.setToolTipText(shown);
    }

    private static Picture computePicture(
            LatencyChart chart, IoOverTime io, IoOverTime.Amount amount, ZoomAxis.Range range, Rectangle plot) {
        long length = io.columnLength((int) ((1 + plot.width / COLUMN) / range.width()));
        int first = (int) (range.from() * io.columns(length));
        int end = Math.min(io.columns(length), (int) Math.ceil(range.to() * io.columns(length)));
        long from = io.start() + first * length;
        return new Picture(
                chart,
                chart.dots(from, io.start() + end * length, 1 + plot.width / DOT, 1 + plot.height / DOT),
                amount,
                io.series(amount, length, COLOURS.size()).stream()
                        .map(series -> series.slice(first, end))
                        .toList(),
                from,
                length,
                end - first);
    }

    private void redraw() {
        latency.canvas.redraw();
        io.canvas.redraw();
    }

    @Override
    void clear() {
        times.reset();
        picture.clear();
    }

    private void shadeWindow(GC gc, Rectangle plot, Picture shown) {
        updater()
                .with((trace, requests) ->
                        ChartCanvas.shade(gc, plot, shown.from(), shown.length(), ViewUpdater.window(trace)));
    }

    /** Picks the requests that overlap the selected time range and whose durations are in the selected range. */
    private void pick(double left, double right, double bottom, double top) {
        Picture shown = picture.get();
        if (shown == null) {
            return;
        }
        long from = shown.from() + (long) (left * shown.length());
        long to = shown.from() + (long) (right * shown.length());
        updater().with((trace, requests) -> {
            int[] roots = shown.chart()
                    .between(bottom, top)
                    .filter(request -> request.overlaps(from, to))
                    .mapToInt(RequestSegment::root)
                    .toArray();
            if (roots.length > 0) {
                Navigation.pick(
                        trace,
                        requests,
                        roots,
                        "Picked " + Words.count(roots.length, "request") + " in " + Words.duration(to - from));
            }
        });
    }

    private final class Latency extends ChartCanvas {
        Latency(Composite parent) {
            super(parent, times, "Each request by its start and duration.");
        }

        @Override
        void paint(GC gc, Rectangle plot) {
            Picture shown = picture.get();
            if (shown != null) {
                DoubleStream.of(0.1, 0.9)
                        .filter(place -> !shown.chart().slowestFirst().isEmpty())
                        .forEach(place -> labelLeft(
                                gc, plot, place, Words.duration(shown.chart().durationAt(place))));
                shadeWindow(gc, plot, shown);
                // Draw the dots in one colour, because in this view colours stand for thread groups.
                paintDots(gc, plot, shown.dots(), DOT, palette -> canvas.getForeground());
                labelBelow(gc, plot, 0, TmfTimestamp.fromNanos(shown.from()).toString());
                labelBelow(gc, plot, 1, "+" + Words.duration(shown.length()));
            }
        }

        @Override
        void selected(double left, double right, double bottom, double top) {
            pick(left, right, bottom, top);
        }
    }

    private final class Stacks extends ChartCanvas {
        Stacks(Composite parent) {
            super(parent, times, "Reads, writes and syncs of files by thread group.");
        }

        @Override
        void paint(GC gc, Rectangle plot) {
            Picture shown = picture.get();
            if (shown == null || shown.series().isEmpty()) {
                return;
            }
            shadeWindow(gc, plot, shown);
            long most = IntStream.range(0, shown.columns())
                    .mapToLong(column -> shown.series().stream()
                            .mapToLong(s -> s.columns()[column])
                            .sum())
                    .max()
                    .orElse(1);
            labelLeft(gc, plot, 1, text(shown.amount(), most));
            labelLeft(gc, plot, 0, "0");
            for (int column = 0; column < shown.columns(); column++) {
                int left = plot.x + column * plot.width / shown.columns();
                int width = Math.max(1, plot.x + (column + 1) * plot.width / shown.columns() - left - 1);
                int floor = plot.y + plot.height;
                for (int i = 0; i < shown.series().size(); i++) {
                    int height = (int) Math.ceil(
                            (double) shown.series().get(i).columns()[column] / Math.max(1, most) * plot.height);
                    floor -= height;
                    gc.setBackground(shown.colour(i));
                    gc.fillRectangle(left, floor, width, height);
                }
            }
            paintLegend(gc, plot, shown);
        }

        private void paintLegend(GC gc, Rectangle plot, Picture shown) {
            List<String> legend = legend();
            int x = SWATCH;
            int y = plot.y + plot.height + 2;
            for (int i = 0; i < legend.size(); i++) {
                Point size = gc.stringExtent(legend.get(i));
                gc.setBackground(shown.colour(i));
                gc.fillRectangle(x, y + (size.y - SWATCH) / 2, SWATCH, SWATCH);
                gc.drawString(legend.get(i), x + SWATCH + 3, y, true);
                x += size.x + 3 * SWATCH;
            }
        }

        @Override
        void selected(double left, double right, double bottom, double top) {
            pick(left, right, 0, 1);
        }
    }
}
