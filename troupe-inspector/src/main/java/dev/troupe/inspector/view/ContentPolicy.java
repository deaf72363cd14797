package dev.troupe.inspector.view;

import dev.troupe.DeadLetter;
import dev.troupe.core.spi.log.Redacted;
import dev.troupe.inspector.watch.MessageText;
import dev.troupe.inspector.watch.Sample;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.util.function.Supplier;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * The one way by which users' data reaches the page: what messages hold, and the text of exceptions, which often quotes
 * them. Unless it is {@code shown}, only classes and stack frames pass.
 */
record ContentPolicy(boolean shown) {
    private static final int STACK_TRACE = 100_000;
    private static final String CLASS = "(?:[a-z_]\\w*+\\.){1,20}\\p{Lu}[\\w$]*";

    // A class with which the text starts, as an exception's toString does, or else one that is named like an exception.
    private static final Pattern EXCEPTION = Pattern.compile(
            "^(?:" + CLASS + "|\\p{Lu}[\\w$]*\\$\\w+)(?=:|,|$)|(?<![\\w.])" + CLASS + "(?<=Exception|Error)\\b");

    // In Troupe's own sentences, an exception's text follows one of these.
    private static final Pattern QUOTATION =
            Pattern.compile(" (?:throws|catching|(?:failed|fails|paused|run|class|read|decoded):) ");

    Rows.Message message(Object message) {
        if (message instanceof DeadLetter.Omitted(Class<?> type)) {
            return new Rows.Message(DisplayText.type(type), shown ? "(too large to keep)" : null);
        }
        return new Rows.Message(
                DisplayText.type(message.getClass()), shown ? MessageText.print(message, DisplayText.LINE) : null);
    }

    /** A sample has a message only if contents may be shown. */
    static Rows.Message message(Sample turn) {
        return new Rows.Message(
                turn.messageType() == null ? "(a hook)" : DisplayText.type(turn.messageType()),
                turn.message() == null ? null : turn.message().get());
    }

    /** Returns an exception in one line. */
    String summary(Throwable cause) {
        String type = DisplayText.exception(cause);
        return shown
                ? DisplayText.clip(
                        guarded(cause, () -> cause.getMessage() == null ? type : type + ": " + cause.getMessage()))
                : type;
    }

    String stackTrace(Throwable cause) {
        return DisplayText.clip(
                guarded(cause, () -> shown ? whole(cause) : Redacted.stackTrace(cause))
                        .stripTrailing(),
                STACK_TRACE);
    }

    private static String whole(Throwable cause) {
        var text = new StringWriter();
        cause.printStackTrace(new PrintWriter(text));
        return text.toString();
    }

    /** Returns a failure of which the store has only the text, or else the first class of exception that it names. */
    String failure(String stored) {
        String text = DisplayText.clip(stored);
        if (shown) {
            return text;
        }
        Matcher exception = EXCEPTION.matcher(text);
        return exception.find() ? DisplayText.shorten(exception.group()) : "(hidden without showContents)";
    }

    /** Returns one of Troupe's own explanations, such as why a run is stuck. It may end by quoting an exception. */
    String explained(String stored) {
        String text = DisplayText.clip(stored);
        Matcher quotation = QUOTATION.matcher(text);
        return shown || !quotation.find()
                ? text
                : text.substring(0, quotation.end()) + failure(text.substring(quotation.end()));
    }

    /** Printing runs user code, which may throw or recurse without end. */
    private static String guarded(Object value, Supplier<String> printed) {
        try {
            return String.valueOf(printed.get());
        } catch (Throwable unprintable) {
            return "(a " + value.getClass().getName() + " that cannot be printed)";
        }
    }
}
