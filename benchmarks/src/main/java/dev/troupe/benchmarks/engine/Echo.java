package dev.troupe.benchmarks.engine;

import dev.troupe.benchmarks.harness.Tally;

/** A request whose answer is its number plus one. */
public record Echo(long number, Answer<Echo.Echoed> answer) {
    /** The answer. */
    public record Echoed(long number) {}

    /** Starts an actor that answers. */
    public static Ref<Echo> spawn(Engine engine) {
        return engine.spawn(() -> (_, echo) -> echo.answer().send(new Echoed(echo.number() + 1)));
    }

    /** Asks such an actor, and checks its answer. */
    public static void ask(Ref<Echo> actor, long number) {
        Tally.check(actor.<Echoed>ask(answer -> new Echo(number, answer)).number(), number + 1);
    }
}
