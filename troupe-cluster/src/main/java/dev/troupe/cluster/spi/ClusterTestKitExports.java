package dev.troupe.cluster.spi;

import dev.troupe.core.spi.TestKitExports;

/** Does for this module what {@link TestKitExports} does for the core. The test kit initializes it by name. */
final class ClusterTestKitExports {
    static {
        Module own = ClusterTestKitExports.class.getModule();
        TestKitExports.grant(own, (internals, kit) -> own.addExports(internals, kit));
    }

    private ClusterTestKitExports() {}
}
