package sample;

import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;

/**
 * As an application server does, runs a {@link JaegerApp} for each argument, each in a class loader of its own. Those
 * loaders cannot see the agent's internal classes.
 */
public final class Container {
    private Container() {}

    public static void main(String[] ways) throws Exception {
        List<URL> urls = new ArrayList<>();
        for (String entry : System.getProperty("application.path").split(":")) {
            urls.add(Path.of(entry).toUri().toURL());
        }
        for (String way : ways) {
            ClassLoader loader = new URLClassLoader(urls.toArray(URL[]::new)) {
                @Override
                protected Class<?> loadClass(String name, boolean resolve) throws ClassNotFoundException {
                    return (name.startsWith("sample.") || name.matches(".*spanwake.*\\.internal\\..*"))
                                    && findLoadedClass(name) == null
                            ? findClass(name)
                            : super.loadClass(name, resolve);
                }
            };
            loader.loadClass("sample.JaegerApp")
                    .getMethod("main", String[].class)
                    .invoke(null, (Object) new String[] {way});
        }
    }
}
