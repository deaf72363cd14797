package dev.troupe.cluster.member;

import dev.troupe.cluster.net.Peer;
import java.util.Set;

/**
 * A node's row in the member table.
 *
 * @param peer its incarnation, address and certificate
 * @param name the name of its actor system
 * @param types the entity types that it hosts
 * @param leaving whether it wants no shards any longer
 */
public record Member(Peer peer, String name, Set<String> types, boolean leaving) {
    /** Returns its incarnation. */
    public long id() {
        return peer.id();
    }
}
