package org.spanwake.ctf;

import static java.util.Objects.requireNonNull;

import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayDeque;
import java.util.Iterator;
import java.util.Queue;
import java.util.function.LongUnaryOperator;
import org.jspecify.annotations.Nullable;
import org.spanwake.ctf.decode.DecodeException;
import org.spanwake.ctf.decode.DecodedEvents;
import org.spanwake.ctf.decode.EventProgram;
import org.spanwake.ctf.decode.FieldInterpreter;
import org.spanwake.ctf.decode.PackedEventLoop;
import org.spanwake.ctf.metadata.MetadataFile;
import org.spanwake.ctf.model.Clock;
import org.spanwake.ctf.model.CtfException;
import org.spanwake.ctf.model.MetadataException;

/** Decodes one stream into batches of selected events and gaps. For one thread at a time. */
final class StreamDecoder {
    /**
     * LTTng discards an event when it does not fit the open packet and no other is free. Smaller events may still fit
     * after it, so the loss can start before the packet's last event, but not while there is this much room.
     */
    private static final long LOSS_MARGIN_BITS = 512 * 8;
    /** Old tracers could stamp a packet's end a little before its last event. */
    private static final long END_TOLERANCE_NANOS = 1_000_000_000;

    private final CtfTrace trace;
    private final CtfTrace.DataStream stream;
    private final EventDecoders decoders;
    private final Clock clock;
    private final LongUnaryOperator timeBase;

    private final FieldInterpreter machine = new FieldInterpreter();

    private final @Nullable PackedEventLoop sprint;
    private final Iterator<Path> files;
    private final Queue<Gap> gaps = new ArrayDeque<>();
    private @Nullable PacketFile file;
    private @Nullable Packet packet;

    private long contentEnd;
    private long latest;
    /** The position from which the open packet's discarded events may be missing. */
    private long lossPosition = Long.MAX_VALUE;

    private long lossCount;
    /** A fault that hid the packets after it. Its gap lasts until the next packet that can be read. */
    private String damage = "";
    /** The time up to which the stream has been read, on the trace's own offset. */
    private long reached = Long.MIN_VALUE;

    private boolean ended;

    /** Hands on times in {@code timeBase}. */
    StreamDecoder(CtfTrace trace, CtfTrace.DataStream stream, EventDecoders decoders, LongUnaryOperator timeBase) {
        this.trace = trace;
        this.stream = stream;
        this.decoders = decoders;
        this.clock = trace.metadata().clock();
        this.timeBase = timeBase;
        this.sprint = decoders.sprint(machine, clock);

        this.files = stream.files().iterator();
    }

    /**
     * Fills a batch from one packet, in order of time. At the stream's end, the batch has neither entries nor bytes.
     */
    Batch fill(Batch batch) throws IOException {
        batch.clear();
        while (!batch.records.isFull()) {
            if (!gaps.isEmpty()) {
                batch.add(gaps.remove());
            } else if (machine.position() >= lossPosition) {
                lossPosition = Long.MAX_VALUE;
                gap(Gap.Kind.DISCARDED_EVENTS, requireNonNull(packet).end(), lossCount, "");
            } else if (machine.position() < contentEnd) {
                batch.data = machine.data();
                int first = batch.records.size;
                readEvents(batch.records);
                batch.records.changeTimes(first, timeBase);
            } else if (ended || !batch.isEmpty() || batch.bytes > 0) {
                break;
            } else {
                nextPacket(batch);
            }
        }
        return batch;
    }

    private void readEvents(DecodedEvents records) throws CtfException {
        long until = Math.min(contentEnd, lossPosition);
        try {
            while (machine.position() < until && !records.isFull() && gaps.isEmpty()) {
                long start = machine.position();
                reached = sprint == null ? reached : sprint.run(records, until, reached, latest);
                if (machine.position() == start) {
                    readEvent(records);
                }
            }
        } catch (DecodeException e) {
            contentEnd = 0;
            lossPosition = lossPosition == Long.MAX_VALUE ? lossPosition : 0;
            if (!requireNonNull(packet).cutOff()) {
                gap(Gap.Kind.DAMAGED, packet.end(), 1, requireNonNull(file).describe(e.getMessage()));
            }
        } catch (MetadataException e) {
            throw MetadataFile.unreadable(trace.metadataFile(), e);
        }
    }

