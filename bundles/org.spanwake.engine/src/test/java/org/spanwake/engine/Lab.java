package org.spanwake.engine;

import java.io.IOException;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * Writes the recording of one host from a story told in milliseconds. Every CPU is idle at 0. Events of one instant
 * keep their order on each CPU. A span's id is also the id of its trace, unless it has a parent.
 */
final class Lab {
    static final long MS = 1_000_000;
    static final long EPOCH = 1_700_000_000_000_000_000L;
    static final int RUNNABLE = 0;
    static final int SLEEPING = 1;
    static final int UNINTERRUPTIBLE = 2;
    static final int DEAD = 16;
    private static final long END = 100_000;

    final TraceWriter kernel = new TraceWriter();
    final TraceWriter user = new TraceWriter();
    private final String host;
    private final int[] current = new int[4];
    private final Map<Integer, String> names = new HashMap<>(Map.of(0, "swapper"));
    private final Map<Long, Long> traces = new HashMap<>();
    /** By a flow's ends, the sequence number after its last segment that was told to arrive. Replies acknowledge it. */
    private final Map<List<Integer>, Long> received = new HashMap<>();

    private boolean vtid = true;
    private String omitted = "";
    private long skew;
    private long userSkew;

    Lab() {
        this("lab");
    }

    Lab(String host) {
        this.host = host;
        user.contexts("vtid");
        user.stream(0);
        for (int cpu = 0; cpu < current.length; cpu++) {
            run(0, cpu, RUNNABLE, 0);
        }
        wake(0, 0, 0, 0).wake(END, 0, 0, 0).tick(0, 0, 0, 0).irq(0, 0, () -> {}).softirq(0, 0, 7, () -> {});
        kernel.declare("net_dev_queue", fields("", 0, packet(0, 0, 0, 0)));
        kernel.declare("net_if_receive_skb", fields("", 0, packet(0, 0, 0, 0)));
    }

    static long nanos(double ms) {
        return Math.round(ms * MS);
    }

    Lab without(String events) {
        omitted = events;
        return this;
    }

    Lab withoutVtid() {
        vtid = false;
        user.contexts();
        return this;
    }

    /** Makes the host's clock wrong, and the offset that its user-space trace states wrong by more. */
    Lab skew(double hostMs, double userMs) {
        skew = nanos(hostMs);
        userSkew = nanos(userMs);
        return this;
    }

    Lab event(double time, int cpu, String name, Object... fields) {
        kernel.event(nanos(time), cpu, name, fields);
        return this;
    }

    /** A thread in the state dump. */
    Lab thread(int tid, int pid, String name) {
        names.put(tid, name);
        return event(0, 0, "lttng_statedump_process_state", "tid", tid, "pid", pid, "name", name);
    }

    /** Threads 1, 2 and so on of one process. */
    Lab threads(String... all) {
        IntStream.range(0, all.length).forEach(i -> thread(i + 1, 1, all[i]));
        return this;
    }

    /** Switches from the CPU's thread, which is left in {@code state}, to another. */
    Lab run(double time, int cpu, int state, int tid) {
        int previous = current[cpu];
        current[cpu] = tid;
        return event(
                time,
                cpu,
                "sched_switch",
                "prev_comm",
                name(previous),
                "prev_tid",
                previous,
                "prev_state",
                state,
                "next_comm",
                name(tid),
                "next_tid",
                tid);
    }

    private String name(int tid) {
        return names.getOrDefault(tid, "t" + tid);
    }

    Lab run(double time, int cpu, int tid) {
        return run(time, cpu, RUNNABLE, tid);
    }

    Lab sleep(double time, int cpu) {
        return run(time, cpu, SLEEPING, 0);
    }

    Lab waking(double time, int cpu, int tid, int target) {
        return event(time, cpu, "sched_waking", "tid", tid, "target_cpu", target);
    }

    Lab wakeup(double time, int cpu, int tid, int target) {
        return event(time, cpu, "sched_wakeup", "tid", tid, "target_cpu", target);
    }

