package settings

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/inquest-ci/inquest/internal/flake"
)

// Write is a kind of thing that Inquest can do outside itself.
type Write string

// The kinds of write.
const (
	WriteComment Write = "comment"
	WriteIssue   Write = "issue"
	WriteFix     Write = "fix"
	WriteAlert   Write = "alert"
	// WriteBisect starts a bisection on the repair worker, and WriteEnding tells the webhook of each investigation that ends.
	WriteBisect Write = "bisect"
	WriteEnding Write = "investigation"
	// WriteReview sends the weekly review.
	WriteReview Write = "review"
)

// Writes lists them all.
func Writes() []Write {
	return []Write{WriteComment, WriteIssue, WriteFix, WriteAlert, WriteBisect, WriteEnding, WriteReview}
}

// ActionPolicy says what the planner may write for a project.
type ActionPolicy struct {
	Allow        []Write  `json:"allow" required:"false" doc:"Any of comment, issue, fix, alert, bisect, investigation and review; at first, none."`
	MinFlakyRuns int      `json:"min_flaky_runs" required:"false" minimum:"1" doc:"In how many runs a test must have flaked for an issue or a fix to need no review; at first, 5."`
	DailyCap     int      `json:"daily_cap" required:"false" minimum:"0" doc:"How many issues, how many fixes and how many alerts need no review in a UTC day; at first, 5."`
	ReviewOwners []string `json:"review_owners,omitzero" maxItems:"100" doc:"Those who each get a weekly review of their own tests. With none, there is one of the whole project."`
}

// Allows reports whether a kind of write is on.
func (p ActionPolicy) Allows(w Write) bool { return slices.Contains(p.Allow, w) }

// Check refuses a policy that could not be carried out.
func (p ActionPolicy) Check() error {
	for _, w := range p.Allow {
		if !slices.Contains(Writes(), w) {
			return flake.Errorf(flake.ErrInvalid, "%q is no kind of write: choose from comment, issue, fix, alert, bisect, investigation and review", w)
		}
	}
	for _, owner := range p.ReviewOwners {
		if owner == "" {
			return flake.Errorf(flake.ErrInvalid, "an owner to review has an empty name: give one such as @acme/payments")
		} else if err := flake.CheckLabel("owner", owner); err != nil {
			return err
		}
	}
	if p.Allows(WriteFix) && !p.Allows(WriteIssue) {
		return flake.Errorf(flake.ErrInvalid, "a fix is linked to an issue: allow issue too")
	}
	return nil
}

func (p ActionPolicy) String() string {
	text := fmt.Sprintf("%s, from %s, %d a day", cmp.Or(strings.Trim(fmt.Sprint(p.Allow), "[]"), "nothing"), flake.Plural(p.MinFlakyRuns, "flaky run"), p.DailyCap)
	if len(p.ReviewOwners) > 0 {
		text += ", with reviews for " + strings.Join(p.ReviewOwners, ", ")
	}
	return text
}

// Destinations are where a project's writes go. In a request, one that is left out stays
// as it is, and an empty one is removed.
type Destinations struct {
	Repository    *string `json:"repository,omitempty" doc:"OWNER/REPO on GitHub."`
	RepairQueue   *string `json:"repair_queue,omitempty" doc:"The task queue that a repair worker prints for that repository's checkout."`
	SlackURL      *string `json:"slack_url,omitempty" doc:"An incoming webhook's. Only its host is ever shown."`
	WebhookURL    *string `json:"webhook_url,omitempty" doc:"Likewise."`
	WebhookSecret *string `json:"webhook_secret,omitempty" doc:"It signs what is sent there, and is never shown."`
}

// Destination is one field of Destinations.
type Destination struct {
	Name  string
	Value **string
}

// Fields lists them all, in a fixed order.
func (d *Destinations) Fields() []Destination {
	return []Destination{
		{"repository", &d.Repository}, {"repair-queue", &d.RepairQueue}, {"slack-url", &d.SlackURL}, {"webhook-url", &d.WebhookURL}, {"webhook-secret", &d.WebhookSecret},
	}
}

// Lacks says what destination a kind of write lacks, if it does.
func (d Destinations) Lacks(w Write) string {
	switch {
	case (w == WriteAlert || w == WriteReview) && d.SlackURL == nil && d.WebhookURL == nil:
		return "a Slack or webhook URL"
	case w == WriteEnding && d.WebhookURL == nil:
		return "a webhook URL"
	case (w == WriteComment || w == WriteIssue || w == WriteFix) && d.Repository == nil:
		return "a repository"
	case (w == WriteFix || w == WriteBisect) && d.RepairQueue == nil:
		return "a repair queue"
	default:
		return ""
	}
}
