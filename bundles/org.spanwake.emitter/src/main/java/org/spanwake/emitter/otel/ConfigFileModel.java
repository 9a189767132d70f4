package org.spanwake.emitter.otel;

import java.lang.reflect.Method;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import org.spanwake.emitter.internal.Notice;
import org.spanwake.emitter.internal.Sync;

/**
 * Edits the objects into which the SDK has parsed its configuration file. It uses reflection, because their package and
 * the names of their setters differ between releases, and a linkage error here would stop the application's SDK.
 */
final class ConfigFileModel {
    private ConfigFileModel() {}

    /** Adds the emitter to a whole configuration, and returns that. It never throws. */
    static <T> T addEmitter(T configuration) {
        try {
            Object tracerProvider = child(configuration, "TracerProvider");
            addProcessor(tracerProvider);
            if (Sync.emits(false)) {
                recordUnsampled(tracerProvider);
            }
        } catch (ReflectiveOperationException | RuntimeException e) {
            Notice.once(
                    "file",
                    "the emitter could not be added to OpenTelemetry's configuration file (" + e
                            + "), so there are no sync events. Configure OpenTelemetry with properties instead.");
        }
        return configuration;
    }

    private static void addProcessor(Object tracerProvider) throws ReflectiveOperationException {
        Object processor = create(tracerProvider, "SpanProcessorModel");
        Method addEntry = setter(processor, "(Extension|Additional)Property");
        Class<?> settings = addEntry.getParameterTypes()[1];
        addEntry.invoke(
                processor,
                SpanProcessorProvider.NAME,
                settings == Object.class
                        ? new HashMap<>()
                        : settings.getConstructor().newInstance());
        List<?> others =
                (List<?>) tracerProvider.getClass().getMethod("getProcessors").invoke(tracerProvider);
        List<Object> processors = others == null ? new ArrayList<>() : new ArrayList<>(others);
        processors.add(processor);
        setter(tracerProvider, "Processors").invoke(tracerProvider, processors);
    }

    /** Wraps the sampler in the SDK's {@code always_record}, which shows dropped spans to the processors. */
    private static void recordUnsampled(Object tracerProvider) {
        try {
            Object sampler = tracerProvider.getClass().getMethod("getSampler").invoke(tracerProvider);
            if (sampler == null) {
                // An empty parent_based is the SDK's default.
                sampler = create(tracerProvider, "SamplerModel");
                child(sampler, "ParentBased");
            }
            Object wrapper = create(tracerProvider, "SamplerModel");
            Object alwaysRecord = child(wrapper, "AlwaysRecord");
            setter(alwaysRecord, "Root").invoke(alwaysRecord, sampler);
            setter(tracerProvider, "Sampler").invoke(tracerProvider, wrapper);
        } catch (ReflectiveOperationException e) {
            Notice.once(
                    "sampler",
                    "unsampled spans are not recorded, as this OpenTelemetry has no always_record sampler for its"
                            + " configuration file. Upgrade it, or configure it with properties.");
        }
    }

    /** The value of a property. If the file has none, an empty one is set first. */
    private static Object child(Object parent, String property) throws ReflectiveOperationException {
        Method getter = parent.getClass().getMethod("get" + property);
        Object child = getter.invoke(parent);
        if (child == null) {
            child = getter.getReturnType().getConstructor().newInstance();
            setter(parent, property).invoke(parent, child);
        }
        return child;
    }

    /** Creates an object of a class in the same package as {@code sibling}. */
    private static Object create(Object sibling, String className) throws ReflectiveOperationException {
        Class<?> known = sibling.getClass();
        return Class.forName(known.getName().replaceFirst("\\w+$", className), true, known.getClassLoader())
                .getConstructor()
                .newInstance();
    }

    private static Method setter(Object owner, String propertyPattern) throws NoSuchMethodException {
        for (Method method : owner.getClass().getMethods()) {
            if (method.getName().matches("(set|with)" + propertyPattern)) {
                return method;
            }
        }
        throw new NoSuchMethodException(owner.getClass().getName() + ".set" + propertyPattern);
    }
}
