package org.spanwake.ui;

import java.nio.file.Path;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.stream.Stream;
import org.eclipse.core.resources.IProject;
import org.eclipse.core.resources.IResource;
import org.eclipse.core.resources.IResourceChangeEvent;
import org.eclipse.core.resources.IResourceDelta;
import org.eclipse.core.resources.ResourcesPlugin;
import org.eclipse.core.runtime.CoreException;
import org.eclipse.core.runtime.IProgressMonitor;
import org.eclipse.core.runtime.IStatus;
import org.eclipse.core.runtime.Status;
import org.eclipse.core.runtime.jobs.Job;
import org.eclipse.swt.SWT;
import org.eclipse.swt.widgets.Display;
import org.eclipse.tracecompass.tmf.core.io.ResourceUtil;
import org.eclipse.tracecompass.tmf.core.signal.TmfSignalHandler;
import org.eclipse.tracecompass.tmf.core.signal.TmfSignalManager;
import org.eclipse.tracecompass.tmf.core.signal.TmfTraceOpenedSignal;
import org.eclipse.tracecompass.tmf.core.trace.ITmfTrace;
import org.eclipse.tracecompass.tmf.core.trace.TmfTraceManager;
import org.eclipse.tracecompass.tmf.ui.project.model.TmfCommonProjectElement;
import org.eclipse.tracecompass.tmf.ui.project.model.TmfOpenTraceHelper;
import org.eclipse.tracecompass.tmf.ui.project.model.TmfProjectRegistry;
import org.eclipse.tracecompass.tmf.ui.project.model.TmfTraceElement;
import org.eclipse.tracecompass.tmf.ui.project.model.TmfTraceFolder;
import org.eclipse.ui.PlatformUI;
import org.jspecify.annotations.Nullable;
import org.spanwake.core.RecordingFolderTrace;

/**
 * Notices traces that are opened or imported by Trace Compass's own commands, and makes a {@link RecordingOffer} for
 * those that have requests. It looks at them in the background, and not while a dialog is open, so that it sees an
 * import as a whole.
 */
public final class RecordingWatcher extends Job {
    private static final long QUIET_MILLIS = 200;
    private static final String TRACES_FOLDER = "Traces";

    /** What has not been looked at yet. Both are guarded by this watcher's lock. */
    private final Set<IResource> opened = new LinkedHashSet<>();

    private final Set<IResource> added = new LinkedHashSet<>();

    private RecordingWatcher() {
        super("Looking for requests in new traces");
        setSystem(true);
    }

    static void start() {
        RecordingWatcher watcher = new RecordingWatcher();
        ResourcesPlugin.getWorkspace()
                .addResourceChangeListener(
                        event -> watcher.changed(event.getDelta()), IResourceChangeEvent.POST_CHANGE);
        TmfSignalManager.register(watcher);
        // A trace that was named on the command line may be open already.
        TmfTraceManager.getInstance()
                .getOpenedTraces()
                .forEach(trace -> watcher.note(watcher.opened, trace.getResource()));
    }

    @Override
    public boolean belongsTo(Object family) {
        return family == RecordingWatcher.class;
    }

    @TmfSignalHandler
    public void traceOpened(TmfTraceOpenedSignal signal) {
        note(opened, signal.getTrace().getResource());
    }

    private void changed(IResourceDelta delta) {
        IResource resource = delta.getResource();
        if (delta.getKind() == IResourceDelta.CHANGED) {
            Stream.of(delta.getAffectedChildren()).forEach(this::changed);
        } else if (delta.getKind() == IResourceDelta.ADDED
                && (delta.getFlags() & IResourceDelta.MOVED_FROM) == 0
                && TRACES_FOLDER.equals(resource.getProjectRelativePath().segment(0))) {
            note(added, resource);
        }
    }

    private synchronized void note(Set<IResource> list, @Nullable IResource resource) {
        if (resource != null) {
            list.add(resource);
            schedule(QUIET_MILLIS);
        }
    }

    private synchronized List<IResource> take(Set<IResource> list) {
        List<IResource> taken = List.copyOf(list);
        list.clear();
        return taken;
    }

