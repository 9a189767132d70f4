package org.spanwake.cli;

import java.util.ArrayList;
import java.util.List;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.spanwake.engine.internal.model.spans.Spans;
import org.spanwake.engine.internal.model.syscalls.Syscall;
import org.spanwake.engine.internal.model.syscalls.SyscallCategory;
import picocli.CommandLine;

/**
 * The options that filter system calls. A call must match every option that is given, and matches an option if it
 * matches any of its values.
 */
final class CallFilters {

    @CommandLine.Option(
            names = "--call",
            paramLabel = "NAME",
            split = ",",
            description = "Only these calls. In any NAME, * and ? are wildcards.")
    List<String> names = new ArrayList<>();

    @CommandLine.Option(
            names = "--category",
            paramLabel = "KIND",
            split = ",",
            description = "read, write, sync, file, async_io, network, poll,"
                    + " lock, sleep, memory, process, signal, time or other.")
    List<SyscallCategory> categories = new ArrayList<>();

    @CommandLine.Option(names = "--file", paramLabel = "NAME", description = "Only calls about this path or socket.")
    List<String> files = new ArrayList<>();

    @CommandLine.Option(names = "--host", paramLabel = "NAME", description = "Only calls on this host.")
    List<String> hosts = new ArrayList<>();

    @CommandLine.Option(
            names = "--process",
            paramLabel = "NAME",
            description = "Only this process, by its name or pid.")
    List<String> processes = new ArrayList<>();

    @CommandLine.Option(
            names = "--thread",
            paramLabel = "NAME",
            description = "Only this thread, by its name, group or tid.")
    List<String> threads = new ArrayList<>();

    @CommandLine.Option(
            names = "--operation",
            paramLabel = "NAME",
            description = "Only calls that ran for this operation; '*' for any span.")
    List<String> operations = new ArrayList<>();

    @CommandLine.Option(names = "--failed", description = "Only calls that returned an error.")
    boolean failed;

    @CommandLine.Option(
            names = "--min-duration",
            paramLabel = "TIME",
            converter = TimeOption.Length.class,
            description = "Only calls at least this long, as in 5ms.")
    long minDuration;

    @CommandLine.Option(
            names = "--from",
            paramLabel = "TIME",
            converter = TimeOption.Converter.class,
            description = "Only calls that start at or after this: " + TimeOption.HELP)
    @Nullable
    TimeOption from;

    @CommandLine.Option(
            names = {"--to", "--until"},
            paramLabel = "TIME",
            converter = TimeOption.Converter.class,
            description = "Only calls that start before this.")
    @Nullable
    TimeOption until;

    boolean isEmpty() {
        return Stream.of(names, categories, files, hosts, processes, threads, operations)
                        .allMatch(List::isEmpty)
                && !failed
                && minDuration == 0
                && from == null
                && until == null;
    }

    /** Builds the filter. Relative times in the options count from {@code recordingStart}. */
    Predicate<Syscall> predicate(Spans spans, long recordingStart) {
        long fromNanos = from == null ? Long.MIN_VALUE : from.toUnixNanos(recordingStart);
        long untilNanos = until == null ? Long.MAX_VALUE : until.toUnixNanos(recordingStart);
        Predicate<Syscall> wanted = call -> call.start >= fromNanos
                && call.start < untilNanos
                && call.duration() >= minDuration
                && (!failed || call.failed())
                && (categories.isEmpty() || categories.contains(call.category()))
                && (operations.isEmpty() || call.span != Spans.NONE);
        return wanted.and(matchesAny(names, List.of(Syscall::name)))
                .and(matchesAny(files, List.of(call -> call.file)))
                .and(matchesAny(hosts, List.of(call -> call.caller.host().name())))
                .and(matchesAny(processes, List.of(call -> call.caller.process(), call -> "" + call.caller.pid())))
                .and(matchesAny(
                        threads, List.of(c -> c.caller.name(), c -> c.caller.group(), c -> "" + c.caller.tid())))
                .and(matchesAny(operations, List.of(call -> spans.operation(call.span))));
    }

    /** Accepts a call if any of its names matches any of the wildcard patterns. */
    private static Predicate<Syscall> matchesAny(List<String> wildcards, List<Function<Syscall, String>> names) {
        if (wildcards.isEmpty()) {
            return call -> true;
        }
        String regex = wildcards.stream()
                .map(text -> Stream.of(text.split("(?<=[*?])|(?=[*?])"))
                        .map(part -> part.equals("*") ? ".*" : part.equals("?") ? "." : Pattern.quote(part))
                        .collect(Collectors.joining()))
                .collect(Collectors.joining("|"));
        Matcher matcher = Pattern.compile(regex, Pattern.DOTALL).matcher("");
        return call -> {
            for (Function<Syscall, String> name : names) {
                String text = name.apply(call);
                if (!text.isEmpty() && matcher.reset(text).matches()) {
                    return true;
                }
            }
            return false;
        };
    }
}
