package org.spanwake.engine.internal.ftrace;

import com.carrotsearch.hppc.IntObjectHashMap;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;
import org.spanwake.ctf.CtfWriter;
import org.spanwake.ctf.TraceSeries;
import org.spanwake.ctf.model.Clock;
import org.spanwake.engine.internal.model.Tracer;

/**
 * Writes a kernel trace in LTTng's layout, from the pages of the kernel's own tracer. It keeps no events and makes no
 * object for one. Each CPU's converter may be used by a thread of its own; all else is for one thread.
 */
public final class FtraceConverter {
    /** The entry of the trace's {@code env} that has the {@link Tracer#id} of what really recorded it. */
    public static final String TRACER = "spanwake_tracer";

    /** The entry that says what was wrong with the file that the pages came from. */
    public static final String DAMAGE = "spanwake_damage";

    private final CtfWriter trace;
    private final TracedKernel kernel;
    private final IntObjectHashMap<EventFormat> formats = new IntObjectHashMap<>();
    private final @Nullable Translation[] translations = new Translation[1 << Short.SIZE];
    private final Map<Integer, CpuConverter> cpus = new TreeMap<>();
    private final SyscallTranslations syscalls;
    private final PacketTranslations packets;

    private @Nullable StateDump stateDump;

    /** @param formats of all events that the pages may hold; any others are left out */
    public FtraceConverter(
            Path folder, TracedKernel kernel, Clock clock, Tracer tracer, List<EventFormat> formats, TraceSeries series)
            throws IOException {
        // Trace Compass knows a kernel trace, and chooses the names of its events, by this tracer and version.
        Map<String, Object> env = Map.of(
                "domain",
                "kernel",
                "sysname",
                "Linux",
                "tracer_name",
                "lttng-modules",
                "tracer_major",
                2,
                "tracer_minor",
                13,
                "tracer_patchlevel",
                0,
                "hostname",
                kernel.hostname(),
                "kernel_release",
                kernel.release(),
                "spanwake_layout",
                1,
                TRACER,
                tracer.id);
        trace = new CtfWriter(folder, env, clock, "s32 _tid;", series);
        this.kernel = kernel;
        formats.forEach(format -> this.formats.put(format.id(), format));
        syscalls = new SyscallTranslations(trace::declare, kernel, formats);
        packets = new PacketTranslations(trace::declare, formats);
    }

    /** Declares a class of the trace's events, and returns its id. */
    @FunctionalInterface
    interface Declarer {
        int declare(String name, String fields);
    }

    /** Says that an event was enabled, whether or not it occurs. Any other is declared when it first occurs. */
    public void declare(EventFormat format) {
        translation(format.id() & 0xFFFF);
    }

    Translation translation(int id) {
        // A translation does not change, so it may be found without the lock.
        Translation known = translations[id];
        return known != null ? known : addTranslation(id);
    }

    private synchronized Translation addTranslation(int id) {
        Translation known = translations[id];
        if (known == null) {
            EventFormat format = formats.get(id);
            known = format == null ? Translation.NONE : translate(format);
            translations[id] = known;
        }
        return known;
    }

    private Translation translate(EventFormat format) {
        return syscalls.of(format).or(() -> packets.of(format)).orElseGet(() -> CopiedEvent.of(format, trace::declare));
    }

    /** The converter of a CPU. A CPU that is never asked for is not in the trace. */
    public CpuConverter cpu(int number) throws IOException {
        CpuConverter cpu = cpus.get(number);
        if (cpu == null) {
            cpu = new CpuConverter(this, kernel, trace.stream("kernel", number));
            cpus.put(number, cpu);
        }
        return cpu;
    }

    public StateDump stateDump() throws IOException {
        if (stateDump == null) {
            stateDump = new StateDump(trace::declare, trace.stream("statedump", 0));
        }
        return stateDump;
    }

    void noteDamage(String note) {
        trace.setEnv(DAMAGE, note);
    }

    /** Moves the trace so far to a new folder, and goes on. See {@link CtfWriter#rotate}. */
    public void rotate(Path chunk, long begin, long end) throws IOException {
        trace.rotate(chunk, begin, end);
    }

    /** Ends the trace, given when tracing began and ended: {@code Long.MAX_VALUE} and 0 if that is not known. */
    public void close(long begin, long end) throws IOException {
        for (CpuConverter cpu : cpus.values()) {
            cpu.calls.release();
        }
        trace.close(begin, end);
    }
}
