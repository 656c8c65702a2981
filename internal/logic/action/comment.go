package action

import (
	"fmt"
	"slices"
	"strings"

	"github.com/inquest-ci/inquest/internal/flake"
	"github.com/inquest-ci/inquest/internal/wire/investigation"
	"github.com/inquest-ci/inquest/internal/wire/quote"
)

// PullRequest is what is known of the runs of a pull request's latest commit.
type PullRequest struct {
	Commit string
	// Answers has the gate's on each of those runs as a whole.
	Answers []flake.Answer
	// Incidents are the entries of their investigations.
	Incidents []investigation.IncidentEntry
	// Causes and Fixes are by test id. A fix is a pull request's address.
	Causes map[string][]investigation.Hypothesis
	Fixes  map[string]string
}

// Quiet reports whether there is nothing worth a new comment.
func (p PullRequest) Quiet() bool {
	return !slices.ContainsFunc(p.Answers, func(a flake.Answer) bool { return len(a.Failures)+len(a.Problems) > 0 })
}

// entries groups the failures with one decision by test and error.
func (p PullRequest) entries(decision flake.Decision) [][]flake.Failure {
	var failures []flake.Failure
	for _, a := range p.Answers {
		failures = append(failures, a.Failures...)
	}
	failures = slices.DeleteFunc(failures, func(f flake.Failure) bool { return f.Decision != decision })
	return flake.GroupFailures(failures, 1, func(f flake.Failure) string { return f.ID })
}

// Comment words the pull request's one comment.
func (p PullRequest) Comment(site Site) string {
	const mostProblems, mostIncidents = 5, 3
	var d document
	yours, inherited, excused := p.entries(flake.Blocking), p.entries(flake.Inherited), p.entries(flake.Excused)
	switch {
	case p.Quiet():
		d.line("### ✓ No test fails any more")
	case !slices.ContainsFunc(p.Answers, func(a flake.Answer) bool { return !a.Pass }):
		d.line("### ✓ No failure is this pull request's")
	default:
		d.line("### ✕ %d yours, %d inherited, %d excused", len(yours), len(inherited), len(excused))
	}
	var problems []flake.Problem
	for _, a := range p.Answers {
		problems = append(problems, a.Problems...)
	}
	for _, problem := range problems[:min(mostProblems, len(problems))] {
		if problem.Job != nil {
			problem.Why = problem.Job.String() + ": " + problem.Why
		}
		d.line("**Blocks:** %s", prose(problem.Why))
	}

	yoursOpen := " open"
	for i, in := range p.Incidents[:min(mostIncidents, len(p.Incidents))] {
		d.incident(i+1, in)
		yoursOpen = ""
	}
	for _, section := range []struct {
		heading, open string
		entries       [][]flake.Failure
	}{
		{"Yours: nothing excuses these", yoursOpen, yours},
		{"Inherited: other branches fail these too", "", inherited},
		{"Excused: known flakes, and tests in quarantine", "", excused},
	} {
		if len(section.entries) == 0 {
			continue
		}
		d.line("<details%s><summary><b>%s (%d)</b></summary>", section.open, section.heading, len(section.entries))
		for i, start := 0, d.Len(); i < len(section.entries); i++ {
			if d.Len()-start > sectionBytes {
				d.line("And %d more.", len(section.entries)-i)
				break
			}
			p.write(&d, section.entries[i], site)
		}
		d.line("</details>")
	}

	runs := ""
	for _, a := range p.Answers {
		if run := "run " + quote.Code(flake.Clip(a.Run, 50)); site == "" {
			runs += ", " + run
		} else {
			runs += fmt.Sprintf(", %s ([open](%s))", run, site.Link("runs", a.Run))
		}
	}
	d.line("Inquest, on commit %s%s.", quote.Code(flake.Clip(flake.ShortCommit(p.Commit), 50)), runs)
	return d.String()
}

func (d *document) incident(number int, in investigation.IncidentEntry) {
	d.line("**%d. %s, %s:** %s%s\n", number, in.Decision, strings.ReplaceAll(string(in.Verdict), "_", " "), quote.Code(flake.Clip(in.Example.String(), 200)), prose(in.Extent()))
	for _, f := range in.Facts() {
		if f.Text = prose(f.Text); f.Code != "" {
			f.Code = quote.Code(flake.Clip(f.Code, 300))
		}
		fmt.Fprintf(d, "- %s\n", f)
	}
}

func (p PullRequest) write(d *document, group []flake.Failure, site Site) {
	e, where := group[0], ""
	if _, envs := flake.Spread(group); len(envs) > 0 {
		where = " on " + quote.Code(flake.Clip(flake.Some(envs, 4), 200))
	}
	d.line("Test %s%s: %s", quote.Code(flake.Clip(e.String(), 300)), where, prose(e.Why))
	d.facts(e.Signature, e.Evidence, p.Causes[e.ID], p.Fixes[e.ID], site.Link("tests", e.ID))
}
