package dev.freshet.sql;

import org.jspecify.annotations.Nullable;

/**
 * A type, and what generated SQL may assume of its values.
 *
 * @param sql the type as a cast writes it, with its length or precision
 * @param base the same, with any domain replaced by the type under it
 * @param collation as COLLATE writes it, where that is not the type's default
 * @param equality the type's equality operator, or null where it has none (json, xml, point)
 * @param exact whether equal values are identical, which 1.0 and 1.00 are not
 * @param bounded whether every value fits in a b-tree entry
 */
public record ColumnType(
        String sql,
        String base,
        @Nullable String collation,
        Family family,
        @Nullable String equality,
        boolean exact,
        boolean hashable,
        boolean bounded) {

    /** The kinds of type that a strategy treats in a way of their own. */
    public enum Family {
        SMALL_INTEGER,
        BIG_INTEGER,
        FIXED_DECIMAL,
        FREE_DECIMAL,
        FLOAT,
        INTERVAL,
        MONEY,
        BOOLEAN,
        TEXT,
        ENUM,
        OTHER
    }

    public static final ColumnType BOOLEAN = simple("boolean", Family.BOOLEAN);
    public static final ColumnType INTEGER = simple("integer", Family.SMALL_INTEGER);
    public static final ColumnType BIGINT = simple("bigint", Family.BIG_INTEGER);
    public static final ColumnType TEXT = new ColumnType("text", "text", null, Family.TEXT, "=", true, true, false);

    private static ColumnType simple(String sql, Family family) {
        return new ColumnType(sql, sql, null, family, "=", true, true, true);
    }

    public boolean isDomain() {
        return !sql.equals(base);
    }

    public boolean isWholeNumber() {
        return family == Family.SMALL_INTEGER || family == Family.BIG_INTEGER;
    }

    /** The condition that two values are equal, for a type that has an equality. */
    public String equal(String left, String right) {
        return operand(left) + " " + equality + " " + operand(right);
    }

    /** An enum's operators do not take a domain over it. */
    private String operand(String value) {
        return family == Family.ENUM && isDomain() ? "CAST(" + value + " AS " + base + ")" : value;
    }

    /** The type as a column definition writes it. */
    public String declaration() {
        return sql + collateClause();
    }

    public String collateClause() {
        return collation == null ? "" : " COLLATE " + collation;
    }
}
