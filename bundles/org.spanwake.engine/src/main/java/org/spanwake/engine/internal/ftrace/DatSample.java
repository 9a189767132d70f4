package org.spanwake.engine.internal.ftrace;

import com.carrotsearch.hppc.LongArrayList;
import java.io.EOFException;
import java.io.IOException;
import java.util.Arrays;
import java.util.List;
import java.util.LongSummaryStatistics;
import java.util.stream.Stream;
import java.util.zip.ZipException;
import org.jspecify.annotations.Nullable;

/**
 * What the first and the last pages of a buffer's CPUs show: its times, and its real clock. The clock's label cannot
 * be trusted, as {@code trace-cmd extract} gives every instance that of the top buffer. But when a timer expires, the
 * kernel records the monotonic time that it read a moment before.
 */
final class DatSample {
    /** The clock of span events. */
    private static final String MONOTONIC = "mono";

    private static final int FIRST_PAGES = 64;
    private static final int MAX_LAST_PAGES = 1 << 12;
    private static final int MIN_TIMERS = 4;

    /** The tracer reads the same clock in a faster way, which may be a little behind. */
    private static final long MIN_LAG = -1_000;

    /** How long after reading the clock most timers are traced, even on an emulated CPU. */
    private static final long MAX_LAG = 100_000;

    /** The same where the label agrees, so that a slow machine is likelier than another clock. */
    private static final long MAX_LAG_IF_LABELLED = 1_000_000;

    /** A timer on the wall clock records Unix time, which is decades ahead. */
    private static final long WALL_CLOCK_LAG = -(1L << 59);

    final DatHeader.Buffer buffer;
    final LongSummaryStatistics times = new LongSummaryStatistics();
    boolean hasSwitches;

    private final PageReader reader;
    private final @Nullable EventFormat switches;
    private final @Nullable EventFormat timers;
    private final LongArrayList firstLags = new LongArrayList();
    private final LongArrayList lastLags = new LongArrayList();

    DatSample(DatInput file, DatHeader header, DatHeader.Buffer buffer) throws IOException {
        this.buffer = buffer;
        reader = new PageReader(header.kernel());
        switches = named(header.formats, "sched_switch");
        timers = named(header.formats, "hrtimer_expire_entry");
        for (DatHeader.Extent cpu : buffer.cpus()) {
            try {
                DatPages pages = new DatPages(file, buffer, cpu);
                read(pages, FIRST_PAGES, firstLags);
                pages.skipToEnd();
                read(pages, MAX_LAST_PAGES, lastLags);
            } catch (EOFException | ZipException | DamagedPageException e) {
                // The conversion meets it again, and reports it.
                continue;
            }
        }
    }

    private static @Nullable EventFormat named(List<EventFormat> formats, String name) {
        return formats.stream()
                .filter(format -> format.name().equals(name))
                .findFirst()
                .orElse(null);
    }

    private void read(DatPages pages, int limit, LongArrayList lags) throws IOException {
        EventFormat.Field now = timers == null ? null : timers.field("now");
        for (int page = 0; page < limit && pages.next(); page++) {
            reader.open(pages.data, pages.offset, pages.pageBytes);
            while (reader.next()) {
                times.accept(reader.time());
                hasSwitches |= switches != null && reader.id() == switches.id();
                if (timers != null && now != null && reader.id() == timers.id() && lags.size() < 1 << 16) {
                    long lag = reader.time() - reader.integer(now.offset(), now.size() == Long.BYTES ? Long.BYTES : 1);
                    if (lag > WALL_CLOCK_LAG) {
                        lags.add(lag);
                    }
                }
            }
        }
    }

    /** Whether its times count nanoseconds, as all but a few clocks do. */
    boolean countsNanos() {
        return whyNotMonotonic().isEmpty() || buffer.clock().matches("local|global|perf|mono|mono_raw|boot|tai");
    }

    /** Says why its times cannot be those of span events, as a clause. It is empty if they are. */
    String whyNotMonotonic() {
        boolean labelled = buffer.clock().equals(MONOTONIC);
        boolean instance = !buffer.name().isEmpty();
        List<Long> lags = Stream.of(firstLags, lastLags)
                .filter(sample -> sample.size() >= MIN_TIMERS)
                .map(DatSample::lowerQuartile)
                .toList();
        if (labelled && (!instance || lags.isEmpty())) {
            return "";
        } else if (lags.isEmpty()) {
            return "its clock is '" + buffer.clock() + "'"
                    + (instance ? ", going by a label that 'trace-cmd extract' takes from the top buffer" : "");
        } else if (lags.stream().allMatch(lag -> lag >= MIN_LAG && lag <= (labelled ? MAX_LAG_IF_LABELLED : MAX_LAG))) {
            return "";
        }
        return labelled
                ? "its timers show that its clock is not 'mono', although it is labelled so"
                : "its clock is '" + buffer.clock() + "'";
    }

    private static long lowerQuartile(LongArrayList sample) {
        long[] sorted = sample.toArray();
        Arrays.sort(sorted);
        return sorted[sorted.length / 4];
    }
}
