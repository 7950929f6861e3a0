package dev.freshet.engine.postgres.program;

import static java.util.Objects.requireNonNull;

import dev.freshet.compiler.delta.ChangeSource;
import dev.freshet.compiler.delta.Dialect;
import dev.freshet.compiler.delta.Held;
import dev.freshet.compiler.delta.Select;
import dev.freshet.compiler.derive.MaintenancePlan;
import dev.freshet.compiler.layer.AggregateDialect;
import dev.freshet.compiler.layer.Layer;
import dev.freshet.compiler.layer.Storage;
import dev.freshet.compiler.layer.TableLog;
import dev.freshet.compiler.plan.Column;
import dev.freshet.compiler.plan.Plan;
import dev.freshet.compiler.plan.Plans;
import dev.freshet.engine.StoredLog;
import dev.freshet.engine.postgres.InternalNames;
import dev.freshet.sql.QualifiedName;
import dev.freshet.sql.Quoting;
import dev.freshet.sql.Table;
import dev.freshet.sql.TableColumn;
import dev.freshet.sql.Template;
import dev.freshet.sql.UniqueNames;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/**
 * The objects that a view's program works on. A table is read through a plain view, which follows any rename of it or
 * its columns. Held rows are an array: the planner knows its exact size, and it leaves no dead rows or catalog entries
 * behind, as a work table or temporary table would.
 */
final class PostgresObjects implements Storage {
    private static final PostgresDialect DIALECT = PostgresDialect.INSTANCE;

    /** A log, with the variables that hold the view's position in it and the counts of its pending entries. */
    record Log(Table table, StoredLog stored, int number, Optional<PartitionTrace> trace) {
        String variable(String what) {
            return what + "$" + number;
        }

        String pendingCount() {
            return variable("inserts") + " + " + variable("updates") + " + " + variable("deletes");
        }

        String lostCount() {
            return "cardinality(" + variable("lost") + ")";
        }

        /** The log's slot for the traced column. */
        Optional<Integer> tracedSlot() {
            return trace.map(traced -> stored.slots().get(traced.key().number()));
        }

        boolean isPartitioned() {
            return table.kind() == Table.Kind.PARTITIONED_TABLE;
        }

        Select pendingEntries() {
            Select pending = Select.of(stored.entries().sql(), TableLog.ENTRY, List.of())
                    .where("freshet_internal.is_pending(entry$.xid, entry$.seq, " + variable("position") + ")");
            return isPartitioned() ? pending.where("entry$.part = ANY (" + variable("kept") + ")") : pending;
        }
    }

    private record Relation(Table table, boolean only) {}

    private record SourceView(QualifiedName name, Set<TableColumn> columns) {}

    private final long viewId;
    private final TypeCatalog types;
    private final Map<Long, Log> logs = new LinkedHashMap<>();
    private final Map<Relation, SourceView> views = new LinkedHashMap<>();
    private final Map<Integer, PostgresLayerTable> tables = new LinkedHashMap<>();
    private final List<String> createTypes = new ArrayList<>();

    PostgresObjects(long viewId, MaintenancePlan plan, Map<Long, StoredLog> stored, TypeCatalog types) {
        this.viewId = viewId;
        this.types = types;
        UniqueNames names = new UniqueNames();
        for (Plan.Scan scan : Plans.scans(plan.root())) {
            Table table = scan.table();
            if (!logs.containsKey(table.id())) {
                logs.put(
                        table.id(),
                        new Log(table, requireNonNull(stored.get(table.id())), logs.size() + 1, trace(plan, table)));
            }
            String name =
                    InternalNames.of(viewId, "from_" + table.name().name()).name();
            SourceView view = views.computeIfAbsent(
                    new Relation(table, scan.only()),
                    unused -> new SourceView(
                            new QualifiedName(InternalNames.SCHEMA, names.claim(name)), new HashSet<>()));
            plan.required().of(scan).forEach(column -> view.columns().add(scan.source(column)));
        }
    }

