package rules

import (
	"cmp"
	"slices"
	"time"

	"github.com/inquest-ci/inquest/internal/flake"
)

// Incidents groups failures that share a signature: among tests that need
// attention now, and in each past outage. Findings are Judge's for this window.
func Incidents(w *flake.Window, findings []flake.Finding) []flake.Incident {
	type key struct{ kind, signature, run string }
	found := map[key]*flake.Incident{}
	add := func(k key, test string, seen time.Time) {
		if found[k] == nil {
			found[k] = &flake.Incident{Kind: k.kind, Signature: k.signature, Open: k.kind == flake.SharedError}
		}
		incident := found[k]
		incident.Tests = append(incident.Tests, test)
		if seen.After(incident.LastSeen) {
			incident.LastSeen = seen
		}
	}

	for i, f := range findings {
		if f.Verdict != flake.Stable && !f.Has(flake.Retired) && f.Signature != "" && f.LastFailedAt != nil {
			add(key{flake.SharedError, f.Signature, ""}, f.ID, *f.LastFailedAt)
		}
		for _, p := range newRecord(newTimeline(w, &w.Histories[i], "", len(w.Runs)).trunk).outages {
			add(key{flake.Outage, p.signature(), p.run.ID}, f.ID, p.run.StartedAt)
		}
	}

	incidents := []flake.Incident{}
	for _, incident := range found {
		slices.Sort(incident.Tests)
		incident.Tests = slices.Compact(incident.Tests)
		if len(incident.Tests) >= OutageSize || incident.Open && len(incident.Tests) >= 2 {
			incidents = append(incidents, *incident)
		}
	}
	slices.SortFunc(incidents, func(a, b flake.Incident) int {
		return cmp.Or(cmp.Compare(b.Kind, a.Kind), cmp.Compare(len(b.Tests), len(a.Tests)), b.LastSeen.Compare(a.LastSeen),
			cmp.Compare(a.Signature, b.Signature), slices.Compare(a.Tests, b.Tests))
	})
	return incidents
}
