package dev.troupe.examples.conversations;

import java.util.List;
import tools.jackson.databind.json.JsonMapper;

/** What the model may call. Each tool takes one text, named {@code input}, and returns one. */
public record Tools(List<Tool> all) {
    /** A tool. It may block. It is interrupted by a cancellation, and runs again if a restart cuts it short. */
    public record Tool(String name, String description, Action action) {}

    /** A tool's work. */
    @FunctionalInterface
    public interface Action {
        /** Returns the result. What it throws goes to the model as a failure. */
        String run(String input) throws Exception;
    }

    private static final int MAX_RESULT = 10_000;

    String run(Entry.ToolCall call) throws Exception {
        Tool tool = all.stream()
                .filter(candidate -> candidate.name().equals(call.tool()))
                .findFirst()
                .orElseThrow(() -> new IllegalArgumentException("There is no tool named " + call.tool()));
        String input =
                JsonMapper.shared().readTree(call.arguments()).required("input").asString();
        String result = tool.action().run(input);
        if (result.length() > MAX_RESULT) {
            throw new IllegalArgumentException("The result has over " + MAX_RESULT + " characters");
        }
        return result;
    }
}
