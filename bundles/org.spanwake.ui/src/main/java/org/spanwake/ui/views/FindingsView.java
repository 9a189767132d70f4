package org.spanwake.ui.views;

import static org.spanwake.ui.views.Widgets.include;

import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.concurrent.CancellationException;
import org.eclipse.swt.SWT;
import org.eclipse.swt.custom.StyledText;
import org.eclipse.swt.layout.GridData;
import org.eclipse.swt.widgets.Button;
import org.eclipse.swt.widgets.Composite;
import org.eclipse.tracecompass.tmf.core.trace.ITmfTrace;
import org.jspecify.annotations.Nullable;
import org.spanwake.core.CallsJob;
import org.spanwake.core.Requests;
import org.spanwake.core.providers.LinkedText;
import org.spanwake.engine.internal.analysis.findings.Finding;
import org.spanwake.engine.internal.analysis.findings.Findings;
import org.spanwake.engine.internal.analysis.summary.Summarizer;
import org.spanwake.engine.internal.io.Progress;
import org.spanwake.engine.internal.text.Words;

/**
 * The view that lists the findings, worst first: those of the recording, or of the requests that the views are narrowed
 * to. A double click on one shows an example request, and each further double click the next example.
 */
@SuppressWarnings("NullAway.Init") // createContent sets the controls
public final class FindingsView extends RequestsView {
    public static final String ID = "org.spanwake.ui.findings";

    private TextPane pane;
    /** The example requests by the offset at which their finding's text starts. */
    private final TreeMap<Integer, List<Integer>> examplesAt = new TreeMap<>();

    private Button findIo;
    private final BackgroundValue<Optional<List<Finding>>> findings = new BackgroundValue<>();

    public FindingsView() {
        super(ID);
    }

    @Override
    void createContent(Composite parent) {
        addSearch();
        pane = new TextPane(this, parent);
        StyledText text = pane.text();
        text.setDoubleClickEnabled(false);
        text.addListener(SWT.MouseDoubleClick, event -> showExample(text.getCaretOffset()));
        text.addListener(SWT.KeyDown, event -> {
            if (event.character == SWT.CR) {
                showExample(text.getCaretOffset());
            }
        });
        findIo = new Button(parent, SWT.PUSH);
        findIo.setLayoutData(new GridData());
        findIo.setText("Look for Wasteful I/O");
        findIo.addListener(SWT.Selection, event -> updater().with(ShownCalls::read));
    }

    public StyledText text() {
        return pane.text();
    }

    private void showExample(int offset) {
        Map.Entry<Integer, List<Integer>> entry = examplesAt.floorEntry(offset);
        List<Integer> examples = entry == null ? List.of() : entry.getValue();
        if (!examples.isEmpty()) {
            updater().with((trace, requests) -> {
                int current = examples.indexOf(RequestSelection.of(requests).span());
                boolean inView = current >= 0
                        && ViewUpdater.selectedTimes(trace)[0]
                                == requests.spans().start(examples.get(current));
                Navigation.reveal(trace, requests, examples.get(inView ? (current + 1) % examples.size() : 0));
            });
        }
    }

    @Override
    void update(ITmfTrace trace, Requests requests) {
        CallsJob calls = requests.calls();
        Narrowing narrowing = RequestSelection.of(requests).narrowing();
        int[] shown = narrowing.shown();
        findIo.setEnabled(!calls.isRunning());
        include(findIo, calls.result() == null && shown == null);
        say(calls.message().lines().findFirst().orElse(""));
        List<Finding> ofAll = requests.findings();
        boolean started = findings.update(
                updater(),
                Arrays.asList(requests, shown, ofAll),
                () -> shown == null ? Optional.of(ofAll) : findingsOf(requests, narrowing),
                result -> result.ifPresentOrElse(list -> show(requests, shown, list), this::restart));
        if (started && shown != null) {
            examplesAt.clear();
            pane.show(new LinkedText().italic("Looking at " + Words.count(shown.length, "request") + "..."));
        }
    }

    private void restart() {
        findings.clear();
        refresh();
    }

    /** Sums the paths of the shown requests. That can take seconds, so it gives up as soon as others are shown. */
    private static Optional<List<Finding>> findingsOf(Requests requests, Narrowing narrowing) {
        Progress whileShown = (stage, fraction) -> {
            if (RequestSelection.of(requests).shown() != narrowing.shown()) {
                throw new CancellationException();
            }
        };
        try {
            return Optional.of(Findings.of(Summarizer.summarize(requests.analysis(), narrowing::shows, whileShown)));
        } catch (CancellationException e) {
            return Optional.empty();
        }
    }

    private void show(Requests requests, int @Nullable [] shown, List<Finding> list) {
        examplesAt.clear();
        LinkedText text = new LinkedText();
        if (shown != null && shown.length == 0) {
            pane.show(text.bold("No request matches."));
            return;
        } else if (shown != null) {
            text.italic("Of the " + Words.count(shown.length, "shown request") + " only:")
                    .endLine();
        }
        if (Findings.nothingStandsOut(list)) {
            text.bold("Nothing stands out.").endLine();
            text.plain("Latency and Path Summary show where the time went.")
                    .endLine()
                    .endLine();
        }
        for (Finding finding : list) {
            examplesAt.put(text.length(), finding.examples());
            text.bold(examplesAt.size() + ". " + finding.summary()).endLine();
            text.plain(finding.explanation()).endLine();
            text.plain("What to do: " + finding.advice()).endLine();
            text.italic(Words.id(finding.severity()) + ", " + finding.id() + ". Double-click for an example.");
            text.endLine().endLine();
        }
        examplesAt.put(text.length(), List.of());
        if (!requests.warnings().isEmpty()) {
            text.bold("About this recording").endLine();
            requests.warnings().forEach(warning -> text.plain(warning).endLine());
        }
        pane.show(text);
    }

    @Override
    void clear() {
        findings.clear();
        examplesAt.clear();
        pane.show(new LinkedText());
    }
}
