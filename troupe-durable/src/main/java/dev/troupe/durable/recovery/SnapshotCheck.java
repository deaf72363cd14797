package dev.troupe.durable.recovery;

import dev.troupe.durable.Recorded;
import dev.troupe.durable.codec.Codec;
import dev.troupe.durable.codec.References;
import dev.troupe.durable.spi.EntityBehavior;
import dev.troupe.durable.sql.Reads;
import dev.troupe.durable.store.Recovery;
import dev.troupe.durable.type.EntityDefinition;
import java.util.Arrays;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Compares one entity's snapshot with a replay of its events, for {@link Verifier}. It runs the type's {@code apply}. */
final class SnapshotCheck {
    private final EntityDefinition type;
    private final EntityBehavior<Object, Object, Object> behavior;
    private final long snapshotSeq;
    private final Object snapshot;
    private Object state;
    private @Nullable String problem;

    private SnapshotCheck(EntityDefinition type, long snapshotSeq, Object snapshot) {
        this.type = type;
        this.snapshotSeq = snapshotSeq;
        this.snapshot = snapshot;
        behavior = type.newBehavior();
        state = behavior.initial();
    }

    /** Returns null unless the entity has a snapshot from which this release would recover. */
    static @Nullable SnapshotCheck begin(
            EntityDefinition type, Recovery.Start start, Reads reads, References references) {
        Object snapshot;
        try {
            snapshot = start.snapshotBytes() == 0
                    ? null
                    : type.codecs().state().decode(start.encodedState(reads), references);
        } catch (IllegalArgumentException _) {
            return null; // recovery would use the events too
        }
        return snapshot == null ? null : new SnapshotCheck(type, start.head().snapshotSeq(), snapshot);
    }

    /** Takes the entity's next event. */
    void replay(Recorded<Object> recorded) {
        if (problem != null || recorded.seq() > snapshotSeq) {
            return;
        }
        try {
            state = behavior.apply(state, recorded.event());
            Codec<Object> codec = type.codecs().state();
            if (recorded.seq() == snapshotSeq && !Arrays.equals(codec.digest(state), codec.digest(snapshot))) {
                problem = "its snapshot differs from a replay of its first " + snapshotSeq
                        + " events. If apply or initial has changed, raise snapshotVersion; otherwise apply depends on more than its arguments";
            }
        } catch (RuntimeException e) {
            problem = "apply failed on event " + recorded.seq() + ": " + e;
        }
    }

    /** Returns what was wrong, once all events have been replayed. */
    Optional<String> problem() {
        return Optional.ofNullable(problem);
    }
}
