package org.spanwake.engine.internal.model.kernel;

import org.jspecify.annotations.Nullable;

/**
 * One direction of one connection, under the addresses that it had at some devices of one host. Address translation
 * makes several of these out of one flow, and a new connection between the same ports gets new ones.
 */
public final class ObservedFlow {
    /** A jump of the sequence number this large exceeds any TCP window: it is a new connection with an unseen SYN. */
    private static final int MAX_JUMP = 1 << 30;

    final int index;
    private final Flow addresses;
    private final int firstSequence;
    private int lastSequence;
    private Flow endToEnd;

    /** What the host itself sent under these addresses, or null. */
    @Nullable
    SentStream sent;

    @Nullable
    ObservedFlow previous;

    @Nullable
    ObservedFlow reverse;

    boolean written;
    boolean copy;

    ObservedFlow(int index, Flow addresses, int sequence) {
        this.index = index;
        this.addresses = addresses;
        endToEnd = addresses;
        firstSequence = sequence;
        lastSequence = sequence;
    }

    /** Takes a packet with these addresses. Returns false if it is of a later connection. */
    boolean take(PacketHeader header) {
        if (header.length() == 0) {
            return true;
        }
        long jump = Math.abs((long) (header.sequence - lastSequence));
        boolean continues = header.opens ? header.sequence == firstSequence : jump < MAX_JUMP;
        lastSequence = continues ? header.sequence : lastSequence;
        return continues;
    }

    /** Its place in {@link Packets#observedFlows}. */
    public int index() {
        return index;
    }

    /** The addresses in its packets. */
    public Flow addresses() {
        return addresses;
    }

    /** The flow between the two sockets, each with its own address. */
    public Flow endToEnd() {
        return endToEnd;
    }

    /** What its packets were before this host translated them, or null. */
    public @Nullable ObservedFlow previous() {
        return previous;
    }

    /** What it acknowledges under the reversed addresses, or null. A redirection on loopback leaves no such flow. */
    public @Nullable ObservedFlow reverse() {
        return reverse;
    }

    /** Whether a thread of the host sent any of it. */
    public boolean isWritten() {
        return written;
    }

    /** Says which flow this is, and under which addresses its sender sent it. */
    public void identify(Flow flow, Flow original) {
        endToEnd = flow;
        copy = !addresses.equals(original);
    }
}
