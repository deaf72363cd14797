package dev.troupe.examples.orders;

import dev.troupe.durable.Durable;
import dev.troupe.durable.DurableEntities;
import dev.troupe.durable.EntityType;
import dev.troupe.examples.orders.Payments.Charge;
import dev.troupe.examples.orders.Payments.Verdict;
import java.io.IOException;

/** All that a checkout does to the world. Each method blocks, and may be repeated with the same key to no further effect. */
class Effects {
    /** An order's claim on a product or a coupon. */
    record Claim(EntityType<Supply.Message> type, String id, String order, int count) {}

    private final Durable durable;
    private final DurableEntities<OrderDesk.Message> orders;
    private final Payments payments;

    Effects(Durable durable, Payments payments) {
        this.durable = durable;
        this.orders = durable.client(OrderDesk.TYPE);
        this.payments = payments;
    }

    Order advance(Order to) {
        return orders.get(to.id()).ask(reply -> new OrderDesk.Advance(to, reply));
    }

    /** Returns what the claim is worth, in cents. */
    long lock(String key, Claim claim) {
        Supply.Grant grant = take(key, claim);
        if (!grant.granted()) {
            throw new Refusal("Not enough is left of the " + claim.type().name() + " " + claim.id());
        }
        return grant.cents();
    }

    /**
     * Gives back what {@link #lock} took. If that is unknown, asking again under the same key settles it: a request that
     * has been handled gives its first reply, and one that is still on its way will now be a repeat.
     */
    void unlock(String key, Claim claim, boolean known) {
        if (known || take(key, claim).granted()) {
            durable.client(claim.type())
                    .get(claim.id())
                    .withId(key)
                    .<Supply.Level>ask(reply -> new Supply.PutBack(claim.order(), claim.count(), reply));
        }
    }

    Verdict charge(String key, Charge charge) throws IOException, InterruptedException {
        return payments.charge(key, charge);
    }

    void refund(String key, Charge charge) throws IOException, InterruptedException {
        payments.refund(key, charge);
    }

    private Supply.Grant take(String key, Claim claim) {
        return durable.client(claim.type())
                .get(claim.id())
                .withId(key)
                .ask(reply -> new Supply.Take(claim.order(), claim.count(), reply));
    }
}
