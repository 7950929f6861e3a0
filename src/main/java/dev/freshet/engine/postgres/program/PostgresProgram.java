package dev.freshet.engine.postgres.program;

import dev.freshet.compiler.derive.MaintenancePlan;
import dev.freshet.compiler.derive.Stamp;
import dev.freshet.compiler.layer.LayerProgram;
import dev.freshet.compiler.layer.ProgramWriter;
import dev.freshet.compiler.plan.Column;
import dev.freshet.compiler.plan.Limits;
import dev.freshet.compiler.plan.Plan;
import dev.freshet.compiler.plan.Plans;
import dev.freshet.engine.Ddl;
import dev.freshet.engine.Installation;
import dev.freshet.engine.StoredLog;
import dev.freshet.engine.ViewSettings;
import dev.freshet.engine.postgres.InternalNames;
import dev.freshet.engine.postgres.PinnedSettings;
import dev.freshet.engine.postgres.program.RoutineSteps.Section;
import dev.freshet.engine.postgres.program.RoutineSteps.Stage;
import dev.freshet.sql.ColumnType;
import dev.freshet.sql.QualifiedName;
import dev.freshet.sql.TableColumn;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/** Puts together everything that maintains one view on PostgreSQL. An instance writes one program. */
public final class PostgresProgram {
    /** What a routine takes besides the three methods: FORCE, except that an obstacle is refused as it is for FAST. */
    public static final String FORCE_OR_REFUSE = "FORCE_OR_REFUSE";

    /** The share of changed rows at which a complete refresh costs the same as a fast one, by what is stored. */
    private static final double GROUPS_BREAK_EVEN = 0.2;

    private static final double ROWS_BREAK_EVEN = 0.3;

    private final long viewId;
    private final ViewSettings settings;
    private final List<TableColumn> columns;
    private final boolean realTime;
    private final RoutineSteps steps = new RoutineSteps();
    private final CommonSteps common;

    /** A fast program whose steps have been added, with the statements that make what those steps read. */
    private record Written(PostgresObjects objects, List<String> create, List<Stage> stages) {}

    public PostgresProgram(long viewId, ViewSettings settings, List<TableColumn> columns, boolean realTime) {
        this.realTime = realTime;
        this.viewId = viewId;
        this.settings = settings;
        this.columns = columns;
        common = new CommonSteps(viewId, steps);
    }

    public Installation completeOnly(List<Stamp> stamps) {
        common.begin();
        common.chooseComplete();
        steps.enter(Section.COMPLETE);
        Refill.ofDefinition(viewId, columns, List.of()).addTo(steps);
        steps.enter(Section.CLOSING);
        ClockSteps.of(viewId, List.of(), stamps).writeStamps(steps);
        common.finish();
        List<String> routines = Plans.concat(List.of(createRoutines(List.of(), List.of())), createAsWritten());
        return new Installation(
                Ddl.of(routines),
                List.of(dropProgram()),
                List.of(),
                List.of(),
                "complete",
                Ddl.of(Plans.concat(List.of(dropProgram()), routines)),
                InternalNames.of(viewId, "refresh"),
                steps.program());
    }

    public Installation fast(MaintenancePlan plan, Map<Long, StoredLog> logs, TypeCatalog types) {
        Written written = write(plan, logs, types);
        PostgresObjects objects = written.objects();
        List<String> program = new ArrayList<>(written.create());
        program.add(createRoutines(objects.logs(), written.stages()));
        program.addAll(createAsWritten());
        if (realTime) {
            program.add(new CorrectionProgram(viewId, plan, new PostgresObjects(viewId, plan, logs, types))
                    .create(columns.stream().map(TableColumn::name).toList(), pinned(objects.logs())));
        }
        LayerTables tables = new LayerTables(viewId, objects.tables(), plan, types::identity);
        List<String> rowTypes = types.provideRowTypes(plan.layers().stream()
                .flatMap(layer -> layer.columns().stream())
                .map(Column::type));
        return new Installation(
                Ddl.of(Stream.of(rowTypes, tables.create(), program)
                        .flatMap(List::stream)
                        .toList()),
                Plans.concat(List.of(dropProgram()), tables.drop()),
                Ddl.of(tables.createIndexes()),
                objects.sourceViews(),
                plan.storageVersion() + "\n" + tables.layout(),
                Ddl.of(Plans.concat(List.of(dropProgram()), program)),
                InternalNames.of(viewId, "refresh"),
                steps.program());
    }

