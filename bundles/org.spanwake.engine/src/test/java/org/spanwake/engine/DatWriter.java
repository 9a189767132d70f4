package org.spanwake.engine;

import com.github.luben.zstd.Zstd;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.ByteOrder;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.zip.DeflaterOutputStream;

/** Writes a trace.dat of made-up events, as trace-cmd's manual and the kernel's ring_buffer.h lay it out. */
final class DatWriter {
    /** A field is a C type, a name and a size, where L is the size of a long. */
    private static final String FORMATS = """
            sched/sched_switch: char prev_comm[16] 16, pid_t prev_pid 4, int prev_prio 4, long prev_state L, \
            char next_comm[16] 16, pid_t next_pid 4, int next_prio 4
            sched/sched_waking: pid_t pid 4, int target_cpu 4
            sched/sched_wakeup: pid_t pid 4, int target_cpu 4
            sched/sched_process_fork: pid_t parent_pid 4, pid_t child_pid 4
            sched/sched_process_exec: __data_loc char[] filename 4, pid_t pid 4, pid_t old_pid 4
            task/task_newtask: pid_t pid 4, unsigned long clone_flags L
            irq/softirq_entry: unsigned int vec 4
            irq/softirq_exit: unsigned int vec 4
            irq_vectors/local_timer_entry: int vector 4
            timer/hrtimer_expire_entry: void * hrtimer L, s64 now 8, void * function L
            timer/hrtimer_expire_exit: void * hrtimer L
            block/block_rq_issue: dev_t dev 4, sector_t sector 8, unsigned int nr_sector 4, char rwbs[8] 8
            raw_syscalls/sys_enter: long id L, unsigned long args[6] 48
            raw_syscalls/sys_exit: long id L, long ret L
            syscalls/sys_enter_openat: int __syscall_nr 4, int dfd L, const char * filename L, int flags L
            syscalls/sys_exit_openat: int __syscall_nr 4, long ret L
            net/net_dev_queue: unsigned int len 4
            mine/send: u32 len 4, __data_loc char[] name 4, u64 head[] 80
            mine/path_openat: __rel_loc char[] filename 4
            mine/peer_connect: u64 sockaddr[] 24
            mine/peer_accept: u64 sockaddr[] 24
            mine/new_fd: u32 fd 4""";

    int version = 7;
    String compression = "none";
    ByteOrder order = ByteOrder.LITTLE_ENDIAN;
    int longBytes = 8;
    int pageBytes = 4096;
    String instance = "";
    String clock = "mono";
    String machine = "x86_64";
    String statistics = "";

    /** Added to the time of each event, but not to its fields. */
    long clockError;

    /** The flags of the events that follow; 8 is a hard interrupt. */
    int flags;

    private final Map<String, List<String>> formats = new LinkedHashMap<>();
    private final Map<Integer, Cpu> cpus = new TreeMap<>();

    DatWriter() {
        FORMATS.lines().forEach(line -> formats.put(line.split(": ")[0], List.of(line.split(": ")[1].split(", "))));
    }

    private final class Bytes extends ByteArrayOutputStream {
        Bytes number(long value, int bytes) {
            for (int i = 0; i < bytes; i++) {
                write((int) (value >> 8 * (order == ByteOrder.BIG_ENDIAN ? bytes - 1 - i : i)));
            }
            return this;
        }

        Bytes add(byte[] bytes) {
            writeBytes(bytes);
            return this;
        }

        Bytes add(Bytes other) {
            return add(other.toByteArray());
        }

        Bytes name(String text) {
            return add(ascii(text + "\0"));
        }

        Bytes sized(String text) {
            return number(text.length(), 8).add(ascii(text));
        }

        Bytes align(int to) {
            return add(new byte[-size() & to - 1]);
        }

        Bytes option(int id, Bytes content) {
            return number(id, 2).number(content.size(), 4).add(content);
        }

        Bytes header(int type, long delta) {
            return number(order == ByteOrder.BIG_ENDIAN ? (long) type << 27 | delta : delta << 5 | type, 4);
        }
    }

    private static byte[] ascii(String text) {
        return text.getBytes(StandardCharsets.ISO_8859_1);
    }

    private final class Cpu {
        final Bytes pages = new Bytes();
        Bytes records = new Bytes();
        long pageTime;
        long time;
        long lost;

        void endPage() {
            if (records.size() > 0) {
                // A 64-bit kernel extends the sign of the flags.
                long commit = records.size() | (lost > 0 ? -1L << 30 : lost < 0 ? -1L << 31 : 0);
                pages.number(pageTime, 8).number(commit, longBytes).add(records);
                pages.number(Math.max(0, lost), longBytes).align(pageBytes);
                records = new Bytes();
                lost = 0;
            }
        }

