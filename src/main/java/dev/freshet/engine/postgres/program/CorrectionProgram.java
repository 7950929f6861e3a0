package dev.freshet.engine.postgres.program;

import dev.freshet.compiler.derive.MaintenancePlan;
import dev.freshet.compiler.layer.LayerProgram;
import dev.freshet.compiler.layer.ProgramWriter;
import dev.freshet.compiler.plan.Plans;
import dev.freshet.engine.postgres.InternalNames;
import dev.freshet.engine.postgres.program.PostgresObjects.Log;
import dev.freshet.engine.postgres.program.RoutineSteps.Effect;
import dev.freshet.engine.postgres.program.RoutineSteps.Variable;
import dev.freshet.sql.Quoting;
import java.util.List;
import java.util.stream.Stream;

/**
 * Writes the function that corrects a real-time view: the steps of its fast refresh, with nothing written. It shares the
 * refresh's source views and row types. A step that refuses has the read run the query. See {@code R__66_real_time.sql}.
 */
final class CorrectionProgram {
    /** The share of changed rows at which a correction costs about as much as the query. */
    private static final double BREAK_EVEN = 0.1;

    /** Up to this many changes, planning would take longer than the steps do. */
    private static final int FEW_CHANGES = 200;

    private final long viewId;
    private final MaintenancePlan plan;
    private final PostgresObjects objects;
    private final RoutineSteps steps = new RoutineSteps();

    /** Takes objects that no program has been written on. */
    CorrectionProgram(long viewId, MaintenancePlan plan, PostgresObjects objects) {
        this.viewId = viewId;
        this.plan = plan;
        this.objects = objects;
    }

    /** The statement that makes the function. */
    String create(List<String> shownNames, List<String> settings) {
        CorrectedStorage storage = new CorrectedStorage(objects);
        List<LayerProgram> layers = ProgramWriter.write(plan, shownNames, storage);
        ClockSteps clock = ClockSteps.of(viewId, layers, plan.stamps());
        CommonSteps common = new CommonSteps(viewId, steps);
        steps.declare(List.of(new Variable("requested$", "text", "text $$FORCE$$"), new Variable("obstacle$", "text")));
        common.readPositions(objects.logs(), null, PartitionSteps::peek);
        common.countPending(objects.logs(), null);
        common.chooseByShare(objects.logs(), BREAK_EVEN, FEW_CHANGES);
        clock.readMoment(steps);
        clock.chooseAgain(steps);
        refuseIf("method$ <> 'FAST'", "The query is the cheaper.");
        storage.sources().forEach(this::correctSource);
        refuseRealTimeStamps();
        String changes = Stream.concat(
                        objects.logs().stream().map(Log::pendingCount),
                        storage.sources().values().stream().map(source -> "cardinality(" + source.gained() + ")"))
                .reduce("0", (sum, count) -> sum + " + " + count);
        common.planForSize(objects.logs(), changes + " > " + FEW_CHANGES);
        layers.forEach(layer -> CorrectionActions.render(layer, objects.table(layer.layer()), steps));
        clock.assignStamps(steps);
        return steps.createCorrection(
                viewId,
                Plans.concat(settings, plannerSettings()),
                objects.logs().stream().map(log -> log.stored().id()).toList());
    }

    /** A refresh sets these in steps of its own, which a short read is spared. */
    private List<String> plannerSettings() {
        return List.of(
                "plan_cache_mode = force_generic_plan",
                "enable_seqscan = off",
                "enable_mergejoin = " + (HashJoins.canServe(plan) ? "off" : "on"));
    }

    private void correctSource(long sourceId, Correction correction) {
        String usable = "usable$view_" + sourceId;
        steps.assign(
                "Correct " + correction.table() + ", if its view is real-time",
                null,
                "SELECT * FROM freshet_internal.source_correction(NULL::%s, %d)"
                        .formatted(correction.table(), sourceId),
                Plans.concat(List.of(new Variable(usable, "boolean")), correction.variables()));
        refuseIf("NOT " + usable, "A view that it reads runs its query.");
    }

    /** A real-time view's stamps are those of the reader's moment, and so differ in every row. */
    private void refuseRealTimeStamps() {
        objects.logs().stream()
                .map(log -> log.table().name())
                .filter(table -> InternalNames.isShown(table) && !InternalNames.isResult(table))
                .forEach(table -> refuseIf(
                        "freshet_internal.is_real_time(" + InternalNames.viewOf(table) + ")",
                        "A view that it reads shows the clock."));
    }

    private void refuseIf(String condition, String reason) {
        steps.add("Run the query instead", condition, "SELECT NULL, " + Quoting.literal(reason), Effect.REFUSES);
    }
}
