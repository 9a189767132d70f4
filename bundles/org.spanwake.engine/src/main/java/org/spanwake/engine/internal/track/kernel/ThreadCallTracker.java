package org.spanwake.engine.internal.track.kernel;

import org.jspecify.annotations.Nullable;
import org.spanwake.engine.internal.model.Capability;
import org.spanwake.engine.internal.model.kernel.FutexCalls;
import org.spanwake.engine.internal.model.kernel.KernelHistory;
import org.spanwake.engine.internal.model.kernel.KernelThread;
import org.spanwake.engine.internal.model.kernel.ObservedFlow;
import org.spanwake.engine.internal.model.kernel.Socket;
import org.spanwake.engine.internal.model.syscalls.OpenFile;
import org.spanwake.engine.internal.model.syscalls.Syscall;
import org.spanwake.engine.internal.model.syscalls.SyscallEffect;
import org.spanwake.engine.internal.model.syscalls.SyscallSignature;
import org.spanwake.engine.internal.source.SyscallEvent;
import org.spanwake.engine.internal.track.syscalls.DescriptorTracker;

/** Records which system call each thread is in and on which file, and collects futex calls and socket reads. */
final class ThreadCallTracker {
    // The indexes of the parameters of futex(2).
    private static final int ADDRESS = 0;
    private static final int OPERATION = 1;
    private static final int VALUE = 2;
    private static final int TIMEOUT = 3;

    private final TrackedHost host;
    private final DescriptorTracker descriptors = new DescriptorTracker((call, seen) -> false);

    private boolean sawOtherCall;

    ThreadCallTracker(TrackedHost host) {
        this.host = host;
    }

    boolean sawOnlyFutexes() {
        return !sawOtherCall && host.evidence.futexCalls().size() > 0;
    }

    void entered(TrackedThread thread, SyscallEvent event) {
        SyscallSignature signature = event.signature;
        if (signature.effect == SyscallEffect.FUTEX) {
            int operation = (int) event.number(OPERATION);
            int value = (int) event.number(VALUE);
            boolean timed = event.number(TIMEOUT) != 0;
            FutexCalls futexCalls = host.evidence.futexCalls();
            int futexCall = futexCalls.add(event.time, thread.index, event.number(ADDRESS), operation, value, timed);
            thread.calls.put(event.time, KernelHistory.FUTEX, futexCall);
            return;
        }
        sawOtherCall = true;
        if (signature != thread.signature) {
            thread.signature = signature;
            thread.signatureName = host.names.id(signature.byNumber ? "unknown" : signature.name);
        }
        String file;
        if (signature.onlyUsesDescriptors) {
            // Nearly all calls are of this kind, so they skip the full record.
            thread.descriptor = signature.descriptor < 0 ? -1 : Math.max(-1, (int) event.number(signature.descriptor));
            file = openedAs(DescriptorTracker.peek(thread.process().descriptors, thread.descriptor));
        } else {
            Syscall call = thread.call == null ? new Syscall() : thread.call;
            thread.call = call;
            call.begin(signature, event.time, event.numbers, event.texts);
            call.peer = event.peer;
            descriptors.entered(call, thread.process().descriptors);
            thread.descriptor = call.descriptor;
            String path = call.text(signature.path);
            file = path != null ? path : openedAs(call.open);
        }
        thread.calls.put(event.time, thread.signatureName, file == null ? -1 : host.names.id(file));
    }

    private static @Nullable String openedAs(@Nullable OpenFile file) {
        return file != null && file.kind == OpenFile.Kind.FILE ? file.openedAs : null;
    }

    void left(TrackedThread thread, SyscallEvent event) {
        Syscall call = thread.call;
        int open = thread.calls.last();
        int name = thread.calls.first(open);
        if (name == KernelHistory.FUTEX) {
            host.evidence.futexCalls().returned(thread.calls.second(open), (int) event.result);
        } else if (name != KernelThread.NO_CALL && call != null && !thread.signature.onlyUsesDescriptors) {
            call.end = event.time;
            call.result = event.result;
            descriptors.left(call, event, thread.process().descriptors);
        } else if (name != KernelThread.NO_CALL && thread.signature.effect == SyscallEffect.READS && event.result > 0) {
            boolean mayBeSocket = thread.descriptor >= 0 && thread.calls.second(open) < 0;
            if (mayBeSocket && host.capabilities.contains(Capability.PACKETS)) {
                Socket socket = thread.process().descriptors.socket(thread.descriptor);
                host.evidence.socketReads().add(event.time, thread.index, socket, (int) event.result);
            }
        }
        thread.descriptor = -1;
        // Back in user space, the thread is no longer on its way to sleep.
        thread.wokenEarly = false;
        thread.calls.put(event.time, KernelThread.NO_CALL, -1);
    }

    /** Ties a descriptor to a connection. Data that is sent during a call shows which socket the call is using. */
    void dataSent(TrackedThread thread, ObservedFlow flow) {
        if (thread.descriptor >= 0) {
            Socket socket = thread.process().descriptors.socket(thread.descriptor);
            if (socket.outgoing == null) {
                socket.outgoing = flow;
            }
        }
    }
}
