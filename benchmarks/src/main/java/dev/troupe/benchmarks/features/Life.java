package dev.troupe.benchmarks.features;

import dev.troupe.benchmarks.engine.Engine;
import dev.troupe.benchmarks.engine.Handler;
import dev.troupe.benchmarks.engine.Ref;
import dev.troupe.benchmarks.engine.Scope;
import dev.troupe.benchmarks.harness.Tally;
import dev.troupe.benchmarks.harness.Workload;
import java.util.List;
import java.util.SplittableRandom;
import java.util.stream.IntStream;

/**
 * Conway's Game of Life on a torus, with an actor for each cell and no clock: a cell moves on when it has heard from its
 * eight neighbours. An operation is one generation of one cell.
 */
final class Life implements Workload {
    private static final int GENERATIONS = 50;
    private static final int NEIGHBOURS = 8;

    private sealed interface Message {}

    private record Start(boolean alive, List<Ref<Message>> neighbours) implements Message {}

    private record State(int generation, boolean alive) implements Message {}

    private final Tally tally = new Tally();
    private final int side;
    private final List<Ref<Message>> cells;
    private final List<Start> starts;
    private final long expected; // the sum of the numbers of the cells that are alive at the end

    Life(Engine engine, int count) {
        side = (int) Math.sqrt(count);
        cells = numbers()
                .mapToObj(number -> engine.<Message>spawn(() -> new Cell(number)))
                .toList();
        var random = new SplittableRandom(1);
        starts = numbers()
                .mapToObj(number -> new Start(
                        random.nextInt(3) == 0,
                        around(number).mapToObj(cells::get).toList()))
                .toList();
        List<Boolean> board = starts.stream().map(Start::alive).toList();
        for (int generation = 0; generation < GENERATIONS; generation++) {
            board = next(board);
        }
        expected = numbers().filter(board::get).sum();
    }

    private IntStream numbers() {
        return IntStream.range(0, side * side);
    }

    private IntStream around(int number) {
        return IntStream.range(0, 9)
                .map(i -> Math.floorMod(number / side + i / 3 - 1, side) * side
                        + Math.floorMod(number % side + i % 3 - 1, side))
                .filter(other -> other != number);
    }

    private List<Boolean> next(List<Boolean> board) {
        return numbers()
                .mapToObj(number -> lives(
                        board.get(number), around(number).filter(board::get).count()))
                .toList();
    }

    private static boolean lives(boolean alive, long liveNeighbours) {
        return liveNeighbours == 3 || (alive && liveNeighbours == 2);
    }

    @Override
    public long batch() throws InterruptedException {
        numbers().forEach(number -> cells.get(number).tell(starts.get(number)));
        tally.await(cells.size(), expected);
        return (long) GENERATIONS * cells.size();
    }

    private final class Cell implements Handler<Message> {
        private final int number;

        // By the generation's parity, since a neighbour is at most one ahead.
        private final int[] heard = new int[2];
        private final int[] live = new int[2];

        private List<Ref<Message>> neighbours = List.of();
        private int generation = GENERATIONS; // until it is started
        private boolean alive;

        Cell(int number) {
            this.number = number;
        }

        @Override
        public void receive(Scope<Message> scope, Message message) {
            switch (message) {
                case Start start -> {
                    neighbours = start.neighbours();
                    enter(0, start.alive());
                }
                case State state -> {
                    heard[state.generation() & 1]++;
                    live[state.generation() & 1] += state.alive() ? 1 : 0;
                }
            }
            while (generation < GENERATIONS && heard[generation & 1] == NEIGHBOURS) {
                boolean next = lives(alive, live[generation & 1]);
                heard[generation & 1] = live[generation & 1] = 0;
                enter(generation + 1, next);
            }
        }

        private void enter(int newGeneration, boolean nowAlive) {
            generation = newGeneration;
            alive = nowAlive;
            if (generation == GENERATIONS) {
                tally.report(alive ? number : 0);
                return;
            }
            for (Ref<Message> neighbour : neighbours) {
                neighbour.tell(new State(generation, alive));
            }
        }
    }
}
