package dev.troupe.examples.conversations;

import dev.langchain4j.http.client.jdk.JdkHttpClientBuilder;
import dev.langchain4j.model.chat.StreamingChatModel;
import dev.langchain4j.model.openai.OpenAiStreamingChatModel;
import dev.troupe.ActorSystem;
import dev.troupe.Entities;
import dev.troupe.Props;
import dev.troupe.durable.Durable;
import dev.troupe.durable.DurableEntities;
import dev.troupe.examples.web.LocalServer;
import java.net.URI;
import java.net.http.HttpClient;
import java.time.Duration;
import java.util.concurrent.Executors;
import org.jspecify.annotations.Nullable;

/** Puts the application together. */
public final class Chat {
    /**
     * What it talks to.
     *
     * @param url an OpenAI-compatible endpoint, up to but without {@code /chat/completions}
     * @param calls how many model calls may begin in each {@code period}, over all conversations
     * @param wakeEvery after a restart, the longest time until an unfinished answer is taken up unprompted
     */
    public record Settings(
            URI url, String model, @Nullable String apiKey, int calls, Duration period, Duration wakeEvery) {
        @Override
        public String toString() {
            return model; // the key stays out of logs
        }
    }

    private final DurableEntities<Conversation.Message> conversations;
    private final Entities<LiveAnswer.Message> liveAnswers;

    /** Starts the actors, and takes up the answers that the last process left unfinished. */
    public Chat(ActorSystem system, Durable durable, Settings settings, Tools tools) {
        var http = HttpClient.newBuilder().executor(Executors.newVirtualThreadPerTaskExecutor());
        StreamingChatModel client = OpenAiStreamingChatModel.builder()
                .httpClientBuilder(new JdkHttpClientBuilder().httpClientBuilder(http))
                .baseUrl(settings.url().toString())
                .modelName(settings.model())
                .apiKey(settings.apiKey())
                .build();
        var limiter = system.spawn("rate-limiter", () -> new RateLimiter(settings.calls(), settings.period()));
        liveAnswers =
                system.entities("live-answer", _ -> Props.of(LiveAnswer::new).passivateAfter(Duration.ofMinutes(1)));
        conversations = durable.entities(
                Conversation.type(new Model(client, tools, limiter), tools, liveAnswers, settings.wakeEvery()));
    }

    /** Returns the conversations, by id. */
    public DurableEntities<Conversation.Message> conversations() {
        return conversations;
    }

    /** Starts the HTTP API. */
    public LocalServer serve(int port) {
        return new LocalServer(port, new ChatApi(conversations, liveAnswers)::addTo);
    }
}
