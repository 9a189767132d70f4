package org.spanwake.engine.internal.source;

import org.spanwake.engine.internal.model.kernel.MemoryStall;
import org.spanwake.engine.internal.model.kernel.PacketHeader;

/**
 * Receives the kernel events of one host, in order of time. For each event, a source calls {@link #advance} and then
 * one other method. A pid is {@link KernelProcess#UNKNOWN_PID} where the tracer does not give it.
 *
 * <p>The methods named {@code ...Listed} report what a state dump found.
 */
public interface KernelSink extends GapSink {
    int PARENTS_PID = -2;

    /** The kinds of interrupt. They can nest. */
    enum Interrupt {
        IRQ,
        SOFTIRQ,
        HRTIMER,
        VECTOR
    }

    /**
     * Moves to the time and CPU of the next event. Returns false while that CPU is losing events. The source then
     * passes on only the events that do not depend on earlier ones: forks, execs and what a state dump lists.
     */
    boolean advance(long time, int cpu);

    void switched(int previousTid, String previousName, SwitchState state, int nextTid, String nextName);

    /**
     * A wake-up began. The target CPU is -1 if it is not known.
     *
     * @param inWakersContext false if the event's CPU may be acting for a waker on another CPU
     */
    void waking(int tid, int targetCpu, boolean inWakersContext);

    /** A wake-up ended: the thread is on the run queue of the target CPU. */
    void queued(int tid, int targetCpu);

    void migrated(int tid, int destinationCpu);

    /** The pid is {@link #PARENTS_PID} for a new thread of a process whose pid the tracer does not give. */
    void forked(int parentTid, int parentPid, int tid, int pid);

    /** A thread executed a program. If it was not the main thread, it took over the main thread's tid. */
    void executed(int tid, int oldTid);

    /** Gives a thread's id in one of its pid namespaces. The namespace's inode is 0 if it is not known. */
    void namespaceListed(int tid, int level, int vtid, long inode);

    void threadListed(int tid, int pid, String name);

    void descriptorListed(ListedDescriptor descriptor);

    void diskListed(int device, String name);

    void irqEntered(int irq, String name);

    void softirqEntered(int vector);

    /** An interrupt from another CPU, or from the CPU's local timer, began. */
    void vectorEntered(String name, boolean isTimer);

    /** The callback of a high-resolution timer began. Its address is 0 if it is not known. */
    void timerEntered(long callback);

    void timerLeft(long timerAddress);

    void interruptLeft(Interrupt kind);

    void blockIssued(int device, long sector, int sectors);

    void blockCompleted(int device, long sector, int sectors);

    /** A TCP or UDP packet was given to a device to send. */
    void packetSent(PacketHeader header);

    /** A packet reached a device. One packet may pass several. */
    void packetReceived(PacketHeader header);

    void stallBegan(MemoryStall kind);

    void stallEnded(MemoryStall kind);

    void syscallEntered(SyscallEvent event);

    void syscallLeft(SyscallEvent event);
}
