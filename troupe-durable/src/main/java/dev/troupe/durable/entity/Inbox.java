package dev.troupe.durable.entity;

import dev.troupe.DeadLetter;
import dev.troupe.core.spi.mail.Envelope;
import dev.troupe.core.spi.mail.LocalActor;
import dev.troupe.core.spi.mail.Target;
import dev.troupe.durable.store.Mail;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Gives an entity its stored mail once, and in order with its asks. Turn owner only.
 *
 * <p>Usually the writer puts a copy of each message that it has stored into the mailbox, and nothing is read. Otherwise
 * (the mail came from another node or an earlier process, or memory is short) the entity only hears up to which commit it
 * has missed mail. Then each visit first has the mail read that was stored before it, which its horizon tells.
 */
final class Inbox {
    // I1: a read begins only when the entity's turns are stored and its last page is used up, so it finds no row twice.
    // I2: a pass pages by id, but only up to a commit that had its number before the pass began. A row that commits
    // late
    //     can then be missed, but not one that follows it from the same sender. The next pass starts from 0.
    // I3: unless `stale`, the mail of this node's commits up to `covered` is handled or in the current pass.
    private final Entity entity;
    private long missed; // the highest commit that has mail of which the mailbox has no copy
    private long readUpTo;
    private long covered;
    private long loadedAt; // an earlier instance, here or on another node, may have handled the mail up to this commit
    private boolean stale; // the store may have unhandled mail from commits up to readUpTo
    private int acquisitions; // the node's, at the last copy
    private int pass;

    Inbox(Entity entity) {
        this.entity = entity;
    }

    /** Forgets what it knew, before the entity's head is read. */
    void reset() {
        missed = 0;
        readUpTo = 0;
        covered = 0;
        loadedAt = entity.node.committer().horizon();
        acquisitions = entity.node.acquisitions();
        leaveStored();
    }

    /** Notes the newest mail that the head shows after a {@link #reset}, or 0. */
    void loaded(long lastMail, EntityEnvelope loader) {
        stale = lastMail != 0;
        missed = Mail.commitOf(lastMail);
        if (stale && missed > loader.horizon) {
            entity.host.announce(entity.address.id(), missed);
        }
    }

    /** Notes that there is mail from a commit. */
    void announced(long commit) {
        missed = Math.max(missed, commit);
        stale = true;
    }

    /** Notes that the mail up to a commit is being deleted, so that copies of it are not handled. */
    void erased(long commit) {
        readUpTo = Math.max(readUpTo, commit);
        covered = Math.min(readUpTo, entity.node.committer().lastCommit());
    }

    /** Leaves the mail that has been read, and not handled, in the store. */
    void leaveStored() {
        pass++;
        stale = true;
    }

    /** Returns whether stored mail must go ahead of the visit, in which case it is at the front of the mailbox now. */
    boolean goesFirst(EntityEnvelope visit) {
        if (visit.horizon == EntityEnvelope.NO_HORIZON) {
            return false;
        }
        missed = Math.max(missed, entity.host.announced(entity.address.id()));
        if (visit instanceof Delivery copy && copy.horizon > covered) {
            stale |= copy.horizon <= Math.max(readUpTo, loadedAt);
            // A sender that has moved here may have earlier mail, whose wake-up was lost.
            int acquired = entity.node.acquisitions();
            if (acquisitions != acquired) {
                acquisitions = acquired;
                announced(entity.node.committer().horizon());
            }
        }
        if (!stale && readUpTo >= Math.min(visit.horizon, missed)) {
            return false;
        }
        entity.awaitStored();
        stale = false;
        readUpTo = Math.max(readUpTo, visit.horizon);
        covered = Math.min(readUpTo, entity.node.committer().lastCommit());
        boolean isCopy = visit instanceof Delivery; // the read finds its row, unless that has been handled
        readPage(0, isCopy || visit instanceof AskEnvelope, isCopy ? null : visit);
        return true;
    }

