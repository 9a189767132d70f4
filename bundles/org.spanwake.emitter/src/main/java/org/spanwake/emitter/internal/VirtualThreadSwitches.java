package org.spanwake.emitter.internal;

import java.util.function.ObjLongConsumer;
import org.jspecify.annotations.Nullable;

/**
 * Emits {@code mount}, {@code unmount} and {@code ready} for virtual threads.
 *
 * <p>It runs inside their scheduler, so it must not throw, and must take no lock: the holder could be a virtual thread
 * that waits for this very carrier. That rules out printing a failure here.
 */
final class VirtualThreadSwitches implements ObjLongConsumer<Thread> {
    // The WHY of an unmount.
    private static final int BLOCKS = 0;
    private static final int YIELDS = 1;
    private static final int ENDS = 2;

    // The WHY of a ready.
    private static final int WOKEN = 0;
    private static final int STARTED = 1;
    private static final int TIMER = 2;
    private static final int POLLER = 3;
    private static final int MONITOR = 4;

    private volatile @Nullable Throwable failure;

    @Override
    public void accept(Thread thread, long told) {
        try {
            if (Sync.isOn()) {
                int event = (int) (told % VirtualThreadHooks.EVENTS);
                int kind = event == VirtualThreadHooks.MOUNTS
                        ? Ring.MOUNT
                        : event <= VirtualThreadHooks.ENDS ? Ring.UNMOUNT : Ring.READY;
                Sync.userThread(kind, why(event), thread.getId(), told / VirtualThreadHooks.EVENTS);
            }
        } catch (Throwable e) {
            failure = e;
        }
    }

    /** Tells the user if an event was not emitted. Call it from the application's code. */
    void reportFailure() {
        Throwable failed = failure;
        if (failed != null) {
            Notice.failed(failed);
        }
    }

    private static int why(int event) {
        switch (event) {
            case VirtualThreadHooks.YIELDS:
                return YIELDS;
            case VirtualThreadHooks.ENDS:
                return ENDS;
            case VirtualThreadHooks.UNPARKED:
                return whyUnparkedBy(Thread.currentThread().getName());
            case VirtualThreadHooks.TIMED_OUT:
                return TIMER;
            case VirtualThreadHooks.STARTED:
                return STARTED;
            case VirtualThreadHooks.UNBLOCKED:
                return MONITOR;
            default:
                return BLOCKS;
        }
    }

    /**
     * The pollers, JDK 21's timer and that of CompletableFuture unpark as any other thread does, so only their names
     * tell them apart.
     */
    private static int whyUnparkedBy(String waker) {
        if (waker.equals("VirtualThread-unparker") || waker.endsWith("-delayScheduler")) {
            return TIMER;
        }
        return waker.startsWith("SubPoller-")
                        || waker.equals("MasterPoller")
                        || waker.equals("Read-Poller")
                        || waker.equals("Write-Poller")
                ? POLLER
                : WOKEN;
    }
}
