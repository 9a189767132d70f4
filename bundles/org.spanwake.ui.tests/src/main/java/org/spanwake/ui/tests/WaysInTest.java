package org.spanwake.ui.tests;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertSame;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.atomic.AtomicReference;
import java.util.stream.Stream;
import org.eclipse.core.runtime.CoreException;
import org.eclipse.core.runtime.jobs.Job;
import org.eclipse.core.runtime.preferences.InstanceScope;
import org.eclipse.jface.dialogs.MessageDialog;
import org.eclipse.jface.viewers.StructuredSelection;
import org.eclipse.jface.wizard.WizardDialog;
import org.eclipse.swt.SWT;
import org.eclipse.swt.widgets.Button;
import org.eclipse.swt.widgets.Combo;
import org.eclipse.swt.widgets.Control;
import org.eclipse.swt.widgets.Display;
import org.eclipse.swt.widgets.Event;
import org.eclipse.swt.widgets.Shell;
import org.eclipse.swt.widgets.Tree;
import org.eclipse.tracecompass.tmf.core.project.model.TmfTraceImportException;
import org.eclipse.tracecompass.tmf.core.project.model.TmfTraceType;
import org.eclipse.tracecompass.tmf.core.trace.TmfTraceManager;
import org.eclipse.tracecompass.tmf.ui.project.model.TmfExperimentElement;
import org.eclipse.tracecompass.tmf.ui.project.model.TmfOpenTraceHelper;
import org.eclipse.tracecompass.tmf.ui.project.model.TmfProjectElement;
import org.eclipse.tracecompass.tmf.ui.project.model.TmfProjectRegistry;
import org.eclipse.tracecompass.tmf.ui.project.model.TmfTraceElement;
import org.eclipse.ui.IWorkbenchWizard;
import org.eclipse.ui.handlers.IHandlerService;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.spanwake.core.tests.Recordings;
import org.spanwake.engine.internal.model.spans.Spans;
import org.spanwake.engine.internal.source.folders.Folders;
import org.spanwake.ui.RecordingWatcher;
import org.spanwake.ui.RequestsPerspective;
import org.spanwake.ui.views.FindingsView;
import org.spanwake.ui.views.LatencyView;
import org.spanwake.ui.views.RequestSelection;

/** Each way of opening a recording leads to its findings, and a trace with no spans is left to Trace Compass. */
class WaysInTest extends Bench {
    private static final String KERNEL_PERSPECTIVE = "org.eclipse.linuxtools.lttng2.kernel.ui.perspective";
    private static final String OFFER = "Spanwake";
    private static final String USER_TRACE = "ust/uid/0/64-bit";

    /** The workload of this recording makes 15 requests that compete for a lock. */
    private Path mutex;

    private TmfProjectElement project;

    @BeforeEach
    void startElsewhere() throws IOException {
        mutex = Recordings.copy(Recordings.own("mutex"));
        project = TmfProjectRegistry.getProject(
                TmfProjectRegistry.createProject(mutex.getParent().getFileName().toString(), null, null), true);
        // The findings must come to the front even if the user has left another view there.
        page.setPerspective(
                window.getWorkbench().getPerspectiveRegistry().findPerspectiveWithId(RequestsPerspective.ID));
        view(LatencyView.ID);
        page.setPerspective(window.getWorkbench().getPerspectiveRegistry().findPerspectiveWithId(KERNEL_PERSPECTIVE));
    }

    @AfterEach
    void forgiveClosedTraces() {
        forgiveOthersErrors();
    }

    private static Optional<Shell> dialog(String title) {
        return Stream.of(Display.getCurrent().getShells())
                .filter(shell -> shell.isVisible() && shell.getText().equals(title))
                .findFirst();
    }

    private static Button button(Control parent, String label) {
        return widgets(parent, Button.class).stream()
                .filter(button -> button.getText().replace("&", "").equals(label))
                .findFirst()
                .orElseThrow();
    }