    private void readEvent(DecodedEvents records) {
        long start = machine.position();

        EventProgram decoder = decoders.get(machine.header(decoders.layout()));
        machine.run(decoder.program());
        long now = clock.unixNanos(machine.clock());
        if (machine.position() == start) {
            throw new DecodeException("an event has no size");
        }
        if (now > latest) {
            throw new DecodeException("an event is later than the end of its packet");
        }
        if (now < reached) {
            gap(Gap.Kind.CLOCK_STEPPED_BACK, reached, 1, "");
        }
        reached = Math.max(reached, now);
        if (decoder.entry() >= 0) {
            int first = records.reserve(decoder.slots());
            machine.copy(decoders.layout().firstSlot(), decoder.slots(), records.words, first);
            records.add(reached, decoder.entry(), decoder.slots());
        }
    }

    private void nextPacket(Batch batch) throws IOException {
        contentEnd = 0;
        if (file == null || !file.hasNext()) {
            if (files.hasNext()) {
                file = trace.packets(files.next());
            } else {
                end();
            }
            return;
        }
        long remaining = file.remainingBytes();
        try {
            Packet next = file.next(machine);
            if (next.streamClass().id() != stream.type().id()) {
                throw new DecodeException("it belongs to another stream");
            }
            if (packet != null && isFiller(packet, next)) {
                next = next.countedAs(packet);
            }
            if (packet == null || !isRepeat(packet, next)) {
                enter(packet, next);
            }
        } catch (DecodeException e) {
            damage = file.describe(e.getMessage());
        }
        batch.bytes += remaining - file.remainingBytes();
    }

    /** LTTng 2.16 ends the snapshot of a quiet stream with an empty packet, whose counts are those of an old one. */
    private static boolean isFiller(Packet previous, Packet next) {
        return next.timed()
                && next.begin() == next.end()
                && next.begin() > previous.end()
                && next.sequenceNumber() <= previous.sequenceNumber();
    }

    /** Snapshots of one session overlap. */
    private static boolean isRepeat(Packet previous, Packet next) {
        return next.timed()
                && next.begin() < previous.end()
                && next.end() <= previous.end()
                && next.sequenceNumber() <= previous.sequenceNumber();
    }

    private void enter(@Nullable Packet previous, Packet next) {
        long skipped = previous == null ? 0 : next.sequenceNumber() - previous.sequenceNumber() - 1;
        // The counter is a running total. In a stream whose start is gone, it is not known when its first value arose.
        long before = previous != null ? previous.discarded() : next.sequenceNumber() > 0 ? next.discarded() : 0;
        long discarded = next.discarded() - before;
        boolean incomplete = skipped > 0 || discarded > 0 || !damage.isEmpty();
        if (incomplete && previous != null && previous.timed() && !previous.cutOff()) {
            reached = Math.max(reached, Math.min(previous.end(), next.begin()));
        }
        if (previous == null) {
            gap(Gap.Kind.OUTSIDE, next.begin(), 0, "");
        } else if (!damage.isEmpty()) {
            gap(Gap.Kind.DAMAGED, next.begin(), 1, damage);
        } else if (skipped > 0) {
            gap(Gap.Kind.MISSING_PACKETS, next.begin(), skipped, "");
        } else if (discarded > 0 && next.begin() > previous.end()) {
            gap(Gap.Kind.DISCARDED_EVENTS, next.begin(), 0, "");
        }
        damage = next.cutOff() ? requireNonNull(file).describe("the file ends inside it") : "";
        packet = next;
        contentEnd = next.contentBits();
        latest = next.timed() ? next.end() + END_TOLERANCE_NANOS : Long.MAX_VALUE;
        if (next.timed() && (incomplete || previous == null)) {
            reached = Math.max(reached, next.begin());
        }
        if (discarded > 0) {
            boolean lttng = trace.metadata().env("tracer_name").startsWith("lttng");
            lossPosition = lttng ? Math.max(0, contentEnd - LOSS_MARGIN_BITS) : 0;
            lossCount = discarded;
        }
    }

    private void end() {
        ended = true;
        if (!damage.isEmpty()) {
            gap(Gap.Kind.DAMAGED, Long.MAX_VALUE, 1, damage);
        }
        reached = packet == null ? reached : Math.max(reached, packet.end());
        gap(Gap.Kind.OUTSIDE, Long.MAX_VALUE, 0, "");
    }

    private void gap(Gap.Kind kind, long to, long count, String note) {
        gaps.add(new Gap(kind, stream.cpu(), shifted(reached), shifted(Math.max(reached, to)), count, note));
    }

    private long shifted(long nanos) {
        return nanos == Long.MIN_VALUE || nanos == Long.MAX_VALUE ? nanos : timeBase.applyAsLong(nanos);
    }
}
