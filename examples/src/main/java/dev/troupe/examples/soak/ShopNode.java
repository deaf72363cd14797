package dev.troupe.examples.soak;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.troupe.ActorSystem;
import dev.troupe.cluster.Cluster;
import dev.troupe.durable.Store;
import dev.troupe.examples.orders.Payments;
import dev.troupe.examples.orders.Shop;
import dev.troupe.examples.orders.demo.Load;
import dev.troupe.examples.web.JsonClient;
import dev.troupe.examples.web.LocalServer;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.lang.management.ManagementFactory;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.URI;
import java.time.Duration;

/**
 * One node of the shop. It takes the commands {@code gauges}, {@code problems}, {@code wallets} and {@code flood SECONDS
 * RATE} on its input.
 */
final class ShopNode {
    static final Shop.Settings SETTINGS = new Shop.Settings(Duration.ofSeconds(10), Duration.ofSeconds(1));

    private ShopNode() {}

    /** Takes a name, the database, the payment service, the ports to listen on and to advertise, orders to stock and a release. */
    static void main(String[] args) throws IOException {
        var loopback = InetAddress.getLoopbackAddress();
        var system = ActorSystem.create(args[0]);
        var threads = new ThreadCheck(system);
        var cluster = Cluster.builder(
                        system, Store.postgres(args[1]), new InetSocketAddress(loopback, Integer.parseInt(args[3])))
                .advertise(new InetSocketAddress(loopback, Integer.parseInt(args[4])))
                .join();
        var shop = new Shop(cluster.durable(), new Payments(new JsonClient(URI.create(args[2]))), SETTINGS);
        int orders = Integer.parseInt(args[5]);
        if (orders > 0) {
            new Load(0).stockUp(shop, orders);
        }
        var documents = cluster.durable().entities(Document.TYPE);
        Wallets wallets = Release.valueOf(args[6]).start(cluster.durable());
        var server = new LocalServer(0, routes -> {
            shop.addRoutes(routes);
            Document.addRoutes(routes, documents);
            wallets.addRoutes(routes);
        });
        System.out.println("serving " + server.url());

        var input = new BufferedReader(new InputStreamReader(System.in, UTF_8));
        for (String line; (line = input.readLine()) != null; ) {
            String[] command = line.split(" ", -1);
            String answer = switch (command[0]) {
                case "gauges" -> gauges();
                case "problems" -> String.join("; ", threads.problems());
                case "flood" ->
                    Flood.run(documents, Duration.ofSeconds(Long.parseLong(command[1])), Integer.parseInt(command[2]));
                case "wallets" -> wallets.audit();
                default -> throw new IllegalArgumentException("Unknown command: " + line);
            };
            System.out.println(command[0] + " " + answer);
        }
    }

    /** Returns the live heap in bytes, and the number of platform threads. */
    private static String gauges() {
        ManagementFactory.getMemoryMXBean().gc();
        return ManagementFactory.getMemoryMXBean().getHeapMemoryUsage().getUsed() + " "
                + ManagementFactory.getThreadMXBean().getThreadCount();
    }
}
