package dev.troupe.durable.entity;

import dev.troupe.AskException;
import dev.troupe.core.spi.mail.Ask;
import dev.troupe.core.spi.mail.Target;
import dev.troupe.durable.StoreException;
import dev.troupe.durable.codec.NewerReleaseException;
import dev.troupe.durable.commit.Committer;
import dev.troupe.durable.dedup.Deduplicator;
import dev.troupe.durable.dedup.IdLookup;
import dev.troupe.durable.delivery.EntityEnvelope;
import dev.troupe.durable.delivery.FailureText;
import dev.troupe.durable.delivery.Recipient;
import dev.troupe.durable.delivery.StoredEnvelope;
import dev.troupe.durable.recovery.SuspectTracker;
import dev.troupe.durable.spi.CrashGuard;
import dev.troupe.durable.turn.Effects;
import dev.troupe.durable.turn.HeldReply;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Takes an entity's envelopes as far as its handler. It loads the entity, lets earlier mail go first, and settles
 * messages that must not run: repeats, those that kill the process, and those that need a newer release. Turn owner only.
 */
final class EnvelopeOpener {
    private static final Logger log = LoggerFactory.getLogger(Entity.class);
    private static final long LONGEST_LOAD_BACKOFF_MILLIS = 60_000;
    private static final int SHORT_BACKLOG = 8; // it waits for its own commits, but not behind other backlogs

    private final Entity entity;
    private CrashGuard.Permit permit = SuspectTracker.FREE; // of the message in hand
    private long storedSinceAsk; // stored messages and timers
    private int failedLoads;
    private long nextLoadAt;

    // Why the next stored message cannot be read (C5).
    private @Nullable Throwable newerMail;

    // Why an ask was handed back. Those behind it follow while the shard is on offer.
    private @Nullable Throwable newerAsk;

    EnvelopeOpener(Entity entity) {
        this.entity = entity;
    }

    /** See {@link Recipient#open}. */
    @Nullable
    Object open(EntityEnvelope envelope) {
        if (!envelope.enter(entity)) {
            return null;
        }
        if (newerAsk != null && !offerToNewerRelease(newerAsk)) {
            newerAsk = null;
        }
        Throwable unreadable = newerMail != null ? newerMail : newerAsk;
        if (unreadable != null) {
            cannotGoOn(envelope, unreadable);
            return null;
        }
        awaitWriter(envelope);
        try {
            if (!entity.isCurrent()) {
                if (!new EntityLoader(entity).load(envelope)) {
                    return null;
                }
                failedLoads = 0;
            }
        } catch (Throwable cause) {
            cannotGoOn(envelope, cause);
            return null;
        }
        try {
            Object message = entity.inbox().goesFirst(envelope) ? null : envelope.arrive(entity);
            return message == null || entity.loaded() == null || isDuplicate(envelope, message) || isSetAside(envelope)
                    ? null
                    : message;
        } catch (StoreException cause) {
            cannotGoOn(envelope, cause);
            return null;
        }
    }

    private void awaitWriter(EntityEnvelope envelope) {
        entity.outbox().awaitRoom();
        Committer committer = entity.node.committer();
        committer.awaitRoom(Target.FOREVER);
        if (envelope.ask() != null) {
            storedSinceAsk = 0;
        } else if (envelope instanceof StoredEnvelope
                && ++storedSinceAsk > 1
                && committer.throttle().isBehind()
                && entity.isBusy()) { // a backlog must not crowd out asks
            if (storedSinceAsk > SHORT_BACKLOG) {
                committer.throttle().awaitTurn();
            }
            entity.awaitStoredQuietly();
        }
    }

    /** Returns whether the message's id has been used, in which case the envelope is settled here (D4). */
    private boolean isDuplicate(EntityEnvelope envelope, Object message) {
        IdLookup id = envelope.id();
        Ask<?> ask = envelope.ask();
        Deduplicator.Verdict verdict =
                id == null ? null : entity.deduplicator().check(id, message, ask, entity.generation());
        if (verdict == null || verdict instanceof Deduplicator.Handle) {
            return false;
        } else if (verdict instanceof Deduplicator.Conflict(var error) && envelope instanceof StoredEnvelope stored) {
            if (error instanceof NewerReleaseException) {
                waitForNewerRelease(stored, error);
            } else {
                stored.giveUp(entity, error);
            }
            return true;
        } else if (verdict instanceof Deduplicator.Conflict(var error)
                && envelope instanceof AskEnvelope request
                && offerToNewerRelease(error)) {
            newerAsk = error;
            request.markUnhandled();
            cannotGoOn(request, error);
            return true;
        }
        Effects effects = entity.newEffects();
        envelope.finish(entity, effects);
        if (verdict instanceof Deduplicator.Conflict conflict && ask != null) {
            effects.output(HeldReply.refusing(ask, conflict.error()));
        } else if (verdict instanceof Deduplicator.Repeat repeat && repeat.reply() != null) {
            effects.output(repeat.reply());
        }
        entity.keepAsks(envelope);
        entity.submit(effects);
        return true;
    }

    /** Returns whether the message keeps killing the process, in which case it is a stored dead letter now (D5). */
    private boolean isSetAside(EntityEnvelope envelope) {
        SuspectTracker suspects = entity.context.suspects();
        if (!(envelope instanceof StoredEnvelope stored) || suspects.isHealthy()) {
            return false;
        }
        permit = suspects.enterTurn(entity.address(), stored.rowName(), stored.storedBy());
        if (!permit.isSetAside()) {
            return false;
        }
        stored.setAside(entity);
        closePermit();
        return true;
    }

    /** Keeps a permit until the turn that is about to run has ended. */
    void closeAfterTurn(CrashGuard.Permit granted) {
        closePermit();
        permit = granted;
    }

    void closePermit() {
        permit.close();
        permit = SuspectTracker.FREE;
    }

    void waitForNewerRelease(EntityEnvelope envelope, Throwable cause) {
        newerMail = cause;
        cannotGoOn(envelope, cause);
    }

    /** Whatever held the entity up may have been deleted, so the next envelope tries again. */
    void tryAgain() {
        newerMail = null;
        failedLoads = 0;
    }

    boolean isBackingOff() {
        return failedLoads > 0 && entity.node.nowMillis() < nextLoadAt;
    }

    private boolean offerToNewerRelease(Throwable cause) {
        return entity.delivery().offerToNewerRelease(entity.address(), cause);
    }

    private void cannotGoOn(EntityEnvelope envelope, Throwable cause) {
        boolean moving = offerToNewerRelease(cause);
        entity.unload(AskException.Reason.STOPPED, "stopped", cause);
        entity.leaveStored();
        nextLoadAt =
                entity.node.nowMillis() + Math.min(LONGEST_LOAD_BACKOFF_MILLIS, 100L << Math.min(failedLoads++, 10));
        if (!moving && !entity.isWindingUp() && entity.node.logLimit().allows()) {
            log.error(
                    "{} is stopped, and its stored mail waits: {}",
                    entity.address().path(),
                    FailureText.of(cause),
                    cause);
        }
        envelope.refuse(entity, cause);
    }
}
