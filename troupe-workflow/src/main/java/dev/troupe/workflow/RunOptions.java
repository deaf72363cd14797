package dev.troupe.workflow;

import dev.troupe.workflow.step.Misuse;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * What a run is started with, apart from its input. Immutable: each setter returns a copy.
 *
 * <!-- given: Workflows<String, String> orders; -->
 * {@snippet :
 * orders.start("order-17", "lamp", RunOptions.defaults().tag("customer", "ada").deadline(Duration.ofDays(3)));
 * List<RunSummary> latest = orders.find("customer", "ada", 20);
 * }
 */
public final class RunOptions {
    private static final int MAX_TAGS = 100;
    private static final RunOptions DEFAULTS = new RunOptions(List.of(), null);

    private final List<Map.Entry<String, String>> tags;
    private final @Nullable Duration deadline;

    private RunOptions(List<Map.Entry<String, String>> tags, @Nullable Duration deadline) {
        this.tags = tags;
        this.deadline = deadline;
    }

    /** Returns the options of a run with no tag and no deadline. */
    public static RunOptions defaults() {
        return DEFAULTS;
    }

    /**
     * Adds a tag, by which {@link Workflows#find(String, String, int)} finds the run. One name may have several values.
     *
     * @param name 1 to 255 characters of any Unicode text
     * @param value 1 to 255 characters of any Unicode text
     * @throws IllegalArgumentException if either is malformed, or there would be more than 100 tags
     */
    public RunOptions tag(String name, String value) {
        var tag = Map.entry(Misuse.checkName(name, "tag's name"), Misuse.checkName(value, "tag's value"));
        if (tags.contains(tag)) {
            return this;
        } else if (tags.size() == MAX_TAGS) {
            throw new IllegalArgumentException("A run may have " + MAX_TAGS + " tags");
        }
        return new RunOptions(Stream.concat(tags.stream(), Stream.of(tag)).toList(), deadline);
    }

    /** Returns the name and the value of each tag, in the order in which they were added. */
    public List<Map.Entry<String, String>> tags() {
        return tags;
    }

    /**
     * Has the run cancelled, with its children, if it has not ended this long after its start. A deadline never cuts an
     * undo short, and {@link WorkflowContext#continueAs} does not move it.
     *
     * @param limit if it is zero or negative, the run is cancelled before its first step
     */
    public RunOptions deadline(Duration limit) {
        return new RunOptions(tags, Objects.requireNonNull(limit, "The deadline is null"));
    }

    /** Returns how long the run may take, if there is a limit. */
    public Optional<Duration> deadline() {
        return Optional.ofNullable(deadline);
    }
}
