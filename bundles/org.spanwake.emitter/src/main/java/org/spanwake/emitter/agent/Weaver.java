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

/** Adds calls of {@link Hooks} to Jaeger's tracer and span, to OpenTracing's scopes, and to OpenTelemetry's builder. */
final class Weaver implements ClassFileTransformer {
    private static final String TRACER = "io/jaegertracing/internal/JaegerTracer";
    private static final String SPAN = "io/jaegertracing/internal/JaegerSpan";
    private static final String BUILDER = "io/opentelemetry/sdk/trace/SdkTracerProviderBuilder";
    private static final String SCOPE = "io/opentracing/Scope";
    private static final String SCOPE_MANAGER = "io/opentracing/ScopeManager";
    private static final String HOOKS = Type.getInternalName(Hooks.class);
    private static final String SUBJECT = "(Ljava/lang/Class;Ljava/lang/Object;";

    /** Put together at run time, so that the build's renaming of our classes leaves it alone. */
    private static final String LIBRARY = String.join("/", "org", "spanwake", "emitter", "otel", "OtelEmitter.class");

    Weaver() {
        // Loads the parser now: a class that is loaded while it is needed to load a class would be circular.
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
            boolean scoping = interfaces.contains(SCOPE) || interfaces.contains(SCOPE_MANAGER);
            boolean jaeger = name.equals(TRACER) || name.equals(SPAN);
            boolean sdk = name.equals(BUILDER) && loader.getResource(LIBRARY) == null;
            if (!scoping && !jaeger && !sdk) {
                return null;
            }
            if (seesHooks(loader)) {
                return weave(name, bytes, scoping);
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

    /** None for a class file that is later than the parser. */
    private static List<String> interfaces(byte[] bytes) {
        try {
            return Arrays.asList(new ClassReader(bytes).getInterfaces());
        } catch (RuntimeException e) {
            return Arrays.asList();
        }
    }

    /** The loader of OpenTelemetry's agent does not: its SDK gets the extension instead. */
    private static boolean seesHooks(ClassLoader loader) {
        try {
            return Class.forName(Hooks.class.getName(), false, loader) == Hooks.class;
        } catch (ClassNotFoundException e) {
            return false;
        }
    }

    private static byte[] weave(String owner, byte[] bytes, boolean scoping) {
        ClassReader reader = new ClassReader(bytes);
        ClassWriter writer = new ClassWriter(reader, ClassWriter.COMPUTE_MAXS);
        reader.accept(
                new ClassVisitor(Opcodes.ASM9, writer) {
                    @Override
                    public MethodVisitor visitMethod(
                            int access, String name, String descriptor, String signature, String[] thrown) {
                        MethodVisitor method = super.visitMethod(access, name, descriptor, signature, thrown);
                        if (scoping) {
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
            return atExit(method, code -> call(subject(code, owner), hook, SUBJECT + ")V"));
        } else if (owner.equals(BUILDER) && name.equals("build")) {
            return atEntry(method, code -> call(subject(code, owner), "install", SUBJECT + ")V"));
        } else if (name.equals("finishWithDuration") && descriptor.equals("(J)V")) {
            return atEntry(method, code -> {
                subject(code, owner).visitVarInsn(Opcodes.LLOAD, 1);
                call(code, "finishing", SUBJECT + "J)V");
            });
        } else if (name.equals("log") && descriptor.startsWith("(JLjava/lang/String;Ljava/util/Map;)")) {
            return atEntry(method, code -> {
                subject(code, owner).visitVarInsn(Opcodes.ALOAD, 3);
                code.visitVarInsn(Opcodes.ALOAD, 4);
                call(code, "logged", SUBJECT + "Ljava/lang/String;Ljava/util/Map;)V");
            });
        }
        return method;
    }

    /** Pushes the woven class and {@code this}. */
    private static MethodVisitor subject(MethodVisitor code, String owner) {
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
