package flake

import (
	"cmp"
	"slices"
	"strings"
	"time"
)

// Window is the stretch of a project's history that the rules look at. It is
// all that they see, so a stored copy gives the same verdicts for ever.
type Window struct {
	AsOf          time.Time `json:"as_of"`
	DefaultBranch string    `json:"default_branch"`
	// Runs holds every run that the histories mention, oldest first.
	Runs      []Run     `json:"runs"`
	Histories []History `json:"histories"`
	Tables    *Tables   `json:"tables,omitempty"`
	// Related are other tests that have failed as these did in the run in question.
	// They are evidence, and get no verdict.
	Related []History `json:"related,omitempty"`
	// Beside are other tests that often fail in the same jobs as these, out of
	// Failing tests that have failed in the window. They too get no verdict.
	Beside  []History `json:"beside,omitempty"`
	Failing int       `json:"failing,omitempty"`
	// Clocks holds, for each component, the start of each run in which its tests
	// were due: clean runs of the default branch, oldest first. Only telling
	// whether a test is retired needs them.
	Clocks map[string][]time.Time `json:"clocks,omitempty"`
	// Changes has what changed at each onset of these tests, by its Key.
	Changes map[string]Changes `json:"changes,omitempty"`
	// Unjudged are tests that failed in the run in question, but did not fit.
	Unjudged []Test `json:"unjudged,omitempty"`
}

// History is one test's results in a window.
type History struct {
	Test Test `json:"test"`
	// NeverExcused is set if the policy names the test. Override is a person's
	// entry in the quarantine, while it lasts.
	NeverExcused bool         `json:"never_excused,omitempty"`
	Override     *Quarantined `json:"override,omitempty"`
	// Rulings are those on its errors that stand, oldest first.
	Rulings []RuledErrors `json:"rulings,omitempty"`
	// It has either Chains, in order of run and then env, or the same Packed. Read them through the window.
	Chains []Chain `json:"chains,omitempty"`
	Packed []byte  `json:"packed,omitempty"`
	// Examples has the newest failure of each recent signature, newest first.
	Examples []Example `json:"examples,omitempty"`
}

// From returns the index of the first chain in a run or after it.
func From(chains []Chain, run int) int {
	i, _ := slices.BinarySearchFunc(chains, run, func(c Chain, run int) int { return c.Run - run })
	return i
}

// Chain is one test's attempts in one run and env.
type Chain struct {
	// Run is an index into the window's runs.
	Run     int               `json:"run"`
	Env     string            `json:"env,omitempty"`
	Tags    map[string]string `json:"tags,omitempty"`
	Outcome Outcome           `json:"outcome"`
	// Links is nil unless an attempt failed.
	Links []Link `json:"links,omitempty"`
	// Detail is nil where only decisions are wanted, which never need it.
	Detail *Detail `json:"detail,omitempty"`
}

// Detail is how a chain's first upload, or the one in which it failed, ran the test.
type Detail struct {
	// Duration is the test's own, or NoDuration. JobDuration is the sum for the upload.
	Duration    time.Duration `json:"duration"`
	JobDuration time.Duration `json:"job_duration,omitempty"`
	// FailedJob means that no retry within the upload made up for a failure.
	FailedJob bool `json:"failed_job,omitempty"`
	// After names the test that ran just before, if that is known.
	After string `json:"after,omitempty"`
}

// Link is one attempt in a chain, with its error reduced to a signature.
type Link struct {
	Outcome   Outcome `json:"outcome"`
	Signature string  `json:"signature,omitempty"`
	// Errors are those of the failure's Signature.
	Errors []ErrorParts `json:"errors,omitempty"`
	// Peers counts the tests of the same upload that failed with this signature,
	// this one included.
	Peers int `json:"peers,omitempty"`
	// Duration is zero if it is unknown.
	Duration time.Duration `json:"duration,omitempty"`
	// Text is the store's key to the failure's full text.
	Text int64 `json:"-"`
}

// LastFailure returns the chain's last attempt that failed in its own right.
func (c Chain) LastFailure() (Link, bool) {
	for _, link := range slices.Backward(c.Links) {
		if link.Outcome == Failed {
			return link, true
		}
	}
	return Link{}, false
}

// CountPeers counts the tests of an upload that failed with each signature.
func CountPeers(results []Result, sign func(Attempt) Signature) map[string]int {
	peers, lastCounted := map[string]int{}, map[string]int{}
	for i, r := range results {
		for _, a := range r.Attempts {
			if a.Outcome != Failed {
				continue
			}
			if text := sign(a).Text; lastCounted[text] != i+1 {
				lastCounted[text] = i + 1
				peers[text]++
			}
		}
	}
	return peers
}

// Example is one failure in full.
type Example struct {
	Signature string `json:"signature"`
	Run       string `json:"run"`
	Env       string `json:"env"`
	Message   string `json:"message"`
	Output    string `json:"output"`
}

// Text is the error and then the output, unless that repeats it.
func (e Example) Text() string {
	if strings.Contains(e.Output, e.Message) {
		return e.Output
	}
	return strings.TrimSpace(e.Message + "\n\n" + e.Output)
}

