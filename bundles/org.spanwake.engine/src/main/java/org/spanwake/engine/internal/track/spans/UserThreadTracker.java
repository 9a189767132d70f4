package org.spanwake.engine.internal.track.spans;

import com.carrotsearch.hppc.IntHashSet;
import com.carrotsearch.hppc.IntLongHashMap;
import com.carrotsearch.hppc.LongObjectHashMap;
import com.carrotsearch.hppc.cursors.IntCursor;
import java.util.HashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import org.spanwake.engine.internal.model.kernel.CarrierSlot;
import org.spanwake.engine.internal.model.kernel.KernelThread;
import org.spanwake.engine.internal.model.kernel.Transition;
import org.spanwake.engine.internal.model.kernel.UserThread;
import org.spanwake.engine.internal.model.kernel.UserThreadLog;
import org.spanwake.engine.internal.model.spans.SpanEvent;
import org.spanwake.engine.internal.source.UserThreadSink;
import org.spanwake.engine.internal.store.IntervalSet;
import org.spanwake.engine.internal.store.Timeline;

/** Follows the user-level threads of one kind of runtime from carrier to carrier, and logs what happens to them. */
final class UserThreadTracker implements UserThreadSink {
    private static final int NONE = -1;

    /** What a carrier runs before its first event, and after a loss. */
    private static final int NOT_KNOWN = -2;

    private record Slot(Object process, int number) {}

    private final UserThreads host;
    private final UserThreadLog log;
    private final String threadName;
    private final String slotName;
    private final IntervalSet losses = new IntervalSet();
    private final Timeline pauses = new Timeline(NONE, 0);
    private final Map<Object, LongObjectHashMap<UserThread>> byProcess = new HashMap<>();
    private final Map<Slot, Integer> slots = new HashMap<>();
    private final IntHashSet carriers = new IntHashSet();

    /** The threads that were made ready before they had left their carriers. */
    private final IntHashSet readyEarly = new IntHashSet();

    /** For each real thread, when it last wrote an event. */
    private final IntLongHashMap lastEvents = new IntLongHashMap();

    private long firstEvent = Long.MAX_VALUE;

    UserThreadTracker(UserThreads host, String threadName, String slotName) {
        this.host = host;
        this.log = host.log;
        this.threadName = threadName;
        this.slotName = slotName;
    }

    @Override
    public void mounted(SpanEvent event, long id, int slot) {
        KernelThread carrier = host.finder.find(event);
        UserThread thread = find(event, id, carrier);
        if (thread == null) {
            return;
        }
        // The next carrier may write its mount before the last one has written its unmount.
        leave(thread, event.time, Transition.YIELDED, NONE);
        if (carrier == null) {
            add(thread, event.time, Transition.LOST, NONE, NONE);
            return;
        }
        Timeline mounts = mountsOf(carrier);
        loseMounted(mounts, event.time, NONE);
        Slot key = slot == OWN_SLOT ? new Slot(carrier, OWN_SLOT) : new Slot(process(event, carrier), slot);
        int number = slots.computeIfAbsent(key, unused -> addSlot());
        long time = add(thread, event.time, Transition.MOUNTED, carrier.index(), number);
        mounts.put(time, thread.index, number);
        log.slots().get(number).mounts().put(time, thread.index, carrier.index());
        lastEvents.put(carrier.index(), time);
    }

    @Override
    public void changed(SpanEvent event, long id, Transition transition) {
        KernelThread writer = host.finder.find(event);
        UserThread thread = find(event, id, writer);
        if (thread == null) {
            return;
        } else if (transition.leavesCarrier()) {
            unmount(thread, event.time, transition, writer);
        } else if (transition == Transition.LOST || writer == null) {
            leave(thread, event.time, Transition.LOST, NOT_KNOWN);
            add(thread, event.time, Transition.LOST, NONE, NONE);
        } else if (thread.last() == Transition.MOUNTED) {
            readyEarly.add(thread.index);
        } else if (transition == Transition.TIMED_OUT && event.age > 0 && thread.last() == Transition.BLOCKED) {
            // From JDK 25 a timeout is itself a task that needs a carrier, so its event can be very late.
            long slept = thread.transitions.lastStart();
            add(thread, slept + Math.min(event.age, event.time - slept), transition, writer.index(), NONE);
        } else if (!thread.last().makesReady()) {
            ready(thread, event.time, transition, writer);
        }
        if (writer != null) {
            lastEvents.put(writer.index(), event.time);
        }
    }

    private void unmount(UserThread thread, long time, Transition transition, @Nullable KernelThread carrier) {
        Timeline transitions = thread.transitions;
        if (thread.last() == Transition.MOUNTED) {
            if (carrier == null || carrier.index() == transitions.first(transitions.last())) {
                boolean staysReady = readyEarly.contains(thread.index) && transition != Transition.ENDED;
                leave(thread, time, staysReady ? Transition.YIELDED : transition, NONE);
            }
        } else if (carrier != null && mountsOf(carrier).valueAt(time) == NOT_KNOWN) {
            mountsOf(carrier).put(time, NONE);
            add(thread, time, transition, carrier.index(), NONE);
            host.attaches.move(carrier.index(), thread.index, time);
        }
    }

