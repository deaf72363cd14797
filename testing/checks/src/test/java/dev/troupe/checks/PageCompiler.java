package dev.troupe.checks;

import com.sun.source.util.JavacTask;
import dev.troupe.checks.Block.Text;
import java.io.IOException;
import java.net.URI;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import javax.tools.Diagnostic;
import javax.tools.DiagnosticCollector;
import javax.tools.JavaCompiler;
import javax.tools.JavaFileManager;
import javax.tools.JavaFileObject;
import javax.tools.SimpleJavaFileObject;
import javax.tools.ToolProvider;
import jdk.jshell.JShell;

/** Compiles the Java blocks of Markdown pages against the published modules. */
final class PageCompiler implements AutoCloseable {
    private final JavaCompiler javac = ToolProvider.getSystemJavaCompiler();
    private final JavaFileManager files = javac.getStandardFileManager(null, Locale.ROOT, null);
    private final JShell shell = JShell.builder().executionEngine("local").build();

    /** Returns the errors, each as {@code page:line: message}. */
    List<String> errorsIn(String page, String markdown) throws IOException {
        return errorsIn(page, Block.allIn(markdown));
    }

    /** Does the same for blocks that share a scope. */
    List<String> errorsIn(String page, List<Block> blocks) throws IOException {
        var errors = new ArrayList<String>();
        var fragments = new PageSource(shell.sourceCodeAnalysis());
        for (Block block : blocks) {
            if (block.isProgram()) {
                errors.addAll(compile(page, List.of(block.code())));
            } else {
                fragments.add(block);
            }
        }
        errors.addAll(compile(page, fragments.parts()));
        return errors;
    }

    @Override
    public void close() throws IOException {
        shell.close();
        files.close();
    }

    private List<String> compile(String page, List<Text> parts) throws IOException {
        var source = new StringBuilder();
        var pageLines = new ArrayList<Integer>();
        for (Text part : parts) {
            int line = part.line();
            for (String content : part.source().lines().toList()) {
                source.append(content).append('\n');
                pageLines.add(line++);
            }
        }
        var diagnostics = new DiagnosticCollector<JavaFileObject>();
        List<String> options = List.of("-proc:none", "-classpath", Project.CLASS_PATH);
        ((JavacTask) javac.getTask(null, files, diagnostics, options, null, List.of(unit(source)))).analyze();
        return diagnostics.getDiagnostics().stream()
                .filter(problem -> problem.getKind() == Diagnostic.Kind.ERROR)
                .map(error -> "%s:%d: %s"
                        .formatted(
                                page,
                                pageLines.get(Math.clamp(error.getLineNumber() - 1, 0, pageLines.size() - 1)),
                                error.getMessage(Locale.ROOT)))
                .toList();
    }

    private static JavaFileObject unit(CharSequence source) {
        return new SimpleJavaFileObject(URI.create("page:///Program.java"), JavaFileObject.Kind.SOURCE) {
            @Override
            public CharSequence getCharContent(boolean ignoreEncodingErrors) {
                return source;
            }

            @Override
            public boolean isNameCompatible(String simpleName, Kind kind) {
                return !simpleName.endsWith("-info"); // a public class may have any name
            }
        };
    }
}
