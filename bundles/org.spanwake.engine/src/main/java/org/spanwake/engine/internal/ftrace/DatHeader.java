package org.spanwake.engine.internal.ftrace;

import java.io.IOException;
import java.nio.ByteOrder;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.zip.ZipException;
import org.spanwake.engine.internal.io.InputException;

/** All of a trace.dat but its pages. The layouts are in trace-cmd's manual pages trace-cmd.dat.v6 and .v7. */
final class DatHeader {
    static final String MAGIC = "\u0017\u0008Dtracing";

    // The ids of options, and of the sections that they point to.
    private static final int DONE = 0;
    private static final int CPU_STATISTICS = 2;
    private static final int BUFFER = 3;
    private static final int CLOCK = 4;
    private static final int UNAME = 5;
    private static final int HEADERS = 16;
    private static final int EVENT_FORMATS = 18;

    // Bounds on what a file can make the reader do. Real ones have a few thousand formats and a few buffers.
    private static final int MAX_CPUS = 8192;
    private static final int MAX_FORMATS = 1 << 14;
    private static final int MAX_FORMAT_BYTES = 1 << 16;
    private static final int MAX_BUFFERS = 64;
    private static final int MAX_OPTION_SECTIONS = 4 * MAX_BUFFERS;

    private static final Pattern CHOSEN_CLOCK = Pattern.compile("\\[([\\w-]{1,40})]");
    private static final Pattern CPU = Pattern.compile("(?m)^CPU: (\\d{1,9})$");

    /** Where a CPU's pages are. */
    record Extent(int cpu, long offset, long bytes) {}

    /** The pages of tracefs's top buffer, whose name is empty, or of an instance. It lists no CPU that has none. */
    record Buffer(String name, String clock, int pageBytes, boolean compressed, List<Extent> cpus) {}

    final List<Buffer> buffers = new ArrayList<>();
    final List<EventFormat> formats = new ArrayList<>();
    private final Map<String, BufferCounters> counters = new HashMap<>();
    private final Map<Long, String> instances = new HashMap<>();
    private final Set<Integer> sectionsRead = new HashSet<>();
    private final DatInput file;
    private final int pageBytes;
    private int longBytes;
    private String clock = "";
    private String uname = "";
    private String bufferOfStatistics = "";

    /** Reads a file from its start, and tells {@code file} its byte order and compression. */
    DatHeader(DatInput file) throws IOException {
        this.file = file;
        file.skip(MAGIC.length());
        String version = file.name();
        if (!version.equals("6") && !version.equals("7")) {
            throw new InputException("it is not in version 6 or 7 of trace-cmd's format. Copy it again, or use"
                    + " 'trace-cmd convert --file-version 7'");
        }
        file.order = file.number(1) == 0 ? ByteOrder.LITTLE_ENDIAN : ByteOrder.BIG_ENDIAN;
        file.skip(1);
        pageBytes = pageSize(file);
        if (version.equals("6")) {
            readVersion6();
        } else {
            readVersion7();
        }
        if (longBytes == 0) {
            throw new ZipException("it does not describe its pages");
        }
    }

    private static int pageSize(DatInput in) throws IOException {
        long bytes = in.number(4);
        if (bytes < 256 || bytes > 1 << 22 || Long.bitCount(bytes) != 1) {
            throw new ZipException("its page size is " + bytes);
        }
        return (int) bytes;
    }

    private void readVersion6() throws IOException {
        readHeaders(file);
        for (long left = file.number(4); left > 0; left--) {
            // The formats of ftrace's own events.
            file.skip(file.number(8));
        }
        readFormats(file);
        // Symbols, the formats of printk, and the names of threads.
        file.skip(file.number(4));
        file.skip(file.number(4));
        file.skip(file.number(8));
        int cpus = cpuNumber(file);
        if (file.at(file.position).name().equals("options  ")) {
            file.name();
            for (int id = (int) file.number(2); id != DONE; id = (int) file.number(2)) {
                DatInput option = file.over(file.bytes(file.number(4)));
                if (id == BUFFER && instances.size() < MAX_BUFFERS) {
                    instances.put(option.number(8), option.name());
                } else {
                    readOption(id, option);
                }
            }
        }
        if (!file.at(file.position).name().equals("latency  ")) {
            readBuffer6("", file, cpus);
        }
        for (Map.Entry<Long, String> instance : instances.entrySet()) {
            readBuffer6(instance.getValue(), file.at(instance.getKey()), cpus);
        }
    }

    private void readBuffer6(String name, DatInput in, int cpus) throws IOException {
        in.expect("flyrecord");
        List<Extent> extents = new ArrayList<>();
        for (int cpu = 0; cpu < cpus; cpu++) {
            extents.add(new Extent(cpu, in.number(8), in.number(8)));
        }
        extents.removeIf(extent -> extent.bytes == 0);
        // A file that names a clock in its options names each buffer's here. Older ones are on the default clock.
        String label = clock.isEmpty() ? "local" : chosenClock(in.text(in.number(8)), clock);
        buffers.add(new Buffer(name, label, pageBytes, false, extents));
    }

