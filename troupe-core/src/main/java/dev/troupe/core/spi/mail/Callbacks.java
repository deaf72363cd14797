package dev.troupe.core.spi.mail;

import dev.troupe.core.schedule.MemoryReserve;
import dev.troupe.core.spi.thread.RuntimeLoop;
import dev.troupe.core.spi.thread.WatchedCall;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.atomic.AtomicBoolean;

/**
 * Completes users' futures away from the runtime's threads, since their callbacks may block. No completion waits
 * behind a blocked callback, as if each had a virtual thread of its own, but a free thread takes the next one.
 */
final class Callbacks implements Runnable {
    // I1: while an action is queued, some thread that is not yet in user code is about to poll the queue.
    private final MailContext mailContext;
    private final Queue<Runnable> queue = new ConcurrentLinkedQueue<>();
    private final AtomicBoolean threadStarting = new AtomicBoolean();

    Callbacks(MailContext mailContext) {
        this.mailContext = mailContext;
    }

    void add(Runnable action) {
        queue.add(action);
        startThread();
    }

    private void startThread() {
        if (!threadStarting.get() && threadStarting.compareAndSet(false, true)) {
            try {
                mailContext.fork(this);
            } catch (Throwable e) {
                threadStarting.set(false);
                throw e;
            }
        }
    }

    @Override
    public void run() {
        threadStarting.set(false);
        while (true) {
            try (WatchedCall call = mailContext.watch(() -> "A future's callback")) {
                drain(call);
                return;
            } catch (OutOfMemoryError _) {
                MemoryReserve.awaitMemory();
            }
        }
    }

    private void drain(WatchedCall call) {
        for (Runnable action = queue.poll(); action != null; action = queue.poll()) {
            try {
                if (!queue.isEmpty()) {
                    startThread();
                }
            } catch (VirtualMachineError noThread) {
                // This thread takes the rest itself, and tries again at the next.
            }
            complete(action);
            call.next();
            Thread.interrupted();
        }
    }

    /**
     * A future keeps what its callbacks throw, so a failure here is the runtime's, and completing again is harmless.
     */
    private static void complete(Runnable action) {
        while (true) {
            try {
                action.run();
                return;
            } catch (OutOfMemoryError _) {
                MemoryReserve.awaitMemory();
            } catch (Throwable e) {
                RuntimeLoop.report("the completion of a future", e);
                return;
            }
        }
    }
}
