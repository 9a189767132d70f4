package org.spanwake.cli.record;

import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.commons.io.function.IOSupplier;
import org.spanwake.engine.internal.ftrace.StateDump;

/**
 * Lists what existed before a recording, as LTTng's state dump does: threads, their pid namespaces, disks and open
 * descriptors. A process may end at any time, and is then left out.
 */
record ProcfsDump(Path proc, boolean withDescriptors) {
    /** The place of a thread's last CPU in its stat file, counted from its state. */
    private static final int CPU_FIELD = 36;

    /** {@code clock} is asked before each process, for the time to list it at. */
    void write(StateDump dump, IOSupplier<Long> clock) throws IOException {
        dump.begin(clock.get());
        for (String line : read(proc.resolve("diskstats")).lines().toList()) {
            String[] fields = line.strip().split(" +");
            dump.disk(Integer.parseInt(fields[0]), Integer.parseInt(fields[1]), fields[2]);
        }
        for (int pid : numbersIn(proc)) {
            dump.at(clock.get());
            Path process = proc.resolve(Integer.toString(pid));
            long namespace = inode(link(process.resolve("ns/pid")));
            for (int tid : numbersIn(process.resolve("task"))) {
                listThread(dump, process.resolve("task/" + tid), pid, tid, namespace);
            }
            for (int descriptor : withDescriptors ? numbersIn(process.resolve("fd")) : List.<Integer>of()) {
                String name = link(process.resolve("fd/" + descriptor));
                String flags = fields(process.resolve("fdinfo/" + descriptor)).get("flags");
                if (!name.isEmpty() && flags != null) {
                    dump.descriptor(pid, descriptor, Integer.parseUnsignedInt(flags, 8), name);
                }
            }
        }
        dump.end(clock.get());
    }

    private static void listThread(StateDump dump, Path task, int pid, int tid, long namespace) throws IOException {
        // A thread's name, in brackets, can hold any character.
        String stat = read(task.resolve("stat"));
        int nameEnd = stat.lastIndexOf(") ");
        Map<String, String> status = fields(task.resolve("status"));
        if (nameEnd < 0 || status.isEmpty()) {
            return;
        }
        String[] fields = stat.substring(nameEnd + 2).split(" ");
        String name = stat.substring(stat.indexOf('(') + 1, nameEnd);
        dump.thread(
                tid, pid, Integer.parseInt(fields[1]), name, fields[0].charAt(0), Integer.parseInt(fields[CPU_FIELD]));
        String[] tids = status.getOrDefault("NSpid", Integer.toString(tid)).split("\t");
        String[] pids = status.getOrDefault("NStgid", Integer.toString(pid)).split("\t");
        // procfs names only the innermost namespace.
        int level = Math.min(tids.length, pids.length) - 1;
        dump.namespace(tid, Integer.parseInt(tids[level]), Integer.parseInt(pids[level]), level, namespace);
    }

    /** Reads lines such as "NSpid:\t812\t1". */
    private static Map<String, String> fields(Path file) {
        Map<String, String> fields = new HashMap<>();
        for (String line : read(file).split("\n")) {
            int colon = line.indexOf(':');
            if (colon > 0) {
                fields.put(line.substring(0, colon), line.substring(colon + 1).strip());
            }
        }
        return fields;
    }

    /** The number in a link such as "pid:[4026531836]", or 0. */
    private static long inode(String link) {
        return link.matches("\\w+:\\[\\d{1,18}]") ? Long.parseLong(link.replaceAll("\\D", "")) : 0;
    }

    private static List<Integer> numbersIn(Path folder) {
        return KernelFiles.numbered(folder, "");
    }

    private static String read(Path file) {
        try {
            return new String(Files.readAllBytes(file), StandardCharsets.UTF_8);
        } catch (IOException gone) {
            return "";
        }
    }

    private static String link(Path file) {
        try {
            return Files.readSymbolicLink(file).toString();
        } catch (IOException gone) {
            return "";
        }
    }
}
