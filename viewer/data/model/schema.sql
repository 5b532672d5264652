-- Importers fill the tables of the schema `private`; users query the views of `main` (docs/python-and-sql.md).
-- A column of type `string_id` holds an id from private.strings, so that long tables repeat no text.
CREATE SCHEMA private;
CREATE TYPE string_id AS INTEGER;

-- Small tables, written once the files are linked.
CREATE TABLE private.strings (id INTEGER, text VARCHAR);
CREATE TABLE private.sources (path VARCHAR, format VARCHAR);
CREATE TABLE private.problems (path VARCHAR, place VARCHAR, message VARCHAR);
-- Each track, series and profile whose file is `cut` off, or else damaged.
CREATE TABLE private.losses (part VARCHAR, id INTEGER, path VARCHAR, cut BOOLEAN);
-- The named files that the run does not cover: they cannot be read, or are of `another_run`.
CREATE TABLE private.uncovered (path VARCHAR, another_run BOOLEAN);
-- The scripts and source maps that were read, which are kept with the run as its sources are.
CREATE TABLE private.named_files (file VARCHAR);
CREATE TABLE private.notes (text VARCHAR);
CREATE TABLE private.metadata (name VARCHAR, value VARCHAR);
-- One row: the files as they were when they were read, in JSON (saved/origin.py).
CREATE TABLE private.origin (text VARCHAR);
CREATE TABLE private.tracks (
    track INTEGER, name VARCHAR, clock VARCHAR, counts VARCHAR, stop DOUBLE,
    pause_unit VARCHAR, size_unit VARCHAR, note VARCHAR, coarse BOOLEAN, unlisted VARCHAR, is_excerpt BOOLEAN,
    zero_date VARCHAR
);
-- What is true of one track's execution only. That of the main track goes before the run's own metadata.
CREATE TABLE private.track_metadata (track INTEGER, name VARCHAR, value VARCHAR);
-- If the run holds several executions: each one's tracks, profiles and holding paths, and the files that record it.
CREATE TABLE private.execution_parts (execution INTEGER, part VARCHAR, id INTEGER);
CREATE TABLE private.execution_files (execution INTEGER, path VARCHAR);
CREATE TABLE private.totals (track INTEGER, name VARCHAR, value DOUBLE);
CREATE TABLE private.procedures (procedure INTEGER, name VARCHAR, label VARCHAR, module VARCHAR, src VARCHAR);
CREATE TABLE private.counter_kinds (counter INTEGER, name VARCHAR, unit VARCHAR, topic VARCHAR, adds BOOLEAN);
CREATE TABLE private.series (
    series INTEGER, track INTEGER, path VARCHAR, breakdown VARCHAR, filter VARCHAR, unit VARCHAR,
    estimated BOOLEAN, sampling_step DOUBLE, live BOOLEAN, of_holders BOOLEAN, of_stacks BOOLEAN,
    ordering VARCHAR, note VARCHAR, advice VARCHAR
);
CREATE TABLE private.samples (series INTEGER, sample INTEGER, time DOUBLE, label VARCHAR);
-- Where a sample lists only its largest bands: the most that a band which it leaves out can have.
CREATE TABLE private.cutoffs (series INTEGER, sample INTEGER, size BIGINT);
CREATE TABLE private.bands (
    series INTEGER, band_index INTEGER, band INTEGER, name VARCHAR, label VARCHAR, node INTEGER, procedure INTEGER,
    type VARCHAR, module VARCHAR, src VARCHAR, own_src VARCHAR, subtype VARCHAR, description VARCHAR,
    kind VARCHAR, position DOUBLE, frame INTEGER
);
-- Ids run from 0 in preorder, so a subtree is the ids from `id` to `last`.
CREATE TABLE private.nodes (id INTEGER, parent INTEGER, last INTEGER, procedure INTEGER);
-- The same for stacks of lines (model/lines.py). A root's `parent` is -1, and a `number` that is unknown is 0.
CREATE TABLE private.frames (id INTEGER, parent INTEGER, last INTEGER, line INTEGER);
CREATE TABLE private.lines (id INTEGER, procedure INTEGER, file VARCHAR, number INTEGER);
-- Several profiles may describe the same costs, so a query reads one (model/profile.py). `views` are the public
-- views that show it.
CREATE TABLE private.profiles (
    profile INTEGER, track INTEGER, dimensions VARCHAR[], columns VARCHAR[], estimated BOOLEAN, complete BOOLEAN,
    views VARCHAR[]
);
-- Self costs; what a profile does not record is NULL. A `total_` includes callees, where the file prints it.
CREATE TABLE private.costs (
    profile INTEGER, time DOUBLE, period INTEGER, node INTEGER, procedure INTEGER, type string_id, thread INTEGER,
    bytes BIGINT, words BIGINT, objects BIGINT, seconds DOUBLE, ticks BIGINT,
    entries BIGINT, inner_entries BIGINT, caf_entries BIGINT,
    total_bytes BIGINT, total_words DOUBLE, total_objects DOUBLE, total_seconds DOUBLE, frame INTEGER,
    temporaries BIGINT  -- the objects that were freed before anything else was allocated or freed
);
-- The same for a profile of single allocations, which has millions of rows and so no room for columns of NULLs.
CREATE TABLE private.allocation_samples (
    profile INTEGER, time DOUBLE, node INTEGER, type string_id, thread INTEGER, bytes BIGINT, frame INTEGER
);
-- Samples that may also weigh what was allocated before the recording began. No finding rests on them.
CREATE TABLE private.doubted_allocations (node INTEGER, type string_id, bytes BIGINT);
-- A sample of the objects that had not been collected by the end. It cannot be scaled up to bytes.
CREATE TABLE private.survivors (
    track INTEGER, recorded_since DOUBLE, sampled_at DOUBLE, allocated_at DOUBLE, node INTEGER, frame INTEGER,
    type VARCHAR, has_path BOOLEAN  -- Those that have one are in the order of their rows in `holding_paths`.
);
-- Go's goroutine profiles: how many goroutines stand at each stack. `time` is NULL where a profile cannot be put on the
-- track's clock, and `date` is in seconds since 1970. `waited` is the longest wait, in seconds.
CREATE TABLE private.goroutines (
    track INTEGER, sample INTEGER, time DOUBLE, date DOUBLE, label VARCHAR, stack INTEGER, count BIGINT, waited DOUBLE
);
CREATE TABLE private.goroutine_stacks (stack INTEGER, state VARCHAR, created_by VARCHAR, created_at VARCHAR);
-- The `depth` of the innermost frame is 0.
CREATE TABLE private.goroutine_frames (stack INTEGER, depth INTEGER, name VARCHAR, module VARCHAR, src VARCHAR);
-- `start` and `stop` bound what is known of its life.
CREATE TABLE private.threads (track INTEGER, thread INTEGER, name VARCHAR, start DOUBLE, stop DOUBLE);
CREATE TABLE private.graphs (series INTEGER, sample INTEGER, graph INTEGER, keeps_ids BOOLEAN);
-- A row for each step of each path of model/holding_paths.py, in order. Only a last step has `objects` and `size`.
CREATE TABLE private.holding_paths (
    recording INTEGER, depth INTEGER, field VARCHAR, type VARCHAR, objects BIGINT, size BIGINT
);

