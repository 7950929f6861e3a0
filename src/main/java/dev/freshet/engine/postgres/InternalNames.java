package dev.freshet.engine.postgres;

import dev.freshet.sql.QualifiedName;
import dev.freshet.sql.Quoting;

/** The names of a view's objects in the schema that only the service uses. */
public final class InternalNames {
    public static final String SCHEMA = "freshet_internal";

    private InternalNames() {}

    public static QualifiedName of(long viewId, String part) {
        return new QualifiedName(SCHEMA, Quoting.fit("view_" + viewId + "_" + part, ""));
    }

    /** The plain view that holds the query, bound. */
    public static QualifiedName definition(long viewId) {
        return of(viewId, "query");
    }

    /** The table of the rows that the view shows: the query's columns, then any hidden ones. */
    public static QualifiedName result(long viewId) {
        return of(viewId, "result");
    }

    /** The name under which a draft is published. */
    public static QualifiedName draft(long viewId) {
        return of(viewId, "draft");
    }

    /** The table of one row that holds the columns that only show the clock, if there are any. */
    public static QualifiedName stamps(long viewId) {
        return of(viewId, "moment");
    }

    /** Whether this is a table that some view shows: its {@link #result} or its {@link #stamps}. */
    public static boolean isShown(QualifiedName table) {
        return table.schema().equals(SCHEMA) && table.name().matches("view_\\d+_(result|moment)");
    }

    /** The id of the view that {@link #isShown shows} a table. */
    public static long viewOf(QualifiedName table) {
        return Long.parseLong(table.name().replaceAll("\\D", ""));
    }

    /** Whether this is some view's {@link #result} table. */
    public static boolean isResult(QualifiedName table) {
        return table.schema().equals(SCHEMA) && table.name().matches("view_\\d+_result");
    }
}
