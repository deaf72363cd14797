package dev.troupe.cluster.chaos;

import static dev.troupe.cluster.testing.Eventually.eventually;
import static dev.troupe.cluster.testing.Eventually.seed;
import static org.assertj.core.api.Assertions.assertThat;

import dev.troupe.ActorSystem;
import dev.troupe.cluster.Cluster;
import dev.troupe.cluster.NodeInfo;
import dev.troupe.cluster.testing.Account;
import dev.troupe.cluster.testing.Nodes;
import dev.troupe.durable.Store;
import dev.troupe.fixtures.ChildJvm;
import dev.troupe.fixtures.Loopback;
import dev.troupe.fixtures.ScratchPostgres;
import dev.troupe.fixtures.TcpProxy;
import java.net.InetSocketAddress;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import java.util.stream.Collectors;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

/**
 * C2 and C3 with real JVMs, a real PostgreSQL and default settings: money moves while each kind of fault strikes once.
 * With {@code -Dsoak=<minutes>}, as {@code ./run soak transfers} gives, faults follow each other at random for that long.
 */
class ChaosTest {
    private static final int HOSTS = 3;

    private enum Fault {
        ROLLING_RESTART,
        KILL,
        PAUSE,
        CUT_LINKS,
        CUT_DATABASE,
        RESTART_DATABASE
    }

    private record Host(String name, ChildJvm jvm, TcpProxy links, TcpProxy database) implements AutoCloseable {
        @Override
        public void close() {
            jvm.close();
            links.close();
            database.close();
        }
    }

    private final long seed = seed();
    private final Random random = new Random(seed);
    private final Duration soak = Duration.ofMinutes(Long.getLong("soak", 0));
    private final ScratchPostgres primary = ScratchPostgres.start();
    private final ScratchPostgres standby = primary.synchronousStandby();
    private final ActorSystem system = ActorSystem.create("client");
    private final InetSocketAddress listen = Loopback.freeAddress();
    private final TcpProxy links = TcpProxy.to(listen);
    private final Cluster cluster = Cluster.builder(system, Store.postgres(orStandby(primary.url())), listen)
            .advertise(links.address())
            .join();
    private final List<Host> hosts = new ArrayList<>();
    private Load load;
    private int started;

    @AfterEach
    void stopAll() {
        try (primary;
                standby;
                links;
                system) {
            if (load != null) {
                load.stop();
            }
            hosts.forEach(Host::close);
        }
    }

    @Test
    @Timeout(value = 7, unit = TimeUnit.DAYS) // every wait in it has a limit of its own
    void everyConfirmedTransferTakesEffectOnceAndInOrder() throws Exception {
        try {
            run();
        } catch (Throwable failure) {
            hosts.forEach(host -> host.jvm().lines().forEach(line -> System.out.println(host.name() + ": " + line)));
            throw failure;
        }
    }

    private void run() throws Exception {
        startHost();
        load = new Load(cluster.durable().client(Account.TYPE), seed);
        while (hosts.size() < HOSTS) {
            load.awaitProgress();
            startHost();
        }
        recover("JOINS");
        assertThat(load.failedCalls)
                .as("C3: calls that failed while nodes joined")
                .isEmpty();
        for (Fault fault : Fault.values()) {
            strike(fault);
        }
        for (long end = System.nanoTime() + soak.toNanos(); System.nanoTime() - end < 0; ) {
            strike(Fault.values()[random.nextInt(Fault.values().length)]);
        }
        primary.crash();
        standby.promote();
        recover("PROMOTE_STANDBY");
        load.audit();
    }

