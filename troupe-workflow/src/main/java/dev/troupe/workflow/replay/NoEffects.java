package dev.troupe.workflow.replay;

import dev.troupe.core.spi.mail.Ask;
import dev.troupe.core.spi.mail.Outputs;
import dev.troupe.core.spi.mail.Target;
import dev.troupe.workflow.step.Misuse;
import org.jspecify.annotations.Nullable;

/** Refuses what a workflow's method sends outside its steps, since each replay would send it again (W3). */
record NoEffects(Replay replay) implements Outputs, Misuse.Listener {
    @Override
    public void misused(RuntimeException misuse) {
        if (replay.isMethodThread()) {
            replay.countFutile(misuse);
        }
    }

    private static IllegalStateException refusal(String what) {
        return Misuse.state(
                "A workflow's method is replayed, so it cannot " + what + " outside a step (W3). Do it in a step.");
    }

    @Override
    public <T> boolean holdTell(Target<T> target, T message, long maxWaitNanos) {
        throw refusal("tell " + target.path());
    }

    @Override
    public <R extends @Nullable Object> void holdAnswer(Ask<R> ask, R value) {
        throw refusal("reply");
    }

    @Override
    public void holdRefusal(Ask<?> ask, Throwable cause) {
        throw refusal("reply");
    }

    @Override
    public void beforeAsk(Target<?> target) {
        throw refusal("ask " + target.path());
    }
}
