package org.spanwake.ui.views;

import java.util.Objects;
import java.util.stream.Stream;
import org.eclipse.swt.SWT;
import org.eclipse.swt.widgets.Display;
import org.eclipse.swt.widgets.Event;
import org.eclipse.swt.widgets.Listener;
import org.eclipse.tracecompass.tmf.ui.views.timegraph.AbstractTimeGraphView;
import org.eclipse.tracecompass.tmf.ui.widgets.timegraph.TimeGraphViewer;
import org.eclipse.ui.IWorkbenchWindow;
import org.eclipse.ui.PlatformUI;

/**
 * Keeps a time graph's keys, such as W, A, S and D, from being taken out of what the user types elsewhere.
 *
 * <p>Trace Compass binds these keys in the whole window until the graph hears that it has lost the focus. It never
 * hears that if the focus moves while a menu is open, as it does for every menu item that shows another view.
 */
final class TimeGraphKeys {
    private static final Listener RELEASE = TimeGraphKeys::release;

    private TimeGraphKeys() {}

    /** From now on, unbinds a graph's keys whenever another control gains the focus. A second call changes nothing. */
    static void releaseWithFocus(Display display) {
        display.removeFilter(SWT.FocusIn, RELEASE);
        display.addFilter(SWT.FocusIn, RELEASE);
    }

    private static void release(Event focusIn) {
        for (IWorkbenchWindow window : PlatformUI.getWorkbench().getWorkbenchWindows()) {
            Stream.of(window.getPages())
                    .flatMap(page -> Stream.of(page.getViewReferences()))
                    .map(reference -> reference.getView(false) instanceof AbstractTimeGraphView view
                            ? view.getTimeGraphViewer()
                            : null)
                    .filter(Objects::nonNull)
                    .map(TimeGraphViewer::getTimeGraphControl)
                    .filter(graph -> graph != focusIn.widget && !graph.isDisposed())
                    .forEach(graph -> graph.notifyListeners(SWT.FocusOut, new Event()));
        }
    }
}
