package dev.troupe.core.mailbox;

import dev.troupe.core.spi.mail.MailContext;
import dev.troupe.core.spi.mail.Wait;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** The senders that wait for room in one mailbox, who are woken in the order in which they came (G5). */
final class WaitingSenders {
    // I1: a sender joins and then looks for room; the actor makes room and then looks for senders.
    // I2: the actor wakes senders between runs of turns rather than after each, so that a fast sender refills in bulk.
    //     A sender also looks for itself now and then, in case the actor blocks in the middle of a run.
    private final Set<Sender> senders = new LinkedHashSet<>(); // guarded by this
    private volatile boolean occupied;

    /** A place in the line. */
    static final class Sender {
        private final Thread thread = Thread.currentThread();
    }

    synchronized Sender join() {
        var sender = new Sender();
        senders.add(sender);
        occupied = true;
        return sender;
    }

    synchronized void leave(Sender sender) {
        senders.remove(sender);
        occupied = !senders.isEmpty();
    }

    boolean isOccupied() {
        return occupied;
    }

    /** Wakes the first senders in the line. */
    synchronized void wake(int count, MailContext mailContext) {
        var line = senders.iterator();
        for (int i = 0; i < count && line.hasNext(); i++) {
            mailContext.unpark(line.next().thread);
        }
    }

    /** One wait of one sender. It is over when there is room, or when it is admitted to break a cycle (G6). */
    static final class Ticket implements Wait.ForRoom {
        private final Mailbox<?> mailbox;
        private final Thread thread = Thread.currentThread();
        private volatile @Nullable Supplier<String> cycle;

        Ticket(Mailbox<?> mailbox) {
            this.mailbox = mailbox;
        }

        @Override
        public void admit(Supplier<String> paths) {
            cycle = paths;
            if (!thread.equals(Thread.currentThread())) {
                mailbox.mailContext().unpark(thread);
            }
        }

        /** Returns the paths of the cycle that this was admitted to break, if it was. */
        @Nullable
        Supplier<String> cycle() {
            return cycle;
        }

        @Override
        public boolean isAtHardLimit() {
            return mailbox.backlog() >= mailbox.settings().hardLimit();
        }

        @Override
        public boolean getAsBoolean() {
            return cycle != null || mailbox.freeRoom() > 0;
        }

        @Override
        public List<? extends Mailbox<?>> blockers() {
            return getAsBoolean() ? List.of() : List.of(mailbox);
        }

        @Override
        public String describe() {
            return "room in the mailbox of " + mailbox.path();
        }
    }
}
