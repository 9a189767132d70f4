package org.spanwake.cli;

import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;
import org.spanwake.engine.internal.io.HttpEndpoint;
import picocli.CommandLine;
import picocli.CommandLine.ParameterException;

/** The option that all of a subcommand's servers share, and the making of their endpoints. */
@SuppressWarnings("NullAway.Init") // picocli sets the fields
final class ServerOptions {
    @CommandLine.Option(
            names = "--timeout",
            paramLabel = "SECONDS",
            description = "How long each attempt may wait for a server. The default is 30.")
    @Nullable
    Double timeout;

    /**
     * Builds the endpoint for a URL option, with the headers of its header option and of an environment variable. A
     * malformed address or header is a usage error.
     */
    HttpEndpoint endpoint(String option, String url, List<String> given, String variable, Main main) {
        List<String> headers = new ArrayList<>(given);
        for (String line : System.getenv().getOrDefault(variable, "").lines().toList()) {
            String name = HttpEndpoint.headerName(line);
            if (!name.isEmpty() && given.stream().map(HttpEndpoint::headerName).anyMatch(name::equalsIgnoreCase)) {
                Output.warn(main, List.of(option + "-header replaces the header " + name + " of " + variable + "."));
            } else {
                headers.add(line);
            }
        }
        try {
            if (timeout != null && !(timeout >= 0.001 && timeout <= TimeUnit.DAYS.toSeconds(1))) {
                throw new IllegalArgumentException("--timeout must be a number of seconds, from 0.001 to a day");
            }
            return new HttpEndpoint(
                    url,
                    headers,
                    timeout == null ? HttpEndpoint.DEFAULT_TIMEOUT : Duration.ofMillis(Math.round(timeout * 1000)));
        } catch (IllegalArgumentException e) {
            throw new ParameterException(main.subcommand(), option + ": " + e.getMessage() + ".");
        }
    }
}
