package dev.troupe.cluster.member;

import dev.troupe.durable.sql.ModuleTables;
import java.util.List;

/** Adds this module's tables to the printed schema. */
public final class ClusterModuleTables implements ModuleTables {
    /** For the service loader. */
    public ClusterModuleTables() {}

    @Override
    public String module() {
        return "cluster";
    }

    @Override
    public List<String> steps() {
        return MemberTables.STEPS;
    }
}
