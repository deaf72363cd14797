package dev.troupe.examples.orders;

import dev.troupe.Reply;
import dev.troupe.durable.Durable;
import dev.troupe.durable.DurableEntities;
import dev.troupe.durable.DurablePid;
import dev.troupe.durable.EntityType;
import dev.troupe.examples.orders.Payments.Charge;
import dev.troupe.examples.orders.Payments.Verdict;
import dev.troupe.workflow.Step;
import java.io.IOException;

/** All that a checkout does to the world. Each effect may be repeated with the same key to no further effect. */
class Effects {
    /** An order's claim on a product or a coupon. */
    record Claim(EntityType<Supply.Message> type, String id, String order, int count) {
        Supply.Message take(Reply<Supply.Grant> reply) {
            return new Supply.Take(order, count, reply);
        }
    }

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

    /** Returns the step that takes what a claim asks for. */
    Step<Supply.Grant> lock(Claim claim) {
        return Step.ask(claim.type().name(), Supply.Grant.class, supply(claim), claim::take)
                .undoIfDone((undoKey, grant) -> unlock(undoKey, claim, grant));
    }

    /** Gives back what {@link #lock} took. A claim that was turned down is done too, and took nothing. */
    void unlock(String undoKey, Claim claim, Supply.Grant grant) {
        if (grant.granted()) {
            supply(claim)
                    .withId(undoKey)
                    .<Supply.Level>ask(reply -> new Supply.PutBack(claim.order(), claim.count(), reply));
        }
    }

    Verdict charge(String key, Charge charge) throws IOException, InterruptedException {
        return payments.charge(key, charge);
    }

    void refund(String key, Charge charge) throws IOException, InterruptedException {
        payments.refund(key, charge);
    }

    DurablePid<Supply.Message> supply(Claim claim) {
        return durable.client(claim.type()).get(claim.id());
    }
}
