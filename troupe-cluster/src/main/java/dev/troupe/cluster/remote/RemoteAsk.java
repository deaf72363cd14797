package dev.troupe.cluster.remote;

import dev.troupe.AskException;
import dev.troupe.cluster.net.Link;
import dev.troupe.cluster.wire.Packet;
import dev.troupe.core.spi.mail.Ask;
import dev.troupe.durable.codec.Codec;
import java.nio.ByteBuffer;
import java.util.Objects;
import java.util.concurrent.atomic.AtomicIntegerFieldUpdater;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;

/** Another node's ask, on the node that holds it. It is an ordinary ask here (G4), and its outcome is sent back. */
final class RemoteAsk extends Ask<@Nullable Object> {
    private static final AtomicIntegerFieldUpdater<RemoteAsk> WAITING_BYTES =
            AtomicIntegerFieldUpdater.newUpdater(RemoteAsk.class, "waitingBytes");
    private static final ByteBuffer EMPTY = ByteBuffer.allocate(0);

    final long number;

    private final Exchange exchange;
    private final @Nullable PeerSession origin; // null if that node is gone
    private final @Nullable Codec<Object> answers;

    private volatile int waitingBytes; // what it counts for in its node's backpressure, until a handler has it

    RemoteAsk(Exchange exchange, @Nullable PeerSession origin, long number, @Nullable Codec<Object> answers) {
        super(null);
        this.exchange = exchange;
        this.origin = origin;
        this.number = number;
        this.answers = answers;
    }

    /** Makes it an ask that a handler has had and is passing on, so that the envelope around it becomes its holder. */
    void passedOn() {
        setMessage(this);
        open();
    }

    /** Counts the request among its node's waiting asks, until a handler gets it or it ends. */
    void countAsWaiting(int bytes) {
        Objects.requireNonNull(origin).backpressure().countWaiting(bytes);
        waitingBytes = bytes;
    }

    boolean isWaiting() {
        return waitingBytes != 0;
    }

    private void stopWaiting() {
        if (origin != null && waitingBytes != 0) {
            origin.backpressure().countWaiting(-WAITING_BYTES.getAndSet(this, 0));
        }
    }

    @Override
    public @Nullable Object open() {
        if (isWaiting()) {
            abandonIfOverdue();
            stopWaiting();
        }
        return super.open();
    }

    /** Its asker's {@link Packet.Cancel} may be held up, or be still on its way. */
    void abandonIfOverdue() {
        if (nanosLeft() == 0) {
            abandon();
        }
    }

    /** See {@link ShardedPid#handBack}. The asker forgets this ask's number, so it ignores the failure that follows. */
    BooleanSupplier handBack() {
        Link link = Objects.requireNonNull(origin).link();
        link.send(new Packet.HandedBack(number));
        release(AskException.Reason.STOPPED, "The request was handed back", null);
        return link.whenProcessed();
    }

    /** Returns whether a user made it, rather than the runtime. */
    boolean isUsers() {
        return answers != null;
    }

    /** Ends it because its asker no longer waits. */
    void abandon() {
        abort(AskException.Reason.TIMEOUT, "The request was not answered before its timeout", null);
    }

    @Override
    protected void ended() {
        stopWaiting();
        if (answers == null && message() instanceof ControlAsk request) {
            request.ended();
        }
        if (origin != null) {
            Failed failure = failure();
            origin.link().send(failure == null ? answer(origin) : new Packet.Failure(number, failure));
            origin.forget(this); // afterwards, so that a node which leaves waits for the answer
        }
    }

    private Packet answer(PeerSession to) {
        if (answers == null) {
            return new Packet.Answer(number, EMPTY);
        } else if (to.link().queuedBytes() >= Link.HARD_LIMIT_BYTES) {
            return undeliverable(
                    AskException.Reason.UNREACHABLE,
                    "the queue to " + to.link().peer() + " is at its limit of " + Link.HARD_LIMIT_BYTES + " bytes");
        }
        var references = new Outbound(exchange, null);
        try {
            byte[] value = answers.encode(result(), references);
            references.asks().forEach(entry -> entry.holder = to);
            return new Packet.Answer(number, ByteBuffer.wrap(value));
        } catch (RuntimeException | Error e) { // the ask has ended here, so nothing else would tell the asker

            references.asks().forEach(OpenAsks.Entry::remove);
            return undeliverable(AskException.Reason.FAILED, String.valueOf(e.getMessage()));
        }
    }

    private Packet undeliverable(AskException.Reason reason, String why) {
        String text = "The answer could not be sent: " + why;
        exchange.warn(text);
        return new Packet.Failure(number, new Failed(reason, true, text, null));
    }
}
