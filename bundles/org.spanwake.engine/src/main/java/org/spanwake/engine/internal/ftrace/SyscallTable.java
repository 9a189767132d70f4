package org.spanwake.engine.internal.ftrace;

import static java.util.Objects.requireNonNull;

import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.nio.charset.StandardCharsets;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;

/** Names the system calls that are recorded by number. */
public final class SyscallTable {
    private static final Set<String> PATHS = Set.of("filename", "pathname", "path", "oldname", "newname");

    /** @param type as {@link org.spanwake.ctf.CtfWriter} names it */
    public record Parameter(String name, String type) {
        /** Uses LTTng's names where they differ from the kernel's. */
        public Parameter {
            name = name.equals("clone_flags") ? "flags" : name.equals("off") ? "offset" : name;
            // The kernel declares that of mmap as a long, in which programs pass -1 as an int.
            type = name.equals("fd") && type.equals("u64") ? "s32" : type;
        }

        /** Whether it points to a path, which only a probe can read. */
        boolean isPath() {
            return PATHS.contains(name);
        }

        int bytes() {
            return type.endsWith("64") ? Long.BYTES : Integer.BYTES;
        }

        /** Takes a parameter from the format of an event in {@code syscalls}, where all have a register's size. */
        static Parameter of(EventFormat.Field field) {
            String type = field.type().replace("const ", "");
            if (type.matches("unsigned( int)?|_*u32|umode_t|[ugq]id_t")) {
                return new Parameter(field.name(), "u32");
            } else if (type.matches("int|_*s32|(pid|clockid|timer|mqd|key|key_serial|rwf)_t")) {
                return new Parameter(field.name(), "s32");
            }
            return new Parameter(field.name(), type.matches("long|l?off_t") ? "s" + field.size() * 8 : "u64");
        }
    }

    public record Call(String name, List<Parameter> parameters) {}

    private SyscallTable() {}

    /** The calls by number, on a machine as {@code uname -m} names it. None are known on other machines. */
    public static Map<Integer, Call> of(String machine) {
        int column = machine.equals("x86_64") ? 0 : machine.matches("aarch64(_be)?|riscv64|loongarch64") ? 1 : -1;
        Map<Integer, Call> calls = new HashMap<>();
        try (InputStream in = requireNonNull(SyscallTable.class.getResourceAsStream("syscalls.txt"))) {
            for (String line : new String(in.readAllBytes(), StandardCharsets.US_ASCII).split("\r?\n")) {
                String[] words = line.split(" ");
                if (column >= 0 && !line.startsWith("#") && !words[column].equals("-")) {
                    List<Parameter> parameters = Stream.of(words)
                            .skip(3)
                            .map(word -> (word + ":u64").split(":"))
                            .map(parts -> new Parameter(parts[0], parts[1]))
                            .toList();
                    calls.put(Integer.valueOf(words[column]), new Call(words[2], parameters));
                }
            }
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        return calls;
    }
}
