package org.spanwake.ui.views;

import java.util.Collections;
import java.util.Deque;
import java.util.List;
import java.util.Map;
import java.util.WeakHashMap;
import java.util.concurrent.ConcurrentLinkedDeque;
import org.eclipse.core.commands.AbstractHandler;
import org.eclipse.core.commands.ExecutionEvent;
import org.eclipse.jface.action.IAction;
import org.eclipse.tracecompass.tmf.core.timestamp.TmfTimeRange;
import org.eclipse.tracecompass.tmf.core.trace.ITmfTrace;
import org.eclipse.tracecompass.tmf.core.trace.TmfTraceContext;
import org.eclipse.tracecompass.tmf.core.trace.TmfTraceManager;
import org.eclipse.ui.ISharedImages;
import org.eclipse.ui.IWorkbenchCommandConstants;
import org.eclipse.ui.PlatformUI;
import org.jspecify.annotations.Nullable;
import org.spanwake.core.Requests;

/** Remembers where the user was before each jump in one recording, for Back and Forward. */
public final class JumpHistory {
    private static final int MOST_PLACES = 100;
    private static final Map<Requests, JumpHistory> ALL = Collections.synchronizedMap(new WeakHashMap<>());

    /** All that a jump changes. The search is not part of it, since that is what the user typed. */
    private record Place(
            int span, long time, int @Nullable [] picked, String reason, TmfTimeRange window, TmfTimeRange cursor) {
        static Place now(ITmfTrace trace, Requests requests) {
            RequestSelection selection = RequestSelection.of(requests);
            TmfTraceContext context = TmfTraceManager.getInstance().getTraceContext(trace);
            return new Place(
                    selection.span(),
                    selection.time(),
                    selection.picked(),
                    selection.reason(),
                    context.getWindowRange(),
                    context.getSelectionRange());
        }

        void restore(ITmfTrace trace, Requests requests) {
            RequestSelection.restore(requests, span, time, picked, reason);
            long from = window.getStartTime().toNanos();
            long to = window.getEndTime().toNanos();
            Navigation.zoom(trace, from, to);
            // The time graphs would scroll to a cursor that is out of sight.
            if (window.contains(cursor)) {
                Navigation.moveCursor(
                        trace,
                        cursor.getStartTime().toNanos(),
                        cursor.getEndTime().toNanos());
            }
        }
    }

    /** Runs the workbench's Back and Forward commands, Alt+Left and Alt+Right, while one of our views is active. */
    public static final class Handler extends AbstractHandler {
        @Override
        public @Nullable Object execute(ExecutionEvent event) {
            go(event.getCommand().getId().equals(IWorkbenchCommandConstants.NAVIGATE_BACKWARD_HISTORY));
            return null;
        }
    }

    private final Deque<Place> back = new ConcurrentLinkedDeque<>();
    private final Deque<Place> forward = new ConcurrentLinkedDeque<>();

    private JumpHistory() {}

    static JumpHistory of(Requests requests) {
        return ALL.computeIfAbsent(requests, unused -> new JumpHistory());
    }

    /** Called just before a jump. */
    void remember(ITmfTrace trace, Requests requests) {
        Place here = Place.now(trace, requests);
        if (!here.equals(back.peek())) {
            back.push(here);
        }
        if (back.size() > MOST_PLACES) {
            back.pollLast();
        }
        forward.clear();
    }

    /** Goes one place back or forward in the active recording, if there is one. */
    private static void go(boolean backwards) {
        ITmfTrace trace = TmfTraceManager.getInstance().getActiveTrace();
        Requests requests = Navigation.resultOf(trace);
        if (trace == null || requests == null) {
            return;
        }
        JumpHistory history = of(requests);
        Place here = Place.now(trace, requests);
        Deque<Place> places = backwards ? history.back : history.forward;
        // A jump may have led to where the user already was.
        if (places.size() > 1 && here.equals(places.peek())) {
            places.pop();
        }
        Place place = places.poll();
        if (place != null) {
            (backwards ? history.forward : history.back).push(here);
            place.restore(trace, requests);
        }
    }

    /** Makes the buttons for Back and Forward. */
    static List<IAction> actions() {
        IAction back = Widgets.action("Back", false, () -> go(true));
        IAction forward = Widgets.action("Forward", false, () -> go(false));
        ISharedImages images = PlatformUI.getWorkbench().getSharedImages();
        back.setImageDescriptor(images.getImageDescriptor(ISharedImages.IMG_TOOL_BACK));
        forward.setImageDescriptor(images.getImageDescriptor(ISharedImages.IMG_TOOL_FORWARD));
        back.setToolTipText("Back to before the last jump (Alt+Left)");
        forward.setToolTipText("Forward (Alt+Right)");
        return List.of(back, forward);
    }

    /** Enables those of the {@link #actions} that have a place to go to. */
    static void enable(List<IAction> actions, @Nullable Requests requests) {
        actions.get(0).setEnabled(requests != null && !of(requests).back.isEmpty());
        actions.get(1).setEnabled(requests != null && !of(requests).forward.isEmpty());
    }
}
