package console

import (
	"errors"
	"time"
)

// TimeFlag is a flag that holds a time. Without a zone it is in UTC.
type TimeFlag struct {
	*time.Time
	// EndOfDay makes a date alone mean its last moment, not its first.
	EndOfDay bool
}

// Set parses the flag's value.
func (f TimeFlag) Set(text string) error {
	for _, layout := range []string{time.RFC3339, "2006-01-02T15:04:05", "2006-01-02T15:04", "2006-01-02 15:04:05 -0700", "2006-01-02 15:04:05Z07:00", time.DateTime, "2006-01-02 15:04", time.DateOnly} {
		if t, err := time.Parse(layout, text); err == nil {
			if *f.Time = t; layout == time.DateOnly && f.EndOfDay {
				*f.Time = t.AddDate(0, 0, 1).Add(-time.Microsecond)
			}
			return nil
		}
	}
	return errors.New("write it like 2026-01-31 or 2026-01-31T14:00:00Z")
}

func (TimeFlag) String() string { return "" }

// Type names the value in the help.
func (TimeFlag) Type() string { return "time" }
