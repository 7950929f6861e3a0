-- How FORCE chooses: by the view's own past refreshes where those settle it, and otherwise by the share of rows changed.

-- From the statistics, scaled to the table's present size. One that has none is taken to hold 100 rows a page.
CREATE OR REPLACE FUNCTION freshet_internal.estimated_rows(relation oid) RETURNS double precision
LANGUAGE plpgsql STABLE SET plan_cache_mode = auto AS $$
BEGIN
    RETURN (
        SELECT sum(pg_relation_size(c.oid) / current_setting('block_size')::integer
                   * CASE WHEN c.reltuples > 0 AND c.relpages > 0 THEN c.reltuples / c.relpages ELSE 100 END)
        FROM pg_class c
        WHERE c.oid = ANY (CASE WHEN (SELECT relhassubclass FROM pg_class WHERE oid = relation)
                                THEN freshet_internal.table_tree(relation) ELSE ARRAY[relation] END));
END
$$;

-- A change to a share of any table's rows is taken to touch that share of the view's work.
CREATE OR REPLACE FUNCTION freshet_internal.size_of_change(
    tables oid[], pending bigint[], OUT all_rows double precision, OUT changes bigint, OUT share double precision)
LANGUAGE plpgsql STABLE AS $$
DECLARE
    table_rows double precision;
BEGIN
    all_rows := 0;
    changes := 0;
    share := 0;
    FOR i IN 1 .. cardinality(tables) LOOP
        table_rows := greatest(freshet_internal.estimated_rows(tables[i]), 1);
        all_rows := all_rows + table_rows;
        changes := changes + pending[i];
        share := least(share + pending[i] / table_rows, 1);
    END LOOP;
END
$$;

-- By the share of rows changed, unless the method was asked for or only one is possible.
CREATE OR REPLACE FUNCTION freshet_internal.choose_method(
    requested text, obstacle text, break_even double precision DEFAULT 0,
    tables oid[] DEFAULT '{}', pending bigint[] DEFAULT '{}', OUT method text, OUT reason text)
LANGUAGE plpgsql STABLE AS $$
DECLARE
    few_rows CONSTANT integer := 1000;
    size record;
BEGIN
    IF requested IN ('FAST', 'COMPLETE') THEN
        method := requested;
        reason := requested || ' was asked for.';
    ELSIF obstacle IS NOT NULL THEN
        method := 'COMPLETE';
        reason := 'A fast refresh is not possible: ' || obstacle;
    ELSIF 0 = ALL (pending) THEN
        method := 'FAST';
        reason := 'No change is pending.';
    ELSE
        size := freshet_internal.size_of_change(tables, pending);
        method := CASE WHEN size.share > break_even AND size.all_rows + size.changes > few_rows THEN 'COMPLETE' ELSE 'FAST' END;
        reason := CASE WHEN method = 'FAST' AND size.share > break_even
            THEN format('%s pending changes to small tables are cheap to apply.', size.changes)
            ELSE format('%s pending changes touch about %s%% of the rows; a fast refresh is the cheaper up to %s%%.',
                        size.changes, trim_scale(round((100 * size.share)::numeric, 3)), round(100 * break_even)) END;
    END IF;
END
$$;

-- Overrules that choice where past refreshes show it to be the dearer. A larger change takes no less time than a smaller,
-- and no more than in proportion, so each fast refresh bounds the time of any other. Two have to agree, since one may
-- have been slowed by chance.
CREATE OR REPLACE FUNCTION freshet_internal.learned_method(
    view_id bigint, tables oid[], pending bigint[], INOUT method text, INOUT reason text)
LANGUAGE plpgsql STABLE SET plan_cache_mode = auto AS $$
DECLARE
    few_rows CONSTANT integer := 1000;
    bound oid := to_regclass(format('freshet_internal.view_%s_query', view_id));
    change record := freshet_internal.size_of_change(tables, pending);
    touched double precision := change.share * change.all_rows;
    complete_ms double precision;
    least_ms double precision;
    most_ms double precision;
