package dev.freshet.support;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import dev.freshet.sql.Quoting;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.atomic.AtomicInteger;

/** One open connection, like a psql session: it commits each statement until a test says BEGIN. Values are text. */
public final class Sql implements AutoCloseable {
    private static final AtomicInteger SCHEMAS = new AtomicInteger();

    private final Connection connection;
    private String schema = "public";

    private Sql(Connection connection) {
        this.connection = connection;
    }

    /** To the shared service's database, as its owner. */
    public static Sql owner() {
        return Postgres.shared().owner(Postgres.DATABASE);
    }

    public static Sql superuser() {
        return Postgres.shared().superuser(Postgres.DATABASE);
    }

    /** As {@link #owner}, in a new schema that no other test uses. */
    public static Sql inFreshSchema() {
        return owner().useFreshSchema();
    }

    public static Sql connect(String jdbcUrl, String user, String password) {
        try {
            Sql sql = new Sql(DriverManager.getConnection(jdbcUrl, user, password));
            // The driver sends the JVM's zone, and views default to the server's.
            sql.execute("SELECT set_config('TimeZone', current_setting('log_timezone'), false)");
            return sql;
        } catch (SQLException failure) {
            throw new SqlFailure("connect to " + jdbcUrl, failure);
        }
    }

    /** To a server of any vendor, on which only the methods that take SQL of the caller's own will work. */
    public static Sql connectTo(String jdbcUrl, String user, String password) {
        try {
            return new Sql(DriverManager.getConnection(jdbcUrl, user, password));
        } catch (SQLException failure) {
            throw new SqlFailure("connect to " + jdbcUrl, failure);
        }
    }

    public Sql useFreshSchema() {
        String name = "test" + SCHEMAS.incrementAndGet();
        execute("CREATE SCHEMA " + name);
        return use(name);
    }

    /** Makes the schema the whole search path. */
    public Sql use(String schema) {
        this.schema = schema;
        execute("SET search_path = " + Quoting.name(schema));
        return this;
    }

    public String schema() {
        return schema;
    }

    public Connection connection() {
        return connection;
    }

    /** Runs each text, which may hold several statements. */
    public void execute(String... texts) {
        for (String text : texts) {
            try (Statement statement = connection.createStatement()) {
                statement.setEscapeProcessing(false);
                statement.execute(text);
            } catch (SQLException failure) {
                throw new SqlFailure(text, failure);
            }
        }
    }

    /** The only column of the only row, or null for NULL. */
    public String value(String query) {
        List<List<String>> table = table(query);
        assertThat(table).as(query).hasSize(1);
        assertThat(table.get(0)).as(query).hasSize(1);
        return table.get(0).get(0);
    }

    public long number(String query) {
        return Long.parseLong(value(query));
    }

    /** Each row as {@code psql -At} prints it: columns between bars, and NULL as nothing. */
    public List<String> rows(String query) {
        return table(query).stream()
                .map(row ->
                        row.stream().map(value -> Objects.toString(value, "")).collect(joining("|")))
                .toList();
    }

    public List<List<String>> table(String query) {
        try (Statement statement = connection.createStatement()) {
            statement.setEscapeProcessing(false);
            List<List<String>> table = new ArrayList<>();
            try (ResultSet rows = statement.executeQuery(query)) {
                while (rows.next()) {
                    List<String> row = new ArrayList<>();
                    for (int column = 1; column <= rows.getMetaData().getColumnCount(); column++) {
                        row.add(rows.getString(column));
                    }
                    table.add(row);
                }
            }
            return table;
        } catch (SQLException failure) {
            throw new SqlFailure(query, failure);
        }
    }

    /** The view has the query's columns, types and rows, duplicates counted. Numbers compare by value. */
    public void assertViewEqualsQuery(String view, String query) {
        execute("CREATE TEMPORARY VIEW expected_rows AS " + query + "\n");
        try {
            assertThat(columnsOf(view)).as("columns of %s", view).isEqualTo(columnsOf("pg_temp.expected_rows"));
            assertThat(rows("""
                    WITH actual AS (SELECT to_jsonb(v.*) AS r FROM %s v),
                         expected AS (SELECT to_jsonb(q.*) AS r FROM pg_temp.expected_rows q)
                    (SELECT 'extra ' || r::text FROM (TABLE actual EXCEPT ALL TABLE expected) d LIMIT 5)
                    UNION ALL
                    (SELECT 'missing ' || r::text FROM (TABLE expected EXCEPT ALL TABLE actual) d LIMIT 5)
                    """.formatted(view)))
                    .as("differences between %s and %s", view, query)
                    .isEmpty();
        } finally {
            execute("DROP VIEW pg_temp.expected_rows");
        }
    }

    /** Whether a read of a real-time view would now correct its stored rows, rather than run its query. */
    public boolean isCorrected(String view) {
        long id = number("SELECT view_id FROM freshet_catalog.view_state WHERE relation = " + Quoting.literal(view)
                + "::regclass");
        return value("SELECT usable$ FROM freshet_internal.view_" + id + "_correction()")
                .equals("t");
    }

    private List<String> columnsOf(String relation) {
        return rows("""
                SELECT attname, format_type(atttypid, atttypmod) FROM pg_attribute
                WHERE attrelid = %s::regclass AND attnum > 0 AND NOT attisdropped ORDER BY attnum
                """.formatted(Quoting.literal(relation)));
    }

    @Override
    public void close() {
        try {
            connection.close();
        } catch (SQLException failure) {
            throw new SqlFailure("close", failure);
        }
    }
}
