package dev.freshet.run;

import dev.freshet.database.ManagedDatabase;
import dev.freshet.diagnostic.ErrorCode;
import dev.freshet.diagnostic.FreshetException;
import dev.freshet.diagnostic.Problem;
import dev.freshet.engine.Outcome;
import java.time.Clock;
import java.util.List;
import java.util.Optional;
import java.util.function.LongFunction;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.springframework.context.ApplicationEventPublisher;

/** A run that this instance has begun. Once closed, one that is still recorded as unfinished is swept up. */
public final class ActiveRun {
    private static final Logger LOG = LoggerFactory.getLogger(ActiveRun.class);
    private static final String IN_PROGRAM = "Run the view's program";

    private final ManagedDatabase database;
    private final Heartbeat heartbeat;
    private final Clock clock;
    private final ApplicationEventPublisher events;
    private final LongFunction<List<StoredStep>> programs;
    private volatile Run unfinished;
    private volatile Run latest;
    private volatile Activity activity = new Activity("Prepare the view", 0, null);
    private volatile boolean failed;

    /** Only the watch's thread uses it. */
    private @Nullable Progress published;

    private record Activity(
            String purpose, long viewId, @Nullable Supplier<List<StoredStep>> program) {}

    ActiveRun(
            ManagedDatabase database,
            Heartbeat heartbeat,
            Clock clock,
            ApplicationEventPublisher events,
            LongFunction<List<StoredStep>> programs,
            Run submitted) {
        this.database = database;
        this.heartbeat = heartbeat;
        this.clock = clock;
        this.events = events;
        this.programs = programs;
        unfinished = submitted;
        latest = submitted;
    }

    public Run run() {
        return latest;
    }

    /** Says what it is doing outside its program, for whoever looks at the run meanwhile. */
    public void doing(String purpose) {
        activity = new Activity(purpose, 0, null);
    }

    /** Says that it has the view's turn, and is running this program. */
    public void running(long programId) {
        activity = new Activity(IN_PROGRAM, latest.viewId(), () -> programs.apply(programId));
    }

    /** The same, for a program that no other transaction can see yet. It may be a draft's. */
    public void running(long viewId, StoredProgram program) {
        activity = new Activity(IN_PROGRAM, viewId, program::steps);
    }

    /**
     * Call it last in the transaction that did the work, so that the two commit together. It throws if the run has been
     * cancelled or taken over, so that such work never commits.
     */
    public void succeed(Outcome outcome, long programId) {
        latest = saveOrGiveUp(unfinished.ended(outcome, programId, clock.instant()));
    }

    /**
     * Call it once the work has been rolled back. It never throws, since that would hide the failure itself.
     *
     * @param programId gives the program that the outcome's steps belong to, in the transaction that records them
     */
    public void fail(Outcome outcome, Supplier<Long> programId) {
        failed = true;
        Run ended = unfinished.ended(outcome, null, clock.instant());
        boolean handedOver = ended.result().errorCode() == ErrorCode.SHUTTING_DOWN
                && ended.submission().resumable();
        latest = handedOver ? unfinished.queuedFor(Run.NO_INSTANCE) : ended;
        try {
            database.runInTransaction(() -> {
                // It may have been cancelled, or a commit whose answer was lost may have ended it after all.
                if (rows().lockIfOwned(ended.savedId(), ended.instanceId())) {
                    rows().save(
                                    handedOver || outcome.steps().isEmpty()
                                            ? latest
                                            : unfinished.ended(outcome, programId.get(), clock.instant()));
                }
            });
        } catch (RuntimeException unrecorded) {
            LOG.warn(
                    "Run {} failed, and will be recorded once {} answers: {}",
                    ended.id(),
                    database,
                    unrecorded.getMessage());
        }
    }

    /** Why it must stop, if the catalog shows that it was cancelled or taken over. */
    public Optional<Problem> whyLost() {
        return rows().findById(latest.savedId())
                .filter(stored -> !failed)
                .flatMap(stored -> stored.whyLostTo(heartbeat.instance()));
    }

    public void failIfUnfinished(Problem problem) {
        if (!failed) {
            fail(Outcome.failed(problem), () -> 0L);
        }
    }

    /** In a transaction, for a run that was queued. */
    public void start() {
        unfinished = saveOrGiveUp(unfinished.started(clock.instant()));
        latest = unfinished;
    }

    public void publishProgress() {
        Progress now = progress();
        if (!now.equals(published)) {
            ProgressRows progress = database.repository(ProgressRows.class);
            database.runInLazyTransaction(() -> {
                progress.deleteById(now.runId());
                progress.add(now.runId(), now.step(), now.purpose(), now.sqlText());
            });
            published = now;
        }
    }

    public void close() {
        heartbeat.leave(latest.savedId());
        if (latest.isFinished()) {
            events.publishEvent(new RunEnded(database, latest));
        }
    }

    private Progress progress() {
        Activity now = activity;
        if (now.program() != null) {
            List<StoredStep> steps = now.program().get();
            int position = database.engine()
                    .views()
                    .monitor()
                    .currentStep(now.viewId())
                    .orElse(0);
            if (position >= 1 && position <= steps.size()) {
                StoredStep step = steps.get(position - 1);
                return new Progress(latest.savedId(), position, step.purpose(), step.sqlText());
            }
        }
        return new Progress(latest.savedId(), null, now.purpose(), null);
    }

    private Run saveOrGiveUp(Run next) {
        if (!new RunWrites(database.plainSql()).updateIfOwned(next)) {
            throw new FreshetException(rows().findById(next.savedId())
                    .flatMap(stored -> stored.whyLostTo(next.instanceId()))
                    .orElseGet(() -> Problem.of(
                            ErrorCode.REFRESH_INTERRUPTED, "The run's record was lost.", "Ask for it again.")));
        }
        return next;
    }

    private RunRows rows() {
        return database.repository(RunRows.class);
    }
}