-- Long tables, which importers stream into.
CREATE TABLE private.sizes (series INTEGER, sample INTEGER, band_index INTEGER, size BIGINT, objects BIGINT);
-- How the sizes divide among frames, in a series whose bands have no `frame` since they merge several.
CREATE TABLE private.frame_sizes (series INTEGER, sample INTEGER, band_index INTEGER, frame INTEGER, size BIGINT);
-- `number` rises with `start` in each track. `before`, `live`, `copied` and `reclaimed` are in the track's size unit;
-- `duration`, `wait` (for other threads to stop, before the pause) and `budget` are in its pause unit.
-- A stop with `is_pause` false is listed, but is in no count, total or percentile of the pauses.
CREATE TABLE private.pauses (
    track INTEGER, number INTEGER, collection INTEGER, start DOUBLE, duration DOUBLE, kind string_id,
    generation SMALLINT, reason string_id, scope string_id, collector string_id,
    is_pause BOOLEAN DEFAULT true, nested BOOLEAN, aborted BOOLEAN, shutdown BOOLEAN,
    before BIGINT, live BIGINT, copied BIGINT, reclaimed BIGINT, wait DOUBLE, budget DOUBLE, balance FLOAT
);
CREATE TABLE private.census_pauses (track INTEGER, number INTEGER);
-- `number` is the pause at which the heap was read, if any. `allocated` is the total so far, and `resident`
-- the size of the whole process. `floor` is the least in use after a collection of all generations. It is an upper
-- bound on live data for the leak rule, where concurrent collections leave too few readings of `live`.
-- Where `live` or `allocated` is only an upper bound, the column with `_at_least` has a lower one.
CREATE TABLE private.heap (
    track INTEGER, time DOUBLE, number INTEGER, live BIGINT, used BIGINT, reserved BIGINT, allocated BIGINT,
    slop BIGINT, fragmentation BIGINT, returned BIGINT, resident BIGINT, floor BIGINT,
    live_at_least BIGINT, allocated_at_least BIGINT
);
-- One thread waits for the collector, for `duration` seconds, while the others go on. A row that `is_sum` adds up
-- many short waits of one thread, which lie anywhere before `start` + `duration`.
CREATE TABLE private.stalls (track INTEGER, start DOUBLE, duration DOUBLE, kind string_id, is_sum BOOLEAN);
-- `phase` is a path such as 'Sweep/FinObj'.
CREATE TABLE private.phases (track INTEGER, number INTEGER, phase string_id, duration DOUBLE);
CREATE TABLE private.counters (track INTEGER, number INTEGER, time DOUBLE, counter INTEGER, value DOUBLE);
CREATE TABLE private.markers (track INTEGER, time DOUBLE, text VARCHAR, thread INTEGER);
CREATE TABLE private.messages (track INTEGER, time DOUBLE, text VARCHAR, thread INTEGER);
CREATE TABLE private.spans (
    track INTEGER, lane string_id, name string_id, detail VARCHAR, start DOUBLE, stop DOUBLE, thread INTEGER
);
-- Between `start` and `stop`, a processor or a thread (the other is NULL) spent `seconds` in a state. Short intervals
-- are merged into one row, so rows of different states may overlap. A processor is 'running' or 'collecting', and else
-- idle. A thread is 'running', or 'blocked' for a `reason`, and else waits for a processor or the collector.
CREATE TABLE private.activity (
    track INTEGER, processor INTEGER, thread INTEGER, start DOUBLE, stop DOUBLE, state string_id, reason string_id,
    seconds DOUBLE
);
CREATE TABLE private.closures (
    track INTEGER, name VARCHAR, arguments VARCHAR, entries BIGINT, allocates BIGINT, allocated BIGINT
);
CREATE TABLE private.calls (caller INTEGER, callee INTEGER, calls BIGINT);
-- `period` is unique in the run.
CREATE TABLE private.periods (
    track INTEGER, period INTEGER, label VARCHAR, start DOUBLE, stop DOUBLE, gc_count BIGINT, gc_seconds DOUBLE
);
-- The heap graphs (model/heap_graph.py). Their objects are in files beside the database (model/object_columns.py).
CREATE TABLE private.graph_types (
    graph INTEGER, type string_id, role TINYINT, objects BIGINT, size BIGINT, retained BIGINT
);
-- The owners among which a graph is divided, each with a `Claim` of model/owners.py; and what they hold of each type.
CREATE TABLE private.graph_owners (graph INTEGER, owner INTEGER, name VARCHAR, claim TINYINT);
CREATE TABLE private.owner_types (
    graph INTEGER, owner INTEGER, type string_id, objects BIGINT, size BIGINT, retained BIGINT
);
-- What a graph may tell of some of its objects (model/graph_details.py). A `thread` is an object too, and the `depth`
-- of its innermost frame is 0.
CREATE TABLE private.graph_threads (graph INTEGER, thread INTEGER, name VARCHAR, ran_out_of_memory BOOLEAN);
CREATE TABLE private.graph_frames (
    graph INTEGER, thread INTEGER, depth INTEGER, procedure VARCHAR, file VARCHAR, line INTEGER
);
CREATE TABLE private.graph_locals (graph INTEGER, thread INTEGER, depth INTEGER, object INTEGER);
CREATE TABLE private.graph_strings (graph INTEGER, object INTEGER, hash BIGINT, storage INTEGER);
CREATE TABLE private.graph_arrays (graph INTEGER, object INTEGER, slots INTEGER, filled INTEGER);
-- The program's own data, as JSON lists. No view may show it.
CREATE TABLE private.texts (graph INTEGER, page INTEGER, json VARCHAR);

