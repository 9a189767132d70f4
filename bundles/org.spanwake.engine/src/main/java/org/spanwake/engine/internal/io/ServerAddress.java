package org.spanwake.engine.internal.io;

import java.net.InetAddress;
import java.net.URI;
import java.net.URISyntaxException;
import java.net.UnknownHostException;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** The URL of an HTTP server, as a user gave it. It holds no credential, so messages may show it. */
final class ServerAddress {
    private static final String FORM = "the address must have the form http://HOST:PORT or https://HOST/PATH";

    /** A host's name with an underscore, as Docker Compose makes them, and a port. {@link URI} finds no host in it. */
    private static final Pattern UNDERSCORED = Pattern.compile("([\\w.-]*_[\\w.-]*)(:\\d+)?");

    private final String url;
    private final URI uri;

    /** The name that must be replaced by its IP address in each request, or empty if Java's client takes it. */
    private final String nameToResolve;

    /** @throws IllegalArgumentException with a message for the user, if the URL is malformed */
    ServerAddress(String given) {
        url = given.strip().replaceFirst("/+$", "");
        try {
            String authority = String.valueOf(new URI(url).getRawAuthority());
            if (authority.contains("@")) {
                throw new IllegalArgumentException("the address must not hold a password: give it as a header");
            }
            Matcher underscored = UNDERSCORED.matcher(authority);
            nameToResolve = underscored.matches() ? underscored.group(1) : "";
            uri = new URI(nameToResolve.isEmpty() ? url : withHost("host"));
        } catch (URISyntaxException e) {
            throw new IllegalArgumentException(FORM);
        }
        if (uri.getHost() == null
                || uri.getPort() > 0xFFFF
                || uri.getRawQuery() != null
                || uri.getRawFragment() != null
                || !String.valueOf(uri.getScheme()).matches("(?i)https?")) {
            throw new IllegalArgumentException(FORM);
        } else if (!nameToResolve.isEmpty() && uri.getScheme().equalsIgnoreCase("https")) {
            throw new IllegalArgumentException("Java cannot check a certificate for a host whose name has an"
                    + " underscore: give another of its names");
        }
    }

    private String withHost(String host) {
        return url.replace("://" + nameToResolve, "://" + host);
    }

    boolean hasPath() {
        return !uri.getRawPath().isEmpty();
    }

    /** The URI to request for a path below this address. */
    URI resolve(String path) throws UnknownHostException {
        if (nameToResolve.isEmpty()) {
            return URI.create(url + path);
        }
        String ip = InetAddress.getByName(nameToResolve).getHostAddress();
        return URI.create(withHost(ip.contains(":") ? "[" + ip + "]" : ip) + path);
    }

    @Override
    public String toString() {
        return url;
    }
}
