package dev.troupe.inspector.view;

import java.util.Arrays;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Tells the application's own code in a turn's stack from the JDK's, Troupe's and that of the libraries that it calls. */
final class ApplicationFrames {
    private static final Pattern RUNTIME =
            Pattern.compile("(java|jdk|sun|dev\\.troupe\\.(core|durable|cluster|workflow))\\..*|dev\\.troupe\\.[^.]*");
    // A reversed domain, such as com.example or io.github.ada, or else the first name of the package.
    private static final Pattern OWNER =
            Pattern.compile("(?:(?:com|org|net|dev|edu|gov|[a-z]{2})\\.(?:(?:github|co|com)\\.)?)?[a-z_]\\w*\\.");

    private ApplicationFrames() {}

    /**
     * Returns the innermost frame whose package has the same owner as the handler's, or the empty string. The handler is
     * the outermost frame that is not the runtime's.
     */
    static String innermost(StackTraceElement[] stack) {
        List<StackTraceElement> outside = Arrays.stream(stack)
                .filter(frame -> !RUNTIME.matcher(frame.getClassName()).matches())
                .toList();
        return outside.stream()
                .filter(frame -> ownerOf(frame).equals(ownerOf(outside.getLast())))
                .map(frame -> frame.getMethodName() + "(" + frame.getFileName() + ":" + frame.getLineNumber() + ")")
                .findFirst()
                .orElse("");
    }

    private static String ownerOf(StackTraceElement frame) {
        Matcher owner = OWNER.matcher(frame.getClassName());
        return owner.lookingAt() ? owner.group() : "";
    }
}