CREATE MACRO private.costs_in(view_name) AS TABLE
FROM (FROM private.costs UNION ALL BY NAME FROM private.allocation_samples)
JOIN (SELECT profile, track FROM private.profiles WHERE view_name IN views) USING (profile);

CREATE MACRO private.sizes_by_frame() AS TABLE
SELECT series, sample, band_index, frame, size FROM private.frame_sizes
UNION ALL
SELECT series, sample, band_index, frame, size FROM private.sizes JOIN private.bands USING (series, band_index)
WHERE frame IS NOT NULL;

CREATE VIEW sources AS FROM private.sources;
CREATE VIEW problems AS FROM private.problems;
CREATE VIEW notes AS FROM private.notes;
CREATE VIEW tracks AS SELECT track, name, clock, zero_date FROM private.tracks;
CREATE VIEW totals AS FROM private.totals;
CREATE VIEW procedures AS FROM private.procedures;
CREATE VIEW calls AS FROM private.calls;
CREATE VIEW markers AS SELECT track, time, text FROM private.markers;
CREATE VIEW messages AS SELECT track, time, text FROM private.messages;
CREATE VIEW closures AS FROM private.closures;

CREATE VIEW tree AS
SELECT id, parent, procedure, name, module, src, entries, ticks, seconds, bytes, words, cells,
    EXISTS (FROM private.profiles WHERE 'tree' IN views AND estimated) AS estimated, inner_entries, caf_entries
