package org.spanwake.cli;

import java.io.PrintWriter;
import org.spanwake.engine.internal.io.Progress;
import org.spanwake.engine.internal.text.Words;

/** Shows the progress of a long analysis on one line of a terminal. Reporting an empty stage clears the line. */
final class ProgressLine implements Progress, AutoCloseable {
    private static final long FIRST_AFTER_NANOS = 1_000_000_000;
    private static final int WIDTH = 24;
    private static final long EVERY_NANOS = 200_000_000;

    private final PrintWriter terminal;
    private long nextUpdateNanos = System.nanoTime() + FIRST_AFTER_NANOS;
    private int shownLength;

    ProgressLine(PrintWriter terminal) {
        this.terminal = terminal;
    }

    @Override
    public synchronized void report(String stage, double fraction) {
        if (stage.isEmpty()) {
            close();
        } else if (System.nanoTime() - nextUpdateNanos >= 0) {
            nextUpdateNanos = System.nanoTime() + EVERY_NANOS;
            int filled = (int) (fraction * WIDTH);
            show("[" + "#".repeat(filled) + "-".repeat(WIDTH - filled) + "] " + Words.percent(fraction) + " " + stage);
        }
    }

    private void show(String text) {
        terminal.print("\r" + " ".repeat(shownLength) + "\r" + text);
        terminal.flush();
        shownLength = text.length();
    }

    @Override
    public synchronized void close() {
        if (shownLength > 0) {
            show("");
        }
    }
}
