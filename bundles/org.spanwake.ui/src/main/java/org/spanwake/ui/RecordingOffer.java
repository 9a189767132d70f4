package org.spanwake.ui;

import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.eclipse.core.runtime.CoreException;
import org.eclipse.core.runtime.Platform;
import org.eclipse.core.runtime.QualifiedName;
import org.eclipse.jface.dialogs.MessageDialog;
import org.eclipse.jface.window.Window;
import org.eclipse.swt.widgets.Shell;
import org.eclipse.tracecompass.tmf.core.project.model.TmfTraceType;
import org.eclipse.tracecompass.tmf.ui.project.model.TmfCommonProjectElement;
import org.eclipse.tracecompass.tmf.ui.project.model.TmfExperimentElement;
import org.eclipse.tracecompass.tmf.ui.project.model.TmfTraceElement;
import org.eclipse.ui.IWorkbenchWindow;
import org.spanwake.core.SessionFolder;
import org.spanwake.core.SpanFileTrace;
import org.spanwake.engine.internal.pipeline.Pipeline;
import org.spanwake.ui.views.Widgets;

/**
 * The question whether to show the requests of traces that were opened or imported without Spanwake. A trace for which
 * the user has said no is not offered again.
 */
final class RecordingOffer {
    private static final QualifiedName DECLINED = new QualifiedName("org.spanwake.ui", "declined");

    /** One experiment, or some traces. */
    private final List<? extends TmfCommonProjectElement> elements;

    private final List<Path> recording;

    private RecordingOffer(List<? extends TmfCommonProjectElement> elements, List<Path> recording) {
        this.elements = elements;
        this.recording = recording;
    }

    /** The offer for the first experiment that has requests, or else for the traces together. This reads files. */
    static Optional<RecordingOffer> of(List<TmfCommonProjectElement> candidates) throws CoreException {
        List<RecordingOffer> offers = new ArrayList<>();
        List<TmfTraceElement> traces = new ArrayList<>();
        for (TmfCommonProjectElement element : candidates) {
            if (!element.getResource().isAccessible()
                    || element.getResource().getPersistentProperty(DECLINED) != null
                    || ExperimentBuilder.EXPERIMENT_TYPE.equals(TmfTraceType.getTraceTypeId(element.getResource()))) {
                continue;
            }
            if (element instanceof TmfExperimentElement experiment) {
                List<Path> members = experiment.getTraces().stream()
                        .filter(RecordingOffer::isInput)
                        .map(ExperimentBuilder::location)
                        .toList();
                offers.add(new RecordingOffer(List.of(experiment), members));
            } else if (element instanceof TmfTraceElement trace && isInput(trace)) {
                traces.add(trace);
            }
        }
        offers.add(new RecordingOffer(
                traces,
                traces.stream().flatMap(RecordingOffer::withSession).distinct().toList()));
        return offers.stream()
                .filter(offer -> !offer.recording.isEmpty() && SessionFolder.hasRequests(offer.recording))
                .findFirst();
    }

    private static boolean isInput(TmfTraceElement trace) {
        return SpanFileTrace.TYPE_ID.equals(trace.getTraceType())
                || Pipeline.isTrace(ExperimentBuilder.location(trace));
    }

    /** A trace or a span file with the traces beside it. A folder inside the project may hold unrelated ones too. */
    private static Stream<Path> withSession(TmfTraceElement trace) {
        Path location = ExperimentBuilder.location(trace);
        Path project = SessionFolder.realPath(Path.of(trace.getProject().getLocation()));
        boolean isTrace = Pipeline.isTrace(location);
        Optional<SessionFolder> session = SessionFolder.around(isTrace ? location : location.resolveSibling("kernel"));
        if (session.isEmpty()) {
            return Stream.of(location);
        }
        return session.get().folder().startsWith(project)
                ? Stream.concat(session.get().parts().stream(), isTrace ? Stream.empty() : Stream.of(location))
                : Stream.of(session.get().folder());
    }

    /** Shows the question, and returns at once. */
    void ask() {
        IWorkbenchWindow window = RecordingOpener.window();
        List<String> names = elements.get(0) instanceof TmfExperimentElement experiment
                ? List.of(experiment.getName())
                : recording.stream().map(Path::toString).toList();
        String question = "There are requests in " + names.get(0)
                + (names.size() > 1 ? " and " + (names.size() - 1) + " more" : "")
                + ". Show why they were slow?\n\nIf not, you will not be asked about it again."
                + " File > Open Recording... shows them at any time.";
        // Trace Compass may be asking about the kernel's perspective, and must not cover this question.
        Optional<Shell> stockQuestion = Stream.of(window.getShell().getDisplay().getShells())
                .filter(RecordingOpener::asksToSwitchPerspective)
                .findFirst();
        MessageDialog dialog =
                new MessageDialog(
                        stockQuestion.orElse(window.getShell()),
                        "Spanwake",
                        null,
                        Widgets.forLabel(question),
                        MessageDialog.QUESTION,
                        0,
                        "&Show Requests",
                        "&No") {
                    @Override
                    protected void buttonPressed(int button) {
                        super.buttonPressed(button);
                        try {
                            if (button == Window.OK) {
                                stockQuestion
                                        .filter(shell -> !shell.isDisposed())
                                        .ifPresent(Shell::close);
                                accept(window);
                            } else {
                                decline();
                            }
                        } catch (CoreException e) {
                            Platform.getLog(RecordingOffer.class).log(e.getStatus());
                        }
                    }
                };
        dialog.setBlockOnOpen(false);
        dialog.open();
    }

    private void accept(IWorkbenchWindow window) throws CoreException {
        if (elements.get(0) instanceof TmfExperimentElement experiment) {
            RecordingOpener.show(window, ExperimentBuilder.adopted(experiment));
        } else {
            // A trace that stayed open by itself would have all of Trace Compass's analyses run twice.
            elements.stream()
                    .filter(element -> element.getTrace() != null)
                    .forEach(TmfCommonProjectElement::closeEditors);
            RecordingOpener.open(
                    window, recording, elements.get(0).getResource().getProject());
        }
    }

    private void decline() throws CoreException {
        for (TmfCommonProjectElement element : elements) {
            element.getResource().setPersistentProperty(DECLINED, "true");
        }
    }
}
