package dev.troupe.cluster.remote;

import dev.troupe.DeadLetter;
import dev.troupe.cluster.net.Link;
import dev.troupe.cluster.wire.Packet;
import dev.troupe.core.spi.log.Paths;
import dev.troupe.core.spi.mail.Envelope;
import dev.troupe.core.spi.mail.Target;
import dev.troupe.core.spi.mail.ThreadContext;
import dev.troupe.durable.codec.CodecException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/**
 * The receiving ends of one other node's lanes.
 *
 * <pre>
 * I1: once an envelope of a lane is refused, so is every later one, until the sender opens the lane again (G2).
 * I2: all that was accepted is reported before a rejection or a refusal, so the sender knows which envelope is meant.
 * </pre>
 */
final class LaneReceivers {

    private final Exchange exchange;
    private final PeerSession session;

    // Guarded by this.
    private final Map<Integer, OpenLane> open = new HashMap<>();
    private final List<OpenLane> unreported = new ArrayList<>();

    private static final class OpenLane {
        final int number;
        final LaneEndpoint endpoint;
        int accepted;
        int bytes;

        OpenLane(int number, LaneEndpoint endpoint) {
            this.number = number;
            this.endpoint = endpoint;
        }
    }

    LaneReceivers(Exchange exchange, PeerSession session) {
        this.exchange = exchange;
        this.session = session;
    }

    synchronized void open(Packet.Open request) {
        LaneEndpoint endpoint = exchange.endpoint(request);
        if (endpoint != null && endpoint.isOpen()) {
            open.put(request.lane(), new OpenLane(request.lane(), endpoint));
            session.link().send(new Packet.Opened(request.lane()));
        } else {
            session.link().send(new Packet.Refused(request.lane()));
        }
    }

    synchronized void storedFirst(Packet.StoredFirst notice) {
        OpenLane lane = open.get(notice.lane());
        if (lane != null && enter(lane)) {
            try {
                lane.endpoint.storedFirst(notice.id(), notice.commit());
            } finally {
                lane.endpoint.exit();
            }
        }
    }

    private boolean enter(OpenLane lane) {
        boolean entered = lane.endpoint.enter();
        if (!entered) {
            refuse(lane);
        }
        return entered;
    }

    synchronized void deliver(Packet.Deliver mail) {
        OpenLane lane = open.get(mail.lane());
        if (lane == null || !enter(lane)) {
            return;
        }
        try {
            deliver(lane, mail);
        } finally {
            lane.endpoint.exit();
        }
    }

    private void deliver(OpenLane lane, Packet.Deliver mail) {
        LaneEndpoint.Recipient recipient = lane.endpoint.find(mail.id(), mail.format());
        if (recipient == null && SharedTopics.isKey(mail.id())) {
            accept(lane, mail); // nobody subscribes here
        } else if (recipient == null) {
            reject(lane, DeadLetter.Reason.STOPPED, "has stopped");
        } else if (mail.intent() != Packet.Intent.MESSAGE) {
            var ask = new RemoteAsk(exchange, session, mail.ask(), null);
            var request = new ControlAsk(mail.intent());
            ask.setMessage(request);
            session.hold(ask);
            accept(lane, mail);
            request.apply(recipient.target(), ask);
        } else if (recipient.target().isClosed() || exchange.mailContext().isClosing()) {
            reject(lane, DeadLetter.Reason.STOPPED, "has stopped");
        } else if (mail.ask() != 0 && session.backpressure().rejectsAsks()) {
            reject(
                    lane,
                    DeadLetter.Reason.MAILBOX_FULL,
                    "is on a node where " + Link.HARD_LIMIT_BYTES + " bytes of this node's asks wait already");
        } else {
            deliverMessage(lane, mail, recipient);
        }
    }

    private void deliverMessage(OpenLane lane, Packet.Deliver mail, LaneEndpoint.Recipient recipient) {
        Target<?> target = recipient.target();
        Envelope envelope;
        try {
            envelope = decode(recipient.format(), mail);
        } catch (RuntimeException | Error e) { // records' constructors run here, and the frame holds others' mail too
            if (lane.endpoint.closeForUnreadable(mail.id(), e)) {
                refuse(lane);
            } else {
                exchange.warn("Refused a message from " + session.link().peer() + " to " + target.path() + ": "
                        + e.getMessage());
                reject(
                        lane,
                        DeadLetter.Reason.UNREACHABLE,
                        "is on a node that cannot read the message: " + e.getMessage());
            }
            return;
        }
        try {
            target.deliver(envelope, Target.WITHOUT_WAITING, ThreadContext.current());
        } catch (RuntimeException | Error e) { // a pool's key function; the envelope is a dead letter already
            exchange.warn("Could not deliver to " + target.path() + ": " + Paths.quote(e.toString()));
        }
        session.backpressure().delivered(mail, target, envelope);
        accept(lane, mail);
    }

    private Envelope decode(Format format, Packet.Deliver mail) {
        var references = new Inbound(exchange, session, mail.waitedNanos());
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
        ask.countAsWaiting(Backpressure.bytesOf(mail));
        return ask;
    }

    private void accept(OpenLane lane, Packet.Deliver mail) {
        if (lane.accepted++ == 0) {
            unreported.add(lane);
        }
        lane.bytes += mail.message().remaining();
        if (lane.accepted >= Lane.WINDOW / 8 || lane.bytes >= Lane.WINDOW_BYTES / 8) {
            report();
        }
    }

    private void reject(OpenLane lane, DeadLetter.Reason reason, String why) {
        report();
        session.link().send(new Packet.Rejected(lane.number, reason, why));
    }

    private void refuse(OpenLane lane) {
        report();
        open.remove(lane.number);
        session.link().send(new Packet.Refused(lane.number));
    }

    /** Tells the sender what has been accepted. */
    synchronized void report() {
        for (OpenLane lane : unreported) {
            session.link().send(new Packet.Accepted(lane.number, lane.accepted));
            lane.accepted = 0;
            lane.bytes = 0;
        }
        unreported.clear();
    }

    /** Refuses the lanes whose endpoints have closed, without waiting for their next envelope. */
    synchronized void refuseClosed() {
        open.values().stream().filter(lane -> !lane.endpoint.isOpen()).toList().forEach(this::refuse);
    }
}
