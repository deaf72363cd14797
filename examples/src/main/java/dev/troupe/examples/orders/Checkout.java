package dev.troupe.examples.orders;

import dev.troupe.Backoff;
import dev.troupe.examples.orders.Effects.Claim;
import dev.troupe.examples.orders.Order.Status;
import dev.troupe.examples.orders.Payments.Charge;
import dev.troupe.examples.orders.Payments.Verdict;
import dev.troupe.workflow.Fork;
import dev.troupe.workflow.Step;
import dev.troupe.workflow.Workflow;
import dev.troupe.workflow.WorkflowContext;
import java.time.Duration;

/** The workflow of an order. If it is refused or cancelled, every step that started is undone, in reverse order. */
public final class Checkout implements Workflow<Cart, Order> {
    static final String APPROVAL = "approval";

    record Approval() {}

    private static final Backoff BACKOFF = Backoff.exponential(Duration.ofMillis(50), Duration.ofSeconds(2));
    private static final int CHARGE_ATTEMPTS = 4;

    private final Effects effects;
    private final Shop.Settings settings;

    Checkout(Effects effects, Shop.Settings settings) {
        this.effects = effects;
        this.settings = settings;
    }

    @Override
    public Order run(WorkflowContext flow, Cart cart) {
        var placed = new Order(flow.id(), cart, flow.now(), Status.PENDING, 0);
        Order order = flow.run(step("create", Order.class, _ -> effects.advance(placed))
                .undo((_, _) -> effects.advance(placed.cancelled())));

        var stock = new Claim(Supply.STOCK, cart.sku(), order.id(), cart.quantity());
        Claim coupon = cart.coupon() == null ? null : new Claim(Supply.COUPON, cart.coupon(), order.id(), 1);
        Fork<Supply.Grant> price = flow.fork(patient(effects.lock(stock)));
        long discount = coupon == null ? 0 : worth(coupon, flow.run(patient(effects.lock(coupon))));
        long cents = Math.max(0, worth(stock, price.join()) - discount);

        var charge = new Charge(order.id(), cart.card(), cents);
        Verdict verdict = flow.run(step("charge", Verdict.class, key -> effects.charge(key, charge))
                .retry(CHARGE_ATTEMPTS, BACKOFF)
                .undo((key, _) -> effects.refund(key, charge))); // also when no answer ever came
        if (verdict == Verdict.DECLINED) {
            throw new Refusal("The card was declined");
        } else if (verdict == Verdict.NEEDS_APPROVAL
                && flow.awaitSignal(APPROVAL, Approval.class, settings.paymentDeadline())
                        .isEmpty()) {
            throw new Refusal("The payment was not approved in time");
        }

        return flow.run(step("ship", Order.class, _ -> effects.advance(order.confirmed(cents))));
    }

    private static long worth(Claim claim, Supply.Grant grant) {
        if (!grant.granted()) {
            throw new Refusal("Not enough is left of the " + claim.type().name() + " " + claim.id());
        }
        return grant.cents();
    }

    private <R> Step<R> step(String name, Class<R> result, Step.Work<R> work) {
        return patient(Step.of(name, result, work));
    }

    /** Has a step wait out any outage. */
    private <R> Step<R> patient(Step<R> step) {
        return step.timeout(settings.stepTimeout())
                .retry(Integer.MAX_VALUE, BACKOFF)
                .retryIf(failure -> !(failure instanceof Refusal));
    }
}
