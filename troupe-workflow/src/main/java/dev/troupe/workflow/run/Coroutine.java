package dev.troupe.workflow.run;

import dev.troupe.core.spi.mail.MailContext;
import dev.troupe.core.spi.thread.Clock;
import dev.troupe.durable.commit.Completion;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.atomic.AtomicReference;
import org.jspecify.annotations.Nullable;

/**
 * Runs code on a thread of its own, in turns with an actor. It lets a long run's method go on where it stopped, instead
 * of being replayed after every step and wait.
 */
final class Coroutine {
    // I1: the body runs only while the actor waits for it, or to unwind once it is OVER.
    // I2: a body that is not resumed in time ends by itself, so an actor that crashes or moves leaves no thread behind.
    static final int MOST_LIVE = 10_000; // the runs in memory are no bound, since a body can outlast its actor

    private enum Phase {
        RUNNING,
        PAUSED,
        OVER
    }

    private final MailContext mailContext;
    private final Set<Coroutine> live;
    private final AtomicReference<Phase> phase = new AtomicReference<>(Phase.RUNNING);
    private volatile Completion paused = new Completion();
    private volatile @Nullable Thread thread; // written before the body first pauses

    /** Creates one that is in the set for as long as its body has a thread. */
    Coroutine(MailContext mailContext, Set<Coroutine> live) {
        this.live = live;
        this.mailContext = mailContext;
    }

    /** Blocks the actor until the body pauses or ends, or returns false at once if the set is full. */
    boolean start(Runnable body) {
        live.add(this);
        if (live.size() > MOST_LIVE) {
            live.remove(this);
            return false;
        }
        mailContext.fork(() -> {
            thread = Thread.currentThread();
            try {
                body.run();
            } finally {
                live.remove(this);
                if (phase.getAndSet(Phase.OVER) == Phase.RUNNING) {
                    paused.complete(mailContext);
                }
            }
        });
        paused.await(mailContext);
        return true;
    }

    /** Blocks the actor until the body pauses again or ends, or returns false if it is over. */
    boolean resume() {
        paused = new Completion();
        if (!phase.compareAndSet(Phase.PAUSED, Phase.RUNNING)) {
            return false;
        }
        mailContext.unpark(Objects.requireNonNull(thread));
        paused.await(mailContext);
        return true;
    }

    /** Has a paused body unwind. Any thread. */
    void end() {
        if (phase.compareAndSet(Phase.PAUSED, Phase.OVER)) {
            mailContext.unpark(Objects.requireNonNull(thread));
        }
    }

    /** Blocks the body until it is resumed, or returns false if it must unwind, as after this long. */
    boolean pause(long patienceNanos) {
        Completion actor = paused;
        phase.set(Phase.PAUSED);
        actor.complete(mailContext);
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
        return phase.get() == Phase.RUNNING;
    }
}
