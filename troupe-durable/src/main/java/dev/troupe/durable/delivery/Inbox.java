package dev.troupe.durable.delivery;

import dev.troupe.DeadLetter;
import dev.troupe.core.spi.mail.Envelope;
import dev.troupe.core.spi.mail.Target;
import dev.troupe.durable.memory.MemoryAccount;
import dev.troupe.durable.spi.Address;
import dev.troupe.durable.store.Mail;
import dev.troupe.durable.store.Recovery;
import java.util.ArrayList;
import org.jspecify.annotations.Nullable;

/**
 * Gives an entity its stored mail once, and in order with its asks. The package's overview has the rule. Turn owner only.
 *
 * <p>Usually the writer puts a copy of each message that it has stored into the mailbox, and nothing is read. If the mail
 * came from another node or an earlier process, or memory is short, the entity only hears up to which commit it has missed
 * mail. It then reads that mail in a <i>pass</i>, a page at a time.
 */
public final class Inbox {
    // I1: a read begins only when the entity's turns are stored and its last page is used up, so it finds no row twice.
    // I2: a pass pages by id, but only up to a commit that had its number before the pass began. It can miss a row that
    // commits late, but never one whose sender sent a later row that it sees. The next pass starts after `handled`.
    // I3: unless `stale`, the mail of this node's commits up to `covered` is handled or in the current pass.

    private final Recipient entity;
    private final DeliveryContext context;
    private long missed; // the highest commit that has mail of which the mailbox has no copy
    private long readUpTo;
    private long covered;
    private long handled; // all mail up to this commit is gone; a long transaction keeps its dead rows in the index
    private long handledAfterPass;
    private long loadedAt; // an earlier instance, here or on another node, may have handled the mail up to this commit
    private long onlyMail; // the id of the one row that the load has just found, or 0
    private boolean stale; // the store may have unhandled mail from commits up to readUpTo
    private int takeovers; // the node's count at the last copy
    private int pass;
    private volatile long inHand; // see DiscardedMail

    /** Creates an entity's inbox. */
    public Inbox(Recipient entity, DeliveryContext context) {
        this.entity = entity;
        this.context = context;
    }

    /** Forgets what it knew. Call it before the entity is read from the store. */
    public void reset() {
        missed = 0;
        readUpTo = 0;
        covered = 0;
        handled = 0;
        loadedAt = context.node().committer().horizon();
        takeovers = context.shards().takeovers();
        leaveStored();
    }

    /** Notes the mail that the store had after a {@link #reset}. */
    public void loaded(Recovery.Start start, EntityEnvelope loader) {
        stale = start.lastMail() != 0;
        missed = Mail.commitOf(start.lastMail());
        onlyMail = start.hasOneMail() ? start.lastMail() : 0;
        if (stale && missed > loader.horizon) {
            context.wakeUps().announce(entity.address().id(), missed);
        }
    }

    /** Notes that there is mail from a commit. */
    void announced(long commit) {
        missed = Math.max(missed, commit);
        onlyMail = 0;
        if (commit <= handled) { // the wake-up is very late, or a failover has used commit numbers again
            handled = 0;
        }
        stale = true;
    }

    /** Notes that the mail up to a commit is being deleted, so that copies of it are not handled. */
    public void erased(long commit) {
        onlyMail = 0;
        readUpTo(commit);
    }

    /** Leaves the mail that has been read, and not handled, in the store. */
    public void leaveStored() {
        pass++;
        onlyMail = 0;
        inHand = 0;
        stale = true;
    }

