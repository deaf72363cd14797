package dev.troupe.examples.soak;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.troupe.ActorSystem;
import dev.troupe.cluster.Cluster;
import dev.troupe.durable.Store;
import dev.troupe.examples.orders.Payments;
import dev.troupe.examples.orders.Shop;
import dev.troupe.examples.orders.demo.Load;
import dev.troupe.examples.web.JsonClient;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.lang.management.ManagementFactory;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.URI;
import java.time.Duration;

/** One node of the shop. For each line on its input, it prints its live heap and its threads. */
final class ShopNode {
    static final Shop.Settings SETTINGS = new Shop.Settings(Duration.ofSeconds(10), Duration.ofSeconds(1));

    private ShopNode() {}

    /** Takes a name, the database, the payment service, the ports to listen on and to advertise, and orders to stock. */
    static void main(String[] args) throws IOException {
        var loopback = InetAddress.getLoopbackAddress();
        var cluster = Cluster.builder(
                        ActorSystem.create(args[0]),
                        Store.postgres(args[1]),
                        new InetSocketAddress(loopback, Integer.parseInt(args[3])))
                .advertise(new InetSocketAddress(loopback, Integer.parseInt(args[4])))
                .join();
        var shop = new Shop(cluster.durable(), new Payments(new JsonClient(URI.create(args[2]))), SETTINGS);
        int orders = Integer.parseInt(args[5]);
        if (orders > 0) {
            new Load(0).stockUp(shop, orders);
        }
        System.out.println("serving " + shop.serve(0).url());

        var input = new BufferedReader(new InputStreamReader(System.in, UTF_8));
        while (input.readLine() != null) {
            ManagementFactory.getMemoryMXBean().gc();
            System.out.println("gauges "
                    + ManagementFactory.getMemoryMXBean().getHeapMemoryUsage().getUsed() + " "
                    + ManagementFactory.getThreadMXBean().getThreadCount());
        }
    }
}
