package dev.troupe.examples.conversations;

import dev.troupe.Actor;
import dev.troupe.Context;
import dev.troupe.Reply;
import java.util.ArrayList;
import java.util.List;

/**
 * An answer as it is being written. Tokens are too many and too short-lived to store, so this is a plain actor. Followers
 * pull from it, so a slow one holds nobody up, and a late one misses nothing.
 */
final class LiveAnswer implements Actor<LiveAnswer.Message> {
    sealed interface Message {}

    /** A server-sent event: {@code begin}, {@code token} or {@code tool}, and at last {@code done} or {@code stopped}. */
    record Piece(String event, String text) implements Message {
        static Piece of(Entry outcome) {
            return switch (outcome) {
                case Entry.Answer answer -> new Piece("done", answer.text());
                case Entry.Stopped stopped -> new Piece("stopped", stopped.reason());
                case Entry.Question _, Entry.ToolResult _ -> throw new IllegalArgumentException("Not an outcome");
            };
        }

        boolean isLast() {
            return event.equals("done") || event.equals("stopped");
        }
    }

    /** Asks for the pieces after the first {@code seen}. The reply waits until there is one. */
    record Follow(int seen, Reply<List<Piece>> reply) implements Message {}

    private final List<Piece> pieces = new ArrayList<>();
    private final List<Follow> waiting = new ArrayList<>();

    static String id(String conversation, int question) {
        return conversation + "#" + question;
    }

    @Override
    public void receive(Context<Message> ctx, Message message) {
        switch (message) {
            case Piece piece -> pieces.add(piece);
            case Follow follow -> waiting.add(follow);
        }
        for (Follow follow : waiting) {
            if (follow.seen() < pieces.size()) {
                follow.reply().send(List.copyOf(pieces.subList(follow.seen(), pieces.size())));
            }
        }
        waiting.removeIf(follow -> follow.reply().isDone());
    }
}
