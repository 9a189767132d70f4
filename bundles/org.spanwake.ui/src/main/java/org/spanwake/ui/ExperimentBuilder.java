package org.spanwake.ui;

import static java.util.Objects.requireNonNull;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.eclipse.core.resources.IFolder;
import org.eclipse.core.resources.IProject;
import org.eclipse.core.resources.IResource;
import org.eclipse.core.runtime.CoreException;
import org.eclipse.core.runtime.ICoreRunnable;
import org.eclipse.core.runtime.IProgressMonitor;
import org.eclipse.core.runtime.Platform;
import org.eclipse.swt.widgets.Display;
import org.eclipse.tracecompass.tmf.core.project.model.TmfTraceType;
import org.eclipse.tracecompass.tmf.core.project.model.TraceTypeHelper;
import org.eclipse.tracecompass.tmf.core.synchronization.ITmfTimestampTransform;
import org.eclipse.tracecompass.tmf.core.synchronization.TimestampTransformFactory;
import org.eclipse.tracecompass.tmf.ui.project.model.TmfExperimentElement;
import org.eclipse.tracecompass.tmf.ui.project.model.TmfExperimentFolder;
import org.eclipse.tracecompass.tmf.ui.project.model.TmfProjectElement;
import org.eclipse.tracecompass.tmf.ui.project.model.TmfProjectRegistry;
import org.eclipse.tracecompass.tmf.ui.project.model.TmfTraceElement;
import org.eclipse.tracecompass.tmf.ui.project.model.TmfTraceFolder;
import org.eclipse.tracecompass.tmf.ui.project.model.TmfTraceTypeUIUtils;
import org.jspecify.annotations.Nullable;
import org.spanwake.core.Ctf2Trace;
import org.spanwake.core.OmittedInputs;
import org.spanwake.core.SessionFolder;
import org.spanwake.core.SpanFileTrace;
import org.spanwake.core.SpanFiles;
import org.spanwake.engine.internal.io.InputException;
import org.spanwake.engine.internal.io.Progress;
import org.spanwake.engine.internal.model.TraceFolder;
import org.spanwake.engine.internal.pipeline.Pipeline;

/**
 * Makes a Trace Compass experiment of a recording. Traces that the project lacks are linked into it. Nothing is copied,
 * except that an archive is unpacked, and a trace.dat converted, into the workspace.
 */
final class ExperimentBuilder {
    static final String EXPERIMENT_TYPE = "org.spanwake.core.recording";
    private static final String KERNEL_TYPE = "org.eclipse.linuxtools.lttng2.kernel.tracetype";
    private static final String USER_TYPE = "org.eclipse.linuxtools.lttng2.ust.tracetype";
    private static final ITmfTimestampTransform NO_SHIFT = TimestampTransformFactory.getDefaultTransform();

    /**
     * A trace's type, and the shift that puts it on its host's kernel clock. Without a shift, Trace Compass would move
     * both traces half way.
     */
    private record Member(TraceTypeHelper type, ITmfTimestampTransform shift) {
        /** Whether a trace that the project has already can serve. One with a clock of the user's is left alone. */
        boolean canBe(TmfTraceElement trace) {
            return type.getTraceTypeId().equals(trace.getTraceType())
                    && (shiftOf(trace).equals(NO_SHIFT) || shiftOf(trace).equals(shift));
        }
    }

    private final TmfProjectElement project;
    private final TmfExperimentFolder experiments;
    private final TmfTraceFolder tracesFolder;

    ExperimentBuilder(IProject resource) {
        project = TmfProjectRegistry.getProject(resource, true);
        experiments = requireNonNull(project.getExperimentsFolder());
        tracesFolder = requireNonNull(project.getTracesFolder());
    }

    /** Where a trace of a project really is. */
    static Path location(TmfTraceElement trace) {
        return SessionFolder.realPath(Path.of(trace.getElementUnderTraceFolder().getLocation()));
    }

