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

	Signature      string   `json:"signature" doc:"The error that the verdict is about, with what varies masked."`
	LastGoodCommit string   `json:"last_good_commit"`
	FirstBadCommit string   `json:"first_bad_commit"`
	FirstBadRange  []string `json:"first_bad_range,omitempty" doc:"Oldest first: the commits that may be the first bad one, when the first failures may have been flakes."`

	FailingSince string     `json:"failing_since,omitempty" doc:"The run in which the failures that have not ended began."`
	Flakiness    *Flakiness `json:"flakiness,omitempty" doc:"Present if the test is known to flake."`

	Results      int        `json:"results" doc:"Chains in the window that passed or failed."`
	Failures     int        `json:"failures" doc:"Those with a failed attempt."`
	FailingEnvs  []string   `json:"failing_envs" doc:"Envs whose newest result is a failure."`
	LastPassedAt *time.Time `json:"last_passed_at,omitempty"`
	LastFailedAt *time.Time `json:"last_failed_at,omitempty"`
	Recent       []Outcome  `json:"recent" doc:"The worst outcome of each recent run, oldest first."`

	Evidence []Evidence `json:"evidence"`
}

// Has reports whether the finding has the trait.
func (f Finding) Has(trait Trait) bool { return slices.Contains(f.Traits, trait) }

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

// Decision is the answer to "is this failure real?".
type Decision string

// The decisions.
const (
	Blocking  Decision = "blocking"
	Inherited Decision = "inherited"
	Excused   Decision = "excused"
)

// Decisions lists every decision, worst first.
func Decisions() []Decision { return []Decision{Blocking, Inherited, Excused} }

// Compare orders decisions worst first.
func (d Decision) Compare(other Decision) int {
	return slices.Index(Decisions(), d) - slices.Index(Decisions(), other)
}

// Failure is one test's failure in one env of a run, with the decision on it.
type Failure struct {
	Test
	Env        string     `json:"env"`
	Decision   Decision   `json:"decision"`
	Reason     string     `json:"reason"`
	Why        string     `json:"why"`
	Signature  string     `json:"signature"`
	Rerunnable bool       `json:"rerunnable,omitempty" doc:"It blocks only for want of history, so a rerun could still prove it a flake."`
	Checks     int        `json:"checks,omitempty" doc:"History excuses it, unless it also fails this many reruns."`
	Touched    string     `json:"touched,omitempty" doc:"What the change touches, if the changed files are known: test, stack_trace or neither."`
	Evidence   []Evidence `json:"evidence"`
}

// The reasons for a decision.
const (
	ReasonRecovered       = "recovered"
	ReasonKnownFlake      = "known_flake"
	ReasonKnownError      = "known_error"
	ReasonQuarantined     = "quarantined"
	ReasonOnDefaultBranch = "failing_on_default_branch"
	ReasonOnTargetBranch  = "failing_on_target_branch"
	ReasonRunError        = "run_error"
	ReasonNeverExcused    = "never_excused"
	ReasonNoFlakeHistory  = "no_flake_history"
	ReasonNewError        = "new_error"
	ReasonNoErrorText     = "no_error_text"
	ReasonTooManyFailures = "too_many_failures"
	ReasonTooManyTests    = "too_many_tests"
	ReasonPassesOnlyAlone = "passes_only_alone"
	ReasonFailedReruns    = "failed_reruns"
	ReasonNotJudged       = "not_judged"
	ReasonNotRerun        = "not_rerun"
)

// WorstFailures returns the failure with the worst decision for each test id.
func WorstFailures(failures []Failure) map[string]Failure {
	worst := map[string]Failure{}
	for _, f := range failures {
		if held, ok := worst[f.ID]; !ok || f.Decision.Compare(held.Decision) < 0 {
			worst[f.ID] = f
		}
	}
	return worst
}

// BlockingFirst returns the findings in order of their worst decision, and
// otherwise as they were. Worst is from WorstFailures.
func BlockingFirst(findings []Finding, worst map[string]Failure) []Finding {
	return slices.SortedStableFunc(slices.Values(findings), func(a, b Finding) int { return worst[a.ID].Decision.Compare(worst[b.ID].Decision) })
}

// Incident is failures that share a cause.
type Incident struct {
	Kind      string    `json:"kind" doc:"shared_error; shared_onset: tests that began failing in one run, with several errors; or outage: many tests of one job failed alike and it was gone by the next run."`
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

// Scene is where and when a project's tests were judged from, and how that branch is doing.
type Scene struct {
	Project   string     `json:"project"`
	Rules     string     `json:"rules"`
	AsOf      *time.Time `json:"as_of,omitempty" doc:"Absent while the project has no results."`
	Branch    string     `json:"branch"`
	Runs      int        `json:"runs" doc:"The branch's runs in the window."`
	OtherRuns int        `json:"other_runs" doc:"Those on other branches, or with uncommitted changes."`
	Known     int        `json:"known_tests" doc:"Every test that the project has seen, listed or not."`
	Health    *Health    `json:"health,omitempty" doc:"Absent while the branch has no runs."`
}

// Report is the state of a project's tests, worst first.
type Report struct {
	Scene
	Tests     []Finding  `json:"tests"`
	Incidents []Incident `json:"incidents"`
}

// Explanation is everything known about one test.
type Explanation struct {
	Finding
	Rules                string       `json:"rules"`
	AsOf                 time.Time    `json:"as_of"`
	SecondsSinceLastPass *int64       `json:"seconds_since_last_pass,omitempty" doc:"Counted back from as_of. Absent if it has not passed in the window."`
	History              []Sighting   `json:"history" doc:"Recent results in each env, oldest first."`
	Causes               []Hypothesis `json:"causes"`
	Mode                 Mode         `json:"mode" doc:"model, if one proposed a cause that held; else rules."`
	Hypothesize          Stage        `json:"hypothesize" doc:"How the search for causes went, as in an investigation."`
	Rejections           []Rejection  `json:"rejections"`
}

// Sighting is one chain, as shown to users.
type Sighting struct {
	Run       string    `json:"run"`
	Commit    string    `json:"commit"`
	Branch    string    `json:"branch"`
	StartedAt time.Time `json:"started_at"`
	Env       string    `json:"env"`
	Outcome   Outcome   `json:"outcome"`
	Attempts  []Outcome `json:"attempts,omitempty" doc:"Present when an attempt failed."`
	Signature string    `json:"signature,omitempty"`
}
