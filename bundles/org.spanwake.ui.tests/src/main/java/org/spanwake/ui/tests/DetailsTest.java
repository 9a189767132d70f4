package org.spanwake.ui.tests;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertNull;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.eclipse.e4.ui.model.application.ui.advanced.MPlaceholder;
import org.eclipse.e4.ui.model.application.ui.basic.MWindow;
import org.eclipse.e4.ui.workbench.modeling.EModelService;
import org.eclipse.swt.SWT;
import org.eclipse.swt.custom.StyledText;
import org.eclipse.swt.dnd.Clipboard;
import org.eclipse.swt.dnd.TextTransfer;
import org.eclipse.swt.graphics.Point;
import org.eclipse.swt.widgets.Event;
import org.eclipse.swt.widgets.Menu;
import org.junit.jupiter.api.Test;
import org.spanwake.core.tests.Recordings;
import org.spanwake.engine.internal.graph.State;
import org.spanwake.engine.internal.model.spans.Spans;
import org.spanwake.engine.internal.path.Cause;
import org.spanwake.engine.internal.path.PathSegments;
import org.spanwake.engine.internal.path.Segment;
import org.spanwake.ui.RecordingOpener;
import org.spanwake.ui.views.DetailsView;
import org.spanwake.ui.views.FindingsView;
import org.spanwake.ui.views.PathSummaryView;
import org.spanwake.ui.views.RequestSelection;

class DetailsTest extends Bench {
    private StyledText details() {
        StyledText text = this.<DetailsView>view(DetailsView.ID).text();
        settle();
        return text;
    }

    private void assertSays(String... patterns) {
        String text = details().getText();
        Stream.of(patterns)
                .forEach(pattern ->
                        assertTrue(Pattern.compile(pattern).matcher(text).find(), pattern + " in\n" + text));
    }

    // By the workload's own notes, the first B took 72 ms, and waited 51 ms for C (97786311) and then A (62fb8e72).
    @Test
    void explainsARequestAndLinksToThoseAheadOfIt() throws IOException {
        open("mutex");
        RequestSelection.select(requests, span(2));
        assertSays(
                "^lab B took 7[012]\\.\\d ms",
                "Main cause: . Lock, (49|50|51)\\.\\d ms",
                "For [\\d.]+ ms \\(\\d+%\\) it waited for a lock, behind C 97786311",
                "It waited behind 2 requests\nlab C 97786311 for .*\nlab A 62fb8e72 for",
                "Trace id: dd904e245c39ffa20dac263c6cb024dd\nSpan id: 7183050a9b53d3d4");
        StyledText text = details();
        Point link = text.getLocationAtOffset(text.getText().indexOf("62fb8e72") + 2);
        mouse(text, SWT.MouseUp, link.x, link.y + 3);
        assertEquals(span(1), RequestSelection.of(requests).span());
        assertSays("^lab A took");
    }

    @Test
    void describesTheSelectedSegmentAndCopiesItsText() throws IOException {
        open("mutex");
        RequestSelection.select(requests, span(2), requests.spans().start(span(2)) + 40_000_000);
        assertSays(
                "Segment of 2[01]\\.\\d ms, from \\+(29|30)\\.\\d ms\n",
                "Cause: . Lock, behind lab A 62fb8e72",
                "Thread: worker-A .*\nHost: lab\nResource: futex 0x\\p{XDigit}+\n");
        StyledText text = details();
        Menu menu = text.getMenu();
        menu.notifyListeners(SWT.Show, new Event());
        menu.getItem(0).notifyListeners(SWT.Selection, new Event());
        menu.notifyListeners(SWT.Hide, new Event());
        Clipboard clipboard = new Clipboard(text.getDisplay());
        assertEquals(text.getText(), clipboard.getContents(TextTransfer.getInstance()));
        clipboard.dispose();
    }

    /** This also shows that the bundle can use the JDK's parser of JFR files. */
    @Test
    void showsTheStacksOfAWaiterAndOfItsHolder() throws IOException {
        open("code-monitor");
        PathSegments paths = new PathSegments(requests.graph());
        Map.Entry<Integer, Segment> longest = requests.tree()
                .requests()
                .boxed()
                .flatMap(root -> paths.of(root).stream().map(segment -> Map.entry(root, segment)))
                .filter(entry -> entry.getValue().cause() == Cause.LOCK
                        && entry.getValue().behind() != Spans.NONE
                        && entry.getValue().state() == State.TIMER)
                .max(Comparator.comparingLong(entry -> entry.getValue().duration()))
                .orElseThrow();
        RequestSelection.select(
                requests,
                longest.getKey(),
                longest.getValue().start() + longest.getValue().duration() / 2);
        assertSays(
                "In: Store.rates \\(line \\d+\\)\nThe holder is in: Store.holdAcrossCall .*\nLock class:"
                        + " java.lang.Object",
                "Stack of this request at .*\n +Store.rates:\\d+\n",
                "Stack of the holder at .*\n(.+\n)* +Store.holdAcrossCall:\\d+\n +Store.rates:\\d+\n");
    }

    @Test
    void showsTagsAndLogsAsPlainText() throws IOException {
        Path file = Files.writeString(
                Files.createTempDirectory(Path.of("target"), "spans").resolve("tags.json"), """
                {"data":[{"spans":[{"traceID":"dd904e245c39ffa20dac263c6cb024dd","spanID":"7183050a9b53d3d4",
                "operationName":"B","process":{"serviceName":"tagged"},"startTime":1798198059263627,"duration":71716,
                "tags":[{"key":"http.url","value":"/b?x=<a>1</a>&y=2"}],
                "logs":[{"timestamp":1798198059273627,"fields":[{"key":"event","value":"cache miss"}]}]}]}]}""");
        RecordingOpener.open(window, List.of(Recordings.own("mutex"), file));
        until(
                "the request is explained",
                () -> page.findView(DetailsView.ID) != null
                        && details().getText().startsWith("tagged B took"));
        assertSays(Pattern.quote("Tags\nhttp.url = /b?x=<a>1</a>&y=2\n"), "Logs\n\\+[\\d.]+ ms  cache miss\n");
        forgiveOthersErrors();
    }

    @Test
    void joinsALayoutThatWasSavedWithoutIt() throws IOException {
        open("mutex");
        page.hideView(this.<DetailsView>view(DetailsView.ID));
        reopenFindings();
        assertNull(page.findViewReference(DetailsView.ID), "a view that the user closed stays closed");

        window.getService(EModelService.class)
                .findElements(window.getService(MWindow.class), DetailsView.ID, MPlaceholder.class)
                .forEach(placeholder -> placeholder.getParent().getChildren().remove(placeholder));
        reopenFindings();
        DetailsView details = (DetailsView) page.findView(DetailsView.ID);
        assertTrue(page.isPartVisible(details));
        assertTrue(details.text().getText().startsWith("lab B took"));
        assertTrue(List.of(page.getViewStack(details)).contains(view(PathSummaryView.ID)));
    }

    /** Creates one of the views anew, as a start of the workbench does. */
    private void reopenFindings() {
        page.hideView(this.<FindingsView>view(FindingsView.ID));
        view(FindingsView.ID);
        settle();
    }
}
