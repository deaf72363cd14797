package dev.troupe.cluster.remote;

import dev.troupe.DeadLetter;
import dev.troupe.cluster.wire.Packet;
import dev.troupe.core.mail.Envelope;
import dev.troupe.core.mail.Paths;
import dev.troupe.core.mail.Target;
import dev.troupe.core.mail.ThreadContext;
import dev.troupe.durable.codec.CodecException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;

/**
 * The receiving ends of one other node's lanes.
 *
 * <pre>
 * I1: once an envelope of a lane is refused, so is every later one, until the sender opens the lane again (G2).
 * I2: all that was accepted is reported before a rejection or a refusal, so the sender knows which envelope is meant.
 * </pre>
 */
final class LaneReceivers {
    private static final long FIRST_LOOK_NANOS = 500_000;
    private static final long LAST_LOOK_NANOS = 32_000_000;

    private final Exchange exchange;
    private final PeerSession session;
    private final Set<Packet.Crowded> crowded = ConcurrentHashMap.newKeySet();

    // Guarded by this.
    private final Map<Integer, Inlet> open = new HashMap<>();
    private final List<Inlet> unreported = new ArrayList<>();

    private static final class Inlet {
        final int lane;
        final LaneEndpoint door;
        int accepted;
        int bytes;

        Inlet(int lane, LaneEndpoint door) {
            this.lane = lane;
            this.door = door;
        }
    }

    LaneReceivers(Exchange exchange, PeerSession session) {
        this.exchange = exchange;
        this.session = session;
    }

    synchronized void open(Packet.Open request) {
        LaneEndpoint door = exchange.door(request);
        if (door != null && door.isOpen()) {
            open.put(request.lane(), new Inlet(request.lane(), door));
            session.link().send(new Packet.Opened(request.lane()));
        } else {
            session.link().send(new Packet.Refused(request.lane()));
        }
    }

    synchronized void deliver(Packet.Deliver mail) {
        Inlet inlet = open.get(mail.lane());
        if (inlet == null) {
            return;
        } else if (!inlet.door.enter()) {
            refuse(inlet);
            return;
        }
        try {
            deliver(inlet, mail);
        } finally {
            inlet.door.exit();
        }
    }

    private void deliver(Inlet inlet, Packet.Deliver mail) {
        LaneEndpoint.Recipient recipient = inlet.door.find(mail.id(), mail.format());
        if (recipient == null && Exports.isTopic(mail.id())) {
            accept(inlet, mail); // nobody subscribes here
        } else if (recipient == null) {
            reject(inlet, DeadLetter.Reason.STOPPED, "has stopped");
        } else if (mail.intent() != Packet.Intent.MESSAGE) {
            var ask = new RemoteAsk(exchange, session, mail.ask(), null);
            var request = new ControlAsk(mail.intent());
            ask.setMessage(request);
            session.hold(ask);
            accept(inlet, mail);
            request.apply(recipient.target(), ask);
        } else if (recipient.target().isClosed() || exchange.mailContext().isClosing()) {
            reject(inlet, DeadLetter.Reason.STOPPED, "has stopped");
        } else {
            Envelope envelope;
            try {
                envelope = unpack(recipient.format(), mail);
            } catch (RuntimeException
                    | Error e) { // records' constructors run here, and the frame holds others' mail too

                exchange.warn("Refused a message from " + session.link().peer() + " to "
                        + recipient.target().path() + ": " + e.getMessage());
                reject(
                        inlet,
                        DeadLetter.Reason.UNREACHABLE,
                        "is on a node that cannot read the message: " + e.getMessage());
                return;
            }
            put(recipient.target(), envelope, mail);
            accept(inlet, mail);
        }
    }

    private Envelope unpack(Format format, Packet.Deliver mail) {
        var references = new Inbound(exchange, session);
        Object message = format.decode(mail.message(), references);
        if (message == null) {
            throw new CodecException("the message is null");
        }
        RemoteAsk ask = references.adopt(mail.ask());
        if (ask == null) {
            return Envelope.of(message, mail.trace(), null);
        }
        ask.setTrace(mail.trace());
        ask.setRequest(message, null);
        return ask;
    }

    private void put(Target<?> target, Envelope envelope, Packet.Deliver mail) {
        try {
            target.deliver(envelope, Target.WITHOUT_WAITING, ThreadContext.current());
        } catch (RuntimeException | Error e) { // a pool's key function; the envelope is a dead letter already
            exchange.warn("Could not deliver to " + target.path() + ": " + Paths.quote(e.toString()));
        }
        if (target.isFull()) {
            var full = new Packet.Crowded(mail.lane(), mail.id(), true);
            if (crowded.add(full)) {
                session.link().send(full);
                lookAgain(target, full, FIRST_LOOK_NANOS);
            }
        }
    }

    private void lookAgain(Target<?> target, Packet.Crowded full, long delayNanos) {
        exchange.mailContext().scheduler().timeouts().schedule(delayNanos, () -> {
            if (target.isFull() && !session.link().isClosed()) {
                lookAgain(target, full, Math.min(2 * delayNanos, LAST_LOOK_NANOS));
            } else {
                session.link().send(new Packet.Crowded(full.lane(), full.id(), false));
                crowded.remove(full); // afterwards, so that the next "full" follows this "room"
            }
        });
    }

    private void accept(Inlet inlet, Packet.Deliver mail) {
        if (inlet.accepted++ == 0) {
            unreported.add(inlet);
        }
        inlet.bytes += mail.message().remaining();
        if (inlet.accepted >= Lane.WINDOW / 8 || inlet.bytes >= Lane.WINDOW_BYTES / 8) {
            report();
        }
    }

    private void reject(Inlet inlet, DeadLetter.Reason reason, String why) {
        report();
        session.link().send(new Packet.Rejected(inlet.lane, reason, why));
    }

    private void refuse(Inlet inlet) {
        report();
        open.remove(inlet.lane);
        session.link().send(new Packet.Refused(inlet.lane));
    }

    /** Tells the sender what has been accepted. */
    synchronized void report() {
        for (Inlet inlet : unreported) {
            session.link().send(new Packet.Accepted(inlet.lane, inlet.accepted));
            inlet.accepted = 0;
            inlet.bytes = 0;
        }
        unreported.clear();
    }

    /** Refuses the lanes whose doors have closed, without waiting for their next envelope. */
    synchronized void refuseClosed() {
        open.values().stream().filter(inlet -> !inlet.door.isOpen()).toList().forEach(this::refuse);
    }
}
