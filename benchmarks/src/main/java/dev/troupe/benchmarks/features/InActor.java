package dev.troupe.benchmarks.features;

import dev.troupe.benchmarks.engine.Engine;
import dev.troupe.benchmarks.engine.Handler;
import dev.troupe.benchmarks.engine.Ref;
import dev.troupe.benchmarks.engine.Scope;
import dev.troupe.benchmarks.engine.Sink;
import dev.troupe.benchmarks.harness.Tally;
import dev.troupe.benchmarks.harness.Workload;
import java.time.Duration;
import java.util.List;
import java.util.function.Supplier;
import java.util.stream.Stream;

/** What an actor does through its own context. An operation is one timer, stashed message, child, pipe or restart. */
final class InActor {
    private sealed interface Message {}

    private record Go() implements Message {}

    private record Value(long number) implements Message {}

    private static final class PlannedCrash extends RuntimeException {
        PlannedCrash() {
            super("Planned", null, false, false); // no stack trace, whose cost would hide the runtime's
        }
    }

    private interface Launch {
        void start(Scope<Message> scope, int number);
    }

    private InActor() {}

    static Workload firingTimers(Engine engine, int count) {
        List<String> keys = Routes.keys(count);
        Duration delay = Duration.ofMillis(1);
        return gather(engine, count, (scope, i) -> scope.after(keys.get(i), delay, new Value(i)));
    }

    /** Timeouts that are put off again and again. If one fires, the sum is wrong. */
    static Workload resetTimers(Engine engine, int count) {
        List<String> keys = Routes.keys(count);
        Duration delay = Duration.ofMinutes(1);
        int resets = 100_000;
        var tally = new Tally();
        Ref<Message> actor = engine.spawn(() -> (scope, message) -> {
            for (int i = 0; i < resets; i++) {
                scope.after(keys.get(i % count), delay, new Value(i));
            }
            tally.report(message instanceof Go ? 1 : 0);
        });
        return () -> {
            actor.tell(new Go());
            tally.await(1, 1);
            return resets;
        };
    }

    static Workload watch(Engine engine, int count) {
        return gather(engine, count, (scope, i) -> {
            Ref<Go> child = scope.spawn(() -> (own, _) -> own.stop());
            scope.watch(child, new Value(i));
            child.tell(new Go());
        });
    }

    static Workload pipe(Engine engine, int count) {
        List<String> keys = Routes.keys(count);
        return gather(engine, count, (scope, i) -> scope.pipe(keys.get(i), () -> new Value(i)));
    }

    static Workload stash(Engine engine, int count) {
        var tally = new Tally();
        Ref<Message> gate = engine.spawn(() -> new Handler<>() {
            private long toPass; // zero while the gate is shut

            @Override
            public void receive(Scope<Message> scope, Message message) {
                if (!(message instanceof Value(long number))) {
                    toPass = count;
                    scope.unstashAll();
                } else if (toPass == 0) {
                    scope.stash(message);
                } else {
                    Tally.check(number, count - toPass--);
                    if (toPass == 0) {
                        tally.report(number + 1);
                    }
                }
            }
        });
        int rounds = 100_000 / count;
        return () -> {
            for (int round = 0; round < rounds; round++) {
                for (int i = 0; i < count; i++) {
                    gate.tell(new Value(i));
                }
                gate.tell(new Go());
            }
            tally.await(rounds, (long) rounds * count);
            return (long) rounds * count;
        };
    }

    /** Each crash is followed by a message that shows the instance to be new. */
    static Workload restarts(Engine engine, int actors) {
        var tally = new Tally();
        Supplier<Handler<Message>> fragile = () -> new Handler<>() {
            private long handled;

            @Override
            public void receive(Scope<Message> scope, Message message) {
                if (message instanceof Go) {
                    throw new PlannedCrash();
                }
                tally.report(++handled);
            }
        };
        List<Ref<Message>> all = Stream.generate(() -> engine.spawnRestarting(fragile))
                .limit(actors)
                .toList();
        int crashes = 20_000;
        return () -> {
            for (int i = 0; i < crashes; i++) {
                all.get(i % actors).tell(new Go());
                all.get(i % actors).tell(new Value(i));
            }
            tally.await(crashes, crashes);
            return crashes;
        };
    }

    /** One actor starts many things in a turn, and each comes back to it as a number. */
    private static Workload gather(Engine engine, int count, Launch launch) {
        var tally = new Tally();
        Ref<Message> actor = engine.spawn(() -> {
            var sink = new Sink(count, tally);
            return (scope, message) -> {
                if (message instanceof Value(long number)) {
                    sink.add(number);
                } else {
                    for (int i = 0; i < count; i++) {
                        launch.start(scope, i);
                    }
                }
            };
        });
        return () -> {
            actor.tell(new Go());
            tally.await(1, Tally.sumBelow(count));
            return count;
        };
    }
}
