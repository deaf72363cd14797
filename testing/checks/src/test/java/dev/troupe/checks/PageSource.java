package dev.troupe.checks;

import dev.troupe.checks.Block.Text;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import jdk.jshell.Snippet;
import jdk.jshell.SourceCodeAnalysis;
import jdk.jshell.VarSnippet;

/**
 * Arranges the fragments of a page as one compilation unit. Types and methods become static members of one class. Each
 * block's statements go into a local class inside those of the block before, so they see its variables and may reuse
 * their names.
 */
final class PageSource {
    private static final Pattern STATIC = Pattern.compile("(?m)\\A(?:(?!\\{|=|\\()[\\s\\S])*?^\\s*(\\w+ )?static ");
    private static final Pattern BODILESS = Pattern.compile("[^{]*;\\s*");
    private static final String IMPLIED_IMPORTS = Stream.concat(
                    Stream.of(
                            "module java.base",
                            "module java.net.http",
                            "java.sql.Connection",
                            "java.sql.SQLException",
                            "javax.sql.DataSource",
                            "org.jspecify.annotations.*",
                            "org.junit.jupiter.api.Test",
                            "org.junit.jupiter.api.extension.ExtendWith",
                            "org.junit.jupiter.api.extension.RegisterExtension",
                            "static org.junit.jupiter.api.Assertions.*",
                            "static org.assertj.core.api.Assertions.*"),
                    Project.API_PACKAGES.stream().map(api -> api + ".*"))
            .collect(Collectors.joining("; import ", "import ", ";"));

    private final SourceCodeAnalysis analysis;
    private final List<Text> imports = new ArrayList<>();
    private final List<Text> members = new ArrayList<>();
    private final List<Text> statements = new ArrayList<>();
    private final Set<String> givenVariables = new HashSet<>();
    private int depth;

    private record Piece(Text text, Snippet snippet) {}

    PageSource(SourceCodeAnalysis analysis) {
        this.analysis = analysis;
    }

    void add(Block block) {
        int line = block.code().line();
        statements.add(new Text("class Block" + depth++ + " {", line));
        for (Piece piece : split(block.given())) {
            if (piece.snippet() instanceof VarSnippet variable) {
                statements.add(piece.text());
                if (givenVariables.add(variable.name())) {
                    addMember(piece.text(), "");
                }
            } else {
                place(piece, BODILESS.matcher(piece.text().source()).matches() ? "native " : "");
            }
        }
        statements.add(new Text("void block() throws Throwable {", line));
        split(block.code()).forEach(piece -> place(piece, ""));
    }

    /** Returns the unit in parts, each with its place on the page. */
    List<Text> parts() {
        return Stream.of(
                        List.of(new Text(IMPLIED_IMPORTS, 1)),
                        imports,
                        List.of(new Text("class DocsPage {", 1)),
                        members,
                        List.of(new Text("void blocks() {", 1)),
                        statements,
                        List.of(new Text("}}".repeat(depth + 1), 1)))
                .flatMap(List::stream)
                .toList();
    }

    private void place(Piece piece, String modifier) {
        Text text = piece.text();
        switch (piece.snippet().kind()) {
            case IMPORT -> imports.add(text);
            case TYPE_DECL, METHOD -> addMember(text, modifier);
            case VAR -> (STATIC.matcher(text.source()).find() ? members : statements).add(text);
            default -> statements.add(text);
        }
    }

    private void addMember(Text text, String modifier) {
        members.add(new Text(
                modifier + (STATIC.matcher(text.source()).find() ? "" : "static ") + text.source(), text.line()));
    }

    /** Cuts text into declarations and statements, as JShell would. Nothing is evaluated. */
    private List<Piece> split(Text text) {
        var pieces = new ArrayList<Piece>();
        String rest = text.source();
        while (true) {
            SourceCodeAnalysis.CompletionInfo next = analysis.analyzeCompletion(rest);
            if (next.completeness() == SourceCodeAnalysis.Completeness.EMPTY) {
                return pieces;
            }
            int end = next.completeness().isComplete()
                    ? rest.length() - next.remaining().length()
                    : rest.length();
            String before = text.source().substring(0, text.source().length() - rest.length());
            var piece = new Text(
                    rest.substring(0, end),
                    text.line() + (int) before.chars().filter(c -> c == '\n').count());
            analysis.sourceToSnippets(piece.source()).stream()
                    .findFirst()
                    .ifPresent(snippet -> pieces.add(new Piece(piece, snippet)));
            rest = rest.substring(end);
        }
    }
}
