package org.spanwake.engine.internal.track.kernel;

import com.carrotsearch.hppc.IntObjectHashMap;
import java.util.ArrayList;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import org.spanwake.engine.internal.model.carryover.KnownHost;
import org.spanwake.engine.internal.model.kernel.Activity;
import org.spanwake.engine.internal.model.kernel.KernelProcess;
import org.spanwake.engine.internal.model.kernel.KernelThread;
import org.spanwake.engine.internal.source.KernelSink;

/** Follows the creation of a host's threads, and which process each belongs to. */
final class ThreadLifetimes {
    final List<TrackedThread> all = new ArrayList<>();
    private final IntObjectHashMap<TrackedThread> living = new IntObjectHashMap<>();
    private final IntObjectHashMap<TrackedProcess> processes = new IntObjectHashMap<>();

    /** Returns the thread that has a tid now. If there is none, or it has exited, a new thread is made. */
    TrackedThread get(int tid) {
        TrackedThread thread = living.get(tid);
        if (thread != null && thread.phase != TrackedThread.Phase.DEAD) {
            return thread;
        }
        return create(tid, thread == null ? Long.MIN_VALUE : thread.died);
    }

    private TrackedThread create(int tid, long born) {
        TrackedThread thread = new TrackedThread(all.size(), tid);
        thread.born = born;
        all.add(thread);
        living.put(tid, thread);
        return thread;
    }

    /** Creates a child thread. A pid is {@link KernelProcess#UNKNOWN_PID} where the tracer is too old to give it. */
    void fork(long time, int parentTid, int parentPid, int tid, int pid) {
        TrackedThread parent = get(parentTid);
        setPid(parent, parentPid);
        TrackedThread previous = living.get(tid);
        if (previous != null) {
            previous.died = Math.min(previous.died, time);
        }
        TrackedThread child = create(tid, time);
        child.name = parent.name;
        if (pid == tid) {
            processes.remove(pid);
        }
        if (pid == KernelSink.PARENTS_PID) {
            child.process = parent.process();
        } else {
            setPid(child, pid);
        }
        if (child.process() != parent.process()) {
            child.process().descriptors = parent.process().descriptors.copy();
        }
        parent.newThread = child.process() == parent.process() ? child : null;
        child.resolve(Activity.UNBORN, parent.index, 0);
        // The child waits for its parent until sched_wakeup_new. If that is not recorded, the fork's time is used.
        child.enter(time, Activity.UNBORN, parent.index, 0);
    }

    /**
     * Handles the return of {@code clone}. Its result is the new thread's id in its own pid namespace, which ftrace's
     * fork event lacks.
     */
    static void cloned(TrackedThread parent, long result) {
        TrackedThread child = parent.newThread;
        parent.newThread = null;
        if (child != null && result > 0 && !child.namespace.isKnown()) {
            KernelThread.Namespace shared = parent.namespace;
            child.namespace = new KernelThread.Namespace(Math.max(0, shared.level()), (int) result, shared.inode());
        }
    }

    /** Handles an exec, in which a thread other than the main one takes over the main one's tid. */
    void exec(int tid, int oldTid) {
        if (tid != oldTid) {
            TrackedThread thread = get(oldTid);
            living.remove(oldTid);
            living.put(tid, thread);
            thread.process().leader = thread;
        }
    }

    void setPid(TrackedThread thread, int pid) {
        if (pid == KernelProcess.UNKNOWN_PID || thread.process().pid == pid) {
            return;
        }
        TrackedProcess process = processes.get(pid);
        if (process == null) {
            process = new TrackedProcess(pid);
            processes.put(pid, process);
        }
        merge(thread.process(), process);
        thread.process = process;
        if (thread.tid == pid) {
            process.leader = thread;
        }
    }

    @Nullable
    TrackedProcess process(int pid) {
        return processes.get(pid);
    }

    /** Merges the processes of two threads that share memory, if the pid of either is not known. */
    static void sameProcess(TrackedThread a, TrackedThread b) {
        if (!merge(a.process(), b.process())) {
            merge(b.process(), a.process());
        }
    }

    private static boolean merge(TrackedProcess unknown, TrackedProcess into) {
        boolean possible = unknown != into && unknown.pid == KernelProcess.UNKNOWN_PID;
        if (possible) {
            into.descriptors.addAll(unknown.descriptors);
            unknown.mergedInto = into;
        }
        return possible;
    }

    /** Gives the threads that are older than a trace what earlier windows knew of them, as a state dump would. */
    void identify(KnownHost known, long traceStart) {
        // The list grows by each main thread that had no event.
        for (int index = 0; index < all.size(); index++) {
            TrackedThread thread = all.get(index);
            KnownHost.ListedThread listed = thread.born == Long.MIN_VALUE ? known.thread(thread.tid, traceStart) : null;
            // Another name may mean that the tid was reused in a window that was skipped.
            if (listed != null && (thread.name.isEmpty() || thread.name.equals(listed.name()))) {
                thread.name = listed.name();
                thread.namespace = thread.namespace.isKnown() ? thread.namespace : listed.namespace();
                if (thread.process().pid == KernelProcess.UNKNOWN_PID) {
                    setPid(thread, listed.pid());
                }
                if (thread.tid == thread.process().pid) {
                    thread.process().leader = thread;
                } else if (!living.containsKey(listed.pid())) {
                    get(listed.pid());
                }
            }
        }
    }

    List<KernelThread> finish() {
        Map<TrackedProcess, KernelProcess> finished = new IdentityHashMap<>();
        List<KernelThread> threads = new ArrayList<>();
        for (TrackedThread thread : all) {
            KernelProcess process = finished.computeIfAbsent(thread.process(), tracked -> {
                String name = tracked.leader == null ? null : tracked.leader.name;
                return new KernelProcess(finished.size(), tracked.pid, name);
            });
            threads.add(thread.finish(process));
        }
        return threads;
    }
}
