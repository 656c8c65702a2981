package web

import (
	"fmt"
	"slices"

	"github.com/inquest-ci/inquest/internal/flake"
	"github.com/inquest-ci/inquest/internal/wire/views"
)

// gridRow is one env's results in a profile's columns.
type gridRow struct {
	views.EnvResults
	Cells []gridCell
}

type gridCell struct {
	*views.Column
	// Outcome is zero if the test did not run there.
	Outcome flake.Outcome
	Title   string
}

// newGrid has a row for each env that is in a column.
func newGrid(p views.Profile) (rows []gridRow) {
	for _, env := range p.Envs {
		row, ran := gridRow{EnvResults: env}, false
		for i, column := range p.Columns {
			cell := gridCell{Column: &p.Columns[i]}
			if at := slices.IndexFunc(column.Cells, func(c views.Cell) bool { return c.Env == env.Env }); at >= 0 {
				cell.Outcome, cell.Title, ran = column.Cells[at].Outcome, describe(column, column.Cells[at]), true
			}
			row.Cells = append(row.Cells, cell)
		}
		if ran {
			rows = append(rows, row)
		}
	}
	return rows
}

// Sign says in one character how the result ended.
func (c gridCell) Sign() string {
	return map[flake.Outcome]string{flake.Passed: "·", flake.Failed: "✕", flake.SubtestFailed: "✕", flake.Recovered: "≈", flake.Skipped: "–", flake.Cached: "–"}[c.Outcome]
}

// Red reports whether an attempt failed.
func (c gridCell) Red() bool { return c.Outcome.IsFailure() || c.Outcome == flake.Recovered }

func describe(column views.Column, cell views.Cell) string {
	text := fmt.Sprintf("%s in run %s, %s", inWords(cell.Outcome), column.ID, flake.FormatTime(column.StartedAt))
	if cell.Env != "" {
		text += ", on " + cell.Env
	}
	if cell.Seconds != nil {
		text += ", after " + seconds(*cell.Seconds)
	}
	if cell.Signature != "" {
		text += ": " + flake.Clip(cell.Signature, 120)
	}
	return text
}

// dated reports whether a column has its date below it: the newest does, and every tenth
// before that. A date ends at its column, so the first few have no room for one.
func dated(column, columns int) bool {
	const every, room = 10, 3
	return column >= room && (columns-1-column)%every == 0
}
