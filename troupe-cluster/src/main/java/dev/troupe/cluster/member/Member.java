package dev.troupe.cluster.member;

import dev.troupe.cluster.net.Peer;

/**
 * A node's row in the member table.
 *
 * @param peer its incarnation, address and certificate
 * @param name the name of its actor system
 * @param offer which shards it will take
 */
public record Member(Peer peer, String name, Offer offer) {
    /** Returns its incarnation. */
    public long id() {
        return peer.id();
    }
}
