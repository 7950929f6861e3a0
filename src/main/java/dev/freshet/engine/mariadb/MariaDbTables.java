package dev.freshet.engine.mariadb;

import dev.freshet.engine.Tables;
import dev.freshet.sql.QualifiedName;
import dev.freshet.sql.Table;
import dev.freshet.sql.TableColumn;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Describes relations from the information schema. The server gives a table no lasting number, so its name is its identity. */
public record MariaDbTables(Server server) implements Tables {
    /** The comment on those columns of a view's table that the view does not show. */
    public static final String HIDDEN = "freshet: hidden";

    private static final String NAMED = " WHERE table_schema = ? AND table_name = ?";

    public static long idOf(QualifiedName name) {
        return Long.parseLong(Names.digest(Names.sql(name)).substring(0, 13), 16);
    }

    @Override
    public Optional<Table> find(QualifiedName name) {
        record Found(QualifiedName name, Table.Kind kind, long rows) {}
        if (!canExist(name)) {
            return Optional.empty();
        }
        return server
                .describe(
                        "SELECT table_schema, table_name, table_type, engine, table_rows FROM information_schema.tables"
                                + NAMED,
                        (row, index) ->
                                new Found(nameIn(row), kind(row.getString(3), row.getString(4)), row.getLong(5)),
                        name.schema(),
                        name.name())
                .stream()
                .findFirst()
                .map(found -> {
                    List<TableColumn> columns = columns(name);
                    List<TableColumn> key = found.kind() == Table.Kind.VIEW ? List.of() : primaryKey(name, columns);
                    return new Table(
                            idOf(found.name()),
                            found.name(),
                            found.kind(),
                            columns,
                            key,
                            false,
                            false,
                            false,
                            found.rows());
                });
    }

    @Override
    public Optional<Table> find(long id) {
        return server
                .describe("SELECT table_schema, table_name FROM information_schema.tables", (row, index) -> nameIn(row))
                .stream()
                .filter(name -> idOf(name) == id)
                .findFirst()
                .flatMap(this::find);
    }

    /** The name as the server has it, which differs in letter case where table names ignore that. */
    public Optional<QualifiedName> storedName(QualifiedName name) {
        return !canExist(name)
                ? Optional.empty()
                : server
                        .describe(
                                "SELECT table_schema, table_name FROM information_schema.tables" + NAMED,
                                (row, index) -> nameIn(row),
                                name.schema(),
                                name.name())
                        .stream()
                        .findFirst();
    }

    /** None for a view that no longer fits its tables. */
    public List<TableColumn> columns(QualifiedName name) {
        return server.describe(
                "SELECT column_name, column_type, collation_name, is_nullable FROM information_schema.columns" + NAMED
                        + " AND column_comment <> ? ORDER BY ordinal_position",
                (row, index) -> new TableColumn(
                        index + 1,
                        row.getString(1),
                        Types.of(row.getString(2), row.getString(3)),
                        row.getString(4).equals("NO")),
                name.schema(),
                name.name(),
                HIDDEN);
    }

    /** The columns that are computed whenever they are read. */
    public List<String> virtualColumns(QualifiedName name) {
        return server.describe(
                "SELECT column_name FROM information_schema.columns" + NAMED + " AND extra LIKE '%VIRTUAL%'",
                name.schema(),
                name.name());
    }

    /** The first column of each index. */
    public List<String> leadingColumns(QualifiedName name) {
        return server.describe(
                "SELECT coalesce(column_name, '') FROM information_schema.statistics" + NAMED + " AND seq_in_index = 1",
                name.schema(),
                name.name());
    }

    private List<TableColumn> primaryKey(QualifiedName name, List<TableColumn> columns) {
        return server
                .describe(
                        "SELECT column_name FROM information_schema.statistics" + NAMED
                                + " AND index_name = 'PRIMARY' ORDER BY seq_in_index",
                        name.schema(),
                        name.name())
                .stream()
                .flatMap(part -> columns.stream().filter(column -> column.name().equals(part)))
                .toList();
    }

    /** The server's names stay within the Basic Multilingual Plane, and it cannot even compare another. */
    private static boolean canExist(QualifiedName name) {
        return (name.schema() + name.name()).codePoints().allMatch(Character::isBmpCodePoint);
    }

    private static Table.Kind kind(String type, @Nullable String engine) {
        if (type.equals("VIEW")) {
            return Table.Kind.VIEW;
        }
        return type.equals("BASE TABLE") && "InnoDB".equals(engine) ? Table.Kind.TABLE : Table.Kind.OTHER;
    }

    public static QualifiedName nameIn(ResultSet row) throws SQLException {
        return new QualifiedName(row.getString(1), row.getString(2));
    }
}
