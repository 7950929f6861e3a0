package dev.freshet.engine.postgres;

import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.SQLException;
import org.postgresql.PGConnection;
import org.postgresql.PGStatement;

/**
 * Named prepared statements, for the few that every refresh sends. The rest stay unnamed, since a named one fails once a
 * user's view changes its columns.
 */
public final class KeptPlans {
    /** The driver's threshold for a connection on which only the statements that ask for it are named. */
    private static final int ON_REQUEST = Integer.MAX_VALUE;

    private static final int NEVER = 0;

    private KeptPlans() {}

    /** For a connection that has a session of its own, which a pooler does not give. */
    public static void allowOn(Connection connection) throws SQLException {
        connection.unwrap(PGConnection.class).setPrepareThreshold(ON_REQUEST);
    }

    /** Has the server keep the statement's plan, where that is allowed. */
    public static void keep(PreparedStatement statement) throws SQLException {
        PGStatement own = statement.unwrap(PGStatement.class);
        boolean allowed = own.getPrepareThreshold() != NEVER;
        if (allowed) {
            own.setPrepareThreshold(1);
        }
    }
}
