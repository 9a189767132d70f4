package org.spanwake.ui.tests;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import org.eclipse.core.runtime.CoreException;
import org.eclipse.jface.viewers.StructuredSelection;
import org.eclipse.jface.wizard.WizardDialog;
import org.eclipse.swt.widgets.Text;
import org.eclipse.tracecompass.tmf.core.trace.TmfTraceManager;
import org.eclipse.ui.IWorkbenchWizard;
import org.junit.jupiter.api.Test;
import org.spanwake.core.Requests;
import org.spanwake.core.tests.Recordings;
import org.spanwake.engine.internal.model.spans.Spans;
import org.spanwake.ui.RecordingOpener;
import org.spanwake.ui.views.CriticalPathView;
import org.spanwake.ui.views.RequestSelection;

class SpanFilesTest extends Bench {
    private static final String SECRET = "Bearer sesame";

    /** By trace id: the spans of the workload's own notes as Jaeger would serve them, under an untraced gateway. */
    static Map<String, String> traces(String name) throws IOException {
        Map<String, String> traces = new LinkedHashMap<>();
        String form =
                "{\"traceID\":\"%s\",\"spanID\":\"%s\",\"parentSpanID\":\"%s\",\"process\":{\"serviceName\":\"%s\"},"
                        + "\"operationName\":\"%s\",\"startTime\":%d,\"duration\":%d}";
        for (String line : Files.readAllLines(Recordings.own(name).resolve("truth.csv")).stream()
                .skip(1)
                .toList()) {
            String[] cells = line.split(",");
            long start = Long.parseLong(cells[5]) / 1000;
            long duration = Long.parseLong(cells[6]) / 1000;
            boolean root = cells[2].matches("0*");
            String span =
                    String.format(form, cells[0], cells[1], root ? "1" : cells[2], cells[3], cells[4], start, duration);
            if (root) {
                span += ","
                        + String.format(form, cells[0], "1", "0", "gateway", "route", start - 9000, duration + 18_000);
            }
            traces.merge(cells[0], span, (a, b) -> a + "," + b);
        }
        traces.replaceAll((id, spans) -> "{\"data\":[{\"spans\":[" + spans + "]}]}");
        return traces;
    }

    private static Set<String> services(Requests requests) {
        return requests.tree().inOrder().mapToObj(requests.spans()::service).collect(Collectors.toSet());
    }

    private Requests awaitAnalysis(Set<String> services) {
        until("the analysis has the spans", () -> {
            Requests shown = timeline() == null ? null : timeline().updater().requests();
            return shown != null
                    && services(shown).equals(services)
                    && RequestSelection.of(shown).span() != Spans.NONE;
        });
        settle();
        return timeline().updater().requests();
    }

    @Test
    void aSpanFileIsOpenedWithItsRecording() throws IOException {
        Path file = Files.createTempDirectory(Path.of("target"), "spans").resolve("spans.jsonl");
        Files.write(file, traces("shop").values());
        RecordingOpener.open(window, List.of(Recordings.own("shop"), file));
        Requests joined = awaitAnalysis(Set.of("gateway", "shop"));
        assertEquals("gateway route", joined.label(RequestSelection.of(joined).span()));
        CriticalPathView path = view(CriticalPathView.ID);
        settle();
        until(
                "the path has a thread's row",
                () -> names(path).stream().anyMatch(name -> name.matches(".+ \\(\\d+\\) on lab")));
        RecordingOpener.open(window, List.of(Recordings.own("shop")));
        awaitAnalysis(Set.of("java"));
        forgiveOthersErrors();
    }

    @Test
    void theDialogFetchesSpansAndAnalysesAgain() throws CoreException, IOException {
        open("rpc");
        assertEquals(Set.of("lab"), services(requests));
        Map<String, String> traces = traces("rpc");
        IWorkbenchWizard wizard = window.getWorkbench()
                .getImportWizardRegistry()
                .findWizard("org.spanwake.ui.jaeger")
                .createWizard();
        wizard.init(window.getWorkbench(), StructuredSelection.EMPTY);
        WizardDialog dialog = new WizardDialog(window.getShell(), wizard);
        dialog.setBlockOnOpen(false);
        dialog.open();
        List<Text> fields = widgets(dialog.getCurrentPage().getControl(), Text.class);
        assertEquals("", fields.get(0).getText());
        assertFalse(wizard.canFinish());
        try (ServerSocket server = new ServerSocket(0, 50, InetAddress.getLoopbackAddress())) {
            new Thread(() -> serve(server, traces)).start();
            fields.get(0).setText("http://127.0.0.1:" + server.getLocalPort());
            assertFalse(wizard.performFinish());
            assertTrue(
                    dialog.getCurrentPage().getErrorMessage().contains("answered 401"),
                    dialog.getCurrentPage().getErrorMessage());
            fields.get(1).setText("Authorization: " + SECRET);
            assertTrue(wizard.performFinish(), dialog.getCurrentPage().getErrorMessage());
        }
        dialog.close();
        Requests joined = awaitAnalysis(Set.of("gateway", "frontend", "backend"));
        assertEquals(requests.spans().size(), joined.analysis().join().joined);
        // The other tests open the same experiment.
        Files.delete(Path.of(TmfTraceManager.getSupplementaryFileDir(trace), "spanwake-jaeger.jsonl"));
        forgiveOthersErrors();
    }

    /** Until the socket is closed. A bundle cannot see the JDK's HTTP server. */
    private static void serve(ServerSocket server, Map<String, String> traces) {
        while (!server.isClosed()) {
            try (Socket client = server.accept()) {
                List<String> head = new BufferedReader(
                                new InputStreamReader(client.getInputStream(), StandardCharsets.UTF_8))
                        .lines()
                        .takeWhile(line -> !line.isEmpty())
                        .toList();
                boolean allowed = head.contains("Authorization: " + SECRET);
                String body = allowed ? traces.get(head.get(0).split("[/?]")[3]) : "";
                String reply = "HTTP/1.1 " + (allowed ? "200 OK" : "401 Unauthorized")
                        + "\r\nConnection: close\r\nContent-Length: " + body.length() + "\r\n\r\n" + body;
                client.getOutputStream().write(reply.getBytes(StandardCharsets.UTF_8));
            } catch (IOException e) {
                return;
            }
        }
    }
}
