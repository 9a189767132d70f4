package org.spanwake.ui.tests;

import static org.junit.jupiter.api.Assertions.assertTrue;

import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.stream.Stream;
import org.eclipse.core.runtime.jobs.Job;
import org.eclipse.swt.SWT;
import org.eclipse.swt.widgets.Event;
import org.eclipse.tracecompass.tmf.core.signal.TmfSelectionRangeUpdatedSignal;
import org.eclipse.tracecompass.tmf.core.signal.TmfSignalManager;
import org.eclipse.tracecompass.tmf.core.timestamp.TmfTimestamp;
import org.eclipse.tracecompass.tmf.core.trace.TmfTraceManager;
import org.junit.jupiter.api.Test;
import org.spanwake.core.RequestAnalysisModule;
import org.spanwake.core.tests.Recordings;
import org.spanwake.engine.internal.text.Words;
import org.spanwake.ui.views.LatencyView;
import org.spanwake.ui.views.Navigation;
import org.spanwake.ui.views.PathSummaryView;
import org.spanwake.ui.views.RequestSelection;
import org.spanwake.ui.views.RequestsTableView;

/** Times the views on the large recording, from a signal until all are idle again. Run by releng/benchmark-views. */
class ViewBenchmark extends Bench {
    private static final int ROUNDS = 30;
    private final Random random = new Random(1);

    private void measure(String what, Runnable action) {
        long[] nanos = new long[ROUNDS];
        for (int round = -3; round < ROUNDS; round++) {
            long start = System.nanoTime();
            action.run();
            settle();
            // Painting may ask for the states of rows that have come into sight.
            window.getShell().update();
            settle();
            nanos[Math.max(0, round)] = System.nanoTime() - start;
        }
        Arrays.sort(nanos);
        System.out.printf(
                "benchmark: %-28s median %8s  worst %8s%n",
                what, Words.duration(nanos[ROUNDS / 2]), Words.duration(nanos[ROUNDS - 1]));
    }

    /** Going to a request also moves the cursor, which the stock event table answers on the same UI thread. */
    private void moveCursor(long time) {
        TmfSignalManager.dispatchSignal(new TmfSelectionRangeUpdatedSignal(this, TmfTimestamp.fromNanos(time)));
    }

    private void zoomSomewhere(long length) {
        long start = requests.start() + random.nextLong(requests.end() - requests.start() - length);
        Navigation.zoom(trace, start, start + length);
    }

    /** Our analysis alone, as on a first opening and on a later one. */
    private void timeAnalysis() throws Exception {
        try (Stream<Path> files = Files.list(Path.of(TmfTraceManager.getSupplementaryFileDir(trace)))) {
            files.filter(file -> file.toString().matches(".*\\.(analysis|summary|requests)"))
                    .forEach(file -> file.toFile().delete());
        }
        for (String what : List.of("cold", "from the index")) {
            RequestAnalysisModule module = new RequestAnalysisModule();
            module.setId(RequestAnalysisModule.ID);
            module.setName("again");
            module.setTrace(trace);
            long start = System.nanoTime();
            module.schedule();
            assertTrue(module.waitForCompletion() && module.result() != null);
            System.out.println("benchmark: the analysis, " + what + ": " + Words.duration(System.nanoTime() - start));
            module.dispose();
        }
    }

    @Test
    void run() throws Exception {
        long opening = System.nanoTime();
        open(Recordings.shared("traces/load"));
        System.out.println("benchmark: open, analyse and index: " + Words.duration(System.nanoTime() - opening));
        until(
                "the stock analyses end",
                () -> Stream.of(Job.getJobManager().find(null))
                        .noneMatch(job -> job.getState() == Job.RUNNING && !job.isSystem()));
        timeAnalysis();
        view(LatencyView.ID);
        RequestsTableView table = view(RequestsTableView.ID);
        PathSummaryView summary = view(PathSummaryView.ID);
        long whole = requests.end() - requests.start();
        measure("zoom to 90%", () -> zoomSomewhere(whole * 9 / 10));
        measure("zoom to 1 s", () -> zoomSomewhere(1_000_000_000));
        measure("zoom to 10 ms", () -> zoomSomewhere(10_000_000));
        measure(
                "scroll sideways",
                () -> Navigation.zoom(
                        trace,
                        windowRange().getStartTime().toNanos() + 2_000_000,
                        windowRange().getEndTime().toNanos() + 2_000_000));
        zoomSomewhere(whole / 2);
        settle();
        measure("scroll down", () -> {
            timeline().getTimeGraphViewer().setTopIndex(random.nextInt(500));
            timeline().restartZoomThread();
        });
        measure(
                "select a request in view",
                () -> RequestSelection.select(
                        requests,
                        requests.between(
                                        windowRange().getStartTime().toNanos(),
                                        windowRange().getEndTime().toNanos())[random.nextInt(300)]));
        measure("move the cursor", () -> moveCursor(requests.start() + random.nextLong(whole)));
        measure(
                "go to a slow request",
                () -> Navigation.reveal(
                        trace,
                        requests,
                        requests.slowestFirst().get(random.nextInt(1000)).root()));
        measure(
                "sort the table",
                () -> table.table().getColumn(2 + random.nextInt(3)).notifyListeners(SWT.Selection, new Event()));
        measure(
                "sum an operation",
                () -> choose(summary.scope(), summary.scope().getText().equals("lab read") ? "lab write" : "lab read"));
        int most = timeline().rows().stream()
                .skip(1)
                .filter(row -> row.getTimeEventsIterator() != null)
                .mapToInt(row -> bars(row).size())
                .max()
                .orElseThrow();
        System.gc();
        Runtime runtime = Runtime.getRuntime();
        System.out.println("benchmark: at most " + most + " states in a row of "
                + timeline().getTimeGraphViewer().getTimeSpace() + " pixels; heap "
                + (runtime.totalMemory() - runtime.freeMemory() >> 20) + " of " + (runtime.maxMemory() >> 20) + " MiB");
        assertTrue(most <= timeline().getTimeGraphViewer().getTimeSpace() + 2);
    }
}
