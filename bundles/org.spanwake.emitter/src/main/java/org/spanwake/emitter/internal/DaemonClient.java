package org.spanwake.emitter.internal;

import java.lang.reflect.InvocationHandler;
import java.lang.reflect.Method;
import java.lang.reflect.Proxy;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * Finds out whether one session daemon, root's or the user's, records sync events. It runs LTTng's client for that
 * daemon, and listens for the loggers that the daemon enables.
 *
 * <p>LTTng's log handler would do this too, but it blocks for seconds, and it starts java.util.logging before the
 * application has chosen its log manager.
 */
final class DaemonClient implements InvocationHandler {
    private static final String CLIENT = "org.lttng.ust.agent.client.";
    private static final int JUL_DOMAIN = 3;

    private final boolean ofRoot;

    /** The logger name patterns that are enabled, one for each event rule of each session. */
    private final List<String> rules = new ArrayList<>();

    private volatile boolean recording;
    private @Nullable Object client;
    private @Nullable Thread thread;

    DaemonClient(boolean ofRoot) {
        this.ofRoot = ofRoot;
    }

    void start(ClassLoader lttngLoader) throws ReflectiveOperationException {
        Class<?> listener = lttngLoader.loadClass(CLIENT + "ILttngTcpClientListener");
        client = lttngLoader
                .loadClass(CLIENT + "LttngTcpSessiondClient")
                .getConstructor(listener, int.class, boolean.class)
                .newInstance(Proxy.newProxyInstance(lttngLoader, new Class<?>[] {listener}, this), JUL_DOMAIN, ofRoot);
        thread = new Thread((Runnable) client, ofRoot ? "spanwake-root" : "spanwake-user");
        thread.setDaemon(true);
        thread.start();
    }

    boolean isRecording() {
        return recording;
    }

    /** Whether the daemon has sent all its rules, or is not there. */
    boolean hasSettled() throws ReflectiveOperationException {
        return client == null
                || isDisconnected()
                || (Boolean) client.getClass()
                        .getMethod("waitForConnection", int.class)
                        .invoke(client, 0);
    }

    /**
     * Whether a daemon is connected. If not, its rules are dropped, because a daemon that dies does not disable them.
     */
    synchronized boolean checkConnection() {
        boolean disconnected = isDisconnected();
        if (disconnected) {
            rules.clear();
            recording = false;
        }
        return !disconnected;
    }

    /**
     * Whether the client has no daemon. It does not report a lost connection, but its thread's state shows one: it
     * sleeps only between attempts to connect.
     */
    private boolean isDisconnected() {
        return thread == null || !thread.isAlive() || thread.getState() == Thread.State.TIMED_WAITING;
    }

    @Override
    public synchronized Object invoke(Object proxy, Method method, Object[] arguments)
            throws ReflectiveOperationException {
        switch (method.getName()) {
            case "listAvailableEvents":
                return Collections.singleton(Connection.LOGGER);
            case "eventEnabled":
                rules.add((String)
                        arguments[0].getClass().getMethod("getEventName").invoke(arguments[0]));
                break;
            case "eventDisabled":
                rules.remove(arguments[0]);
                break;
            default:
                // The other callbacks are about application contexts, which sync events do not carry.
                return method.getDeclaringClass() == Object.class ? method.invoke(this, arguments) : true;
        }
        recording = rules.stream()
                .anyMatch(rule -> Connection.LOGGER.matches(Pattern.quote(rule).replace("*", "\\E.*\\Q")));
        return true;
    }
}
