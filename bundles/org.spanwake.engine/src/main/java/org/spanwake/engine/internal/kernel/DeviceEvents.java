package org.spanwake.engine.internal.kernel;

import java.util.List;
import org.jspecify.annotations.Nullable;
import org.spanwake.ctf.Event;
import org.spanwake.ctf.Field;
import org.spanwake.ctf.model.CtfException;

/** Reads block and packet events, and leaves each in its CPU's context as the reason for the wake-ups that follow. */
final class DeviceEvents {
    private static final List<String> RECEIVE = List.of("net_if_receive_skb", "netif_receive_skb");

    private final KernelHistory history;
    private final PacketHeader header;

    DeviceEvents(KernelHistory history) {
        this.history = history;
        this.header = new PacketHeader(history.packets().flows);
    }

    void bind(EventBinder events) throws CtfException {
        Field[] request = {Field.integer("dev"), Field.integer("sector"), Field.integer("nr_sector")};
        events.on("block_rq_issue", this::issued, request);
        events.on("block_rq_complete", this::completed, request);
        events.always(
                "lttng_statedump_block_device",
                (event, cpu) -> history.blockRequests().name((int) event.integer(0), event.text(1)),
                Field.integer("dev"),
                Field.text("diskname"));
        events.on("net_dev_queue", this::sent, PacketHeader.fields());
        for (String name : RECEIVE) {
            events.on(name, this::received, PacketHeader.fields());
        }
    }

    private void issued(Event event, Cpu cpu) {
        KernelThread issuer = actor(cpu);
        history.blockRequests()
                .issue(
                        event.time(),
                        (int) event.integer(0),
                        event.integer(1),
                        (int) event.integer(2),
                        issuer == null ? -1 : issuer.index);
    }

    private void completed(Event event, Cpu cpu) {
        cpu.top().packet = -1;
        cpu.top().blockRequest = history.blockRequests()
                .complete(event.time(), (int) event.integer(0), event.integer(1), (int) event.integer(2));
    }

    private void sent(Event event, Cpu cpu) {
        if (!header.read(event) || (actor(cpu) == null && history.packets().forwards(cpu.top().packet, header))) {
            return;
        }
        KernelThread sender = actor(cpu);
        history.packets().send(event.time(), header, sender == null ? -1 : sender.index);
        if (sender != null && sender.descriptor >= 0 && header.payload > 0) {
            Socket socket = CallEvents.socket(sender);
            if (socket.incoming == null) {
                socket.incoming = history.packets().flows.get(header.flow).reversed();
            }
        }
    }

    private void received(Event event, Cpu cpu) {
        Cpu.Frame frame = cpu.top();
        frame.blockRequest = -1;
        frame.packet = header.read(event) ? history.packets().receive(event.time(), header, frame.packet) : -1;
    }

    /** The thread on whose own behalf a CPU is working, or null. */
    private static @Nullable KernelThread actor(Cpu cpu) {
        KernelThread current = cpu.current;
        return cpu.top().context != Cpu.Context.THREAD || current == null || Wakers.isInterruptThread(current)
                ? null
                : current;
    }
}
