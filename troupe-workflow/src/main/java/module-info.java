import org.jspecify.annotations.NullMarked;

/** Plain methods whose steps survive a crash, and are undone when the run fails. Start at {@code Workflows}. */
@NullMarked
module dev.troupe.workflow {
    requires transitive dev.troupe.durable;
    requires org.slf4j;

    exports dev.troupe.workflow;

    opens dev.troupe.workflow to
            dev.troupe.durable;
    opens dev.troupe.workflow.limit to
            dev.troupe,
            dev.troupe.durable;
    opens dev.troupe.workflow.schedule to
            dev.troupe,
            dev.troupe.durable;
    opens dev.troupe.workflow.history to
            dev.troupe,
            dev.troupe.durable;

    provides dev.troupe.durable.sql.ModuleTables with
            dev.troupe.workflow.table.WorkflowModuleTables;
}