    Lab wake(double time, int cpu, int tid, int target) {
        return waking(time, cpu, tid, target).wakeup(time, cpu, tid, target);
    }

    Lab timerWakes(double time, int cpu, int tid) {
        event(time, cpu, "timer_hrtimer_expire_entry", "function", 1).wake(time, cpu, tid, cpu);
        return event(time, cpu, "timer_hrtimer_expire_exit", "hrtimer", tid);
    }

    /** A timer that wakes nobody. */
    Lab tick(double time, int cpu, long function, long timer) {
        return event(time, cpu, "timer_hrtimer_expire_entry", "function", function)
                .event(time, cpu, "timer_hrtimer_expire_exit", "hrtimer", timer);
    }

    Lab irq(double time, int cpu, Runnable inside) {
        event(time, cpu, "irq_handler_entry", "irq", 9, "name", "device");
        inside.run();
        return event(time, cpu, "irq_handler_exit");
    }

    Lab softirq(double time, int cpu, int vector, Runnable inside) {
        event(time, cpu, "irq_softirq_entry", "vec", vector);
        inside.run();
        return event(time, cpu, "irq_softirq_exit");
    }

    Lab block(double time, int cpu, String what, long sector) {
        return event(time, cpu, "block_rq_" + what, "dev", 8 << 20, "sector", sector, "nr_sector", 8);
    }

    Lab enter(double time, int cpu, String call, int descriptor) {
        return event(time, cpu, "syscall_entry_" + call, "fd", descriptor);
    }

    Lab exit(double time, int cpu, String call, int result) {
        return event(time, cpu, "syscall_exit_" + call, "ret", result);
    }

    /** Enters a wait on a futex and sleeps. The value 2 is that of a contended mutex. */
    Lab await(double time, int cpu, long address, int value) {
        return event(time - 1e-5, cpu, "syscall_entry_futex", "uaddr", address, "op", 128, "val", value)
                .sleep(time, cpu);
    }

    /** Runs a thread whose futex wait returns. */
    Lab resume(double time, int cpu, int tid, int result) {
        return run(time, cpu, tid).exit(time + 1e-5, cpu, "futex", result);
    }

    /** Wakes a thread from a futex, or none for the tid 0. */
    Lab release(double time, int cpu, long address, int tid, int target) {
        event(time - 1e-5, cpu, "syscall_entry_futex", "uaddr", address, "op", 129, "val", 1);
        return (tid == 0 ? this : wake(time, cpu, tid, target)).exit(time, cpu, "futex", tid == 0 ? 0 : 1);
    }

    /** A TCP segment from port {@code from} of 10.0.0.{@code from}, and likewise to. */
    record Packet(int from, int to, long sequence, long acknowledged, int bytes) {
        /** The same segment after address translation. */
        Packet as(int newFrom, int newTo) {
            return new Packet(newFrom, newTo, sequence, acknowledged, bytes);
        }
    }

    private Packet packet(int from, int to, long sequence, int bytes) {
        return new Packet(from, to, sequence, received.getOrDefault(List.of(to, from), 0L), bytes);
    }

    private static Object[] fields(String device, int linkBytes, Packet packet) {
        int length = 40 + packet.bytes;
        Object[] tcp = {
            "source_port",
            packet.from,
            "dest_port",
            packet.to,
            "seq",
            packet.sequence,
            "ack_seq",
            packet.acknowledged,
            "data_offset",
            5,
            "flags",
            16
        };
        Object[] ip = {
            "ihl",
            5,
            "tot_len",
            length > 0xFFFF ? 0 : length,
            "saddr",
            new int[] {10, 0, 0, packet.from},
            "daddr",
            new int[] {10, 0, 0, packet.to},
            "transport_header",
            new Object[] {"tcp", tcp}
        };
        return new Object[] {"len", linkBytes + length, "name", device, "network_header", new Object[] {"ipv4", ip}};
    }

    Lab send(double time, int cpu, String device, Packet packet) {
        return event(time, cpu, "net_dev_queue", fields(device, 14, packet));
    }

    Lab arrive(double time, int cpu, String device, Packet packet) {
        return event(time, cpu, "net_if_receive_skb", fields(device, 0, packet));
    }

