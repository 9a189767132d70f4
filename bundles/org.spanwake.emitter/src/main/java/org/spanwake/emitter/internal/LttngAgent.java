package org.spanwake.emitter.internal;

import java.io.File;
import java.io.FileNotFoundException;
import java.io.IOException;
import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.net.URL;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.function.Consumer;

/** Finds LTTng-UST's Java agent on this machine, and loads it. */
final class LttngAgent {
    private static final String JUL = "org.lttng.ust.agent.jul.";
    private static final String LIBRARY = "liblttng-ust-jul-jni.so";
    private static final String[] JARS = {"lttng-ust-agent-common.jar", "lttng-ust-agent-jul.jar"};
    private static final String OPTION = "spanwake.lttng.path";

    private LttngAgent() {}

    /**
     * Loads the agent and its native library, and returns the class loader that has them. The message of an {@code
     * IOException} tells the user what to do.
     */
    static ClassLoader load() throws IOException, ReflectiveOperationException {
        ClassLoader ownLoader = LttngAgent.class.getClassLoader();
        for (ClassLoader application : new ClassLoader[] {ownLoader, ClassLoader.getSystemClassLoader()}) {
            if (hasOwnAgent(application)) {
                return application;
            }
        }
        URL[] jars = {find(JARS[0]).toURI().toURL(), find(JARS[1]).toURI().toURL()};
        File library = find(LIBRARY);
        ClassLoader platform = ClassLoader.getSystemClassLoader().getParent();
        ClassLoader lttngLoader = new InjectingClassLoader(jars, platform, NativeLoader.class.getName());
        try {
            lttngLoader.loadClass(JUL + "LttngJulApi");
        } catch (UnsupportedClassVersionError e) {
            throw new IOException(jars[1].getPath() + " was built for a later Java than this "
                    + System.getProperty("java.version") + ": use a later Java, or set " + OPTION
                    + " to a folder with LTTng-UST's jars built for this one.");
        }
        @SuppressWarnings("unchecked")
        Consumer<String> loader = (Consumer<String>) lttngLoader
                .loadClass(NativeLoader.class.getName())
                .getConstructor()
                .newInstance();
        loader.accept(library.getAbsolutePath());
        return lttngLoader;
    }

    /**
     * Whether the application has LTTng's agent itself. If so, its loader must stay the owner of the native library.
     */
    private static boolean hasOwnAgent(ClassLoader application) throws ReflectiveOperationException {
        try {
            Class.forName(JUL + "LttngLogHandler", true, application)
                    .getConstructor()
                    .newInstance();
            return true;
        } catch (ClassNotFoundException | InvocationTargetException | LinkageError e) {
            return false;
        }
    }

    /**
     * Finds the native method that LTTng's log handler calls. Calling it directly avoids creating and formatting a log
     * record.
     */
    static MethodHandle tracepoint(ClassLoader lttngLoader) throws ReflectiveOperationException {
        Class<?> text = String.class;
        Method method = lttngLoader
                .loadClass(JUL + "LttngJulApi")
                .getDeclaredMethod("tracepoint", text, text, text, text, long.class, int.class, int.class);
        method.setAccessible(true);
        return MethodHandles.lookup().unreflect(method);
    }

    static boolean isPathGiven() {
        return !Settings.get(OPTION, "").isEmpty();
    }

    private static File find(String name) throws IOException {
        for (String folder : folders()) {
            File file = new File(folder, name);
            if (!folder.isEmpty() && file.isFile()) {
                return file;
            }
        }
        throw new FileNotFoundException("LTTng's " + name + " is missing: install it (Debian: apt install"
                + " liblttng-ust-agent-java liblttng-ust-agent-java-jni), or set " + OPTION
                + " to the folders of its jars and its library.");
    }

    private static List<String> folders() {
        String chosen = Settings.get(OPTION, "");
        List<String> folders = new ArrayList<>(Arrays.asList(
                (chosen.isEmpty() ? System.getProperty("java.library.path", "") : chosen).split(File.pathSeparator)));
        if (chosen.isEmpty()) {
            String architecture = System.getProperty("os.arch", "").replace("amd64", "x86_64");
            folders.addAll(Arrays.asList(
                    "/usr/share/java",
                    "/usr/lib/" + architecture + "-linux-gnu/jni",
                    "/usr/lib64",
                    "/usr/lib",
                    "/usr/local/share/java",
                    "/usr/local/lib"));
        }
        return folders;
    }
}
