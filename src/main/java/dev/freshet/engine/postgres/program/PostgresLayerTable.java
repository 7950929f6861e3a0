package dev.freshet.engine.postgres.program;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import dev.freshet.compiler.delta.Expressions.Sameness;
import dev.freshet.compiler.delta.LayerTable;
import dev.freshet.compiler.delta.Select;
import dev.freshet.compiler.layer.Layer;
import dev.freshet.compiler.plan.Column;
import dev.freshet.compiler.plan.Maintained;
import dev.freshet.compiler.plan.Plans;
import dev.freshet.sql.ColumnType;
import dev.freshet.sql.QualifiedName;
import dev.freshet.sql.Quoting;
import dev.freshet.sql.UniqueNames;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Collectors;

/** The table of one stored operator, and how its rows are found. */
final class PostgresLayerTable implements LayerTable {
    static final Column KEY_HASH = new Column("key_hash$", ColumnType.BIGINT);
    static final Column ROW_HASH = new Column("row_hash$", ColumnType.BIGINT);

    private static final PostgresDialect DIALECT = PostgresDialect.INSTANCE;
    private static final int MAX_PLAIN_KEYS = 4;
    private static final List<String> SYSTEM_COLUMNS = List.of("tableoid", "xmin", "cmin", "xmax", "cmax", "ctid");

    private final Layer layer;
    private final QualifiedName table;
    private final Set<Column> asText;
    private final Map<Column, String> names = new LinkedHashMap<>();

    /** {@code types} tells which hidden columns are kept as text, since their own type would block DDL on a table. */
    PostgresLayerTable(Layer layer, QualifiedName table, TypeCatalog types) {
        this.table = table;
        this.layer = layer;
        asText = layer.values().stream()
                .filter(column -> !layer.shown().containsKey(column) && types.holdsTableRow(column.type()))
                .collect(Collectors.toSet());
        UniqueNames unique = new UniqueNames(Plans.concat(layer.shown().values(), SYSTEM_COLUMNS));
        for (Column column : Plans.concat(layer.values(), hashes())) {
            names.put(
                    column,
                    layer.shown().containsKey(column) ? layer.shown().get(column) : unique.claim(column.name()));
        }
    }

    Layer layer() {
        return layer;
    }

    @Override
    public QualifiedName name() {
        return table;
    }

    /** The columns that the view does not show, as the table declares them. */
    List<Column> hidden() {
        return names.keySet().stream()
                .filter(column -> !layer.shown().containsKey(column))
                .map(this::declared)
                .toList();
    }

    String name(Column column) {
        return Quoting.name(requireNonNull(names.get(column), column.name()));
    }

    /** Whether its key is found by a hash, because it can be NULL or too long for a b-tree. */
    boolean hashesKey() {
        return layer.keys().size() > MAX_PLAIN_KEYS
                || !layer.keys().stream().allMatch(key -> key.type().bounded() && Plans.neverNull(layer.plan(), key));
    }

    List<Column> hashes() {
        List<Column> hashes = new ArrayList<>();
        // A table needs some column for INSERT to name.
        if (hashesKey() || layer.values().isEmpty()) {
            hashes.add(KEY_HASH);
        }
        if (layer.plan() instanceof Maintained.Store) {
            hashes.add(ROW_HASH);
        }
        return hashes;
    }

    @Override
    public Select read(String alias) {
        Map<Column, String> read = new HashMap<>();
        for (Column column : layer.values()) {
            String stored = alias + "." + name(column);
            read.put(column, asText.contains(column) ? DIALECT.cast(stored, column.type()) : stored);
        }
        return new Select(List.of(table.sql() + " " + alias), List.of(), read);
    }

    @Override
    public Select locate(String alias) {
        return read(alias).with(PostgresDialect.ROW_ID, alias + ".ctid");
    }

    @Override
    public String hasKey(String alias, Function<Column, String> key) {
        if (layer.keys().isEmpty()) {
            return "true";
        } else if (hashesKey()) {
            return matches(alias, KEY_HASH, layer.keys(), key, Sameness.EQUAL);
        }
        return layer.keys().stream()
                .map(column -> column.type().equal(alias + "." + name(column), key.apply(column)))
                .collect(joining(" AND "));
    }

    String isCopyOf(String alias, Function<Column, String> row) {
        return matches(alias, ROW_HASH, layer.values(), row, Sameness.IDENTICAL);
    }

    private String matches(
            String alias, Column hash, List<Column> columns, Function<Column, String> row, Sameness sameness) {
        List<String> wanted = DIALECT.comparands(columns, row, sameness);
        return alias + "." + name(hash) + " = " + DIALECT.hash(columns, wanted) + "\nAND "
                + DIALECT.same(columns, DIALECT.comparands(columns, read(alias)::value, sameness), wanted);
    }

    List<String> columnNames() {
        return names.keySet().stream().map(this::name).toList();
    }

    /** The same columns, with their types. */
    List<Column> storedColumns() {
        return names.keySet().stream().map(this::declared).toList();
    }

    Column declared(Column column) {
        return DIALECT.column(
                requireNonNull(names.get(column)), asText.contains(column) ? ColumnType.TEXT : column.type());
    }

    /** A column's value, in the type that the table holds it in. */
    String toStore(Column column, Function<Column, String> row) {
        return asText.contains(column) ? DIALECT.cast(row.apply(column), ColumnType.TEXT) : row.apply(column);
    }

    /** What to insert for a row, in the order of {@link #columnNames}. */
    List<String> columnValues(Function<Column, String> row) {
        List<String> items = new ArrayList<>(
                layer.values().stream().map(column -> toStore(column, row)).toList());
        for (Column hash : hashes()) {
            List<Column> hashed = hash.equals(KEY_HASH) ? layer.keys() : layer.values();
            Sameness sameness = hash.equals(KEY_HASH) ? Sameness.EQUAL : Sameness.IDENTICAL;
            items.add(DIALECT.hash(hashed, DIALECT.comparands(hashed, row, sameness)));
        }
        return items;
    }
}