    /** A layer recomputes one range, so of two partitioned tables under it only the first is traced. */
    private Optional<PartitionTrace> trace(MaintenancePlan plan, Table table) {
        if (table.kind() != Table.Kind.PARTITIONED_TABLE) {
            return Optional.empty();
        }
        Set<Plan> taken = Plans.identitySet();
        logs.values()
                .forEach(log -> log.trace()
                        .ifPresent(other -> taken.addAll(other.layers().keySet())));
        return PartitionTrace.of(plan, table, taken, types.jdbc());
    }

    @Override
    public Dialect dialect() {
        return DIALECT;
    }

    @Override
    public AggregateDialect aggregates() {
        return new PostgresAggregates(true);
    }

    @Override
    public ChangeSource source(Plan.Scan scan, List<Column> read) {
        Log log = requireNonNull(logs.get(scan.table().id()));
        SourceView view = requireNonNull(views.get(new Relation(scan.table(), scan.only())));
        Select entries = scan.only() && log.stored().hasMembers()
                ? log.pendingEntries().where("entry$.part IS NULL")
                : log.pendingEntries();
        PendingEntries pending = new PendingEntries(log, entries);
        TableLog logged =
                new TableLog(scan, read, view.name().sql(), log.stored().slots(), pending, DIALECT);
        return log.trace()
                .<ChangeSource>map(trace -> new TracedLog(logged, log, trace))
                .orElse(logged);
    }

    @Override
    public PostgresLayerTable table(Layer layer) {
        QualifiedName name =
                layer.isResult() ? InternalNames.result(viewId) : InternalNames.of(viewId, "layer_" + layer.number());
        return tables.computeIfAbsent(layer.number(), unused -> new PostgresLayerTable(layer, name, types));
    }

    /** A domain is held as its base type, which takes an outer join's NULL. */
    @Override
    public Held held(int number, String alias, List<Column> columns) {
        createTypes.add(Template.of("CREATE TYPE ${type} AS (${columns})")
                .with("type", heldType(viewId, number))
                .with(
                        "columns",
                        columns.stream()
                                .map(column -> column.sql() + " "
                                        + column.type().base() + column.type().collateClause())
                                .toList())
                .render());
        Select rows = Select.of("unnest(" + variable(number) + ")", alias, columns);
        for (Column column : columns) {
            if (column.type().isDomain()) {
                rows = rows.with(column, DIALECT.asDomain(column.in(alias), column.type()));
            }
        }
        return new Held(number, columns, rows, "cardinality(" + variable(number) + ") > 0");
    }

    static QualifiedName heldType(long viewId, int heldNumber) {
        return InternalNames.of(viewId, "held_" + heldNumber);
    }

    static String variable(int heldNumber) {
        return "held$" + heldNumber;
    }

    List<Log> logs() {
        return List.copyOf(logs.values());
    }

    /** Each after those that it reads. */
    List<PostgresLayerTable> tables() {
        return List.copyOf(tables.values());
    }

    List<QualifiedName> sourceViews() {
        return views.values().stream().map(SourceView::name).toList();
    }

    /** The statements that make the source views and the row types of held rows, and declare what the program follows. */
    List<String> create() {
        List<String> statements = new ArrayList<>();
        views.forEach((relation, view) ->
                statements.add(Template.of("CREATE VIEW ${view} AS SELECT ${columns} FROM ${only}${table}")
                        .with("view", view.name())
                        .with(
                                "columns",
                                relation.table().columns().stream()
                                        .filter(view.columns()::contains)
                                        .map(column -> Quoting.name(column.name()))
                                        .toList())
                        .with("only", relation.only() ? "ONLY " : "")
                        .with("table", relation.table().name())
                        .render()));
        for (Log log : logs.values()) {
            if (log.isPartitioned() || log.stored().hasMembers()) {
                statements.add("CALL freshet_internal.follow_members(%d, %d, %s)"
                        .formatted(
                                viewId,
                                log.stored().id(),
                                log.tracedSlot().map(String::valueOf).orElse("NULL")));
            }
        }
        return Plans.concat(statements, createTypes);
    }
}