        void add(long at, Bytes event) {
            if (records.size() + event.size() + 64 > pageBytes) {
                endPage();
            }
            if (records.size() == 0) {
                pageTime = at;
                time = at;
            }
            long delta = at - time;
            time = at;
            if (delta >> 27 != 0) {
                // The kernel writes a long delta, or in an interrupt the whole time.
                long stamp = flags == 0 ? delta : at;
                records.header(flags == 0 ? 30 : 31, stamp & (1 << 27) - 1).number(stamp >> 27, 4);
                delta = 0;
            } else if (delta > 1000) {
                // An event that a filter has discarded.
                records.header(29, 1000).number(8, 4).number(-1, 4);
                delta -= 1000;
            }
            if (event.size() > 112) {
                records.header(0, delta).number(event.size() + 4, 4).add(event);
            } else {
                records.header(event.size() / 4, delta).add(event);
            }
        }
    }

    private int sizeOf(String field) {
        return field.endsWith(" L") ? longBytes : Integer.parseInt(field.replaceFirst(".* ", ""));
    }

    /** Adds an event. Its values are numbers, texts, bytes, or registers in an array. */
    DatWriter event(long time, int cpu, int tid, String name, Object... values) {
        List<String> names = new ArrayList<>(formats.keySet());
        String key = names.stream()
                .filter(each -> each.endsWith("/" + name))
                .findFirst()
                .orElseThrow();
        Bytes event = new Bytes()
                .number(names.indexOf(key) + 300, 2)
                .number(flags, 1)
                .number(0, 1)
                .number(tid, 4);
        Bytes strings = new Bytes();
        List<String> fields = formats.get(key);
        int fixed = 8 + fields.stream().mapToInt(this::sizeOf).sum();
        for (int i = 0; i < fields.size(); i++) {
            int size = sizeOf(fields.get(i));
            if (fields.get(i).contains("_loc ")) {
                int offset = fixed + strings.size() - (fields.get(i).startsWith("__rel") ? event.size() + 4 : 0);
                event.number(values[i].toString().length() + 1 << 16 | offset, 4);
                strings.name(values[i].toString());
            } else if (values[i] instanceof Number number) {
                event.number(number.longValue(), size);
            } else if (values[i] instanceof long[] registers) {
                Bytes all = new Bytes();
                Arrays.stream(registers).forEach(register -> all.number(register, longBytes));
                event.add(Arrays.copyOf(all.toByteArray(), size));
            } else {
                event.add(Arrays.copyOf(values[i] instanceof byte[] bytes ? bytes : ascii((String) values[i]), size));
            }
        }
        cpus.computeIfAbsent(cpu, unused -> new Cpu())
                .add(time + clockError, event.add(strings).align(4));
        return this;
    }

    DatWriter run(long time, int cpu, int previous, int state, int next) {
        return event(time, cpu, previous, "sched_switch", "t" + previous, previous, 120, state, "t" + next, next, 120);
    }

    /** A timer expires, and wakes a thread unless that is 0. */
    DatWriter timer(long time, int cpu, int woken) {
        event(time, cpu, 0, "hrtimer_expire_entry", 64, time - 2000, 128);
        if (woken != 0) {
            event(time, cpu, 0, "sched_waking", woken, cpu).event(time, cpu, 0, "sched_wakeup", woken, cpu);
        }
        return event(time, cpu, 0, "hrtimer_expire_exit", 64);
    }

    /** Marks a loss before the CPU's next event. A negative count is one that the page has no room for. */
    DatWriter lose(int cpu, long count) {
        Cpu known = cpus.computeIfAbsent(cpu, unused -> new Cpu());
        known.endPage();
        known.lost = count;
        return this;
    }

    private Bytes headers() {
        String page = "\tfield: u64 timestamp;\toffset:0;\tsize:8;\tsigned:0;\n"
                + "\tfield: local_t commit;\toffset:8;\tsize:" + longBytes + ";\tsigned:1;\n"
                + "\tfield: char data;\toffset:" + (8 + longBytes) + ";\tsize:" + (pageBytes - 8 - longBytes)
                + ";\tsigned:1;\n";
        return new Bytes().name("header_page").sized(page).name("header_event").sized("");
    }

    private Bytes eventFormats() {
        Bytes out = new Bytes().number(formats.size(), 4);
        int id = 300;
        for (Map.Entry<String, List<String>> format : formats.entrySet()) {
            StringBuilder text = new StringBuilder("name: " + format.getKey().split("/")[1] + "\nID: " + id++
                    + "\nformat:\n\tfield:unsigned short common_type;\toffset:0;\tsize:2;\tsigned:0;\n"
                    + "\tfield:int common_pid;\toffset:4;\tsize:4;\tsigned:1;\n\n");
            int offset = 8;
            for (String field : format.getValue()) {
                boolean signed = field.matches("(int|long|pid_t|s64) .*");
                text.append("\tfield:%s;\toffset:%d;\tsize:%d;\tsigned:%d;\n"
                        .formatted(field.replaceFirst(" \\w+$", ""), offset, sizeOf(field), signed ? 1 : 0));
                offset += sizeOf(field);
            }
            out.name(format.getKey().split("/")[0]).number(1, 4).sized(text + "\nprint fmt: \"\"\n");
        }
        return out;
    }

