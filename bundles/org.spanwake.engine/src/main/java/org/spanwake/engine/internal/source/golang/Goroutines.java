package org.spanwake.engine.internal.source.golang;

import com.carrotsearch.hppc.LongIntHashMap;
import com.carrotsearch.hppc.LongLongHashMap;
import com.carrotsearch.hppc.LongObjectHashMap;

/**
 * Follows the state of each goroutine through the threads' events. Times alone nearly always order those, but a thread
 * can be held up between a change and its stamp. So an event waits until its goroutine's state and count allow it.
 */
final class Goroutines {
    /** In the order of their numbers in a status event. */
    private enum State {
        UNKNOWN,
        RUNNABLE,
        RUNNING,
        /** Only in a status event. Such a goroutine keeps its thread, so it is followed as running. */
        IN_SYSTEM_CALL,
        WAITING
    }

    private static final State[] STATES = State.values();

    // The statuses of a P that belongs to the thread which writes them.
    private static final int P_RUNNING = 1;
    private static final int P_IN_SYSTEM_CALL = 3;

    private static final class Goroutine {
        State state = State.UNKNOWN;

        /** Each generation first gives a goroutine's status, and then counts its starts and wake-ups. */
        long generation;

        long count;

        // The system call that it is in.
        GoStack call = GoStack.EMPTY;
        long calledAt;
    }

    private final GoroutineListener listener;
    private final LongObjectHashMap<Goroutine> goroutines = new LongObjectHashMap<>();
    private final LongLongHashMap byThread = new LongLongHashMap();

    /** The P that each thread took last. */
    private final LongIntHashMap ps = new LongIntHashMap();

    /** The time of the last event that was passed on. */
    private long now;

    Goroutines(GoroutineListener listener) {
        this.listener = listener;
    }

    /** Forgets all, since events are missing from {@code time} on, or from the last one if that is earlier. */
    void interrupt(long time) {
        if (!goroutines.isEmpty()) {
            listener.interrupted(Math.min(time, now));
        }
        goroutines.clear();
        byThread.clear();
        ps.clear();
    }

    /** Acts on a thread's current event, unless an event of another thread must come first. Returns whether it did. */
    boolean apply(ThreadEvents event, Generation generation) throws DamageException {
        long[] arguments = event.arguments;
        long id = arguments[0];
        switch (event.type) {
            case GO_STATUS, GO_STATUS_STACK -> status(event, generation);
            case GO_CREATE, GO_CREATE_BLOCKED -> {
                boolean blocked = event.type == EventType.GO_CREATE_BLOCKED;
                GoStack entry = generation.stack(arguments[1]);
                add(id, generation, blocked ? State.WAITING : State.RUNNABLE);
                listener.created(time(event), event.thread, byThread.get(event.thread), id, entry, blocked);
            }
            case GO_CREATE_SYSCALL -> {
                // A thread of C calls into Go, and borrows a goroutine that another may have just given back.
                if (goroutines.containsKey(id)) {
                    return false;
                }
                add(id, generation, State.RUNNING);
                ps.remove(event.thread);
                start(event, id);
            }
            case GO_START -> {
                if (!count(event, generation, State.RUNNABLE, State.RUNNING)) {
                    return false;
                }
                start(event, id);
            }
            case GO_UNBLOCK -> {
                if (!count(event, generation, State.WAITING, State.RUNNABLE)) {
                    return false;
                }
                GoStack stack = generation.stack(arguments[2]);
                listener.unblocked(time(event), event.thread, byThread.get(event.thread), id, stack);
            }
            case GO_SWITCH, GO_SWITCH_DESTROY -> {
                if (!count(event, generation, State.WAITING, State.RUNNING)) {
                    return false;
                }
                switchCoroutines(event, id);
            }
            case GO_STOP -> {
                boolean preempted = generation.string(arguments[0]).equals("preempted");
                GoStack stack = preempted ? generation.stack(arguments[1]) : GoStack.EMPTY;
                listener.yielded(time(event), event.thread, stop(event, State.RUNNABLE), stack);
            }
            case GO_SYSCALL_BEGIN -> {
                Goroutine caller = running(event);
                caller.call = generation.stack(arguments[1]);
                caller.calledAt = time(event);
            }
            case GO_SYSCALL_END -> endCall(event);
            case GO_SYSCALL_END_BLOCKED -> {
                endCall(event);
                listener.yielded(time(event), event.thread, stop(event, State.RUNNABLE), GoStack.EMPTY);
            }
            case GO_BLOCK -> block(event, generation.string(arguments[0]), generation.stack(arguments[1]));
            case GO_DESTROY, GO_DESTROY_SYSCALL -> end(event);
            default -> annotate(event, generation);
        }
        return true;
    }

