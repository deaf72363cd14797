package dev.troupe.workflow.table;

import dev.troupe.durable.sql.ModuleTables;
import java.util.List;

/** Adds this module's tables to the printed schema. */
public final class WorkflowModuleTables implements ModuleTables {
    /** For the service loader. */
    public WorkflowModuleTables() {}

    @Override
    public String module() {
        return "workflow";
    }

    @Override
    public List<String> steps() {
        return WorkflowSchema.STEPS;
    }
}
