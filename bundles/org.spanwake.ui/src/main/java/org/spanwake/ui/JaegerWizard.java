package org.spanwake.ui;

import static java.util.Objects.requireNonNull;

import org.eclipse.jface.viewers.IStructuredSelection;
import org.eclipse.jface.wizard.Wizard;
import org.eclipse.tracecompass.tmf.core.trace.ITmfTrace;
import org.eclipse.tracecompass.tmf.ui.project.model.TmfCommonProjectElement;
import org.eclipse.tracecompass.tmf.ui.project.model.TmfOpenTraceHelper;
import org.eclipse.tracecompass.tmf.ui.project.model.TmfProjectRegistry;
import org.eclipse.ui.IImportWizard;
import org.eclipse.ui.IWorkbench;
import org.spanwake.core.SpanFiles;
import org.spanwake.engine.internal.io.HttpEndpoint;
import org.spanwake.engine.internal.model.spans.Spans;

/**
 * The wizard for File &gt; Fetch Spans from Jaeger. It fetches the active recording's traces, and analyses the
 * recording again with them.
 */
public final class JaegerWizard extends Wizard implements IImportWizard {
    private final JaegerPage page = new JaegerPage();

    @Override
    public void init(IWorkbench workbench, IStructuredSelection selection) {
        setWindowTitle("Fetch Spans from Jaeger");
        setNeedsProgressMonitor(true);
    }

    @Override
    public void addPages() {
        addPage(page);
    }

    @Override
    public boolean performFinish() {
        ITmfTrace trace = requireNonNull(page.trace());
        Spans spans = requireNonNull(page.requests()).spans();
        HttpEndpoint endpoint = page.server();
        if (!Background.run(page, progress -> SpanFiles.fetch(trace, spans, endpoint, progress))) {
            return false;
        }
        page.rememberAddress();
        if (TmfProjectRegistry.findElement(trace.getResource(), true) instanceof TmfCommonProjectElement experiment) {
            experiment.closeEditors();
            TmfOpenTraceHelper.openFromElement(experiment);
        }
        return true;
    }
}
