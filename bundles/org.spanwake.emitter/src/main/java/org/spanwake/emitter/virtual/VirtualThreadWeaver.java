package org.spanwake.emitter.virtual;

import java.lang.instrument.ClassFileTransformer;
import java.security.ProtectionDomain;
import java.util.HashSet;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import org.objectweb.asm.ClassReader;
import org.objectweb.asm.ClassVisitor;
import org.objectweb.asm.ClassWriter;
import org.objectweb.asm.FieldVisitor;
import org.objectweb.asm.MethodVisitor;
import org.objectweb.asm.Opcodes;
import org.spanwake.emitter.internal.VirtualThreadHooks;

/**
 * Inserts the calls of {@link VirtualThreadHooks} into {@code java.lang.VirtualThread}, as it is in JDK 21 and 25. A
 * class that lacks one of the places is left as it is. The inserted code has no branch, so the stack maps stay valid.
 */
final class VirtualThreadWeaver implements ClassFileTransformer {
    static final String HOLDER = VirtualThreadHooks.HOLDER.replace('.', '/');
    private static final String THREAD = "java/lang/VirtualThread";
    private static final String LISTENER = "java/util/function/ObjLongConsumer";
    private static final Set<Integer> REQUIRED = Set.of(
            VirtualThreadHooks.MOUNTS,
            VirtualThreadHooks.YIELDS,
            VirtualThreadHooks.ENDS,
            VirtualThreadHooks.UNPARKED,
            VirtualThreadHooks.STARTED);

    /** The JVM ignores what a transformer throws. */
    private volatile @Nullable String problem = "the JVM did not offer its class";

    void requireWoven() {
        if (problem != null) {
            throw new IllegalStateException(problem);
        }
    }

    @Override
    public byte @Nullable [] transform(
            @Nullable ClassLoader loader,
            @Nullable String name,
            @Nullable Class<?> redefined,
            ProtectionDomain domain,
            byte[] bytes) {
        if (loader != null || !THREAD.equals(name)) {
            return null;
        }
        try {
            ClassReader reader = new ClassReader(bytes);
            ClassWriter writer = new ClassWriter(reader, ClassWriter.COMPUTE_MAXS);
            ThreadClass thread = new ThreadClass(writer);
            reader.accept(thread, 0);
            boolean known = thread.yielding != null && thread.woven.containsAll(REQUIRED);
            problem = known ? null : "this JDK schedules them in an unknown way";
            return known ? writer.toByteArray() : null;
        } catch (RuntimeException e) {
            problem = e.toString();
            return null;
        }
    }

    private static final class ThreadClass extends ClassVisitor {
        final Set<Integer> woven = new HashSet<>();

        /** The value of the field {@code state} in {@code Thread.yield}. */
        @Nullable
        Object yielding;

        boolean hasTimeout;

        ThreadClass(ClassWriter writer) {
            super(Opcodes.ASM9, writer);
        }

        @Override
        public FieldVisitor visitField(int access, String name, String descriptor, String signature, Object value) {
            yielding = name.equals("YIELDING") ? value : yielding;
            hasTimeout |= name.equals("timeout") && descriptor.equals("J");
            return super.visitField(access, name, descriptor, signature, value);
        }

        @Override
        public MethodVisitor visitMethod(
                int access, String name, String descriptor, String signature, String[] thrown) {
            MethodVisitor method = super.visitMethod(access, name, descriptor, signature, thrown);
            // The methods that submit the continuation call one another, and only the outermost call counts.
            return (access & Opcodes.ACC_STATIC) != 0 || submits(name) ? method : new ThreadMethod(method, name);
        }

        private static boolean submits(String method) {
            return method.contains("ubmitRunContinuation");
        }

        private final class ThreadMethod extends MethodVisitor {
            private final String method;
            private final boolean parks;

            ThreadMethod(MethodVisitor code, String method) {
                super(Opcodes.ASM9, code);
                this.method = method;
                parks = method.equals("park") || method.equals("parkNanos");
            }

