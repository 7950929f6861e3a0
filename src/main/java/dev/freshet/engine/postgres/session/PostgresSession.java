package dev.freshet.engine.postgres.session;

import dev.freshet.engine.CatalogVersion;
import dev.freshet.engine.SessionEngine;
import dev.freshet.engine.postgres.KeptPlans;
import dev.freshet.engine.postgres.Statements;
import dev.freshet.sql.QualifiedName;
import dev.freshet.sql.Quoting;
import dev.freshet.sql.Template;
import java.sql.PreparedStatement;
import java.sql.SQLException;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import javax.sql.DataSource;
import org.postgresql.core.BaseConnection;
import org.postgresql.core.TransactionState;
import org.springframework.dao.DataAccessException;
import org.springframework.jdbc.core.ConnectionCallback;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.jdbc.core.simple.JdbcClient;

/** Every setting made here is local to a transaction, so that a pooler may hand the connection to anyone next. */
public final class PostgresSession implements SessionEngine {
    private static final int OLDEST_VERSION = 15;

    /** Makes the server notice a killed service during a statement, and release its locks. */
    private static final String WATCH_CLIENT = "SET LOCAL client_connection_check_interval = '500ms'";

    /**
     * These replace the limits of the database or role, which are meant for the application: runs have their own
     * timeout. The idle limit frees the user's tables if this service freezes, or its host vanishes, while it holds them.
     */
    private static final String OWN_LIMITS = """
            SET LOCAL statement_timeout = 0;
            SET LOCAL idle_in_transaction_session_timeout = '1min'""";

    private static final Duration LOCK_WAIT = Duration.ofMinutes(1);

    private static final int FIRST_WITH_TRANSACTION_TIMEOUT = 17;

    private final DataSource dataSource;
    private final JdbcClient jdbc;
    private final Statements statements;
    private volatile String transactionSettings = OWN_LIMITS;

    public PostgresSession(DataSource dataSource) {
        this.dataSource = dataSource;
        jdbc = JdbcClient.create(dataSource);
        statements = new Statements(dataSource);
    }

    @Override
    public void migrate() {
        int version = jdbc.sql("SELECT current_setting('server_version_num')::integer / 10000")
                .query(Integer.class)
                .single();
        if (version < OLDEST_VERSION) {
            throw new IllegalStateException(
                    "Freshet needs PostgreSQL " + OLDEST_VERSION + " or later, and this is " + version);
        }
        transactionSettings = OWN_LIMITS
                + (version >= FIRST_WITH_TRANSACTION_TIMEOUT ? "; SET LOCAL transaction_timeout = 0" : "")
                + (canWatchClient() ? "; " + WATCH_CLIENT : "");
        Migrations.apply(dataSource);
    }

    @Override
    public void refuseNewerCatalog() {
        CatalogVersion.POSTGRESQL.refuseNewer(jdbc);
    }

    /** Servers on Windows refuse the setting. */
    private boolean canWatchClient() {
        try {
            statements.execute("DO $$ BEGIN " + WATCH_CLIENT + "; END $$");
            return true;
        } catch (DataAccessException refusal) {
            if (failureIn(refusal).map(Failure::kind).equals(Optional.of(Failure.Kind.BAD_VALUE))) {
                return false;
            }
            throw refusal;
        }
    }

    @Override
    public String serverVersion() {
        return jdbc.sql("SHOW server_version").query(String.class).single();
    }

    @Override
    public void begin(Isolation isolation) {
        statements.executeOften(opening(isolation, LOCK_WAIT));
    }

    /** The statement that takes the locks begins with {@link #opening}. */
    @Override
    public void beginRefresh() {}

    /** The statements that set a transaction up, with a limit on its waits for locks. They can be repeated. */
    public String opening(Isolation isolation, Duration lockWait) {
        String level = isolation == Isolation.SNAPSHOT ? "REPEATABLE READ" : "READ COMMITTED";
        return "SET TRANSACTION ISOLATION LEVEL " + level + "; " + transactionSettings + "; " + lockTimeout(lockWait);
    }

