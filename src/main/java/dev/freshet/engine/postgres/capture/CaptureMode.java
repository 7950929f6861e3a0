package dev.freshet.engine.postgres.capture;

/** How a log's entries are written. {@code wanted_mode}, in {@code R__21_statement_capture.sql}, chooses. */
enum CaptureMode {
    /** By row triggers, with every value in its entry, as the programs of release 0.1.0 expect. */
    PLAIN,
    /** By row triggers, leaving out the long values that an update does not change. */
    ROW,
    /** By statement triggers, in batches. Row triggers serve the replica role, and rows with long values. */
    STATEMENT
}
