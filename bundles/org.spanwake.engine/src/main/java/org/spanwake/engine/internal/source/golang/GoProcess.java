package org.spanwake.engine.internal.source.golang;

import com.carrotsearch.hppc.LongObjectHashMap;
import com.carrotsearch.hppc.LongStack;
import com.carrotsearch.hppc.cursors.ObjectCursor;
import java.util.HexFormat;
import java.util.List;
import java.util.function.LongUnaryOperator;
import org.spanwake.engine.internal.model.kernel.KernelProcess;
import org.spanwake.engine.internal.model.kernel.KernelThread;
import org.spanwake.engine.internal.model.kernel.Transition;
import org.spanwake.engine.internal.model.kernel.UserThread;
import org.spanwake.engine.internal.model.spans.SpanEvent;
import org.spanwake.engine.internal.model.stacks.Awaited;
import org.spanwake.engine.internal.model.stacks.StackLog;
import org.spanwake.engine.internal.model.stacks.StackTable;
import org.spanwake.engine.internal.source.UserThreadSink;

/**
 * Hands one process's goroutines to the trackers as user-level threads, and their waits to the stack model.
 *
 * <p>The runtime makes a goroutine assist the collector, or stop the world, in the middle of its own work. Such an
 * interlude is given a thread of its own, which the goroutine wakes and waits for. So it is a wait like any other.
 */
final class GoProcess implements GoroutineListener {
    /** Added to a goroutine's id, these give the ids of its interludes. */
    private static final long ASSIST = 1L << 62;

    private static final long STOPPER = 1L << 61;

    /** The runtime records so many frames at most. A stack that has them all may lack the outermost. */
    private static final int MOST_FRAMES = 128;

    /** A system call is given its stack if it takes this long. Most are far shorter, and they would fill the index. */
    private static final long LONG_CALL = 100_000;

    private static final int NO_THREAD = -1;

    private static final class Goroutine {
        /** Its own id, and above that the ids of the interludes that it is in. */
        final LongStack actors = new LongStack(1);

        boolean named;
        boolean running;
        int p;

        // Its last wait, until it runs again.
        String reason = "";
        long blockedAt;
        GoStack stack = GoStack.EMPTY;
        Awaited awaited = Awaited.NOTHING;
    }

    private final UserThreadSink sink;
    private final StackLog log;
    private final StackTable table;
    private final KernelProcess process;

    /**
     * Of a container that starts during the recording, tracefs shows the ids that all threads have inside it, but for
     * the main one's. That is the first, so any id below this one. It is 0 where there is no such need.
     */
    private final int aboveMain;

    private final SpanEvent event = new SpanEvent();
    private final LongObjectHashMap<Goroutine> goroutines = new LongObjectHashMap<>();
    private LongUnaryOperator clock = LongUnaryOperator.identity();

    private long lastStamp;

    /** Since when nothing is known, or {@link Long#MAX_VALUE} while the trace runs. */
    private long unknownSince = Long.MAX_VALUE;

    // The pause that is going on. Its goroutine is 0 if there is none.
    private long pausing;
    private long pauseStart;
    private String pauseReason = "";

    /** {@code threads} are the process's threads in the kernel trace. */
    GoProcess(List<KernelThread> threads, UserThreadSink sink, StackLog log, StackTable table) {
        this.process = threads.get(0).process();
        this.sink = sink;
        this.log = log;
        this.table = table;
        event.hostPid = process.pid();
        boolean nested = threads.stream().anyMatch(thread -> thread.namespace().vtid() != thread.tid());
        event.vpid = nested ? SpanEvent.ABSENT : process.pid();
        boolean onlyMainIsUnknown =
                threads.stream().allMatch(thread -> thread.namespace().isKnown() != (thread.tid() == process.pid()));
        aboveMain = nested && onlyMainIsUnknown
                ? threads.stream()
                        .filter(thread -> thread.namespace().isKnown())
                        .mapToInt(thread -> thread.namespace().vtid())
                        .min()
                        .orElse(0)
                : 0;
    }

    /** Sets what turns the times of the next run into those of the analysis. */
    void setClock(LongUnaryOperator toAnalysis) {
        clock = toAnalysis;
    }

    /** The time of the last event, on the clock of the analysis. */
    long now() {
        return event.time;
    }

