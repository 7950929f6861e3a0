package dev.freshet.engine.postgres.program;

import static java.util.stream.Collectors.joining;

import dev.freshet.compiler.delta.Change;
import dev.freshet.compiler.delta.Dialect;
import dev.freshet.compiler.delta.Expressions;
import dev.freshet.compiler.delta.Moment;
import dev.freshet.compiler.delta.Select;
import dev.freshet.compiler.plan.Column;
import dev.freshet.compiler.plan.Expr;
import dev.freshet.compiler.plan.Plan;
import dev.freshet.sql.ColumnType;
import dev.freshet.sql.Quoting;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.IntStream;

/** PostgreSQL's way of comparing, casting and hashing values of any type. */
public final class PostgresDialect implements Dialect {
    public static final PostgresDialect INSTANCE = new PostgresDialect();

    static final Column ROW_ID = new Column("row_id$", PostgresTypes.TID);

    /** A b-tree entry holds about 2,700 bytes. */
    private static final IndexLimits B_TREE = new IndexLimits(8, 1500);

    private static final Set<String> PLAIN_TYPES =
            Set.of("boolean", "date", "text", "timestamp with time zone", "timestamp without time zone", "uuid");

    /** Each must give what hash_record_extended gives for a row of that one value, since stored hashes are of either kind. */
    private static final Map<String, String> OWN_HASHES =
            Map.of("integer", "hashint4extended", "bigint", "hashint8extended", "text", "hashtextextended");

    private PostgresDialect() {}

    @Override
    public String quote(String name) {
        return Quoting.name(name);
    }

    Column column(String name, ColumnType type) {
        return new Column(name, quote(name), type);
    }

    @Override
    public IndexLimits indexLimits() {
        return B_TREE;
    }

    @Override
    public Column rowId() {
        return ROW_ID;
    }

    @Override
    public Optional<Plan.Definition> storedRowIds() {
        return Optional.of(new Plan.Definition(
                new Column("row_ids$", PostgresTypes.TID_ARRAY),
                Expr.sql("array_agg({}) FILTER (WHERE {} < 0)", Expr.of(ROW_ID), Expr.of(Change.WEIGHT))));
    }

    @Override
    public String lateral(String query) {
        return "LATERAL " + query;
    }

    @Override
    public String nullOf(ColumnType type) {
        // An outer join can pad a NOT NULL domain, which a cast of NULL would refuse.
        String value = type.isDomain() ? "(NULL::" + type.sql() + "[])[1]" : "NULL::" + type.sql();
        return "(" + value + type.collateClause() + ")";
    }

    @Override
    public String cast(String value, ColumnType type) {
        return "(CAST(" + value + " AS " + type.sql() + ")" + type.collateClause() + ")";
    }

    /** A value of a domain's base type as one of the domain, even if it is a NULL that the domain refuses. */
    String asDomain(String value, ColumnType type) {
        return "(CASE WHEN %s THEN %s ELSE %s END)".formatted(isNull(value, type), nullOf(type), cast(value, type));
    }

    @Override
    public String spelling(String value) {
        return "(ROW(" + value + ")::text)";
    }

    @Override
    public boolean canGroup(ColumnType type) {
        // One GROUP BY cannot mix types that only sort with types that only hash.
        return type.hashable();
    }

    @Override
    public String anyValue(String value) {
        return "freshet_internal.any_value(" + value + ")";
    }

    @Override
    public String isNull(String value, ColumnType type) {
        return value + (type.family() == ColumnType.Family.OTHER ? " IS NOT DISTINCT FROM NULL" : " IS NULL");
    }

    @Override
    public String sameKey(List<Column> columns, Function<Column, String> left, Function<Column, String> right) {
        return matches(
                columns,
                comparands(columns, left, Expressions.Sameness.EQUAL),
                comparands(columns, right, Expressions.Sameness.EQUAL));
    }

    /** The condition that two lists of these columns' comparands are the same, in a form that a hash join can use. */
    String matches(List<Column> columns, List<String> one, List<String> other) {
        return hash(columns, one) + " = " + hash(columns, other) + "\nAND " + same(columns, one, other);
    }

    @Override
    public Optional<String> isAmong(String value, String query) {
        return Optional.of(value + " = ANY (ARRAY" + Select.parenthesised(query) + ")");
    }

    @Override
    public String moment(Moment moment) {
        return moment == Moment.PRESENT ? "freshet_internal.moment()" : "CAST(" + ClockSteps.AS_OF + " AS timestamptz)";
    }

    @Override
    public String series(String first, String last) {
        return "generate_series(" + first + ", " + last + ")";
    }

    @Override
    public String byteLength(String text) {
        return "octet_length(" + text + ")";
    }

    @Override
    public String fence() {
        return "OFFSET 0";
    }

    /** OFFSET 0 would stop the planner, but not EXPLAIN from spelling the query out in each of its readers. */
    @Override
    public Optional<String> computedOnce(String query) {
        return Optional.of("LATERAL (WITH once$ AS MATERIALIZED " + Select.parenthesised(query) + " TABLE once$)");
    }

    List<String> comparands(List<Column> columns, Function<Column, String> values, Expressions.Sameness sameness) {
        return new Expressions(this).grouping(columns, values, sameness);
    }

    /**
     * The hash of these columns' comparands. It fits an index whatever their length, and is the same for NULLs. That of a
     * row of one number or text is the value's own, and so needs no row to be built.
     */
    String hash(List<Column> columns, List<String> values) {
        String function = values.size() == 1 && hasPlainEquality(columns.get(0).type())
                ? OWN_HASHES.get(columns.get(0).type().base())
                : null;
        return function == null
                ? "hash_record_extended(ROW(" + String.join(", ", values) + "), 0)"
                : "coalesce(%s(%s, 0), 0)".formatted(function, values.get(0));
    }

    /**
     * Whether these columns' comparands are the same. Unlike a bare IS NOT DISTINCT FROM, it uses each type's own equality
     * and does not shrink the planner's estimate. No rows are built where the types allow.
     */
    String same(List<Column> columns, List<String> left, List<String> right) {
        if (columns.isEmpty() || !columns.stream().map(Column::type).allMatch(PostgresDialect::hasPlainEquality)) {
            return "record_eq(ROW(" + String.join(", ", left) + "), ROW(" + String.join(", ", right) + "))";
        }
        return IntStream.range(0, left.size())
                .mapToObj(index -> left.get(index) + " IS NOT DISTINCT FROM " + right.get(index))
                .collect(joining(" AND ", "CASE WHEN ", " THEN true END"));
    }

    /** No operator that a user defines can take the place of these types' own. */
    private static boolean hasPlainEquality(ColumnType type) {
        return !type.isDomain() && (type.isWholeNumber() || PLAIN_TYPES.contains(type.base()));
    }
}
