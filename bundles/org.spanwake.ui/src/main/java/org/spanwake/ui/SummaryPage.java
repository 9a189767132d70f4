package org.spanwake.ui;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import java.io.IOException;
import java.nio.file.InvalidPathException;
import java.nio.file.Path;
import java.util.List;
import org.eclipse.jface.layout.GridDataFactory;
import org.eclipse.jface.layout.GridLayoutFactory;
import org.eclipse.jface.wizard.WizardPage;
import org.eclipse.swt.SWT;
import org.eclipse.swt.widgets.Button;
import org.eclipse.swt.widgets.Combo;
import org.eclipse.swt.widgets.Composite;
import org.eclipse.swt.widgets.FileDialog;
import org.eclipse.swt.widgets.Label;
import org.eclipse.swt.widgets.Text;
import org.eclipse.tracecompass.tmf.core.trace.ITmfTrace;
import org.eclipse.tracecompass.tmf.core.trace.TmfTraceManager;
import org.jspecify.annotations.Nullable;
import org.spanwake.core.Requests;
import org.spanwake.core.providers.Availability;
import org.spanwake.engine.internal.model.spans.Spans;
import org.spanwake.engine.internal.output.OutputFile;
import org.spanwake.engine.internal.text.Words;
import org.spanwake.ui.views.RequestSelection;
import org.spanwake.ui.views.ViewUpdater;

/** The page of the export wizard, which asks for the requests, the format and the file. */
@SuppressWarnings("NullAway.Init") // createControl sets the controls
final class SummaryPage extends WizardPage {
    private final @Nullable ITmfTrace trace = TmfTraceManager.getInstance().getActiveTrace();
    private final @Nullable Requests requests =
            trace == null ? null : Availability.of(trace).requests();
    private final int[] selected = trace == null || requests == null ? new int[0] : selectedRoots(trace, requests);
    private Button onlySelected;
    private Combo format;
    private Text file;

    SummaryPage() {
        super("summary", "Requests and Their Latency", null);
        setDescription("The summary as CSV, JSON or a page; or the traces and their paths, for other tools.");
    }

    /** The picked or found requests; else those in the selected time range; else the selected one. */
    private static int[] selectedRoots(ITmfTrace trace, Requests requests) {
        RequestSelection selection = RequestSelection.of(requests);
        int[] picked = selection.shown();
        long[] times = ViewUpdater.selectedTimes(trace);
        boolean one = selection.span() != Spans.NONE;
        if (picked != null) {
            return picked;
        } else if (times[0] < times[1]) {
            return requests.between(times[0], times[1]);
        }
        return one ? new int[] {requests.tree().root(selection.span())} : new int[0];
    }

    @Override
    public void createControl(Composite parent) {
        Composite form = new Composite(parent, SWT.NONE);
        GridLayoutFactory.swtDefaults().numColumns(3).applyTo(form);
        radio(form, "&All requests").setSelection(true);
        onlySelected = radio(form, "The &selection: " + Words.count(selected.length, "request"));
        onlySelected.setEnabled(selected.length > 0);
        new Label(form, SWT.NONE).setText("For&mat:");
        format = new Combo(form, SWT.READ_ONLY);
        format.setItems(ExportChoice.ALL.stream().map(ExportChoice::title).toArray(String[]::new));
        format.select(0);
        GridDataFactory.swtDefaults().span(2, 1).applyTo(format);
        new Label(form, SWT.NONE).setText("F&ile:");
        file = new Text(form, SWT.BORDER);
        GridDataFactory.fillDefaults().grab(true, false).applyTo(file);
        Button browse = new Button(form, SWT.PUSH);
        browse.setText("&Browse...");
        browse.addListener(
                SWT.Selection,
                event -> file.setText(requireNonNullElse(new FileDialog(getShell(), SWT.SAVE).open(), file.getText())));
        format.addListener(
                SWT.Selection,
                event -> file.setText(file.getText().replaceFirst("\\.\\w+$", "." + choice().extension())));
        file.addListener(SWT.Modify, event -> validate());
        file.setText(
                Path.of(System.getProperty("user.home"), "latency-summary.csv").toString());
        setControl(form);
    }

    private static Button radio(Composite form, String text) {
        Button button = new Button(form, SWT.RADIO);
        button.setText(text);
        GridDataFactory.fillDefaults().span(3, 1).applyTo(button);
        return button;
    }

    private void validate() {
        String problem = null;
        try {
            OutputFile.check(file(), List.of());
        } catch (IOException | InvalidPathException e) {
            problem = e.getMessage();
        }
        setErrorMessage(requests == null ? "Open a recording first, and let its analysis finish." : problem);
        setPageComplete(getErrorMessage() == null);
    }

    ExportChoice.Subject subject() {
        return new ExportChoice.Subject(
                requireNonNull(requests),
                onlySelected.getSelection() ? selected : null,
                requireNonNull(trace).getName());
    }

    ExportChoice choice() {
        return ExportChoice.ALL.get(format.getSelectionIndex());
    }

    Path file() {
        return Path.of(file.getText());
    }
}
