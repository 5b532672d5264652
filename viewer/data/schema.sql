-- Importers fill the tables of the schema `private`; users query the views of `main` (docs/python-and-sql.md).
-- A column of type `word` holds an id from private.strings, so that long tables repeat no text.
CREATE SCHEMA private;
CREATE TYPE word AS INTEGER;

-- Small tables, written once the files are linked.
CREATE TABLE private.strings (id INTEGER, text VARCHAR);
CREATE TABLE private.sources (path VARCHAR, format VARCHAR);
CREATE TABLE private.problems (path VARCHAR, place VARCHAR, message VARCHAR);
CREATE TABLE private.notes (text VARCHAR);
CREATE TABLE private.metadata (name VARCHAR, value VARCHAR);
CREATE TABLE private.advice (topic VARCHAR, text VARCHAR, flags VARCHAR);
CREATE TABLE private.glossary (term VARCHAR, meaning VARCHAR);
CREATE TABLE private.tracks (
    track INTEGER, name VARCHAR, clock VARCHAR, counts VARCHAR, stop DOUBLE,
    pause_unit VARCHAR, size_unit VARCHAR, note VARCHAR, coarse BOOLEAN
);
CREATE TABLE private.totals (track INTEGER, name VARCHAR, value DOUBLE);
CREATE TABLE private.procedures (procedure INTEGER, name VARCHAR, label VARCHAR, module VARCHAR, src VARCHAR);
CREATE TABLE private.counter_kinds (counter INTEGER, name VARCHAR, unit VARCHAR, topic VARCHAR, adds BOOLEAN);
CREATE TABLE private.series (
    series INTEGER, track INTEGER, path VARCHAR, breakdown VARCHAR, filter VARCHAR, unit VARCHAR,
    estimated BOOLEAN, live BOOLEAN, ordering VARCHAR, note VARCHAR, advice VARCHAR
);
CREATE TABLE private.samples (series INTEGER, sample INTEGER, time DOUBLE, label VARCHAR);
CREATE TABLE private.bands (
    series INTEGER, slot INTEGER, band INTEGER, name VARCHAR, label VARCHAR, node INTEGER, procedure INTEGER,
    type VARCHAR, module VARCHAR, src VARCHAR, closure_type VARCHAR, description VARCHAR, kind VARCHAR,
    position DOUBLE
);
-- Ids run from 0 in preorder, so a subtree is the ids from `id` to `last`.
CREATE TABLE private.nodes (
    id INTEGER, parent INTEGER, last INTEGER, procedure INTEGER, estimated BOOLEAN,
    entries BIGINT, ticks BIGINT, seconds DOUBLE, bytes BIGINT, words BIGINT, cells BIGINT,
    total_seconds DOUBLE, total_bytes BIGINT, inner_entries BIGINT, caf_entries BIGINT
);
CREATE TABLE private.ticks (track INTEGER, time DOUBLE, node INTEGER, seconds DOUBLE);

