package dev.troupe.examples.cluster;

import dev.troupe.ActorSystem;
import dev.troupe.cluster.Cluster;
import dev.troupe.durable.Store;
import dev.troupe.examples.bank.Account;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.time.Duration;

/** All that a node does: join, and register the type. */
final class BankNode {
    static final InetSocketAddress ANY_PORT = new InetSocketAddress(InetAddress.getLoopbackAddress(), 0);

    private BankNode() {}

    /** Takes a name, a JDBC URL and the lease in seconds. */
    static void main(String[] arguments) {
        Cluster.builder(ActorSystem.create(arguments[0]), Store.postgres(arguments[1]), ANY_PORT)
                .lease(Duration.ofSeconds(Long.parseLong(arguments[2])))
                .join()
                .durable()
                .entities(Account.TYPE);
        System.out.println("ready");
    }
}
