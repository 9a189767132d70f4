package org.spanwake.engine.internal.infer.waits;

import java.util.HashMap;
import java.util.IdentityHashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import org.spanwake.engine.internal.graph.Lane;
import org.spanwake.engine.internal.graph.Link;
import org.spanwake.engine.internal.graph.PauseKind;
import org.spanwake.engine.internal.graph.Resource;
import org.spanwake.engine.internal.graph.Wait;
import org.spanwake.engine.internal.infer.Thresholds;
import org.spanwake.engine.internal.model.kernel.KernelProcess;
import org.spanwake.engine.internal.model.kernel.KernelThread;

/**
 * Resolves the waits in which a JVM holds its own threads: at a safepoint, or until a concurrent collector has caught
 * up with them. They are known by the name of the thread that ends them.
 */
final class JvmPauseResolver implements WaitResolver {
    private final HostThreads threads;

    /**
     * The futexes on which Shenandoah paces threads that allocate, each with the collector's control thread. Most such
     * waits time out, so they are known by their address, which the JVM's periodic thread wakes now and then.
     */
    private final Map<Futex, Lane> pacers = new IdentityHashMap<>();

    JvmPauseResolver(HostThreads threads) {
        this.threads = threads;
        Map<KernelProcess, Lane> controlThreads = new HashMap<>();
        for (KernelThread thread : threads.kernel.threads()) {
            if (thread.name().equals(Thresholds.SHENANDOAH_THREAD)) {
                controlThreads.put(thread.process(), threads.lane(thread.index()));
            }
        }
        for (Futex futex : threads.futexes.all()) {
            if (!futex.isLock() && futex.wakes().length > 0) {
                KernelThread waker = threads.futexes.thread(futex.wakes()[0]);
                Lane control = controlThreads.get(waker.process());
                if (control != null && waker.name().equals(Thresholds.PERIODIC_THREAD)) {
                    pacers.put(futex, control);
                }
            }
        }
    }

    @Override
    public boolean link(Sleep sleep) {
        Lane waker = sleep.waker();
        if (waker != null && waker.thread().name().equals(Thresholds.VM_THREAD)) {
            addLink(sleep, waker, PauseKind.SAFEPOINT);
            return true;
        }
        // The collector's threads also wake each other, to share out its work.
        Lane collector = threads.pausesOthers(sleep.lane()) ? null : collector(sleep);
        if (collector != null) {
            addLink(sleep, collector, PauseKind.STALL);
        }
        return collector != null;
    }

    /** The thread of a concurrent collector that a sleep waited for, or null. */
    private @Nullable Lane collector(Sleep sleep) {
        Lane waker = sleep.waker();
        if (waker != null && threads.pausesOthers(waker)) {
            return waker;
        }
        return sleep.futexWait() < 0 ? null : pacers.get(threads.futexes.of(sleep.futexWait()));
    }

    private static void addLink(Sleep sleep, Lane target, PauseKind kind) {
        Resource pause = new Resource(Resource.Kind.PAUSE, target.thread().processName());
        sleep.linkTo(target, new Link(Wait.PAUSE, sleep.resource(), false, pause, kind.description()));
    }
}
