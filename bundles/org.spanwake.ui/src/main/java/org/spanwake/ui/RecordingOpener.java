package org.spanwake.ui;

import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import org.eclipse.core.resources.IProject;
import org.eclipse.core.runtime.CoreException;
import org.eclipse.core.runtime.IProgressMonitor;
import org.eclipse.core.runtime.IStatus;
import org.eclipse.core.runtime.Status;
import org.eclipse.core.runtime.jobs.Job;
import org.eclipse.jface.dialogs.MessageDialog;
import org.eclipse.jface.dialogs.MessageDialogWithToggle;
import org.eclipse.swt.widgets.Display;
import org.eclipse.swt.widgets.Shell;
import org.eclipse.tracecompass.tmf.core.TmfCommonConstants;
import org.eclipse.tracecompass.tmf.ui.project.model.TmfExperimentElement;
import org.eclipse.tracecompass.tmf.ui.project.model.TmfOpenTraceHelper;
import org.eclipse.tracecompass.tmf.ui.project.model.TmfProjectRegistry;
import org.eclipse.ui.IWorkbench;
import org.eclipse.ui.IWorkbenchPage;
import org.eclipse.ui.IWorkbenchWindow;
import org.eclipse.ui.PartInitException;
import org.eclipse.ui.PlatformUI;
import org.jspecify.annotations.Nullable;
import org.spanwake.core.SessionFolder;
import org.spanwake.engine.internal.io.InputException;
import org.spanwake.ui.views.DetailsView;
import org.spanwake.ui.views.FindingsView;
import org.spanwake.ui.views.Widgets;

/** Opens a recording as one experiment, in the Requests perspective and with its findings in front. */
public final class RecordingOpener extends Job {
    /** The preference that Trace Compass's question "switch to this trace's perspective?" stores its answer in. */
    private static final String PERSPECTIVE_PREFERENCE = "SWITCH_TO_PERSPECTIVE";

    private final IWorkbenchWindow window;
    private final List<Path> paths;
    private final @Nullable IProject project;

    private RecordingOpener(IWorkbenchWindow window, List<Path> paths, @Nullable IProject project) {
        super("Opening the recording");
        this.window = window;
        this.paths = paths;
        this.project = project;
    }

    /**
     * Starts opening folders, archives and span files in the background. If they cannot be analysed, a dialog says
     * why.
     */
    public static Job open(IWorkbenchWindow window, List<Path> paths) {
        return open(window, paths, null);
    }

    /** Makes the experiment in a project, or in the default one for null. */
    static Job open(IWorkbenchWindow window, List<Path> paths, @Nullable IProject project) {
        Job job = new RecordingOpener(window, paths, project);
        job.schedule();
        return job;
    }

    @Override
    protected IStatus run(IProgressMonitor monitor) {
        Display display = window.getWorkbench().getDisplay();
        try {
            IProject home = project != null
                    ? project
                    : TmfProjectRegistry.createProject(TmfCommonConstants.DEFAULT_TRACE_PROJECT_NAME, null, null);
            TmfExperimentElement experiment = new ExperimentBuilder(home).build(completed(paths), monitor);
            display.asyncExec(() -> show(window, experiment));
        } catch (IOException e) {
            display.asyncExec(() -> showError(window, InputException.describe(e)));
        } catch (CoreException e) {
            return e.getStatus();
        }
        return Status.OK_STATUS;
    }

    /** Takes a single trace of a session, or a file in it, to mean the session. */
    private static List<Path> completed(List<Path> given) {
        List<Path> paths =
                given.stream().map(path -> path.toAbsolutePath().normalize()).toList();
        return paths.size() > 1
                ? paths
                : SessionFolder.around(paths.get(0))
                        .map(session -> List.of(session.folder()))
                        .orElse(paths);
    }

    static void show(IWorkbenchWindow window, TmfExperimentElement experiment) {
        IWorkbench workbench = window.getWorkbench();
        IWorkbenchPage page = window.getActivePage();
        if (workbench.getIntroManager().getIntro() != null) {
            workbench.getIntroManager().closeIntro(workbench.getIntroManager().getIntro());
        }
        IStatus status = TmfOpenTraceHelper.openFromElement(experiment);
        if (!status.isOK()) {
            showError(window, status.getMessage());
            return;
        }
        page.setPerspective(workbench.getPerspectiveRegistry().findPerspectiveWithId(RequestsPerspective.ID));
        // Activate the details, or the project explorer would stay in front because it was the active part.
        Optional.ofNullable(page.findView(DetailsView.ID)).ifPresent(page::activate);
        try {
            page.showView(FindingsView.ID);
        } catch (PartInitException e) {
            showError(window, e.getMessage());
        }
    }

    /** The window that the user works in. Call it on the UI thread. */
    static IWorkbenchWindow window() {
        IWorkbench workbench = PlatformUI.getWorkbench();
        return Objects.requireNonNullElse(
                workbench.getActiveWorkbenchWindow(), workbench.getWorkbenchWindows()[0]);
    }

    /** Whether a shell is Trace Compass's question whether to switch to the perspective of a trace that it opened. */
    static boolean asksToSwitchPerspective(Shell shell) {
        return shell.getData() instanceof MessageDialogWithToggle dialog
                && PERSPECTIVE_PREFERENCE.equals(dialog.getPrefKey());
    }

    private static void showError(IWorkbenchWindow window, @Nullable String message) {
        MessageDialog.openError(window.getShell(), "Open Recording", Widgets.forLabel(String.valueOf(message)));
    }
}
