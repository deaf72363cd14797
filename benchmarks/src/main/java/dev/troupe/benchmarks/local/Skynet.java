package dev.troupe.benchmarks.local;

import dev.troupe.benchmarks.engine.Engine;
import dev.troupe.benchmarks.engine.Handler;
import dev.troupe.benchmarks.engine.Ref;
import dev.troupe.benchmarks.engine.Scope;
import dev.troupe.benchmarks.harness.Tally;
import dev.troupe.benchmarks.harness.Workload;

/**
 * A tree in which each actor spawns ten children. A leaf sends its number to its parent, a parent sends on the sum, and
 * each then stops. An operation is one actor.
 */
final class Skynet implements Workload {
    private static final int FAN = 10;

    private record Sum(long value) {}

    private record Go(int leaves) {}

    private final Tally tally = new Tally();
    private final Ref<Go> launcher;
    private final int leaves;

    /** The leaves must be a power of ten. */
    Skynet(Engine engine, int leaves) {
        this.leaves = leaves;
        Ref<Sum> top = engine.spawn(() -> (_, sum) -> tally.report(sum.value()));
        launcher = engine.spawn(() -> (scope, go) -> scope.<Sum>spawn(() -> new Node(top, 0, go.leaves())));
    }

    @Override
    public long batch() throws InterruptedException {
        launcher.tell(new Go(leaves));
        tally.await(1, Tally.sumBelow(leaves));
        return ((long) leaves * FAN - 1) / (FAN - 1);
    }

    private static final class Node implements Handler<Sum> {
        private final Ref<Sum> parent;
        private final int first;
        private final int leaves;
        private int answers;
        private long sum;

        Node(Ref<Sum> parent, int first, int leaves) {
            this.parent = parent;
            this.first = first;
            this.leaves = leaves;
        }

        @Override
        public void started(Scope<Sum> scope) {
            if (leaves == 1) {
                parent.tell(new Sum(first));
                scope.stop();
                return;
            }
            Ref<Sum> self = scope.self();
            int share = leaves / FAN;
            for (int i = 0; i < FAN; i++) {
                int from = first + i * share;
                scope.<Sum>spawn(() -> new Node(self, from, share));
            }
        }

        @Override
        public void receive(Scope<Sum> scope, Sum part) {
            sum += part.value();
            if (++answers == FAN) {
                parent.tell(new Sum(sum));
                scope.stop();
            }
        }
    }
}