    private static void answerOffer(String label) {
        until("the requests are offered", () -> dialog(OFFER).isPresent());
        button(dialog(OFFER).orElseThrow(), label).notifyListeners(SWT.Selection, new Event());
    }

    private static void assertNoQuestion() {
        until("the new traces have been looked at", () -> Job.getJobManager().find(RecordingWatcher.class).length == 0);
        assertEquals(
                List.of(),
                Stream.of(Display.getCurrent().getShells())
                        .filter(shell -> shell.isVisible() && shell.getData() instanceof MessageDialog)
                        .map(Shell::getText)
                        .toList());
    }

    private void awaitInferredRow() {
        until(
                "the timeline has the span file's request",
                () -> names(timeline()).contains("gateway route [inferred]"));
    }

    /** Checks that the one open recording is shown with its findings in front, and returns their text. */
    private String findings(int requestCount) {
        until(
                "the findings are shown",
                () -> page.findView(FindingsView.ID) instanceof FindingsView view
                        && page.isPartVisible(view)
                        && view.updater().requests() != null
                        && RequestSelection.of(view.updater().requests()).span() != Spans.NONE);
        settle();
        assertNoQuestion();
        FindingsView view = (FindingsView) page.findView(FindingsView.ID);
        trace = view.updater().trace();
        assertEquals(RequestsPerspective.ID, page.getPerspective().getId());
        assertEquals(Set.of(trace), TmfTraceManager.getInstance().getOpenedTraces());
        assertEquals(requestCount, view.updater().requests().summary().all().requests());
        return view.text().getText();
    }

    private void assertMutexIsExplained() {
        assertTrue(findings(15).contains("for a lock"));
    }

    /** Does what File &gt; Open Trace and {@code --open} do with a path. */
    private void openTrace(Path path) throws CoreException {
        assertTrue(TmfOpenTraceHelper.openTraceFromPath(project.getTracesFolder(), path.toString(), window.getShell())
                .isOK());
    }

    private void openTraceAndExpectNothingElse(Path path) throws CoreException {
        openTrace(path);
        until("the trace opens", () -> TmfTraceManager.getInstance().getActiveTrace() != null);
        assertNoQuestion();
        assertEquals(KERNEL_PERSPECTIVE, page.getPerspective().getId());
        assertEquals(List.of(), project.getExperimentsFolder().getExperiments());
    }

    private void importFolder(Path folder, boolean link, boolean createExperiment) throws CoreException {
        IWorkbenchWizard wizard = window.getWorkbench()
                .getImportWizardRegistry()
                .findWizard("org.eclipse.linuxtools.tmf.ui.trace.import.wizard")
                .createWizard();
        wizard.init(window.getWorkbench(), new StructuredSelection(project.getTracesFolder()));
        WizardDialog dialog = new WizardDialog(window.getShell(), wizard);
        dialog.setBlockOnOpen(false);
        dialog.open();
        Control form = dialog.getCurrentPage().getControl();
        Combo source = widgets(form, Combo.class).get(0);
        source.setText(folder.toString());
        source.notifyListeners(SWT.Selection, new Event());
        Tree tree = widgets(form, Tree.class).get(0);
        Event check = new Event();
        check.item = tree.getItem(0);
        check.detail = SWT.CHECK;
        tree.getItem(0).setChecked(true);
        tree.notifyListeners(SWT.Selection, check);
        button(form, "Create links in workspace").setSelection(link);
        button(form, "Create experiment").setSelection(createExperiment);
        assertTrue(wizard.performFinish());
        dialog.close();
    }

    private void openRecording(Path path) throws Exception {
        window.getService(IHandlerService.class).executeCommand("org.spanwake.ui.openRecording", null);
        Shell dialog = dialog("Open Recording").orElseThrow();
        widgets(dialog, Combo.class).get(0).setText(path.toString());
        button(dialog, "Open").notifyListeners(SWT.Selection, new Event());
    }