    /** Returns whether stored mail must go ahead of an envelope, in which case it is at the front of the mailbox now. */
    public boolean goesFirst(EntityEnvelope envelope) {
        long found = onlyMail;
        onlyMail = 0;
        if (envelope.horizon == EntityEnvelope.NO_HORIZON) {
            return false;
        } else if (envelope instanceof MailEnvelope copy && copy.rowId() == found) {
            stale = false; // a pass would read just this message, so the copy stands in for one
            readUpTo(copy.horizon);
            copy.joinPass(pass);
            return false;
        }
        missed = Math.max(missed, context.wakeUps().announced(entity.address().id()));
        boolean isCopy = envelope instanceof MailEnvelope;
        if (isCopy && envelope.horizon > covered) {
            stale |= envelope.horizon <= Math.max(readUpTo, loadedAt);
            // A sender that has moved to this node may have earlier mail, whose wake-up was lost.
            if (takeovers != context.shards().takeovers()) {
                takeovers = context.shards().takeovers();
                announced(context.node().committer().horizon());
            }
        }
        if (!stale && readUpTo >= Math.min(envelope.horizon, missed)) {
            return false;
        }
        entity.awaitStored();
        stale = false;
        readUpTo(envelope.horizon);
        handledAfterPass = Math.min(readUpTo, context.node().committer().settled());
        // A copy is not queued again: the read finds its row, unless that has been handled.
        readPage(Mail.lastIdOf(handled), isCopy || envelope.isAwaited(), isCopy ? null : envelope);
        return true;
    }

    /** Returns the id of the message whose turn has begun last, or 0 if that turn has failed. Any thread may call it. */
    public long inHand() {
        return inHand;
    }

    /** Begins a message's turn, and returns false if an operator has discarded the message. */
    boolean take(long id) {
        inHand = id;
        return !context.discarded().drops(entity.address().id(), id);
    }

    /** Notes that the turn of the message in hand has crashed. */
    void putBack() {
        inHand = 0;
    }

    int pass() {
        return pass;
    }

    /** Returns whether a pass has read, or is reading, the mail of one of this node's commits. */
    boolean covers(long commit) {
        return commit <= covered;
    }

    /** Returns whether a pass goes on. One that no ask waits for ends when the entity is paused. */
    boolean goesOn(int ofPass, boolean awaited) {
        if (ofPass == pass && !awaited && entity.isPaused()) {
            leaveStored();
        }
        return ofPass == pass;
    }

    private void readUpTo(long commit) {
        readUpTo = Math.max(readUpTo, commit);
        covered = Math.min(readUpTo, context.node().committer().lastCommit());
    }

    private void readPage(long after, boolean awaited, @Nullable EntityEnvelope behind) {
        Address address = entity.address();
        Page<Mail.Stored> page = Page.read(
                entity, Mail.PAGE, Mail.PAGE_ROWS, address.type(), address.id(), after, Mail.lastIdOf(readUpTo));
        var envelopes = new ArrayList<Envelope>(page.rows().size() + 2);
        try {
            for (Mail.Stored row : page.rows()) {
                var envelope = new MailEnvelope(entity, row, pass, awaited);
                if (envelope.id != null) {
                    envelope.id.prefetch(context.node());
                }
                envelopes.add(envelope);
            }
        } catch (RuntimeException | Error e) {
            page.memory().release();
            throw e;
        }
        var end = new PageEnd(page.hasMore() ? page.rows().getLast().id() : 0, awaited, page.memory());
        envelopes.add(end);
        if (behind != null) {
            envelopes.add(behind);
        }
        entity.pushFront(envelopes);
    }

    /** Gives back a page's memory, and reads the next page. */
    private final class PageEnd extends EntityEnvelope {
        private final int ofPass = pass;
        private final long lastId; // 0 at the end of the pass
        private final boolean awaited;
        private final MemoryAccount.Reservation memory;

        PageEnd(long lastId, boolean awaited, MemoryAccount.Reservation memory) {
            super(null, null, NO_HORIZON);
            this.lastId = lastId;
            this.awaited = awaited;
            this.memory = memory;
        }

        @Override
        public boolean enter(Recipient owner) {
            memory.release();
            if (lastId == 0 && ofPass == pass) {
                handled = Math.max(handled, handledAfterPass);
            }
            return lastId != 0 && goesOn(ofPass, awaited);
        }

        @Override
        public @Nullable Object arrive(Recipient owner) {
            if (ofPass == pass) {
                readPage(lastId, awaited, null);
            }
            return null;
        }

        @Override
        protected void dropped(Target<?> target, DeadLetter.Reason reason, @Nullable Throwable cause) {
            memory.release();
        }
    }
}
