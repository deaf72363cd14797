package dev.troupe.durable.delivery;

import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicLong;

/** Tells the {@link BacklogScanner} of one type that the store has work for which nobody was woken. Any thread may call it. */
public final class PendingWork {
    private final Runnable wakeScanner;
    private final AtomicLong earliestTimer = new AtomicLong(Long.MAX_VALUE); // apart from those that are being listed
    private volatile boolean mail;
    private final AtomicBoolean rescanDue = new AtomicBoolean();

    /** Creates it with nothing pending. */
    public PendingWork(Runnable wakeScanner) {
        this.wakeScanner = wakeScanner;
    }

    /** Has all mail, timers and unfinished work listed again. */
    public void rescan() {
        rescanDue.set(true);
        mailWaits();
        timerDue(0);
    }

    /** Notes that an entity with mail was not woken. */
    public void mailWaits() {
        if (!mail) {
            mail = true;
            wakeScanner.run();
        }
    }

    /** Notes a timer that has been stored. */
    public void timerDue(long due) {
        if (due < earliestTimer.getAndAccumulate(due, Math::min)) {
            wakeScanner.run();
        }
    }

    /** Returns a time before which no timer is due. */
    public long earliestTimer() {
        return earliestTimer.get();
    }

    long takeEarliestTimer() {
        return earliestTimer.getAndSet(Long.MAX_VALUE);
    }

    boolean takeRescan() {
        return rescanDue.getAndSet(false);
    }

    boolean hasMail() {
        return mail;
    }

    void takeMail() {
        mail = false;
    }
}