FROM private.nodes JOIN private.procedures USING (procedure) LEFT JOIN (
    SELECT node AS id, sum(COLUMNS('^(\w*entries|ticks|bytes|words)$'))::BIGINT, sum(seconds) AS seconds,
        sum(objects)::BIGINT AS cells
    FROM private.costs_in('tree') GROUP BY node
) USING (id) ORDER BY id;

-- A frame's total is a difference of two running sums. A line that recurs on a stack counts at its outermost frame.
CREATE VIEW line_costs AS
WITH last_census AS (
    SELECT series, sample FROM private.samples JOIN private.series USING (series) WHERE live AND of_stacks
    ORDER BY series, sample DESC LIMIT 1
),
amounts AS (
    SELECT frame AS id, sum(allocated)::DOUBLE AS allocated, sum(objects)::DOUBLE AS objects, sum(time) AS time,
        sum(live)::DOUBLE AS live
    FROM (
        SELECT frame, bytes AS allocated, objects, seconds AS time FROM private.costs_in('line_costs')
        UNION ALL BY NAME
        SELECT frame, size AS live FROM private.sizes_by_frame() JOIN last_census USING (series, sample)
    ) GROUP BY frame
),
own AS (
    SELECT id, last, line, coalesce(allocated, 0) AS allocated, coalesce(objects, 0) AS objects,
        coalesce(time, 0) AS time, coalesce(live, 0) AS live
    FROM private.frames LEFT JOIN amounts USING (id)
),
running AS (
    SELECT *, sum(allocated) OVER so_far AS allocated_so_far, sum(objects) OVER so_far AS objects_so_far,
        sum(time) OVER so_far AS time_so_far, sum(live) OVER so_far AS live_so_far,
        id > coalesce(max(last) OVER earlier, -1) AS is_outermost
    FROM own WINDOW so_far AS (ORDER BY id ROWS UNBOUNDED PRECEDING),
        earlier AS (PARTITION BY line ORDER BY id ROWS BETWEEN UNBOUNDED PRECEDING AND 1 PRECEDING)
),
by_line AS (
    SELECT procedure, file, number, sum(f.allocated) AS allocated, sum(f.objects) AS objects, sum(f.time) AS time,
        sum(f.live) AS live,
        sum(if(f.is_outermost, e.allocated_so_far - f.allocated_so_far + f.allocated, 0)) AS total_allocated,
        sum(if(f.is_outermost, e.objects_so_far - f.objects_so_far + f.objects, 0)) AS total_objects,
        sum(if(f.is_outermost, e.time_so_far - f.time_so_far + f.time, 0)) AS total_time,
        sum(if(f.is_outermost, e.live_so_far - f.live_so_far + f.live, 0)) AS total_live
    FROM running f JOIN running e ON e.id = f.last JOIN private.lines l ON l.id = f.line GROUP BY procedure, file, number
)
SELECT procedure, name, file, nullif(number, 0) AS line, measure, round(self, 9) AS self, round(total, 9) AS total
FROM by_line UNPIVOT ((self, total) FOR measure IN (
    (allocated, total_allocated) AS allocated, (objects, total_objects) AS objects, (time, total_time) AS time,
    (live, total_live) AS live
)) JOIN private.procedures USING (procedure)
WHERE round(total, 9) != 0 ORDER BY measure, procedure, file, number;

