package org.spanwake.ui.tests;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertSame;

import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import org.eclipse.tracecompass.tmf.core.trace.TmfTraceManager;
import org.eclipse.tracecompass.tmf.ui.project.model.TmfExperimentElement;
import org.eclipse.tracecompass.tmf.ui.project.model.TmfProjectRegistry;
import org.eclipse.ui.IEditorPart;
import org.junit.jupiter.api.Test;
import org.spanwake.core.Requests;
import org.spanwake.core.tests.Recordings;
import org.spanwake.ui.views.CriticalPathView;
import org.spanwake.ui.views.RequestSelection;

class LifecycleTest extends Bench {
    private TmfExperimentElement element() {
        return (TmfExperimentElement) TmfProjectRegistry.findElement(trace.getResource(), true);
    }

    @Test
    void twoRecordingsKeepTheirOwnRowsAndSelections() throws IOException {
        open("mutex");
        IEditorPart first = page.getActiveEditor();
        Requests ofFirst = requests;
        int selected = span(4);
        RequestSelection.select(requests, selected);
        open(Path.of(System.getProperty("spanwake.root"), "test-traces", "disk.tar.xz"));
        expect("lab put", () -> names(timeline()).stream().skip(1).findFirst().orElse(""));
        page.activate(first);
        expect("lab C", () -> names(timeline()).stream().skip(1).findFirst().orElse(""));
        assertSame(ofFirst, timeline().updater().requests());
        CriticalPathView path = view(CriticalPathView.ID);
        expect("lab A", () -> names(path).stream().findFirst().orElse(""));
    }

    @Test
    void closingDuringTheAnalysisThenReopeningAndDeletingSupplementaryFiles() throws IOException {
        beginOpening(Recordings.own("pauses"));
        page.closeAllEditors(false);
        expect(true, () -> timeline().updater().message().startsWith("No recording is open"));
        expect(List.of(), () -> names(timeline()));
        open("pauses");
        TmfExperimentElement experiment = element();
        int experiments =
                experiment.getProject().getExperimentsFolder().getExperiments().size();
        experiment.closeEditors();
        until("it closes", () -> TmfTraceManager.getInstance().getOpenedTraces().isEmpty());
        experiment
                .getTraces()
                .forEach(member -> member.getElementUnderTraceFolder().deleteSupplementaryResources());
        experiment.deleteSupplementaryResources();
        open("pauses");
        showAll();
        expect(1 + 72, () -> timeline().rows().size());
        assertEquals(
                experiments,
                element().getProject().getExperimentsFolder().getExperiments().size());
        forgiveOthersErrors();
    }
}
