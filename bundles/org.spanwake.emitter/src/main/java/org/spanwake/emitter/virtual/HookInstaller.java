package org.spanwake.emitter.virtual;

import java.lang.instrument.Instrumentation;
import java.lang.instrument.UnmodifiableClassException;
import java.lang.invoke.MethodHandles;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.ObjLongConsumer;
import org.objectweb.asm.ClassWriter;
import org.objectweb.asm.Opcodes;
import org.objectweb.asm.Type;
import org.spanwake.emitter.internal.VirtualThreadHooks;

/**
 * Defines the class that {@link VirtualThreadHooks} describes, and makes {@code VirtualThread} call it. Internals of
 * the JDK are opened to this class's module, so it must have a class loader of its own.
 */
public final class HookInstaller implements Consumer<Instrumentation> {
    @Override
    public void accept(Instrumentation instrumentation) {
        Set<Module> self = Set.of(HookInstaller.class.getModule());
        instrumentation.redefineModule(
                Thread.class.getModule(),
                Set.of(),
                Map.of("jdk.internal.misc", self),
                Map.of("java.lang", self),
                Set.of(),
                Map.of());
        try {
            Class<?> holder = MethodHandles.privateLookupIn(Thread.class, MethodHandles.lookup())
                    .defineClass(holderClass());
            for (String field : VirtualThreadHooks.LISTENERS) {
                holder.getField(field).set(null, VirtualThreadHooks.NOBODY);
            }
            Object local = Class.forName("jdk.internal.misc.CarrierThreadLocal")
                    .getConstructor()
                    .newInstance();
            // It stays registered, or another agent's retransformation would undo its work.
            VirtualThreadWeaver weaver = new VirtualThreadWeaver();
            instrumentation.addTransformer(weaver, true);
            instrumentation.retransformClasses(Class.forName("java.lang.VirtualThread", false, null));
            weaver.requireWoven();
            holder.getField(VirtualThreadHooks.CARRIER_IDS).set(null, local);
        } catch (ReflectiveOperationException | UnmodifiableClassException e) {
            throw new IllegalStateException(e);
        }
    }

    private static byte[] holderClass() {
        ClassWriter writer = new ClassWriter(0);
        writer.visit(
                Opcodes.V1_8,
                Opcodes.ACC_PUBLIC | Opcodes.ACC_FINAL,
                VirtualThreadWeaver.HOLDER,
                null,
                "java/lang/Object",
                null);
        int access = Opcodes.ACC_PUBLIC | Opcodes.ACC_STATIC | Opcodes.ACC_VOLATILE;
        for (String field : VirtualThreadHooks.LISTENERS) {
            writer.visitField(access, field, Type.getDescriptor(ObjLongConsumer.class), null, null);
        }
        writer.visitField(access, VirtualThreadHooks.CARRIER_IDS, Type.getDescriptor(ThreadLocal.class), null, null);
        return writer.toByteArray();
    }
}
