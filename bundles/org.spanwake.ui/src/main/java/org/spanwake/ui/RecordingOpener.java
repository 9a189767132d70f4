package org.spanwake.ui;

import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import org.eclipse.core.runtime.IStatus;
import org.eclipse.core.runtime.jobs.Job;
import org.eclipse.jface.dialogs.MessageDialog;
import org.eclipse.swt.widgets.Display;
import org.eclipse.tracecompass.tmf.ui.project.model.TmfExperimentElement;
import org.eclipse.tracecompass.tmf.ui.project.model.TmfOpenTraceHelper;
import org.eclipse.ui.IWorkbench;
import org.eclipse.ui.IWorkbenchWindow;
import org.spanwake.engine.internal.io.InputException;
import org.spanwake.ui.views.PathSummaryView;

/** Opens session folders as one experiment, in the Requests perspective. */
public final class RecordingOpener {
    private RecordingOpener() {}

    /** Starts opening in the background. If the recording cannot be analysed, a dialog says what to record. */
    public static Job open(IWorkbenchWindow window, List<Path> folders) {
        Display display = window.getShell().getDisplay();
        Job job = Job.create("Opening the recording", monitor -> {
            try {
                TmfExperimentElement experiment = ExperimentBuilder.build(folders, monitor);
                display.asyncExec(() -> show(window, experiment));
            } catch (IOException e) {
                display.asyncExec(
                        () -> MessageDialog.openError(window.getShell(), "Open Recording", InputException.describe(e)));
            }
        });
        job.schedule();
        return job;
    }

    private static void show(IWorkbenchWindow window, TmfExperimentElement experiment) {
        IWorkbench workbench = window.getWorkbench();
        if (workbench.getIntroManager().getIntro() != null) {
            workbench.getIntroManager().closeIntro(workbench.getIntroManager().getIntro());
        }
        window.getActivePage()
                .setPerspective(workbench.getPerspectiveRegistry().findPerspectiveWithId(RequestsPerspective.ID));
        // Activate the summary, or the project explorer would stay in front because it was the active part.
        Optional.ofNullable(window.getActivePage().findView(PathSummaryView.ID))
                .ifPresent(window.getActivePage()::activate);
        IStatus status = TmfOpenTraceHelper.openFromElement(experiment);
        if (!status.isOK()) {
            MessageDialog.openError(window.getShell(), "Open Recording", status.getMessage());
        }
    }
}
