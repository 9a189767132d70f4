package org.spanwake.emitter.agent;

import java.lang.instrument.ClassFileTransformer;
import java.security.ProtectionDomain;
import java.util.Arrays;
import java.util.List;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import org.objectweb.asm.ClassReader;
import org.objectweb.asm.ClassVisitor;
import org.objectweb.asm.ClassWriter;
import org.objectweb.asm.MethodVisitor;
import org.objectweb.asm.Opcodes;
import org.objectweb.asm.Type;
import org.spanwake.emitter.internal.Notice;

/**
 * Instruments tracing libraries as they are loaded. It inserts calls to {@link Hooks} into Jaeger's tracer and span,
 * OpenTracing's scopes, and OpenTelemetry's tracer provider builder.
 */
final class Weaver implements ClassFileTransformer {
    private static final String TRACER = "io/jaegertracing/internal/JaegerTracer";
    private static final String SPAN = "io/jaegertracing/internal/JaegerSpan";
    private static final String BUILDER = "io/opentelemetry/sdk/trace/SdkTracerProviderBuilder";
    private static final String SCOPE = "io/opentracing/Scope";
    private static final String SCOPE_MANAGER = "io/opentracing/ScopeManager";
    private static final String HOOKS = Type.getInternalName(Hooks.class);
    private static final String CLASS_AND_THIS = "(Ljava/lang/Class;Ljava/lang/Object;";

    /**
     * The resource that shows that an application has the emitter library itself. The name is put together at run time,
     * so that the build's relocation of our packages does not rewrite it.
     */
    private static final String LIBRARY = String.join("/", "org", "spanwake", "emitter", "otel", "OtelEmitter.class");

    Weaver() {
        // Load ASM's parser now. Loading it during a transformation, which itself needs the parser, would be circular.
        interfaces(new byte[0]);
    }

    @Override
    public byte @Nullable [] transform(
            @Nullable ClassLoader loader,
            @Nullable String name,
            @Nullable Class<?> redefined,
            ProtectionDomain domain,
            byte[] bytes) {
        if (loader == null || name == null || name.startsWith("org/spanwake/agent/")) {
            return null;
        }
        try {
            List<String> interfaces = interfaces(bytes);
            boolean isScopeClass = interfaces.contains(SCOPE) || interfaces.contains(SCOPE_MANAGER);
            boolean jaeger = name.equals(TRACER) || name.equals(SPAN);
            boolean sdk = name.equals(BUILDER) && loader.getResource(LIBRARY) == null;
            if (!isScopeClass && !jaeger && !sdk) {
                return null;
            }
            if (seesHooks(loader)) {
                return weave(name, bytes, isScopeClass);
            }
            if (jaeger) {
                Notice.once(
                        "loader",
                        "the class loader of Jaeger's client cannot see the agent, so it emits no sync events."
                                + " Let it load org.spanwake.agent.* from the class path, or use spanwake-jaeger.jar.");
            }
        } catch (Throwable e) {
            Notice.failed(e);
        }
        return null;
    }

    /** The interfaces that a class implements; none if its class file version is too new for ASM. */
    private static List<String> interfaces(byte[] bytes) {
        try {
            return Arrays.asList(new ClassReader(bytes).getInterfaces());
        } catch (RuntimeException e) {
            return Arrays.asList();
        }
    }

    /**
     * Whether code in this class loader can call {@link Hooks}. Code in the loader of OpenTelemetry's agent cannot, so
     * its SDK gets the extension instead.
     */
    private static boolean seesHooks(ClassLoader loader) {
        try {
            return Class.forName(Hooks.class.getName(), false, loader) == Hooks.class;
        } catch (ClassNotFoundException e) {
            return false;
        }
    }

    private static byte[] weave(String owner, byte[] bytes, boolean isScopeClass) {
        ClassReader reader = new ClassReader(bytes);
        ClassWriter writer = new ClassWriter(reader, ClassWriter.COMPUTE_MAXS);
        reader.accept(
                new ClassVisitor(Opcodes.ASM9, writer) {
                    @Override
                    public MethodVisitor visitMethod(
                            int access, String name, String descriptor, String signature, String[] thrown) {
                        MethodVisitor method = super.visitMethod(access, name, descriptor, signature, thrown);
                        if (isScopeClass) {
                            return name.equals("activate") || name.equals("close")
                                    ? atExit(method, code -> call(code, "scopeChanged", "()V"))
                                    : method;
                        }
                        return hook(owner, name, descriptor, method);
                    }
                },
                0);
        return writer.toByteArray();
    }

    private static MethodVisitor hook(String owner, String name, String descriptor, MethodVisitor method) {
        if (name.equals("<init>") && !owner.equals(BUILDER)) {
            String hook = owner.equals(TRACER) ? "builtTracer" : "started";
            return atExit(method, code -> call(pushClassAndThis(code, owner), hook, CLASS_AND_THIS + ")V"));
        } else if (owner.equals(BUILDER) && name.equals("build")) {
            return atEntry(method, code -> call(pushClassAndThis(code, owner), "install", CLASS_AND_THIS + ")V"));
        } else if (name.equals("finishWithDuration") && descriptor.equals("(J)V")) {
            return atEntry(method, code -> {
                pushClassAndThis(code, owner).visitVarInsn(Opcodes.LLOAD, 1);
                call(code, "finishing", CLASS_AND_THIS + "J)V");
            });
        } else if (name.equals("log") && descriptor.startsWith("(JLjava/lang/String;Ljava/util/Map;)")) {
            return atEntry(method, code -> {
                pushClassAndThis(code, owner).visitVarInsn(Opcodes.ALOAD, 3);
                code.visitVarInsn(Opcodes.ALOAD, 4);
                call(code, "logged", CLASS_AND_THIS + "Ljava/lang/String;Ljava/util/Map;)V");
            });
        }
        return method;
    }

    /** Emits code that pushes a hook's first two arguments: the instrumented class and {@code this}. */
    private static MethodVisitor pushClassAndThis(MethodVisitor code, String owner) {
        code.visitLdcInsn(Type.getObjectType(owner));
        code.visitVarInsn(Opcodes.ALOAD, 0);
        return code;
    }

    private static void call(MethodVisitor code, String hook, String descriptor) {
        code.visitMethodInsn(Opcodes.INVOKESTATIC, HOOKS, hook, descriptor, false);
    }

    private static MethodVisitor atEntry(MethodVisitor method, Consumer<MethodVisitor> addition) {
        return new MethodVisitor(Opcodes.ASM9, method) {
            @Override
            public void visitCode() {
                super.visitCode();
                addition.accept(method);
            }
        };
    }

    private static MethodVisitor atExit(MethodVisitor method, Consumer<MethodVisitor> addition) {
        return new MethodVisitor(Opcodes.ASM9, method) {
            @Override
            public void visitInsn(int opcode) {
                if (opcode == Opcodes.RETURN || opcode == Opcodes.ARETURN) {
                    addition.accept(method);
                }
                super.visitInsn(opcode);
            }
        };
    }
}