    @Override
    protected IStatus run(IProgressMonitor monitor) {
        if (!PlatformUI.isWorkbenchRunning() || PlatformUI.getWorkbench().isClosing()) {
            return Status.OK_STATUS;
        }
        // Take them first, so that whatever command made them is known to have ended.
        List<IResource> newlyAdded = take(added);
        List<IResource> newlyOpened = take(opened);
        if (isCommandAtWork()) {
            newlyAdded.forEach(resource -> note(added, resource));
            newlyOpened.forEach(resource -> note(opened, resource));
            return Status.OK_STATUS;
        }
        try {
            List<TmfTraceElement> imported = importedTraces(newlyAdded);
            List<TmfCommonProjectElement> elements = openElements(newlyOpened);
            for (TmfCommonProjectElement element : elements) {
                if (element instanceof TmfTraceElement folder
                        && RecordingFolderTrace.TYPE_ID.equals(folder.getTraceType())) {
                    replace(folder);
                    return Status.OK_STATUS;
                }
            }
            RecordingOffer.of(elements.isEmpty() ? asImported(imported) : elements)
                    .ifPresent(offer -> Display.getDefault().syncExec(offer::ask));
            return Status.OK_STATUS;
        } catch (CoreException e) {
            return e.getStatus();
        }
    }

    /** Whether a command shows a dialog or the busy cursor, or is opening a trace or a recording. */
    private static boolean isCommandAtWork() {
        AtomicBoolean open = new AtomicBoolean();
        int modal = SWT.APPLICATION_MODAL | SWT.PRIMARY_MODAL;
        Display.getDefault()
                .syncExec(() -> open.set(Stream.of(Display.getDefault().getShells())
                        .filter(shell -> shell.isVisible() && !RecordingOpener.asksToSwitchPerspective(shell))
                        .anyMatch(shell -> (shell.getStyle() & modal) != 0
                                || shell.getCursor() == Display.getDefault().getSystemCursor(SWT.CURSOR_WAIT))));
        return open.get()
                || Stream.of(Job.getJobManager().find(null))
                        .anyMatch(job -> job instanceof TmfOpenTraceHelper.OpenProjectElementJob
                                || job instanceof RecordingOpener);
    }

    private static List<TmfCommonProjectElement> openElements(List<IResource> resources) {
        return TmfTraceManager.getInstance().getOpenedTraces().stream()
                .map(ITmfTrace::getResource)
                .filter(resource -> resource != null && resources.contains(resource))
                .map(resource -> TmfProjectRegistry.findElement(resource, true))
                .filter(TmfCommonProjectElement.class::isInstance)
                .map(TmfCommonProjectElement.class::cast)
                .toList();
    }

    /** The traces at or below some new files and folders. */
    private static List<TmfTraceElement> importedTraces(List<IResource> resources) {
        return resources.stream()
                .map(resource -> TmfProjectRegistry.findElement(resource, true))
                .flatMap(element -> element instanceof TmfTraceFolder folder
                        ? folder.getTraces().stream()
                        : Stream.ofNullable(element instanceof TmfTraceElement trace ? trace : null))
                .distinct()
                .toList();
    }

    /** The experiments that were made of new traces, by the import wizard or by Spanwake, or else the traces. */
    private static List<TmfCommonProjectElement> asImported(List<TmfTraceElement> traces) {
        List<TmfCommonProjectElement> experiments = traces.stream()
                .flatMap(trace -> Stream.ofNullable(trace.getProject().getExperimentsFolder()))
                .distinct()
                .flatMap(folder -> folder.getExperiments().stream())
                .filter(experiment -> experiment.getTraces().stream()
                        .anyMatch(member -> traces.contains(member.getElementUnderTraceFolder())))
                .map(TmfCommonProjectElement.class::cast)
                .toList();
        return experiments.isEmpty() ? List.copyOf(traces) : experiments;
    }

    /** Opens a recording in place of the link to its folder, which {@code tracecompass --open} has made. */
    private static void replace(TmfTraceElement link) throws CoreException {
        Path folder = ExperimentBuilder.location(link);
        IProject project = link.getResource().getProject();
        if (ResourceUtil.isSymbolicLink(link.getResource())) {
            link.delete(null);
        }
        Display.getDefault().asyncExec(() -> RecordingOpener.open(RecordingOpener.window(), List.of(folder), project));
    }
}
