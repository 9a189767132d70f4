package org.spanwake.core;

import java.util.concurrent.CancellationException;
import java.util.function.BooleanSupplier;
import org.eclipse.core.runtime.IProgressMonitor;
import org.eclipse.core.runtime.SubMonitor;
import org.spanwake.engine.internal.io.Progress;

/** Shows progress on Eclipse's monitor. The stages are not known ahead, so each takes half of what the bar has left. */
public final class ProgressBar implements Progress {
    private static final int TICKS = 1000;

    private final SubMonitor monitor;
    private final BooleanSupplier unwanted;
    private String current = "";
    private SubMonitor part;
    private int shown;

    /** The work is stopped by the monitor's Cancel button, and when it becomes {@code unwanted}. */
    public ProgressBar(IProgressMonitor monitor, BooleanSupplier unwanted) {
        this.monitor = SubMonitor.convert(monitor, TICKS);
        this.unwanted = unwanted;
        this.part = this.monitor;
    }

    @Override
    public synchronized void report(String stage, double fraction) {
        if (monitor.isCanceled() || unwanted.getAsBoolean()) {
            throw new CancellationException();
        }
        if (!stage.equals(current)) {
            current = stage;
            shown = 0;
            monitor.subTask(stage);
            part = monitor.setWorkRemaining(2).newChild(1).setWorkRemaining(TICKS);
        }
        int done = Math.max(shown, (int) (fraction * TICKS));
        part.worked(done - shown);
        shown = done;
    }
}
