package dev.freshet.sql;

import java.util.List;
import java.util.Optional;

/**
 * A relation as the database describes it now.
 *
 * @param id the database's own identity for it, which a rename keeps
 * @param primaryKey empty where there is none
 * @param keyAlwaysHolds whether no statement can end with two rows that share a primary key, as one can if that is deferrable
 * @param inherited whether other tables inherit from it, partitions apart
 * @param rowSecurity whether a policy filters what Freshet's role reads from it
 */
public record Table(
        long id,
        QualifiedName name,
        Kind kind,
        List<TableColumn> columns,
        List<TableColumn> primaryKey,
        boolean keyAlwaysHolds,
        boolean inherited,
        boolean rowSecurity,
        long estimatedRows) {

    public enum Kind {
        TABLE,
        PARTITIONED_TABLE,
        UNLOGGED_TABLE,
        VIEW,
        OTHER
    }

    public Optional<TableColumn> column(String columnName) {
        return columns.stream()
                .filter(column -> column.name().equals(columnName))
                .findFirst();
    }
}
