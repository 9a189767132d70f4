package org.spanwake.emitter.jfr;

import java.util.concurrent.locks.LockSupport;
import java.util.function.ObjLongConsumer;
import jdk.jfr.Category;
import jdk.jfr.Description;
import jdk.jfr.Enabled;
import jdk.jfr.Event;
import jdk.jfr.Name;
import org.jspecify.annotations.Nullable;
import org.spanwake.emitter.internal.VirtualThreadHooks;

/** What {@code jdk.ThreadPark} is for a platform thread. JFR has no event for a park that unmounts. */
@Name(ParkEvent.NAME)
@Category("Spanwake")
@Description("A virtual thread was parked")
@Enabled(false)
final class ParkEvent extends Event {
    static final String NAME = "spanwake.VirtualThreadPark";

    @Nullable
    Class<?> parkedClass;

    @Description("The identity hash of the object parked on")
    long address;

    /** Runs on the virtual thread, around each of its parks. */
    static final class Listener implements ObjLongConsumer<Thread> {
        private final ThreadLocal<@Nullable ParkEvent> current = new ThreadLocal<>();

        @Override
        public void accept(Thread thread, long moment) {
            try {
                if (moment == VirtualThreadHooks.PARK_BEGINS) {
                    ParkEvent event = new ParkEvent();
                    current.set(event);
                    event.begin();
                    return;
                }
                ParkEvent event = current.get();
                if (event == null) {
                    return;
                }
                current.set(null);
                event.end();
                if (event.shouldCommit()) {
                    Object blocker = LockSupport.getBlocker(thread);
                    event.parkedClass = blocker == null ? null : blocker.getClass();
                    event.address = System.identityHashCode(blocker);
                    event.commit();
                }
            } catch (VirtualMachineError outOfStackOrMemory) {
                // A lock's code does not expect a park to throw. The wait then has no stack.
                return;
            }
        }
    }
}
