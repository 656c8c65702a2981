// Package repairs holds the record of a repair: its patches, and the checks that each has had.
package repairs

import (
	"slices"
	"strings"
	"time"

	"github.com/inquest-ci/inquest/internal/wire/audit"
)

// Proof is how far a patch has been shown to fix a flake.
type Proof string

// The outcomes of a patch, and of a repair.
const (
	Verified       Proof = "verified"
	NeedsReview    Proof = "needs_review"
	StillFlaky     Proof = "still_flaky"
	Regressed      Proof = "regression"
	CouldNotVerify Proof = "could_not_verify"
	NotReproduced  Proof = "not_reproduced"
	NoPatch        Proof = "no_patch"
)

// Proofs lists them, best first.
func Proofs() []Proof {
	return []Proof{Verified, NeedsReview, NotReproduced, CouldNotVerify, StillFlaky, Regressed, NoPatch}
}

// AsksForReview is in the reason of each repair that needs a review, before the verifier's doubts.
const AsksForReview = "The patch works, but a person must review it:"

// Works reports whether the patch has passed every run that it was given.
func (p Proof) Works() bool { return p == Verified || p == NeedsReview }

// Repair is the record of trying to fix one flaky test.
type Repair struct {
	ID            string    `json:"id" pattern:"^rep-[a-z0-9]{1,40}$"`
	WorkflowID    string    `json:"workflow_id" maxLength:"1000"`
	WorkflowRunID string    `json:"workflow_run_id" required:"false" maxLength:"100"`
	UpdatedAt     time.Time `json:"updated_at"`
	Commit        string    `json:"commit" doc:"What was patched."`
	Test          string    `json:"test" doc:"The runner's own id for it."`
	Suite         string    `json:"suite"`
	Name          string    `json:"name"`

	Flake      string      `json:"flake" doc:"How the test fails, in words."`
	Reproduce  string      `json:"reproduce" doc:"A shell command."`
	Cause      string      `json:"cause" doc:"The cause that the chosen patch is for, or else the likeliest."`
	Lines      []string    `json:"lines" doc:"Those that point to the cause, each as file:line and what it does."`
	ProductBug *ProductBug `json:"product_bug,omitempty" doc:"Set if the chance that fails the test arises in the product's code."`

	Outcome     Proof         `json:"outcome" doc:"verified, needs_review, still_flaky, regression, could_not_verify, not_reproduced or no_patch. Empty while the repair runs."`
	Why         string        `json:"why"`
	Patches     []Patch       `json:"patches" maxItems:"50" doc:"All that were tried, in order."`
	Chosen      int           `json:"chosen" doc:"The number, from 1, of the patch that the outcome is of; 0 for none."`
	Branch      string        `json:"branch" doc:"The new local branch, if the patch works."`
	PullRequest string        `json:"pull_request,omitempty" doc:"Its URL."`
	Review      *audit.Review `json:"review,omitempty" readOnly:"true" doc:"For needs_review: the one that waits, or how a person ended it."`
}

// GiveUp ends the repair as unproven.
func (r *Repair) GiveUp(why string) {
	r.Outcome, r.Why = CouldNotVerify, why
	r.EndChecks()
}

// EndChecks ends any patch that is not yet checked as unproven.
func (r *Repair) EndChecks() {
	for i, patch := range r.Patches {
		if patch.Outcome == "" {
			r.Patches[i].Outcome, r.Patches[i].Why = CouldNotVerify, "Its checks did not end."
		}
	}
}

// Pulse is how often a repair that is running saves its record.
const Pulse = time.Minute

// AsOf returns the repair as it is shown at some time: one that has long been silent is not running.
func (r Repair) AsOf(now time.Time) Repair {
	if r.Outcome == "" && now.Sub(r.UpdatedAt) > 10*Pulse {
		r.Patches = slices.Clone(r.Patches)
		r.GiveUp("Its process has been silent for over ten minutes, and may have been killed. The same command, or its worker once restarted, carries on.")
	}
	return r
}

// ProductBug is a fault that a flaky test may have found in the code that it tests.
type ProductBug struct {
	Line      string `json:"line" doc:"Where the chance arises, as file:line and what it does."`
	FailsWith string `json:"fails_with,omitempty" doc:"A seed, time or order with which the test failed 20 of 20 runs, if one was found."`
	Diff      string `json:"diff,omitempty" doc:"The change that sets it."`
}

// Patch is one try at a repair.
type Patch struct {
	Source    string  `json:"source" doc:"rules, user, or a model's provider and name."`
	Cause     string  `json:"cause,omitempty"`
	Summary   string  `json:"summary"`
	Reasoning string  `json:"reasoning,omitempty" doc:"A model's own words, which nothing has checked."`
	Diff      string  `json:"diff"`
	Outcome   Proof   `json:"outcome" doc:"Empty until it has been verified."`
	Why       string  `json:"why"`
	Checks    []Check `json:"checks" doc:"In order. They stop at one that fails, unless it only calls for review."`
}

// Check is one step of verifying a patch. It holds no test output.
type Check struct {
	Name    string `json:"name" doc:"fails_before, tests_kept, builds, passes, suite, assertions_reached or within_limits"`
	Passed  bool   `json:"passed"`
	Summary string `json:"summary"`
}

// AsRuled returns a repair as it is shown. Once a person has ruled on it, their ruling
// stands for its outcome, and nothing in it asks for a review.
func (r Repair) AsRuled() Repair {
	if r.Review == nil || r.Review.Ruling == nil {
		return r
	}
	reword := strings.NewReplacer(AsksForReview, "The patch works. It went to a person because").Replace
	r.Outcome, r.Why, r.Patches = Proof(r.Review.Ruling.Word()), reword(r.Why), slices.Clone(r.Patches)
	if r.Chosen > 0 && r.Chosen <= len(r.Patches) {
		patch := &r.Patches[r.Chosen-1]
		patch.Outcome, patch.Why, patch.Checks = r.Outcome, reword(patch.Why), slices.Clone(patch.Checks)
		for i, check := range patch.Checks {
			patch.Checks[i].Summary = reword(check.Summary)
		}
	}
	return r
}
