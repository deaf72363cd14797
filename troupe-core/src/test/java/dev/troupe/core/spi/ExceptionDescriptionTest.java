package dev.troupe.core.spi;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.FileNotFoundException;
import java.io.IOException;
import java.util.Arrays;
import java.util.List;
import org.junit.jupiter.api.Test;

class ExceptionDescriptionTest {
    private static final class SoldOut extends IllegalStateException {}

    private static final class Unprintable extends RuntimeException {
        @Override
        public String getMessage() {
            throw new AssertionError();
        }
    }

    @Test
    void w5_aDescriptionSurvivesAnyNumberOfHops() {
        var circular = new IOException("a");
        circular.initCause(new IllegalStateException("b", circular));
        for (Throwable thrown : List.of(
                new SoldOut(),
                new Unprintable(),
                circular,
                new NullPointerException(),
                new RuntimeException(new FileNotFoundException("\0 \ud800")),
                new IllegalArgumentException("x" + "😀".repeat(50_000)))) {
            var first = ExceptionDescription.of(thrown);

            Throwable standIn = ExceptionDescription.fromBytes(first.toBytes()).toThrowable();

            assertThat(ExceptionDescription.of(standIn)).isEqualTo(first);
            assertThat(first.toBytes().length).isLessThan(8_000);
        }
    }

    @Test
    void itNamesTheCausesAndTheirSuperclasses() {
        var described = ExceptionDescription.of(new Exception("no order", new SoldOut()));

        assertThat(described.classNames()).contains(SoldOut.class.getName(), IllegalStateException.class.getName());
        assertThat(described.text()).isEqualTo("java.lang.Exception: no order, caused by " + SoldOut.class.getName());
    }

    @Test
    void damagedBytesAreRefused() {
        byte[] whole = ExceptionDescription.of(new SoldOut()).toBytes();
        for (int length = 0; length < whole.length; length++) {
            byte[] cut = Arrays.copyOf(whole, length);
            assertThatThrownBy(() -> ExceptionDescription.fromBytes(cut)).isInstanceOf(IllegalArgumentException.class);
        }
    }
}