    private static String chosenClock(String choices, String fallback) {
        Matcher chosen = CHOSEN_CLOCK.matcher(choices);
        return chosen.find() ? chosen.group(1) : fallback;
    }

    private void readVersion7() throws IOException {
        file.compression = file.name();
        if (!List.of("none", "zstd", "zlib").contains(file.compression)) {
            throw new InputException(
                    "it is not compressed with zstd or zlib. Use 'trace-cmd convert --compression none' on it");
        }
        file.name();
        long next = file.number(8);
        for (Set<Long> seen = new HashSet<>(); next != 0; ) {
            if (!seen.add(next) || seen.size() > MAX_OPTION_SECTIONS) {
                throw new ZipException("its options have no end");
            }
            DatInput options = section(next, DONE);
            for (int id = -1; id != DONE; ) {
                id = (int) options.number(2);
                DatInput option = options.over(options.bytes(options.number(4)));
                if (id == DONE) {
                    next = option.number(8);
                } else if (id == BUFFER && buffers.size() < MAX_BUFFERS) {
                    readBuffer7(option);
                } else if (id == HEADERS && sectionsRead.add(id)) {
                    readHeaders(section(option.number(8), id));
                } else if (id == EVENT_FORMATS && sectionsRead.add(id)) {
                    readFormats(section(option.number(8), id));
                } else {
                    readOption(id, option);
                }
            }
        }
    }

    /** Reads a section's header, and returns whether the section is compressed. */
    private static boolean enterSection(DatInput in, int id) throws IOException {
        if (in.number(2) != id) {
            throw new ZipException("a section is not where it should be");
        }
        boolean compressed = (in.number(2) & 1) != 0;
        // Its description and its size.
        in.skip(12);
        return compressed;
    }

    private DatInput section(long offset, int id) throws IOException {
        DatInput in = file.at(offset);
        if (!enterSection(in, id)) {
            return in;
        }
        int packedBytes = DatInput.blockSize(in.number(4));
        byte[] content = new byte[DatInput.blockSize(in.number(4))];
        in.unpack(packedBytes, content, content.length);
        return in.over(content);
    }

    private void readBuffer7(DatInput option) throws IOException {
        boolean compressed = enterSection(file.at(option.number(8)), BUFFER);
        String name = option.name();
        String label = option.name();
        int bufferPageBytes = pageSize(option);
        Map<Integer, Extent> extents = new TreeMap<>();
        for (int left = cpuNumber(option); left > 0; left--) {
            Extent extent = new Extent(cpuNumber(option), option.number(8), option.number(8));
            if (extents.put(extent.cpu, extent) != null) {
                throw new ZipException("it lists CPU " + extent.cpu + " twice");
            }
        }
        extents.values().removeIf(extent -> extent.bytes == 0);
        buffers.add(new Buffer(name, label, bufferPageBytes, compressed, List.copyOf(extents.values())));
    }

    private static int cpuNumber(DatInput in) throws IOException {
        long number = in.number(4);
        if (number > MAX_CPUS) {
            throw new ZipException("it claims " + number + " CPUs");
        }
        return (int) number;
    }

    private void readHeaders(DatInput in) throws IOException {
        in.expect("header_page");
        longBytes = TracedKernel.longBytesIn(in.text(in.number(8)));
        in.expect("header_event");
        in.skip(in.number(8));
    }

    private void readFormats(DatInput in) throws IOException {
        for (long systems = in.number(4); systems > 0; systems--) {
            String system = in.name();
            for (long events = in.number(4); events > 0; events--) {
                long bytes = in.number(8);
                // What follows the fields is for printing, and can be far longer than they are.
                String text = in.at(in.position).text(Math.min(bytes, MAX_FORMAT_BYTES));
                in.skip(bytes);
                if (formats.size() == MAX_FORMATS) {
                    throw new ZipException("it has too many kinds of event");
                }
                formats.add(EventFormat.parse(system, text));
            }
        }
    }

    private void readOption(int id, DatInput option) throws IOException {
        if (id != CLOCK && id != UNAME && id != CPU_STATISTICS) {
            return;
        }
        String text = option.text(option.size).replace("\0", "").strip();
        if (id == CLOCK) {
            clock = chosenClock(text, "local");
        } else if (id == UNAME) {
            uname = text;
        } else if (text.startsWith("Buffer: ")) {
            bufferOfStatistics = text.substring("Buffer: ".length());
        } else if (counters.size() < MAX_CPUS * MAX_BUFFERS) {
            Matcher cpu = CPU.matcher(text);
            if (cpu.find()) {
                counters.put(cpu.group(1) + " " + bufferOfStatistics, BufferCounters.parse(text));
            }
        }
    }

    BufferCounters counters(Buffer buffer, int cpu) {
        return counters.getOrDefault(cpu + " " + buffer.name, new BufferCounters(0, 0, 0, 0));
    }

    TracedKernel kernel() {
        // Such as "Linux lab 6.1.0-47-cloud-amd64 x86_64".
        String[] words = uname.matches("\\S+( \\S{1,255}){3}") ? uname.split(" ") : new String[] {"", "", "", ""};
        return new TracedKernel(words[1], words[2], words[3], file.order, longBytes);
    }
}
