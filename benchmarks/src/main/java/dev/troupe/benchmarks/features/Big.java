package dev.troupe.benchmarks.features;

import dev.troupe.benchmarks.engine.Engine;
import dev.troupe.benchmarks.engine.Handler;
import dev.troupe.benchmarks.engine.Ref;
import dev.troupe.benchmarks.engine.Scope;
import dev.troupe.benchmarks.engine.Sink;
import dev.troupe.benchmarks.harness.Tally;
import dev.troupe.benchmarks.harness.Workload;
import java.util.List;
import java.util.SplittableRandom;
import java.util.stream.IntStream;

/** Each actor pings a random other, and the next one when the pong has come. An operation is one ping and its pong. */
final class Big implements Workload {
    private static final int PINGS_EACH = 2000;

    private sealed interface Message {}

    private record Start(List<Ref<Message>> everyone) implements Message {}

    private record Ping(Ref<Message> from) implements Message {}

    private record Pong(int from) implements Message {}

    private final Tally tally = new Tally();
    private final List<Ref<Message>> actors;

    Big(Engine engine, int size) {
        actors = IntStream.range(0, size)
                .mapToObj(number -> engine.<Message>spawn(() -> new Peer(number)))
                .toList();
    }

    @Override
    public long batch() throws InterruptedException {
        actors.forEach(actor -> actor.tell(new Start(actors)));
        long pings = (long) PINGS_EACH * actors.size();
        tally.await(actors.size(), pings);
        return pings;
    }

    private final class Peer implements Handler<Message> {
        private final int number;
        private final SplittableRandom random;
        private final Sink rightPongs = new Sink(PINGS_EACH, tally);
        private List<Ref<Message>> everyone = List.of();
        private int pinged;

        Peer(int number) {
            this.number = number;
            this.random = new SplittableRandom(number);
        }

        @Override
        public void receive(Scope<Message> scope, Message message) {
            switch (message) {
                case Ping ping -> ping.from().tell(new Pong(number));
                case Pong pong -> {
                    if (!rightPongs.add(pong.from() == pinged ? 1 : 0)) {
                        ping(scope);
                    }
                }
                case Start start -> {
                    everyone = start.everyone();
                    ping(scope);
                }
            }
        }

        private void ping(Scope<Message> scope) {
            pinged = random.nextInt(everyone.size());
            everyone.get(pinged).tell(new Ping(scope.self()));
        }
    }
}
