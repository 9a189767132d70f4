package org.spanwake.engine.internal.io;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.failsafe.Failsafe;
import dev.failsafe.FailsafeException;
import dev.failsafe.RetryPolicy;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.net.ConnectException;
import java.net.URI;
import java.net.URISyntaxException;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.net.http.HttpTimeoutException;
import java.nio.charset.StandardCharsets;
import java.time.Duration;
import java.time.Instant;
import java.time.ZonedDateTime;
import java.time.format.DateTimeFormatter;
import java.time.format.DateTimeParseException;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CancellationException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.concurrent.atomic.AtomicInteger;
import javax.net.ssl.SSLException;
import org.jspecify.annotations.Nullable;
import org.spanwake.engine.internal.text.Words;

/**
 * Sends requests to one HTTP server, with a time-out on each attempt and a few retries. Any thread may use it.
 *
 * <p>The optional header usually holds a credential. No message shows its value, and redirects are not followed, so
 * that it reaches no other server.
 */
public final class HttpEndpoint {
    public static final Duration DEFAULT_TIMEOUT = Duration.ofSeconds(30);

    private static final int ATTEMPTS = 4;
    private static final Duration FIRST_PAUSE = Duration.ofMillis(250);
    private static final Duration LONGEST_PAUSE = Duration.ofSeconds(60);
    private static final Set<Integer> TRANSIENT_STATUSES = Set.of(429, 502, 503, 504);
    private static final int MAX_REPLY_MIB = 256;
    private static final int MAX_QUOTED_CHARS = 200;

    /** What the server answered. */
    public record Reply(int status, byte[] body, @Nullable Duration retryAfter) {
        private boolean isWorthRetrying() {
            return TRANSIENT_STATUSES.contains(status)
                    && (retryAfter == null || retryAfter.compareTo(LONGEST_PAUSE) <= 0);
        }

        public boolean isSuccess() {
            return status / 100 == 2;
        }

        public String text() {
            return new String(body, StandardCharsets.UTF_8);
        }
    }

    private final URI address;
    private final Duration timeout;
    private final String headerName;
    private final String secret;
    private final HttpClient client;

    /**
     * Opens no connection yet.
     *
     * @param header {@code Name: value}, or empty for none
     * @throws IllegalArgumentException with a message for the user, if the URL or the header is malformed
     */
    public HttpEndpoint(String url, String header, Duration timeout) {
        this.address = parse(url.strip());
        this.timeout = timeout;
        int colon = header.indexOf(':');
        headerName = header.substring(0, Math.max(0, colon)).strip();
        secret = header.substring(colon + 1).strip();
        try {
            request("");
        } catch (IllegalArgumentException e) {
            // The JDK's message would quote the header's value.
            throw new IllegalArgumentException(
                    "the header must be one line of the form 'Name: value', such as 'Authorization: Bearer TOKEN'");
        }
        client = HttpClient.newBuilder()
                .version(HttpClient.Version.HTTP_1_1)
                .connectTimeout(timeout)
                .build();
    }

    private static URI parse(String url) {
        String form = "the address must have the form http://HOST:PORT or https://HOST/PATH";
        try {
            URI uri = new URI(url);
            if (uri.getRawUserInfo() != null) {
                throw new IllegalArgumentException("the address must not hold a password: give it as a header");
            } else if (uri.getHost() == null
                    || uri.getPort() > 0xFFFF
                    || uri.getRawQuery() != null
                    || uri.getRawFragment() != null
                    || !String.valueOf(uri.getScheme()).matches("(?i)https?")) {
                throw new IllegalArgumentException(form);
            }
            return new URI(url.replaceFirst("/+$", ""));
        } catch (URISyntaxException e) {
            throw new IllegalArgumentException(form);
        }
    }

    /** Whether the address goes on after its host and port. */
    public boolean hasPath() {
        return !address.getRawPath().isEmpty();
    }

    /**
     * Gets a path relative to the address. When the retries run out, the last reply is returned, whatever its status.
     */
    public Reply get(String path) throws IOException {
        return sendWithRetries(
                request(path).header("Accept", "application/json").build());
    }

    /** As {@link #get}, for POST or PUT. A retry may deliver a body twice. */
    public Reply upload(String method, String path, String contentType, String body) throws IOException {
        return sendWithRetries(request(path)
                .header("Content-Type", contentType)
                .method(method, HttpRequest.BodyPublishers.ofString(body))
                .build());
    }

    private HttpRequest.Builder request(String path) {
        HttpRequest.Builder request = HttpRequest.newBuilder(URI.create(address + path));
        return headerName.isEmpty() && secret.isEmpty() ? request : request.header(headerName, secret);
    }

