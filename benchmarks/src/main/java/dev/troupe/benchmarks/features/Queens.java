package dev.troupe.benchmarks.features;

import dev.troupe.benchmarks.engine.Engine;
import dev.troupe.benchmarks.engine.Handler;
import dev.troupe.benchmarks.engine.Ref;
import dev.troupe.benchmarks.engine.Scope;
import dev.troupe.benchmarks.harness.Tally;
import dev.troupe.benchmarks.harness.Workload;
import java.util.ArrayList;
import java.util.List;

/**
 * Counts the ways to place 12 queens. A master deals boards to 20 workers, which hand back each extension of a board
 * that has under four queens, and search the others themselves. An operation is one whole count.
 */
final class Queens implements Workload {
    private static final int SIZE = 12;
    private static final int SOLUTIONS = 14_200;
    private static final int SPLIT_BELOW = 4;
    private static final int WORKERS = 20;

    private sealed interface Message {}

    /** The squares of the next row that are attacked along a column and along each diagonal, as bits. */
    private record Board(int columns, int rising, int falling) implements Message {
        int free() {
            return ~(columns | rising | falling) & ((1 << SIZE) - 1);
        }

        Board with(int square) {
            return new Board(columns | square, (rising | square) << 1, (falling | square) >> 1);
        }

        long solutions() {
            long count = Integer.bitCount(columns) == SIZE ? 1 : 0;
            for (int free = free(); free != 0; free &= free - 1) {
                count += with(Integer.lowestOneBit(free)).solutions();
            }
            return count;
        }
    }

    private record Done(long solutions) implements Message {}

    private final Tally tally = new Tally();
    private final Ref<Message> master;

    Queens(Engine engine) {
        master = engine.spawn(Master::new);
    }

    @Override
    public long batch() throws InterruptedException {
        master.tell(new Board(0, 0, 0));
        tally.await(1, SOLUTIONS);
        return 1;
    }

    private static Handler<Board> worker(Ref<Message> master) {
        return (_, board) -> {
            if (Integer.bitCount(board.columns()) >= SPLIT_BELOW) {
                master.tell(new Done(board.solutions()));
                return;
            }
            for (int free = board.free(); free != 0; free &= free - 1) {
                master.tell(board.with(Integer.lowestOneBit(free)));
            }
            master.tell(new Done(0));
        };
    }

    private final class Master implements Handler<Message> {
        private final List<Ref<Board>> workers = new ArrayList<>();
        private int next;
        private int open;
        private long solutions;

        @Override
        public void started(Scope<Message> scope) {
            Ref<Message> self = scope.self();
            for (int i = 0; i < WORKERS; i++) {
                workers.add(scope.spawn(() -> worker(self)));
            }
        }

        @Override
        public void receive(Scope<Message> scope, Message message) {
            switch (message) {
                case Board board -> {
                    open++;
                    next = (next + 1) % WORKERS;
                    workers.get(next).tell(board);
                }
                case Done done -> {
                    solutions += done.solutions();
                    if (--open == 0) {
                        tally.report(solutions);
                        solutions = 0;
                    }
                }
            }
        }
    }
}