CREATE VIEW procedure_allocations AS
SELECT procedure, name, objects AS cells, words
FROM private.costs_in('procedure_allocations') JOIN private.procedures USING (procedure)
WHERE objects IS NOT NULL OR words IS NOT NULL;

CREATE VIEW type_allocations AS
SELECT text AS name, objects AS cells, words FROM private.costs_in('type_allocations') JOIN private.strings ON id = type;

CREATE VIEW periods AS
SELECT period, label, start, stop, objects AS cells, words, gc_count, gc_seconds, p.track
FROM private.periods p LEFT JOIN private.costs_in('periods') USING (period) ORDER BY period;

CREATE VIEW period_allocations AS
SELECT period, procedure, text AS type, coalesce(name, text) AS name, objects AS cells, words
FROM private.costs_in('period_allocations') LEFT JOIN private.procedures USING (procedure)
    LEFT JOIN private.strings ON id = type;

CREATE VIEW allocations AS
SELECT coalesce(c.track, d.track) AS track, coalesce(time, d.stop) AS time, node, p.procedure,
    p.name AS procedure_name, s.text AS type, bytes AS size, objects, thread, t.name AS thread_name
FROM private.costs_in('allocations') c LEFT JOIN private.periods d USING (period)
    LEFT JOIN private.nodes n ON n.id = node LEFT JOIN private.strings s ON s.id = type
    LEFT JOIN private.procedures p ON p.procedure = coalesce(c.procedure, n.procedure)
    LEFT JOIN private.threads t USING (thread)
WHERE bytes > 0 OR words > 0 OR objects > 0
-- With no profile of allocation, the runtime's running count says when, and its printed total how much.
UNION ALL BY NAME
SELECT track, time, allocated - lag(allocated, 1, 0) OVER (PARTITION BY track ORDER BY allocated, time) AS size FROM (
    SELECT track, time, allocated FROM private.heap WHERE allocated IS NOT NULL
    UNION ALL SELECT track, NULL, value::BIGINT FROM private.totals WHERE name = 'allocated_bytes'
) WHERE track IN (SELECT track FROM private.totals WHERE name = 'allocated_bytes')
    AND NOT EXISTS (FROM private.profiles WHERE 'allocations' IN views)
QUALIFY size > 0;

CREATE VIEW series AS
SELECT series, track, path, breakdown, filter, clock, estimated OR sampling_step IS NOT NULL AS estimated, live
FROM private.series JOIN private.tracks USING (track);

CREATE VIEW census AS
SELECT series, sample, time, m.label AS sample_label, band, name, b.label, node, procedure, type, src, size, objects,
    unit, module, subtype AS closure_type, description, kind
FROM private.sizes JOIN private.samples m USING (series, sample) JOIN private.bands b USING (series, band_index)
    JOIN private.series USING (series);

CREATE VIEW retained_types AS
SELECT sample, text AS name, objects, size, retained, series
FROM private.graph_types JOIN private.graphs USING (graph) JOIN private.strings ON id = type WHERE objects > 0;

CREATE VIEW owners AS
SELECT sample, o.name AS owner, text AS type, objects, size, series
FROM private.owner_types JOIN private.graph_owners o USING (graph, owner) JOIN private.graphs USING (graph)
    JOIN private.strings ON id = type;

