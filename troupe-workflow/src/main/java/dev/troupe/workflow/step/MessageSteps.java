package dev.troupe.workflow.step;

import static java.util.Objects.requireNonNull;

import dev.troupe.Pid;
import dev.troupe.Reply;
import dev.troupe.core.spi.mail.Target;
import dev.troupe.durable.DurablePid;
import dev.troupe.durable.spi.Settlement;
import dev.troupe.workflow.Step;
import dev.troupe.workflow.step.StepPlan.Receiver;
import java.time.Duration;
import java.util.Optional;
import java.util.function.Function;
import org.jspecify.annotations.NonNull;
import org.jspecify.annotations.Nullable;

/** Makes the steps that are messages to actors. A durable actor gets the step's key as the message id (D4). */
public final class MessageSteps {
    private static final Duration UNTIL_INTERRUPTED = Duration.ofNanos(Target.FOREVER); // by the step's timeout
    private static final Settlement.Asker ASKER =
            (entity, request) -> FailoverAsk.ask(entity, request, UNTIL_INTERRUPTED);

    private MessageSteps() {}

    /** See {@link Step#ask}. */
    public static <T, R extends @Nullable Object> Step<R> ask(
            String name, Class<@NonNull R> result, Pid<T> actor, Function<Reply<R>, T> request) {
        requireNonNull(request, "The request is null");
        if (!(requireNonNull(actor, "The actor is null") instanceof DurablePid<T> entity)) {
            return StepPlan.<R>of(name, result, _ -> actor.ask(request, UNTIL_INTERRUPTED));
        }
        return new StepPlan<R>(
                name,
                Values.<R>of(result),
                key -> FailoverAsk.ask(entity.withId(key), request, UNTIL_INTERRUPTED),
                Receiver.ASKED_ENTITY,
                key -> effectOf(Settlement.<T, R>ofAsk(entity, key, request, ASKER), entity));
    }

    /** See {@link Step#tell}. */
    @SuppressWarnings("NullAway") // it does not substitute the type argument in the lambda's result
    public static <T> Step<@Nullable Void> tell(String name, Pid<T> actor, T message) {
        requireNonNull(message, "The message is null");
        if (!(requireNonNull(actor, "The actor is null") instanceof DurablePid<T> entity)) {
            return StepPlan.<@Nullable Void>of(name, Void.class, _ -> tell(actor, message));
        }
        return new StepPlan<@Nullable Void>(
                name,
                Values.<@Nullable Void>of(Void.class),
                key -> tell(entity.withId(key), message),
                Receiver.TOLD_ENTITY,
                key -> effectOf(Settlement.ofTell(entity, key, message, ASKER), entity));
    }

    private static <T> @Nullable Void tell(Pid<T> actor, T message) {
        if (!actor.tell(message)) {
            throw new IllegalStateException(actor.path() + " did not take the message");
        }
        return null;
    }

    private static <R extends @Nullable Object> Optional<EffectCheck.Done<R>> effectOf(
            Settlement<R> settlement, Pid<?> entity) {
        return switch (settlement) {
            case Settlement.Answered<R> answered -> Optional.of(new EffectCheck.Done<R>(answered.answer()));
            case Settlement.NoEffect<R> _ -> Optional.empty();
            case Settlement.NoResult<R>(String reason) ->
                throw new IllegalStateException("The step's message had an effect at " + entity.path()
                        + ", but there is no result to give to undoIfDone: " + reason
                        + ". Take the effect back by hand, and call skipUndo.");
        };
    }
}
