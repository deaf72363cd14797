package dev.troupe.benchmarks.features;

import dev.troupe.benchmarks.engine.Engine;
import dev.troupe.benchmarks.engine.Handler;
import dev.troupe.benchmarks.engine.Ref;
import dev.troupe.benchmarks.engine.Scope;
import dev.troupe.benchmarks.engine.Sink;
import dev.troupe.benchmarks.harness.Tally;
import dev.troupe.benchmarks.harness.Workload;
import java.util.ArrayDeque;
import java.util.Queue;

/**
 * Each customer is a new actor that tries a waiting room until it gets a seat, and the barber sleeps when the room is
 * empty. A tenth more customers are about than there are seats. An operation is one haircut.
 */
final class Barber implements Workload {
    private static final int CUSTOMERS = 5000;

    private sealed interface Visit {}

    private record Enter(Ref<Outcome> customer) implements Visit {}

    private record Next() implements Visit {}

    private record Cut(Ref<Outcome> customer, Ref<Visit> room) {}

    private record Outcome(boolean served) {}

    private sealed interface News {}

    private record Opened() implements News {}

    private record Left(int number) implements News {}

    private final Tally tally = new Tally();
    private final Ref<News> street;

    Barber(Engine engine, int seats) {
        Ref<Cut> barber = engine.spawn(() -> (_, cut) -> {
            cut.customer().tell(new Outcome(true));
            cut.room().tell(new Next());
        });
        Ref<Visit> room = engine.spawn(() -> new Room(seats, barber));
        street = engine.spawn(() -> new Street(room, seats + seats / 10));
    }

    @Override
    public long batch() throws InterruptedException {
        street.tell(new Opened());
        tally.await(1, Tally.sumBelow(CUSTOMERS));
        return CUSTOMERS;
    }

    private final class Street implements Handler<News> {
        private final Sink served = new Sink(CUSTOMERS, tally);
        private final Ref<Visit> room;
        private final int crowd;
        private int arrived;

        Street(Ref<Visit> room, int crowd) {
            this.room = room;
            this.crowd = crowd;
        }

        @Override
        public void receive(Scope<News> scope, News news) {
            switch (news) {
                case Opened _ -> {
                    arrived = 0;
                    while (arrived < crowd) {
                        arrive(scope);
                    }
                }
                case Left left -> {
                    served.add(left.number());
                    if (arrived < CUSTOMERS) {
                        arrive(scope);
                    }
                }
            }
        }

        private void arrive(Scope<News> scope) {
            int number = arrived++;
            Ref<News> self = scope.self();
            room.tell(new Enter(scope.spawn(() -> (customer, outcome) -> {
                if (outcome.served()) {
                    self.tell(new Left(number));
                    customer.stop();
                } else {
                    room.tell(new Enter(customer.self()));
                }
            })));
        }
    }

    private static final class Room implements Handler<Visit> {
        private final Queue<Ref<Outcome>> seated = new ArrayDeque<>();
        private final int seats;
        private final Ref<Cut> barber;
        private boolean asleep = true;

        Room(int seats, Ref<Cut> barber) {
            this.seats = seats;
            this.barber = barber;
        }

        @Override
        public void receive(Scope<Visit> scope, Visit visit) {
            switch (visit) {
                case Enter enter when seated.size() == seats -> enter.customer().tell(new Outcome(false));
                case Enter enter -> seated.add(enter.customer());
                case Next _ -> asleep = true;
            }
            if (asleep && !seated.isEmpty()) {
                asleep = false;
                barber.tell(new Cut(seated.remove(), scope.self()));
            }
        }
    }
}
