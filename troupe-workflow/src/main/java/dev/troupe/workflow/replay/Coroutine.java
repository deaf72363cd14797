package dev.troupe.workflow.replay;

import dev.troupe.core.spi.mail.MailContext;
import dev.troupe.core.spi.mail.Target;
import dev.troupe.core.spi.mail.ThreadContext;
import dev.troupe.core.spi.mail.Wait;
import dev.troupe.core.spi.thread.Clock;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.atomic.AtomicReference;
import org.jspecify.annotations.Nullable;

/**
 * Runs a workflow method on a virtual thread of its own, while the run's actor waits. The separate thread has two uses. A
 * long run's method can pause and go on, instead of being replayed after every step. And a method that refuses to unwind
 * can be left behind.
 */
final class Coroutine {
    // I1: the body runs only while the actor waits for it, or to unwind once the phase is OVER.
    // I2: a body that is not resumed in time unwinds by itself, so an actor that crashes or moves leaves no thread.
    static final int MAX_PAUSED = 10_000; // the runs in memory are no bound, since a body can outlast its actor

    private enum Phase {
        RUNNING,
        PAUSED,
        OVER
    }

    /** The actor's wait for the body to pause or finish. */
    private final class Yield implements Wait {
        private volatile boolean done;
        private volatile @Nullable Thread actor; // written before the actor's last look at `done`

        void signal() {
            done = true;
            Thread waiter = actor;
            if (waiter != null) {
                mailContext.unpark(waiter);
            }
        }

        void await() {
            long start = mailContext.scheduler().timeouts().nanoTime();
            if (ThreadContext.current().await(mailContext, this, start, Target.FOREVER) != Outcome.OVER) {
                throw new IllegalStateException("Interrupted while the workflow's method was running");
            }
        }

        @Override
        public boolean getAsBoolean() {
            return done;
        }

        @Override
        public void beforePark() {
            actor = Thread.currentThread();
        }

        @Override
        public String describe() {
            return "the workflow's method";
        }
    }

    private final MailContext mailContext;
    private final Set<Coroutine> paused;
    private final AtomicReference<Phase> phase = new AtomicReference<>(Phase.RUNNING);
    private volatile Yield yielded = new Yield();
    private volatile @Nullable Thread thread; // written before the body first pauses

    /** Creates one that is in the set whenever its body is paused. */
    Coroutine(MailContext mailContext, Set<Coroutine> paused) {
        this.mailContext = mailContext;
        this.paused = paused;
    }

    /** Blocks the actor until the body pauses or finishes. */
    void start(Runnable body) {
        mailContext.forkAbandonable(() -> {
            thread = Thread.currentThread();
            try {
                body.run();
            } finally {
                finish();
            }
        });
        yielded.await();
    }

    /** Blocks the actor until the body pauses again or finishes, or returns false if it is over. */
    boolean resume() {
        if (phase.get() != Phase.PAUSED) {
            return false;
        }
        yielded = new Yield();
        if (!phase.compareAndSet(Phase.PAUSED, Phase.RUNNING)) {
            return false;
        }
        mailContext.unpark(Objects.requireNonNull(thread));
        yielded.await();
        return true;
    }

    /** Has a paused body unwind. Any thread. */
    void end() {
        if (phase.compareAndSet(Phase.PAUSED, Phase.OVER)) {
            mailContext.unpark(Objects.requireNonNull(thread));
        }
    }

    /** Lets the actor go on, for good. The body calls it, and may then only unwind. */
    void finish() {
        if (phase.getAndSet(Phase.OVER) == Phase.RUNNING) {
            yielded.signal();
        }
    }

    /** Blocks the body until it is resumed. Returns false if it must unwind, as it must after this long. */
    boolean pause(long patienceNanos) {
        if (patienceNanos <= 0 || paused.size() >= MAX_PAUSED) {
            return false;
        }
        paused.add(this);
        Yield actor = yielded;
        phase.set(Phase.PAUSED);
        actor.signal();
        Clock clock = mailContext.scheduler().timeouts();
        long start = clock.nanoTime();
        while (phase.get() == Phase.PAUSED) {
            long left = patienceNanos - (clock.nanoTime() - start);
            if (left <= 0 || Thread.currentThread().isInterrupted()) {
                phase.compareAndSet(Phase.PAUSED, Phase.OVER);
            } else {
                mailContext.scheduler().park(left);
            }
        }
        paused.remove(this);
        return phase.get() == Phase.RUNNING;
    }

    /** Never returns to a finished body. Its thread is left to the garbage collector. */
    void abandon() {
        mailContext.scheduler().abandonCurrentThread();
    }
}
