package dev.troupe.examples.orders;

import dev.troupe.examples.web.JsonClient;
import java.io.IOException;

/** The client of the payment service. An {@link IOException} says nothing about whether money has moved. */
public record Payments(JsonClient service) {
    /** The header by which the service tells a repeat from a new request. */
    public static final String KEY = "Idempotency-Key";

    /** A request for money. */
    public record Charge(String order, String card, long cents) {}

    /** The service's answer. Unless it is {@code DECLINED}, the money has been taken. */
    public enum Verdict {
        PAID,
        NEEDS_APPROVAL,
        DECLINED
    }

    Verdict charge(String key, Charge charge) throws IOException, InterruptedException {
        return service.post("/charges", charge, KEY, key).as(Verdict.class);
    }

    /** Refunds the charge with this key, if there is one, and bars it if it is still on its way. */
    void refund(String key, Charge charge) throws IOException, InterruptedException {
        service.post("/refunds", charge, KEY, key).as(Verdict.class);
    }
}
