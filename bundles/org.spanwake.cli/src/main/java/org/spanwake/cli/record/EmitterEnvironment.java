package org.spanwake.cli.record;

import java.nio.file.Path;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.stream.Collectors;

/** The variables that add the emitter to the command's Pythons, and that set the options of Python, Go and C. */
final class EmitterEnvironment {
    /** A ring is found within a few tenths of a second, unless the machine is very slow. */
    private static final String WAIT_SECONDS = "10";

    private EmitterEnvironment() {}

    /** The folder with the package, and with a sitecustomize that loads it and then runs the user's own. */
    static Path python() {
        return TracedCommand.agent().resolveSibling("python");
    }

    /** The variables to set, given those that the command would otherwise have. */
    static Map<String, String> of(Options options, Map<String, String> inherited) {
        Map<String, String> variables = new LinkedHashMap<>();
        if (options.agent()) {
            // An empty entry would stand for the current folder, and a colon cannot be escaped.
            String users = inherited.getOrDefault("PYTHONPATH", "");
            if (!python().toString().contains(":")) {
                variables.put("PYTHONPATH", python() + (users.isEmpty() ? "" : ":" + users));
            }
            variables.put("SPANWAKE_WAIT", inherited.getOrDefault("SPANWAKE_WAIT", WAIT_SECONDS));
        }
        if (options.unsampled()) {
            variables.put("SPANWAKE_UNSAMPLED", "true");
        }
        return variables;
    }

    /** The same, as the start of a line of a shell script. */
    static String assignments(Options options) {
        return of(options, System.getenv()).entrySet().stream()
                .map(variable -> variable.getKey() + "=" + Shell.quote(variable.getValue()) + " ")
                .collect(Collectors.joining());
    }
}
