package dev.troupe.cluster;

import java.util.Set;

/**
 * A member of the cluster.
 *
 * @param id its incarnation, which no other start of any node has
 * @param name the name of its actor system
 * @param address where other nodes dial it: {@code host:port}, or {@code unix:} and a path
 * @param types the entity types that it hosts
 * @param leaving whether it is handing over its shards in order to leave
 * @param reachable whether the node that was asked has a connection to it, or is that node
 */
public record NodeInfo(long id, String name, String address, Set<String> types, boolean leaving, boolean reachable) {}
