package org.spanwake.cli.record;

import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.commons.io.function.IOSupplier;
import org.jspecify.annotations.Nullable;
import org.spanwake.cli.procfs.Task;
import org.spanwake.engine.internal.ftrace.StateDump;

/**
 * Lists what existed before a recording, as LTTng's state dump does: threads, their pid namespaces, disks and open
 * descriptors. A process may end at any time, and is then left out.
 */
record ProcfsDump(Path proc, boolean withDescriptors) {
    /** The place of a thread's last CPU in its stat file, counted from its state. */
    private static final int CPU_FIELD = 36;

    private static final Pattern FLAGS = Pattern.compile("(?m)^flags:\\t([0-7]+)$");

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
            long namespace = namespaceOf(new Task(process));
            for (int tid : numbersIn(process.resolve("task"))) {
                listThread(dump, process.resolve("task/" + tid), pid, tid, namespace);
            }
            for (int descriptor : withDescriptors ? numbersIn(process.resolve("fd")) : List.<Integer>of()) {
                String name = link(process.resolve("fd/" + descriptor));
                Matcher flags = FLAGS.matcher(read(process.resolve("fdinfo/" + descriptor)));
                if (!name.isEmpty() && flags.find()) {
                    dump.descriptor(pid, descriptor, Integer.parseUnsignedInt(flags.group(1), 8), name);
                }
            }
        }
        dump.end(clock.get());
    }

    private static void listThread(StateDump dump, Path task, int pid, int tid, long namespace) throws IOException {
        // A thread's name, in brackets, can hold any character.
        String stat = read(task.resolve("stat"));
        int nameEnd = stat.lastIndexOf(") ");
        Task.Ids ids = idsOf(new Task(task));
        if (nameEnd < 0 || ids == null) {
            return;
        }
        String[] fields = stat.substring(nameEnd + 2).split(" ");
        String name = stat.substring(stat.indexOf('(') + 1, nameEnd);
        dump.thread(
                tid, pid, Integer.parseInt(fields[1]), name, fields[0].charAt(0), Integer.parseInt(fields[CPU_FIELD]));
        // procfs names only the innermost namespace.
        dump.namespace(tid, ids.tid(), ids.pid(), ids.level(), namespace);
    }

    private static Task.@Nullable Ids idsOf(Task thread) {
        try {
            return thread.ids();
        } catch (IOException gone) {
            return null;
        }
    }

    private static long namespaceOf(Task process) {
        try {
            return process.namespace(Task.Namespace.PID);
        } catch (IOException gone) {
            return 0;
        }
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