    public static String lockTimeout(Duration limit) {
        // Zero would mean no limit.
        return "SET LOCAL lock_timeout = " + Math.max(limit.toMillis(), 1);
    }

    @Override
    public Optional<String> endOfLazyInsert() {
        return Optional.of("\nRETURNING id, set_config('synchronous_commit', 'off', true)");
    }

    @Override
    public void keepPlan(PreparedStatement statement) throws SQLException {
        KeptPlans.keep(statement);
    }

    @Override
    public boolean isDoomed() {
        ConnectionCallback<TransactionState> state =
                connection -> connection.unwrap(BaseConnection.class).getTransactionState();
        return new JdbcTemplate(dataSource).execute(state) == TransactionState.FAILED;
    }

    @Override
    public void limitLockWaits(Duration limit, String label) {
        statements.execute(Template.of("""
                SET LOCAL lock_timeout = ${limit};
                SET LOCAL application_name = ${label}
                """)
                .with("limit", Math.max(1, limit.toMillis()))
                .with("label", Quoting.literal(label))
                .render());
    }

    @Override
    public List<Blocker> blockersOf(String label) {
        return Blockers.of(jdbc, label);
    }

    @Override
    public Optional<Failure> failureIn(Throwable exception) {
        return Failures.in(exception);
    }

    @Override
    public List<String> defaultSearchPath() {
        return jdbc.sql("""
                SELECT name FROM unnest(current_schemas(false)) WITH ORDINALITY path(name, position)
                WHERE name !~ '^pg_' ORDER BY position
                """).query((row, index) -> row.getString(1)).list();
    }

    /** The driver sends the JVM's zone as it connects, which hides the server's, so this looks where that is set. */
    @Override
    public String defaultTimeZone() {
        return jdbc.sql("""
                SELECT substr(setting, length('timezone=') + 1)
                FROM pg_db_role_setting, unnest(setconfig) setting
                WHERE setdatabase IN (0, (SELECT oid FROM pg_database WHERE datname = current_database()))
                  AND setrole IN (0, (SELECT oid FROM pg_roles WHERE rolname = session_user))
                  AND setting ILIKE 'timezone=%'
                ORDER BY setrole = 0, setdatabase = 0
                LIMIT 1
                """).query(String.class).optional().orElseGet(this::serverTimeZone);
    }

    private String serverTimeZone() {
        boolean readsConfiguration = jdbc.sql("""
                SELECT has_table_privilege('pg_file_settings', 'SELECT')
                   AND has_function_privilege('pg_show_all_file_settings()', 'EXECUTE')
                """).query(Boolean.class).single();
        // initdb gives both settings one value, and anyone may read the second.
        return jdbc.sql(readsConfiguration ? """
                SELECT coalesce(
                    (SELECT setting FROM pg_file_settings WHERE lower(name) = 'timezone' AND applied),
                    current_setting('log_timezone'))
                """ : "SHOW log_timezone")
                .query(String.class)
                .single();
    }

    @Override
    public Optional<QualifiedName> resolve(List<String> parts) {
        int count = parts.size();
        if (count > 3) {
            return Optional.empty();
        }
        // to_regclass would raise an error for a schema that the user may not use.
        return jdbc.sql("""
                SELECT n.nspname, c.relname
                FROM pg_class c JOIN pg_namespace n ON n.oid = c.relnamespace
                WHERE c.relname = :name::name
                  AND coalesce(n.nspname = :schema::name, pg_table_is_visible(c.oid))
                  AND coalesce(current_database() = :database::name, true)
                """)
                .param("name", parts.get(count - 1))
                .param("schema", count > 1 ? parts.get(count - 2) : null)
                .param("database", count > 2 ? parts.get(0) : null)
                .query((row, index) -> new QualifiedName(row.getString(1), row.getString(2)))
                .optional();
    }
}
