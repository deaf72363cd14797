package dev.troupe.durable.spi;

import dev.troupe.core.spi.TestKitExports;

/** Does for this module what {@link TestKitExports} does for the core. The test kit initializes it by name. */
final class DurableTestKitExports {
    static {
        Module own = DurableTestKitExports.class.getModule();
        TestKitExports.grant(own, (internals, kit) -> own.addExports(internals, kit));
    }

    private DurableTestKitExports() {}
}
