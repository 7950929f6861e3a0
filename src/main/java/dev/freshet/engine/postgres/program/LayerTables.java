package dev.freshet.engine.postgres.program;

import dev.freshet.compiler.derive.MaintenancePlan;
import dev.freshet.compiler.layer.Layer;
import dev.freshet.compiler.plan.Plan;
import dev.freshet.engine.postgres.InternalNames;
import dev.freshet.sql.ColumnType;
import dev.freshet.sql.QualifiedName;
import dev.freshet.sql.Template;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Function;
import java.util.stream.Stream;

/** The statements that create and drop a view's tables, and the hidden columns of its result. */
final class LayerTables {
    private final List<String> create = new ArrayList<>();
    private final List<String> createIndexes = new ArrayList<>();
    private final List<String> createOwnIndexes = new ArrayList<>();
    private final List<String> drop = new ArrayList<>();
    private final List<String> layout = new ArrayList<>();

    /** Takes what stands for a type in the layout, so that renaming the type leaves the layout as it was. */
    LayerTables(
            long viewId,
            List<PostgresLayerTable> layers,
            MaintenancePlan plan,
            Function<ColumnType, String> typeIdentity) {
        List<String> indexLayout = new ArrayList<>();
        new LayerIndexes(layers, plan)
                .definitions()
                .forEach((table, indexes) -> indexes.forEach(wanted -> {
                    QualifiedName index = InternalNames.of(viewId, "search_" + (createIndexes.size() + 1));
                    String heading = "CREATE INDEX IF NOT EXISTS " + index.name() + " ON " + table.sql() + " ";
                    String statement = heading + (wanted.prefersHash() ? "USING hash " : "") + wanted.definition();
                    indexLayout.add(heading + wanted.definition());
                    createIndexes.add(statement);
                    if (layers.stream().anyMatch(target -> target.name().equals(table))) {
                        createOwnIndexes.add(statement);
                    }
                    if (InternalNames.isResult(table)) {
                        drop.add("DROP INDEX IF EXISTS " + index.sql());
                    }
                }));
        for (PostgresLayerTable target : layers) {
            addTable(target);
            target.hidden().forEach(column -> layout.add(column.sql() + " " + typeIdentity.apply(column.type())));
            layout.add(target.name().sql());
        }
        layout.addAll(indexLayout);
    }

    private void addTable(PostgresLayerTable target) {
        String table = target.name().sql();
        List<String> columns = target.hidden().stream()
                .map(column -> column.sql() + " " + column.type().declaration())
                .toList();
        if (!target.layer().isResult()) {
            create.add(Template.of("CREATE TABLE ${table} (${columns})")
                    .with("table", table)
                    .with("columns", columns)
                    .render());
            drop.add("DROP TABLE IF EXISTS " + table);
        } else if (!columns.isEmpty()) {
            create.add(alter(table, columns.stream().map(column -> "ADD " + column)));
            drop.add(alter(table, target.hidden().stream().map(column -> "DROP IF EXISTS " + column.sql())));
        }
        String options = "SET (fillfactor = " + fillFactor(target.layer()) + ")";
        // However many copies a row has, the planner must go to them through the index.
        Stream<String> distinct =
                target.hashes().stream().map(hash -> "ALTER " + target.name(hash) + " SET (n_distinct = -1)");
        create.add(alter(table, Stream.concat(Stream.of(options), distinct)));
    }

    /** Room in each page lets a row be updated without touching its indexes. A change reaches more groups than rows. */
    private static int fillFactor(Layer layer) {
        if (layer.plan() instanceof Plan.Aggregate) {
            return 70;
        }
        return layer.identity().isEmpty() ? 100 : 95;
    }

    private static String alter(String table, Stream<String> actions) {
        return Template.of("ALTER TABLE IF EXISTS ${table} ${actions}")
                .with("table", table)
                .with("actions", actions.toList())
                .render();
    }

    List<String> create() {
        return create;
    }

    List<String> createIndexes() {
        return createIndexes;
    }

    /** Without those on the results of other views. */
    List<String> createOwnIndexes() {
        return createOwnIndexes;
    }

    List<String> drop() {
        return drop;
    }

    String layout() {
        return String.join("\n", layout);
    }
}
