package dev.freshet.log;

import dev.freshet.diagnostic.ErrorCode;
import dev.freshet.engine.LogEngine;
import dev.freshet.engine.LogLayout;
import dev.freshet.sql.Table;
import java.util.List;
import java.util.Optional;

/** Gets a claimed log capturing again. Its readers still need a complete refresh for what it missed. */
final class CaptureRepair {
    private CaptureRepair() {}

    /** It leaves alone what is sound, and what only the table's owner can put right. */
    static void mend(LogCatalog catalog, LogRow log) {
        LogEngine engine = catalog.engine();
        Optional<LogEngine.Fault> fault = engine.fault(log.savedId());
        if (fault.isEmpty() || !isMendable(catalog, log, fault.get())) {
            return;
        }
        LogLayout layout = catalog.lockedLayout(log);
        if (!engine.rearm(layout)) {
            rebuild(catalog, layout.including(List.of()), fault.get());
        }
    }

    /** Extends a log to the children that its table has had since it was made, where they can be logged. */
    static void coverChildren(LogCatalog catalog, LogRow log) {
        Table table = catalog.tableOf(log);
        if (catalog.missesChildren(log, table)
                && catalog.engine().childRefusals(table).isEmpty()) {
            mend(catalog, log);
            LogLayout layout = catalog.lockedLayout(log);
            if (catalog.missesChildren(log, layout.table())) {
                catalog.engine().coverChildren(layout);
            }
        }
    }

    /** Claims a log, and sees to what has become of its table. */
    static void tend(LogCatalog catalog, long logId) {
        catalog.change(logId, log -> catalog.layout(log).ifPresent(catalog.engine()::tend));
    }

    static void rebuild(LogCatalog catalog, LogLayout log, LogEngine.Fault reason) {
        catalog.engine().install(log);
        catalog.viewIds(log.id()).forEach(view -> catalog.engine().readers().skipToPresent(log.id(), view, reason));
    }

    private static boolean isMendable(LogCatalog catalog, LogRow log, LogEngine.Fault fault) {
        Optional<Table> table = catalog.engine().tableOf(log.savedId());
        if (log.suspended() || table.isEmpty()) {
            return false;
        }
        boolean childrenAllow = catalog.missesChildren(log, table.get())
                || catalog.engine().childRefusals(table.get()).isEmpty();
        return fault.code() == ErrorCode.DATABASE_RESTORED
                || (childrenAllow
                        && catalog.engine().refusals(table.get(), List.of()).isEmpty());
    }
}
