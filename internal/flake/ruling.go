package flake

import (
	"fmt"
	"time"
)

// RulingKind is what a person says of some failures.
type RulingKind string

// The kinds. Only the first three change decisions.
const (
	RuledReal           RulingKind = "real"
	RuledFlaky          RulingKind = "flaky"
	RuledInfrastructure RulingKind = "infrastructure"
	Noted               RulingKind = "note"
	Undone              RulingKind = "undo"
)

// IncidentRuling is a person's word on an incident or a test of an investigation. It alters no verdict.
type IncidentRuling struct {
	ID        int64      `json:"id"`
	Kind      RulingKind `json:"kind" doc:"real, flaky, infrastructure, note or undo"`
	Reason    string     `json:"reason"`
	By        string     `json:"by"`
	At        time.Time  `json:"at"`
	ExpiresAt *time.Time `json:"expires_at,omitempty" doc:"For flaky and infrastructure. One that says real lasts until the error has been mended."`
	Undoes    int64      `json:"undoes,omitempty"`
	UndoneBy  int64      `json:"undone_by,omitempty"`

	Investigation string   `json:"investigation"`
	Subject       string   `json:"subject" doc:"Its tests, in words."`
	Tests         []string `json:"tests,omitempty" doc:"Their ids."`
	Error         string   `json:"error,omitempty" doc:"The start of their commonest."`
	// AsOf is the end of the investigation's window. Only later passes can show a mend.
	AsOf       time.Time `json:"as_of,omitzero" doc:"The newest run that the investigation saw."`
	WorkflowID string    `json:"workflow_id" doc:"The Temporal workflow whose history has it."`
}

// Stands reports whether it has been neither undone nor outlived.
func (r IncidentRuling) Stands(now time.Time) bool {
	return r.Kind != Undone && r.UndoneBy == 0 && (r.ExpiresAt == nil || now.Before(*r.ExpiresAt))
}

func (r IncidentRuling) String() string {
	what := "ruled it " + string(r.Kind)
	switch {
	case r.Kind == Noted:
		what = "noted"
	case r.Kind == Undone:
		return fmt.Sprintf("%s undid ruling %d (%s): %s", r.By, r.Undoes, r.At.UTC().Format(time.DateOnly), r.Reason)
	case r.ExpiresAt != nil:
		what += " until " + FormatTime(*r.ExpiresAt)
	}
	return fmt.Sprintf("%s %s (ruling %d, %s): %s", r.By, what, r.ID, r.At.UTC().Format(time.DateOnly), r.Reason)
}

// RuledErrors is a ruling as it bears on one test.
type RuledErrors struct {
	IncidentRuling
	Errors []Signature `json:"errors"`
}
