package dev.troupe.examples.conversations;

import com.fasterxml.jackson.annotation.JsonTypeInfo;
import java.util.List;

/** A line of a conversation. These are its stored events; the annotation is only for the HTTP API. */
@JsonTypeInfo(use = JsonTypeInfo.Id.SIMPLE_NAME, property = "type")
public sealed interface Entry {
    /** What the user said. */
    record Question(String text) implements Entry {}

    /** What the model said. With no calls, it ends the exchange. */
    record Answer(String text, List<ToolCall> calls) implements Entry {}

    /** What a tool returned. */
    record ToolResult(ToolCall call, String text) implements Entry {}

    /** The exchange ended without an answer. */
    record Stopped(String reason) implements Entry {}

    /** The model's request to run a tool. The arguments are a JSON object. */
    record ToolCall(String id, String tool, String arguments) {}
}
