package dev.troupe.examples.orders;

import static org.assertj.core.api.Assertions.assertThat;

import dev.troupe.ActorSystem;
import dev.troupe.AskException;
import dev.troupe.cluster.Cluster;
import dev.troupe.durable.Durable;
import dev.troupe.durable.Store;
import dev.troupe.examples.console.Callers;
import dev.troupe.examples.orders.Order.Status;
import dev.troupe.examples.orders.demo.Load;
import dev.troupe.examples.orders.demo.PaymentService;
import dev.troupe.examples.web.JsonClient;
import dev.troupe.fixtures.ChildJvm;
import dev.troupe.fixtures.TestPostgres;
import dev.troupe.workflow.WorkflowFailedException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.URI;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashSet;
import java.util.Random;
import java.util.Set;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** W1, W2, C3: whenever the shop is killed, every order ends with all of its effects or none. */
class OrdersKillTest {
    private static final Shop.Settings SETTINGS = new Shop.Settings(
            Duration.ofMinutes(5), Duration.ofMillis(100)); // a step that stops for good must not time out
    private static final int STOCKED_FOR = 400;

    enum Setup {
        ONE_NODE,
        CLUSTER
    }

    @TempDir
    Path directory;

    private final PaymentService service = new PaymentService();
    private final Deque<AutoCloseable> opened = new ArrayDeque<>();
    private String store;

    @AfterEach
    void close() throws Exception {
        for (AutoCloseable resource : opened) {
            resource.close();
        }
        service.close();
    }

    @ParameterizedTest
    @EnumSource
    void atEveryBoundaryOfEveryStepAndUndo(Setup setup) throws InterruptedException {
        makeStore(setup);
        ChildJvm doomed = startNode("boundaries");
        var stopped = new HashSet<String>();
        while (stopped.size() < Boundary.ALL.size()) {
            stopped.add(doomed.await("stopped "));
        }

        doomed.kill();

        Shop shop = openHere();
        if (setup == Setup.CLUSTER) {
            openHere();
        }
        audit(shop, stopped);
        assertThat(Boundary.ALL)
                .allSatisfy(boundary -> assertThat(
                                shop.order(boundary.order()).orElseThrow().status())
                        .isEqualTo(boundary.ending()));
        assertThat(Boundary.ALL)
                .filteredOn(boundary -> boundary.cart().card().equals("silent"))
                .allSatisfy(boundary -> assertThat(service.ledger()).containsEntry(boundary.order(), 0L));
    }

    /** One node is killed twice. Of a cluster's three, two are killed in turn while all take part. */
    @ParameterizedTest
    @EnumSource
    void atRandom(Setup setup) throws InterruptedException {
        long seed = Long.getLong("seed", System.nanoTime());
        System.out.println("OrdersKillTest on " + setup + ": -Dseed=" + seed);
        var random = new Random(seed);
        var accepted = new HashSet<String>();
        makeStore(setup);
        Shop shop;

        if (setup == Setup.CLUSTER) {
            ChildJvm first = startNode(Long.toString(seed));
            ChildJvm second = startNode(Long.toString(seed + 1));
            shop = openHere();
            second.await("accepted ");
            killSoon(first, random, accepted);
            killSoon(second, random, accepted);
        } else {
            killSoon(startNode(Long.toString(seed)), random, accepted);
            killSoon(startNode(Long.toString(seed + 1)), random, accepted);
            shop = openHere();
        }

        assertThat(audit(shop, accepted).count(Status.CONFIRMED)).isPositive();
    }

    private static void killSoon(ChildJvm node, Random random, Set<String> accepted) {
        int target = acceptedBy(node, accepted) + 40 + random.nextInt(100);
        while (acceptedBy(node, accepted) < target) {
            node.await("accepted ");
        }
        node.kill();
        acceptedBy(node, accepted);
    }

    private static int acceptedBy(ChildJvm node, Set<String> accepted) {
        var ids = node.lines().stream()
                .filter(line -> line.startsWith("accepted "))
                .map(line -> line.substring("accepted ".length()))
                .toList();
        accepted.addAll(ids);
        return ids.size();
    }

    private Audit audit(Shop shop, Set<String> accepted) throws InterruptedException {
        Audit audit = Audit.of(shop, accepted, service::ledger, Duration.ofSeconds(80));
        assertThat(audit.violations()).isEmpty();
        return audit;
    }

    private void makeStore(Setup setup) {
        store = setup == Setup.CLUSTER
                ? keep(TestPostgres.schema()).url()
                : directory.resolve("shop.db").toString();
    }

    private ChildJvm startNode(String work) {
        return keep(ChildJvm.start(Node.class, store, service.url().toString(), work));
    }

    private Shop openHere() {
        var payments = new Payments(keep(new JsonClient(service.url())));
        return new Shop(open(keep(ActorSystem.create("survivor")), store), payments, SETTINGS);
    }

    private <T extends AutoCloseable> T keep(T resource) {
        opened.push(resource);
        return resource;
    }

    private static Durable open(ActorSystem system, String store) {
        if (!store.startsWith("jdbc:")) {
            return Durable.open(system, Store.sqlite(Path.of(store)));
        }
        return Cluster.builder(
                        system, Store.postgres(store), new InetSocketAddress(InetAddress.getLoopbackAddress(), 0))
                .lease(Duration.ofSeconds(2))
                .join()
                .durable();
    }

    /** Takes the store, the payment service, and "boundaries" or the seed of its load. */
    static final class Node {
        private Node() {}

        public static void main(String[] args) throws Exception {
            Durable durable = open(ActorSystem.create("doomed"), args[0]);
            var payments = new Payments(new JsonClient(URI.create(args[1])));
            var shop = new Shop(durable, new Boundary.Stopping(durable, payments), SETTINGS);
            new Load(0).stockUp(shop, STOCKED_FOR);
            if (args[2].equals("boundaries")) {
                Boundary.ALL.forEach(boundary -> shop.place(boundary.key(), boundary.cart()));
                return;
            }
            var load = new Load(Long.parseLong(args[2]));
            Callers.run(16, 100_000, n -> {
                try {
                    var run = load.place(shop, n);
                    System.out.println("accepted " + run.id());
                    run.result(Duration.ofMillis(300));
                } catch (AskException | WorkflowFailedException _) {
                    // The audit judges the order.
                }
            });
        }
    }
}
