package dev.freshet.engine.mariadb.program;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import dev.freshet.compiler.delta.ChangeSource;
import dev.freshet.compiler.delta.Select;
import dev.freshet.compiler.layer.TableLog;
import dev.freshet.compiler.plan.Column;
import dev.freshet.compiler.plan.Plan;
import dev.freshet.compiler.plan.Plans;
import dev.freshet.engine.StoredLog;
import dev.freshet.engine.mariadb.Names;
import dev.freshet.engine.mariadb.Position;
import dev.freshet.engine.mariadb.Types;
import dev.freshet.sql.Table;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/** The steps that find which entries of a view's logs are pending, and that then move its positions past them. */
final class LogPositions {
    private static final Column BLOCK = new Column("block", Types.of("bigint unsigned", null));
    private static final Column BITS = new Column("bits", BLOCK.type());
    private static final List<Column> COUNTS = Stream.of("inserts", "updates", "deletes")
            .map(name -> new Column(name, BLOCK.type()))
            .toList();

    private record Log(Table table, StoredLog stored, Position position, int number) {
        String variable(String what) {
            return what + "$" + number;
        }

        /** Session variables, since the prepared statement that explains a step cannot see the procedure's own. */
        List<String> bounds() {
            return List.of("@freshet_floor_" + number, "@freshet_past_bits_" + number);
        }

        Select pending() {
            return position.pending(stored.entries(), bounds().get(0), bounds().get(1));
        }

        String anyPending() {
            return variable("pending") + " > 0";
        }
    }

    private final Map<Long, Log> logs = new LinkedHashMap<>();

    LogPositions(long viewId, List<Plan.Scan> scans, Map<Long, StoredLog> stored) {
        for (Plan.Scan scan : scans) {
            StoredLog log = requireNonNull(stored.get(scan.table().id()));
            logs.putIfAbsent(
                    scan.table().id(), new Log(scan.table(), log, new Position(log.id(), viewId), logs.size() + 1));
        }
    }

    ChangeSource source(Plan.Scan scan, List<Column> read) {
        Log log = requireNonNull(logs.get(scan.table().id()));
        var pending = new TableLog.PlainEntries(
                log.pending().where("entry$.op IN ('U', 'D')"),
                log.pending().where("entry$.op IN ('U', 'I')"),
                log.anyPending());
        return new TableLog(
                scan, read, Names.sql(scan.table().name()), log.stored().slots(), pending, MariaDbDialect.INSTANCE);
    }

    void findPending(ProcedureSteps steps) {
        for (Log log : logs.values()) {
            steps.declare(log.variable("pending"));
            steps.assign(
                    "Read the view's position in the log of " + log.table().name(),
                    log.position().boundsQuery(),
                    log.bounds());
            steps.assign(
                    "See whether the log of " + log.table().name() + " has pending entries",
                    "SELECT EXISTS " + Select.parenthesised(log.pending().sqlOf(List.of("1"))),
                    List.of(log.variable("pending")));
        }
    }

    /** Counts the entries too, which saves a pass over them. */
    void consume(ProcedureSteps steps) {
        for (Log log : logs.values()) {
            COUNTS.forEach(count -> steps.declare(log.variable(count.name())));
            String counting = COUNTS.stream()
                    .map(count ->
                            "%1$s = %1$s + %2$s".formatted(log.variable(count.name()), ProcedureSteps.fetched(count)))
                    .collect(joining(", ", ";\nSET ", ""));
            steps.forEach(
                    "Move the view's position in the log of " + log.table().name(),
                    log.anyPending(),
                    Position.blocksOf(log.pending(), Position.COUNTS),
                    Plans.concat(List.of(BLOCK, BITS), COUNTS),
                    log.position().mark(ProcedureSteps.fetched(BLOCK), ProcedureSteps.fetched(BITS)) + counting);
        }
    }

    /** For each of inserts, updates and deletes, the SQL for how many were consumed. */
    List<String> consumed() {
        return COUNTS.stream()
                .map(count -> logs.values().stream()
                        .map(log -> " + " + log.variable(count.name()))
                        .collect(joining("", "0", "")))
                .toList();
    }
}
