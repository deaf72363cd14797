import org.jspecify.annotations.NullMarked;

/** Plain methods whose steps survive a crash, and are undone when the run fails. Start at {@code Workflows}. */
@NullMarked
@SuppressWarnings("module") // the inspector is built after this module
module dev.troupe.workflow {
    requires transitive dev.troupe.durable;
    requires org.slf4j;

    exports dev.troupe.workflow;
    exports dev.troupe.workflow.spi to
            dev.troupe.inspector;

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
