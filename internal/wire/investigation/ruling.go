package investigation

import (
	"time"

	"github.com/inquest-ci/inquest/internal/flake"
)

// RulingOnIncident is a person's word on an investigation.
type RulingOnIncident struct {
	Kind      flake.RulingKind `json:"kind" enum:"real,flaky,infrastructure,note"`
	Reason    string           `json:"reason"`
	Incident  int              `json:"incident,omitempty" minimum:"0" doc:"Its number, from 1. With neither this nor a test, it is the only incident or test; and a note is on the whole."`
	Test      string           `json:"test,omitempty" doc:"One of the investigation's, even an excused one: its id, its suite::name, or a part of that."`
	ExpiresAt time.Time        `json:"expires_at,omitzero" doc:"Within 90 days. By default flaky lasts 14 days, and infrastructure one."`
}

// Undoing takes a ruling back.
type Undoing struct {
	Reason string `json:"reason"`
}
