package dev.troupe;

import static org.assertj.core.api.Assertions.assertThat;

import dev.troupe.fixture.Step;
import dev.troupe.fixture.Waits;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.IntStream;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** G11 in a JVM whose heap really fills. */
class FullHeapTest {
    @ParameterizedTest
    @ValueSource(strings = {"G1", "Serial"})
    void g11_everyActorTimerAndThreadGoesOnAfterTheHeapWasFull(String collector, @TempDir Path directory)
            throws Exception {
        Path output = directory.resolve("output.txt");
        Process child = new ProcessBuilder(
                        Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                        "-Xmx32m",
                        "-XX:+Use" + collector + "GC",
                        "-XX:TieredStopAtLevel=1",
                        "-cp",
                        System.getProperty("java.class.path"),
                        Program.class.getName())
                .redirectErrorStream(true)
                .redirectOutput(output.toFile())
                .start();
        try {
            assertThat(child.waitFor()).as(Files.readString(output)).isZero();
        } finally {
            child.destroyForcibly();
        }
    }

    /** Actors send, tick, ask, spawn and crash while an actor fills the heap with its state, and then a thread does. */
    static final class Program {
        private static final int ACTORS = 16;
        private static final int BACKLOG = 100;
        private static final int HEAP_STAYED_FULL = 2;
        private static final Duration WAIT = Duration.ofSeconds(30);
        private static final AtomicLong ticks = new AtomicLong();
        private static final List<Pid<Step>> actors = new CopyOnWriteArrayList<>();
        private static volatile Object[] outside;

        private static final class Busy extends Step.Runner {
            private int next;

            @Override
            public void started(Context<Step> ctx) {
                ctx.every("tick", Duration.ofMillis(2), this::tick);
            }

            private void tick(Context<Step> ctx) {
                ticks.incrementAndGet();
                Pid<Step> other = actors.isEmpty() ? ctx.self() : actors.get(next++ % actors.size());
                other.tell(next % 50 == 0 ? new Step.Crash() : Step.NOTHING, Duration.ZERO);
                other.askAsync(Step.Ping::new, Duration.ofMillis(50));
                ctx.spawn(Step.PROPS).tell(Context::stop);
                ctx.pipe("work", () -> 1, (_, _) -> Step.NOTHING);
            }
        }

        /** Only its restart frees what it holds. It leaks in one turn, or in a backlog of mail to itself. */
        private static final class Leak extends Step.Runner {
            private static final Step AT_ONCE = _ -> {};
            private static final AtomicLong instances = new AtomicLong();

            private final long number = instances.incrementAndGet();
            private Object[] held;

            @Override
            public void receive(Context<Step> ctx, Step step) throws Exception {
                while (step.equals(AT_ONCE)) {
                    held = new Object[] {held, new byte[1000]};
                }
                if (step instanceof Drip(long instance) && instance == number) {
                    held = new Object[] {held, new byte[1000]};
                    ctx.self().tell(step);
                }
                step.run(ctx);
            }
        }

        private record Drip(long instance) implements Step {
            @Override
            public void run(Context<Step> ctx) {}
        }

        public static void main(String[] arguments) throws Exception {
            int status = 1;
            Class.forName("java.lang.Shutdown"); // so that halt works in a full heap
            try {
                run();
                status = 0;
            } catch (Throwable e) {
                outside = null;
                e.printStackTrace();
            } finally {
                Runtime.getRuntime().halt(status);
            }
        }

        private static void run() throws Exception {
            var system = ActorSystem.create("full");
            Pid<Step> leak = system.spawn(Leak::new);
            IntStream.range(0, ACTORS).forEach(_ -> actors.add(system.spawn(Busy::new)));
            check(system);
            leak(leak, Leak.AT_ONCE);
            check(system);
            leak(leak, new Drip(Leak.instances.get()));
            check(system);
            fillFromOutside();
            check(system);
            system.close();
            Waits.eventually(() -> system.stats().actors() == 0);
        }

        private static void leak(Pid<Step> leak, Step step) {
            long before = Leak.instances.get();
            leak.tell(ctx -> {
                for (int i = 0; i < (step instanceof Drip ? BACKLOG : 1); i++) {
                    ctx.self().tell(step);
                }
            });
            for (long start = System.nanoTime(); Leak.instances.get() == before; LockSupport.parkNanos(1_000_000)) {
                if (System.nanoTime() - start > WAIT.toNanos()) {
                    Runtime.getRuntime().halt(HEAP_STAYED_FULL); // there is no memory for an assertion
                }
            }
            answers(leak);
        }

        private static void fillFromOutside() {
            for (int failures = 0; failures < 3; ) {
                try {
                    outside = new Object[] {outside, new byte[failures == 0 ? 100_000 : 1000]};
                } catch (OutOfMemoryError _) {
                    failures++;
                }
            }
            outside = null;
        }

        private static void check(ActorSystem system) {
            long before = ticks.get();
            Waits.eventually(() -> ticks.get() > before + 60 * ACTORS);
            actors.forEach(Program::answers);
            assertThat(Thread.getAllStackTraces().keySet())
                    .extracting(Thread::getName)
                    .contains("troupe-full-clock", "troupe-full-monitor");
            assertThat(system.livenessProblems()).isEmpty();
        }

        /** The asker, or the turn that answers, may itself run out of memory. */
        private static void answers(Pid<Step> pid) {
            while (true) {
                try {
                    pid.ask(Step.Ping::new, WAIT);
                    return;
                } catch (OutOfMemoryError _) {
                    // Ask again.
                } catch (AskException e) {
                    if (e.reason() != AskException.Reason.CRASHED) {
                        throw e;
                    }
                }
            }
        }
    }
}
