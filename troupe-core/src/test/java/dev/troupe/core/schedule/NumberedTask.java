package dev.troupe.core.schedule;

/** A task that does nothing, for the tests of queues. */
final class NumberedTask extends Task {
    final int number;

    NumberedTask(int number) {
        this.number = number;
    }

    @Override
    public void run(TaskRunner runner) {}

    @Override
    public void resume(TaskRunner runner) {}

    @Override
    public BlockingProfile blockingProfile() {
        return new BlockingProfile();
    }
}