    private Reply sendWithRetries(HttpRequest request) throws IOException {
        RetryPolicy<Reply> retries = RetryPolicy.<Reply>builder()
                .handleIf((reply, failure) -> failure == null
                        ? reply.isWorthRetrying()
                        : !(failure instanceof InputException || failure.getCause() instanceof SSLException))
                .withMaxAttempts(ATTEMPTS)
                .withBackoff(FIRST_PAUSE, LONGEST_PAUSE)
                // A negative delay leaves the choice to the back-off.
                .withDelayFn(last -> Optional.ofNullable(last.getLastResult())
                        .map(Reply::retryAfter)
                        .orElse(Duration.ofNanos(-1)))
                .build();
        AtomicInteger attempts = new AtomicInteger();
        try {
            return Failsafe.with(retries)
                    .onComplete(end -> attempts.set(end.getAttemptCount()))
                    .get(() -> attempt(request));
        } catch (FailsafeException e) {
            Throwable cause = requireNonNull(e.getCause());
            if (cause instanceof InterruptedException) {
                throw new CancellationException();
            } else if (cause instanceof InputException tooLarge) {
                throw tooLarge;
            }
            throw new InputException(address + ": " + explain(requireNonNullElse(cause.getCause(), cause)) + ", in "
                    + Words.count(attempts.get(), "attempt") + ". Check the address, and that the server is up.");
        }
    }

    private Reply attempt(HttpRequest request)
            throws InputException, ExecutionException, InterruptedException, TimeoutException {
        ByteArrayOutputStream body = new ByteArrayOutputStream();
        CompletableFuture<Boolean> tooLarge = new CompletableFuture<>();
        CompletableFuture<HttpResponse<Void>> response =
                client.sendAsync(request, HttpResponse.BodyHandlers.ofByteArrayConsumer(part -> {
                    part.ifPresent(body::writeBytes);
                    if (body.size() > MAX_REPLY_MIB << 20) {
                        tooLarge.complete(true);
                    }
                }));
        try {
            CompletableFuture.anyOf(response, tooLarge).get(timeout.toNanos(), TimeUnit.NANOSECONDS);
        } finally {
            response.cancel(true);
        }
        if (tooLarge.isDone()) {
            throw new InputException(address + ": its reply is larger than " + MAX_REPLY_MIB
                    + " MiB, which is the limit. Check the address.");
        }
        Optional<String> retryAfter = response.get().headers().firstValue("Retry-After");
        Duration pause = retryAfter.map(HttpEndpoint::parseRetryAfter).orElse(null);
        return new Reply(response.get().statusCode(), body.toByteArray(), pause);
    }

    private String explain(Throwable failure) {
        if (failure instanceof TimeoutException || failure instanceof HttpTimeoutException) {
            return "no whole reply came within " + Words.duration(timeout.toNanos());
        }
        return failure instanceof ConnectException
                ? "no connection could be made"
                : "the exchange failed (" + quote(requireNonNullElse(failure.getMessage(), failure.toString())) + ")";
    }

    /** Parses a Retry-After header, which is a number of seconds or a date. */
    private static @Nullable Duration parseRetryAfter(String text) {
        try {
            return text.matches("\\d{1,9}")
                    ? Duration.ofSeconds(Long.parseLong(text))
                    : Duration.between(Instant.now(), ZonedDateTime.parse(text, DateTimeFormatter.RFC_1123_DATE_TIME));
        } catch (DateTimeParseException e) {
            return null;
        }
    }

    /** Words an unsuccessful reply for the user, with what to do about it. */
    public String refusal(Reply reply) {
        String remedy =
                switch (reply.status()) {
                    case 401, 403 -> secret.isEmpty() ? "Give a header for authentication." : "Check the header.";
                    case 301, 302, 303, 307, 308 -> "Redirects are not followed: give the final address.";
                    case 404, 405 -> "Check the address's port and path.";
                    case 429, 502, 503, 504 -> "Try again later.";
                    default -> "See the server's log.";
                };
        // A reply that rejects a credential may quote any part of it, so it is not shown.
        String serverText = reply.status() == 401 || reply.status() == 403 ? "" : quote(reply.text());
        return address + ": the server answered " + reply.status()
                + (serverText.isEmpty() ? "" : " (" + serverText + ")") + ". " + remedy;
    }

    /** Shortens a text from the server for use in a message, and masks the header's value in it. */
    public String quote(String serverText) {
        String safe = serverText;
        for (String word : secret.split("\\s+")) {
            safe = word.isEmpty() ? safe : safe.replace(word, "***");
        }
        safe = safe.strip();
        return (safe.length() > MAX_QUOTED_CHARS ? safe.substring(0, MAX_QUOTED_CHARS) + "..." : safe)
                .replaceAll("\\s+", " ");
    }

    @Override
    public String toString() {
        return address.toString();
    }
}
