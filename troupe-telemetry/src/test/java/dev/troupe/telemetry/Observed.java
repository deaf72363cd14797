package dev.troupe.telemetry;

import dev.troupe.Actor;
import dev.troupe.ActorSystem;
import dev.troupe.Context;
import dev.troupe.Pid;
import dev.troupe.Reply;
import java.time.Duration;
import java.util.function.Function;
import org.awaitility.Awaitility;
import org.awaitility.core.ThrowingRunnable;
import org.junit.jupiter.api.AfterEach;

/** A system for each test, and an actor that does what its messages say. */
abstract class Observed {
    interface Job {
        void run(Context<Job> ctx) throws Exception;
    }

    record Nothing() implements Job {
        @Override
        public void run(Context<Job> ctx) {}
    }

    record Crash(RuntimeException cause) implements Job {
        Crash() {
            this(new IllegalStateException("a planned crash"));
        }

        @Override
        public void run(Context<Job> ctx) {
            throw cause;
        }
    }

    record Call(Function<Context<Job>, String> work, Reply<String> reply) implements Job {
        @Override
        public void run(Context<Job> ctx) {
            reply.send(work.apply(ctx));
        }
    }

    static class Worker implements Actor<Job> {
        @Override
        public void receive(Context<Job> ctx, Job job) throws Exception {
            job.run(ctx);
        }
    }

    final ActorSystem system = ActorSystem.create("shop");

    @AfterEach
    final void closeSystem() {
        system.close();
    }

    /** Computes a value in a turn of the actor. */
    static String in(Pid<Job> actor, Function<Context<Job>, String> work) {
        return actor.ask(reply -> new Call(work, reply));
    }

    static void eventually(ThrowingRunnable assertion) {
        Awaitility.await()
                .pollDelay(Duration.ZERO)
                .pollInterval(Duration.ofMillis(10))
                .atMost(Duration.ofSeconds(60))
                .untilAsserted(assertion);
    }
}
