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
 * Runs LTTng's client for the root's session daemon or for the user's, and listens to which loggers it enables.
 *
 * <p>LTTng's log handler would do this too, but it blocks for seconds, and it starts java.util.logging before the
 * application has chosen its log manager.
 */
final class DaemonClient implements InvocationHandler {
    private static final String CLIENT = "org.lttng.ust.agent.client.";
    private static final int JUL_DOMAIN = 3;

    private final boolean ofRoot;

    /** A pattern for each rule of each session. */
    private final List<String> rules = new ArrayList<>();

    private volatile boolean recording;
    private @Nullable Object client;
    private @Nullable Thread thread;

    DaemonClient(boolean ofRoot) {
        this.ofRoot = ofRoot;
    }

    void start(ClassLoader lttng) throws ReflectiveOperationException {
        Class<?> listener = lttng.loadClass(CLIENT + "ILttngTcpClientListener");
        client = lttng.loadClass(CLIENT + "LttngTcpSessiondClient")
                .getConstructor(listener, int.class, boolean.class)
                .newInstance(Proxy.newProxyInstance(lttng, new Class<?>[] {listener}, this), JUL_DOMAIN, ofRoot);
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
                || isAway()
                || (Boolean) client.getClass()
                        .getMethod("waitForConnection", int.class)
                        .invoke(client, 0);
    }

    /** Whether there is a daemon. One that died withdrew no rules, so they are dropped here. */
    synchronized boolean checkConnection() {
        boolean away = isAway();
        if (away) {
            rules.clear();
            recording = false;
        }
        return !away;
    }

    /** The client reports no loss of its daemon, but it sleeps only between attempts to connect. */
    private boolean isAway() {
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
                // Application contexts, which sync events do not carry.
                return method.getDeclaringClass() == Object.class ? method.invoke(this, arguments) : true;
        }
        recording = rules.stream()
                .anyMatch(rule -> Connection.LOGGER.matches(Pattern.quote(rule).replace("*", "\\E.*\\Q")));
        return true;
    }
}
