package dev.troupe.examples.conversations;

import dev.langchain4j.http.client.jdk.JdkHttpClientBuilder;
import dev.langchain4j.model.chat.StreamingChatModel;
import dev.langchain4j.model.openai.OpenAiStreamingChatModel;
import dev.troupe.durable.Durable;
import dev.troupe.durable.DurableEntities;
import dev.troupe.examples.web.LocalServer;
import dev.troupe.workflow.Limit;
import dev.troupe.workflow.Limiter;
import dev.troupe.workflow.WorkflowSettings;
import dev.troupe.workflow.Workflows;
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
     * @param calls how many model calls may begin in each {@code period}, over all conversations and nodes
     */
    public record Settings(URI url, String model, @Nullable String apiKey, int calls, Duration period) {
        @Override
        public String toString() {
            return model; // the key stays out of logs
        }
    }

    private final DurableEntities<Conversation.Message> conversations;
    private final Workflows<Answering.Request, Entry> answers;

    /** Opens the application. In a cluster, each node does. Answers that were under way go on by themselves. */
    public Chat(Durable durable, Settings settings, Tools tools) {
        var http = HttpClient.newBuilder().executor(Executors.newVirtualThreadPerTaskExecutor());
        StreamingChatModel client = OpenAiStreamingChatModel.builder()
                .httpClientBuilder(new JdkHttpClientBuilder().httpClientBuilder(http))
                .baseUrl(settings.url().toString())
                .modelName(settings.model())
                .apiKey(settings.apiKey())
                .build();
        Limiter modelCalls = Limiter.register(durable, Limit.named("model").rate(settings.calls(), settings.period()));
        answers = Workflows.register(
                durable,
                "answer",
                Answering.Request.class,
                Entry.class,
                new Answering(new Model(client, tools), tools, modelCalls),
                WorkflowSettings.defaults().maxConcurrentSteps(20_000).retention(Duration.ofHours(1)));
        conversations = durable.entities(Conversation.type(answers));
    }

    /** Returns the conversations, by id. */
    public DurableEntities<Conversation.Message> conversations() {
        return conversations;
    }

    /** Starts the HTTP API. */
    public LocalServer serve(int port) {
        return new LocalServer(port, new ChatApi(conversations, answers)::addTo);
    }
}
