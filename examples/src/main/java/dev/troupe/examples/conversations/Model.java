package dev.troupe.examples.conversations;

import dev.langchain4j.agent.tool.ToolExecutionRequest;
import dev.langchain4j.agent.tool.ToolSpecification;
import dev.langchain4j.data.message.AiMessage;
import dev.langchain4j.data.message.ChatMessage;
import dev.langchain4j.data.message.ToolExecutionResultMessage;
import dev.langchain4j.data.message.UserMessage;
import dev.langchain4j.exception.NonRetriableException;
import dev.langchain4j.model.chat.StreamingChatModel;
import dev.langchain4j.model.chat.request.ChatRequest;
import dev.langchain4j.model.chat.request.json.JsonObjectSchema;
import dev.langchain4j.model.chat.response.ChatResponse;
import dev.langchain4j.model.chat.response.CompleteResponse;
import dev.langchain4j.model.chat.response.PartialResponse;
import dev.troupe.examples.conversations.Entry.Answer;
import dev.troupe.examples.conversations.Entry.ToolCall;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.ExecutionException;
import java.util.function.Consumer;
import java.util.stream.Stream;

/** The language model as one blocking call, over LangChain4j. */
final class Model {
    private static final Duration LONGEST_SILENCE = Duration.ofMinutes(5);
    private static final int MAX_ANSWER = 100_000;

    private final StreamingChatModel client;
    private final List<ToolSpecification> tools;

    Model(StreamingChatModel client, Tools tools) {
        this.client = client;
        this.tools = tools.all().stream().map(Model::describe).toList();
    }

    /** Blocks until the model has finished, and reports each token on the way. An interrupt hangs up. */
    Answer answer(Transcript transcript, Consumer<Piece> progress) throws IOException, InterruptedException {
        ChatRequest request = ChatRequest.builder()
                .messages(
                        transcript.entries().stream().flatMap(Model::toMessage).toList())
                .toolSpecifications(tools)
                .build();
        progress.accept(new Piece("begin", ""));
        try (var events = new BlockingSubscriber<>(client.chat(request))) {
            for (int length = 0; length <= MAX_ANSWER; ) {
                switch (events.take(LONGEST_SILENCE)) {
                    case PartialResponse token -> {
                        length += token.text().length();
                        progress.accept(new Piece("token", token.text()));
                    }
                    case CompleteResponse complete -> {
                        return toAnswer(complete.chatResponse());
                    }
                    default -> {}
                }
            }
            throw tooLong();
        } catch (ExecutionException e) {
            throw new IOException(String.valueOf(e.getCause()), e.getCause());
        }
    }

    /** Returns whether a call that failed so is worth making again. */
    static boolean mayPass(Exception failure) {
        return failure instanceof IOException && !(failure.getCause() instanceof NonRetriableException);
    }

    private static Answer toAnswer(ChatResponse response) throws IOException {
        if (response.finishReason() == null) {
            throw new IOException("The answer broke off");
        }
        List<ToolCall> calls = response.aiMessage().toolExecutionRequests().stream()
                .map(call -> new ToolCall(call.id(), call.name(), call.arguments()))
                .toList();
        var ids = calls.stream().map(ToolCall::id).filter(id -> id != null && id.length() <= 200);
        if (ids.distinct().count() < calls.size()) {
            throw new IOException("Each tool call needs a short id of its own");
        }
        var answer = new Answer(Objects.requireNonNullElse(response.aiMessage().text(), ""), calls);
        if (answer.toString().length() > MAX_ANSWER) {
            throw tooLong();
        }
        return answer;
    }

    private static IllegalStateException tooLong() {
        return new IllegalStateException("The answer has over " + MAX_ANSWER + " characters");
    }

    private static Stream<ChatMessage> toMessage(Entry entry) {
        return switch (entry) {
            case Entry.Question(var text) -> Stream.of(UserMessage.from(text));
            case Answer(var text, var calls) ->
                Stream.of(AiMessage.builder()
                        .text(text)
                        .toolExecutionRequests(
                                calls.stream().map(Model::toRequest).toList())
                        .build());
            case Entry.ToolResult(var call, var text) ->
                Stream.of(ToolExecutionResultMessage.from(toRequest(call), text));
            case Entry.Stopped _ -> Stream.of();
        };
    }

    private static ToolExecutionRequest toRequest(ToolCall call) {
        return ToolExecutionRequest.builder()
                .id(call.id())
                .name(call.tool())
                .arguments(call.arguments())
                .build();
    }

    private static ToolSpecification describe(Tools.Tool tool) {
        return ToolSpecification.builder()
                .name(tool.name())
                .description(tool.description())
                .parameters(JsonObjectSchema.builder()
                        .addStringProperty("input")
                        .required("input")
                        .build())
                .build();
    }
}
