package org.spanwake.engine.internal.kernel;

import com.carrotsearch.hppc.IntObjectHashMap;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The lifetimes of a host's threads: creation, names, processes and pid namespaces. */
final class Threads {
    private final List<KernelThread> all;
    private final IntObjectHashMap<KernelThread> living = new IntObjectHashMap<>();
    private final IntObjectHashMap<KernelProcess> processes = new IntObjectHashMap<>();

    Threads(List<KernelThread> all) {
        this.all = all;
    }

    /** The thread that has a tid now. One that appears after that tid's exit is a new thread. */
    KernelThread get(int tid) {
        KernelThread thread = living.get(tid);
        if (thread != null && thread.phase != KernelThread.Phase.DEAD) {
            return thread;
        }
        KernelThread fresh = create(tid);
        fresh.born = thread == null ? Long.MIN_VALUE : thread.died;

        return fresh;
    }

    private KernelThread create(int tid) {
        KernelThread thread = new KernelThread(all.size(), tid);
        all.add(thread);
        living.put(tid, thread);
        return thread;
    }

    /** A pid is {@link KernelProcess#UNKNOWN_PID} where the tracer is too old to give it. */
    KernelThread fork(long time, int parentTid, int parentPid, int tid, int pid) {
        KernelThread parent = get(parentTid);
        join(parent, parentPid);
        KernelThread previous = living.get(tid);
        if (previous != null) {
            previous.died = Math.min(previous.died, time);
        }
        KernelThread child = create(tid);
        child.born = time;
        child.name = parent.name;
        if (pid == tid) {
            processes.remove(pid);
        }
        join(child, pid);
        if (child.process() != parent.process()) {
            child.process().files.putAll(parent.process().files);
        }
        child.resolve(Activity.UNBORN, parent.index, 0);
        return child;
    }

    /** A thread that is not the main one takes the main one's tid when it executes a program. */
    void exec(int tid, int oldTid) {
        if (tid != oldTid) {
            KernelThread thread = get(oldTid);
            living.remove(oldTid);
            living.put(tid, thread);
            thread.process().leader = thread;
        }
    }

    void join(KernelThread thread, int pid) {
        if (pid == KernelProcess.UNKNOWN_PID || thread.process().pid == pid) {
            return;
        }
        KernelProcess process = processes.get(pid);
        if (process == null) {
            process = new KernelProcess(pid);
            processes.put(pid, process);
        }
        merge(thread.process(), process);
        thread.process = process;
        if (thread.tid == pid) {
            process.leader = thread;
        }
    }

    @Nullable
    KernelProcess process(int pid) {
        return processes.get(pid);
    }

    /** Notes that two threads share memory. */
    static void sameProcess(KernelThread a, KernelThread b) {
        if (!merge(a.process(), b.process())) {
            merge(b.process(), a.process());
        }
    }

    private static boolean merge(KernelProcess unknown, KernelProcess into) {
        boolean possible = unknown != into && unknown.pid == KernelProcess.UNKNOWN_PID;
        if (possible) {
            into.files.putAll(unknown.files);
            into.sockets.putAll(unknown.sockets);
            unknown.mergedInto = into;
        }
        return possible;
    }

    /** A thread has an id at each level of nesting. User space sees the innermost. */
    static void namespace(KernelThread thread, int level, int vtid, long inode) {
        if (level >= thread.namespaceLevel) {
            thread.namespaceLevel = level;
            thread.vtid = vtid;
            thread.pidNamespace = inode;
        }
    }
}
