package dev.troupe.benchmarks.features;

import dev.troupe.benchmarks.engine.Engine;
import dev.troupe.benchmarks.engine.Handler;
import dev.troupe.benchmarks.engine.Ref;
import dev.troupe.benchmarks.engine.Sink;
import dev.troupe.benchmarks.harness.Tally;
import dev.troupe.benchmarks.harness.Workload;
import java.util.List;
import java.util.stream.IntStream;

/** Philosophers ask an arbitrator for both forks, and ask again when they are refused. An operation is one meal. */
final class Philosophers implements Workload {
    private static final int MEALS_EACH = 2000;

    private enum Order {
        START,
        EAT,
        WAIT
    }

    private record Notice(Order order) {}

    private record Request(int seat, boolean hungry, Ref<Notice> philosopher) {}

    private final Tally tally = new Tally();
    private final List<Ref<Notice>> philosophers;

    Philosophers(Engine engine, int seats) {
        Ref<Request> arbitrator = engine.spawn(() -> arbitrator(seats));
        philosophers = IntStream.range(0, seats)
                .mapToObj(seat -> engine.spawn(() -> philosopher(seat, arbitrator)))
                .toList();
    }

    @Override
    public long batch() throws InterruptedException {
        philosophers.forEach(philosopher -> philosopher.tell(new Notice(Order.START)));
        tally.await(philosophers.size(), MEALS_EACH * Tally.sumBelow(philosophers.size()));
        return (long) MEALS_EACH * philosophers.size();
    }

    private static Handler<Request> arbitrator(int seats) {
        var taken = new boolean[seats];
        return (_, request) -> {
            int left = request.seat();
            int right = (left + 1) % seats;
            if (!request.hungry()) {
                taken[left] = taken[right] = false;
            } else if (taken[left] || taken[right]) {
                request.philosopher().tell(new Notice(Order.WAIT));
            } else {
                taken[left] = taken[right] = true;
                request.philosopher().tell(new Notice(Order.EAT));
            }
        };
    }

    private Handler<Notice> philosopher(int seat, Ref<Request> arbitrator) {
        var meals = new Sink(MEALS_EACH, tally);
        return (scope, notice) -> {
            if (notice.order() == Order.EAT) {
                arbitrator.tell(new Request(seat, false, scope.self()));
                if (meals.add(seat)) {
                    return;
                }
            }
            arbitrator.tell(new Request(seat, true, scope.self()));
        };
    }
}
