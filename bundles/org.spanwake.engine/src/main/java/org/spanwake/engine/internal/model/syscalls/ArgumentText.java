package org.spanwake.engine.internal.model.syscalls;

import java.util.Set;

/** Writes the arguments of system calls and the fields of tracepoints as text. */
public final class ArgumentText {
    /** The descriptor that stands for the working folder. */
    public static final int AT_FDCWD = -100;

    private static final Set<String> AMOUNTS =
            Set.of("count", "size", "len", "length", "offset", "pos", "pos_l", "nbytes", "sector");

    private ArgumentText() {}

    public static String quote(String text) {
        return '"' + text.replace("\\", "\\\\").replace("\"", "\\\"") + '"';
    }

    /** Writes a number: flags and addresses in hex, modes in octal, and all else in decimal. */
    public static String show(String name, long value) {
        if (name.endsWith("dfd") && (int) value == AT_FDCWD) {
            return "AT_FDCWD";
        } else if (name.endsWith("fd")) {
            return Integer.toString((int) value);
        } else if (value != 0 && name.equals("mode")) {
            return "0" + Long.toOctalString(value);
        }
        boolean address = value != (int) value && !AMOUNTS.contains(name);
        return address || (value != 0 && name.equals("flags")) ? "0x" + Long.toHexString(value) : Long.toString(value);
    }
}
