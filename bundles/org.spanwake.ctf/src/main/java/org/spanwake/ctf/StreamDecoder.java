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

/** Decodes one stream into batches of selected events and gaps. Only one thread may use it at a time. */
final class StreamDecoder {
    /**
     * How far before the end of a packet's content a loss of events may start. LTTng discards an event when it does not
     * fit the open packet and no other is free. Smaller events may still fit after it, so the loss can start before the
     * packet's last event, but not while there is this much room.
     */
    private static final long LOSS_MARGIN_BITS = 512 * 8;
    /** How far an event may lie after its packet's end: old tracers could stamp the end a little too early. */
    private static final long END_TOLERANCE_NANOS = 1_000_000_000;

    private final CtfTrace trace;
    private final CtfTrace.DataStream stream;
    private final EventDecoders decoders;
    private final Clock clock;
    private final LongUnaryOperator timeBase;

    private final FieldInterpreter interpreter = new FieldInterpreter();

    private final @Nullable PackedEventLoop packedLoop;
    private final Iterator<Path> files;
    private final Queue<Gap> gaps = new ArrayDeque<>();
    private @Nullable PacketFile file;
    private @Nullable Packet packet;

    private long contentEnd;
    private long latestAllowedTime;
    /**
     * The bit position in the open packet from which discarded events may be missing; {@code MAX_VALUE} if none are.
     */
    private long lossPosition = Long.MAX_VALUE;

    private long lossCount;
    /**
     * Describes a decoding error that made the rest of a file unreadable; empty if there is none. Its gap lasts until
     * the next packet that can be read.
     */
    private String damage = "";
    /** The time up to which the stream has been read, by the trace's own clock offset, before {@code timeBase}. */
    private long reachedTime = Long.MIN_VALUE;

    /** Whether the current file is a copy of packets that another file has too, so that damage to it costs nothing. */
    private boolean behind;

    private boolean ended;

    /** Creates a decoder that converts the times of all events and gaps with {@code timeBase}. */
    StreamDecoder(CtfTrace trace, CtfTrace.DataStream stream, EventDecoders decoders, LongUnaryOperator timeBase) {
        this.trace = trace;
        this.stream = stream;
        this.decoders = decoders;
        this.clock = trace.metadata().clock();
        this.timeBase = timeBase;
        this.packedLoop = decoders.packedLoop(interpreter, clock);

        this.files = stream.files().iterator();
    }

    /**
     * Fills a batch from one packet, in order of time. At the stream's end, the batch is empty and its {@code bytes} is
     * zero.
     */
    Batch fill(Batch batch) throws IOException {
        batch.clear();
        while (!batch.events.isFull()) {
            if (!gaps.isEmpty()) {
                batch.add(gaps.remove());
            } else if (interpreter.position() >= lossPosition) {
                lossPosition = Long.MAX_VALUE;
                queueGap(Gap.Kind.DISCARDED_EVENTS, requireNonNull(packet).end(), lossCount, "");
            } else if (interpreter.position() < contentEnd) {
                batch.data = interpreter.data();
                int first = batch.events.size;
                readEvents(batch.events);
                batch.events.changeTimes(first, timeBase);
            } else if (ended || !batch.isEmpty() || batch.bytes > 0) {
                break;
            } else {
                nextPacket(batch);
            }
        }
        return batch;
    }

    private void readEvents(DecodedEvents events) throws CtfException {
        long until = Math.min(contentEnd, lossPosition);
        try {
            while (interpreter.position() < until && !events.isFull() && gaps.isEmpty()) {
                long start = interpreter.position();
                reachedTime = packedLoop == null
                        ? reachedTime
                        : packedLoop.run(events, until, reachedTime, latestAllowedTime);
                if (interpreter.position() == start) {
                    readEvent(events);
                }
            }
        } catch (DecodeException e) {
            contentEnd = 0;
            lossPosition = lossPosition == Long.MAX_VALUE ? lossPosition : 0;
            if (!requireNonNull(packet).cutOff()) {
                queueGap(Gap.Kind.DAMAGED, packet.end(), 1, requireNonNull(file).describe(e.getMessage()));
            }
        } catch (MetadataException e) {
            throw MetadataFile.unreadable(trace.metadataFile(), e);
        }
    }

    private void readEvent(DecodedEvents events) {
        long start = interpreter.position();

        EventProgram program = decoders.get(interpreter.header(decoders.layout()));
        interpreter.run(program.program());
        long now = clock.unixNanos(interpreter.clock());
        if (interpreter.position() == start) {
            throw new DecodeException("an event has no size");
        }
        if (now > latestAllowedTime) {
            throw new DecodeException("an event is later than the end of its packet");
        }
        if (now < reachedTime) {
            queueGap(Gap.Kind.CLOCK_STEPPED_BACK, reachedTime, 1, "");
        }
        reachedTime = Math.max(reachedTime, now);
        if (program.entry() >= 0) {
            int first = events.reserve(program.slots());
            interpreter.copy(decoders.layout().firstSlot(), program.slots(), events.words, first);
            events.add(reachedTime, program.entry(), program.slots());
        }
    }