BEGIN
    SELECT min(least(ms, previous_ms) * change.all_rows / size)
               FILTER (WHERE magnitude < 0 AND change.all_rows BETWEEN size / 4 AND size * 4),
           max(least(ms, previous_ms) * least(touched / size, 1)) FILTER (WHERE magnitude >= 0 AND previous_ms IS NOT NULL),
           min(ms * greatest(touched / size, 1)) FILTER (WHERE magnitude >= 0)
    INTO complete_ms, least_ms, most_ms
    FROM freshet_catalog.refresh_cost WHERE definition = bound;
    IF method = 'FAST' AND least(least_ms, most_ms) > 1.1 * complete_ms + 5 AND least_ms IS NOT NULL AND change.all_rows > few_rows THEN
        method := 'COMPLETE';
        reason := format('By the view''s earlier runs, %s pending changes would take at least %s ms, and a complete refresh about %s ms.',
                         change.changes, round(least(least_ms, most_ms)), round(complete_ms));
    ELSIF method = 'COMPLETE' AND most_ms < complete_ms THEN
        method := 'FAST';
        reason := format('By the view''s earlier runs, %s pending changes take at most %s ms, and a complete refresh about %s ms.',
                         change.changes, round(most_ms), round(complete_ms));
    END IF;
END
$$;

-- Each complete refresh makes fast ones look a little cheaper, so that they are tried again in time. A build counts
-- double, since it has no old rows to compare with and no indexes to keep.
CREATE OR REPLACE PROCEDURE freshet_internal.record_cost(
    view_id bigint, method text, began timestamptz, tables oid[], pending bigint[])
LANGUAGE plpgsql AS $$
DECLARE
    bound oid := to_regclass(format('freshet_internal.view_%s_query', view_id));
    taken double precision := 1000 * date_part('epoch', clock_timestamp() - began);
    change record := freshet_internal.size_of_change(tables, pending);
    touched double precision := greatest(CASE method WHEN 'COMPLETE' THEN 1 ELSE change.share END * change.all_rows, 1);
BEGIN
    IF method = 'COMPLETE' THEN
        UPDATE freshet_catalog.refresh_cost SET ms = ms * 0.98, previous_ms = previous_ms * 0.98
        WHERE definition = bound AND magnitude >= 0;
        IF NOT EXISTS (SELECT FROM freshet_catalog.refresh_cost WHERE definition = bound AND magnitude < 0) THEN
            taken := 2 * taken;
        END IF;
    END IF;
    INSERT INTO freshet_catalog.refresh_cost AS known (definition, magnitude, size, ms)
    SELECT bound, CASE method WHEN 'COMPLETE' THEN -1 ELSE floor(ln(touched) / ln(4)) END, touched, taken WHERE bound IS NOT NULL
    ON CONFLICT (definition, magnitude) DO UPDATE
    SET size = excluded.size, ms = excluded.ms,
        previous_ms = CASE WHEN known.magnitude < 0 AND excluded.size NOT BETWEEN known.size / 2 AND known.size * 2 THEN NULL
                           ELSE known.ms * least(excluded.size / known.size, 1) END;
END
$$;

-- The views whose joins were ordered for tables that have since doubled, and that nothing else is wrong with.
-- It also forgets the costs of queries that are gone.
CREATE OR REPLACE FUNCTION freshet_internal.outgrown_views() RETURNS SETOF bigint
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
BEGIN
    DELETE FROM freshet_catalog.refresh_cost WHERE NOT EXISTS (SELECT FROM pg_class WHERE oid = definition);
    RETURN QUERY
    SELECT grown.view_id
    FROM (SELECT s.view_id FROM freshet_catalog.compiled_size s JOIN pg_class t ON t.oid = s.relation
          JOIN freshet_catalog.materialized_view v ON v.id = s.view_id AND v.maintenance = 'FAST'
          WHERE s.view_id NOT IN (SELECT d.view_id FROM freshet_catalog.view_draft d)
          GROUP BY s.view_id HAVING count(*) > 1 AND bool_or(t.reltuples > 2 * greatest(s.table_rows, 5000)) OFFSET 0) grown
    WHERE NOT EXISTS (SELECT FROM freshet_internal.view_obstacles(grown.view_id)) ORDER BY 1;
END
$$;