    private void annotate(ThreadEvents event, Generation generation) throws DamageException {
        long[] arguments = event.arguments;
        long current = byThread.get(event.thread);
        switch (event.type) {
            case PROC_START -> ps.put(event.thread, (char) arguments[0]);
            case PROC_STOP -> ps.remove(event.thread);
            case PROC_STATUS -> {
                if (arguments[1] == P_RUNNING || arguments[1] == P_IN_SYSTEM_CALL) {
                    ps.put(event.thread, (char) arguments[0]);
                }
            }
            case USER_LOG ->
                listener.logged(
                        time(event),
                        event.thread,
                        current,
                        generation.string(arguments[1]),
                        generation.string(arguments[2]));
            case GC_MARK_ASSIST_BEGIN, GC_SWEEP_BEGIN -> {
                GoroutineListener.Assist assist = event.type == EventType.GC_SWEEP_BEGIN
                        ? GoroutineListener.Assist.SWEEP
                        : GoroutineListener.Assist.MARK;
                listener.assistBegan(time(event), event.thread, current, assist, generation.stack(arguments[0]));
            }
            case GC_MARK_ASSIST_END, GC_SWEEP_END -> listener.assistEnded(time(event), event.thread, current);
            case STW_BEGIN -> listener.pauseBegan(time(event), event.thread, current, generation.string(arguments[0]));
            case STW_END -> listener.pauseEnded(time(event), event.thread);
            default -> {}
        }
    }

    private long time(ThreadEvents event) {
        now = Math.max(now, event.time);
        return now;
    }

    private void add(long id, Generation generation, State state) throws DamageException {
        Goroutine goroutine = new Goroutine();
        goroutine.state = state;
        goroutine.generation = generation.number;
        if (id == 0 || goroutines.put(id, goroutine) != null) {
            throw new DamageException("goroutine " + id + " is created twice");
        }
    }

    private void status(ThreadEvents event, Generation generation) throws DamageException {
        long id = event.arguments[0];
        long number = event.arguments[2];
        State state = number > 0 && number < STATES.length ? STATES[(int) number] : State.UNKNOWN;
        boolean hasThread = state == State.RUNNING || state == State.IN_SYSTEM_CALL;
        Goroutine known = goroutines.get(id);
        if (state == State.UNKNOWN || (known != null && known.state != (hasThread ? State.RUNNING : state))) {
            throw new DamageException("the status of goroutine " + id + " contradicts its events");
        } else if (known != null) {
            known.generation = generation.number;
            known.count = 0;
        } else {
            add(id, generation, hasThread ? State.RUNNING : state);
            if (hasThread) {
                start(event, id);
            }
        }
    }

    /** Changes the state of the goroutine in an event's arguments, if it is that event's turn. */
    private boolean count(ThreadEvents event, Generation generation, State from, State to) {
        Goroutine goroutine = goroutines.get(event.arguments[0]);
        if (goroutine == null
                || goroutine.state != from
                || goroutine.generation != generation.number
                || goroutine.count + 1 != event.arguments[1]) {
            return false;
        }
        goroutine.count++;
        goroutine.state = to;
        return true;
    }

    private void start(ThreadEvents event, long id) throws DamageException {
        if (byThread.put(event.thread, id) != 0) {
            throw new DamageException("thread " + event.thread + " runs two goroutines");
        }
        listener.started(time(event), event.thread, id, ps.getOrDefault(event.thread, GoroutineListener.NO_P));
    }

    private long stop(ThreadEvents event, State state) throws DamageException {
        Goroutine goroutine = running(event);
        goroutine.state = state;
        // C has called back into Go, so the call is not one wait.
        goroutine.call = GoStack.EMPTY;
        return byThread.remove(event.thread);
    }

    private Goroutine running(ThreadEvents event) throws DamageException {
        Goroutine goroutine = goroutines.get(byThread.get(event.thread));
        if (goroutine == null) {
            throw new DamageException("thread " + event.thread + " speaks for a goroutine, and runs none");
        }
        return goroutine;
    }

    private void endCall(ThreadEvents event) throws DamageException {
        Goroutine caller = running(event);
        if (caller.call != GoStack.EMPTY) {
            listener.called(caller.calledAt, time(event), event.thread, byThread.get(event.thread), caller.call);
            caller.call = GoStack.EMPTY;
        }
    }

    private void block(ThreadEvents event, String reason, GoStack stack) throws DamageException {
        listener.blocked(time(event), event.thread, stop(event, State.WAITING), reason, stack);
    }

    private void end(ThreadEvents event) throws DamageException {
        long id = stop(event, State.UNKNOWN);
        goroutines.remove(id);
        listener.ended(time(event), event.thread, id);
    }

    /** An iterator of {@code iter.Pull} and its caller hand the thread to one another. */
    private void switchCoroutines(ThreadEvents event, long next) throws DamageException {
        listener.unblocked(time(event), event.thread, byThread.get(event.thread), next, GoStack.EMPTY);
        if (event.type == EventType.GO_SWITCH) {
            block(event, "", GoStack.EMPTY);
        } else {
            end(event);
        }
        start(event, next);
    }
}
