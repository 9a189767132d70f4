package org.spanwake.emitter.agent;

import java.io.File;
import java.io.FileInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.lang.instrument.Instrumentation;
import java.net.URISyntaxException;
import java.util.Properties;
import java.util.regex.Matcher;
import org.spanwake.emitter.internal.Notice;
import org.spanwake.emitter.internal.Settings;
import org.spanwake.emitter.internal.VirtualThreadHooks;

/** The entry point of the Java agent. It does not touch LTTng until the application builds a tracer. */
public final class Agent {
    private static final String EXTENSIONS = "otel.javaagent.extensions";
    private static final String EXTENSION = "spanwake-otel.jar";
    private static boolean started;

    private Agent() {}

    public static void premain(String arguments, Instrumentation instrumentation) {
        if (started) {
            return;
        }
        started = true;
        try {
            VirtualThreadHooks.install(instrumentation);
            instrumentation.addTransformer(new Weaver());
            offerExtension();
        } catch (Throwable e) {
            Notice.failed(e);
        }
    }

    /** Adds Spanwake's extension to those of OpenTelemetry's Java agent. This works only if that agent starts later. */
    private static void offerExtension() throws IOException, URISyntaxException {
        File agentJar = new File(
                Agent.class.getProtectionDomain().getCodeSource().getLocation().toURI());
        File extension = new File(agentJar.getParentFile(), EXTENSION);
        String others = Settings.get(EXTENSIONS, configuredExtensions());
        if (!extension.isFile() || others.contains(EXTENSION)) {
            return;
        }
        if (isLoadedByBoot("io.opentelemetry.javaagent.bootstrap.AgentInitializer")) {
            Notice.once(
                    "order",
                    "OpenTelemetry's Java agent started first, so it emits no sync events. Put -javaagent:" + agentJar
                            + " before it.");
        }
        System.setProperty(EXTENSIONS, (others.isEmpty() ? "" : others + ",") + extension);
    }

    private static boolean isLoadedByBoot(String name) {
        try {
            Class.forName(name, false, null);
            return true;
        } catch (ClassNotFoundException e) {
            return false;
        }
    }

    /**
     * Reads the extensions in the configuration file of OpenTelemetry's agent. They must be repeated in the system
     * property, which overrides that file.
     */
    private static String configuredExtensions() throws IOException {
        File file = new File(Settings.get("otel.javaagent.configuration-file", "")
                .replaceFirst("^~", Matcher.quoteReplacement(System.getProperty("user.home", ""))));
        Properties settings = new Properties();
        if (file.isFile()) {
            try (InputStream in = new FileInputStream(file)) {
                settings.load(in);
            }
        }
        return settings.getProperty(EXTENSIONS, "");
    }
}
