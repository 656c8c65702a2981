package formats

import (
	"cmp"
	"encoding/csv"
	"io"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/inquest-ci/inquest/internal/flake"
	"github.com/inquest-ci/inquest/internal/logic/signature"
)

// HistoryWriter writes a history file that ReadHistory reads back to the same verdicts and decisions.
type HistoryWriter struct {
	csv           *csv.Writer
	defaultBranch string
	uploads       int
}

// NewHistoryWriter starts a file with its header.
func NewHistoryWriter(w io.Writer, defaultBranch string) *HistoryWriter {
	h := &HistoryWriter{csv: csv.NewWriter(w), defaultBranch: defaultBranch}
	_ = h.csv.Write(columnNames[:]) // the error sticks
	return h
}

// Write adds a row for each attempt in an upload, in the order in which they ran.
func (h *HistoryWriter) Write(u flake.Upload) error {
	h.uploads++
	row := historyRow{
		colRun: u.Run.ID, colCommit: u.Run.Commit, colBranch: u.Run.Branch, colStartedAt: u.Run.StartedAt.Format(time.RFC3339Nano),
		colJob: u.Job, colShard: u.Shard, colEnv: u.Env, colComponent: u.Component, colUpload: strconv.Itoa(h.uploads), colOrigin: originCell(u),
	}
	if topic := u.Run.Topic(h.defaultBranch); topic != "" { // a pull request may be from a fork's main
		row[colBranch] = topic
	}
	if u.Attempt > 0 {
		row[colAttempt] = strconv.FormatInt(u.Attempt, 10)
	}
	for _, r := range slices.SortedStableFunc(slices.Values(u.Results), func(a, b flake.Result) int { return cmp.Compare(a.Position, b.Position) }) {
		for _, a := range r.Chain() {
			outcome := plainOutcome(r, a)
			row[colSuite], row[colTest], row[colOutcome], row[colMessage], row[colDuration] = r.Suite, r.Name, outcome.String(), a.Message, ""
			row[colErrorDetails], row[colResult] = signature.ErrorsOnly(a.Message, a.Output), resultCell(r, a, outcome)
			if a.Duration >= 0 {
				row[colDuration] = strconv.FormatFloat(float64(a.Duration.Microseconds())/1e6, 'f', -1, 64)
			}
			if err := h.writeRow(row); err != nil {
				return err
			}
			row[colOrigin] = ""
		}
	}
	return nil
}

// plainOutcome is what an attempt counts as for a reader of the outcome column alone. Neither a cached
// pass nor a failed subtest's parent is evidence, and a pass in a failed result would read as a recovery.
func plainOutcome(r flake.Result, a flake.Attempt) flake.Outcome {
	if a.Outcome == flake.Failed || a.Outcome == flake.Passed && !r.Outcome.IsFailure() {
		return a.Outcome
	}
	return flake.Skipped
}

func (h *HistoryWriter) writeRow(row historyRow) error {
	for i, cell := range row {
		row[i] = Guarded(cell)
	}
	return h.csv.Write(row[:])
}

// Flush ends the file.
func (h *HistoryWriter) Flush() error {
	h.csv.Flush()
	return h.csv.Error()
}

// isFormula reports whether a spreadsheet would run a cell, but for any apostrophes before it.
func isFormula(cell string) bool {
	cell = strings.TrimLeft(cell, "'")
	return cell != "" && strings.IndexByte("=+-@", cell[0]) >= 0
}

// Guarded keeps a spreadsheet from running a cell as a formula.
func Guarded(cell string) string {
	if isFormula(cell) {
		return "'" + cell
	}
	return cell
}

// unguarded takes off the apostrophe by which a cell was kept as text.
func unguarded(cell string) string {
	if rest, ok := strings.CutPrefix(cell, "'"); ok && isFormula(rest) {
		return rest
	}
	return cell
}
