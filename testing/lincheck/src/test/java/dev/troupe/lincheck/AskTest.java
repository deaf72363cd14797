package dev.troupe.lincheck;

import dev.troupe.AskException;
import dev.troupe.core.spi.mail.Ask;
import org.jetbrains.lincheck.datastructures.Operation;
import org.jetbrains.lincheck.datastructures.Validate;
import org.junit.jupiter.api.Test;

/** G4: an ask ends once, and says that it did not run only if no handler was or will be let in. */
public class AskTest {
    private final CountedAsk ask = new CountedAsk();

    @Operation
    public boolean letHandlerIn() {
        return ask.markSeen();
    }

    @Operation
    public boolean answer(int value) {
        return ask.answer(value);
    }

    @Operation
    public boolean timeOut() {
        return ask.abort(AskException.Reason.TIMEOUT, "late", null);
    }

    @Operation
    public String outcome() {
        if (!ask.isDone()) {
            return "open";
        }
        Ask.Failed failed = ask.failure();
        return failed == null ? ask.result().toString() : failed.mayHaveRun() ? "may have run" : "did not run";
    }

    @Validate
    public void theEndIsToldOnce() {
        if (ask.ends.get() != (ask.isDone() ? 1 : 0)) {
            throw new IllegalStateException("It ended " + ask.ends + " times");
        }
    }

    /** What an ask is, with one thread. */
    public static class Model {
        private boolean seen;
        private String outcome = "open";

        public boolean letHandlerIn() {
            seen = true;
            return !outcome.equals("did not run");
        }

        public boolean answer(int value) {
            return end(Integer.toString(value));
        }

        public boolean timeOut() {
            return end(seen ? "may have run" : "did not run");
        }

        public String outcome() {
            return outcome;
        }

        private boolean end(String how) {
            boolean first = outcome.equals("open");
            outcome = first ? how : outcome;
            return first;
        }
    }

    @Test
    void modelChecking() {
        Searches.modelChecking(15, 100)
                .actorsBefore(0)
                .sequentialSpecification(Model.class)
                .check(AskTest.class);
    }

    @Test
    void stress() {
        Searches.stress(10, 300)
                .actorsBefore(0)
                .sequentialSpecification(Model.class)
                .check(AskTest.class);
    }
}
