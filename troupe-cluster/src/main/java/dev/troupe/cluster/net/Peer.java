package dev.troupe.cluster.net;

import java.net.SocketAddress;
import java.security.cert.Certificate;

/**
 * Another node, as the node table describes it.
 *
 * @param id its incarnation
 * @param address where it is dialled
 * @param certificate the only certificate that may speak for it
 */
public record Peer(long id, SocketAddress address, Certificate certificate) {
    @Override
    public String toString() {
        return "node " + id + " at " + Addresses.format(address);
    }
}
