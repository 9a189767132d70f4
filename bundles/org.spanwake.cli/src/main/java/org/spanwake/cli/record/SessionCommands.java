package org.spanwake.cli.record;

import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Stream;
import org.spanwake.engine.internal.model.Capability;
import org.spanwake.engine.internal.model.LttngCommands;

/**
 * Builds the arguments of each {@code lttng} command of a recording. Every command names its session, so none depends
 * on the user's current session.
 */
final class SessionCommands {
    private static final String JAVA_CHANNEL = "lttng_jul_channel";
    private static final String NATIVE_CHANNEL = "ust";
    static final List<String> USER_CHANNELS = List.of(JAVA_CHANNEL, NATIVE_CHANNEL);
    private static final String STATE_DUMP = "lttng_statedump_start,lttng_statedump_end,lttng_statedump_process_state,"
            + "lttng_statedump_process_pid_ns,lttng_statedump_block_device,lttng_statedump_interrupt";
    private static final String RECLAIM = "mm_vmscan_direct_reclaim_begin,mm_vmscan_direct_reclaim_end,"
            + "mm_vmscan_memcg_reclaim_begin,mm_vmscan_memcg_reclaim_end";

    /** A probe on a kernel function, which a kernel may refuse. {@code shows} tells the user what it records. */
    record Probe(List<String> command, String function, String shows) {}

    final String session;
    private final Options options;
    private final LttngBuffers buffers;

    SessionCommands(Options options, String session, LttngBuffers buffers) {
        this.options = options;
        this.session = session;
        this.buffers = buffers;
    }

    /** The commands that create and configure the sessions. */
    List<List<String>> setUp(Path bellFolder) {
        List<List<String>> commands = new ArrayList<>(List.of(create()));
        commands.addAll(configure());
        commands.addAll(options.flight() == null ? List.of() : makeBell(bellFolder));
        return commands;
    }

    private List<String> create() {
        List<String> create = new ArrayList<>(List.of("create", session, "--output=" + options.output()));
        if (options.flight() != null) {
            create.add("--snapshot");
        }
        return create;
    }

    private List<List<String>> configure() {
        List<List<String>> commands = new ArrayList<>();
        if (options.kernel()) {
            commands.add(channel("-k", "kernel", buffers.kernel()));
            commands.add(inSession("enable-event", "-k", "-c", "kernel", kernelEvents()));
            commands.add(inSession("enable-event", "-k", "-c", "kernel", "--syscall", systemCalls()));
        }
        commands.add(channel("-u", JAVA_CHANNEL, buffers.user()));
        commands.add(inSession("enable-event", "-j", LttngCommands.SYNC_LOGGER));
        commands.add(inSession("enable-event", "-j", LttngCommands.JAEGER_LOGGER));
        commands.add(channel("-u", NATIVE_CHANNEL, buffers.user()));
        commands.add(inSession("enable-event", "-u", "-c", NATIVE_CHANNEL, "jaeger_ust:*"));
        commands.add(inSession("add-context", "-u", "-t", "vpid", "-t", "vtid", "-t", "procname", "-t", "pid_ns"));
        return commands;
    }

    /**
     * The probes that time major page faults, whose start and end no tracepoint marks. LTTng makes the events
     * NAME_entry and NAME_exit of each probe.
     */
    List<Probe> probes() {
        return options.kernel()
                ? List.of(
                        probe("filemap_fault", "spanwake_file_fault", "page faults on mapped files"),
                        probe("do_swap_page", "spanwake_swap_fault", "page faults on swapped memory"))
                : List.of();
    }

    private Probe probe(String function, String event, String shows) {
        return new Probe(
                inSession("enable-event", "-k", "-c", "kernel", "--function=" + function, event), function, shows);
    }

    private String kernelEvents() {
        Set<String> events = new TreeSet<>(List.of((STATE_DUMP + "," + RECLAIM).split(",")));
        Stream.concat(
                        Stream.of(Capability.values())
                                .filter(capability -> capability != Capability.STATE_DUMP
                                        && !LttngCommands.events(capability).startsWith("--"))
                                .map(LttngCommands::events),
                        options.profiles().stream().map(profile -> profile.events))
                .forEach(names -> events.addAll(List.of(names.split(","))));
        return String.join(",", events);
    }

    private String systemCalls() {
        return options.profiles().isEmpty() ? "futex" : "--all";
    }

    private List<String> channel(String domain, String name, long bytes) {
        return inSession(
                "enable-channel",
                domain,
                name,
                "--subbuf-size=" + Units.lttngSize(bytes / LttngBuffers.SUB_BUFFERS),
                "--num-subbuf=" + LttngBuffers.SUB_BUFFERS);
    }

    private List<String> inSession(String command, String... arguments) {
        return Stream.concat(Stream.of(command, "-s", session), Stream.of(arguments))
                .toList();
    }

    List<String> start() {
        return List.of("start", session);
    }

    List<String> stop() {
        return List.of("stop", session);
    }

    List<String> rotate() {
        return List.of("rotate", session);
    }

    List<String> stateDump() {
        return List.of("regenerate", "statedump", "-s", session);
    }

    List<String> snapshot(long maxBytes) {
        return List.of("snapshot", "record", "-s", session, "--name=slow", "--max-size=" + maxBytes);
    }

    /** Takes a snapshot that is only looked at, into a folder of its own. */
    List<String> trialSnapshot(long maxBytes, Path folder) {
        return List.of("snapshot", "record", "-s", session, "--max-size=" + maxBytes, "file://" + folder);
    }

    /**
     * The name of the "bell": a second, empty session through which the recorder learns of a slow request. A trigger
     * can act on a session, but {@code lttng} cannot wait for a trigger. So the trigger takes a snapshot of the bell,
     * and the recorder watches the bell's folder. The trigger has this name too.
     */
    String bell() {
        return session + "-bell";
    }

    private List<List<String>> makeBell(Path folder) {
        return List.of(
                List.of("create", bell(), "--snapshot", "--output=" + folder),
                List.of("enable-channel", "-s", bell(), "-u", "bell", "--subbuf-size=4k", "--num-subbuf=2"),
                List.of("start", bell()));
    }

    /**
     * Adds the trigger that fires on a slow request. The tracer compares the duration in each request's end event with
     * the threshold, so a running service needs no setting.
     */
    List<String> arm(Options.Flight flight) {
        return List.of(
                "add-trigger",
                "--name=" + bell(),
                "--condition=event-rule-matches",
                // Not --type=jul: LTTng 2.13 could not remove such a trigger again.
                "--type=user",
                "--name=lttng_jul:event",
                "--filter=long_millis > " + flight.slow().toNanos() + " && logger_name == \""
                        + LttngCommands.SYNC_LOGGER + '"',
                "--action=snapshot-session",
                bell(),
                "--rate-policy=once-after:1");
    }

    List<String> disarm() {
        return List.of("remove-trigger", bell());
    }

    List<List<String>> destroy() {
        List<String> destroySession = List.of("destroy", session);
        return options.flight() == null
                ? List.of(destroySession)
                : List.of(disarm(), List.of("destroy", bell()), destroySession);
    }
}
