package org.spanwake.engine.internal.ftrace;

import java.util.ArrayList;
import java.util.List;
import java.util.stream.Collectors;
import org.spanwake.engine.internal.ftrace.SyscallTable.Parameter;

/** Defines the probes that the converter reads. It knows them by their names, in any group. */
public final class Probes {
    static final String PATH = "path_";
    static final String CONNECT = "peer_connect";
    static final String ACCEPT = "peer_accept";
    static final String DESCRIPTOR = "new_fd";

    /**
     * The calls whose paths are read. Each probe takes some milliseconds to set and to remove, so rare ones are not.
     */
    private static final List<String> CALLS_WITH_PATHS =
            List.of(("open openat openat2 creat execve chdir rename renameat"
                            + " renameat2 unlink unlinkat mkdir mkdirat rmdir truncate newstat newlstat"
                            + " newfstatat statx access"
                            + " faccessat faccessat2 readlink readlinkat")
                    .split(" "));

    /**
     * @param definition a line for tracefs's {@code dynamic_events}
     * @param tracepoint the folder, below {@code events}, of what it attaches to; empty for a function
     * @param shows what is lost without it, for the user
     * @param forSyscalls whether it is of use only if all system calls are recorded
     */
    public record Probe(String name, String definition, String tracepoint, String shows, boolean forSyscalls) {}

    private final String group;
    private final List<Probe> probes = new ArrayList<>();

    private Probes(String group) {
        this.group = group;
    }

    /** @param dataOffset where {@code data} is in the kernel's {@code sk_buff}; if negative, packets get no probes */
    public static List<Probe> all(String group, int dataOffset) {
        Probes all = new Probes(group);
        if (dataOffset >= 0) {
            // 80 bytes reach TCP's flags behind Ethernet and IPv6.
            String fields =
                    "skbaddr=$skbaddr len=$len:u32 name=$name:string head=+0(+" + dataOffset + "($skbaddr)):x64[10]";
            all.onEvent("send", "net/net_dev_queue", fields, "packet headers");
            all.onEvent("receive", "net/netif_receive_skb", fields, "packet headers");
        }
        all.onFault("spanwake_file_fault", "filemap_fault", "page faults on mapped files");
        all.onFault("spanwake_swap_fault", "do_swap_page", "page faults on swapped memory");
        for (SyscallTable.Call call : SyscallTable.of("x86_64").values()) {
            if (CALLS_WITH_PATHS.contains(call.name())) {
                String fields = call.parameters().stream()
                        .filter(Parameter::isPath)
                        .map(path -> path.name() + "=+0($" + path.name() + "):ustring")
                        .collect(Collectors.joining(" "));
                all.onEvent(PATH + call.name(), "syscalls/sys_enter_" + call.name(), fields, "file names");
            }
        }
        // Linux 6.12 refuses an array at +u0. At +0 it reads user memory too, where the address tells which it is.
        all.onEvent(CONNECT, "syscalls/sys_enter_connect", "sockaddr=+0($uservaddr):x64[3]", "the peers of connect");
        all.onFunction("p", ACCEPT, "move_addr_to_user sockaddr=+0($arg1):x64[3]", "the peers of accept", true);
        all.onFunction("p", DESCRIPTOR, "fd_install fd=$arg1:u32", "the descriptors of pipes", true);
        return List.copyOf(all.probes);
    }

    private void onEvent(String name, String tracepoint, String fields, String shows) {
        String definition = "e:" + group + "/" + name + " " + tracepoint.replace('/', '.') + " " + fields;
        probes.add(new Probe(name, definition, tracepoint, shows, tracepoint.startsWith("syscalls")));
    }

    private void onFault(String name, String function, String shows) {
        onFunction("p", name + "_entry", function, shows, false);
        // A fault can sleep, and each one that is under way needs a slot for its return.
        onFunction("r512", name + "_exit", function, shows, false);
    }

    private void onFunction(String kind, String name, String place, String shows, boolean forSyscalls) {
        probes.add(new Probe(name, kind + ":" + group + "/" + name + " " + place, "", shows, forSyscalls));
    }
}
