package org.spanwake.engine.internal.ftrace;

import static java.util.Objects.requireNonNull;

import java.io.EOFException;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.channels.FileChannel;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentSkipListMap;
import java.util.concurrent.atomic.AtomicLong;
import java.util.zip.ZipException;
import org.spanwake.ctf.TraceSeries;
import org.spanwake.ctf.model.Clock;
import org.spanwake.engine.internal.io.Compression;
import org.spanwake.engine.internal.io.InputException;
import org.spanwake.engine.internal.model.Tracer;
import org.spanwake.engine.internal.store.Parallel;

/**
 * A recording of trace-cmd, which can be converted to a kernel trace. Of several buffers, that with context switches is
 * read. Its exceptions' messages are clauses about the file, which do not name it.
 */
public final class TraceDat {
    /** Pages compress about tenfold, and nearly empty ones a few hundredfold. */
    public static final Compression.Limit EXPANSION = new Compression.Limit(1000, 16 << 20);

    /**
     * {@code trace-cmd record} saves the formats of the events that it enables, but {@code extract} and {@code -a} save
     * all that the kernel has. Even a small kernel has more groups of events than this.
     */
    private static final int MAX_CHOSEN_SYSTEMS = 24;

    private static final long GIGA = 1_000_000_000;

    private final Path path;
    private final DatHeader header;
    private final DatInput layout;
    private final DatSample sample;

    /** Reads a file's header, and a few of its pages. */
    public TraceDat(Path path) throws IOException {
        this.path = path;
        try (FileChannel channel = FileChannel.open(path)) {
            layout = new DatInput(channel);
            header = new DatHeader(layout);
            List<DatSample> samples = new ArrayList<>();
            for (DatHeader.Buffer buffer : header.buffers) {
                samples.add(new DatSample(layout, header, buffer));
            }
            sample = samples.stream()
                    .filter(each -> each.times.getCount() > 0)
                    .max(Comparator.comparing((DatSample each) -> each.hasSwitches)
                            .thenComparing(each -> each.whyNotMonotonic().isEmpty())
                            .thenComparingLong(each -> each.buffer.cpus().stream()
                                    .mapToLong(DatHeader.Extent::bytes)
                                    .sum()))
                    .orElseThrow(() -> new InputException("it has no events that can be read. Copy it again after"
                            + " trace-cmd has ended; 'trace-cmd extract' needs -B for an instance"));
        } catch (EOFException e) {
            throw new InputException("it is cut off, or damaged, so that its events cannot be found. Copy it again"
                    + " after trace-cmd has ended");
        } catch (ZipException e) {
            throw new InputException("it is damaged: " + e.getMessage() + ". Copy it again");
        }
    }

    /** Whether a file with these first bytes is one. */
    public static boolean startsWithMagic(byte[] head) {
        int length = Math.min(head.length, DatHeader.MAGIC.length());
        return new String(head, 0, length, StandardCharsets.ISO_8859_1).equals(DatHeader.MAGIC);
    }

    public String hostname() {
        return header.kernel().hostname();
    }

    /** Whether it was recorded during an interval of its own clock. */
    public boolean overlaps(long from, long to) {
        return from <= sample.times.getMax() && to >= sample.times.getMin();
    }

    public boolean overlaps(TraceDat other) {
        return overlaps(other.sample.times.getMin(), other.sample.times.getMax());
    }

    /** The names of the other buffers that have events. The top buffer's is empty. */
    public List<String> buffersLeftOut() {
        return header.buffers.stream()
                .filter(buffer -> buffer != sample.buffer && !buffer.cpus().isEmpty())
                .map(DatHeader.Buffer::name)
                .toList();
    }

    /** Refuses a clock that is not that of span events. With no spans to match, any that counts nanoseconds will do. */
    public void checkClock(boolean withSpans) throws InputException {
        if (withSpans ? !sample.whyNotMonotonic().isEmpty() : !sample.countsNanos()) {
            throw new InputException(sample.whyNotMonotonic() + ". Spans are on the clock 'mono', so its events cannot"
                    + " be matched with theirs. Record again with 'trace-cmd record -C mono', with -C after any -B");
        }
    }

