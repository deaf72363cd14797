package dev.troupe.core.cell;

import java.lang.module.ModuleDescriptor;
import java.util.function.BiConsumer;

/**
 * Build tools run the tests of a modular project with its own dependencies on the module path, and the test kit on the
 * class path. The kit then has no name, so the exports that name it miss it.
 */
public final class TestKitAccess {
    private static final String KIT = "dev.troupe.testkit";

    private TestKitAccess() {}

    /**
     * If the kit is on the class path, extends to it what a named module's descriptor exports to it by name.
     *
     * @param export calls {@link Module#addExports}, which only the module's own code may do
     */
    public static void grant(Module module, BiConsumer<String, Module> export) {
        ClassLoader loader = module.getClassLoader();
        if (ModuleLayer.boot().findModule(KIT).isPresent()
                || loader.getResource("dev/troupe/testkit/TestKit.class") == null) {
            return;
        }
        for (ModuleDescriptor.Exports internals : module.getDescriptor().exports()) {
            if (internals.targets().contains(KIT)) {
                export.accept(internals.source(), loader.getUnnamedModule());
            }
        }
    }
}
