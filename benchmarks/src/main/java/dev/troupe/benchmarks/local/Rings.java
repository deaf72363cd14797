package dev.troupe.benchmarks.local;

import dev.troupe.benchmarks.engine.Engine;
import dev.troupe.benchmarks.engine.Handler;
import dev.troupe.benchmarks.engine.Ref;
import dev.troupe.benchmarks.engine.Scope;
import dev.troupe.benchmarks.harness.Tally;
import dev.troupe.benchmarks.harness.Workload;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Rings of actors, each passing one token round. A ring of two is ping-pong. An operation is one hop. */
final class Rings implements Workload {
    private sealed interface Message {}

    private record Link(Ref<Message> next) implements Message {}

    private record Token(int hopsLeft, long placesSeen) implements Message {}

    private final List<Ref<Message>> firsts = new ArrayList<>();
    private final Tally tally = new Tally();
    private final int size;
    private final int hops;

    /** The hops must be a whole number of laps. */
    Rings(Engine engine, int rings, int size, int hops) {
        this.size = size;
        this.hops = hops;
        for (int ring = 0; ring < rings; ring++) {
            List<Ref<Message>> nodes = IntStream.range(0, size)
                    .mapToObj(place -> engine.<Message>spawn(() -> new Node(place, tally)))
                    .toList();
            for (int place = 0; place < size; place++) {
                nodes.get(place).tell(new Link(nodes.get((place + 1) % size)));
            }
            firsts.add(nodes.getFirst());
        }
    }

    @Override
    public long batch() throws InterruptedException {
        firsts.forEach(first -> first.tell(new Token(hops, 0)));
        tally.await(firsts.size(), Tally.sumBelow(size) * (hops / size) * firsts.size());
        return (long) hops * firsts.size();
    }

    private static final class Node implements Handler<Message> {
        private final int place;
        private final Tally tally;
        private @Nullable Ref<Message> next;

        Node(int place, Tally tally) {
            this.place = place;
            this.tally = tally;
        }

        @Override
        public void receive(Scope<Message> scope, Message message) {
            switch (message) {
                case Token(int left, long seen)
                when left > 0 -> Objects.requireNonNull(next).tell(new Token(left - 1, seen + place));
                case Token last -> tally.report(last.placesSeen());
                case Link link -> next = link.next();
            }
        }
    }
}