    private void nextPacket(Batch batch) throws IOException {
        contentEnd = 0;
        if (file == null || !file.hasNext()) {
            if (files.hasNext()) {
                file = trace.packets(files.next());
                behind = false;
            } else {
                endStream();
            }
            return;
        }
        long remaining = file.remainingBytes();
        try {
            Packet next = file.next(interpreter);
            if (next.streamClass().id() != stream.type().id()) {
                throw new DecodeException("it belongs to another stream");
            }
            if (packet != null && isFiller(packet, next)) {
                next = next.withCountersOf(packet);
            }
            behind = packet != null && isRepeat(packet, next) && next.end() < packet.end();
            if (next.cutOff() && trace.hasWholeCopy(stream, next)) {
                behind = true;
            } else if (packet == null || !isRepeat(packet, next)) {
                enterPacket(packet, next);
            }
        } catch (DecodeException e) {
            damage = behind ? damage : file.describe(e.getMessage());
        }
        batch.bytes += remaining - file.remainingBytes();
    }

    /**
     * Whether a packet is the empty one with which LTTng 2.16 ends the snapshot of a quiet stream. Its sequence number
     * and count of discarded events are stale: they are those of an old packet.
     */
    private static boolean isFiller(Packet previous, Packet next) {
        return next.timed()
                && next.begin() == next.end()
                && next.begin() > previous.end()
                && next.sequenceNumber() <= previous.sequenceNumber();
    }

    /** Whether a packet has been read already, which happens because snapshots of one session overlap. */
    private static boolean isRepeat(Packet previous, Packet next) {
        return next.timed()
                && next.begin() < previous.end()
                && next.end() <= previous.end()
                && next.sequenceNumber() <= previous.sequenceNumber();
    }

    /** Makes a packet the current one, and queues a gap for whatever is missing since the previous packet. */
    private void enterPacket(@Nullable Packet previous, Packet next) {
        long skipped = previous == null ? 0 : next.sequenceNumber() - previous.sequenceNumber() - 1;
        if (previous != null && !previous.cutOff() && previous.sequenceNumber() >= 0 && skipped == 0) {
            // Another copy of the damaged file has had the packet.
            damage = "";
        }
        // The count of discarded events is a running total. If the stream's first packets are gone, the first count may
        // include losses from before this packet, so it only serves as the baseline.
        long discardedBefore =
                previous != null ? previous.discarded() : next.sequenceNumber() > 0 ? next.discarded() : 0;
        long discarded = next.discarded() - discardedBefore;
        boolean incomplete = skipped > 0 || discarded > 0 || !damage.isEmpty();
        if (incomplete && previous != null && previous.timed() && !previous.cutOff()) {
            reachedTime = Math.max(reachedTime, Math.min(previous.end(), next.begin()));
        }
        if (previous == null) {
            queueGap(Gap.Kind.OUTSIDE, next.begin(), next.sequenceNumber(), "");
        } else if (!damage.isEmpty()) {
            queueGap(Gap.Kind.DAMAGED, next.begin(), 1, damage);
        } else if (skipped > 0) {
            queueGap(Gap.Kind.MISSING_PACKETS, next.begin(), skipped, "");
        } else if (discarded > 0 && next.begin() > previous.end()) {
            queueGap(Gap.Kind.DISCARDED_EVENTS, next.begin(), 0, "");
        }
        damage = next.cutOff() ? requireNonNull(file).describe("the file ends inside it") : "";
        packet = next;
        contentEnd = next.contentBits();
        latestAllowedTime = next.timed() ? next.end() + END_TOLERANCE_NANOS : Long.MAX_VALUE;
        if (next.timed() && (incomplete || previous == null)) {
            reachedTime = Math.max(reachedTime, next.begin());
        }
        if (discarded > 0) {
            boolean lttng = trace.metadata().env("tracer_name").startsWith("lttng");
            lossPosition = lttng ? Math.max(0, contentEnd - LOSS_MARGIN_BITS) : 0;
            lossCount = discarded;
        }
    }

    private void endStream() {
        ended = true;
        if (!damage.isEmpty()) {
            queueGap(Gap.Kind.DAMAGED, Long.MAX_VALUE, 1, damage);
        }
        reachedTime = packet == null ? reachedTime : Math.max(reachedTime, packet.end());
        queueGap(Gap.Kind.OUTSIDE, Long.MAX_VALUE, 0, "");
    }

    private void queueGap(Gap.Kind kind, long to, long count, String note) {
        gaps.add(new Gap(
                kind, stream.cpu(), inTimeBase(reachedTime), inTimeBase(Math.max(reachedTime, to)), count, note));
    }

    private long inTimeBase(long nanos) {
        return nanos == Long.MIN_VALUE || nanos == Long.MAX_VALUE ? nanos : timeBase.applyAsLong(nanos);
    }
}
