package dev.troupe.examples.conversations;

import dev.troupe.Pid;
import dev.troupe.durable.DurableEntities;
import dev.troupe.durable.DurablePid;
import dev.troupe.durable.Follower;
import dev.troupe.examples.web.LocalServer;
import dev.troupe.workflow.Run;
import dev.troupe.workflow.RunUpdate;
import dev.troupe.workflow.Workflows;
import io.javalin.config.RoutesConfig;
import io.javalin.http.ConflictResponse;
import io.javalin.http.Context;
import io.javalin.http.NotFoundResponse;
import io.javalin.http.sse.SseClient;
import java.time.Duration;
import java.util.Map;
import java.util.NoSuchElementException;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** The HTTP API. */
final class ChatApi {
    private static final Duration QUIET = Duration.ofSeconds(5);

    record Said(String text) {
        Said {
            if (text == null || text.isBlank()) {
                throw new IllegalArgumentException("The text must not be empty");
            }
        }
    }

    private record Place(int question, long offset) {
        static Place parse(String eventId) {
            if (!eventId.matches("\\d{1,9}\\.\\d{1,18}")) {
                throw new IllegalArgumentException("Last-Event-ID must be the id of an event, such as 0.17");
            }
            String[] parts = eventId.split("\\.", 2);
            return new Place(Integer.parseInt(parts[0]), Long.parseLong(parts[1]));
        }
    }

    private final DurableEntities<Conversation.Message> conversations;
    private final Workflows<Answering.Request, Entry> answers;

    ChatApi(DurableEntities<Conversation.Message> conversations, Workflows<Answering.Request, Entry> answers) {
        this.conversations = conversations;
        this.answers = answers;
    }

    void addTo(RoutesConfig routes) {
        routes.post("/conversations/{id}/messages", this::say);
        routes.get("/conversations/{id}/answer", this::stream);
        routes.post(
                "/conversations/{id}/cancel",
                http -> http.json(Map.of("cancelled", conversation(http).ask(Conversation.Cancel::new))));
        routes.get("/conversations/{id}", http -> http.json(transcript(http)));
    }

    private void say(Context http) {
        String text = LocalServer.body(http, Said.class).text();
        String key = http.header("Idempotency-Key");
        Pid<Conversation.Message> target =
                key == null ? conversation(http) : conversation(http).withId(key);
        Conversation.Verdict verdict = target.ask(reply -> new Conversation.Say(text, reply));
        switch (verdict) {
            case ACCEPTED -> http.status(202).json(Map.of("accepted", true));
            case BUSY -> throw new ConflictResponse("The last question is still being answered. Wait, or cancel it.");
            case FULL -> throw new ConflictResponse("The conversation would be too long. Start another.");
        }
    }

    /** An event's id is its question and its offset, so a client that reconnects to any node goes on where it was. */
    private void stream(Context http) {
        Transcript transcript = transcript(http);
        Place after =
                Place.parse(Objects.requireNonNullElse(http.header("Last-Event-ID"), transcript.lastQuestion() + ".0"));
        if (after.question() > transcript.lastQuestion()) {
            throw new NotFoundResponse("There is no such question");
        }
        http.contentType("text/event-stream; charset=utf-8").header("Cache-Control", "no-cache");
        var client = new SseClient(http);
        try {
            Run<Entry> run = answers.get(Answering.runId(http.pathParam("id"), after.question()));
            relay(run.follow(Piece.class, after.offset()), after.question(), client);
        } catch (NoSuchElementException _) {
            // The run is past its retention, and the transcript has the answer.
        }
        transcript(http).outcomeOf(after.question()).ifPresent(entry -> send(client, Piece.of(entry), null));
    }

    /** A retry's withdrawal is left out, since the {@code begin} that follows it says the same. */
    private static void relay(Follower<RunUpdate<Piece>> pieces, int question, SseClient client) {
        while (!client.terminated()) {
            if (!pieces.await(QUIET)) {
                client.sendComment("waiting");
            } else if (!pieces.hasNext()) {
                return;
            } else if (pieces.next() instanceof RunUpdate.Value<Piece> piece) {
                send(client, piece.value(), question + "." + piece.offset());
            }
        }
    }

    private static void send(SseClient client, Piece piece, @Nullable String id) {
        client.sendEvent(piece.event(), Map.of("text", piece.text()), id);
    }

    private Transcript transcript(Context http) {
        Transcript transcript = conversation(http).ask(Conversation.Read::new);
        if (transcript.entries().isEmpty()) {
            throw new NotFoundResponse("There is no such conversation");
        }
        return transcript;
    }

    private DurablePid<Conversation.Message> conversation(Context http) {
        return conversations.get(http.pathParam("id"));
    }
}
