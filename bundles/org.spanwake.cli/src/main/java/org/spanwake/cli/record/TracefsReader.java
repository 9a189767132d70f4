package org.spanwake.cli.record;

import static org.spanwake.engine.internal.model.Tracer.TRACEFS;

import java.io.Closeable;
import java.io.IOException;
import java.nio.ByteOrder;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Deque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.commons.io.IOUtils;
import org.spanwake.ctf.TraceSeries;
import org.spanwake.ctf.model.Clock;
import org.spanwake.engine.internal.ftrace.CpuConverter;
import org.spanwake.engine.internal.ftrace.EventFormat;
import org.spanwake.engine.internal.ftrace.FtraceConverter;
import org.spanwake.engine.internal.ftrace.StateDump;
import org.spanwake.engine.internal.ftrace.TracedKernel;

/**
 * Empties the buffers of a tracefs instance into traces in LTTng's layout. The kernel's pages hold the first bytes of
 * packets, so they go to the converter through memory alone.
 */
final class TracefsReader implements Closeable {
    static final String FOLDER = "kernel";

    private final KernelFiles kernel;
    private final TracedKernel traced;
    private final Clock clock;
    private final TraceSeries series = new TraceSeries();
    private final List<EventFormat> formats;
    private final List<CpuBuffer> buffers = new ArrayList<>();
    private final byte[] page = CpuBuffer.newPage();

    /** How many events each CPU had lost at its last snapshot. */
    private final Map<Integer, Long> lostBefore = new HashMap<>();

    TracefsReader(TracefsInstance instance, KernelFiles kernel, List<EventFormat> formats) throws IOException {
        this.kernel = kernel;
        this.formats = formats;
        clock = kernel.clock();
        traced = new TracedKernel(
                kernel.sysctl("hostname"),
                kernel.sysctl("osrelease"),
                Shell.run("uname -m").output().strip(),
                ByteOrder.nativeOrder(),
                TracedKernel.longBytesIn(Files.readString(instance.file("events/header_page"))));
        for (int cpu : KernelFiles.numbered(instance.file("per_cpu"), "cpu")) {
            buffers.add(new CpuBuffer(cpu, instance.file("per_cpu/cpu" + cpu)));
        }
    }

    /** Begins or continues the trace, in {@code kernel} below a folder. As LTTng's, other users cannot read it. */
    Trace open(Path parent) throws IOException {
        Path folder = Files.createDirectory(
                parent.resolve(FOLDER),
                PosixFilePermissions.asFileAttribute(PosixFilePermissions.fromString("rwxrwx---")));
        FtraceConverter converter = new FtraceConverter(folder, traced, clock, TRACEFS, formats, series);
        formats.forEach(converter::declare);
        return new Trace(converter);
    }

    long lost() throws IOException {
        long lost = 0;
        for (CpuBuffer buffer : buffers) {
            lost += buffer.counts().lost();
        }
        return lost;
    }

    /** One trace that is being written. A CPU that is offline joins it with its first page. */
    final class Trace {
        private final FtraceConverter converter;
        private final StateDump stateDump;
        private final Map<Integer, CpuConverter> cpus = new HashMap<>();

        private Trace(FtraceConverter converter) throws IOException {
            this.converter = converter;
            stateDump = converter.stateDump();
            for (CpuBuffer buffer : buffers) {
                if (kernel.isOnline(buffer.cpu)) {
                    cpu(buffer);
                }
            }
        }

        private CpuConverter cpu(CpuBuffer buffer) throws IOException {
            CpuConverter cpu = cpus.get(buffer.cpu);
            if (cpu == null) {
                cpu = converter.cpu(buffer.cpu);
                cpus.put(buffer.cpu, cpu);
            }
            return cpu;
        }

        StateDump stateDump() {
            return stateDump;
        }

        synchronized void readAll() throws IOException {
            for (CpuBuffer buffer : buffers) {
                buffer.drain(page, (bytes, length) -> cpu(buffer).page(bytes, 0, length));
            }
        }

        /** Moves the events up to {@code end}, and those that have come since, to {@code kernel} below a folder. */
        synchronized void rotate(Path parent, long begin, long end) throws IOException {
            readAll();
            converter.rotate(parent.resolve(FOLDER), begin, end);
        }

        /** Reads the last of the events so far, and has the losses counted to the last event. */
        void readRest() throws IOException {
            readAll();
            for (CpuBuffer buffer : buffers) {
                if (cpus.containsKey(buffer.cpu)) {
                    cpu(buffer).lostInAll(buffer.counts().lost());
                }
            }
        }

        /** Reads a snapshot. What was overwritten, or does not fit, is before its start and is no loss. */
        void readNewest(long bytesPerCpu) throws IOException {
            for (CpuBuffer buffer : buffers) {
                Deque<byte[]> newest = new ArrayDeque<>();
                long overwritten = buffer.counts().overwritten();
                boolean[] isCut = {overwritten > lostBefore.getOrDefault(buffer.cpu, 0L)};
                lostBefore.put(buffer.cpu, overwritten);
                buffer.drain(page, (bytes, length) -> {
                    newest.add(Arrays.copyOf(bytes, length));
                    if ((long) newest.size() * length > bytesPerCpu) {
                        newest.removeFirst();
                        isCut[0] = true;
                    }
                });
                if (isCut[0]) {
                    cpu(buffer).snapshot();
                }
                for (byte[] bytes : newest) {
                    cpu(buffer).page(bytes, 0, bytes.length);
                }
            }
        }

        void close(long begin, long end) throws IOException {
            converter.close(begin, end);
        }
    }

    @Override
    public void close() throws IOException {
        IOUtils.close(buffers.toArray(Closeable[]::new));
    }
}
