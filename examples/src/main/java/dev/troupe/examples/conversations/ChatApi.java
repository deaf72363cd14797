package dev.troupe.examples.conversations;

import dev.troupe.AskException;
import dev.troupe.Entities;
import dev.troupe.Pid;
import dev.troupe.durable.DurableEntities;
import dev.troupe.durable.DurablePid;
import dev.troupe.examples.conversations.LiveAnswer.Piece;
import dev.troupe.examples.web.LocalServer;
import io.javalin.config.RoutesConfig;
import io.javalin.http.ConflictResponse;
import io.javalin.http.Context;
import io.javalin.http.NotFoundResponse;
import io.javalin.http.sse.SseClient;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;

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

    private final DurableEntities<Conversation.Message> conversations;
    private final Entities<LiveAnswer.Message> liveAnswers;

    ChatApi(DurableEntities<Conversation.Message> conversations, Entities<LiveAnswer.Message> liveAnswers) {
        this.conversations = conversations;
        this.liveAnswers = liveAnswers;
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

    private void stream(Context http) {
        Transcript transcript = transcript(http);
        int question = transcript.lastQuestion();
        http.contentType("text/event-stream; charset=utf-8").header("Cache-Control", "no-cache");
        var client = new SseClient(http);
        Optional<Entry> outcome = transcript.outcomeOf(question);
        for (int seen = 0; outcome.isEmpty() && !client.terminated(); ) {
            List<Piece> pieces = piecesAfter(LiveAnswer.id(http.pathParam("id"), question), seen);
            seen += pieces.size();
            for (Piece piece : pieces) {
                send(client, piece);
                if (piece.isLast()) {
                    return;
                }
            }
            if (pieces.isEmpty()) { // Tells to a plain actor are not stored, so the transcript has the last word.
                client.sendComment("waiting");
                outcome = transcript(http).outcomeOf(question);
            }
        }
        outcome.ifPresent(entry -> send(client, Piece.of(entry)));
    }

    private List<Piece> piecesAfter(String answer, int seen) {
        try {
            return liveAnswers.get(answer).ask(reply -> new LiveAnswer.Follow(seen, reply), QUIET);
        } catch (AskException e) {
            if (e.reason() == AskException.Reason.TIMEOUT) {
                return List.of();
            }
            throw e;
        }
    }

    private static void send(SseClient client, Piece piece) {
        client.sendEvent(piece.event(), Map.of("text", piece.text()));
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
