package dev.troupe.examples.twins;

import static org.assertj.core.api.Assertions.assertThat;

import dev.troupe.examples.Demos;
import java.io.PrintWriter;
import java.io.StringWriter;
import org.junit.jupiter.api.Test;

class TwinsDemoTest {
    @Test
    void statesAndIndexAreRightAfterAKill() {
        var out = new StringWriter();

        int status = Demos.run(new PrintWriter(out), "twins", "--devices", "2000");

        assertThat(out.toString()).contains("kill -9", "found by their status").doesNotContain("WRONG");
        assertThat(status).isZero();
    }
}
