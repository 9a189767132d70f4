package org.spanwake.engine.internal.ftrace;

import java.io.IOException;
import org.spanwake.ctf.StreamWriter;
import org.spanwake.engine.internal.ftrace.FtraceConverter.Declarer;

/** Writes what existed before a recording, as LTTng's state dump does. */
public final class StateDump {
    // Values of LTTng's field "status".
    private static final int WAITING_FOR_CPU = 2;
    private static final int ZOMBIE = 4;
    private static final int WAITING = 5;

    /** The kernel's own device numbers have this many bits for the minor number. */
    private static final int MINOR_BITS = 20;

    private final Declarer trace;
    private final StreamWriter stream;
    private long time;

    StateDump(Declarer trace, StreamWriter stream) {
        this.trace = trace;
        this.stream = stream;
    }

    public void begin(long now) throws IOException {
        time = now;
        event("start", "");
    }

    /** Sets the time of the events that follow. */
    public void at(long now) {
        time = now;
    }

    /** @param state the letter in procfs's {@code stat} */
    public void thread(int tid, int pid, int parentPid, String name, char state, int cpu) throws IOException {
        int status = state == 'R' ? WAITING_FOR_CPU : state == 'Z' || state == 'X' ? ZOMBIE : WAITING;
        event("process_state", "s32 _tid; s32 _pid; s32 _ppid; string _name; s32 _status; u32 _cpu;")
                .int32(tid)
                .int32(pid)
                .int32(parentPid)
                .string(name)
                .int32(status)
                .int32(cpu);
    }

    /** Gives a thread's ids in one of its pid namespaces. The host's has level 0. */
    public void namespace(int tid, int vtid, int vpid, int level, long inode) throws IOException {
        event("process_pid_ns", "s32 _tid; s32 _vtid; s32 _vpid; s32 _ns_level; u32 _ns_inum;")
                .int32(tid)
                .int32(vtid)
                .int32(vpid)
                .int32(level)
                .int32(inode);
    }

    /** Lists an open descriptor, after its process's threads. The name is the target of its link in procfs. */
    public void descriptor(int pid, int descriptor, long flags, String name) throws IOException {
        event("file_descriptor", "s32 _pid; s32 _fd; u32 _flags; string _filename;")
                .int32(pid)
                .int32(descriptor)
                .int32(flags)
                .string(name);
    }

    public void disk(int major, int minor, String name) throws IOException {
        event("block_device", "u32 _dev; string _diskname;")
                .int32(major << MINOR_BITS | minor)
                .string(name);
    }

    public void end(long now) throws IOException {
        time = now;
        event("end", "");
        stream.flush();
    }

    private StreamWriter event(String name, String fields) throws IOException {
        return stream.event(trace.declare("lttng_statedump_" + name, fields), time)
                .int32(0);
    }
}