    private void at(long time, long thread) {
        event.time = Math.max(event.time, clock.applyAsLong(time));
        event.vtid = (int) thread;
        event.hostTid = thread < aboveMain ? process.pid() : SpanEvent.ABSENT;
        lastStamp = time;
        if (unknownSince != Long.MAX_VALUE) {
            sink.lost(unknownSince, event.time);
            unknownSince = Long.MAX_VALUE;
        }
    }

    /**
     * Gives each step a nanosecond of its own, so that steps with one stamp keep their order. Stamps are 64 ns apart.
     */
    private SpanEvent step() {
        event.time++;
        return event;
    }

    private Goroutine find(long id) {
        Goroutine goroutine = goroutines.get(id);
        if (goroutine == null) {
            goroutine = new Goroutine();
            goroutine.actors.push(id);
            goroutines.put(id, goroutine);
        }
        return goroutine;
    }

    @Override
    public void created(long time, long thread, long creator, long id, GoStack entry, boolean blocked) {
        at(time, thread);
        if (!blocked) {
            sink.changed(step(), id, Transition.STARTED);
        }
        name(id, entry);
    }

    /** A goroutine is named after the function that it was started with. */
    private void name(long id, GoStack stack) {
        Goroutine goroutine = find(id);
        int depth = stack.frames.size();
        if (!goroutine.named && depth > 0 && depth < MOST_FRAMES) {
            goroutine.named = true;
            sink.named(event, id, GoNames.brief(stack.frames.get(depth - 1).function()));
        }
    }

    @Override
    public void started(long time, long thread, long id, int p) {
        at(time, thread);
        Goroutine goroutine = find(id);
        goroutine.running = true;
        goroutine.p = p == NO_P ? UserThreadSink.OWN_SLOT : p;
        sink.mounted(step(), goroutine.actors.peek(), goroutine.p);
        if (goroutine.actors.size() == 1) {
            endWait(id, goroutine);
        }
    }

    private void endWait(long id, Goroutine goroutine) {
        addWait(id, goroutine.blockedAt, goroutine.stack, goroutine.awaited);
        goroutine.stack = GoStack.EMPTY;
    }

    private void addWait(long id, long from, GoStack stack, Awaited awaited) {
        int index = stack.frames.isEmpty() ? NO_THREAD : sink.index(event, id);
        if (index >= 0) {
            log.waited(index, from, event.time, stack.numberIn(table), awaited);
        }
    }

    @Override
    public void yielded(long time, long thread, long id, GoStack preempted) {
        at(time, thread);
        Goroutine goroutine = find(id);
        int index = preempted.frames.isEmpty() || goroutine.actors.size() > 1 ? NO_THREAD : sink.index(event, id);
        if (index >= 0) {
            // The runtime preempts a goroutine that has run for 10 ms, so this does for a profile.
            log.sampledRunning(index, event.time, event.time, preempted.numberIn(table));
        }
        goroutine.running = false;
        sink.changed(step(), goroutine.actors.peek(), Transition.YIELDED);
    }

    @Override
    public void blocked(long time, long thread, long id, String reason, GoStack stack) {
        at(time, thread);
        Goroutine goroutine = find(id);
        Awaited awaited = GoNames.awaited(reason, stack);
        name(id, stack);
        sink.changed(
                step(),
                goroutine.actors.peek(),
                awaited.lockClass().isEmpty() ? Transition.BLOCKED : Transition.BLOCKED_ON_LOCK);
        goroutine.running = false;
        goroutine.reason = reason;
        if (goroutine.actors.size() == 1) {
            beginWait(goroutine, stack, awaited);
        }
    }

    private void beginWait(Goroutine goroutine, GoStack stack, Awaited awaited) {
        goroutine.blockedAt = event.time;
        goroutine.stack = stack;
        goroutine.awaited = awaited;
    }

    @Override
    public void called(long start, long end, long thread, long id, GoStack stack) {
        if (end - start >= LONG_CALL && find(id).actors.size() == 1) {
            at(end, thread);
            addWait(id, clock.applyAsLong(start), stack, Awaited.NOTHING);
        }
    }

    @Override
    public void ended(long time, long thread, long id) {
        at(time, thread);
        sink.changed(step(), find(id).actors.peek(), Transition.ENDED);
        goroutines.remove(id);
    }

