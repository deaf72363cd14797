package dev.troupe.cluster.remote;

import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.function.Predicate;
import java.util.stream.Stream;

/**
 * The envelopes of one lane that no node has accepted yet, and their size. Each is either sent or parked, and all that are
 * sent came before all that are parked (G2). Guarded by the lane.
 */
final class LaneQueue {
    private final Exchange exchange;
    private final ArrayDeque<EncodedEnvelope> sent = new ArrayDeque<>();
    private final ArrayDeque<EncodedEnvelope> parked = new ArrayDeque<>();
    private long bytes;

    LaneQueue(Exchange exchange) {
        this.exchange = exchange;
    }

    int size() {
        return sent.size() + parked.size();
    }

    long bytes() {
        return bytes;
    }

    boolean hasParked() {
        return !parked.isEmpty();
    }

    void addSent(EncodedEnvelope mail) {
        sent.add(mail);
        bytes += mail.bytes;
    }

    void parkLast(EncodedEnvelope mail) {
        parked.addLast(mail);
        countParked(mail);
    }

    /** Parks an envelope ahead of all others. Nothing may be sent. */
    void parkFirst(EncodedEnvelope mail) {
        parked.addFirst(mail);
        countParked(mail);
    }

    private void countParked(EncodedEnvelope mail) {
        mail.parkedAt = exchange.views().begun();
        bytes += mail.bytes;
        exchange.lanes().countParked(mail.bytes);
    }

    EncodedEnvelope takeParked() {
        return uncountParked(parked.remove());
    }

    private EncodedEnvelope uncountParked(EncodedEnvelope mail) {
        bytes -= mail.bytes;
        exchange.lanes().countParked(-mail.bytes);
        return mail;
    }

    /** Removes the oldest envelope that was sent, and marks it as settled. */
    EncodedEnvelope settleSent() {
        EncodedEnvelope mail = sent.remove();
        bytes -= mail.bytes;
        mail.markSettled();
        return mail;
    }

    /** Removes the parked envelopes that match, marks them as settled, and returns them in order. */
    List<EncodedEnvelope> settleParked(Predicate<EncodedEnvelope> which) {
        var settled = new ArrayList<EncodedEnvelope>();
        parked.removeIf(mail -> which.test(mail) && settled.add(mail));
        settled.forEach(mail -> uncountParked(mail).markSettled());
        return settled;
    }

    /** Parks the sent envelopes that match, to be sent again. It marks the others as settled, and returns them in order. */
    List<EncodedEnvelope> parkSent(Predicate<EncodedEnvelope> which) {
        var settled = new ArrayList<EncodedEnvelope>();
        while (!sent.isEmpty()) {
            EncodedEnvelope mail = sent.removeLast();
            bytes -= mail.bytes;
            if (which.test(mail)) {
                mail.heldBy(null);
                parkFirst(mail);
            } else {
                mail.markSettled();
                settled.add(mail);
            }
        }
        return settled.reversed();
    }

    void collect(Predicate<EncodedEnvelope> which, Collection<EncodedEnvelope> into) {
        if (bytes > 0) {
            Stream.concat(sent.stream(), parked.stream()).filter(which).forEach(into::add);
        }
    }
}
