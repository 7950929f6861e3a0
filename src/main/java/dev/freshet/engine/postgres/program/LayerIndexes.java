package dev.freshet.engine.postgres.program;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import dev.freshet.compiler.delta.SortIndex;
import dev.freshet.compiler.derive.MaintenancePlan;
import dev.freshet.compiler.derive.Searches;
import dev.freshet.compiler.derive.TopRows;
import dev.freshet.compiler.plan.Column;
import dev.freshet.compiler.plan.Maintained;
import dev.freshet.compiler.plan.Plan;
import dev.freshet.compiler.plan.Plans;
import dev.freshet.engine.postgres.InternalNames;
import dev.freshet.sql.ColumnType;
import dev.freshet.sql.QualifiedName;
import dev.freshet.sql.Quoting;
import java.util.IdentityHashMap;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;

/** The indexes that a fast refresh needs on a view's own tables, and on the results of the views that it reads. */
final class LayerIndexes {
    private static final int MAX_COLUMNS = 4;

    /**
     * @param definition what follows the table's name in CREATE INDEX
     * @param prefersHash whether a new one is made as a hash index. A b-tree serves too, so a layout does not tell which.
     */
    record Index(String definition, boolean prefersHash) {}

    private final IdentityHashMap<Plan, PostgresLayerTable> layers = new IdentityHashMap<>();
    private final Map<QualifiedName, Set<Index>> definitions = new LinkedHashMap<>();

    LayerIndexes(List<PostgresLayerTable> tables, MaintenancePlan plan) {
        tables.forEach(table -> layers.put(table.layer().plan(), table));
        tables.forEach(this::addOwn);
        for (Searches.Search search : Searches.of(plan)) {
            if (Plans.isLayer(search.target())) {
                addSearch(requireNonNull(layers.get(search.target())), search.columns());
            } else if (search.target() instanceof Plan.Scan scan
                    && InternalNames.isResult(scan.table().name())) {
                addSearch(
                        scan.table().name(),
                        search.columns(),
                        column -> Quoting.name(scan.source(column).name()));
            }
        }
    }

    Map<QualifiedName, Set<Index>> definitions() {
        return definitions;
    }

    private void addOwn(PostgresLayerTable stored) {
        if (stored.hashesKey()) {
            // A hash index is the quicker, unless many rows share a key.
            boolean oneRowEach = stored.layer().plan() instanceof Plan.Aggregate;
            add(stored.name(), new Index(list(stored::name, List.of(PostgresLayerTable.KEY_HASH)), oneRowEach));
        } else if (!stored.layer().keys().isEmpty()) {
            add(stored.name(), list(stored::name, stored.layer().keys()));
        }
        if (stored.layer().plan() instanceof Maintained.Store) {
            add(stored.name(), list(stored::name, List.of(PostgresLayerTable.ROW_HASH)));
        } else if (stored.layer().plan() instanceof Maintained.Recompute recompute) {
            // A primary key fits in a b-tree, since the table has one on it.
            recompute.keySets().stream()
                    .filter(keys -> keys.logged().isPresent())
                    .forEach(keys -> add(stored.name(), list(stored::name, keys.columns())));
            TopRows.of(recompute).filter(top -> !top.indexed().isEmpty()).ifPresent(this::addOrder);
        }
    }

    private void addOrder(TopRows top) {
        PostgresLayerTable input = requireNonNull(layers.get(top.limit().input()));
        SortIndex index = SortIndex.of(top, PostgresDialect.INSTANCE);
        String order = index.keys().stream()
                .map(key -> input.name(key.column()) + key.direction())
                .collect(joining(", ", "(", ")"));
        if (index.holdsEveryRow()) {
            add(input.name(), order);
        } else {
            add(input.name(), order + " WHERE " + index.holds(input::name));
            add(input.name(), "(" + index.keyLength(input::name) + ") WHERE " + index.leavesOut(input::name));
        }
    }

    private void addSearch(PostgresLayerTable stored, List<Column> searched) {
        List<Column> columns =
                searched.stream().filter(stored.layer().values()::contains).toList();
        boolean oneRow = stored.layer().plan() instanceof Plan.Aggregate
                && stored.layer().keys().isEmpty();
        boolean servedByKey = !stored.layer().keys().isEmpty()
                && !stored.hashesKey()
                && columns.containsAll(stored.layer().keys());
        if (!oneRow && !servedByKey) {
            addSearch(stored.name(), columns, stored::name);
        }
    }

    private void addSearch(QualifiedName table, List<Column> columns, Function<Column, String> names) {
        List<Column> bounded = columns.stream()
                .filter(column -> column.type().bounded())
                .limit(MAX_COLUMNS)
                .toList();
        if (!bounded.isEmpty()) {
            add(table, list(names, bounded));
        }
        // These methods take values of any length; SP-GiST also stays quick with many copies of one.
        for (Column column : columns) {
            if (!column.type().bounded() && column.type().hashable()) {
                String method = column.type().family() == ColumnType.Family.TEXT ? "spgist" : "hash";
                add(table, "USING " + method + " " + list(names, List.of(column)));
            }
        }
    }

    private void add(QualifiedName table, String definition) {
        add(table, new Index(definition, false));
    }

    private void add(QualifiedName table, Index index) {
        definitions.computeIfAbsent(table, unused -> new LinkedHashSet<>()).add(index);
    }

    private static String list(Function<Column, String> names, List<Column> columns) {
        return columns.stream().map(names).collect(joining(", ", "(", ")"));
    }
}
