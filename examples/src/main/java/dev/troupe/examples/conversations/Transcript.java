package dev.troupe.examples.conversations;

import dev.troupe.examples.conversations.Entry.Answer;
import dev.troupe.examples.conversations.Entry.Question;
import dev.troupe.examples.conversations.Entry.Stopped;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/** A conversation's state. */
public record Transcript(List<Entry> entries) {
    Transcript with(Entry entry) {
        return new Transcript(Stream.concat(entries.stream(), Stream.of(entry)).toList());
    }

    /** Returns whether the last question has neither been answered nor stopped. */
    public boolean isAnswering() {
        return !entries.isEmpty() && !isOutcome(entries.getLast());
    }

    /** Returns the index of the last question, or -1. */
    int lastQuestion() {
        int index = entries.size() - 1;
        while (index >= 0 && !(entries.get(index) instanceof Question)) {
            index--;
        }
        return index;
    }

    /** Returns how the question at an index ended, if it has. */
    Optional<Entry> outcomeOf(int question) {
        return entries.stream().skip(question).filter(Transcript::isOutcome).findFirst();
    }

    /** Returns about how many characters it has. */
    int length() {
        return entries.toString().length();
    }

    private static boolean isOutcome(Entry entry) {
        return entry instanceof Stopped
                || (entry instanceof Answer answer && answer.calls().isEmpty());
    }
}