    /**
     * Creates the experiment, or returns the existing one that has exactly these traces. An existing one is closed if
     * its span files have changed, or what could not be read.
     */
    TmfExperimentElement build(List<Path> given, IProgressMonitor monitor) throws IOException, CoreException {
        Path state = Platform.getStateLocation(Platform.getBundle("org.spanwake.ui"))
                .toFile()
                .toPath();
        try (Pipeline pipeline = new Pipeline(given, Progress.NONE).withUnpackFolder(state)) {
            List<Path> spanFiles = pipeline.spanFiles();
            List<Path> runtimeTraces = pipeline.runtimeTraces();
            Optional<String> missing = pipeline.missing();
            if (missing.isPresent() && spanFiles.isEmpty()) {
                throw new InputException(missing.get());
            }
            List<Path> withSpans = spanFiles.stream()
                    .map(file -> holder(file, given, state))
                    .distinct()
                    .toList();
            Map<Path, Member> members = traces(pipeline);
            boolean spansAlone = members.isEmpty();
            for (Path path : spansAlone ? withSpans : List.<Path>of()) {
                members.put(path.toRealPath(), new Member(TmfTraceType.getTraceType(SpanFileTrace.TYPE_ID), NO_SHIFT));
            }
            TmfExperimentElement experiment = existing(members.keySet());
            if (experiment == null) {
                List<Path> named = given.stream()
                        .filter(path -> spansAlone || !(spanFiles.contains(path) || runtimeTraces.contains(path)))
                        .toList();
                experiment = create(name(named), members, state, monitor);
            }
            List<Path> beside = Stream.concat(
                            withSpans.stream(), runtimeTraces.stream().map(file -> holder(file, given, state)))
                    .distinct()
                    .toList();
            boolean otherSpans = SpanFiles.remember(experiment.getResource(), spansAlone ? List.of() : beside);
            if (OmittedInputs.remember(experiment.getResource(), pipeline.inputCounters()) || otherSpans) {
                Display.getDefault().syncExec(experiment::closeEditors);
            }
            return adopted(experiment);
        }
    }

    /** The folder that a file's archive was unpacked to, or else the given path that it was found at. */
    private static Path holder(Path spanFile, List<Path> given, Path unpackFolder) {
        return spanFile.startsWith(unpackFolder)
                ? unpackFolder.resolve(spanFile.getName(unpackFolder.getNameCount()))
                : given.stream().filter(spanFile::startsWith).findFirst().orElse(spanFile);
    }

    /** Makes a user's generic experiment a recording, so that Trace Compass opens it in the Requests perspective. */
    static TmfExperimentElement adopted(TmfExperimentElement experiment) throws CoreException {
        String type = experiment.getTraceType();
        if (type == null || type.equals(TmfTraceType.DEFAULT_EXPERIMENT_TYPE)) {
            TmfTraceTypeUIUtils.setTraceType(experiment.getResource(), TmfTraceType.getTraceType(EXPERIMENT_TYPE));
        }
        return experiment;
    }

    private @Nullable TmfExperimentElement existing(Set<Path> traces) {
        return experiments.getExperiments().stream()
                .filter(experiment -> experiment.getTraces().stream()
                        .map(ExperimentBuilder::location)
                        .collect(Collectors.toSet())
                        .equals(traces))
                .findFirst()
                .orElse(null);
    }

