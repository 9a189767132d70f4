package org.spanwake.engine.internal.model;

import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Recognises containers and pods in the paths of cgroups, as Docker, Podman, containerd and the kubelet make them. */
public final class CgroupNames {
    private static final Pattern CONTAINER = Pattern.compile(".*[/:-](\\p{XDigit}{64})(\\.scope)?(/.*)?");
    /** Under systemd, the hyphens of a pod's UID become underscores. A static pod's has none. */
    private static final Pattern POD = Pattern.compile(".*[/-]pod([\\p{XDigit}_-]{32,36})\\b.*");
    /** As many digits of an id as {@code docker ps} shows. */
    private static final int SHORT_ID = 12;

    private CgroupNames() {}

    public static Optional<String> containerId(String path) {
        return firstGroup(CONTAINER, path);
    }

    /** Names a cgroup by its container or pod, or else by its path. */
    public static String title(CgroupLog.Group cgroup) {
        if (!cgroup.container().isEmpty()) {
            return "container " + cgroup.container();
        }
        Optional<String> pod = firstGroup(POD, cgroup.name()).map(uid -> "pod " + uid.replace('_', '-'));
        return containerId(cgroup.name())
                .map(id -> "container " + id.substring(0, SHORT_ID)
                        + pod.map(name -> " of " + name).orElse(""))
                .or(() -> pod)
                .orElse("the cgroup " + cgroup.name());
    }

    private static Optional<String> firstGroup(Pattern pattern, String path) {
        return Optional.of(pattern.matcher(path)).filter(Matcher::matches).map(found -> found.group(1));
    }
}