    private void strike(Fault fault) throws Exception {
        load.failedCalls.clear();
        Host victim = hosts.get(random.nextInt(HOSTS));
        switch (fault) {
            case ROLLING_RESTART -> {
                for (Host old : List.copyOf(hosts)) {
                    old.jvm().terminate();
                    old.jvm().awaitExit();
                    replace(old);
                    load.awaitProgress();
                }
                assertThat(load.failedCalls)
                        .as("C3: calls that failed in a rolling restart")
                        .isEmpty();
            }
            case KILL -> {
                victim.jvm().kill();
                replace(victim);
            }
            case PAUSE -> pausePastTheLease(victim);
            case CUT_LINKS -> {
                List<TcpProxy> cut = List.of(links, victim.links());
                cut.forEach(TcpProxy::refuse);
                eventually()
                        .until(() -> cluster.nodes().stream()
                                        .filter(NodeInfo::reachable)
                                        .count()
                                == 1);
                linger();
                cut.forEach(random.nextBoolean() ? TcpProxy::freeze : TcpProxy::cut);
                linger();
                cut.forEach(TcpProxy::heal);
            }
            case CUT_DATABASE -> {
                victim.database().freeze();
                awaitDeath(victim);
                linger();
                victim.database().heal();
            }
            case RESTART_DATABASE -> {
                primary.crash();
                linger();
                primary.resume();
            }
        }
        recover(fault.name());
    }

    /** The node wakes with its old entities in memory, and is asked to read and write them before anything else. */
    private void pausePastTheLease(Host victim) {
        victim.jvm().pause();
        awaitDeath(victim);
        load.awaitProgress();
        long[] least = new long[Load.ACCOUNTS];
        String sender = "sleeper-" + ++started;
        for (int account = 0; account < Load.ACCOUNTS; account++) {
            least[account] = load.version(account);
            load.confirmed.add(BankNode.order(sender, account));
        }
        victim.jvm().send(sender);
        victim.jvm().resume();
        String[] read = victim.jvm().await("versions ").split(" ", -1);
        for (int account = 0; account < Load.ACCOUNTS; account++) {
            assertThat(Long.parseLong(read[account]))
                    .as("C2: the version of %s that the paused node read", Load.id(account))
                    .isGreaterThanOrEqualTo(least[account]);
        }
    }

    /** In a soak, lets a fault last up to two leases. */
    private void linger() throws InterruptedException {
        if (soak.isPositive()) {
            Thread.sleep(random.nextInt(12_000));
        }
    }

    private void replace(Host ended) {
        hosts.remove(ended);
        ended.close();
        startHost();
    }

    private void startHost() {
        String name = "host-" + ++started;
        InetSocketAddress port = Loopback.freeAddress();
        TcpProxy toHost = TcpProxy.to(port);
        TcpProxy toDatabase = TcpProxy.to(primary.url());
        var jvm = ChildJvm.start(
                BankNode.class,
                name,
                orStandby(toDatabase.reroute(primary.url())),
                Integer.toString(port.getPort()),
                Integer.toString(toHost.address().getPort()));
        hosts.add(new Host(name, jvm, toHost, toDatabase));
        jvm.await("ready");
    }

    private String orStandby(String url) {
        return url.replace("/postgres?", ",127.0.0.1:" + standby.port() + "/postgres?targetServerType=primary&");
    }

    private void awaitDeath(Host host) {
        eventually()
                .until(() ->
                        cluster.nodes().stream().noneMatch(node -> node.name().equals(host.name())));
    }

    /** Waits until the hosts, and only they, are members and own all shards, and the load goes on. */
    private void recover(String after) {
        load.awaitProgress();
        eventually().until(() -> {
            Set<Long> ids = cluster.nodes().stream()
                    .filter(node -> node.reachable()
                            && hosts.stream().anyMatch(host -> host.name().equals(node.name())))
                    .map(NodeInfo::id)
                    .collect(Collectors.toSet());
            Map<Integer, Long> owners = cluster.shards(Account.TYPE.name());
            return ids.size() == HOSTS && owners.equals(Nodes.placement(Account.TYPE.name(), ids));
        });
        load.awaitProgress();
        System.out.printf(
                "%tT %-16s %,d orders confirmed, %d calls repeated%n",
                System.currentTimeMillis(), after, load.confirmed.size(), load.failedCalls.size());
    }
}
