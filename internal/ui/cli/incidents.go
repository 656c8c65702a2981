package cli

import (
	"cmp"
	"slices"

	"github.com/inquest-ci/inquest/internal/flake"
	"github.com/inquest-ci/inquest/internal/ui/cli/console"
	"github.com/inquest-ci/inquest/internal/wire/views"
)

const (
	shownIncidents = 8
	// From largeIncident tests on, an incident's line stands for them.
	largeIncident = 5
)

func drawIncidents(p *console.Page, r views.Report) {
	if len(r.Incidents) == 0 {
		return
	}
	p.Heading(console.Plain.Sprintf("INCIDENTS (%d)", len(r.Incidents)))
	for _, incident := range r.Incidents[:min(shownIncidents, len(r.Incidents))] {
		what := "share an error, last on " + incident.LastSeen.Format("2006-01-02")
		switch {
		case incident.Kind == flake.Outage:
			what = "failed in an outage in run " + incident.Since + ", on " + incident.LastSeen.Format("2006-01-02")
		case incident.Kind == flake.SharedOnset:
			what = "began failing in run " + incident.Since + ", most often with"
		case incident.Since != "":
			what = "began failing in run " + incident.Since + " with"
		}
		p.Line(1, console.Plain.Sprintf("%s %s: ", flake.Plural(len(incident.Tests), "test"), what),
			console.Name.Text(cmp.Or(flake.Clip(flake.FirstLine(incident.Signature), 100), "(no error given)")))

		if folded := foldedInto(incident, r.Tests); len(folded) > 0 {
			verdicts := map[flake.Verdict]int{}
			for _, f := range folded {
				verdicts[f.Verdict]++
			}
			p.Line(2, verdictStyle(folded[0].Verdict).Text(flake.Tally(flake.Verdicts(), verdicts)), console.Plain.Text(", such as "),
				console.Name.Text(folded[0].String()), console.Plain.Text(". "+folded[0].Why), console.Dim.Text(" --all lists them."))
		} else if names := namesIn(incident, r.Tests); incident.Open && len(names) > 0 {
			p.Line(2, console.Name.Text(flake.Some(names, 2)))
		}
	}
	if len(r.Incidents) > shownIncidents {
		p.Line(1, console.Dim.Sprintf("and %d more, in --format json", len(r.Incidents)-shownIncidents))
	}
}

func findingsIn(incident flake.Incident, findings []flake.Finding) []flake.Finding {
	return slices.DeleteFunc(slices.Clone(findings), func(f flake.Finding) bool {
		_, in := slices.BinarySearch(incident.Tests, f.ID)
		return !in
	})
}

func namesIn(incident flake.Incident, findings []flake.Finding) (names []string) {
	for _, f := range findingsIn(incident, findings) {
		names = append(names, f.String())
	}
	return names
}

// foldedInto returns the findings that an incident's line stands for. Flakes, and
// flaky tests that have really broken, are each worth a line of their own.
func foldedInto(incident flake.Incident, findings []flake.Finding) []flake.Finding {
	folded := slices.DeleteFunc(findingsIn(incident, findings), func(f flake.Finding) bool { return f.Verdict == flake.Flaky || f.Has(flake.WasFlaky) })
	if !incident.Open || len(folded) < largeIncident {
		return nil
	}
	return folded
}

func withoutLargeIncidents(r views.Report) []flake.Finding {
	folded := map[string]bool{}
	for _, incident := range r.Incidents[:min(shownIncidents, len(r.Incidents))] {
		for _, f := range foldedInto(incident, r.Tests) {
			folded[f.ID] = true
		}
	}
	return slices.DeleteFunc(slices.Clone(r.Tests), func(f flake.Finding) bool { return folded[f.ID] })
}
