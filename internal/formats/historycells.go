package formats

import (
	"cmp"
	"strconv"
	"strings"
	"time"

	"github.com/inquest-ci/inquest/internal/flake"
	"github.com/inquest-ci/inquest/internal/lazy"
)

func parseOutcome(cell string) (flake.Outcome, error) {
	switch strings.ToLower(strings.TrimSpace(cell)) {
	case "passed", "pass", "ok", "success":
		return flake.Passed, nil
	case "failed", "fail", "failure", "error":
		return flake.Failed, nil
	case "skipped", "skip":
		return flake.Skipped, nil
	case "":
		return 0, flake.Errorf(flake.ErrInvalid, "the outcome is empty: check that the file is not cut off, and write passed, failed or skipped")
	default:
		return 0, flake.Errorf(flake.ErrInvalid, "unknown outcome %q: write passed, failed or skipped", flake.Clip(cleanText(cell), 40))
	}
}

func parseAttempt(cell string) (int64, error) {
	if cell == "" {
		return 0, nil
	}
	whole := cell
	if i := strings.IndexAny(cell, ".,"); i >= 0 && strings.Trim(cell[i+1:], "0") == "" { // 2.0, from a data frame
		whole = cell[:i]
	}
	attempt, err := strconv.ParseInt(whole, 10, 64)
	if err != nil || attempt < 1 {
		return 0, flake.Errorf(flake.ErrInvalid, "the attempt %q is not a whole number from 1: correct it, or leave it empty if the order is unknown", flake.Clip(cell, 40))
	}
	return attempt, nil
}

var scientific = lazy.Compile(`^\d([.,]\d+)?[eE]\+\d+$`)

// checkID refuses an id that a spreadsheet has rounded: different runs would
// merge into one.
func checkID(column, cell string) error {
	if strings.Contains(cell, "+") && scientific.MatchString(cell) {
		return flake.Errorf(flake.ErrInvalid, "the %s %q was rounded by a spreadsheet: format that column as text and export it again", column, cell)
	}
	return nil
}

// durationColumn reads duration_s, where 1,234 is ambiguous until another cell,
// or the delimiter, shows what a comma means.
type durationColumn struct {
	commaIsDecimal bool
	doubt          string
	doubtLine      int
}

var commaThousands = lazy.Compile(`^[1-9]\d{0,2},\d{3}$`)

func (d *durationColumn) parse(cell string, line int) (time.Duration, error) {
	cell = strings.TrimSpace(cell)
	if isMissing(cell) {
		return flake.NoDuration, nil
	}
	duration, ok := parseSeconds(cell)
	switch {
	case !ok:
		return 0, flake.Errorf(flake.ErrInvalid, "the duration_s %q is not a number of seconds: correct it, or leave it empty", flake.Clip(cleanText(cell), 40))
	case !strings.Contains(cell, ",") || d.commaIsDecimal:
	case commaThousands.MatchString(cell):
		d.doubt, d.doubtLine = strings.Clone(cell), line
	case strings.LastIndexByte(cell, ',') > strings.LastIndexByte(cell, '.') && strings.Count(cell, ",") == 1:
		d.commaIsDecimal = true
	}
	return duration, nil
}

func (d *durationColumn) check() error {
	if d.doubt != "" && !d.commaIsDecimal {
		return flake.Errorf(flake.ErrInvalid, "line %d: the duration_s %q is ambiguous, as its comma may mark decimals or thousands: write durations with a decimal point only", d.doubtLine, d.doubt)
	}
	return nil
}

// isMissing reports whether a cell is one of the ways that tools write "no number".
func isMissing(cell string) bool {
	if cell == "" {
		return true
	}
	switch strings.ToLower(cell) {
	case "-", "na", "n/a", "#n/a", "nan", "null", "none":
		return true
	}
	return false
}

// compareNatural orders ids as people do: run-2 before run-10.
func compareNatural(a, b string) int {
	for x, y := a, b; x != "" && y != ""; {
		i, j := digitsAt(x), digitsAt(y)
		if i == 0 || j == 0 {
			if x[0] != y[0] {
				return cmp.Compare(x[0], y[0])
			}
			i, j = 1, 1
		}
		m, n := strings.TrimLeft(x[:i], "0"), strings.TrimLeft(y[:j], "0")
		if order := cmp.Or(cmp.Compare(len(m), len(n)), cmp.Compare(m, n)); order != 0 {
			return order
		}
		x, y = x[i:], y[j:]
	}
	return cmp.Or(cmp.Compare(len(a), len(b)), cmp.Compare(a, b))
}

func digitsAt(text string) int { return len(text) - len(strings.TrimLeft(text, "0123456789")) }
