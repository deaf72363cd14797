package dev.troupe.examples.bank;

import static org.assertj.core.api.Assertions.assertThat;

import dev.troupe.examples.Demos;
import java.io.PrintWriter;
import java.io.StringWriter;
import org.junit.jupiter.api.Test;

class BankDemoTest {
    @Test
    void theBooksAddUpAfterAKill() {
        var out = new StringWriter();

        int status = Demos.run(new PrintWriter(out), "bank", "--transfers", "3000");

        assertThat(out.toString())
                .contains("kill -9", "one debit and one credit")
                .doesNotContain("WRONG");
        assertThat(status).isZero();
    }
}
