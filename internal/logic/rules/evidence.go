package rules

import (
	"cmp"
	"fmt"
	"time"

	"github.com/inquest-ci/inquest/internal/flake"
)

// evidence states a fact about a test, and about one point if at is not nil. A
// finding or a failure has at most one of each kind, so the test and the kind make
// its id; a correlation adds its factor.
func evidence(test string, kind flake.EvidenceKind, at *point, summary string, args ...any) flake.Evidence {
	e := flake.Evidence{ID: test + "-" + string(kind), Kind: kind, Summary: fmt.Sprintf(summary, args...)}
	if at != nil {
		e.Run, e.Env, e.Commit = at.run.ID, at.Env, at.run.Commit
	}
	return e
}

func failureEvidence(test string, p point) flake.Evidence {
	return evidence(test, flake.EvidenceFailure, &p, "Failed%s in %s: %s", in(p.Env), describeRun(p),
		cmp.Or(flake.Clip(flake.FirstLine(p.signature()), 200), "the report gives no error"))
}

func chainEvidence(test string, p point) flake.Evidence {
	var attempts []string
	for _, link := range p.Links {
		attempts = append(attempts, link.Outcome.String())
	}
	return evidence(test, flake.EvidenceChain, &p, "Attempts%s in %s: %s.", in(p.Env), describeRun(p), flake.Some(attempts, 10))
}

func rateEvidence(test string, r *record) flake.Evidence {
	results := r.resultCount()
	low, high := wilson(len(r.flakes), results)
	return evidence(test, flake.EvidenceRate, nil, "%s in %s (%s; 95%% interval %s to %s), the first on %s and the last on %s; breaks and outages are not counted.",
		flake.Plural(len(r.flakes), "flake"), flake.Plural(results, "result"), percent(len(r.flakes), results), flake.Percent(low), flake.Percent(high),
		date(r.flakes[0]), date(last(r.flakes)))
}

// failureText is the newest failure with a signature in full, if the history has its example.
func failureText(h *flake.History, signature string) string {
	for _, example := range h.Examples {
		if example.Signature == signature {
			return example.Text()
		}
	}
	return signature
}

func (j *judgement) cite(kind flake.EvidenceKind, at *point, summary string, args ...any) {
	j.Evidence = append(j.Evidence, evidence(j.ID, kind, at, summary, args...))
}

// citeFailure makes a failure the one that the verdict is about.
func (j *judgement) citeFailure(p point) {
	e := failureEvidence(j.ID, p)
	j.Signature, e.Text = p.signature(), failureText(j.history, p.signature())
	j.Evidence = append(j.Evidence, e)
}

func (j *judgement) citeChain(p point) { j.Evidence = append(j.Evidence, chainEvidence(j.ID, p)) }

func (j *judgement) citeSameCommit(p point) {
	j.cite(flake.EvidenceChain, &p, "Failed%s in %s, and passed in the next run there, on the same commit.", in(p.Env), describeRun(p))
}

func (j *judgement) citeRate() { j.Evidence = append(j.Evidence, rateEvidence(j.ID, j.record)) }

func (j *judgement) citeOutage(p point) {
	j.cite(flake.EvidenceOutage, &p, "%d tests of one job failed with one error%s in %s.", p.peers(), in(p.Env), describeRun(p))
}

func describeRun(p point) string {
	if p.run.Commit == "" {
		return fmt.Sprintf("run %s (%s)", p.run.ID, date(p))
	}
	return fmt.Sprintf("run %s (%s, commit %s)", p.run.ID, date(p), flake.ShortCommit(p.run.Commit))
}

func date(p point) string { return p.run.StartedAt.UTC().Format(time.DateOnly) }

// in names an env for a sentence, if it has a name.
func in(env string) string {
	if env == "" {
		return ""
	}
	return " on " + env
}

// someEnvs names one or two envs, and counts more.
func someEnvs(envs []string, total int) string {
	switch {
	case len(envs) == total && total > 2:
		return fmt.Sprintf("all %d envs", total)
	case len(envs) <= 2:
		return envList(envs)
	default:
		return fmt.Sprintf("%d of %d envs", len(envs), total)
	}
}

func envList(envs []string) string {
	names := make([]string, len(envs))
	for i, env := range envs {
		names[i] = cmp.Or(env, "the unnamed env")
	}
	return flake.Some(names, 6)
}

func percent(part, whole int) string { return flake.Percent(float64(part) / float64(whole)) }
