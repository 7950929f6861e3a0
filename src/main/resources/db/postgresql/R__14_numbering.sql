-- Numbers that are given out in the application's own session, where nextval would change what lastval() returns.

-- The time in microseconds, made to rise within a transaction even if the clock steps back.
CREATE OR REPLACE FUNCTION freshet_internal.next_entry_number() RETURNS bigint
LANGUAGE sql
RETURN set_config('freshet.entry_number', greatest(
    nullif(current_setting('freshet.entry_number', true), '')::bigint + 1,
    (date_part('epoch', clock_timestamp()) * 1000000::double precision)::bigint)::text, true)::bigint;

-- The numbers of a batch's rows follow on from that of its first.
CREATE OR REPLACE FUNCTION freshet_internal.skip_entry_numbers(last_given bigint) RETURNS bigint
LANGUAGE sql
RETURN set_config('freshet.entry_number', last_given::text, true)::bigint;

-- A batch can use up numbers faster than the clock gives them. Unless the clock has stepped back, this waits for it,
-- so that the next transaction's numbers are higher. pg_sleep could not wait for less than a millisecond.
CREATE OR REPLACE FUNCTION freshet_internal.await_entry_number(number bigint, given bigint) RETURNS bigint
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
DECLARE
    due timestamptz := to_timestamp(number / 1e6::double precision);
BEGIN
    WHILE due - clock_timestamp() BETWEEN interval '0' AND given * interval '1 microsecond' LOOP
        NULL;
    END LOOP;
    RETURN number;
END
$$;

-- setval leaves lastval() alone, but needs a lock around it. Failing the block releases the lock and keeps the value.
CREATE OR REPLACE FUNCTION freshet_internal.next_number(sequence regclass) RETURNS bigint
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
DECLARE
    id bigint;
BEGIN
    LOCK TABLE freshet_internal.run_number_lock IN EXCLUSIVE MODE;
    id := setval(sequence, pg_sequence_last_value(sequence) + 1);
    -- The sequence has yet to give a number.
    IF id IS NULL THEN
        EXECUTE format('SELECT setval($1, last_value) FROM %s', sequence) INTO id USING sequence;
    END IF;
    RAISE SQLSTATE 'FR001';
EXCEPTION WHEN SQLSTATE 'FR001' THEN
    RETURN id;
END
$$;

ALTER TABLE freshet_catalog.run ALTER id SET DEFAULT freshet_internal.next_number('freshet_catalog.run_number');
