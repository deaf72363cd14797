package dev.troupe.durable.entity;

import dev.troupe.core.spi.log.Paths;
import dev.troupe.core.spi.mail.Ask;
import dev.troupe.core.spi.mail.Target;
import dev.troupe.durable.codec.Codec;
import dev.troupe.durable.commit.Reader;
import dev.troupe.durable.store.Address;
import dev.troupe.durable.store.MessageIds;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.SequencedMap;
import org.jspecify.annotations.Nullable;

/**
 * Tells an entity whether a message id has taken effect (D4). The store is asked as the message is queued, so that many
 * look-ups share a round trip. What the entity has handled since then is kept here. Turn owner only.
 */
final class Deduplicator {
    // I1: every id that took effect is in a map here, or was stored by commit `forgottenUpTo` at the latest. So a
    // look-up
    //     can be trusted if it began after that commit.
    private static final int MOST_UNANSWERED = 10_000;

    /** A look-up that began when this node's last commit was {@code after}. */
    record Lookup(Reader.Read<MessageIds.Seen> read, long after, int generation) {
        static Lookup begin(DurableRuntime node, MessageIds.Key key) {
            int generation = node.committer().generation();
            long after = node.committer().lastCommit();
            return new Lookup(node.reader().begin(MessageIds.SEEN, (Object) key.token()), after, generation);
        }
    }

    private final Entity entity;
    private final SequencedMap<Object, DedupRecord> recent = new LinkedHashMap<>();
    private final SequencedMap<Object, DedupRecord> unanswered = new LinkedHashMap<>(); // when they left `recent`
    private long forgottenUpTo;

    Deduplicator(Entity entity) {
        this.entity = entity;
    }

    static IllegalArgumentException clash(Address at, MessageIds.Key key) {
        return new IllegalArgumentException("The message id " + quoted(key) + " was used at " + at.path()
                + " for a message with different content");
    }

    private static String quoted(MessageIds.Key key) {
        return Paths.quote(UndoIds.unmarked(key.messageId()));
    }

    /** Returns whether the id has taken effect, in which case the visit is settled. */
    boolean isRepeat(EntityEnvelope visit, MessageIds.Key given) {
        MessageIds.Key key = given;
        if (UndoIds.isMarked(given.messageId())) {
            visit.markedKey = given;
        }
        if (visit.markedKey != null) {
            key = keyOfUndo(visit, visit.markedKey);
            visit.key = key;
        }
        DedupRecord claim = claimOf(key);
        MessageIds.Seen seen = claim != null ? claim.seen() : lookUp(visit, key);
        visit.keyIsNew = seen == null;
        if (seen == null || seen.expires() <= entity.node.nowMillis()) {
            return false;
        }
        boolean same = Arrays.equals(seen.digest(), key.digest());
        Ask<?> ask = visit.ask();
        if (!same && visit instanceof StoredEnvelope stored) {
            stored.giveUp(entity, clash(entity.address, key));
            return true;
        }
        Effects effects = entity.newEffects();
        visit.finish(entity, effects);
        if (ask != null && !same) {
            effects.output(Effects.Answer.refusing(ask, clash(entity.address, key)));
        } else if (ask != null && (claim == null || !claim.join(ask))) {
            byte[] reply = claim != null ? claim.seen().reply() : seen.reply();
            Codec<Object> answers = DedupRecord.answersOf(entity, visit);
            effects.output(
                    reply != null && answers != null
                            ? DedupRecord.replay(entity.node, ask, answers, reply)
                            : Effects.Answer.refusing(ask, noReply(key)));
        }
        entity.keepAsks(visit);
        entity.submit(effects);
        return true;
    }

    /**
     * An undo's message shares its step's id unless other content has that. It is decided here and not by the sender,
     * because the step's message may still be on its way.
     */
    private MessageIds.Key keyOfUndo(EntityEnvelope visit, MessageIds.Key marked) {
        Codec<Object> codec = entity.host.definition().codecs().messages();
        var plain = MessageIds.Key.of(
                entity.address, codec.nameOf(visit.message()), UndoIds.unmarked(marked.messageId()), marked.digest());
        long now = entity.node.nowMillis();
        DedupRecord claim = claimOf(plain);
        List<byte[]> earlier = claim != null && claim.seen().expires() > now
                ? List.of(claim.seen().digest())
                : entity.node.reader().begin(MessageIds.SENT, plain.token(), now).rows(Target.FOREVER).stream()
                        .map(MessageIds.Sent::digest)
                        .toList();
        if (!earlier.isEmpty()) {
            return Arrays.equals(earlier.getFirst(), plain.digest()) ? plain : marked;
        }
        DedupRecord own = claimOf(marked);
        MessageIds.Seen seen = own != null ? own.seen() : lookUp(visit, marked);
        return seen != null && seen.expires() > now ? marked : plain; // the step's id expires before the undo's
    }

    private @Nullable DedupRecord claimOf(MessageIds.Key key) {
        return recent.getOrDefault(key.identity(), unanswered.get(key.identity()));
    }

    private IllegalStateException noReply(MessageIds.Key key) {
        return new IllegalStateException("The message " + quoted(key) + " has taken effect at " + entity.address.path()
                + ", but it has not been answered");
    }

    private MessageIds.@Nullable Seen lookUp(EntityEnvelope visit, MessageIds.Key key) {
        Lookup lookup = visit.lookup(entity.node, key);
        if (lookup.after() < forgottenUpTo || lookup.generation() != entity.generation()) {
            lookup = Lookup.begin(entity.node, key);
        } else {
            forgetUpTo(lookup.after());
        }
        List<MessageIds.Seen> rows = lookup.read().rows(Target.FOREVER);
        return rows.isEmpty() ? null : rows.getFirst();
    }

    private void forgetUpTo(long commit) {
        while (!recent.isEmpty() && recent.firstEntry().getValue().storedBy() <= commit) {
            var oldest = recent.pollFirstEntry();
            if (oldest.getValue().isOpen()) {
                unanswered.put(oldest.getKey(), oldest.getValue());
            }
            forgottenUpTo = Math.max(forgottenUpTo, Math.min(oldest.getValue().storedBy(), commit));
        }
        while (!unanswered.isEmpty()) {
            DedupRecord oldest = unanswered.firstEntry().getValue();
            if (unanswered.size() <= MOST_UNANSWERED && (oldest.isOpen() || oldest.storedBy() > commit)) {
                break;
            }
            unanswered.pollFirstEntry().getValue().orphan(false);
            forgottenUpTo = Math.max(forgottenUpTo, commit);
        }
    }

    /** Notes an id whose turn is about to be submitted. */
    void add(DedupRecord claim) {
        recent.putLast(claim.key.identity(), claim);
    }

    /** The entity's instance has ended. */
    void orphan() {
        recent.values().forEach(claim -> claim.orphan(false));
        unanswered.values().forEach(claim -> claim.orphan(false));
    }

    /** Forgets everything, as the store alone is right now. Call it when the entity's turns have ended. */
    void reset() {
        recent.values().forEach(claim -> claim.orphan(true));
        unanswered.values().forEach(claim -> claim.orphan(true));
        forgottenUpTo = entity.node.committer().lastCommit();
        recent.clear();
        unanswered.clear();
    }
}
