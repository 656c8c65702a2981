package formats

import (
	"cmp"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"iter"
	"slices"
	"strings"
	"time"

	"golang.org/x/text/transform"

	"github.com/inquest-ci/inquest/internal/flake"
)

// Limits on one history file.
const (
	MaxHistoryBytes = 4 << 30
	maxHistoryRows  = 20_000_000
)

// History is a history file, grouped into uploads.
type History struct {
	// Uploads yields them in time order. Each is unpacked only then.
	Uploads iter.Seq[flake.Upload]
	// Newest is the last run.
	Newest flake.Run
	Runs   int
	Rows   int
	// Undated means that the file has no times, and the runs were given some.
	Undated  bool
	Warnings []string
}

// historyReader groups rows, which may come in any order.
type historyReader struct {
	runs      map[string]*historyRun
	uploads   map[uploadKey]*historyUpload
	asMet     []*historyUpload  // which is often nearly their order, and then quick to sort
	names     map[string]string // cells repeat endlessly, so each distinct one is cleaned and allocated once
	cells     rowCells
	dates     dateColumn
	durations durationColumn
	rows      int

	lastKey uploadKey // the last row's cells, as they were written
	last    *historyUpload
}

type historyRun struct {
	flake.Run
	line  int
	dates []string // distinct started_at cells
}

type uploadKey struct{ run, attempt, job, shard, env, component, number string }

type historyUpload struct {
	flake.Upload
	run *historyRun
	// number is its place in an export, and otherwise empty.
	number string
	rows   packedRows
	// The run's cells on this upload's last row, to skip them while they repeat.
	commit, branch, date string
}

// ReadHistory reads a history CSV, plain or gzipped, as spreadsheets save it.
// Runs in a file without times are put in the order of their ids, ending at now.
func ReadHistory(name string, r io.Reader, now time.Time) (History, error) {
	history, err := readHistory(r, now)
	if err != nil {
		return History{}, fmt.Errorf("%s: %w", cleanName(name), err)
	}
	return history, nil
}

func readHistory(r io.Reader, now time.Time) (History, error) {
	in, err := openText(r, MaxHistoryBytes, transform.Nop) // the table refuses stray bytes, with their line
	if err != nil {
		return History{}, err
	}
	table, err := openTable(in)
	if err != nil {
		return History{}, err
	}
	h := &historyReader{
		runs: map[string]*historyRun{}, uploads: map[uploadKey]*historyUpload{},
		names:     map[string]string{},
		durations: durationColumn{commaIsDecimal: table.delimiter == ';'},
	}
	if err := table.each(h.add); err != nil {
		return History{}, err
	}
	if h.rows == 0 {
		return History{}, flake.Errorf(flake.ErrInvalid, "the file has a header and no rows: export the results again")
	}
	if err := h.durations.check(); err != nil {
		return History{}, err
	}
	timed, err := h.setTimes(now)
	if err != nil {
		return History{}, err
	}

	uploads := h.inOrder()
	return History{Uploads: h.unpack(uploads), Newest: uploads[len(uploads)-1].Run, Runs: len(h.runs), Rows: h.rows, Undated: !timed, Warnings: table.warnings}, nil
}

func (h *historyReader) add(row *historyRow, line int) error {
	if h.rows++; h.rows > maxHistoryRows {
		return flake.Errorf(flake.ErrTooLarge, "a history file holds at most %d rows: import it in parts, each with whole runs", maxHistoryRows)
	}
	upload, err := h.upload(row, line)
	if err != nil {
		return err
	}
	test, err := h.cells.test(row)
	if err != nil {
		return err
	}
	ending, err := h.cells.ending(row, upload.number != "")
	if err != nil {
		return err
	}
	duration, err := h.durations.parse(row[colDuration], line)
	if upload.rows = upload.rows.add(test, ending, duration); row[colOrigin] != "" && err == nil {
		err = upload.readOrigin(row[colOrigin])
	}
	return err
}

// name copies a cell, which would otherwise keep its whole row alive.
func (h *historyReader) name(cell string) string {
	value, ok := h.names[cell]
	if !ok {
		cell = strings.Clone(cell)
		value = cleanName(unguarded(cell))
		h.names[cell] = value
	}
	return value
}

// upload returns the upload that a row belongs to.
func (h *historyReader) upload(row *historyRow, line int) (*historyUpload, error) {
	cells := uploadKey{row[colRun], row[colAttempt], row[colJob], row[colShard], row[colEnv], row[colComponent], row[colUpload]}
	if h.last == nil || cells != h.lastKey {
		key := uploadKey{h.name(cells.run), h.name(cells.attempt), h.name(cells.job), h.name(cells.shard), h.name(cells.env), h.name(cells.component), h.name(cells.number)}
		if h.lastKey, h.last = cells, h.uploads[key]; h.last == nil {
			upload, err := h.newUpload(key, line)
			if err != nil {
				return nil, err
			}
			h.last, h.uploads[key], h.asMet = upload, upload, append(h.asMet, upload)
		}
	}

	u := h.last
	if u.commit == row[colCommit] && u.branch == row[colBranch] && u.date == row[colStartedAt] {
		return u, nil
	}
	u.commit, u.branch, u.date = row[colCommit], row[colBranch], row[colStartedAt]
	return u, h.describeRun(u.run, h.name(u.commit), h.name(u.branch), h.name(u.date), line)
}

