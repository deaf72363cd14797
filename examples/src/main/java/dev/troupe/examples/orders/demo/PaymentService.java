package dev.troupe.examples.orders.demo;

import dev.troupe.examples.orders.Payments;
import dev.troupe.examples.orders.Payments.Charge;
import dev.troupe.examples.orders.Payments.Verdict;
import dev.troupe.examples.web.LocalServer;
import io.javalin.http.BadRequestResponse;
import io.javalin.http.Context;
import io.javalin.http.ServiceUnavailableResponse;
import java.net.URI;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;
import org.eclipse.jetty.ee10.servlet.ServletContextRequest;

/**
 * A stand-in for a payment service, with its ledger in memory. The card says what goes wrong:
 *
 * <ul>
 *   <li>{@code ok}: nothing. {@code approval}: the customer has to approve. A card not listed here is declined.
 *   <li>{@code flaky}: the first request gets a 503. {@code down}: every charge does.
 *   <li>{@code lossy}: the money is taken, and the first response is lost.
 *   <li>{@code silent}: the money is taken, and every response to the charge is lost, as is the first to its refund.
 * </ul>
 */
public final class PaymentService implements AutoCloseable {
    private static final Set<String> GOOD_CARDS = Set.of("ok", "approval", "flaky", "lossy", "silent");

    // Guarded by this.
    private final Map<String, Charge> charges = new HashMap<>();
    private final Set<String> refunded = new HashSet<>();
    private final Set<String> troubled = new HashSet<>();

    private final LocalServer server = new LocalServer(0, routes -> {
        routes.post("/charges", this::charge);
        routes.post("/refunds", this::refund);
        routes.get("/ledger", http -> http.json(ledger()));
    });

    /** Starts on a free port. */
    public PaymentService() {}

    /** Returns its address. */
    public URI url() {
        return server.url();
    }

    /** Returns the cents kept for each order that was ever charged. Two keys for one order are two charges. */
    public synchronized Map<String, Long> ledger() {
        var kept = new HashMap<String, Long>();
        charges.forEach(
                (key, charge) -> kept.merge(charge.order(), refunded.contains(key) ? 0 : charge.cents(), Long::sum));
        return kept;
    }

    @Override
    public void close() {
        server.close();
    }

    private void charge(Context http) {
        String key = keyOf(http);
        Charge charge = LocalServer.body(http, Charge.class);
        String card = String.valueOf(charge.card());
        if (card.equals("down") || (card.equals("flaky") && isFirst(key))) {
            throw new ServiceUnavailableResponse("Unavailable, as the card asks");
        }
        if (!GOOD_CARDS.contains(card) || !take(key, charge)) {
            http.json(Verdict.DECLINED);
        } else if (card.equals("silent") || (card.equals("lossy") && isFirst(key))) {
            hangUp(http);
        } else {
            http.json(card.equals("approval") ? Verdict.NEEDS_APPROVAL : Verdict.PAID);
        }
    }

    private void refund(Context http) {
        String key = keyOf(http);
        boolean silent = "silent".equals(LocalServer.body(http, Charge.class).card());
        if (giveBack(key) && silent) {
            hangUp(http);
        } else {
            http.json(Verdict.DECLINED);
        }
    }

    private synchronized boolean take(String key, Charge charge) {
        if (refunded.contains(key)) {
            return false;
        }
        charges.putIfAbsent(key, charge);
        return true;
    }

    private synchronized boolean giveBack(String key) {
        return refunded.add(key);
    }

    private synchronized boolean isFirst(String key) {
        return troubled.add(key);
    }

    private static String keyOf(Context http) {
        String key = http.header(Payments.KEY);
        if (key == null) {
            throw new BadRequestResponse("The " + Payments.KEY + " header is missing");
        }
        return key;
    }

    private static void hangUp(Context http) {
        ServletContextRequest.getServletContextRequest(http.req())
                .getConnectionMetaData()
                .getConnection()
                .getEndPoint()
                .close();
    }
}