    /** Takes a thread off its carrier and its slot, if it is mounted. The carrier then runs {@code next}. */
    private void leave(UserThread thread, long time, Transition transition, int next) {
        if (thread.last() != Transition.MOUNTED) {
            return;
        }
        int mount = thread.transitions.last();
        int carrier = thread.transitions.first(mount);
        Timeline slot = log.slots().get(thread.transitions.second(mount)).mounts();
        long left = add(thread, time, transition, carrier, NONE);
        log.mounts().get(carrier).put(left, next);
        if (slot.first(slot.last()) == thread.index) {
            slot.put(left, NONE);
        }
        readyEarly.remove(thread.index);
    }

    private void loseMounted(Timeline mounts, long time, int next) {
        int mounted = mounts.first(mounts.last());
        if (mounted >= 0) {
            leave(host.userThread(mounted), time, Transition.LOST, next);
        }
    }

    private void ready(UserThread thread, long time, Transition transition, KernelThread writer) {
        if (thread.transitions.size() == 1 && transition != Transition.STARTED && firstEvent < time) {
            add(thread, firstEvent, Transition.BLOCKED, NONE, NONE);
        }
        // A wake-up explains only the first thing that the writer then did.
        long after = Math.max(thread.transitions.lastStart(), lastEvents.getOrDefault(writer.index(), Long.MIN_VALUE));
        boolean passedOn = transition == Transition.TIMED_OUT || transition == Transition.RELEASED;
        int cause = passedOn ? writer.lastSleep(after, time) : log.actor(writer.index(), time);
        add(thread, time, transition, writer.index(), cause);
    }

    /** Logs a transition, and returns its time. That is later than the last one's, which it would otherwise replace. */
    private static long add(UserThread thread, long time, Transition transition, int writer, int value) {
        long distinct = Math.max(time, thread.transitions.lastStart() + 1);
        thread.transitions.put(distinct, transition.ordinal(), writer, value);
        return distinct;
    }

    @Override
    public void named(SpanEvent event, long id, String name) {
        UserThread thread = find(event, id, host.finder.find(event));
        if (thread != null) {
            thread.name = name;
        }
    }

    @Override
    public void marked(SpanEvent event, long id, boolean end) {
        UserThread thread = find(event, id, host.finder.find(event));
        if (thread != null) {
            host.mark(event.spanId, thread.index, end);
        }
    }

    @Override
    public void paused(SpanEvent event, long id, long from) {
        pauses.put(from, index(event, id));
        pauses.put(event.time, NONE);
    }

    @Override
    public int index(SpanEvent event, long id) {
        UserThread thread = find(event, id, host.finder.find(event));
        return thread == null ? NONE : thread.index;
    }

    @Override
    public void lost(long from, long to) {
        losses.add(from, to);
        for (IntCursor carrier : carriers) {
            Timeline mounts = log.mounts().get(carrier.value);
            loseMounted(mounts, from, NOT_KNOWN);
            mounts.put(from, NOT_KNOWN);
        }
    }

    /** Finds or adds a thread. It is null only while no real thread of its process is known to have handled it. */
    private @Nullable UserThread find(SpanEvent event, long id, @Nullable KernelThread writer) {
        firstEvent = Math.min(firstEvent, event.time);
        LongObjectHashMap<UserThread> threads =
                byProcess.computeIfAbsent(process(event, writer), unused -> new LongObjectHashMap<>());
        if (!threads.containsKey(id) && writer != null && id != 0) {
            UserThread thread = new UserThread(host.count(), id, threadName, writer, losses, pauses);
            threads.put(id, thread);
            log.threads().add(thread);
        }
        return threads.get(id);
    }

    /** Tells processes apart. Without a state dump, the kernel trace may not know which threads belong together. */
    private Object process(SpanEvent event, @Nullable KernelThread writer) {
        if (event.hostPid != SpanEvent.ABSENT || event.vpid != SpanEvent.ABSENT) {
            return event.hostPid != SpanEvent.ABSENT ? event.hostPid : event.pidNamespace << Integer.SIZE | event.vpid;
        }
        return writer == null ? this : writer.process();
    }

    private Timeline mountsOf(KernelThread carrier) {
        if (carriers.add(carrier.index())) {
            log.mounts().put(carrier.index(), new Timeline(NOT_KNOWN, 0));
        }
        return log.mounts().get(carrier.index());
    }

    private int addSlot() {
        log.slots().add(new CarrierSlot(slotName, new Timeline(NONE, 0)));
        return log.slots().size() - 1;
    }
}
