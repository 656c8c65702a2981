package action

import (
	"time"

	"github.com/inquest-ci/inquest/internal/wire/settings"
)

// Ticket is the planner's memory of one incident: a break or a flake, of one test
// or of several. It outlasts changes to which tests those are.
type Ticket struct {
	ID        int64  `json:"-"`
	Break     bool   `json:"break"`
	Signature string `json:"signature"`
	// Tests are ids, worst first. Once it has recovered, they are the last that it had.
	Tests []string `json:"tests"`
	// Former has every test that it has had and lost, so that one which comes back can find it.
	Former    []string `json:"former,omitempty"`
	Title     string   `json:"title"`
	Recovered bool     `json:"recovered"`
	// LastFailure is the start of the newest run in which one of them failed.
	LastFailure time.Time `json:"last_failure"`

	Issue Permit `json:"issue"`
	Fix   Permit `json:"fix"`
	Alert Permit `json:"alert"`

	// FirstDueAt is when its issue was first permitted, so no try at filing that is older.
	FirstDueAt time.Time `json:"first_due_at,omitzero"`
	// Wanted identifies what its issue is to say, and Filed.Says what it does.
	Wanted string     `json:"wanted"`
	Filed  FiledIssue `json:"filed"`
	// MaybeFiled is set from just before a try at filing its issue until the outcome is known.
	MaybeFiled bool `json:"maybe_filed,omitempty"`
	// Alerted names the destinations that have had its alert.
	Alerted []string `json:"alerted,omitempty"`
}

// FiledIssue is a ticket's issue on GitHub.
type FiledIssue struct {
	Repository string   `json:"repository"`
	Number     int      `json:"number"`
	URL        string   `json:"url"`
	Owners     []string `json:"owners,omitempty"`
	Says       string   `json:"says"`
}

// Permit returns the ticket's permit for an issue, a fix or an alert.
func (t *Ticket) Permit(w settings.Write) *Permit {
	return map[settings.Write]*Permit{settings.WriteIssue: &t.Issue, settings.WriteFix: &t.Fix, settings.WriteAlert: &t.Alert}[w]
}

// TicketWrites are the kinds of write that a ticket has a permit for, most urgent first.
func TicketWrites() []settings.Write {
	return []settings.Write{settings.WriteAlert, settings.WriteIssue, settings.WriteFix}
}

// Due reports whether a write has been permitted and has yet to be made. A fix waits for its issue.
// An issue that may have been filed stays due after recovery, to be found and closed.
func (t *Ticket) Due(w settings.Write) bool {
	if w == settings.WriteFix && t.Issue.State != Done {
		return false
	}
	if w == settings.WriteIssue && t.MaybeFiled && t.Recovered {
		return true
	}
	return t.Permit(w).State == Due || w == settings.WriteIssue && t.Issue.State == Done && t.Filed.Says != t.Wanted
}

// Permit is the planner's answer on one write.
type Permit struct {
	State PermitState `json:"state,omitempty"`
	Why   string      `json:"why,omitempty"`
	// OverCap tells why one is held. Review is the id of the review that holds it, once that is stored.
	OverCap bool  `json:"over_cap,omitempty"`
	Review  int64 `json:"review,omitempty"`
	// DueAt is when it last became due.
	DueAt time.Time `json:"granted_at,omitzero"`
	// Error is why the last try at the write failed.
	Error string `json:"error,omitempty"`
}

// PermitState is empty until the write has been considered.
type PermitState string

// The states of a permit.
const (
	Held      PermitState = "held"
	Dismissed PermitState = "dismissed"
	Due       PermitState = "due"
	Done      PermitState = "done"
)
