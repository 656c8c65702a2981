// Package brief words an investigation for on-call.
package brief

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/inquest-ci/inquest/internal/flake"
	"github.com/inquest-ci/inquest/internal/wire/investigation"
)

// Write gives the brief, from whatever an investigation's stages have left. It fits one screen.
func Write(inv investigation.Investigation) string {
	const mostProblems, mostIncidents = 3, 4
	lines := []string{Summary(inv)}
	for _, a := range standing(inv.Answers) {
		for _, problem := range a.Problems {
			if line := "Blocks: " + problem.Why; len(lines) <= mostProblems && !slices.Contains(lines, line) {
				lines = append(lines, line)
			}
		}
	}
	for i, incident := range inv.Incidents[:min(mostIncidents, len(inv.Incidents))] {
		lines = append(lines, fmt.Sprintf("%d. %s", i+1, strings.Join(entry(incident, inv.Hypotheses), "\n   ")))
	}
	if more := len(inv.Incidents) - mostIncidents; more > 0 {
		lines = append(lines, fmt.Sprintf("And %s.", flake.Plural(more, "more problem")))
	}
	if excused := excusedTests(inv); len(excused) > 0 {
		lines = append(lines, "Excused: "+flake.Some(excused, 3)+".")
	}
	if inv.Run == "" && len(inv.Incidents) == 0 && len(inv.Tests) > 0 {
		lines = append(lines, inv.Tests[0].Why)
	}
	if len(inv.Incidents) > 0 && inv.Incidents[0].Link != "" {
		lines = append(lines, "In CI: "+inv.Incidents[0].Link)
	}
	return strings.Join(lines, "\n")
}

// WithoutOutput gives the brief with nothing that a test wrote, and so fit for a workflow's history.
func WithoutOutput(inv investigation.Investigation) string {
	inv.Incidents, inv.Answers = slices.Clone(inv.Incidents), slices.Clone(inv.Answers)
	for i := range inv.Incidents {
		inv.Incidents[i].Error = ""
	}
	for i, a := range inv.Answers {
		inv.Answers[i].Problems = nil
		for _, problem := range a.Problems {
			inv.Answers[i].Problems = append(inv.Answers[i].Problems, flake.Problem{Reason: problem.Reason, Why: problem.Reason})
		}
	}
	return Write(inv)
}

// entry is the lines on one incident.
func entry(in investigation.IncidentEntry, hypotheses []investigation.Hypothesis) []string {
	heading := string(in.Verdict)
	if in.Decision != "" {
		heading = fmt.Sprintf("%s, %s", in.Decision, in.Verdict)
	}
	heading += ": " + flake.Clip(in.Example.String(), 200)
	if len(in.Tests) > 1 {
		heading += " and " + flake.Plural(len(in.Tests)-1, "more test")
	}
	if len(in.Envs) == 1 {
		heading += ", on " + in.Envs[0]
	} else if len(in.Envs) > 1 {
		heading += ", in " + flake.Plural(len(in.Envs), "env")
	}

	lines := []string{heading}
	add := func(label, text string) {
		if text != "" {
			lines = append(lines, label+text)
		}
	}
	if in.OtherErrors > 0 && in.Error != "" {
		in.Error += fmt.Sprintf(" (and %s)", flake.Plural(in.OtherErrors, "other error"))
	}
	add("Error: ", in.Error)
	add("Since: ", since(in))
	if !in.Verdict.IsBreak() || in.Onset == nil {
		add("Why: ", in.Why)
		// A test's flakes do not explain a failure that they did not excuse, nor its break another error.
		explains := func(h investigation.Hypothesis) bool {
			return h.Test == in.Example.ID && (in.Decision == "" || !slices.Contains([]string{"nondeterminism", "code_change", "environment_change"}, h.Cause))
		}
		if i := slices.IndexFunc(hypotheses, explains); i >= 0 {
			add("Possible cause: ", hypotheses[i].Cause+". "+hypotheses[i].Next)
		}
	}
	add("Changed: ", changed(in))
	add("Owner: ", in.Owner)
	add("Next: ", in.Next+": "+in.Command)
	return lines
}

func since(in investigation.IncidentEntry) string {
	if in.Onset == nil && in.New {
		return "this run."
	} else if in.Onset == nil {
		return ""
	}
	name := func(s flake.RunRef) string {
		return fmt.Sprintf("run %s (%s)", s.Run, s.StartedAt.UTC().Format(time.DateOnly))
	}
	if in.New {
		return "this run. The last without it was " + name(in.Onset.LastGood) + "."
	}
	return name(in.Onset.FirstBad) + ". The last without it was " + name(in.Onset.LastGood) + "."
}

func changed(in investigation.IncidentEntry) string {
	var parts, differences []string
	for _, d := range in.Changed {
		differences = append(differences, d.String())
	}
	if len(differences) > 0 {
		parts = append(parts, flake.Some(differences, 4)+".")
	}
	switch {
	case in.Verdict == flake.EnvironmentBreak:
		parts = append(parts, "Not the code: it now fails on a commit on which it passed.")
	case len(in.Suspects) > 0:
		parts = append(parts, suspect(in))
	case in.Onset != nil && in.Onset.LastGood.Commit != "" && in.Onset.LastSuspect != "" && !flake.SameCommit(in.Onset.LastGood.Commit, in.Onset.LastSuspect):
		parts = append(parts, fmt.Sprintf("The commits %s..%s.", flake.ShortCommit(in.Onset.LastGood.Commit), flake.ShortCommit(in.Onset.LastSuspect)))
	}
	return strings.Join(parts, " ")
}

// suspect words the likeliest commit, and how sure that is.
func suspect(in investigation.IncidentEntry) string {
	s := in.Suspects[0]
	text := fmt.Sprintf("%s “%s” by %s", flake.ShortCommit(s.ID), s.Subject, s.Author)
	switch {
	case in.Commits == 0:
		text += ", and perhaps commits before it"
	case in.Commits == 1:
		text += ", the only commit"
	case s.Shares == "":
		text += fmt.Sprintf(", the newest of %d commits, of which none stands out", in.Commits)
	default:
		text += fmt.Sprintf(", the likeliest of %d commits", in.Commits)
	}
	if s.Shares != "" {
		text += ": " + s.Shares
	}
	return text + "."
}

func excusedTests(inv investigation.Investigation) (names []string) {
	seen := map[string]bool{}
	for _, f := range standingFailures(inv) {
		if f.Decision == flake.Excused && !seen[f.ID] {
			seen[f.ID], names = true, append(names, fmt.Sprintf("%s (%s)", flake.Clip(f.String(), 200), f.Reason))
		}
	}
	return names
}
