package investigation

import "github.com/inquest-ci/inquest/internal/flake"

// IncidentEntry is one problem that an investigation found: failures that began together, or have one error.
type IncidentEntry struct {
	Decision    flake.Decision `json:"decision,omitempty" doc:"For a run: the worst on its failures, now or by the gate."`
	Verdict     flake.Verdict  `json:"verdict"`
	Why         string         `json:"why" doc:"Of its first test."`
	Error       string         `json:"error" doc:"The start of the commonest, with what varies masked."`
	OtherErrors int            `json:"other_errors,omitempty" doc:"How many unlike it there are."`
	Example     flake.Test     `json:"example" doc:"A test with that error."`
	Tests       []string       `json:"tests" doc:"Test ids."`
	Envs        []string       `json:"envs"`

	New      bool               `json:"new" doc:"It began in this run."`
	Onset    *flake.Onset       `json:"onset,omitempty"`
	Changed  []flake.Difference `json:"changed,omitempty" doc:"The tags and packages that changed at the onset, the likeliest first."`
	Suspects []Suspect          `json:"suspects,omitempty" doc:"The likeliest of the commits at the onset, in order."`
	Commits  int                `json:"commits,omitempty" doc:"How many commits there are at the onset, if all are known."`

	Bisection *flake.Bisection       `json:"bisection,omitempty" doc:"If one has been started for its range. It may end after the investigation has."`
	Cause     string                 `json:"cause,omitempty" doc:"For what is no break: the likeliest of its example's hypotheses, and what to try."`
	Rulings   []flake.IncidentRuling `json:"rulings,omitempty" doc:"What people have said of it that has not expired or been undone, oldest first."`

	CodeOwners []string `json:"code_owners,omitempty" doc:"Those of its example's file."`
	Owner      string   `json:"owner,omitempty" doc:"The author of the change under test if it brought the failure, or of the one likeliest commit."`
	Link       string   `json:"link,omitempty" doc:"The run's page on the CI system."`
	Next       string   `json:"next" doc:"What to do."`
	Command    string   `json:"command" doc:"The command to start with."`
}

// Suspect is a commit at an onset.
type Suspect struct {
	flake.Commit
	Shares string `json:"shares,omitempty" doc:"What it has in common with the failure."`
}
