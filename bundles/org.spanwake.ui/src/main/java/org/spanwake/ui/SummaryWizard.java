package org.spanwake.ui;

import static java.util.Objects.requireNonNull;

import java.io.IOException;
import java.lang.reflect.InvocationTargetException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.concurrent.CancellationException;
import org.eclipse.jface.dialogs.MessageDialog;
import org.eclipse.jface.viewers.IStructuredSelection;
import org.eclipse.jface.wizard.Wizard;
import org.eclipse.ui.IExportWizard;
import org.eclipse.ui.IWorkbench;
import org.spanwake.core.Requests;
import org.spanwake.engine.internal.export.Format;
import org.spanwake.engine.internal.recording.RecordingException;

/**
 * File &gt; Export &gt; Latency Summary: what {@code spanwake summary} writes, for all requests or the selected ones.
 */
public final class SummaryWizard extends Wizard implements IExportWizard {
    private final SummaryPage page = new SummaryPage();

    @Override
    public void init(IWorkbench workbench, IStructuredSelection selection) {
        setWindowTitle("Export Latency Summary");
        setNeedsProgressMonitor(true);
    }

    @Override
    public void addPages() {
        addPage(page);
    }

    @Override
    public boolean performFinish() {
        Requests requests = requireNonNull(page.requests());
        Path file = page.file();
        Format format = page.format();
        int[] roots = page.roots();
        if (Files.exists(file)
                && !MessageDialog.openQuestion(getShell(), getWindowTitle(), file + " exists. Replace it?")) {
            return false;
        }
        try {
            getContainer().run(true, true, monitor -> {
                try {
                    requests.export(roots, format, file, (stage, fraction) -> {
                        if (monitor.isCanceled()) {
                            throw new CancellationException();
                        }
                    });
                } catch (IOException e) {
                    throw new InvocationTargetException(e);
                }
            });
            return true;
        } catch (InvocationTargetException e) {
            page.setErrorMessage(
                    e.getCause() instanceof IOException io
                            ? RecordingException.describe(io)
                            : "The export was stopped.");
        } catch (InterruptedException e) {
            page.setErrorMessage("The export was stopped.");
        }
        return false;
    }
}
