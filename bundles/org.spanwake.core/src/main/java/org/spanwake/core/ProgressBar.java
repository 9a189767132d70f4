package org.spanwake.core;

import java.util.concurrent.CancellationException;
import java.util.function.BooleanSupplier;
import org.eclipse.core.runtime.IProgressMonitor;
import org.eclipse.core.runtime.SubMonitor;
import org.spanwake.engine.internal.io.Progress;

/**
 * Shows the engine's progress on an Eclipse monitor. The number of stages is not known in advance, so each takes half
 * of what the bar has left.
 */
public final class ProgressBar implements Progress {
    private static final int TICKS = 1000;

    private final SubMonitor monitor;
    private final BooleanSupplier shouldStop;
    private String currentStage = "";
    private SubMonitor stageMonitor;
    private int ticksShown;

    /** Creates a bar that cancels the work when the user presses Cancel or {@code shouldStop} returns true. */
    public ProgressBar(IProgressMonitor monitor, BooleanSupplier shouldStop) {
        this.monitor = SubMonitor.convert(monitor, TICKS);
        this.shouldStop = shouldStop;
        this.stageMonitor = this.monitor;
    }

    @Override
    public synchronized void report(String stage, double fraction) {
        if (monitor.isCanceled() || shouldStop.getAsBoolean()) {
            throw new CancellationException();
        }
        if (!stage.equals(currentStage)) {
            currentStage = stage;
            ticksShown = 0;
            monitor.subTask(stage);
            stageMonitor = monitor.setWorkRemaining(2).newChild(1).setWorkRemaining(TICKS);
        }
        int done = Math.max(ticksShown, (int) (fraction * TICKS));
        stageMonitor.worked(done - ticksShown);
        ticksShown = done;
    }
}
