package org.spanwake.engine.internal.path;

import org.jspecify.annotations.Nullable;
import org.spanwake.engine.internal.graph.CpuWait;
import org.spanwake.engine.internal.model.UnknownReason;
import org.spanwake.engine.internal.text.Words;

/** Explains why a segment is in its state. The text is for people, and may change from release to release. */
public sealed interface StateDetail {
    String text();

    /** Another thread that was in the way, and the request that it worked for. The trace id is empty if none. */
    record Party(String name, int tid, String operation, String traceId) {
        String text() {
            return name + " (tid " + tid
                    + (traceId.isEmpty() ? ")" : ", for " + operation + " of request " + traceId + ")");
        }
    }

    /** Running or asleep in a system call. The name is empty outside one. */
    record Call(String name, String file) implements StateDetail {
        static final Call NONE = new Call("", "");

        @Override
        public String text() {
            return file.isEmpty() ? name : name + " " + file;
        }
    }

    /** Handling an interrupt. The text is its name. */
    record Interrupt(String text) implements StateDetail {}

    /** Waiting for a CPU. {@code by} is null while the CPU is idle, and where its occupant is not known. */
    record Preemption(int cpu, @Nullable Party by, boolean idle, boolean mayBeThrottling) implements StateDetail {
        @Override
        public String text() {
            String who = by != null
                    ? "CPU " + cpu + " taken by " + by.text()
                    : idle ? "waking up on idle CPU " + cpu : "waiting for a CPU";
            return mayBeThrottling ? who + "; the recording cannot tell this from throttling" : who;
        }
    }

    /** Stopped by a CPU limit. The period is 0 where its timer was not found. */
    record Throttling(long period, CpuWait evidence) implements StateDetail {
        @Override
        public String text() {
            return "CPU limit" + (period == 0 ? "" : ", period " + Words.duration(period))
                    + switch (evidence) {
                        case THROTTLED_BY_PROBE -> " (measured)";
                        case THROTTLED_BY_IDLE_CPU -> " (inferred: runnable while its CPU idled)";
                        default -> " (inferred: released by the period timer)";
                    };
        }
    }

    /**
     * A wait for a block request.
     *
     * @param call the call that the I/O is for, which may be on a thread that waits for {@code through}
     * @param through the thread in between, such as the journal's; empty if there is none
     * @param ahead how many requests of other threads were in flight, the largest of them issued by {@code aheadBy}
     */
    record Disk(
            String device,
            Call call,
            String through,
            int ahead,
            @Nullable Party aheadBy) implements StateDetail {
        @Override
        public String text() {
            return (device.isEmpty() ? "a disk" : device)
                    + (call.name().isEmpty() ? "" : ", " + call.text())
                    + (through.isEmpty() ? "" : ", through " + through)
                    + (ahead == 0 ? "" : ", behind " + Words.count(ahead, "request"))
                    + (aheadBy == null ? "" : (ahead == 1 ? " of " : ", the largest of ") + aheadBy.text());
        }
    }

    /** Waiting for a packet. The peer is empty if it is not known. */
    record Network(String peer, boolean senderTraced) implements StateDetail {
        @Override
        public String text() {
            if (peer.isEmpty()) {
                return "a packet whose sender cannot be told";
            }
            return senderTraced ? "in flight from " + peer : "untraced peer " + peer;
        }
    }

    /** A span's time outside its children, on a path with no kernel data. */
    record OwnTime(String service, String operation) implements StateDetail {
        @Override
        public String text() {
            return "own time of " + service + " " + operation + " (inferred from timing)";
        }
    }

    /** An unknown state. The interrupt is named only for {@link UnknownReason#OTHER_INTERRUPT}. */
    record Unexplained(UnknownReason reason, String interrupt) implements StateDetail {
        @Override
        public String text() {
            return interrupt.isEmpty() ? reason.description() : reason.description() + " " + interrupt;
        }
    }
}
