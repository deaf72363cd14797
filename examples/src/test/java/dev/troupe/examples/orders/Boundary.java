package dev.troupe.examples.orders;

import dev.troupe.durable.Durable;
import dev.troupe.examples.orders.Order.Status;
import dev.troupe.examples.orders.Payments.Charge;
import dev.troupe.examples.orders.Payments.Verdict;
import dev.troupe.workflow.Step;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CountDownLatch;

/**
 * An order that stops just before or just after one effect. With one for each effect, a single kill hits every boundary.
 *
 * @param ending what the order must come to all the same
 */
record Boundary(String place, Cart cart, Status ending) {
    static final List<Boundary> ALL = all();

    private static List<Boundary> all() {
        var all = new ArrayList<Boundary>();
        for (String side : List.of("before ", "after ")) {
            for (String effect : List.of("PENDING", "lock stock", "lock coupon", "charge", "CONFIRMED")) {
                all.add(of(side + effect, "tea", "WELCOME", "ok", Status.CONFIRMED));
            }
            for (String effect : List.of("charge", "refund", "unlock coupon", "unlock stock", "CANCELLED")) {
                // The money is taken, and no response to the charge ever comes.
                all.add(of(
                        side + effect,
                        "tea",
                        "WELCOME",
                        effect.equals("refund") ? "approval" : "silent",
                        Status.CANCELLED));
            }
            // One fork fails while the other is still running.
            all.add(of(side + "lock coupon", "none left", "WELCOME", "ok", Status.CANCELLED));
            all.add(of(side + "lock stock", "tea", "NONE LEFT", "ok", Status.CANCELLED));
        }
        all.add(of("before refund", "tea", "WELCOME", "silent", Status.CANCELLED));
        return List.copyOf(all);
    }

    private static Boundary of(String place, String sku, String coupon, String card, Status ending) {
        return new Boundary(place, new Cart(place, sku, 2, coupon, card), ending);
    }

    String key() {
        return cart.toString();
    }

    String order() {
        return Shop.idOf(cart.customer(), key());
    }

    /** Real effects, at whose boundaries the orders stop for good and say so. */
    static final class Stopping extends Effects {
        Stopping(Durable durable, Payments payments) {
            super(durable, payments);
        }

        @Override
        Order advance(Order to) {
            pass(to.id(), "before " + to.status());
            Order order = super.advance(to);
            pass(to.id(), "after " + to.status());
            return order;
        }

        /** It sends what the real step sends, under the same id, with a place to stop on either side. */
        @Override
        Step<Supply.Grant> lock(Claim claim) {
            String name = claim.type().name();
            return Step.of(name, Supply.Grant.class, key -> {
                        pass(claim.order(), "before lock " + name);
                        Supply.Grant grant = supply(claim).withId(key).ask(claim::take);
                        pass(claim.order(), "after lock " + name);
                        return grant;
                    })
                    .undo((key, grant) -> {
                        pass(claim.order(), "before unlock " + name);
                        unlock(key + ":undo", claim, grant.orElseThrow());
                        pass(claim.order(), "after unlock " + name);
                    });
        }

        @Override
        Verdict charge(String key, Charge charge) throws IOException, InterruptedException {
            pass(charge.order(), "before charge");
            try {
                return super.charge(key, charge);
            } finally {
                pass(charge.order(), "after charge");
            }
        }

        @Override
        void refund(String key, Charge charge) throws IOException, InterruptedException {
            pass(charge.order(), "before refund");
            super.refund(key, charge);
            pass(charge.order(), "after refund");
        }

        private static void pass(String order, String place) {
            if (ALL.stream()
                    .anyMatch(stop -> stop.place.equals(place) && stop.order().equals(order))) {
                System.out.println("stopped " + order);
                try {
                    new CountDownLatch(1).await();
                } catch (InterruptedException e) {
                    throw new IllegalStateException("The step timed out; its next attempt stops here too", e);
                }
            }
        }
    }
}
