package dev.troupe.examples.conversations;

/** A server-sent event: {@code begin}, {@code token} or {@code tool}, and at last {@code done} or {@code stopped}. */
record Piece(String event, String text) {
    static Piece of(Entry outcome) {
        return switch (outcome) {
            case Entry.Answer answer -> new Piece("done", answer.text());
            case Entry.Stopped stopped -> new Piece("stopped", stopped.reason());
            case Entry.Question _, Entry.ToolResult _ -> throw new IllegalArgumentException("Not an outcome");
        };
    }
}
