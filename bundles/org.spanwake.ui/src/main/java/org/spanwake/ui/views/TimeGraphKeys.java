package org.spanwake.ui.views;

import org.eclipse.swt.SWT;
import org.eclipse.swt.widgets.Control;
import org.eclipse.swt.widgets.Event;
import org.eclipse.tracecompass.tmf.ui.views.timegraph.AbstractTimeGraphView;
import org.eclipse.ui.IPartListener2;
import org.eclipse.ui.IWorkbenchPage;
import org.eclipse.ui.IWorkbenchPartReference;

/**
 * Keeps a time graph's keys, such as W, A, S and D, from being taken out of what the user types elsewhere.
 *
 * <p>Trace Compass binds these keys in the whole window when a time graph view is activated, and unbinds them when its
 * control loses the focus. If the control never got the focus, as when a menu was open, they stay bound.
 */
final class TimeGraphKeys implements IPartListener2 {
    private static final TimeGraphKeys LISTENER = new TimeGraphKeys();

    private TimeGraphKeys() {}

    /** Unbinds the keys whenever a time graph view of a page is deactivated. A second call changes nothing. */
    static void releaseOnDeactivation(IWorkbenchPage page) {
        page.addPartListener(LISTENER);
    }

    @Override
    public void partDeactivated(IWorkbenchPartReference part) {
        if (part.getPart(false) instanceof AbstractTimeGraphView view && view.getTimeGraphViewer() != null) {
            Control control = view.getTimeGraphViewer().getTimeGraphControl();
            if (!control.isDisposed() && !control.isFocusControl()) {
                control.notifyListeners(SWT.FocusOut, new Event());
            }
        }
    }
}
