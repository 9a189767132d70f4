package org.spanwake.ui;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Collectors;
import org.eclipse.core.resources.IFolder;
import org.eclipse.core.resources.IProject;
import org.eclipse.core.resources.IResource;
import org.eclipse.core.runtime.CoreException;
import org.eclipse.core.runtime.ICoreRunnable;
import org.eclipse.core.runtime.IProgressMonitor;
import org.eclipse.core.runtime.Platform;
import org.eclipse.swt.widgets.Display;
import org.eclipse.tracecompass.tmf.core.TmfCommonConstants;
import org.eclipse.tracecompass.tmf.core.project.model.TmfTraceType;
import org.eclipse.tracecompass.tmf.core.project.model.TraceTypeHelper;
import org.eclipse.tracecompass.tmf.core.synchronization.TimestampTransformFactory;
import org.eclipse.tracecompass.tmf.ui.project.model.TmfExperimentElement;
import org.eclipse.tracecompass.tmf.ui.project.model.TmfExperimentFolder;
import org.eclipse.tracecompass.tmf.ui.project.model.TmfProjectElement;
import org.eclipse.tracecompass.tmf.ui.project.model.TmfProjectRegistry;
import org.eclipse.tracecompass.tmf.ui.project.model.TmfTraceElement;
import org.eclipse.tracecompass.tmf.ui.project.model.TmfTraceFolder;
import org.eclipse.tracecompass.tmf.ui.project.model.TmfTraceTypeUIUtils;
import org.spanwake.core.Ctf2Trace;
import org.spanwake.core.SpanFiles;
import org.spanwake.engine.internal.io.InputException;
import org.spanwake.engine.internal.io.Progress;
import org.spanwake.engine.internal.model.TraceFolder;
import org.spanwake.engine.internal.pipeline.Pipeline;

/**
 * Makes a Trace Compass experiment of a recording, by linking its traces into the default tracing project. Nothing is
 * copied, except that an archive is unpacked into the workspace.
 */
final class ExperimentBuilder {
    private static final String EXPERIMENT_TYPE = "org.spanwake.core.recording";
    private static final String KERNEL_TYPE = "org.eclipse.linuxtools.lttng2.kernel.tracetype";
    private static final String USER_TYPE = "org.eclipse.linuxtools.lttng2.ust.tracetype";

    /**
     * A trace's type, and the shift that puts it on its host's kernel clock. Without a shift, Trace Compass would move
     * both traces half way.
     */
    private record Member(TraceTypeHelper type, long shift) {}

    private ExperimentBuilder() {}

    /**
     * Creates the experiment, or returns the existing one that has exactly these traces. An existing one is closed if
     * its span files have changed.
     */
    static TmfExperimentElement build(List<Path> given, IProgressMonitor monitor) throws IOException, CoreException {
        Path state = Platform.getStateLocation(Platform.getBundle("org.spanwake.ui"))
                .toFile()
                .toPath();
        List<Path> paths = new ArrayList<>();
        for (Path path : given) {
            paths.add(Pipeline.unpacked(path, state));
        }
        try (Pipeline pipeline = new Pipeline(paths, Progress.NONE)) {
            TmfExperimentElement experiment = experiment(traces(pipeline), monitor);
            List<Path> spanFiles = pipeline.spanFiles();
            List<Path> withSpans = paths.stream()
                    .filter(path -> spanFiles.stream().anyMatch(file -> file.startsWith(path)))
                    .toList();
            if (SpanFiles.remember(experiment.getResource(), withSpans)) {
                Display.getDefault().syncExec(experiment::closeEditors);
            }
            return experiment;
        }
    }

    private static TmfExperimentElement experiment(Map<Path, Member> traces, IProgressMonitor monitor)
            throws CoreException {
        IProject resource =
                TmfProjectRegistry.createProject(TmfCommonConstants.DEFAULT_TRACE_PROJECT_NAME, null, monitor);
        TmfProjectElement project = TmfProjectRegistry.getProject(resource, true);
        TmfExperimentFolder experiments = requireNonNull(project.getExperimentsFolder());
        TmfTraceFolder tracesFolder = requireNonNull(project.getTracesFolder());
        for (TmfExperimentElement existing : experiments.getExperiments()) {
            if (existing.getTraces().stream()
                    .map(trace -> Path.of(trace.getElementUnderTraceFolder().getLocation()))
                    .collect(Collectors.toSet())
                    .equals(traces.keySet())) {
                return existing;
            }
        }
        Path common = commonParent(traces.keySet());
        String base = safeFileName(
                requireNonNullElse(common.getFileName(), "recording").toString());
        String name = base;
        for (int n = 2;
                experiments.getResource().findMember(name) != null
                        || tracesFolder.getResource().findMember(name) != null;
                n++) {
            name = base + " (" + n + ")";
        }
        IFolder home = tracesFolder.getResource().getFolder(name);
        IFolder experimentFolder = experiments.getResource().getFolder(name);
        List<IResource> links = new ArrayList<>();
        ICoreRunnable create = progress -> {
            home.create(true, true, null);
            for (Map.Entry<Path, Member> trace : traces.entrySet()) {
                IFolder link = home.getFolder(
                        safeFileName(common.relativize(trace.getKey()).toString()));
                link.createLink(trace.getKey().toUri(), IResource.NONE, null);
                TmfTraceTypeUIUtils.setTraceType(link, trace.getValue().type(), false);
                links.add(link);
            }
            experimentFolder.create(true, true, null);
            TmfTraceTypeUIUtils.setTraceType(experimentFolder, TmfTraceType.getTraceType(EXPERIMENT_TYPE), false);
        };
        resource.getWorkspace().run(create, monitor);
        project.refresh();
        TmfExperimentElement experiment = experiments.addExperiment(experimentFolder);
        for (TmfTraceElement trace : tracesFolder.getTraceElements(links)) {
            trace.refreshTraceType();
            trace.refreshSupplementaryFolder();
            long shift =
                    requireNonNull(traces.get(Path.of(trace.getLocation()))).shift();
            TimestampTransformFactory.setTimestampTransform(
                    trace.getResource(), TimestampTransformFactory.createWithOffset(shift));
            experiment.addTrace(trace);
        }
        experiment.refreshTraceType();
        return experiment;
    }

    private static Map<Path, Member> traces(Pipeline pipeline) throws IOException {
        Map<Path, Member> traces = new TreeMap<>();
        Optional<String> missing = pipeline.missing();
        if (missing.isPresent()) {
            throw new InputException(missing.get());
        }
        for (List<TraceFolder> host : pipeline.traceFolders()) {
            for (TraceFolder folder : host) {
                traces.put(
                        folder.path().toRealPath(),
                        new Member(type(folder), host.get(0).clockOffset() - folder.clockOffset()));
            }
        }
        return traces;
    }

    private static TraceTypeHelper type(TraceFolder folder) {
        TraceTypeHelper stock = TmfTraceType.getTraceType(folder.isKernel() ? KERNEL_TYPE : USER_TYPE);
        boolean readable = stock != null
                && (folder.formatVersion() == 1
                        || stock.validate(folder.path().toString()).isOK());
        return readable ? stock : TmfTraceType.getTraceType(Ctf2Trace.TYPE_ID);
    }

    private static Path commonParent(Set<Path> paths) {
        Path common = paths.iterator().next();
        for (Path path : paths) {
            while (!path.startsWith(common) || path.equals(common)) {
                common = requireNonNull(common.getParent());
            }
        }
        return common;
    }

    private static String safeFileName(String name) {
        return name.replaceAll("[\\\\/:*?\"<>|]", "-");
    }
}