-- Long tables, which importers stream into.
CREATE TABLE private.sizes (series INTEGER, sample INTEGER, slot INTEGER, size BIGINT, objects BIGINT);
-- `number` rises with `start` in each track. `before`, `live`, `copied` and `reclaimed` are in the track's size unit;
-- `duration`, `wait` (for other threads to stop, before the pause) and `budget` are in its pause unit.
CREATE TABLE private.pauses (
    track INTEGER, number INTEGER, collection INTEGER, start DOUBLE, duration DOUBLE, kind word,
    generation SMALLINT, reason word, scope word, collector word,
    nested BOOLEAN, aborted BOOLEAN, shutdown BOOLEAN,
    before BIGINT, live BIGINT, copied BIGINT, reclaimed BIGINT, wait DOUBLE, budget DOUBLE, balance FLOAT
);
CREATE TABLE private.census_pauses (track INTEGER, number INTEGER);
-- `number` is the pause at which the heap was read, if any. `allocated` is the total so far.
CREATE TABLE private.heap (
    track INTEGER, time DOUBLE, number INTEGER, live BIGINT, used BIGINT, reserved BIGINT, allocated BIGINT,
    slop BIGINT, fragmentation BIGINT, returned BIGINT
);
-- `phase` is a path such as 'Sweep/FinObj'.
CREATE TABLE private.phases (track INTEGER, number INTEGER, phase word, duration DOUBLE);
CREATE TABLE private.counters (track INTEGER, number INTEGER, time DOUBLE, counter INTEGER, value DOUBLE);
CREATE TABLE private.markers (track INTEGER, time DOUBLE, text VARCHAR);
CREATE TABLE private.messages (track INTEGER, time DOUBLE, text VARCHAR);
CREATE TABLE private.spans (track INTEGER, lane word, name word, detail VARCHAR, start DOUBLE, stop DOUBLE);
CREATE TABLE private.closures (
    track INTEGER, name VARCHAR, arguments VARCHAR, entries BIGINT, allocates BIGINT, allocated BIGINT
);
CREATE TABLE private.calls (caller INTEGER, callee INTEGER, calls BIGINT);
-- Whole-run costs where the runtime counts by procedure and not by stack. The totals include callees.
CREATE TABLE private.procedure_costs (
    procedure INTEGER, entries BIGINT, seconds DOUBLE, words BIGINT, cells BIGINT,
    total_seconds DOUBLE, total_words DOUBLE, total_cells DOUBLE
);
CREATE TABLE private.type_costs (name VARCHAR, cells BIGINT, words BIGINT);
CREATE TABLE private.periods (
    track INTEGER, period INTEGER, label VARCHAR, start DOUBLE, stop DOUBLE,
    cells BIGINT, words BIGINT, gc_count BIGINT, gc_seconds DOUBLE
);
-- Each row has a procedure or a type, never both. `period` is unique in the run.
CREATE TABLE private.period_costs (period INTEGER, procedure INTEGER, type word, cells BIGINT, words BIGINT);

CREATE VIEW sources AS FROM private.sources;
CREATE VIEW problems AS FROM private.problems;
CREATE VIEW notes AS FROM private.notes;
CREATE VIEW tracks AS SELECT track, name, clock FROM private.tracks;
CREATE VIEW totals AS FROM private.totals;
CREATE VIEW procedures AS FROM private.procedures;
CREATE VIEW calls AS FROM private.calls;
CREATE VIEW markers AS FROM private.markers;
CREATE VIEW messages AS FROM private.messages;
CREATE VIEW closures AS FROM private.closures;
CREATE VIEW type_allocations AS FROM private.type_costs;

CREATE VIEW tree AS
SELECT id, parent, procedure, name, module, src, entries, ticks, seconds, bytes, words, cells, estimated,
    inner_entries, caf_entries
FROM private.nodes JOIN private.procedures USING (procedure);

CREATE VIEW procedure_allocations AS
SELECT procedure, name, cells, words
FROM private.procedure_costs JOIN private.procedures USING (procedure)
WHERE cells IS NOT NULL OR words IS NOT NULL;

CREATE VIEW periods AS
SELECT period, label, start, stop, cells, words, gc_count, gc_seconds, track FROM private.periods;

CREATE VIEW period_allocations AS
SELECT period, procedure, w.text AS type, coalesce(p.name, w.text) AS name, cells, words
FROM private.period_costs c LEFT JOIN private.procedures p USING (procedure) LEFT JOIN private.strings w ON w.id = c.type;

CREATE VIEW series AS
SELECT series, track, path, breakdown, filter, clock, estimated, live
FROM private.series JOIN private.tracks USING (track);

CREATE VIEW census AS
SELECT series, sample, time, m.label AS sample_label, band, name, b.label, node, procedure, type, src, size, objects,
    unit, module, closure_type, description, kind
FROM private.sizes JOIN private.samples m USING (series, sample) JOIN private.bands b USING (series, slot)
    JOIN private.series USING (series);

CREATE VIEW heap AS
SELECT track, time, number, measure, size, size_unit AS unit
FROM private.heap UNPIVOT (size FOR measure IN (live, used, reserved, allocated, slop, fragmentation, returned))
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

CREATE VIEW spans AS
SELECT track, l.text AS lane, n.text AS name, detail, start, stop
FROM private.spans s JOIN private.strings l ON l.id = s.lane JOIN private.strings n ON n.id = s.name;
