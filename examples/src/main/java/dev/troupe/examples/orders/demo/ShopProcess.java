package dev.troupe.examples.orders.demo;

import dev.troupe.ActorSystem;
import dev.troupe.durable.Durable;
import dev.troupe.durable.Store;
import dev.troupe.examples.console.ServerProcess;
import dev.troupe.examples.orders.Payments;
import dev.troupe.examples.orders.Shop;
import dev.troupe.examples.web.JsonClient;
import dev.troupe.examples.web.LocalServer;
import java.io.IOException;
import java.net.URI;
import java.nio.file.Path;
import java.time.Duration;

/** The process that the demo kills. */
final class ShopProcess {
    static final Shop.Settings SETTINGS = new Shop.Settings(Duration.ofSeconds(3), Duration.ofSeconds(1));

    private ShopProcess() {}

    /** Takes the store's file, the payment service's URL and how many orders to stock up for. */
    public static void main(String[] args) throws IOException {
        OrdersDemo.hidePlannedFailures();
        try (var payments = new JsonClient(URI.create(args[1]));
                var system = ActorSystem.create("shop")) {
            var shop = new Shop(Durable.open(system, Store.sqlite(Path.of(args[0]))), new Payments(payments), SETTINGS);
            new Load(0).stockUp(shop, Integer.parseInt(args[2]));
            try (LocalServer server = shop.serve(0)) {
                ServerProcess.serve(server.url());
            }
        }
    }
}