CREATE VIEW heap AS
SELECT track, time, number, measure, size, size_unit AS unit
FROM private.heap UNPIVOT (size FOR measure IN (live, used, reserved, allocated, slop, fragmentation, returned, resident))
    JOIN private.tracks USING (track);

CREATE VIEW pauses AS
SELECT track, number, collection, start, duration, pause_unit AS unit, k.text AS kind, generation, r.text AS reason,
    c.number IS NOT NULL AS census, coalesce(nested, false) AS nested, coalesce(aborted, false) AS aborted,
    live, copied, size_unit, before, reclaimed, s.text AS scope, m.text AS collector, wait, budget, balance
FROM private.pauses p JOIN private.tracks USING (track) LEFT JOIN private.census_pauses c USING (track, number)
    LEFT JOIN private.strings k ON k.id = p.kind LEFT JOIN private.strings r ON r.id = p.reason
    LEFT JOIN private.strings s ON s.id = p.scope LEFT JOIN private.strings m ON m.id = p.collector;

CREATE VIEW phases AS
SELECT track, number, text AS phase, duration FROM private.phases p JOIN private.strings ON id = p.phase;

CREATE VIEW counters AS
SELECT track, number, time, name, value, unit, topic FROM private.counters JOIN private.counter_kinds USING (counter);

CREATE VIEW stalls AS
SELECT track, start, duration, text AS kind, is_sum FROM private.stalls JOIN private.strings ON id = kind;

CREATE VIEW spans AS
SELECT track, l.text AS lane, n.text AS name, detail, start, stop, thread
FROM private.spans s JOIN private.strings l ON l.id = s.lane JOIN private.strings n ON n.id = s.name;

CREATE VIEW thread_states AS
SELECT track, thread, s.text AS state, r.text AS reason, sum(seconds) AS seconds
FROM private.activity a JOIN private.strings s ON s.id = a.state LEFT JOIN private.strings r ON r.id = a.reason
WHERE thread IS NOT NULL GROUP BY ALL;

CREATE VIEW threads AS
SELECT track, thread, name, start, stop, running_seconds, blocked_seconds FROM private.threads LEFT JOIN (
    SELECT track, thread, sum(if(state = 'running', seconds, 0)) AS running_seconds,
        sum(if(state = 'blocked', seconds, 0)) AS blocked_seconds
    FROM thread_states GROUP BY ALL
) USING (track, thread) ORDER BY track, thread;

CREATE VIEW survivors AS
SELECT track, type, allocated_at, sampled_at - allocated_at AS age, node, (
    SELECT string_agg(name, ' > ' ORDER BY id) FROM private.nodes JOIN private.procedures USING (procedure)
    WHERE node BETWEEN id AND last
) AS stack
FROM private.survivors ORDER BY track, allocated_at, type, node;

-- The goroutines share out the latest reading of all stacks. That of a trace counts only the part in use, so each
-- is given at least the 2 KiB that a stack starts with.
CREATE MACRO private.goroutines_with_sizes() AS TABLE
SELECT g.*, (count * greatest(2048, all_stacks / sum(count) OVER (PARTITION BY g.track, sample)))::BIGINT AS stack_size
FROM private.goroutines g ASOF LEFT JOIN (
    SELECT track, time, max(value) AS all_stacks FROM private.counters JOIN private.counter_kinds USING (counter)
    WHERE name IN ('stacks', 'Stack') GROUP BY track, time
) c ON g.track = c.track AND g.time >= c.time;

CREATE VIEW goroutines AS
SELECT track, sample, time, label AS sample_label, count, stack_size, state, name, src, created_by, created_at,
    waited AS longest_wait, stack AS stack_id, path AS stack
FROM private.goroutines_with_sizes() JOIN private.goroutine_stacks USING (stack) JOIN (
    SELECT stack, first(name ORDER BY depth) AS name, first(src ORDER BY depth) AS src,
        string_agg(name, ' > ' ORDER BY depth DESC) AS path
    FROM private.goroutine_frames GROUP BY stack
) USING (stack) ORDER BY track, sample, count DESC, stack_id;
