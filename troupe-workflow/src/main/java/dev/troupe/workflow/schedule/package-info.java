/** Starts runs at the times of a cron expression (W6). Start reading at {@code ScheduleDriver}. */
@NullMarked
package dev.troupe.workflow.schedule;

import org.jspecify.annotations.NullMarked;
