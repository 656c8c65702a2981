package flake

import (
	"path"
	"regexp"
	"strings"
	"time"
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

	Flake     string   `json:"flake" doc:"How the test fails, in words."`
	Reproduce string   `json:"reproduce" doc:"A shell command."`
	Cause     string   `json:"cause" doc:"The cause that the chosen patch is for, or else the likeliest."`
	Lines     []string `json:"lines" doc:"Those that point to the cause, each as file:line and what it does."`

	Outcome     Proof   `json:"outcome" doc:"verified, needs_review, still_flaky, regression, could_not_verify, not_reproduced or no_patch. Empty while the repair runs."`
	Why         string  `json:"why"`
	Patches     []Patch `json:"patches" maxItems:"50" doc:"All that were tried, in order."`
	Chosen      int     `json:"chosen" doc:"The number, from 1, of the patch that the outcome is of; 0 for none."`
	Branch      string  `json:"branch" doc:"The new local branch, if the patch works."`
	PullRequest string  `json:"pull_request,omitempty" doc:"Its URL."`
	Review      *Review `json:"review,omitempty" readOnly:"true" doc:"For needs_review: the one that waits, or how a person ended it."`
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

// EditLimits say which patches a person must review, however well they work.
type EditLimits struct {
	ProtectedPaths    []string `json:"protected_paths" required:"false" maxItems:"1000" doc:"Files or folders, from the top of the repository, that no verified patch touches. * stands for any text."`
	ForbiddenPatterns []string `json:"forbidden_patterns" required:"false" maxItems:"1000" doc:"Regular expressions, in Go's syntax, that no line added by a verified patch matches."`
	MaxPatchLines     int      `json:"max_patch_lines" required:"false" minimum:"1" doc:"The most lines that a verified patch adds and removes; at first, 100."`
}

// Protecting returns the protected path, if any, that covers a file.
func (l EditLimits) Protecting(file string) (pattern string, ok bool) {
	for _, pattern := range l.ProtectedPaths {
		if clean := strings.TrimPrefix(path.Clean(pattern), "/"); clean == "." || Wildcard(clean, file) || Wildcard(clean+"/*", file) {
			return pattern, true
		}
	}
	return "", false
}

func (l EditLimits) check() error {
	for _, pattern := range l.ProtectedPaths {
		if err := CheckLabel("protected path", pattern); err != nil {
			return err
		} else if pattern == "" {
			return Errorf(ErrInvalid, "a protected path is empty: name a file or a folder")
		}
	}
	for _, pattern := range l.ForbiddenPatterns {
		if err := CheckLabel("forbidden pattern", pattern); err != nil {
			return err
		} else if _, err := regexp.Compile(pattern); err != nil {
			return Errorf(ErrInvalid, "the forbidden pattern %q is no regular expression (%w): put a backslash before each bracket or dot that stands for itself", pattern, err)
		} else if pattern == "" {
			return Errorf(ErrInvalid, "a forbidden pattern is empty: give a regular expression")
		}
	}
	return nil
}
