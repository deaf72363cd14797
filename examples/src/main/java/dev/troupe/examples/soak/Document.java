package dev.troupe.examples.soak;

import dev.troupe.Reply;
import dev.troupe.durable.DurableActor;
import dev.troupe.durable.DurableContext;
import dev.troupe.durable.DurableEntities;
import dev.troupe.durable.EntityType;
import dev.troupe.examples.web.LocalServer;
import io.javalin.config.RoutesConfig;
import io.javalin.http.ServiceUnavailableResponse;
import java.time.Duration;
import java.util.Arrays;
import java.util.Random;

/**
 * An entity with a large state. It never passivates by itself, so only the memory budget keeps a node's documents from
 * filling its heap. Its content follows from its number, so that any node can check it.
 */
final class Document implements DurableActor<Document.Message, Document.Written, Document.State> {
    static final EntityType<Message> TYPE = EntityType.of(
                    "document", Message.class, Written.class, State.class, Document::new)
            .passivateAfter(Duration.ofDays(1))
            .rememberIds(Traffic.IDS_NEEDED);

    private static final int LONGEST_ID = 255;
    private static final int PATTERN_BYTES = 1021;

    sealed interface Message {}

    @SuppressWarnings("ArrayRecordComponent") // the bytes are the point
    record Store(byte[] content) implements Message {}

    @SuppressWarnings("ArrayRecordComponent")
    record Write(byte[] content, Reply<Boolean> done) implements Message {}

    record Read(Reply<State> state) implements Message {}

    @SuppressWarnings("ArrayRecordComponent")
    record Written(byte[] content) {}

    @SuppressWarnings("ArrayRecordComponent")
    record State(int writes, byte[] content) {}

    /** The body of a request. It names the content, which would cost more to send than the test is about. */
    record Spec(int number, int bytes) {}

    /** What a node found in a document. */
    record Found(int writes, boolean intact) {}

    @Override
    public State initial() {
        return new State(0, new byte[0]);
    }

    @Override
    public State apply(State state, Written event) {
        return new State(state.writes() + 1, event.content());
    }

    @Override
    public void receive(DurableContext<Message, Written, State> ctx, Message message) {
        switch (message) {
            case Store(byte[] content) -> ctx.emit(new Written(content));
            case Write(byte[] content, Reply<Boolean> done) -> {
                ctx.emit(new Written(content));
                done.send(true);
            }
            case Read(Reply<State> state) -> state.send(ctx.state());
        }
    }

    /**
     * Half of the documents arrive as stored mail, and half as asks. The writer's thread reads each back, since only its own
     * asks are sure to follow its tell (G2). From then on, every node must find the document.
     */
    static void addRoutes(RoutesConfig routes, DurableEntities<Message> documents) {
        routes.post("/documents/write", http -> {
            Spec spec = LocalServer.body(http, Spec.class);
            var document = documents.get(idOf(spec)).withId(idOf(spec));
            boolean taken = spec.number() % 2 == 0
                    ? document.tell(new Store(contentOf(spec)))
                    : document.<Boolean>ask(done -> new Write(contentOf(spec), done));
            if (!taken) {
                throw new ServiceUnavailableResponse("The document is not stored");
            }
            http.json(read(documents, spec));
        });
        routes.post("/documents/check", http -> http.json(read(documents, LocalServer.body(http, Spec.class))));
    }

    private static Found read(DurableEntities<Message> documents, Spec spec) {
        State state = documents.get(idOf(spec)).ask(Read::new);
        return new Found(state.writes(), Arrays.equals(state.content(), contentOf(spec)));
    }

    private static String idOf(Spec spec) {
        String number = Integer.toString(spec.number());
        return number + "é".repeat(LONGEST_ID - number.length());
    }

    /** It repeats a short pattern, so that the database compresses it and a long run fits a disk. */
    private static byte[] contentOf(Spec spec) {
        byte[] pattern = new byte[PATTERN_BYTES];
        new Random(spec.number()).nextBytes(pattern);
        byte[] content = new byte[spec.bytes()];
        for (int at = 0; at < content.length; at += PATTERN_BYTES) {
            System.arraycopy(pattern, 0, content, at, Math.min(PATTERN_BYTES, content.length - at));
        }
        return content;
    }
}
