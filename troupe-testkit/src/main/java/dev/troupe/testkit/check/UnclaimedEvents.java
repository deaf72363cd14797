package dev.troupe.testkit.check;

import dev.troupe.core.spi.mail.MailContext;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.Iterator;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.Predicate;

/**
 * Things that have happened and that the test has yet to claim. It waits through the scheduler, so it works in a
 * simulation too.
 *
 * @param <T> what has happened
 */
public final class UnclaimedEvents<T> {
    private final MailContext mailContext;
    private final Deque<T> items = new ArrayDeque<>(); // guarded by this
    private final List<Thread> waiters = new CopyOnWriteArrayList<>();

    /** Creates an inbox whose waits are those of this system. */
    public UnclaimedEvents(MailContext mailContext) {
        this.mailContext = mailContext;
    }

    /** Adds an item. It never blocks. */
    public void add(T item) {
        synchronized (this) {
            items.add(item);
        }
        waiters.forEach(mailContext::unpark);
    }

    /** Removes and returns the oldest item that matches, waiting for one if need be. */
    public Optional<T> claim(Predicate<? super T> wanted, Duration within) {
        var claimed = new ArrayList<T>(1);
        waiters.add(Thread.currentThread());
        try {
            new Condition(mailContext, () -> !claimed.isEmpty() || moveFirst(wanted, claimed)).await(within);
        } finally {
            waiters.remove(Thread.currentThread());
        }
        return claimed.stream().findFirst();
    }

    private synchronized boolean moveFirst(Predicate<? super T> wanted, List<T> into) {
        for (Iterator<T> all = items.iterator(); all.hasNext(); ) {
            T item = all.next();
            if (wanted.test(item)) {
                all.remove();
                return into.add(item);
            }
        }
        return false;
    }

    /** Returns the unclaimed items, oldest first. */
    public synchronized List<T> unclaimed() {
        return List.copyOf(items);
    }
}
