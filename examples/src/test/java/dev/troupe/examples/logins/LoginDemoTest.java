package dev.troupe.examples.logins;

import static org.assertj.core.api.Assertions.assertThat;

import dev.troupe.examples.Demos;
import java.io.PrintWriter;
import java.io.StringWriter;
import org.junit.jupiter.api.Test;

class LoginDemoTest {
    private final StringWriter out = new StringWriter();

    /** G3, G4, G7, G8. */
    @Test
    void accountsForEveryRequestThroughCrashes() {
        int exit = Demos.run(new PrintWriter(out, true), "logins", "--users=10000", "--requests=30000");

        assertThat(out.toString())
                .contains(
                        "30,000 of 30,000 logins counted by the user actors",
                        "Restarts      3",
                        "Dead letters  3",
                        "p99",
                        "Every request is accounted for.");
        assertThat(exit).isZero();
    }

    @Test
    void refusesZeroUsers() {
        assertThat(Demos.run(new PrintWriter(out, true), "logins", "--users=0")).isEqualTo(2);
    }
}
