package org.spanwake.engine.internal.io;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.failsafe.Failsafe;
import dev.failsafe.FailsafeException;
import dev.failsafe.RetryPolicy;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.net.ConnectException;
import java.net.UnknownHostException;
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
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CancellationException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Stream;
import javax.net.ssl.SSLException;
import org.jspecify.annotations.Nullable;
import org.spanwake.engine.internal.text.Words;

/**
 * Sends requests to one HTTP server, with a time-out on each attempt and a few retries. Any thread may use it.
 *
 * <p>The user's headers usually hold a credential. No message shows their values, and redirects are not followed, so
 * that they reach no other server.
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
    public record Reply(
            int status,
            String contentType,
            byte[] body,
            @Nullable Duration retryAfter) {
        private boolean isWorthRetrying() {
            return TRANSIENT_STATUSES.contains(status)
                    && (retryAfter == null || retryAfter.compareTo(LONGEST_PAUSE) <= 0);
        }

        public boolean isSuccess() {
            return status / 100 == 2;
        }

        /** The body as a JSON object, which is empty if the body is. */
        public JsonRecord json() throws IOException {
            return JsonRecord.read(new ByteArrayInputStream(body));
        }

        /**
         * What a JSON body says went wrong, or nothing. Gateways and streaming APIs report errors with the status 200.
         *
         * @throws IOException if the body is not JSON
         */
        public Optional<String> error() throws IOException {
            return ReplyErrors.in(body);
        }

        public String text() {
            return new String(body, StandardCharsets.UTF_8);
        }
    }

    private final ServerAddress address;
    private final Duration timeout;
    private final HttpClient client;

    /** A request with only the user's headers, of which each request is a copy. */
    private final HttpRequest.Builder template = HttpRequest.newBuilder();

    /** The words of the headers' values. The longest is first, so that masking a short one cannot break it up. */
    private final List<String> secrets;

    /**
     * Opens no connection yet.
     *
     * @param headers each {@code Name: value}; blank ones are ignored
     * @throws IllegalArgumentException with a message for the user, if the URL or a header is malformed
     */
    public HttpEndpoint(String url, List<String> headers, Duration timeout) {
        this.address = new ServerAddress(url);
        this.timeout = timeout;
        try {
            headers.stream()
                    .filter(header -> !header.isBlank())
                    .forEach(header -> template.header(headerName(header), headerValue(header)));
        } catch (IllegalArgumentException e) {
            // The JDK's message would quote the header's value.
            throw new IllegalArgumentException(
                    "a header must be one line of the form 'Name: value', such as 'Authorization: Bearer TOKEN'");
        }
        secrets = headers.stream()
                .flatMap(header -> Stream.of(headerValue(header).split("\\s+")))
                .filter(word -> !word.isEmpty())
                .sorted(Comparator.comparingInt(String::length).reversed())
                .toList();
        client = HttpClient.newBuilder()
                .version(HttpClient.Version.HTTP_1_1)
                .connectTimeout(timeout)
                .build();
    }

    /** Words an error that the server reported in the body of a reply. */
    public String failure(String error) {
        return this + ": it reported an error (" + quote(error) + "). Check its address, the headers, and its own log.";
    }

    /** The name in {@code Name: value}; empty if there is no colon. */
    public static String headerName(String header) {
        return header.substring(0, Math.max(0, header.indexOf(':'))).strip();
    }

    private static String headerValue(String header) {
        return header.substring(header.indexOf(':') + 1).strip();
    }

    /** Whether the address goes on after its host and port. */
    public boolean hasPath() {
        return address.hasPath();
    }

    /**
     * Gets a path relative to the address. When the retries run out, the last reply is returned, whatever its status.
     */
    public Reply get(String path) throws IOException {
        return sendWithRetries(path, template.copy().header("Accept", "application/json"));
    }

    /** As {@link #get}, for POST or PUT. A retry may deliver a body twice. */
    public Reply upload(String method, String path, String contentType, byte[] body) throws IOException {
        return sendWithRetries(
                path,
                template.copy()
                        .header("Content-Type", contentType)
                        .method(method, HttpRequest.BodyPublishers.ofByteArray(body)));
    }

    private Reply sendWithRetries(String path, HttpRequest.Builder request) throws IOException {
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
                    .get(() -> attempt(request.uri(address.resolve(path)).build()));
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
        String type = response.get().headers().firstValue("Content-Type").orElse("");
        Duration pause = retryAfter.map(HttpEndpoint::parseRetryAfter).orElse(null);
        return new Reply(response.get().statusCode(), type, body.toByteArray(), pause);
    }

    private String explain(Throwable failure) {
        if (failure instanceof TimeoutException || failure instanceof HttpTimeoutException) {
            return "no whole reply came within " + Words.duration(timeout.toNanos());
        }
        return failure instanceof ConnectException || failure instanceof UnknownHostException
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
                    case 401, 403 -> secrets.isEmpty() ? "Give a header for authentication." : "Check the header.";
                    case 301, 302, 303, 307, 308 -> "Redirects are not followed: give the final address.";
                    case 404, 405, 415 -> "Check the address's port and path.";
                    case 429, 502, 503, 504 -> "Try again later.";
                    default -> "See the server's log.";
                };
        // A reply that rejects a credential may quote any part of it, so it is not shown.
        String serverText = reply.status() == 401 || reply.status() == 403 ? "" : quote(reply.text());
        return address + ": the server answered " + reply.status()
                + (serverText.isEmpty() ? "" : " (" + serverText + ")") + ". " + remedy;
    }

    /** Shortens a text from the server for use in a message, and masks the headers' values in it. */
    public String quote(String serverText) {
        String safe = serverText;
        for (String word : secrets) {
            safe = safe.replace(word, "***");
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
