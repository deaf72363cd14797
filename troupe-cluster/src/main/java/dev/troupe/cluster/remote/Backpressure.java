package dev.troupe.cluster.remote;

import dev.troupe.cluster.net.Link;
import dev.troupe.cluster.wire.Packet;
import dev.troupe.core.spi.mail.Envelope;
import dev.troupe.core.spi.mail.Target;
import dev.troupe.core.spi.thread.Clock;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicLong;

/**
 * Slows one other node's senders to the recipients that cannot keep up, and to those only (C1). It tells that node when a
 * recipient is crowded, and when it has room again.
 *
 * <p>A mailbox is bounded by count, which does not bound the heap, and asks may also wait outside any mailbox for their
 * entity to be loaded. So the asks that no handler has had yet are counted in bytes. Past the soft limit, a recipient is
 * crowded for as long as an ask waits for it. Past the hard limit, further asks are rejected.
 */
final class Backpressure {
    private static final int ASK_OVERHEAD_BYTES = 256;
    private static final long FIRST_LOOK_NANOS = 500_000;
    private static final long LAST_LOOK_NANOS = 32_000_000;

    private final Clock clock;
    private final Link link;
    private final Set<Packet.Crowded> crowded = ConcurrentHashMap.newKeySet();
    private final AtomicLong waitingBytes = new AtomicLong();

    Backpressure(Clock clock, Link link) {
        this.clock = clock;
        this.link = link;
    }

    static int bytesOf(Packet.Deliver mail) {
        return mail.message().remaining() + ASK_OVERHEAD_BYTES;
    }

    void countWaiting(int bytes) {
        waitingBytes.addAndGet(bytes);
    }

    boolean rejectsAsks() {
        return waitingBytes.get() >= Link.HARD_LIMIT_BYTES;
    }

    /** Runs after each delivery, on the network thread. */
    void delivered(Packet.Deliver mail, Target<?> target, Envelope envelope) {
        if (isCrowded(target, envelope)) {
            var full = new Packet.Crowded(mail.lane(), mail.id(), true);
            if (crowded.add(full)) {
                link.send(full);
                lookAgain(full, target, envelope, FIRST_LOOK_NANOS);
            }
        }
    }

    private boolean isCrowded(Target<?> target, Envelope envelope) {
        return target.isFull()
                || (envelope instanceof RemoteAsk ask
                        && ask.isWaiting()
                        && waitingBytes.get() >= Link.SOFT_LIMIT_BYTES);
    }

    private void lookAgain(Packet.Crowded full, Target<?> target, Envelope envelope, long delayNanos) {
        clock.schedule(delayNanos, () -> {
            if (isCrowded(target, envelope) && !link.isClosed()) {
                lookAgain(full, target, envelope, Math.min(2 * delayNanos, LAST_LOOK_NANOS));
            } else {
                link.send(new Packet.Crowded(full.lane(), full.id(), false));
                crowded.remove(full); // afterwards, so that the next "full" follows this "room"
            }
        });
    }
}
