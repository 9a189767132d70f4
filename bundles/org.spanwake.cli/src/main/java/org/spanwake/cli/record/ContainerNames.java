package org.spanwake.cli.record;

import java.nio.file.Path;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.spanwake.engine.internal.model.CgroupNames;

/** Finds the names of Kubernetes containers, from the links to their logs that the kubelet keeps. */
final class ContainerNames {
    static final Path LOGS = Path.of("/var/log/containers");
    private static final Pattern LOG = Pattern.compile("([^_]+)_([^_]+)_(.+)-\\p{XDigit}{64}\\.log");

    private ContainerNames() {}

    /** The name of a cgroup's container, as in "server of pod shop/checkout-6f7d", or the empty string. */
    static String of(String cgroup, Path logs) {
        return CgroupNames.containerId(cgroup).stream()
                .flatMap(id -> Stream.ofNullable(logs.toFile().list((folder, name) -> name.endsWith(id + ".log"))))
                .flatMap(Stream::of)
                .map(LOG::matcher)
                .filter(Matcher::matches)
                .map(log -> log.group(3) + " of pod " + log.group(2) + "/" + log.group(1))
                .findFirst()
                .orElse("");
    }
}
