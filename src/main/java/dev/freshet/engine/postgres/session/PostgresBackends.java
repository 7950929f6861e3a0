package dev.freshet.engine.postgres.session;

import dev.freshet.engine.Backend;
import dev.freshet.engine.postgres.KeptPlans;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.time.OffsetDateTime;
import org.postgresql.PGConnection;
import org.springframework.jdbc.core.simple.JdbcClient;

/** Finds the process that serves a connection, in {@code pg_stat_activity}. */
public final class PostgresBackends {
    private static final String WORKING = " AND wait_event_type IS DISTINCT FROM 'Client'";

    private PostgresBackends() {}

    /** A pooler greets its clients with process ids of its own making. */
    public static Backend of(JdbcClient connection) {
        return connection
                .sql("SELECT pg_backend_pid(), clock_timestamp()")
                .<Backend>query((row, index) -> {
                    int greeted = row.getStatement()
                            .getConnection()
                            .unwrap(PGConnection.class)
                            .getBackendPID();
                    return greeted == row.getInt(1)
                            ? new Direct(greeted, row.getObject(2, OffsetDateTime.class))
                            : new Pooled();
                })
                .single();
    }

    /** A role that the login switches to by default may neither see nor end that login's sessions. */
    private static JdbcClient asLogin(JdbcClient other) {
        other.sql("SET LOCAL ROLE NONE").update();
        return other;
    }

    /** A process that started after {@code seenAt} is another one, which has been given the same id. */
    private record Direct(int pid, OffsetDateTime seenAt) implements Backend {
        private static final String FROM = " FROM pg_stat_activity WHERE pid = ? AND backend_start <= ?";

        @Override
        public void setUp(Connection connection) throws SQLException {
            KeptPlans.allowOn(connection);
        }

        @Override
        public boolean isWorking(JdbcClient other, Duration sinceRequest) {
            return asLogin(other)
                    .sql("SELECT count(*) > 0" + FROM + WORKING)
                    .params(pid, seenAt)
                    .query(Boolean.class)
                    .single();
        }

        @Override
        public void end(JdbcClient other) {
            asLogin(other)
                    .sql("SELECT pg_terminate_backend(pid)" + FROM)
                    .params(pid, seenAt)
                    .query()
                    .singleColumn();
        }
    }

    /** Whichever process a pooler has lent the connection. */
    private record Pooled() implements Backend {
        /** Allows for the time that this question takes to arrive. */
        private static final Duration SLACK = Duration.ofSeconds(2);

        /** Any statement of Freshet's that began after the request was sent may be the one. */
        @Override
        public boolean isWorking(JdbcClient other, Duration sinceRequest) {
            return asLogin(other)
                    .sql("""
                            SELECT count(*) > 0 FROM pg_stat_activity
                            WHERE pid <> pg_backend_pid() AND datname = current_database() AND usename = session_user
                              AND (application_name LIKE 'freshet%' OR application_name = current_setting('application_name'))
                              AND coalesce(query_start >= now() - ? * interval '1 millisecond', true)\
                            """ + WORKING)
                    .param(sinceRequest.plus(SLACK).toMillis())
                    .query(Boolean.class)
                    .single();
        }

        /** The process may be serving the application by now. Its transaction's idle limit frees the locks. */
        @Override
        public void end(JdbcClient other) {}
    }
}
