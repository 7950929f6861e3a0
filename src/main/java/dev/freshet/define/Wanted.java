package dev.freshet.define;

import dev.freshet.engine.NativeViews;
import dev.freshet.engine.SqlDefinitions;
import dev.freshet.run.RunOptions;
import dev.freshet.sql.QualifiedName;
import dev.freshet.timing.Schedule;
import dev.freshet.view.Catalog;
import dev.freshet.view.Definition;
import dev.freshet.view.RefreshOn;
import dev.freshet.view.ViewRequest;
import org.jspecify.annotations.Nullable;

/** A request for a view, checked and with its defaults filled in. */
record Wanted(
        QualifiedName name,
        Definition definition,
        @Nullable Schedule schedule,
        RefreshOn refreshOn,
        boolean realTime,
        RunOptions options,
        Origin origin) {

    /** Where the definition comes from. */
    sealed interface Origin {}

    record Request() implements Origin {}

    record Migration(SqlDefinitions.Pending pending) implements Origin {}

    record Adoption(NativeViews.NativeView replaced) implements Origin {}

    static Wanted of(
            Catalog catalog,
            QualifiedName name,
            Definition definition,
            ViewRequest request,
            RunOptions options,
            Origin origin) {
        catalog.commits().check(request);
        catalog.realTime().check(request);
        return new Wanted(
                name, definition, request.schedule(), request.refreshOn(), request.realTime(), options, origin);
    }
}
