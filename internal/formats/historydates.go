package formats

import (
	"errors"
	"math"
	"strconv"
	"strings"
	"time"

	"github.com/araddon/dateparse"

	"github.com/inquest-ci/inquest/internal/flake"
	"github.com/inquest-ci/inquest/internal/lazy"
)

// dateColumn reads started_at. Whether 01/02/2026 is in January or February is
// decided for the whole file, by any date in it that can be read only one way.
type dateColumn struct {
	dayFirst, monthFirst string // a cell that proves each
	lines                map[string]int
}

var (
	numericDate   = lazy.Compile(`^(\d{1,2})([./-])(\d{1,2})[./-](\d{4}|\d{2})\b,?(.*)`)
	spreadsheetNo = lazy.Compile(`^\d{5}([.,]\d+)?$`)
	zoneName      = lazy.Compile(`\d\s+(?:[AP]M\s+)?([A-Z]{3,4})$`)
)

// note takes in a cell while the file is being read.
func (d *dateColumn) note(cell string, line int) error {
	if d.lines == nil {
		d.lines = map[string]int{}
	}
	if _, seen := d.lines[cell]; seen {
		return nil
	}
	d.lines[cell] = line
	if match := numericDate.FindStringSubmatch(cell); match != nil {
		first, _ := strconv.Atoi(match[1])
		second, _ := strconv.Atoi(match[3])
		if second > 12 {
			d.monthFirst = cell
		} else if first > 12 || match[2] == "." { // no locale writes month.day.year
			d.dayFirst = cell
		}
	}
	if d.dayFirst != "" && d.monthFirst != "" {
		return flake.Errorf(flake.ErrInvalid, "started_at has the day first in %q and the month first in %q: write dates as 2026-01-31T14:00:00Z", d.dayFirst, d.monthFirst)
	}
	return nil
}

// time reads a cell once all have been noted. A time without a zone is in UTC.
func (d *dateColumn) time(cell string) (time.Time, error) {
	t, err := d.parse(cell)
	if err == nil && (t.Year() < 1970 || t.Year() > 2200) {
		err = errNotATime
	}
	if err != nil {
		return time.Time{}, flake.Errorf(flake.ErrInvalid, "line %d: the started_at %q %w: write it as 2026-01-31T14:00:00Z", d.lines[cell], flake.Clip(cell, 60), err)
	}
	return t.UTC(), nil
}

var errNotATime = errors.New("is not a date")

func (d *dateColumn) parse(cell string) (time.Time, error) {
	if t, err := time.Parse(time.RFC3339, cell); err == nil {
		return t, nil
	}
	if spreadsheetNo.MatchString(cell) { // days since the spreadsheet epoch
		days, err := strconv.ParseFloat(strings.Replace(cell, ",", ".", 1), 64)
		return time.Date(1899, 12, 30, 0, 0, 0, 0, time.UTC).Add(time.Duration(math.Round(days*86400)) * time.Second), err
	}
	cell = strings.Join(strings.Fields(cell), " ")
	if match := zoneName.FindStringSubmatch(cell); match != nil && match[1] != "UTC" && match[1] != "GMT" && !strings.ContainsAny(cell[len(cell)/2:], "+") {
		return time.Time{}, errors.New("names its time zone, and such names are ambiguous")
	}
	if match := numericDate.FindStringSubmatch(cell); match != nil {
		month, day := match[1], match[3]
		switch {
		case d.dayFirst != "":
			month, day = day, month
		case d.monthFirst == "" && strings.TrimLeft(month, "0") != strings.TrimLeft(day, "0"):
			return time.Time{}, errors.New("is ambiguous, as nothing in the file shows whether the day or the month comes first")
		}
		cell = month + "/" + day + "/" + match[4] + match[5]
	}
	t, err := dateparse.ParseIn(cell, time.UTC)
	if err != nil {
		return time.Time{}, errNotATime
	}
	return t, nil
}
