package org.spanwake.ui.tests;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.io.IOException;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.eclipse.swt.SWT;
import org.eclipse.swt.graphics.GC;
import org.eclipse.swt.graphics.Image;
import org.eclipse.swt.graphics.ImageData;
import org.eclipse.swt.widgets.Event;
import org.eclipse.swt.widgets.TreeColumn;
import org.eclipse.tracecompass.tmf.ui.widgets.timegraph.TimeGraphViewer;
import org.eclipse.tracecompass.tmf.ui.widgets.timegraph.model.TimeGraphEntry;
import org.eclipse.tracecompass.tmf.ui.widgets.timegraph.widgets.TimeGraphControl;
import org.junit.jupiter.api.Test;
import org.spanwake.ui.views.CriticalPathView;
import org.spanwake.ui.views.FindingsView;
import org.spanwake.ui.views.PathView;
import org.spanwake.ui.views.RequestSelection;

/** Checks what the user can see of the names and columns to the left of the time graphs. */
class NameAreaTest extends Bench {
    private static boolean hasRoomForAllText(PathView view) {
        TreeColumn[] columns = view.getTimeGraphViewer().getTree().getColumns();
        GC gc = new GC(view.getTimeGraphViewer().getTimeGraphControl());
        boolean fits = IntStream.range(0, columns.length)
                .allMatch(column -> view.rows().stream()
                        .allMatch(row -> gc.textExtent(view.label(row, column)).x < columns[column].getWidth()));
        gc.dispose();
        return fits
                && Stream.of(columns).mapToInt(TreeColumn::getWidth).sum()
                        <= view.getTimeGraphViewer().getNameSpace();
    }

    @Test
    void theColumnsFitEvenAfterAnAlignmentWithANarrowViewUntilTheUserDragsThem() throws IOException {
        open("two-hosts");
        CriticalPathView threads = view(CriticalPathView.ID);
        expect(true, () -> hasRoomForAllText(timeline()) && hasRoomForAllText(threads));

        // Trace Compass does this after a restart, when a restored view was first laid out in a small window.
        int width = timeline().getAvailableWidth(100);
        Stream.of(timeline(), threads).forEach(view -> view.performAlign(100, width));
        expect(true, () -> hasRoomForAllText(timeline()) && hasRoomForAllText(threads));
        TimeGraphViewer viewer = timeline().getTimeGraphViewer();
        expect(viewer.getNameSpace(), threads.getTimeGraphViewer()::getNameSpace);

        TimeGraphControl control = viewer.getTimeGraphControl();
        mouse(control, SWT.MouseDown, viewer.getNameSpace(), 5);
        mouse(control, SWT.MouseMove, 320, 5);
        mouse(control, SWT.MouseUp, 320, 5);
        expect(320, threads.getTimeGraphViewer()::getNameSpace);
        settle();
        assertEquals(320, viewer.getNameSpace());
        assertEquals(
                320,
                Stream.of(viewer.getTree().getColumns())
                        .mapToInt(TreeColumn::getWidth)
                        .sum());
        page.resetPerspective();
    }

    @Test
    void theSlowestRequestOpensWideWithItsChildrenInSightAndMarked() throws IOException {
        open("cassandra");
        int slowest = RequestSelection.of(requests).span();
        TimeGraphControl control = timeline().getTimeGraphViewer().getTimeGraphControl();
        int pixels = control.getXForTime(requests.spans().end(slowest))
                - control.getXForTime(requests.spans().start(slowest));
        assertTrue(pixels > timeline().getTimeGraphViewer().getTimeSpace() / 2, pixels + " pixels");
        expectInSight(slowest);

        // A selection from another view can be far down a long list.
        showAll();
        int last = requests.tree()
                .requests()
                .filter(root -> requests.tree().children(root).count() > 0)
                .max()
                .orElseThrow();
        RequestSelection.select(requests, last);
        expectInSight(last);

        // Without the focus, Trace Compass would draw the name in the theme's darkest shade on its background.
        page.activate(view(FindingsView.ID));
        Image image = new Image(control.getDisplay(), control.getSize().x, control.getSize().y);
        GC gc = new GC(image);
        Event paint = new Event();
        paint.gc = gc;
        paint.setBounds(control.getClientArea());
        control.notifyListeners(SWT.Paint, paint);
        gc.dispose();
        ImageData picture = image.getImageData();
        image.dispose();
        int behindName = picture.getPixel(
                timeline().getTimeGraphViewer().getNameSpace() - 5, yOf(control, row(timeline(), last)));
        assertEquals(
                control.getDisplay().getSystemColor(SWT.COLOR_LIST_SELECTION).getRGB(),
                picture.palette.getRGB(behindName));
    }

    private void expectInSight(int span) {
        settle();
        TimeGraphControl control = timeline().getTimeGraphViewer().getTimeGraphControl();
        TimeGraphEntry row = row(timeline(), span);
        assertFalse(row.getChildren().isEmpty());
        expect(
                true,
                () -> Stream.concat(Stream.of(row), row.getChildren().stream())
                        .allMatch(each -> yOf(control, each) >= 0));
    }
}
