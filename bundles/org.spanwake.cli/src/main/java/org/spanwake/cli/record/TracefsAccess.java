package org.spanwake.cli.record;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.spanwake.cli.procfs.Task;
import org.spanwake.engine.internal.io.InputException;

/** Tells why this process cannot record with tracefs, and what to do about it. */
record TracefsAccess(KernelFiles kernel) {
    private static final String LOCKDOWN = "Boot with lockdown=integrity, which allows tracing.";

    /** Fails where tracefs would refuse everything, or would give a trace that does not match procfs. */
    void check() throws IOException {
        if (read(kernel.sys().resolve("kernel/security/lockdown")).contains("[confidentiality]")) {
            throw new IOException("the kernel is locked down for confidentiality, which forbids tracing. " + LOCKDOWN);
        } else if (!kernel.self().isInInitial(Task.Namespace.PID)) {
            throw new IOException("this is a container with process ids of its own, while the kernel's events have the"
                    + " host's. Record on the host, or share its ids (docker run --pid=host; hostPID: true).");
        } else if (kernel.self().clockShift() != 0) {
            throw new IOException(
                    "this process's clock is shifted from the kernel's by a time namespace. Record outside it.");
        }
    }

    /** Adds the remedy to a failure to make an instance. */
    IOException explain(IOException failure, boolean root) {
        String cause = InputException.describe(failure).replaceFirst("\\.?\\s*$", "");
        String remedy;
        if (!root) {
            remedy =
                    "Tracing the kernel needs root: run this with sudo. With --user, the command does not run as root.";
        } else if (cause.startsWith("TRACEFS_PATH")) {
            remedy = "Mount it there, or unset that variable.";
        } else if (cause.contains("buffer_size_kb")) {
            remedy = "Give a smaller --buffer-size.";
        } else if (!read(kernel.proc().resolve("filesystems")).contains("\ttracefs\n")) {
            remedy = "This kernel has no tracefs. Use one with CONFIG_FTRACE, as those of the distributions are.";
        } else {
            remedy = "In a container, run privileged, with the host's " + kernel.tracefs() + " mounted for writing. On"
                    + " the host, the kernel may be locked down for confidentiality, which dmesg then says. "
                    + LOCKDOWN;
        }
        return new IOException("tracefs cannot be used: " + cause + ".\n" + remedy, failure);
    }

    private static String read(Path file) {
        try {
            return Files.readString(file);
        } catch (IOException unknown) {
            return "";
        }
    }
}
