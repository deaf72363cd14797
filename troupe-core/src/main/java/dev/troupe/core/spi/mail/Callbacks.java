package dev.troupe.core.spi.mail;

import dev.troupe.core.spi.thread.RuntimeLoop;
import dev.troupe.core.spi.thread.WatchedCall;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.atomic.AtomicBoolean;

/**
 * Completes users' futures away from the runtime's threads, since their callbacks may block. It is as if each had a
 * fresh virtual thread, but a thread that is free takes more than one.
 */
final class Callbacks implements Runnable {
    // I1: while an action is queued, a thread that is not yet in any user's code is on its way to the queue.
    private final MailContext mailContext;
    private final Queue<Runnable> queue = new ConcurrentLinkedQueue<>();
    private final AtomicBoolean onItsWay = new AtomicBoolean();

    Callbacks(MailContext mailContext) {
        this.mailContext = mailContext;
    }

    void add(Runnable action) {
        queue.add(action);
        summon();
    }

    private void summon() {
        if (!onItsWay.get() && onItsWay.compareAndSet(false, true)) {
            try {
                mailContext.fork(this);
            } catch (Throwable e) {
                onItsWay.set(false);
                throw e;
            }
        }
    }

    @Override
    public void run() {
        onItsWay.set(false);
        try (WatchedCall call = mailContext.watch(() -> "A future's callback")) {
            drain(call);
        }
    }

    private void drain(WatchedCall call) {
        for (Runnable action = queue.poll(); action != null; action = queue.poll()) {
            try {
                if (!queue.isEmpty()) {
                    summon();
                }
            } catch (VirtualMachineError noThread) {
                // This thread takes the rest itself, and tries again at the next.
            }
            RuntimeLoop.runOnce("the completion of a future", action);
            call.next();
            Thread.interrupted();
        }
    }
}