func (h *historyReader) newUpload(key uploadKey, line int) (*historyUpload, error) {
	if err := checkID("run", key.run); err != nil {
		return nil, err
	}
	if key.run == "" {
		return nil, flake.Errorf(flake.ErrInvalid, "the run is empty: fill it in on every row")
	}
	attempt, err := parseAttempt(key.attempt)
	if err != nil {
		return nil, err
	}
	if h.runs[key.run] == nil {
		h.runs[key.run] = &historyRun{Run: flake.Run{ID: key.run}, line: line}
	}
	u := &historyUpload{run: h.runs[key.run], number: key.number}
	u.Origin = flake.Origin{Run: u.run.Run, Attempt: attempt, Job: key.job, Shard: key.shard, Env: key.env, Component: key.component, Imported: true}
	return u, u.Check()
}

func (h *historyReader) describeRun(run *historyRun, commit, branch, date string, line int) error {
	if commit != run.Commit || branch != run.Branch {
		if err := errors.Join(checkID("commit", commit), flake.CheckLabel("commit", commit), flake.CheckLabel("branch", branch)); err != nil {
			return err
		}
	}
	run.Commit, run.Branch = cmp.Or(run.Commit, commit), cmp.Or(run.Branch, branch)
	if commit != "" && !flake.SameCommit(commit, run.Commit) || branch != "" && branch != run.Branch {
		return flake.Errorf(flake.ErrInvalid, "run %q is on commit %q of branch %q here, but on %q of %q in an earlier row: give each run its own id",
			run.ID, commit, branch, run.Commit, run.Branch)
	}
	if date == "" || slices.Contains(run.dates[max(0, len(run.dates)-8):], date) {
		return nil
	}
	run.dates = append(run.dates, date)
	return h.dates.note(date, line)
}

// setTimes gives each run the earliest of its times, and reports whether the
// file has any.
func (h *historyReader) setTimes(now time.Time) (bool, error) {
	var untimed []*historyRun
	for _, run := range h.runs {
		for i, date := range run.dates {
			started, err := h.dates.time(date)
			if err != nil {
				return false, err
			}
			if i == 0 || started.Before(run.StartedAt) {
				run.StartedAt = started
			}
		}
		if len(run.dates) == 0 {
			untimed = append(untimed, run)
		}
	}
	slices.SortFunc(untimed, func(a, b *historyRun) int { return compareNatural(a.ID, b.ID) })
	if len(untimed) > 0 && len(untimed) < len(h.runs) {
		return false, flake.Errorf(flake.ErrInvalid, "line %d: run %q has no started_at while others do, so its place in the history is unknown: fill it in",
			untimed[0].line, untimed[0].ID)
	}
	for i, run := range untimed {
		run.StartedAt = now.Add(time.Duration(i-len(untimed)) * time.Microsecond)
	}
	return len(untimed) == 0, nil
}

func (h *historyReader) inOrder() []*historyUpload {
	all := h.asMet
	for _, u := range all {
		u.Run = u.run.Run
	}
	slices.SortFunc(all, func(a, b *historyUpload) int {
		if order := a.Run.StartedAt.Compare(b.Run.StartedAt); order != 0 {
			return order
		}
		return cmp.Or(compareNatural(a.number, b.number), compareNatural(a.Run.ID, b.Run.ID), cmp.Compare(a.Attempt, b.Attempt), compareNatural(a.Job, b.Job),
			cmp.Compare(a.Env, b.Env), cmp.Compare(a.Shard, b.Shard), cmp.Compare(a.Component, b.Component))
	})
	return all
}

func (h *historyReader) unpack(uploads []*historyUpload) iter.Seq[flake.Upload] {
	return func(yield func(flake.Upload) bool) {
		for _, packed := range uploads {
			u := packed.Upload
			rows, areSteady := h.cells.results(packed.rows)
			if packed.number != "" {
				u.Results = foldResults(rows, asCopied)
			} else if u.Results = foldResults(rows, unordered); !areSteady {
				u.Results = steadyNames(u.Results)
			}
			if u.Digest == [16]byte{} {
				u.Digest = digestOfRows(u)
			}
			if !yield(u) {
				return
			}
		}
	}
}

func digestOfRows(u flake.Upload) [16]byte {
	hash := originHash(u.Origin)
	if u.Rerun > 0 {
		hash.Write(binary.AppendVarint(nil, u.Rerun))
	}
	const room = 2048
	rows := make([]byte, 0, room)
	for i := range u.Results {
		r := &u.Results[i]
		rows = append(append(append(append(rows, r.Suite...), 0), r.Name...), 0, byte(r.Outcome))
		for _, a := range r.Attempts {
			rows = append(binary.AppendUvarint(rows, uint64(len(a.Message))), a.Message...)
		}
		if len(rows) > room/2 {
			hash.Write(rows)
			rows = rows[:0]
		}
	}
	hash.Write(rows)
	return [16]byte(hash.Sum(nil))
}

// unordered folds rows whose order is unknown: any pass makes a recovery. The
// result is the same in whatever order the rows stood.
func unordered(group []flake.Result) []flake.Result {
	slices.SortStableFunc(group, func(a, b flake.Result) int {
		return cmp.Or(cmp.Compare(a.Outcome, b.Outcome), // failed, passed, skipped
			cmp.Compare(a.Chain()[0].Message, b.Chain()[0].Message))
	})
	return retried(group)
}