    private Bytes commonOptions() {
        return new Bytes()
                .option(4, new Bytes().name("global [" + clock + "] counter\n"))
                .option(5, new Bytes().name("Linux vm 6.1.0 " + machine))
                .option(2, new Bytes().name("CPU: 0\n" + statistics));
    }

    byte[] bytes() throws IOException {
        cpus.values().forEach(Cpu::endPage);
        Bytes file = new Bytes().add(ascii("\u0017\u0008Dtracing")).name(Integer.toString(version));
        file.number(order == ByteOrder.BIG_ENDIAN ? 1 : 0, 1)
                .number(longBytes, 1)
                .number(pageBytes, 4);
        return (version == 6 ? version6(file) : version7(file)).toByteArray();
    }

    private Bytes version6(Bytes file) {
        file.add(headers())
                .number(0, 4)
                .add(eventFormats())
                .number(0, 4)
                .number(0, 4)
                .number(0, 8);
        file.number(cpus.size(), 4).name("options  ").add(commonOptions());
        String label = "[" + clock + "]";
        int listBytes = 10 + 16 * cpus.size() + 8 + label.length();
        if (!instance.isEmpty()) {
            long start = file.size() + 6 + 8 + instance.length() + 1 + 2 + listBytes;
            file.option(3, new Bytes().number(start, 8).name(instance)).number(0, 2);
            file.name("flyrecord").add(new byte[16 * cpus.size()]).sized(label);
        } else {
            file.number(0, 2);
        }
        long offset = file.size() + listBytes + pageBytes - 1 & -pageBytes;
        file.name("flyrecord");
        for (Cpu cpu : cpus.values()) {
            file.number(offset, 8).number(cpu.pages.size(), 8);
            offset += cpu.pages.size();
        }
        file.sized(label).align(pageBytes);
        cpus.values().forEach(cpu -> file.add(cpu.pages));
        return file;
    }

    private Bytes version7(Bytes start) throws IOException {
        start.name(compression).name("1");
        int base = start.size() + 8;
        boolean packs = !compression.equals("none");
        Bytes file = new Bytes().add(new byte[base]);
        Bytes options = commonOptions().option(8, new Bytes().number(cpus.size(), 4));
        for (Map.Entry<Integer, Bytes> part : new TreeMap<>(Map.of(16, headers(), 18, eventFormats())).entrySet()) {
            options.option(part.getKey(), new Bytes().number(file.size(), 8));
            section(file, part.getKey(), packs, packs ? pack(part.getValue().toByteArray()) : part.getValue());
        }
        Bytes buffer = new Bytes().number(file.size(), 8).name(instance).name(clock);
        buffer.number(pageBytes, 4).number(cpus.size(), 4);
        section(file, 3, packs, new Bytes());
        for (Map.Entry<Integer, Cpu> cpu : cpus.entrySet()) {
            byte[] pages = cpu.getValue().pages.toByteArray();
            Bytes data = packs ? new Bytes().number(pages.length / pageBytes, 4) : new Bytes().add(pages);
            for (int at = 0; packs && at < pages.length; at += pageBytes) {
                data.add(pack(Arrays.copyOfRange(pages, at, at + pageBytes)));
            }
            buffer.number(cpu.getKey(), 4)
                    .number(file.align(pageBytes).size(), 8)
                    .number(data.size(), 8);
            file.add(data);
        }
        start.number(file.size(), 8);
        section(file, 0, false, options.option(3, buffer).option(0, new Bytes().number(0, 8)));
        return start.add(Arrays.copyOfRange(file.toByteArray(), base, file.size()));
    }

    private static void section(Bytes file, int id, boolean packed, Bytes content) {
        file.number(id, 2)
                .number(packed ? 1 : 0, 2)
                .number(0, 4)
                .number(content.size(), 8)
                .add(content);
    }

    private Bytes pack(byte[] plain) throws IOException {
        ByteArrayOutputStream deflated = new ByteArrayOutputStream();
        try (DeflaterOutputStream out = new DeflaterOutputStream(deflated)) {
            out.write(plain);
        }
        byte[] packed = compression.equals("zlib") ? deflated.toByteArray() : Zstd.compress(plain);
        return new Bytes().number(packed.length, 4).number(plain.length, 4).add(packed);
    }
}
