package formats

import (
	"encoding/csv"
	"io"
	"strconv"
	"strings"
	"time"

	"github.com/inquest-ci/inquest/internal/flake"
	"github.com/inquest-ci/inquest/internal/signature"
)

// HistoryWriter writes a history file that ReadHistory reads back to the same verdicts on
// tests. It has no column to mark a build error, which has no passes of its own.
type HistoryWriter struct {
	csv           *csv.Writer
	defaultBranch string
	columns       int
}

// NewHistoryWriter starts a file with its header. The last column is there only if some failure has details.
func NewHistoryWriter(w io.Writer, defaultBranch string, withDetails bool) *HistoryWriter {
	h := &HistoryWriter{csv.NewWriter(w), defaultBranch, colErrorDetails}
	if withDetails {
		h.columns = columnCount
	}
	_ = h.csv.Write(columnNames[:h.columns]) // the error sticks
	return h
}

// Write adds a row for each attempt in an upload.
func (h *HistoryWriter) Write(u flake.Upload) error {
	row := historyRow{
		colRun: u.Run.ID, colCommit: u.Run.Commit, colBranch: u.Run.Branch, colStartedAt: u.Run.StartedAt.Format(time.RFC3339Nano),
		colJob: u.Job, colShard: u.Shard, colEnv: u.Env, colComponent: u.Component,
	}
	if topic := u.Run.Topic(h.defaultBranch); topic != "" { // the file has no column for a pull request from a fork's main
		row[colBranch] = topic
	}
	if u.Attempt > 0 {
		row[colAttempt] = strconv.FormatInt(u.Attempt, 10)
	}
	for _, r := range u.Results {
		for _, a := range r.Chain() {
			if a.Outcome == flake.Passed && r.Outcome.IsFailure() { // it would read as a recovery
				continue
			}
			row[colSuite], row[colTest], row[colOutcome], row[colMessage], row[colDuration] = r.Suite, r.Name, a.Outcome.String(), a.Message, ""
			row[colErrorDetails] = signature.ErrorsOnly(a.Message, a.Output)
			if a.Outcome != flake.Passed && a.Outcome != flake.Failed { // neither a cached pass nor a failed subtest's parent is evidence
				row[colOutcome] = flake.Skipped.String()
			}
			if a.Duration >= 0 {
				row[colDuration] = strconv.FormatFloat(float64(a.Duration.Microseconds())/1e6, 'f', -1, 64)
			}
			if err := h.writeRow(row); err != nil {
				return err
			}
		}
	}
	return nil
}

func (h *HistoryWriter) writeRow(row historyRow) error {
	for i, cell := range row {
		row[i] = Guarded(cell)
	}
	return h.csv.Write(row[:h.columns])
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
