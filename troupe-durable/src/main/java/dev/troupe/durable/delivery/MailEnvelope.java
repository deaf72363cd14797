package dev.troupe.durable.delivery;

import static java.util.Objects.requireNonNull;

import dev.troupe.DeadLetter;
import dev.troupe.core.spi.mail.LocalActor;
import dev.troupe.core.spi.mail.Target;
import dev.troupe.durable.store.Mail;
import dev.troupe.durable.turn.Effects;
import dev.troupe.durable.turn.OutgoingMessage;
import org.jspecify.annotations.Nullable;

/** One stored message: a row that was read, or the writer's copy, whose horizon is its own commit. */
public final class MailEnvelope extends StoredEnvelope {
    private static final int COPY = -1;

    private final long rowId;
    private final boolean awaited;
    private int pass; // of the inbox, or COPY until a copy has arrived
    private @Nullable CopyAllowance allowance; // until a copy has given back its memory
    private int copyBytes;

    /** Creates a copy, in memory that has been taken from the allowance. */
    MailEnvelope(OutgoingMessage message, long commit, int ordinal, CopyAllowance allowance) {
        super(message, commit);
        rowId = Mail.id(commit, ordinal);
        awaited = true;
        pass = COPY;
        this.allowance = allowance;
        copyBytes = message.change().bytes();
    }

    MailEnvelope(Recipient entity, Mail.Stored row, int pass, boolean awaited) {
        super(entity, row.data());
        rowId = row.id();
        this.awaited = awaited;
        this.pass = pass;
    }

    @Override
    public boolean enter(Recipient entity) {
        giveBack();
        if (pass != COPY) {
            return entity.inbox().goesOn(pass, awaited);
        } else if (entity.isHandingOver() || entity.isBackingOff()) {
            entity.inbox().announced(horizon);
            return false;
        }
        return true;
    }

    long rowId() {
        return rowId;
    }

    /** Has a copy count as a row that a pass has read. */
    void joinPass(int current) {
        pass = current;
    }

    @Override
    boolean isCurrent(Recipient entity) {
        if (pass == COPY && !entity.inbox().covers(horizon)) {
            pass = entity.inbox().pass();
        }
        return pass == entity.inbox().pass();
    }

    @Override
    boolean take(Recipient entity) {
        return entity.inbox().take(rowId);
    }

    @Override
    public String rowName() {
        return "mail-" + rowId;
    }

    @Override
    public long storedBy() {
        return Mail.commitOf(rowId);
    }

    @Override
    public void finish(Recipient entity, Effects effects) {
        effects.add(Mail.done(entity.address(), rowId));
    }

    @Override
    protected void dropped(Target<?> target, DeadLetter.Reason reason, @Nullable Throwable cause) {
        giveBack();
        if (reason == DeadLetter.Reason.STOPPED && target instanceof LocalActor<?> actor) {
            requireNonNull(actor.attachment(Recipient.class))
                    .delivery()
                    .pending()
                    .mailWaits();
        }
    }

    private void giveBack() {
        if (allowance != null) {
            allowance.giveBack(copyBytes);
            allowance = null;
        }
    }
}
