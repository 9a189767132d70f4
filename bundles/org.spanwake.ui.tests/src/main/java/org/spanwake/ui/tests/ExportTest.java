package org.spanwake.ui.tests;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.eclipse.core.runtime.CoreException;
import org.eclipse.jface.viewers.StructuredSelection;
import org.eclipse.jface.wizard.WizardDialog;
import org.eclipse.swt.widgets.Button;
import org.eclipse.swt.widgets.Combo;
import org.eclipse.swt.widgets.Control;
import org.eclipse.swt.widgets.Text;
import org.eclipse.ui.IWorkbench;
import org.eclipse.ui.IWorkbenchWizard;
import org.eclipse.ui.wizards.IWizardDescriptor;
import org.junit.jupiter.api.Test;
import org.spanwake.core.tests.Recordings;
import org.spanwake.ui.views.Navigation;
import org.spanwake.ui.views.ShownCalls;

class ExportTest extends Bench {
    private String export(String format, boolean onlySelected) throws CoreException, IOException {
        IWorkbenchWizard wizard = window.getWorkbench()
                .getExportWizardRegistry()
                .findWizard("org.spanwake.ui.latencySummary")
                .createWizard();
        wizard.init(window.getWorkbench(), StructuredSelection.EMPTY);
        WizardDialog dialog = new WizardDialog(window.getShell(), wizard);
        dialog.setBlockOnOpen(false);
        dialog.open();
        Control form = dialog.getCurrentPage().getControl();
        Path file = Files.createTempDirectory(Path.of("target"), "export").resolve("summary");
        widgets(form, Button.class).get(1).setSelection(onlySelected);
        choose(widgets(form, Combo.class).get(0), format);
        widgets(form, Text.class).get(0).setText(file.resolve("in/no/folder").toString());
        assertFalse(wizard.canFinish());
        widgets(form, Text.class).get(0).setText(file.toString());
        assertTrue(wizard.canFinish() && wizard.performFinish());
        dialog.close();
        return Files.readString(file);
    }

    private static String commandLine(String subcommand, String name, String... options) throws IOException {
        Path program = Recordings.ROOT.resolve("bundles/org.spanwake.cli/target/spanwake/spanwake/bin/spanwake");
        List<String> command = new ArrayList<>(
                List.of(program.toString(), subcommand, Recordings.own(name).toString()));
        command.addAll(List.of(options));
        return new String(new ProcessBuilder(command).start().getInputStream().readAllBytes(), StandardCharsets.UTF_8);
    }

    @Test
    void theWizardsAreListedBesideThoseOfTraceCompass() {
        IWorkbench workbench = window.getWorkbench();
        assertEquals(
                "org.eclipse.linuxtools.tmf.export.category",
                workbench
                        .getExportWizardRegistry()
                        .findWizard("org.spanwake.ui.latencySummary")
                        .getCategory()
                        .getId());
        IWizardDescriptor jaeger = workbench.getImportWizardRegistry().findWizard("org.spanwake.ui.jaeger");
        assertEquals(
                "org.eclipse.linuxtools.tmf.import.category",
                jaeger.getCategory().getId());
        assertEquals("Fetch Spans from Jaeger", jaeger.getLabel());
    }

    @Test
    void theWizardWritesWhatTheCommandLineDoes() throws CoreException, IOException {
        open("two-hosts");
        assertEquals(commandLine("summary", "two-hosts", "-f", "csv"), export("CSV", false));
        assertEquals(commandLine("summary", "two-hosts", "-f", "json"), export("JSON", false));
        int[] two = requests.tree().requests().limit(2).toArray();
        Navigation.pick(trace, requests, two, "Two");
        String ids = IntStream.of(two).mapToObj(requests.spans()::traceId).collect(Collectors.joining(","));
        assertEquals(commandLine("summary", "two-hosts", "-f", "json", "--trace", ids), export("JSON", true));
        assertEquals(commandLine("export", "two-hosts", "-f", "jaeger", "--trace", ids), export("Jaeger traces", true));
        assertEquals(commandLine("export", "two-hosts", "-f", "perfetto"), export("Perfetto trace", false));
        assertEquals(
                commandLine("summary", "two-hosts", "-f", "html")
                        .replace(Recordings.own("two-hosts").toString(), trace.getName()),
                export("HTML report", false));
    }

    @Test
    void aSelectionKeepsTheFindingsAboutIo() throws CoreException, IOException {
        open("disk");
        ShownCalls.read(trace, requests);
        until("the calls are read", () -> requests.calls().result() != null);
        int[] some = requests.tree().requests().limit(20).toArray();
        Navigation.pick(trace, requests, some, "Some");
        String ids = IntStream.of(some).mapToObj(requests.spans()::traceId).collect(Collectors.joining(","));
        String exported = export("JSON", true);
        assertTrue(exported.contains("sync-per-write"));
        assertEquals(commandLine("summary", "disk", "-f", "json", "--syscalls", "--trace", ids), exported);
    }
}