    /**
     * Writes the kernel trace. A CPU's events end where its pages are cut off or damaged, and the trace notes that.
     *
     * @param clockId the UUID of the clock that span events have, or empty
     * @param clockOffset the Unix time of that clock's zero
     */
    public void convert(Path folder, String clockId, long clockOffset) throws IOException {
        Clock clock = new Clock(clockId, GIGA, clockOffset);
        FtraceConverter converter = new FtraceConverter(
                folder, header.kernel(), clock, Tracer.TRACE_CMD, header.formats, new TraceSeries());
        if (header.formats.stream().map(EventFormat::system).distinct().count() <= MAX_CHOSEN_SYSTEMS) {
            // An event that the engine relies on counts only if it occurs, in case another buffer has it.
            header.formats.stream()
                    .filter(format -> !format.name().matches("sched_(switch|wak.*)|(softirq|hrtimer)_.*"))
                    .forEach(converter::declare);
        }
        List<String> damage = convertCpus(converter);
        if (!damage.isEmpty()) {
            converter.noteDamage("events end early on "
                    + String.join(", ", damage.subList(0, Math.min(4, damage.size())))
                    + (damage.size() > 4 ? " and more" : ""));
        }
        converter.close(Long.MAX_VALUE, 0);
    }

    /** Converts the CPUs on all cores. Returns a description of each whose events end early. */
    private List<String> convertCpus(FtraceConverter converter) throws IOException {
        Map<CpuConverter, List<DatHeader.Extent>> cpus = new LinkedHashMap<>();
        for (DatHeader.Extent extent : sample.buffer.cpus()) {
            cpus.computeIfAbsent(converter.cpu(extent.cpu()), unused -> new ArrayList<>())
                    .add(extent);
        }
        Map<Integer, String> damage = new ConcurrentSkipListMap<>();
        try (FileChannel channel = FileChannel.open(path)) {
            DatInput file = layout.like(new DatInput(channel), 0);
            AtomicLong allowed = new AtomicLong(EXPANSION.bytesFor(file.size));
            List<Runnable> tasks = new ArrayList<>();
            cpus.forEach((cpu, extents) -> tasks.add(() -> {
                for (DatHeader.Extent extent : extents) {
                    try {
                        convert(file, extent, cpu, allowed);
                    } catch (EOFException | ZipException | DamagedPageException e) {
                        String cause = e instanceof EOFException ? "cut off" : e.getMessage();
                        damage.put(extent.cpu(), "CPU " + extent.cpu() + " (" + cause + ")");
                        cpu.endEarly();
                    } catch (IOException e) {
                        throw new UncheckedIOException(e);
                    }
                }
            }));
            Parallel.run(tasks);
            if (allowed.get() <= 0) {
                throw new InputException("it unpacks to more than " + EXPANSION.times() + " times its size, which is"
                        + " the limit. If it is sound, use 'trace-cmd convert --compression none' on it");
            }
        } catch (UncheckedIOException e) {
            throw requireNonNull(e.getCause());
        }
        return List.copyOf(damage.values());
    }

    /** @param allowed the bytes of pages that all CPUs together may still have */
    private void convert(DatInput file, DatHeader.Extent extent, CpuConverter cpu, AtomicLong allowed)
            throws IOException {
        DatPages pages = new DatPages(file, sample.buffer, extent);
        for (; allowed.get() > 0 && pages.next(); allowed.addAndGet(-pages.pageBytes)) {
            cpu.page(pages.data, pages.offset, pages.pageBytes);
        }
        BufferCounters losses = header.counters(sample.buffer, extent.cpu());
        cpu.lostInAll(losses.overwritten());
        cpu.dropped(losses.dropped(), sample.times.getMax());
    }
}