    Lab send(double time, int cpu, int from, int to, long sequence, int bytes) {
        return send(time, cpu, "eth0", packet(from, to, sequence, bytes));
    }

    Lab arrive(double time, int cpu, int from, int to, long sequence, int bytes) {
        received.put(List.of(from, to), sequence + bytes);
        return arrive(time, cpu, "eth0", packet(from, to, sequence, bytes));
    }

    /** A segment arrives in a softirq and wakes a thread, which runs at once. */
    Lab deliver(double time, int cpu, int from, int to, long sequence, int bytes, int tid) {
        return softirq(
                        time,
                        cpu,
                        3,
                        () -> arrive(time, cpu, from, to, sequence, bytes).wake(time, cpu, tid, cpu))
                .run(time, cpu, tid);
    }

    Lab sync(double time, int cpu, int contextVtid, String name, Object... fields) {
        Stream<Object> context = vtid ? Stream.of("vtid", contextVtid) : Stream.of();
        user.event(
                nanos(time),
                cpu,
                name,
                Stream.concat(context, Stream.of(fields)).toArray());
        return this;
    }

    Lab start(double time, int cpu, long id, String operation) {
        return start(time, cpu, id, 0, operation);
    }

    Lab start(double time, int cpu, long id, long parent, String operation) {
        traces.put(id, parent == 0 ? id : traces.getOrDefault(parent, parent));
        return sync(
                time,
                cpu,
                current[cpu],
                "jaeger_ust:start_span",
                "trace_id_high",
                0,
                "trace_id_low",
                traces.get(id),
                "span_id",
                id,
                "parent_span_id",
                parent,
                "op_name",
                operation);
    }

    Lab end(double time, int cpu, long id) {
        return end(time, cpu, id, id, -1);
    }

    Lab end(double time, int cpu, long id, long trace, double duration) {
        return sync(
                time,
                cpu,
                current[cpu],
                "jaeger_ust:end_span",
                "trace_id_high",
                0,
                "trace_id_low",
                traces.getOrDefault(id, trace),
                "span_id",
                id,
                "duration",
                nanos(duration));
    }

    Lab log(double time, int cpu, String method, String message) {
        return sync(
                time,
                cpu,
                current[cpu],
                "lttng_jul:event",
                "msg",
                message,
                "logger_name",
                "io.jaegertracing.internal.JaegerTracer",
                "method_name",
                method,
                "class_name",
                "",
                "long_millis",
                0L);
    }

    Path write(Path folder) throws IOException {
        // All hosts have one hostname: only their clocks tell them apart.
        String kernelEnvironment =
                "hostname = vm; domain = kernel; tracer_name = \"lttng-modules\"; kernel_release = \"6.1\";";
        kernel.write(
                folder.resolve(host).resolve("kernel"), kernelEnvironment, host, EPOCH + skew, nanos(END), omitted);
        return writeUserTrace(folder);
    }

    Path writeUserTrace(Path folder) throws IOException {
        user.write(
                folder.resolve(host).resolve("ust"),
                "hostname = vm; domain = ust;",
                host,
                EPOCH + skew + userSkew,
                nanos(END),
                "");
        return folder;
    }

    /** An event of our own emitters, for a span of a trace. */
    Lab emit(double time, int cpu, String kind, long trace, long span, String rest) {
        return emit(time, cpu, kind, kind.equals("detach") ? "" : "%032x %016x %s".formatted(trace, span, rest));
    }

    Lab emit(double time, int cpu, String kind, String message) {
        return emit(time, cpu, kind, message, 0);
    }

    /** The same with an age, in milliseconds. */
    Lab emit(double time, int cpu, String kind, String message, double age) {
        return sync(
                time,
                cpu,
                current[cpu],
                "lttng_jul:event",
                "msg",
                message,
                "logger_name",
                "org.spanwake.sync.v1",
                "method_name",
                kind,
                "class_name",
                kind.equals("start") ? "svc" : "",
                "long_millis",
                nanos(age));
    }
}
