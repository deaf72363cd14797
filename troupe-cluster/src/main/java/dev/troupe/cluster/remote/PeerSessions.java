package dev.troupe.cluster.remote;

import dev.troupe.cluster.net.Link;
import dev.troupe.cluster.wire.Packet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The sessions with all other nodes. No method blocks. */
public final class PeerSessions {
    private final Exchange exchange;
    private final Map<Long, PeerSession> byNode = new ConcurrentHashMap<>();

    PeerSessions(Exchange exchange) {
        this.exchange = exchange;
    }

    /** Returns the receiver for a new link. */
    public Link.Receiver open(Link link) {
        var session = new PeerSession(exchange, link);
        byNode.put(link.peer().id(), session);
        return session;
    }

    /** Returns whether a connection to a node is up. */
    public boolean isConnected(long node) {
        PeerSession session = find(node);
        return session != null && session.link().isConnected();
    }

    /** Returns whether nothing listens at a node's address. */
    public boolean isDown(long node) {
        PeerSession session = find(node);
        return session != null && session.link().isPeerDown();
    }

    /** Has every other node read the tables now. */
    public void announceChange() {
        connected().forEach(session -> session.link().send(new Packet.Changed()));
    }

    /** Tells the other nodes of the endpoints that have closed. */
    public void refuseClosed() {
        byNode.values().forEach(session -> session.receivers().refuseClosed());
    }

    /** Returns whether a node that is in reach waits for an answer from this one. */
    public boolean owesAnswers() {
        return connected().anyMatch(PeerSession::isOwedAnAnswer);
    }

    /** Returns whether every node that is in reach has processed all that this one has sent it. */
    public boolean isFlushed() {
        return connected().allMatch(session -> session.link().queuedBytes() == 0);
    }

    /** Returns why a link has lost a packet, if one has. Only a new incarnation mends that. */
    public Optional<Throwable> breakage() {
        return byNode.values().stream()
                .map(PeerSession::breakage)
                .filter(Objects::nonNull)
                .findFirst();
    }

    @Nullable
    PeerSession find(long node) {
        return byNode.get(node);
    }

    List<Long> nodes() {
        return List.copyOf(byNode.keySet());
    }

    void sweep() {
        byNode.values().forEach(PeerSession::abandonOverdue);
    }

    void closed(PeerSession session) {
        String why = "The link to " + session.link().peer() + " ended";
        byNode.remove(session.link().peer().id(), session);
        exchange.lanes().lost(session, why);
        exchange.asks().lose(session, why);
    }

    private Stream<PeerSession> connected() {
        return byNode.values().stream().filter(session -> session.link().isConnected());
    }
}
