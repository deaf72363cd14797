package dev.troupe.examples.conversations;

import dev.troupe.Entities;
import dev.troupe.Pid;
import dev.troupe.Reply;
import dev.troupe.durable.DurableActor;
import dev.troupe.durable.DurableContext;
import dev.troupe.durable.EntityType;
import dev.troupe.examples.conversations.Entry.Answer;
import dev.troupe.examples.conversations.Entry.Question;
import dev.troupe.examples.conversations.Entry.Stopped;
import dev.troupe.examples.conversations.Entry.ToolCall;
import dev.troupe.examples.conversations.Entry.ToolResult;
import dev.troupe.examples.conversations.LiveAnswer.Piece;
import java.time.Duration;
import java.util.List;

/**
 * One conversation. The slow calls, to the model and to tools, are plain blocking code in pipes, so the actor stays free
 * to be read or cancelled. A call that a restart cuts short is made again.
 */
public final class Conversation implements DurableActor<Conversation.Message, Entry, Transcript> {
    /** What a conversation takes. */
    public sealed interface Message {}

    /** Asks the model. The reply comes once the question is stored, not when it is answered. */
    public record Say(String text, Reply<Verdict> reply) implements Message {}

    /** Stops the answer in progress. The reply is false if there is none. */
    public record Cancel(Reply<Boolean> reply) implements Message {}

    /** Reads the history. */
    public record Read(Reply<Transcript> reply) implements Message {}

    private record Returned(Entry entry) implements Message {}

    private record Wake() implements Message {}

    /** Whether a question was taken. */
    public enum Verdict {
        ACCEPTED,
        BUSY,
        FULL
    }

    private static final int MAX_LENGTH = 200_000;
    private static final int MAX_ROUNDS = 8;
    private static final String MODEL = "model";
    private static final String WAKE = "wake";

    private final Model model;
    private final Tools tools;
    private final Entities<LiveAnswer.Message> liveAnswers;
    private final Duration wakeEvery;

    private Conversation(Model model, Tools tools, Entities<LiveAnswer.Message> liveAnswers, Duration wakeEvery) {
        this.model = model;
        this.tools = tools;
        this.liveAnswers = liveAnswers;
        this.wakeEvery = wakeEvery;
    }

    static EntityType<Message> type(
            Model model, Tools tools, Entities<LiveAnswer.Message> liveAnswers, Duration wakeEvery) {
        return EntityType.of(
                "conversation",
                Message.class,
                Entry.class,
                Transcript.class,
                () -> new Conversation(model, tools, liveAnswers, wakeEvery));
    }

    @Override
    public Transcript initial() {
        return new Transcript(List.of());
    }

    @Override
    public Transcript apply(Transcript state, Entry entry) {
        return state.with(entry);
    }

    @Override
    public void recovered(DurableContext<Message, Entry, Transcript> ctx) {
        if (ctx.state().isAnswering()) {
            proceed(ctx);
        }
    }

    @Override
    public void receive(DurableContext<Message, Entry, Transcript> ctx, Message message) {
        switch (message) {
            case Say(var _, var reply) when ctx.state().isAnswering() -> reply.send(Verdict.BUSY);
            case Say(var text, var reply)
            when ctx.state().length() + text.length() > MAX_LENGTH -> reply.send(Verdict.FULL);
            case Say(var text, var reply) -> {
                ctx.emit(new Question(text));
                ctx.every(WAKE, wakeEvery, new Wake());
                proceed(ctx);
                reply.send(Verdict.ACCEPTED);
            }
            case Returned(Entry entry) -> {
                ctx.emit(entry);
                if (!(entry instanceof ToolResult) || ctx.state().openCalls().isEmpty()) {
                    proceed(ctx);
                }
            }
            case Cancel(var reply) -> {
                reply.send(ctx.state().isAnswering());
                if (ctx.state().isAnswering()) {
                    stop(ctx, "cancelled");
                }
            }
            case Read(var reply) -> reply.send(ctx.state());
            case Wake(
                    ) -> {} // Timers are stored and pipes are not. After a restart this loads us, and recovered() runs.
        }
    }

    private void proceed(DurableContext<Message, Entry, Transcript> ctx) {
        Transcript transcript = ctx.state();
        Pid<LiveAnswer.Message> live = liveAnswers.get(LiveAnswer.id(ctx.id(), transcript.lastQuestion()));
        if (!transcript.isAnswering()) {
            ctx.cancel(WAKE);
            live.tell(Piece.of(transcript.entries().getLast()));
        } else if (transcript.rounds() >= MAX_ROUNDS) {
            stop(ctx, "the model asked for tools " + MAX_ROUNDS + " times in a row");
        } else if (transcript.openCalls().isEmpty()) {
            ctx.pipe(
                    MODEL,
                    () -> model.answer(transcript, live::tell),
                    (Answer answer, Throwable error) ->
                            new Returned(answer != null ? answer : new Stopped("the model failed: " + error)));
        } else {
            for (ToolCall call : transcript.openCalls()) { // each has a pipe of its own, so they run in parallel
                live.tell(new Piece("tool", call.tool()));
                ctx.pipe(
                        keyOf(call),
                        () -> tools.run(call),
                        (text, error) -> new Returned(new ToolResult(call, text != null ? text : "Failed: " + error)));
            }
        }
    }

    private void stop(DurableContext<Message, Entry, Transcript> ctx, String reason) {
        ctx.cancel(MODEL); // interrupts the call, which hangs up
        for (ToolCall call : ctx.state().openCalls()) {
            ctx.cancel(keyOf(call));
            ctx.emit(new ToolResult(call, "Stopped: " + reason)); // endpoints refuse a call that has no result
        }
        ctx.emit(new Stopped(reason));
        proceed(ctx);
    }

    private static String keyOf(ToolCall call) {
        return "tool " + call.id();
    }
}
