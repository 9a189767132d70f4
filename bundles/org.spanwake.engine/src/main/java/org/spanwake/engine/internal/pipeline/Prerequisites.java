package org.spanwake.engine.internal.pipeline;

import java.util.List;
import java.util.Optional;
import org.spanwake.engine.internal.io.InputException;
import org.spanwake.engine.internal.model.Capability;
import org.spanwake.engine.internal.model.Counter;
import org.spanwake.engine.internal.model.LttngCommands;
import org.spanwake.engine.internal.model.Tracer;
import org.spanwake.engine.internal.source.TraceSource;
import org.spanwake.engine.internal.source.TraceSource.Content;
import org.spanwake.engine.internal.source.folders.Recording;

/** Checks from its metadata that a recording has the events that an analysis needs, and says how to record them. */
final class Prerequisites {
    private Prerequisites() {}

    /** What is missing and how to record it, or nothing if the analysis can run. */
    static Optional<String> missing(Recording recording) {
        List<TraceSource> hosts = recording.hosts();
        if (hosts.isEmpty()) {
            String lack = recording.spanFiles().isEmpty()
                    ? "there is no trace from LTTng or trace-cmd"
                    : "there are span files but no LTTng trace; 'spanwake summary' reads those alone";
            return Optional.of(describe(recording, lack, LttngCommands.SESSION));
        } else if (hosts.stream().anyMatch(host -> host.has(Content.STANDALONE_SPANS))) {
            return Optional.empty();
        } else if (hosts.stream().noneMatch(host -> host.has(Content.KERNEL_TRACE))) {
            return Optional.of(describe(
                    recording,
                    "there is no kernel trace, so nothing says why a span waited",
                    "Give the whole session folder, or record the kernel in the same session, as root:"
                            + LttngCommands.block(recording.tracer().kernel())));
        } else if (hosts.stream().noneMatch(host -> host.has(Content.SPANS))) {
            boolean anyUserTrace = hosts.stream().anyMatch(host -> host.has(Content.USER_TRACE));
            return Optional.of(describe(
                    recording,
                    (anyUserTrace ? "the user-space trace has no sync events" : "there is no user-space trace")
                            + ", so nothing says which thread served which request",
                    "Give the whole session folder, or record the client's sync events in the same session:"
                            + LttngCommands.block(recording.tracer().sync())));
        } else if (hosts.stream().noneMatch(host -> host.has(Content.SPANS) && host.has(Content.KERNEL_TRACE))) {
            return Optional.of(describe(
                    recording,
                    "the kernel trace and the sync events are from different hosts or boots (their clocks differ)",
                    "Record both in one session."));
        } else if (hosts.stream().noneMatch(host -> host.has(Content.SPANS) && hasSwitches(host))) {
            return Optional.of(describe(
                    recording,
                    "the kernel trace has no sched_switch events",
                    "Record it with:" + LttngCommands.block(recording.tracer().kernel())));
        }
        return Optional.empty();
    }

    /** Words a lack. If part of the input cannot be read, that is its likely cause, and replaces the usual remedy. */
    static String describe(Recording recording, String lack, String remedy) {
        List<String> skipped = recording.counters().notes(Counter.SKIPPED_INPUTS);
        if (!skipped.isEmpty()) {
            return String.join(".\n", skipped) + ".\nIn what can be read of " + recording.label() + ", " + lack + ".";
        }
        List<String> notes = recording.counters().notes();
        return recording.label() + ": " + lack + ". " + remedy
                + (notes.isEmpty() ? "" : "\nLeft out:" + LttngCommands.block(notes));
    }

    /** Refuses a recording that has no system calls, or cannot tell which thread made them. */
    static void requireSyscalls(Recording recording) throws InputException {
        List<TraceSource> hosts = recording.hosts().stream()
                .filter(host -> host.has(Content.SYSCALLS))
                .toList();
        if (hosts.isEmpty()) {
            throw new InputException(describe(
                    recording,
                    "there is no kernel trace with system calls in it",
                    "Give the whole session folder, or record them, as root:"
                            + LttngCommands.block(
                                    recording.tracer() == Tracer.TRACEFS
                                            ? Tracer.TRACEFS.enable(Capability.SYSTEM_CALLS)
                                            : recording.tracer().kernel())));
        } else if (hosts.stream().noneMatch(host -> hasSwitches(host) || host.has(Content.KERNEL_THREAD_IDS))) {
            List<String> commands = List.of(LttngCommands.enable(Capability.SWITCHES), LttngCommands.KERNEL_CONTEXTS);
            throw new InputException(describe(
                    recording,
                    "nothing says which thread made a system call",
                    "Record with one of:" + LttngCommands.block(commands)));
        }
    }

    private static boolean hasSwitches(TraceSource host) {
        return host.capabilities().contains(Capability.SWITCHES);
    }
}
