package org.spanwake.ui.views;

import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.eclipse.swt.SWT;
import org.eclipse.swt.custom.StyleRange;
import org.eclipse.swt.custom.StyledText;
import org.eclipse.swt.layout.GridData;
import org.eclipse.swt.widgets.Button;
import org.eclipse.swt.widgets.Composite;
import org.eclipse.tracecompass.tmf.core.trace.ITmfTrace;
import org.jspecify.annotations.Nullable;
import org.spanwake.core.CallsJob;
import org.spanwake.core.Requests;
import org.spanwake.engine.internal.analysis.findings.Finding;
import org.spanwake.engine.internal.analysis.findings.Findings;
import org.spanwake.engine.internal.text.Words;

/**
 * The view that lists the findings, worst first. A double click on one shows an example request, and each further
 * double click the next example.
 */
@SuppressWarnings("NullAway.Init") // createContent sets the controls
public final class FindingsView extends RequestsView {
    public static final String ID = "org.spanwake.ui.findings";

    private StyledText text;
    /** The findings by the offset at which their text starts. */
    private final TreeMap<Integer, Finding> findings = new TreeMap<>();

    private Button findIo;
    private @Nullable List<Finding> shown;
    private @Nullable Requests shownFor;
    private int findingsEnd;

    public FindingsView() {
        super(ID);
    }

    @Override
    void createContent(Composite parent) {
        text = stretched(new StyledText(parent, SWT.READ_ONLY | SWT.WRAP | SWT.V_SCROLL), true);
        text.setMargins(8, 6, 8, 6);
        text.setAlwaysShowScrollBars(false);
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
        return text;
    }

    private void showExample(int offset) {
        Map.Entry<Integer, Finding> entry = offset < findingsEnd ? findings.floorEntry(offset) : null;
        List<Integer> examples = entry == null ? List.of() : entry.getValue().examples();
        if (!examples.isEmpty()) {
            updater().with((trace, requests) -> {
                int current = examples.indexOf(RequestSelection.of(requests).span());
                boolean inView = current >= 0
                        && ViewUpdater.selectedTimes(trace)[0]
                                == requests.spans().start(examples.get(current));
                RequestSelection.reveal(trace, requests, examples.get(inView ? (current + 1) % examples.size() : 0));
            });
        }
    }

    @Override
    void update(ITmfTrace trace, Requests requests) {
        CallsJob calls = requests.calls();
        findIo.setEnabled(!calls.isRunning());
        findIo.setVisible(calls.result() == null);
        ((GridData) findIo.getLayoutData()).exclude = calls.result() != null;
        findIo.getParent().layout();
        say(calls.message().lines().findFirst().orElse(""));
        List<Finding> current = requests.findings();
        if (shownFor == requests && shown == current) {
            return;
        }
        clear();
        shownFor = requests;
        shown = current;
        if (Findings.nothingStandsOut(current)) {
            append("Nothing stands out.", SWT.BOLD);
            append("Latency and Path Summary show where the time went.", SWT.NORMAL);
            append("", SWT.NORMAL);
        }
        for (Finding finding : current) {
            findings.put(text.getCharCount(), finding);
            append(findings.size() + ". " + finding.summary(), SWT.BOLD);
            append(finding.explanation(), SWT.NORMAL);
            append("What to do: " + finding.advice(), SWT.NORMAL);
            append(Words.id(finding.severity()) + ", " + finding.id() + ". Double-click for an example.", SWT.ITALIC);
            append("", SWT.NORMAL);
        }
        findingsEnd = text.getCharCount();

        if (!requests.warnings().isEmpty()) {
            append("About this recording", SWT.BOLD);
            requests.warnings().forEach(warning -> append(warning, SWT.NORMAL));
        }
    }

    private void append(String line, int style) {
        int start = text.getCharCount();
        text.append(Words.printable(line) + "\n");
        text.setStyleRange(new StyleRange(start, text.getCharCount() - start, null, null, style));
    }

    @Override
    void clear() {
        shown = null;
        shownFor = null;
        findings.clear();
        text.setText("");
    }
}
