package ci

import (
	"slices"

	"github.com/inquest-ci/inquest/internal/flake"
	"github.com/inquest-ci/inquest/internal/ui/cli/console"
	"github.com/inquest-ci/inquest/internal/wire/quote"
)

// DecisionSpan is a decision in its colour.
func DecisionSpan(d flake.Decision) console.Span {
	return map[flake.Decision]console.Style{flake.Blocking: console.Red, flake.Inherited: console.Yellow, flake.Excused: console.Green}[d].Text(string(d))
}

// SummarySpan is an answer's summary in its colour.
func SummarySpan(a flake.Answer) console.Span {
	if a.Pass {
		return console.Green.Text(a.Summary)
	}
	return console.Red.Text(a.Summary)
}

// drawAnswer ends with the summary, where the reader of a CI log looks first.
func drawAnswer(p *console.Page, a flake.Answer) {
	drawFindings(p, a)
	p.Gap()
	p.Line(0, SummarySpan(a))
	drawAdvice(p, a)
}

func drawFindings(p *console.Page, a flake.Answer) {
	const shown = 50
	groups := groupFailures(a.Failures)
	for _, group := range groups[:min(shown, len(groups))] {
		drawFailures(p, group)
	}
	if len(groups) > shown {
		p.Gap()
		p.Line(0, console.Dim.Text("The rest are in --format json."))
	}
	for _, problem := range a.Problems {
		heading := []console.Span{DecisionSpan(flake.Blocking), console.Dim.Text("  " + problem.Reason)}
		if problem.Job != nil {
			heading = append(heading, console.Plain.Text("  job "), console.Name.Text(problem.Job.String()))
		}
		p.Heading(heading...)
		p.Line(1, console.Plain.Text(problem.Why))
	}
}

func drawAdvice(p *console.Page, a flake.Answer) {
	if slices.ContainsFunc(a.Failures, func(f flake.Failure) bool { return f.Decision == flake.Inherited }) && !a.AllowInherited {
		p.Line(0, console.Dim.Text("An inherited failure is not this change's doing. To let it pass, give "), console.Name.Text("--allow-inherited"))
	}
	if slices.ContainsFunc(a.Failures, func(f flake.Failure) bool { return f.Decision == flake.Blocking }) {
		p.Line(0, console.Dim.Text("For the history and likely causes: "), console.Name.Text("inquest investigate "+quote.Word(a.Run)))
	}
}

// groupFailures puts together one test's failures that were decided alike, and
// those of many tests that also share an error.
func groupFailures(failures []flake.Failure) [][]flake.Failure {
	return flake.GroupFailures(failures, 5, func(f flake.Failure) string { return f.Reason })
}

// describeGroup returns the name of a group's first test, and words for the others and the envs.
func describeGroup(group []flake.Failure) (name, rest string) {
	tests, envs := flake.Spread(group)
	if tests > 1 {
		rest = " and " + flake.Plural(tests-1, "more test") + " with its error"
	}
	if len(envs) > 0 {
		rest += " on " + flake.Some(envs, 3)
	}
	return group[0].String(), rest
}

func drawFailures(p *console.Page, group []flake.Failure) {
	f := group[0]
	name, rest := describeGroup(group)
	p.Heading(DecisionSpan(f.Decision), console.Dim.Text("  "+f.Reason+"  "), console.Name.Text(name), console.Plain.Text(rest))
	p.Line(1, console.Plain.Text(f.Why))
	for _, e := range f.Evidence {
		if e.Kind != flake.EvidenceRate { // the sentence has it
			p.Line(1, console.Dim.Text(e.Summary))
		}
	}
}