    @Override
    public void unblocked(long time, long thread, long waker, long id, GoStack stack) {
        at(time, thread);
        Goroutine goroutine = find(id);
        sink.changed(step(), goroutine.actors.peek(), waking(goroutine.reason, waker, stack));
        goroutine.reason = "";
    }

    /**
     * The scheduler runs timers and polls sockets. It also polls for a goroutine that restarts the world or helps the
     * collector. Only one that closes a socket or moves its deadline really ends another's wait for it.
     */
    private static Transition waking(String reason, long waker, GoStack stack) {
        return switch (reason) {
            case "network" ->
                waker != 0
                                && stack.frames.stream()
                                        .anyMatch(frame -> frame.function().startsWith("internal/poll."))
                        ? Transition.WOKEN
                        : Transition.POLLED;
            case "sleep" -> Transition.TIMED_OUT;
            case "select", "chan receive" -> waker == 0 ? Transition.TIMED_OUT : Transition.WOKEN;
            // A goroutine that blocked before the trace began nearly always waits for a socket, if no other wakes it.
            case "" -> waker == 0 ? Transition.POLLED : Transition.WOKEN;
            default -> Transition.WOKEN;
        };
    }

    @Override
    public void logged(long time, long thread, long id, String category, String message) {
        boolean end = category.equals("spanwake.end");
        if ((end || category.equals("spanwake.start"))
                && message.length() == 16
                && message.chars().allMatch(HexFormat::isHexDigit)) {
            at(time, thread);
            event.spanId = HexFormat.fromHexDigitsToLong(message);
            sink.marked(event, id, end);
        }
    }

    @Override
    public void assistBegan(long time, long thread, long id, Assist assist, GoStack stack) {
        at(time, thread);
        beginInterlude(id, ASSIST, UserThread.COLLECTOR_ASSIST, stack, GoNames.awaited(assist));
    }

    @Override
    public void assistEnded(long time, long thread, long id) {
        at(time, thread);
        endInterlude(id, ASSIST);
    }

    @Override
    public void pauseBegan(long time, long thread, long id, String reason) {
        at(time, thread);
        pausing = id;
        pauseStart = event.time;
        pauseReason = reason;
        beginInterlude(id, STOPPER, UserThread.WORLD_STOPPER, GoStack.EMPTY, Awaited.NOTHING);
    }

    @Override
    public void pauseEnded(long time, long thread) {
        at(time, thread);
        if (pausing != 0) {
            sink.paused(event, pausing + STOPPER, pauseStart);
            log.paused(process, pauseStart, event.time, pauseReason);
            endInterlude(pausing, STOPPER);
            pausing = 0;
        }
    }

    private void beginInterlude(long id, long kind, String name, GoStack stack, Awaited awaited) {
        Goroutine goroutine = id == 0 ? null : find(id);
        if (goroutine != null && !goroutine.actors.contains(id + kind)) {
            handOver(goroutine.actors.peek(), id + kind, goroutine.p);
            sink.named(event, id + kind, name);
            if (goroutine.actors.size() == 1) {
                beginWait(goroutine, stack, awaited);
            }
            goroutine.actors.push(id + kind);
        }
    }

    private void endInterlude(long id, long kind) {
        Goroutine goroutine = goroutines.get(id);
        if (goroutine != null && goroutine.actors.size() > 1 && goroutine.actors.peek() == id + kind) {
            handOver(goroutine.actors.pop(), goroutine.actors.peek(), goroutine.p);
            if (goroutine.actors.size() == 1) {
                endWait(id, goroutine);
            }
        }
    }

    private void handOver(long from, long to, int p) {
        sink.changed(step(), to, Transition.WOKEN);
        sink.changed(step(), from, Transition.BLOCKED);
        sink.mounted(step(), to, p);
    }

    @Override
    public void interrupted(long time) {
        unknownSince = event.time;
        if (time < lastStamp) {
            sink.lost(clock.applyAsLong(time), event.time);
        }
        for (ObjectCursor<Goroutine> goroutine : goroutines.values()) {
            if (goroutine.value.running) {
                sink.changed(event, goroutine.value.actors.peek(), Transition.LOST);
            }
        }
        goroutines.clear();
        pausing = 0;
    }
}