    /** Packs a folder with the system's tar, which chooses the compression by the name. */
    private static Path pack(Path folder, String name) throws IOException, InterruptedException {
        ProcessBuilder tar =
                new ProcessBuilder("tar", "-caf", name, folder.getFileName().toString());
        assertEquals(0, tar.directory(folder.getParent().toFile()).start().waitFor());
        return folder.resolveSibling(name);
    }

    private Path spanFile() throws IOException {
        Path folder = Files.createDirectory(mutex.resolveSibling("spans"));
        return Files.write(
                folder.resolve("mutex.jsonl"), SpanFilesTest.traces("mutex").values());
    }

    @Test
    void openTraceOnTheKernelTakesOneClickEvenWhenTraceCompassAsksToo() throws CoreException {
        page.setPerspective(
                window.getWorkbench().getPerspectiveRegistry().findPerspectiveWithId(RequestsPerspective.ID));
        InstanceScope.INSTANCE.getNode("org.eclipse.tracecompass.tmf.ui").put("SWITCH_TO_PERSPECTIVE", "prompt");
        // Trace Compass's question runs an event loop of its own, from which a timer has to answer.
        AtomicReference<String> covered = new AtomicReference<>();
        Display.getCurrent().timerExec(50, new Runnable() {
            @Override
            public void run() {
                if (dialog(OFFER).isEmpty()) {
                    Display.getCurrent().timerExec(50, this);
                } else {
                    covered.set(
                            dialog(OFFER).orElseThrow().getParent().getShell().getText());
                    answerOffer("Show Requests");
                }
            }
        });
        openTrace(mutex.resolve("kernel/metadata"));
        assertMutexIsExplained();
        assertEquals("Confirm Perspective Switch", covered.get());
        assertEquals(2, project.getTracesFolder().getTraces().size());
    }

    @Test
    void openTraceOnAUserSpaceTrace() throws CoreException {
        openTrace(mutex.resolve(USER_TRACE + "/metadata"));
        answerOffer("Show Requests");
        assertMutexIsExplained();
    }

    @Test
    void openTraceOnASpanFile() throws CoreException, IOException {
        openTrace(spanFile());
        answerOffer("Show Requests");
        findings(15);
    }

    @Test
    void openTraceOnASpanFileInASessionTakesItsTracesToo() throws CoreException, IOException {
        openTrace(Files.move(spanFile(), mutex.resolve("spans.jsonl")));
        answerOffer("Show Requests");
        assertMutexIsExplained();
        awaitInferredRow();
    }

    @Test
    void aFolderOnTheCommandLineTakesNoClickAndIsNotChanged() throws CoreException, IOException {
        List<Path> files = Folders.allFiles(mutex);
        openTrace(mutex);
        assertMutexIsExplained();
        assertEquals("mutex", trace.getName());
        assertEquals(2, project.getTracesFolder().getTraces().size());
        assertEquals(files, Folders.allFiles(mutex));
    }

    @Test
    void importOfTwoHostsMakesOneExperimentOfTheImportedTraces() throws CoreException, IOException {
        Path hosts = Recordings.copy(Recordings.own("two-hosts"));
        importFolder(hosts, true, false);
        List<TmfTraceElement> imported = project.getTracesFolder().getTraces();
        answerOffer("Show Requests");
        long roots = Files.readAllLines(hosts.resolve("truth.csv")).stream()
                .filter(row -> row.split(",")[2].matches("0*"))
                .count();
        findings((int) roots);
        assertEquals(imported.size(), trace.getChildren().size());
        assertEquals(imported, project.getTracesFolder().getTraces());
    }

    @Test
    void importOfCopies() throws CoreException {
        importFolder(mutex, false, false);
        answerOffer("Show Requests");
        assertMutexIsExplained();
    }

    @Test
    void importWithAnExperimentOpensThatOne() throws CoreException {
        importFolder(mutex, true, true);
        TmfExperimentElement theirs =
                project.getExperimentsFolder().getExperiments().get(0);
        answerOffer("Show Requests");
        assertMutexIsExplained();
        assertSame(trace, theirs.getTrace());
    }