            @Override
            public void visitCode() {
                super.visitCode();
                if (parks) {
                    tell(VirtualThreadHooks.PARKS, VirtualThreadHooks.PARK_BEGINS);
                }
            }

            @Override
            public void visitInsn(int opcode) {
                if (parks && opcode == Opcodes.RETURN) {
                    tell(VirtualThreadHooks.PARKS, VirtualThreadHooks.PARK_ENDS);
                }
                super.visitInsn(opcode);
            }

            @Override
            public void visitMethodInsn(int opcode, String owner, String name, String descriptor, boolean isInterface) {
                if (owner.equals(THREAD) && method.equals("runContinuation")) {
                    beforeStep(name);
                } else if (owner.equals(THREAD) && submits(name)) {
                    beforeSubmit(name);
                }
                super.visitMethodInsn(opcode, owner, name, descriptor, isInterface);
            }

            /** The first releases of JDK 21 mount within the continuation, and have the second name of each pair. */
            private void beforeStep(String step) {
                if (step.equals("mount") || step.equals("notifyJvmtiMount")) {
                    tell(VirtualThreadHooks.SWITCHES, VirtualThreadHooks.MOUNTS);
                } else if (step.equals("afterDone") || step.equals("afterTerminate")) {
                    tell(VirtualThreadHooks.SWITCHES, VirtualThreadHooks.ENDS);
                } else if (step.equals("afterYield") && yielding != null) {
                    // BLOCKS is YIELDS + 1, and Integer.compare is odd for all states but that one.
                    push(VirtualThreadHooks.SWITCHES, VirtualThreadHooks.YIELDS);
                    mv.visitVarInsn(Opcodes.ALOAD, 0);
                    mv.visitFieldInsn(Opcodes.GETFIELD, THREAD, "state", "I");
                    mv.visitLdcInsn(yielding);
                    mv.visitMethodInsn(Opcodes.INVOKESTATIC, "java/lang/Integer", "compare", "(II)I", false);
                    mv.visitInsn(Opcodes.ICONST_1);
                    mv.visitInsn(Opcodes.IAND);
                    mv.visitInsn(Opcodes.I2L);
                    mv.visitInsn(Opcodes.LADD);
                    call();
                }
            }

            private void beforeSubmit(String submit) {
                // In JDK 25, a park's timeout is the only caller for which unpark submits lazily.
                if (hasTimeout
                        && (method.endsWith("TimeoutExpired")
                                || (method.equals("unpark") && submit.startsWith("lazy")))) {
                    push(VirtualThreadHooks.SWITCHES, VirtualThreadHooks.TIMED_OUT);
                    mv.visitVarInsn(Opcodes.ALOAD, 0);
                    mv.visitFieldInsn(Opcodes.GETFIELD, THREAD, "timeout", "J");
                    // Object.wait keeps milliseconds there, and a park nanoseconds.
                    mv.visitLdcInsn((method.startsWith("wait") ? 1_000_000L : 1L) * VirtualThreadHooks.EVENTS);
                    mv.visitInsn(Opcodes.LMUL);
                    mv.visitInsn(Opcodes.LADD);
                    call();
                } else if (method.equals("start")) {
                    tell(VirtualThreadHooks.SWITCHES, VirtualThreadHooks.STARTED);
                } else {
                    tell(
                            VirtualThreadHooks.SWITCHES,
                            method.equals("unblock") ? VirtualThreadHooks.UNBLOCKED : VirtualThreadHooks.UNPARKED);
                }
            }

            private void tell(String listener, int event) {
                push(listener, event);
                call();
            }

            private void push(String listener, int event) {
                woven.add(event);
                mv.visitFieldInsn(Opcodes.GETSTATIC, HOLDER, listener, "L" + LISTENER + ";");
                mv.visitVarInsn(Opcodes.ALOAD, 0);
                mv.visitLdcInsn((long) event);
            }

            private void call() {
                mv.visitMethodInsn(Opcodes.INVOKEINTERFACE, LISTENER, "accept", "(Ljava/lang/Object;J)V", true);
            }
        }
    }
}
