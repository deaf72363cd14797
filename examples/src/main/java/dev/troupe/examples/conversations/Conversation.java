package dev.troupe.examples.conversations;

import dev.troupe.Reply;
import dev.troupe.durable.DurableActor;
import dev.troupe.durable.DurableContext;
import dev.troupe.durable.EntityType;
import dev.troupe.examples.conversations.Entry.Question;
import dev.troupe.examples.conversations.Entry.Stopped;
import dev.troupe.workflow.Workflows;
import java.util.List;

/** One conversation: its history, and which question is open. A run of {@link Answering} answers each question. */
public final class Conversation implements DurableActor<Conversation.Message, Entry, Transcript> {
    /** What a conversation takes. */
    public sealed interface Message {}

    /** Asks the model. The reply comes once the question is stored, not when it is answered. */
    public record Say(String text, Reply<Verdict> reply) implements Message {}

    /** Stops the answer in progress. The reply is false if there is none. */
    public record Cancel(Reply<Boolean> reply) implements Message {}

    /** Reads the history. */
    public record Read(Reply<Transcript> reply) implements Message {}

    /** Brings all that the model and the tools said to the question at an index. */
    record Answered(int question, List<Entry> entries, Reply<Boolean> taken) implements Message {}

    /** Whether a question was taken. */
    public enum Verdict {
        ACCEPTED,
        BUSY,
        FULL
    }

    private static final int MAX_LENGTH = 200_000;

    private final Workflows<Answering.Request, Entry> answers;

    private Conversation(Workflows<Answering.Request, Entry> answers) {
        this.answers = answers;
    }

    static EntityType<Message> type(Workflows<Answering.Request, Entry> answers) {
        return EntityType.of(
                "conversation", Message.class, Entry.class, Transcript.class, () -> new Conversation(answers));
    }

    @Override
    public Transcript initial() {
        return new Transcript(List.of());
    }

    @Override
    public Transcript apply(Transcript state, Entry entry) {
        return state.with(entry);
    }

    /** A run is started or cancelled in the same commit as the entry that says so. */
    @Override
    public void receive(DurableContext<Message, Entry, Transcript> ctx, Message message) {
        switch (message) {
            case Say(var _, var reply) when ctx.state().isAnswering() -> reply.send(Verdict.BUSY);
            case Say(var text, var reply)
            when ctx.state().length() + text.length() > MAX_LENGTH -> reply.send(Verdict.FULL);
            case Say(var text, var reply) -> {
                ctx.emit(new Question(text));
                answers.start(openRun(ctx), new Answering.Request(ctx.self(), ctx.state()));
                reply.send(Verdict.ACCEPTED);
            }
            case Answered(int question, var entries, var reply) -> {
                boolean open = ctx.state().outcomeOf(question).isEmpty(); // or else it has been cancelled
                if (open) {
                    entries.forEach(ctx::emit);
                }
                reply.send(open);
            }
            case Cancel(var reply) -> {
                reply.send(ctx.state().isAnswering());
                if (ctx.state().isAnswering()) {
                    answers.get(openRun(ctx)).cancel(); // interrupts the call, which hangs up
                    ctx.emit(new Stopped("cancelled"));
                }
            }
            case Read(var reply) -> reply.send(ctx.state());
        }
    }

    private static String openRun(DurableContext<Message, Entry, Transcript> ctx) {
        return Answering.runId(ctx.id(), ctx.state().lastQuestion());
    }
}