    @Test
    void openRecordingOnAnArchive() throws Exception {
        Files.move(spanFile(), mutex.resolve("spans.jsonl"));
        openRecording(pack(mutex, "friday.tar.zst"));
        assertMutexIsExplained();
        assertEquals("friday", trace.getName());
        awaitInferredRow();
    }

    @Test
    void whatCannotBeReadIsNamedOnceAlsoWhenTheExperimentIsOpenedAgain() throws Exception {
        Files.createFile(Files.createDirectories(mutex.resolve("db/kernel")).resolve("metadata"));
        Files.copy(mutex.resolve("kernel/kernel_0"), mutex.resolve("db/kernel/kernel_0"));
        Files.writeString(mutex.resolve(USER_TRACE + "/ust_7"), "this is no stream of events".repeat(100));
        Files.createSymbolicLink(mutex.resolve("spans.json"), Path.of("gone.json"));
        Path archive = pack(mutex, "damaged.tar.gz");
        openRecording(archive);
        String first = findings(15);
        assertTrue(first.contains("skipped_inputs = 2:"), first);
        assertTrue(first.contains("ignored_files = 1:"), first);
        assertTrue(first.contains(archive + "/mutex/db/kernel: its metadata is empty"), first);

        TmfExperimentElement experiment =
                (TmfExperimentElement) TmfProjectRegistry.findElement(trace.getResource(), true);
        page.closeAllEditors(false);
        until("it closes", () -> timeline().updater().requests() == null);
        TmfOpenTraceHelper.openFromElement(experiment);
        assertEquals(first, findings(15));
    }

    @Test
    void openRecordingOnAFolderOfArchives() throws Exception {
        Path folder = Files.createDirectory(mutex.resolveSibling("downloads"));
        Files.copy(Recordings.ROOT.resolve("test-traces/mutex.tar.xz"), folder.resolve("web.tar.xz"));
        openRecording(folder);
        assertMutexIsExplained();
    }

    @Test
    void openRecordingOnAPartOfASession() throws Exception {
        openRecording(mutex.resolve("kernel"));
        assertMutexIsExplained();
    }

    @Test
    void openRecordingOnSpanFilesAlone() throws Exception {
        Path file = spanFile();
        for (Path path : List.of(file, file.getParent())) {
            openRecording(path);
            findings(15);
            awaitInferredRow();
            page.closeAllEditors(false);
            until("it closes", () -> timeline().updater().requests() == null);
        }
    }

    @Test
    void whoDeclinesIsNotAskedAgainAndIsToldWhereTheRequestsAre() throws CoreException {
        openTrace(mutex.resolve("kernel/metadata"));
        answerOffer("No");
        page.closeAllEditors(false);
        openTraceAndExpectNothingElse(mutex.resolve("kernel/metadata"));
        FindingsView view = view(FindingsView.ID);
        expect(true, () -> view.updater().message().contains("only a part of the recording " + mutex));
        page.hideView(view);
    }

    @Test
    void aKernelTraceAloneIsLeftAlone() throws CoreException, IOException {
        Path kernel = Recordings.copy(mutex.resolve("kernel"));
        importFolder(kernel.getParent(), true, true);
        assertNoQuestion();
        project.getExperimentsFolder().getExperiments().get(0).getResource().delete(true, null);
        openTraceAndExpectNothingElse(kernel.resolve("metadata"));
    }

    @Test
    void soIsASessionThatDeclaresSyncEventsAndHasNone() throws CoreException, IOException {
        for (Path file : Folders.allFiles(mutex.resolve(USER_TRACE))) {
            if (!file.endsWith("metadata")) {
                Files.delete(file);
            }
        }
        assertThrows(TmfTraceImportException.class, () -> TmfTraceType.selectTraceType(mutex.toString(), null));
        openTraceAndExpectNothingElse(mutex.resolve("kernel/metadata"));
    }
}
