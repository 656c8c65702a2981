package rules

import (
	"cmp"
	"fmt"
	"strings"
	"time"

	"github.com/inquest-ci/inquest/internal/flake"
)

// cite adds a piece of evidence, about one point if at is not nil. A finding has
// at most one of each kind, so the test and the kind make its id.
func (j *judgement) cite(kind flake.EvidenceKind, at *point, summary string, args ...any) {
	e := flake.Evidence{ID: j.ID + "-" + string(kind), Kind: kind, Summary: fmt.Sprintf(summary, args...)}
	if at != nil {
		e.Run, e.Env, e.Commit = at.run.ID, at.Env, at.run.Commit
	}
	j.Evidence = append(j.Evidence, e)
}

// citeFailure makes a failure the one that the verdict is about.
func (j *judgement) citeFailure(p point) {
	j.Signature = p.signature()
	j.cite(flake.EvidenceFailure, &p, "Failed%s in %s: %s", in(p.Env), describeRun(p),
		cmp.Or(flake.Clip(flake.FirstLine(j.Signature), 200), "the report gives no error"))

	e := &j.Evidence[len(j.Evidence)-1]
	e.Text = j.Signature
	for _, example := range j.history.Examples {
		if example.Signature != j.Signature {
			continue
		}
		if e.Text = example.Output; !strings.Contains(example.Output, example.Message) {
			e.Text = strings.TrimSpace(example.Message + "\n\n" + example.Output)
		}
	}
}

func (j *judgement) citeChain(p point) {
	if !p.flaked() {
		j.cite(flake.EvidenceChain, &p, "Failed%s in %s, and passed in the next run there, on the same commit.", in(p.Env), describeRun(p))
		return
	}
	var attempts []string
	for _, link := range p.Links {
		attempts = append(attempts, link.Outcome.String())
	}
	j.cite(flake.EvidenceChain, &p, "Attempts%s in %s: %s.", in(p.Env), describeRun(p), flake.Some(attempts, 10))
}

func (j *judgement) citeRate() {
	r := j.record
	results := len(r.flakes) + len(r.passes)
	j.cite(flake.EvidenceRate, nil, "%s in %s (%s), the first on %s and the last on %s; breaks and outages are not counted.",
		flake.Plural(len(r.flakes), "flake"), flake.Plural(results, "result"), percent(len(r.flakes), results),
		date(r.flakes[0]), date(last(r.flakes)))
}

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

func percent(part, whole int) string {
	share := 100 * float64(part) / float64(whole)
	if share < 10 {
		return fmt.Sprintf("%.2g%%", share)
	}
	return fmt.Sprintf("%.0f%%", share)
}