// Part is what one upload adds to a chain.
type Part struct {
	Job, Shard string
	// Rerun counts the gate's reruns within an attempt; the job's own run is 0.
	Attempt, Rerun int64
	Imported       bool
	Outcome        Outcome
	Links          []Link
}

// JoinParts rebuilds a chain from the uploads of one run and env, reordering
// parts as it does so.
//
// Only a later attempt of the same job and shard is a retry. Any other meeting
// of names is a clash, and the worse result stands: a pass elsewhere is no
// recovery, and a different error elsewhere is kept, so that a familiar one cannot
// hide it. A history file promises more: its rows for a test, run and env are one
// chain whatever their job, and without attempt numbers any pass is a recovery.
func JoinParts(parts []Part) (Outcome, []Link) {
	for i, part := range parts {
		// A runner takes a cached pass for a recovery, but the test did not run.
		if n := len(part.Links); part.Outcome == Recovered && n > 0 && part.Links[n-1].Outcome == Cached {
			parts[i].Outcome = part.Links[0].Outcome.Worse(Cached)
		}
	}
	if len(parts) == 1 {
		return parts[0].Outcome, parts[0].Links
	}
	parts = withoutAmbiguousReruns(parts)
	sortParts(parts)
	var clashing []Part
	parts = slices.CompactFunc(parts, func(a, b Part) bool {
		same := a.Job == b.Job && a.Shard == b.Shard && a.Attempt == b.Attempt && a.Rerun == b.Rerun
		if same {
			clashing = append(clashing, a, b)
		}
		return same
	})
	for i := range parts {
		if parts[i].Imported {
			parts[i].Job, parts[i].Shard = "", ""
		}
	}
	sortParts(parts)

	var worst, job Part
	for i, part := range parts {
		sameJob := i > 0 && part.Job == job.Job && part.Shard == job.Shard
		switch {
		case !sameJob:
			job = part
		case part.Attempt > job.Attempt || part.Attempt == 0 || part.Rerun > job.Rerun:
			job.Links = slices.Concat(job.links(), part.links())
			job.Outcome, job.Attempt, job.Rerun = job.Outcome.Then(part.Outcome), part.Attempt, part.Rerun
		}
		jobEnds := i+1 == len(parts) || parts[i+1].Job != job.Job || parts[i+1].Shard != job.Shard
		if !jobEnds {
			continue
		}
		if clashing = append(clashing, job); worst.Outcome.Worse(job.Outcome) != worst.Outcome {
			worst = job
		}
	}
	switch worst.Outcome {
	case Failed:
		return Failed, withErrorsOf(clashing, worst.Links)
	case SubtestFailed, Recovered:
		return worst.Outcome, worst.Links
	default:
		return worst.Outcome, nil
	}
}

// withoutAmbiguousReruns drops the reruns of an attempt in which the test failed
// in several uploads. A pass in one of them must not speak for the others.
func withoutAmbiguousReruns(parts []Part) []Part {
	if !slices.ContainsFunc(parts, func(p Part) bool { return p.Rerun > 0 }) {
		return parts
	}
	failures := map[Job]int{}
	for _, p := range parts {
		if p.Rerun == 0 && p.Outcome.IsFailure() {
			failures[Job{Name: p.Job, Shard: p.Shard, Attempt: p.Attempt}]++
		}
	}
	return slices.DeleteFunc(parts, func(p Part) bool {
		return p.Rerun > 0 && failures[Job{Name: p.Job, Shard: p.Shard, Attempt: p.Attempt}] > 1
	})
}

// withErrorsOf adds to links each error that a failed part ended with and they
// lack.
func withErrorsOf(parts []Part, links []Link) []Link {
	for _, part := range parts {
		failure, ok := Chain{Links: part.Links}.LastFailure()
		if ok && part.Outcome == Failed && !slices.ContainsFunc(links, func(l Link) bool {
			return l.Outcome == Failed && l.Signature == failure.Signature && slices.Equal(l.Errors, failure.Errors)
		}) {
			links = append(slices.Clip(links), failure)
		}
	}
	return links
}

// sortParts orders parts by job, shard, attempt and rerun, and then worst first.
func sortParts(parts []Part) {
	slices.SortStableFunc(parts, func(a, b Part) int {
		return cmp.Or(cmp.Compare(a.Job, b.Job), cmp.Compare(a.Shard, b.Shard),
			cmp.Compare(a.Attempt, b.Attempt), cmp.Compare(a.Rerun, b.Rerun), cmp.Compare(severity[b.Outcome], severity[a.Outcome]))
	})
}

func (p Part) links() []Link {
	if p.Links == nil {
		return []Link{{Outcome: p.Outcome}}
	}
	return p.Links
}

// Quarantined is a test on a project's quarantine list.
type Quarantined struct {
	Test
	Why     string    `json:"why"`
	AddedBy string    `json:"added_by"`
	AddedAt time.Time `json:"added_at"`
	// ExpiresAt is what tells a person's entry from one that sync made.
	ExpiresAt *time.Time `json:"expires_at,omitempty" doc:"Present if a person added the test. Only then does the gate excuse it for being here."`
	Namesakes []Test     `json:"namesakes,omitempty" doc:"Other current tests that a runner's filter for this one might also match: those with its name in any case or suite, and those of its suite whose names start with it."`
}
