package org.spanwake.engine.internal.recording;

import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** The {@code lttng} commands that messages recommend. */
public final class HowToRecord {
    public static final String SYNC_LOGGER = "org.spanwake.sync.v1";
    public static final String JAEGER_LOGGER = "io.jaegertracing.internal.JaegerTracer";
    public static final String KERNEL_CHANNEL = "lttng enable-channel -k kernel --subbuf-size=4M --num-subbuf=16";
    public static final String USER_CHANNEL = "lttng enable-channel -u ust --subbuf-size=1M --num-subbuf=8";
    public static final String CONTEXTS = "lttng add-context -u -t vpid -t vtid -t procname -t pid_ns";
    public static final String STATE_DUMP = "lttng regenerate statedump   # before each snapshot";
    public static final List<String> KERNEL = Stream.concat(
                    Stream.of(KERNEL_CHANNEL),
                    Stream.of(Need.values())
                            .filter(need -> need != Need.FUTEXES)
                            .map(Need::command))
            .toList();
    public static final List<String> SYNC = List.of(
            USER_CHANNEL,
            "lttng enable-event -j " + SYNC_LOGGER + "                       # Spanwake's emitters",
            "lttng enable-event -u -c ust 'jaeger_ust:*'                      # the patched Go client",
            "lttng enable-event -j " + JAEGER_LOGGER + "     # the patched Java client",
            CONTEXTS);
    public static final String SESSION = "Give the output folder of an LTTng session, with kernel/ and ust/ below it."
            + " To record one, run 'spanwake record -o DIR -- COMMAND', or:"
            + block(Stream.of(
                            List.of("lttng create incident --output=DIR"),
                            KERNEL,
                            SYNC,
                            List.of("lttng start; sleep 10; lttng destroy"))
                    .flatMap(List::stream)
                    .toList());

    private HowToRecord() {}

    /** Commands on indented lines of their own. */
    public static String block(List<String> commands) {
        return commands.stream().map(command -> "\n    " + command).collect(Collectors.joining());
    }
}
