package dev.troupe.core.spi;

import java.lang.module.ModuleDescriptor;
import java.util.function.BiConsumer;

/**
 * Build tools run the tests of a modular project with its own dependencies on the module path, and the test kit on the
 * class path. The kit then has no module name, so the exports that name it miss it. The kit initializes this class by
 * name, which extends those exports to the class path. No application code ever loads it.
 */
public final class TestKitExports {
    private static final String KIT = "dev.troupe.testkit";

    static {
        Module own = TestKitExports.class.getModule();
        grant(own, (internals, kit) -> own.addExports(internals, kit));
    }

    private TestKitExports() {}

    /**
     * If the kit is on the class path, extends to it what a named module's descriptor exports to it by name.
     *
     * @param export calls {@link Module#addExports}, which only the module's own code may do
     */
    public static void grant(Module module, BiConsumer<String, Module> export) {
        if (!module.isNamed() || ModuleLayer.boot().findModule(KIT).isPresent()) {
            return;
        }
        for (ModuleDescriptor.Exports internals : module.getDescriptor().exports()) {
            if (internals.targets().contains(KIT)) {
                export.accept(internals.source(), module.getClassLoader().getUnnamedModule());
            }
        }
    }
}
