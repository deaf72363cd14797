package dev.troupe.checks;

import dev.troupe.checks.Block.Text;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Finds the inline Java snippets in the Javadoc of a source file. */
final class Snippets {
    private static final Pattern MARGIN = Pattern.compile("(?m)^[ \\t]*\\*(?!/)");
    private static final Pattern START =
            Pattern.compile("(?:<!--\\s*given:((?:(?!-->).)*)-->\\s*)?\\{@snippet([^:}]*):[ \\t]*\\n", Pattern.DOTALL);
    private static final Pattern OTHER_LANGUAGE = Pattern.compile("lang\\s*=\\s*[\"']?+(?!java\\b)");

    private Snippets() {}

    static List<Block> allIn(String source) {
        String text = MARGIN.matcher(source).replaceAll("");
        var blocks = new ArrayList<Block>();
        for (Matcher start = START.matcher(text); start.find(); ) {
            if (!OTHER_LANGUAGE.matcher(start.group(2)).find()) {
                var code = new Text(
                        text.substring(start.end(), closingBrace(text, start.end())), lineAt(text, start.end()));
                blocks.add(new Block(
                        code,
                        Block.given(Objects.requireNonNullElse(start.group(1), ""), lineAt(text, start.start()))));
            }
        }
        return blocks;
    }

    /** Javadoc counts every brace, even one in a string. */
    private static int closingBrace(String text, int from) {
        int at = from;
        for (int depth = 1; depth > 0; at++) {
            depth += text.charAt(at) == '{' ? 1 : text.charAt(at) == '}' ? -1 : 0;
        }
        return at - 1;
    }

    private static int lineAt(String text, int index) {
        return 1 + (int) text.chars().limit(index).filter(c -> c == '\n').count();
    }
}
