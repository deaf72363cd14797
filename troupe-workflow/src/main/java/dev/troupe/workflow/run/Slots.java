package dev.troupe.workflow.run;

import dev.troupe.core.spi.mail.MailContext;
import java.util.LinkedHashSet;
import java.util.SequencedSet;

/** Bounds how many attempts run at once. It is a fair semaphore that waits through the system's scheduler. */
final class Slots {
    // I1: nobody is in line while a slot is free.
    private final MailContext mailContext;

    // Guarded by this.
    private final SequencedSet<Thread> line = new LinkedHashSet<>();
    private int free;

    Slots(MailContext mailContext, int count) {
        this.mailContext = mailContext;
        free = count;
    }

    /** Takes a slot, or joins the line and returns false. */
    synchronized boolean takeOrQueue() {
        if (free == 0) {
            line.add(Thread.currentThread());
            return false;
        }
        free--;
        return true;
    }

    /** Blocks a thread that is in line until it has a slot, or returns false at an interrupt. */
    boolean awaitTurn() {
        Thread self = Thread.currentThread();
        while (true) {
            synchronized (this) {
                if (!line.contains(self)) {
                    return true;
                } else if (Thread.interrupted()) {
                    line.remove(self);
                    return false;
                }
            }
            mailContext.scheduler().park(Long.MAX_VALUE);
        }
    }

    void release() {
        Thread next;
        synchronized (this) {
            if (line.isEmpty()) {
                free++;
                return;
            }
            next = line.removeFirst();
        }
        mailContext.unpark(next);
    }
}
