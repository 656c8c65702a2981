package flake

import (
	"slices"
	"time"
)

// Verdict describes a test now.
type Verdict string

// The verdicts.
const (
	Regression       Verdict = "regression"
	EnvironmentBreak Verdict = "environment_break"
	Broken           Verdict = "broken"
	Inconclusive     Verdict = "inconclusive"
	Flaky            Verdict = "flaky"
	Stable           Verdict = "stable"
)

// Verdicts lists every verdict, worst first.
func Verdicts() []Verdict {
	return []Verdict{Regression, EnvironmentBreak, Broken, Inconclusive, Flaky, Stable}
}

// IsBreak reports whether the test keeps failing.
func (v Verdict) IsBreak() bool { return v == Regression || v == EnvironmentBreak || v == Broken }

// Trait qualifies a verdict.
type Trait string

// The traits.
const (
	WasFlaky         Trait = "was_flaky"
	RetryMasked      Trait = "retry_masked"
	Chronic          Trait = "chronic"
	PlatformSpecific Trait = "platform_specific"
	Retired          Trait = "retired"
)

// Finding is the rules' verdict on one test, with what it rests on.
type Finding struct {
	Test
	Verdict Verdict `json:"verdict"`
	Traits  []Trait `json:"traits"`
	Reason  string  `json:"reason" doc:"Which rule gave the verdict, in snake_case."`
	Why     string  `json:"why" doc:"The reason as one sentence."`

	Owners []string `json:"owners,omitempty" doc:"In reports and lists: from CODEOWNERS, or else its component."`

	Signature      string   `json:"signature" doc:"The error that the verdict is about, with what varies masked."`
	LastGoodCommit string   `json:"last_good_commit"`
	FirstBadCommit string   `json:"first_bad_commit"`
	FirstBadRange  []string `json:"first_bad_range,omitempty" doc:"Oldest first: the commits that may be the first bad one, when the first failures may have been flakes."`

	FailingSince string     `json:"failing_since,omitempty" doc:"The run in which the failures that have not ended began."`
	Onset        *Onset     `json:"onset,omitempty" doc:"Where those failures began, if the test had passed before."`
	OtherBreaks  []Break    `json:"other_breaks,omitempty" doc:"Breaks in other envs, each with another error and an onset of its own. The verdict is about the newest."`
	Flakiness    *Flakiness `json:"flakiness,omitempty" doc:"Present if the test is known to flake."`

	Results      int        `json:"results" doc:"Chains in the window that passed or failed."`
	Failures     int        `json:"failures" doc:"Those with a failed attempt."`
	FailingEnvs  []string   `json:"failing_envs" doc:"Envs whose newest result is a failure."`
	InARow       int        `json:"failures_in_a_row" doc:"The most since a pass, in any of those envs."`
	LastPassedAt *time.Time `json:"last_passed_at,omitempty"`
	LastFailedAt *time.Time `json:"last_failed_at,omitempty"`
	Recent       []Outcome  `json:"recent" doc:"The worst outcome of each recent run, oldest first."`

	Evidence []Evidence `json:"evidence"`
}

// Break is a test's failures with one cause, which have not ended.
type Break struct {
	Verdict        Verdict  `json:"verdict"`
	Why            string   `json:"why"`
	Signature      string   `json:"signature"`
	Envs           []string `json:"envs"`
	FailingSince   string   `json:"failing_since"`
	LastGoodCommit string   `json:"last_good_commit"`
	FirstBadCommit string   `json:"first_bad_commit"`
}

// Has reports whether the finding has the trait.
func (f Finding) Has(trait Trait) bool { return slices.Contains(f.Traits, trait) }

// Range returns the last good commit and the newest that may be the first bad, of the
// test's break or else of a rise in its flakes. Both are empty if either is unknown.
func (f Finding) Range() (good, bad string) {
	if f.Flakiness != nil && f.Flakiness.Rise != nil && len(f.Flakiness.Rise.Commits) > 0 {
		good, bad = f.Flakiness.Rise.LastGoodCommit, f.Flakiness.Rise.Commits[len(f.Flakiness.Rise.Commits)-1]
	} else if f.Onset != nil && f.Verdict != Flaky {
		good, bad = f.Onset.LastGood.Commit, f.Onset.LastSuspect
	}
	if good == "" || bad == "" {
		return "", ""
	}
	return good, bad
}

// NeedsAttention reports whether the test is neither stable nor retired.
func (f Finding) NeedsAttention() bool { return f.Verdict != Stable && !f.Has(Retired) }

// EvidenceKind says what sort of fact a piece of evidence is.
type EvidenceKind string

// The kinds of evidence.
const (
	EvidenceChain       EvidenceKind = "chain"
	EvidenceFailure     EvidenceKind = "failure"
	EvidenceOnset       EvidenceKind = "onset"
	EvidenceCorrelation EvidenceKind = "correlation"
	EvidenceRate        EvidenceKind = "rate"
	EvidenceOutage      EvidenceKind = "outage"
	EvidenceDifference  EvidenceKind = "difference"
	EvidenceEnvironment EvidenceKind = "environment"
	EvidenceChange      EvidenceKind = "change"
)

// Factor is what a test's failures can be correlated with.
type Factor string

// The factors.
const (
	ByEnv         Factor = "env"
	ByTag         Factor = "tag"
	ByWeekday     Factor = "weekday"
	ByAttempt     Factor = "attempt"
	ByPredecessor Factor = "predecessor"
	ByDuration    Factor = "duration"
	ByCoFailure   Factor = "co_failure"
)

// Evidence is a fact that a verdict or a claim cites.
type Evidence struct {
	ID      string       `json:"id"`
	Kind    EvidenceKind `json:"kind"`
	Summary string       `json:"summary"`
	Factor  Factor       `json:"factor,omitempty" doc:"For a correlation: env, tag, weekday, attempt, predecessor, duration or co_failure."`
	Values  []string     `json:"values,omitempty" doc:"The values of the factor that the failures go with."`
	Run     string       `json:"run,omitempty"`
	Env     string       `json:"env,omitempty"`
	Commit  string       `json:"commit,omitempty"`
	Text    string       `json:"text,omitempty" doc:"A failure's error and output, secrets masked."`
}

// QuotesFailure reports whether the evidence holds text that a test wrote.
func (e Evidence) QuotesFailure() bool {
	return e.Kind == EvidenceFailure || e.Kind == EvidenceDifference
}

// Incident is failures that share a cause.
type Incident struct {
	Kind      string    `json:"kind" doc:"shared_error; shared_onset: tests that began failing in one run, with several errors or none that says anything; or outage: many tests of one job failed alike and it was gone by the next run."`
	Signature string    `json:"signature" doc:"The commonest among its tests."`
	Since     string    `json:"since,omitempty" doc:"The run in which all of its tests began failing, if they share one."`
	Open      bool      `json:"open"`
	LastSeen  time.Time `json:"last_seen_at"`
	Tests     []string  `json:"tests" doc:"Test ids."`
}

// The kinds of incident.
const (
	SharedError = "shared_error"
	SharedOnset = "shared_onset"
	Outage      = "outage"
)
