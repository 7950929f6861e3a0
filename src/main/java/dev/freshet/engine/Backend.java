package dev.freshet.engine;

import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import org.springframework.jdbc.core.simple.JdbcClient;

/** The server's end of a connection. It is asked about, or ended, in a transaction on another connection to that server. */
public interface Backend {
    /**
     * False if it has gone, or is itself waiting for the network. Waiting for a lock counts as work.
     *
     * @param sinceRequest how long ago the service last sent it anything
     */
    boolean isWorking(JdbcClient other, Duration sinceRequest);

    /** Turns on whatever a new connection may do only with this kind of backend. */
    default void setUp(Connection connection) throws SQLException {}

    /** Ends its session, and so frees its locks. It does nothing if the session has gone. */
    void end(JdbcClient other);
}
