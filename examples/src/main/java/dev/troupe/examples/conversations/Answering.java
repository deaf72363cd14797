package dev.troupe.examples.conversations;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.troupe.Backoff;
import dev.troupe.durable.DurablePid;
import dev.troupe.examples.conversations.Entry.Answer;
import dev.troupe.examples.conversations.Entry.Stopped;
import dev.troupe.examples.conversations.Entry.ToolCall;
import dev.troupe.examples.conversations.Entry.ToolResult;
import dev.troupe.workflow.Fork;
import dev.troupe.workflow.Limiter;
import dev.troupe.workflow.Step;
import dev.troupe.workflow.StepFailedException;
import dev.troupe.workflow.Workflow;
import dev.troupe.workflow.WorkflowContext;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.UUID;

/**
 * The workflow that answers one question. The calls to the model and to tools are plain blocking code in steps, so one that
 * a restart cuts short is made again. Tokens are published as they come, and any node can follow them.
 */
record Answering(Model model, Tools tools, Limiter modelCalls) implements Workflow<Answering.Request, Entry> {
    private static final int MAX_ROUNDS = 8;
    private static final Duration LONGEST_CALL = Duration.ofMinutes(30);

    /** The transcript ends with the question. */
    record Request(DurablePid<Conversation.Message> conversation, Transcript transcript) {}

    /** Returns the id of the run that answers the question at an index of a conversation. */
    static String runId(String conversation, int question) {
        return UUID.nameUUIDFromBytes(conversation.getBytes(UTF_8)) + "-" + question;
    }

    @Override
    public Entry run(WorkflowContext flow, Request request) {
        Transcript transcript = request.transcript();
        int question = transcript.lastQuestion();
        for (int round = 0; transcript.isAnswering(); round++) {
            for (Entry entry : nextRound(flow, round, transcript)) {
                transcript = transcript.with(entry);
            }
        }
        List<Entry> said = transcript.entries().stream().skip(question + 1).toList();
        flow.run(Step.ask(
                "record",
                Boolean.class,
                request.conversation(),
                taken -> new Conversation.Answered(question, said, taken)));
        return said.getLast();
    }

    /** Asks the model, and runs the tools that it calls in parallel. */
    private List<Entry> nextRound(WorkflowContext flow, int round, Transcript transcript) {
        if (round == MAX_ROUNDS) {
            return List.of(new Stopped("the model asked for tools " + MAX_ROUNDS + " times in a row"));
        }
        Answer answer;
        try {
            answer = flow.run(
                    Step.of("model " + round, Answer.class, _ -> model.answer(transcript, flow.publisher()::accept))
                            .limit(modelCalls)
                            .timeout(LONGEST_CALL)
                            .retry(3, Backoff.exponential(Duration.ofMillis(200), Duration.ofSeconds(1)))
                            .retryIf(Model::mayPass)
                            .interruptOnCancel());
        } catch (StepFailedException e) {
            return List.of(new Stopped("the model failed: " + e.reason()));
        }
        var results = new ArrayList<Fork<String>>();
        for (ToolCall call : answer.calls()) {
            flow.publish(new Piece("tool", call.tool()));
            results.add(flow.fork(Step.of("tool " + round + " " + call.id(), String.class, _ -> tools.run(call))
                    .timeout(LONGEST_CALL)
                    .interruptOnCancel()));
        }
        var entries = new ArrayList<Entry>(List.of(answer));
        for (int i = 0; i < results.size(); i++) {
            entries.add(new ToolResult(answer.calls().get(i), textOf(results.get(i))));
        }
        return entries;
    }

    private static String textOf(Fork<String> tool) {
        try {
            return tool.join();
        } catch (StepFailedException e) {
            return "Failed: " + e.reason();
        }
    }
}
