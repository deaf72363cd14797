package dev.troupe.checks;

import java.util.ArrayList;
import java.util.List;
import java.util.regex.Pattern;
import org.commonmark.node.AbstractVisitor;
import org.commonmark.node.FencedCodeBlock;
import org.commonmark.node.HtmlBlock;
import org.commonmark.node.Node;
import org.commonmark.parser.IncludeSourceSpans;
import org.commonmark.parser.Parser;

/** A Java block of a Markdown page or a Javadoc snippet, and what the comment before it declares as given. */
record Block(Text code, Text given) {
    private static final Pattern GIVEN = Pattern.compile("\\s*<!--\\s*given:(.*)-->\\s*", Pattern.DOTALL);
    private static final Pattern MAIN = Pattern.compile("\\bvoid\\s+main\\s*\\(");

    /** Source text, and the line of the page on which it starts. */
    record Text(String source, int line) {}

    static List<Block> allIn(String markdown) {
        var blocks = new ArrayList<Block>();
        Parser.builder()
                .includeSourceSpans(IncludeSourceSpans.BLOCKS)
                .build()
                .parse(markdown)
                .accept(new AbstractVisitor() {
                    @Override
                    public void visit(FencedCodeBlock block) {
                        if ("java".equals(block.getInfo())) {
                            blocks.add(new Block(new Text(block.getLiteral(), lineOf(block) + 1), givenBefore(block)));
                        }
                    }
                });
        return blocks;
    }

    /** Returns the declarations of a "given" comment, whose last semicolon may be left out. */
    static Text given(String declarations, int line) {
        return new Text(declarations.replaceFirst("(?<=[^;}\\s])\\s*\\z", ";"), line);
    }

    boolean isProgram() {
        return MAIN.matcher(code.source()).find();
    }

    private static Text givenBefore(Node block) {
        if (block.getPrevious() instanceof HtmlBlock comment) {
            var given = GIVEN.matcher(comment.getLiteral());
            if (given.matches()) {
                return given(given.group(1), lineOf(comment));
            }
        }
        return new Text("", lineOf(block));
    }

    private static int lineOf(Node node) {
        return node.getSourceSpans().getFirst().getLineIndex() + 1;
    }
}
