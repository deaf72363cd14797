package dev.troupe.examples.console;

import java.io.PrintWriter;
import java.util.Locale;

/** A demo's output, and the verdict of its checks. */
public final class Report {
    private final PrintWriter out;
    private boolean sound = true;

    /** Creates a report with no checks yet. */
    public Report(PrintWriter out) {
        this.out = out;
    }

    /** Prints a line. */
    @SuppressWarnings("AnnotateFormatMethod") // the annotation would be one more dependency
    public void print(String format, Object... values) {
        out.println(String.format(Locale.ROOT, format, values));
    }

    /** Prints whether two counts agree. */
    public void check(String what, long actual, long expected) {
        print("  %-6s %,d of %,d %s", actual == expected ? "ok" : "WRONG", actual, expected, what);
        sound &= actual == expected;
    }

    /** Prints something that is wrong. */
    public void fail(String problem) {
        print("  WRONG  %s", problem);
        sound = false;
    }

    /** Prints the verdict, and returns the exit code. */
    public int conclude(String ifSound) {
        print("%n%s", sound ? ifSound : "The audit failed.");
        return sound ? 0 : 1;
    }
}