    private void readPage(long after, boolean needed, @Nullable EntityEnvelope behind) {
        long budget = entity.host.pageBytes();
        List<Mail.Stored> rows = entity.node
                .reader()
                .read(Mail.PAGE, entity.address.type(), entity.address.id(), after, Mail.lastIdOf(readUpTo), budget);
        var visits = new ArrayList<Envelope>(rows.size() + 2);
        for (Mail.Stored row : rows) {
            var delivery = new Delivery(entity, row, pass, needed);
            if (delivery.key != null) {
                delivery.lookup(entity.node, delivery.key);
            }
            visits.add(delivery);
            budget -= row.data().length;
        }
        if (rows.size() == Mail.PAGE_ROWS || budget <= 0) {
            visits.add(new NextPage(rows.getLast().id(), needed));
        }
        if (behind != null) {
            visits.add(behind);
        }
        entity.pushFront(visits);
    }

    /** Returns whether a pass goes on. One that no ask waits for ends when the entity is being wound up. */
    private boolean goesOn(int ofPass, boolean needed) {
        if (ofPass == pass && !needed && entity.isWindingUp()) {
            leaveStored();
        }
        return ofPass == pass;
    }

    private final class NextPage extends EntityEnvelope {
        private final int ofPass = pass;
        private final long after;
        private final boolean needed;

        NextPage(long after, boolean needed) {
            super(null, null, NO_HORIZON);
            this.after = after;
            this.needed = needed;
        }

        @Override
        boolean enter(Entity owner) {
            return goesOn(ofPass, needed);
        }

        @Override
        @Nullable
        Object arrive(Entity owner) {
            if (ofPass == pass) {
                readPage(after, needed, null);
            }
            return null;
        }

        @Override
        void dropped(Target<?> target, DeadLetter.Reason reason, @Nullable Throwable cause) {}
    }

    /** One stored message: a row that was read, or the writer's copy, whose horizon is its own commit. */
    static final class Delivery extends StoredEnvelope {
        private static final int COPY = -1;

        private final long id;
        private final boolean needed;
        private int pass;
        private @Nullable DurableRuntime lender; // of the memory that a copy takes
        private int lentBytes;

        /** Creates a copy, in memory that has been borrowed from the node. */
        Delivery(DurableRuntime node, OutgoingMessage send, long commit, int ordinal) {
            super(send, commit);
            id = Mail.id(commit, ordinal);
            needed = true;
            pass = COPY;
            lender = node;
            lentBytes = send.change().bytes();
        }

        private Delivery(Entity entity, Mail.Stored row, int pass, boolean needed) {
            super(entity, row.data());
            id = row.id();
            this.needed = needed;
            this.pass = pass;
        }

        @Override
        boolean enter(Entity entity) {
            giveBack();
            if (pass != COPY) {
                return entity.inbox.goesOn(pass, needed);
            } else if (entity.isHandingOver() || entity.isResting()) {
                entity.inbox.announced(horizon);
                return false;
            }
            return true;
        }

        @Override
        boolean isCurrent(Entity entity) {
            if (pass == COPY && horizon > entity.inbox.covered) {
                pass = entity.inbox.pass;
            }
            return pass == entity.inbox.pass;
        }

        @Override
        String rowId() {
            return "mail-" + id;
        }

        @Override
        void finish(Entity entity, Effects effects) {
            effects.add(Mail.done(entity.address, id));
        }

        @Override
        void dropped(Target<?> target, DeadLetter.Reason reason, @Nullable Throwable cause) {
            giveBack();
            if (reason == DeadLetter.Reason.STOPPED && target instanceof LocalActor<?> cell) {
                Entity.of(cell).host.sweep.mailWaits();
            }
        }

        private void giveBack() {
            if (lender != null) {
                lender.giveBack(lentBytes);
                lender = null;
            }
        }
    }
}
