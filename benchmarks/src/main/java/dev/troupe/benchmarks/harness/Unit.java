package dev.troupe.benchmarks.harness;

import java.math.BigDecimal;
import java.math.MathContext;

/** What a row's figures count. */
public enum Unit {
    PER_SECOND("/s"),
    BYTES(" B"),
    MILLISECONDS(" ms"),
    MICROSECONDS(" µs"),
    NANOSECONDS(" ns"),
    ROUND_TRIPS(" round trips"),
    PERCENT("%");

    private final String suffix;

    Unit(String suffix) {
        this.suffix = suffix;
    }

    /** Returns how many times better one figure is than another: more of a rate, and less of anything else. */
    double advantage(double figure, double other) {
        return this == PER_SECOND ? figure / other : other / figure;
    }

    String format(double figure) {
        if (this == PER_SECOND && figure >= 1e6) {
            return threeDigits(figure / 1e6) + "M" + suffix;
        }
        if (this == PER_SECOND && figure >= 1e3) {
            return threeDigits(figure / 1e3) + "k" + suffix;
        }
        return threeDigits(figure) + suffix;
    }

    static String threeDigits(double value) {
        if (!Double.isFinite(value)) {
            return String.valueOf(value);
        }
        return new BigDecimal(value, new MathContext(3)).stripTrailingZeros().toPlainString();
    }
}