    /** Statements that create a fast program's storage and plan each of its steps, and that write no row. */
    List<String> rehearsal(MaintenancePlan plan, Map<Long, StoredLog> logs, TypeCatalog types) {
        Written written = write(plan, logs, types);
        LayerTables tables = new LayerTables(viewId, written.objects().tables(), plan, ColumnType::sql);
        // Under a publication of all tables, PostgreSQL will not even plan a DELETE without this.
        List<String> identities = written.objects().tables().stream()
                .map(table -> "ALTER TABLE " + table.name().sql() + " REPLICA IDENTITY FULL")
                .toList();
        return Stream.of(
                        tables.create(),
                        identities,
                        tables.createOwnIndexes(),
                        written.create(),
                        List.of(steps.rehearse(viewId)))
                .flatMap(List::stream)
                .toList();
    }

    private Written write(MaintenancePlan plan, Map<Long, StoredLog> logs, TypeCatalog types) {
        PostgresObjects objects = new PostgresObjects(viewId, plan, logs, types);
        List<LayerProgram> layers = ProgramWriter.write(
                plan, columns.stream().map(TableColumn::name).toList(), objects);
        common.begin();
        List<Stage> stages = new ArrayList<>();
        steps.alsoAtCommit(() -> {
            String trusted = "obstacle$ IS NULL";
            common.readPositions(objects.logs(), trusted, PartitionSteps::advance);
            common.useCachedPlans();
            stages.add(common.countPending(objects.logs(), trusted));
        });
        boolean onlyGroups = layers.size() == 1 && plan.root() instanceof Plan.Aggregate;
        common.choose(objects.logs(), onlyGroups ? GROUPS_BREAK_EVEN : ROWS_BREAK_EVEN);
        common.planForSize(objects.logs(), "NOT at_commit$");

        ClockSteps clock = ClockSteps.of(viewId, layers, plan.stamps());
        steps.alsoAtCommit(() -> clock.readMoment(steps));
        clock.chooseAgain(steps);
        steps.enter(Section.FAST);
        steps.alsoAtCommit(() -> {
            if (HashJoins.serve(plan)) {
                stages.add(common.avoidMergeJoins());
            }
            stages.addAll(PostgresActions.render(layers, objects, steps));
        });

        steps.enter(Section.COMPLETE);
        List<String> create = new ArrayList<>(objects.create());
        for (LayerProgram layer : layers) {
            QualifiedName fresh =
                    InternalNames.of(viewId, "fresh_" + layer.layer().number());
            String createFresh = Refill.createView(fresh, objects.table(layer.layer()), layer.allRows());
            create.add(createFresh);
            Refill.ofLayer(objects.table(layer.layer()), fresh, createFresh).addTo(steps);
        }
        create.addAll(clock.createCheck(PinnedSettings.of(settings)));
        Limits.PROGRAM_LENGTH.check(create.stream().mapToLong(String::length).sum());

        // Layers can meet rows that the query's own plan never evaluates. A complete refresh must succeed even so.
        steps.enter(Section.CLOSING);
        Refill.ofDefinition(
                        viewId, columns, objects.tables().get(layers.size() - 1).hidden())
                .addComparison(
                        steps,
                        "The layers failed on some row, so run the query as it is written",
                        CommonSteps.UNFILLED);
        steps.alsoAtCommit(() -> clock.writeStamps(steps));
        common.finish();
        common.noteUnfilledLayers();
        common.recordCost(objects.logs());
        return new Written(objects, create, stages);
    }

    private String createRoutines(List<PostgresObjects.Log> logs, List<Stage> stages) {
        return steps.createRoutines(viewId, pinned(logs), CommonSteps.consumed(logs), stages);
    }

    /** A log has every row's changes, so a policy that would hide some of its table's rows has to be an error. */
    private List<String> pinned(List<PostgresObjects.Log> logs) {
        return Plans.concat(PinnedSettings.of(settings), logs.isEmpty() ? List.of() : List.of("row_security = off"));
    }

    /** What a real-time read runs where it cannot correct the stored rows. */
    private List<String> createAsWritten() {
        String clauses = RoutineSteps.clauses(PinnedSettings.of(settings));
        return realTime
                ? List.of("CALL freshet_internal.create_as_written(" + viewId + ", " + clauses + ")")
                : List.of();
    }

    private String dropProgram() {
        return "CALL freshet_internal.drop_program(" + viewId + ")";
    }
}
