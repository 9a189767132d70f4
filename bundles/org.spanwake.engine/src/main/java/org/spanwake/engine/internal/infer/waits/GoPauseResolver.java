package org.spanwake.engine.internal.infer.waits;

import org.spanwake.engine.internal.graph.Lane;
import org.spanwake.engine.internal.graph.Link;
import org.spanwake.engine.internal.graph.PauseKind;
import org.spanwake.engine.internal.graph.Resource;
import org.spanwake.engine.internal.graph.Wait;
import org.spanwake.engine.internal.model.kernel.UserThread;

/** Resolves the waits in which Go's runtime holds a goroutine. They are known by the thread that ends them. */
final class GoPauseResolver {
    private GoPauseResolver() {}

    static boolean link(Sleep sleep) {
        Lane waker = sleep.waker();
        // An assist and the collector's workers also wake each other, to share out their work.
        if (waker == null
                || !waker.thread().isUserLevel()
                || !sleep.threads().pausesOthers(waker)
                || sleep.threads().pausesOthers(sleep.lane())) {
            return false;
        }
        boolean stopped = waker.thread().name().equals(UserThread.WORLD_STOPPER);
        PauseKind kind = stopped ? PauseKind.GO_STOP : PauseKind.GO_ASSIST;
        Resource pause = new Resource(Resource.Kind.PAUSE, waker.thread().processName());
        sleep.linkTo(waker, new Link(Wait.PAUSE, "", false, pause, kind.description()));
        return true;
    }
}
