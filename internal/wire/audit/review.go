package audit

import "time"

// Review is something that waits for a person, or once did.
type Review struct {
	ID        int64     `json:"id"`
	Kind      string    `json:"kind" doc:"repair, for a patch that works and that the verifier cannot vouch for; or the write that the planner holds: issue, fix or alert."`
	Subject   string    `json:"subject" doc:"The id of the repair, or of the worst test."`
	Title     string    `json:"title"`
	Why       string    `json:"why" doc:"Why it needs a person."`
	CreatedAt time.Time `json:"created_at"`
	Ruling    *Ruling   `json:"ruling,omitempty" doc:"Absent while it waits."`
	Unwritten bool      `json:"unwritten,omitempty" doc:"In a list: it is an approved write that has yet to be made."`
	Error     string    `json:"error,omitempty" doc:"In a list: why the last try at that write failed. It will be tried again."`
}

// RepairReview is the kind of review that a repair gets.
const RepairReview = "repair"

// Ruling is how a person ended a review.
type Ruling struct {
	Approved bool `json:"approved"`
	Note
}

// Word is approved or dismissed.
func (r Ruling) Word() string {
	if r.Approved {
		return "approved"
	}
	return "dismissed"
}

// RulingRequest approves or dismisses a review.
type RulingRequest struct {
	Approved bool   `json:"approved"`
	Reason   string `json:"reason"`
}