    private TmfExperimentElement create(
            String name, Map<Path, Member> members, Path unpackFolder, IProgressMonitor monitor) throws CoreException {
        IFolder experimentFolder = unusedFolder(experiments.getResource(), name);
        IFolder home = unusedFolder(tracesFolder.getResource(), name);
        // A trace.dat is converted into a folder of the workspace, whose name says nothing.
        Predicate<Path> isConverted = path -> SessionFolder.realPath(unpackFolder)
                        .equals(path.getParent())
                && requireNonNull(members.get(path)).type().getTraceTypeId().equals(KERNEL_TYPE);
        List<Path> others =
                members.keySet().stream().filter(isConverted.negate()).toList();
        Path common = commonParent(others.isEmpty() ? members.keySet() : others);
        Map<IResource, Member> resources = new LinkedHashMap<>();
        ICoreRunnable create = progress -> {
            for (Map.Entry<Path, Member> member : members.entrySet()) {
                Path path = member.getKey();
                Optional<TmfTraceElement> known = tracesFolder.getTraces().stream()
                        .filter(trace -> location(trace).equals(path)
                                && member.getValue().canBe(trace))
                        .findFirst();
                resources.put(
                        known.isPresent()
                                ? known.get().getResource()
                                : link(
                                        home,
                                        isConverted.test(path)
                                                ? unusedFolder(home, "kernel").getName()
                                                : common.relativize(path).toString(),
                                        path,
                                        member.getValue().type()),
                        member.getValue());
            }
            experimentFolder.create(true, true, null);
            TmfTraceTypeUIUtils.setTraceType(experimentFolder, TmfTraceType.getTraceType(EXPERIMENT_TYPE), false);
        };
        home.getWorkspace().run(create, monitor);
        project.refresh();
        TmfExperimentElement experiment = experiments.addExperiment(experimentFolder);
        for (TmfTraceElement trace : tracesFolder.getTraceElements(List.copyOf(resources.keySet()))) {
            trace.refreshTraceType();
            trace.refreshSupplementaryFolder();
            ITmfTimestampTransform shift =
                    requireNonNull(resources.get(trace.getResource())).shift();
            if (!shift.equals(shiftOf(trace))) {
                // What was computed before holds the old times.
                Display.getDefault().syncExec(trace::closeEditors);
                trace.deleteSupplementaryResources();
                TimestampTransformFactory.setTimestampTransform(trace.getResource(), shift);
            }
            experiment.addTrace(trace);
        }
        experiment.refreshTraceType();
        return experiment;
    }

    private static IResource link(IFolder home, String name, Path target, TraceTypeHelper type) throws CoreException {
        if (!home.exists()) {
            home.create(true, true, null);
        }
        String safe = safeFileName(name);
        if (Files.isDirectory(target)) {
            home.getFolder(safe).createLink(target.toUri(), IResource.NONE, null);
        } else {
            home.getFile(safe).createLink(target.toUri(), IResource.NONE, null);
        }
        IResource link = home.findMember(safe);
        TmfTraceTypeUIUtils.setTraceType(link, type, false);
        return link;
    }

    private static ITmfTimestampTransform shiftOf(TmfTraceElement trace) {
        return TimestampTransformFactory.getTimestampTransform(trace.getResource());
    }

    private static Map<Path, Member> traces(Pipeline pipeline) throws IOException {
        Map<Path, Member> traces = new TreeMap<>();
        for (List<TraceFolder> host : pipeline.traceFolders()) {
            for (TraceFolder folder : host) {
                long shift = host.get(0).clockOffset() - folder.clockOffset();
                traces.put(
                        folder.path().toRealPath(),
                        new Member(type(folder), TimestampTransformFactory.createWithOffset(shift)));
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

    /** Names a recording after its folder or file, or after the folder that holds its several parts. */
    private String name(List<Path> paths) {
        Path path = paths.size() == 1 ? paths.get(0) : commonParent(paths);
        boolean nameless =
                path.getFileName() == null || path.equals(SessionFolder.realPath(Path.of(tracesFolder.getLocation())));
        String name = nameless ? "recording" : path.getFileName().toString();
        return safeFileName(Files.isDirectory(path) ? name : name.replaceFirst("(?<=.)(\\.[a-z]\\w*){1,2}$", ""));
    }

    private static IFolder unusedFolder(IFolder parent, String name) {
        String unused = name;
        for (int n = 2; parent.findMember(unused) != null; n++) {
            unused = name + " (" + n + ")";
        }
        return parent.getFolder(unused);
    }

    private static Path commonParent(Collection<Path> paths) {
        Path common = paths.iterator().next();
        for (Path path : paths) {
            while (common.getParent() != null && (!path.startsWith(common) || path.equals(common))) {
                common = common.getParent();
            }
        }
        return common;
    }

    private static String safeFileName(String name) {
        return name.replaceAll("[\\\\/:*?\"<>|]", "-");
    }
}
