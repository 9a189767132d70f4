package org.spanwake.ui;

import java.nio.file.Files;
import java.nio.file.Path;
import org.eclipse.jface.dialogs.MessageDialog;
import org.eclipse.jface.viewers.IStructuredSelection;
import org.eclipse.jface.wizard.Wizard;
import org.eclipse.ui.IExportWizard;
import org.eclipse.ui.IWorkbench;

/**
 * The wizard for File &gt; Export. It writes the same files as {@code spanwake summary} and {@code spanwake export},
 * for all requests or the selected ones.
 */
public final class SummaryWizard extends Wizard implements IExportWizard {
    private final SummaryPage page = new SummaryPage();

    @Override
    public void init(IWorkbench workbench, IStructuredSelection selection) {
        setWindowTitle("Export Requests");
        setNeedsProgressMonitor(true);
    }

    @Override
    public void addPages() {
        addPage(page);
    }

    @Override
    public boolean performFinish() {
        ExportChoice.Subject subject = page.subject();
        Path file = page.file();
        ExportChoice choice = page.choice();

        if (Files.exists(file)
                && !MessageDialog.openQuestion(getShell(), getWindowTitle(), file + " exists. Replace it?")) {
            return false;
        }
        return Background.run(page, progress -> choice.action().write(subject, file, progress));
    }
}
