// Package brief words an investigation for on-call.
package brief

import (
	"fmt"
	"slices"
	"strings"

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
		lines = append(lines, fmt.Sprintf("%d. %s", i+1, incident.Heading()))
		for _, fact := range incident.Facts() {
			lines = append(lines, "   "+fact.String())
		}
	}
	if more := len(inv.Incidents) - mostIncidents; more > 0 {
		lines = append(lines, fmt.Sprintf("And %s.", flake.Plural(more, "more problem")))
	}
	if excused := excusedTests(inv); len(excused) > 0 {
		lines = append(lines, "Excused: "+flake.Some(excused, 3)+".")
	}
	for _, r := range inv.Rulings { // on an excused failure, or on the whole
		inEntry := func(in investigation.IncidentEntry) bool {
			return slices.ContainsFunc(in.Rulings, func(other flake.IncidentRuling) bool { return other.ID == r.ID })
		}
		if r.Investigation == inv.ID && r.Kind != flake.Undone && r.UndoneBy == 0 && !slices.ContainsFunc(inv.Incidents, inEntry) {
			lines = append(lines, fmt.Sprintf("On %s, %s", r.Subject, r))
		}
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

func excusedTests(inv investigation.Investigation) (names []string) {
	seen := map[string]bool{}
	for _, f := range standingFailures(inv) {
		if f.Decision == flake.Excused && !seen[f.ID] {
			seen[f.ID], names = true, append(names, fmt.Sprintf("%s (%s)", flake.Clip(f.String(), 200), f.Reason))
		}
	}
	return names
}
