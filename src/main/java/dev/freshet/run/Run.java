package dev.freshet.run;

import static java.util.Objects.requireNonNull;

import dev.freshet.diagnostic.ErrorCode;
import dev.freshet.diagnostic.Problem;
import dev.freshet.engine.Outcome;
import dev.freshet.engine.RefreshMethod;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.UUID;
import org.jspecify.annotations.Nullable;
import org.springframework.data.annotation.Id;
import org.springframework.data.relational.core.mapping.Embedded;
import org.springframework.data.relational.core.mapping.Table;

/**
 * One build or refresh, as the catalog holds it.
 *
 * @param requestedBy the caller, or null where there was none or the service has no credentials
 */
@Table(schema = "freshet_catalog", name = "run")
public record Run(
        @Id @Nullable Long id,
        long viewId,
        String viewName,
        Kind kind,
        RefreshMethod requestedMethod,
        @Nullable String requestedBy,
        @Embedded(onEmpty = Embedded.OnEmpty.USE_EMPTY) Submission submission,
        @Nullable UUID instanceId,
        Status status,
        Instant startedAt,
        @Embedded(onEmpty = Embedded.OnEmpty.USE_EMPTY) Result result) {

    /**
     * What came of it, which is nothing until it ends.
     *
     * @param steps the positions in the program of the steps that ran; the next three lists go with it
     */
    public record Result(
            @Nullable Instant finishedAt,
            @Nullable Long programId,
            @Nullable RefreshMethod method,
            @Nullable String reason,
            @Nullable Instant asOf,
            long inserts,
            long updates,
            long deletes,
            List<Integer> steps,
            List<Long> stepRows,
            List<Double> stepMs,
            List<String> stepPlans,
            @Nullable ErrorCode errorCode,
            @Nullable String errorDetail) {
        private static Result of(Outcome outcome, @Nullable Long program, @Nullable Instant finishedAt) {
            Problem failure = outcome.failure();
            List<Outcome.StepResult> trace = outcome.steps();
            return new Result(
                    finishedAt,
                    program,
                    outcome.method(),
                    outcome.reason(),
                    failure == null ? outcome.asOf() : null,
                    outcome.inserts(),
                    outcome.updates(),
                    outcome.deletes(),
                    trace.stream().map(Outcome.StepResult::position).toList(),
                    trace.stream().map(Outcome.StepResult::rows).toList(),
                    trace.stream().map(Outcome.StepResult::millis).toList(),
                    trace.stream().map(Outcome.StepResult::plan).toList(),
                    failure == null ? null : failure.code(),
                    failure == null ? null : failure.detail());
        }
    }

    public enum Kind {
        /** Fills a view that is being created or redefined. */
        BUILD,
        REFRESH
    }

    public enum Status {
        QUEUED,
        RUNNING,
        SUCCEEDED,
        FAILED,
        CANCELLED
    }

    /** The instance of a run that waits for one. It has no heartbeat, so any other takes the run over at once. */
    static final UUID NO_INSTANCE = new UUID(0, 0);

    static Run submitted(RunRequest.Target target, Kind kind, Submission submission, UUID instance, Status status) {
        return new Run(
                null,
                target.viewId(),
                target.name().sql(),
                kind,
                target.method(),
                Requester.current(),
                submission,
                instance,
                status,
                submission.queuedAt(),
                Result.of(new Outcome(null, null, null, 0, 0, 0, List.of(), null), null, null));
    }

    Run saved(long newId) {
        return new Run(
                newId,
                viewId,
                viewName,
                kind,
                requestedMethod,
                requestedBy,
                submission,
                instanceId,
                status,
                startedAt,
                result);
    }

    Run queuedFor(UUID instance) {
        return moved(instance, Status.QUEUED, submission.queuedAt(), result);
    }

    Run started(Instant now) {
        return moved(instanceId, Status.RUNNING, now, result);
    }

    private Run moved(@Nullable UUID instance, Status next, Instant start, Result done) {
        return new Run(
                id, viewId, viewName, kind, requestedMethod, requestedBy, submission, instance, next, start, done);
    }

    /** Why an instance that is working on this run must give up, if it must. */
    Optional<Problem> whyLostTo(@Nullable UUID worker) {
        if (!Objects.equals(worker, instanceId)) {
            return Optional.of(Problem.of(
                    ErrorCode.REFRESH_INTERRUPTED, "Another instance took the run over.", "Follow it with GET runs."));
        }
        return Optional.ofNullable(result.errorCode())
                .map(code -> Problem.of(code, String.valueOf(result.errorDetail()), "Ask for it again."));
    }

    public boolean isFinished() {
        return status != Status.QUEUED && status != Status.RUNNING;
    }

    private static Status statusAfter(@Nullable Problem failure) {
        if (failure == null) {
            return Status.SUCCEEDED;
        }
        return failure.code() == ErrorCode.RUN_CANCELLED ? Status.CANCELLED : Status.FAILED;
    }

    Run ended(Outcome outcome, @Nullable Long program, Instant now) {
        return moved(instanceId, statusAfter(outcome.failure()), startedAt, Result.of(outcome, program, now));
    }

    public long savedId() {
        return requireNonNull(id);
    }

    public Optional<Duration> duration() {
        return Optional.ofNullable(result.finishedAt()).map(end -> Duration.between(startedAt, end));
    }
}
