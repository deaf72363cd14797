package dev.troupe.cluster.remote;

import dev.troupe.AskException;
import dev.troupe.cluster.net.Link;
import dev.troupe.cluster.wire.Packet;
import dev.troupe.core.spi.mail.Ask;
import java.nio.ByteBuffer;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** All dealings with one other incarnation: it acts on that node's packets, and holds that node's asks. */
final class PeerSession implements Link.Receiver {
    private final Exchange exchange;
    private final Link link;
    private final LaneReceivers receivers;
    private final Map<Long, RemoteAsk> held = new ConcurrentHashMap<>(1_024);

    private final Backpressure backpressure;
    private volatile @Nullable Throwable breakage;

    PeerSession(Exchange exchange, Link link) {
        this.exchange = exchange;
        this.link = link;
        this.receivers = new LaneReceivers(exchange, this);
        this.backpressure = new Backpressure(exchange.mailContext().scheduler().timeouts(), link);
    }

    Link link() {
        return link;
    }

    LaneReceivers receivers() {
        return receivers;
    }

    Backpressure backpressure() {
        return backpressure;
    }

    @Nullable
    Throwable breakage() {
        return breakage;
    }

    void abandonOverdue() {
        held.values().forEach(RemoteAsk::abandonIfOverdue);
    }

    void hold(RemoteAsk ask) {
        held.put(ask.number, ask);
    }

    void forget(RemoteAsk ask) {
        held.remove(ask.number, ask);
    }

    /** Returns whether that node waits for an answer to a message, rather than only for an actor to stop. */
    boolean isOwedAnAnswer() {
        return held.values().stream().anyMatch(RemoteAsk::isUsers);
    }

    @Override
    public void receive(ByteBuffer packets) {
        while (packets.hasRemaining()) {
            switch (Packet.read(packets)) {
                case Packet.Deliver mail -> receivers.deliver(mail);
                case Packet.Answer answer -> answered(answer);
                case Packet.Accepted(int lane, int count) -> onLane(lane, it -> it.accepted(this, count));
                case Packet.Open open -> receivers.open(open);
                case Packet.Opened(int lane) -> onLane(lane, it -> it.opened(this));
                case Packet.Refused(int lane) -> onLane(lane, it -> it.refused(this));
                case Packet.Rejected(int lane, var reason, var why) ->
                    onLane(lane, it -> it.rejected(this, reason, why));
                case Packet.Crowded(int lane, var id, var full) -> onLane(lane, it -> it.crowded(this, id, full));
                case Packet.Failure(long ask, var how) -> {
                    OpenAsks.Entry entry = exchange.asks().take(ask);
                    if (entry != null) {
                        entry.fail(how);
                    }
                }
                case Packet.StoredFirst notice -> receivers.storedFirst(notice);
                case Packet.HandedBack(long ask) -> {
                    OpenAsks.Entry entry = exchange.asks().take(ask);
                    if (entry != null) {
                        entry.handedBack(this);
                    }
                }
                case Packet.Cancel(long ask) -> {
                    RemoteAsk unwanted = held.get(ask);
                    if (unwanted != null) {
                        unwanted.abandon();
                    }
                }
                case Packet.Changed() -> exchange.views().expectChange();
            }
        }
    }

    private void onLane(int number, Consumer<Lane> action) {
        Lane lane = exchange.lanes().find(number);
        if (lane != null) {
            action.accept(lane);
        }
    }

    private void answered(Packet.Answer answer) {
        OpenAsks.Entry entry = exchange.asks().take(answer.ask());
        if (entry == null) {
            return;
        } else if (entry.answers == null) {
            entry.ask.answer(null);
            return;
        }
        try {
            var references = new Inbound(exchange, this, 0);
            Object value = new Format.Coded(entry.answers).decode(answer.value(), references);
            references.adopt(0);
            entry.ask.answer(value);
        } catch (RuntimeException | Error e) { // as for a message

            String text = "The answer from " + link.peer() + " could not be read: " + e.getMessage();
            exchange.warn(text);
            entry.ask.abort(new Ask.Failed(AskException.Reason.FAILED, true, text, e));
        }
    }

    @Override
    public void beforeWrite() {
        receivers.report();
    }

    @Override
    public void connected() {
        exchange.views().expectChange(); // that node announces nothing while it is not connected
        exchange.lanes().reroute();
    }

    @Override
    public void drained() {
        exchange.lanes().reroute();
    }

    @Override
    public void broken(Throwable cause) {
        breakage = cause;
        exchange.views().refresh();
    }

    @Override
    public void closed() {
        exchange.sessions().closed(this);
        held.values().forEach(RemoteAsk::abandon);
    }
}
