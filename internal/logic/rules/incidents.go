package rules

import (
	"cmp"
	"maps"
	"slices"
	"time"

	"github.com/inquest-ci/inquest/internal/flake"
	"github.com/inquest-ci/inquest/internal/logic/signature"
)

// member is one test's part in an incident.
type member struct {
	test, signature, since string
	seen                   time.Time
}

// Incidents groups failures that share a cause: among tests that need attention
// now, those with one onset and then those with one signature; and each past
// outage. Findings are Judge's for this window.
func Incidents(w *flake.Window, findings []flake.Finding) []flake.Incident {
	type outage struct{ signature, run string }
	byOnset, outages := map[string][]member{}, map[outage][]member{}
	inOutages := mapHistories(w, func(h *flake.History) (members []member) {
		if !slices.ContainsFunc(w.FailuresOf(h), func(c flake.Chain) bool { return point{Chain: &c}.inCrowd() }) {
			return nil
		}
		for _, p := range newRecord(newTimeline(w, h, "", len(w.Runs)).trunk).outages {
			members = append(members, member{h.Test.ID, p.signature(), p.run.ID, p.run.StartedAt})
		}
		return members
	})
	for i, f := range findings {
		if f.NeedsAttention() && f.LastFailedAt != nil {
			m := member{f.ID, f.Signature, f.FailingSince, *f.LastFailedAt}
			// A flake has no onset, and that of a test which never passed is only the window's edge.
			if f.Verdict == flake.Flaky || f.Verdict == flake.Broken && !signature.IsGeneric(f.Signature) {
				m.since = ""
			}
			byOnset[m.since] = append(byOnset[m.since], m)
		}
		for _, m := range inOutages[i] {
			outages[outage{m.signature, m.since}] = append(outages[outage{m.signature, m.since}], m)
		}
	}

	incidents := []flake.Incident{}
	add := func(kind string, members []member, fewest int) {
		if incident := newIncident(kind, members); len(incident.Tests) >= fewest {
			incidents = append(incidents, incident)
		}
	}
	bySignature := map[string][]member{}
	for since, members := range byOnset {
		switch text := members[0].signature; {
		case since != "" && (signature.SaysNothing(text) || slices.ContainsFunc(members, func(m member) bool { return m.signature != text })):
			add(flake.SharedOnset, members, 2)
		case since != "" && signature.IsGeneric(text): // it does not tie them to a break that began at another time
			add(flake.SharedError, members, 2)
		default:
			for _, m := range filter(members, func(m member) bool { return !signature.SaysNothing(m.signature) }) {
				bySignature[m.signature] = append(bySignature[m.signature], m)
			}
		}
	}
	for _, members := range bySignature {
		add(flake.SharedError, members, 2)
	}
	for _, members := range outages {
		add(flake.Outage, members, OutageSize)
	}
	slices.SortFunc(incidents, func(a, b flake.Incident) int {
		return cmp.Or(first(a.Open, b.Open), cmp.Compare(len(b.Tests), len(a.Tests)), b.LastSeen.Compare(a.LastSeen),
			cmp.Compare(a.Signature, b.Signature), slices.Compare(a.Tests, b.Tests), cmp.Compare(a.Since, b.Since))
	})
	return incidents
}

func newIncident(kind string, members []member) flake.Incident {
	incident := flake.Incident{Kind: kind, Open: kind != flake.Outage, Since: members[0].since}
	signatures := map[string]int{}
	for _, m := range members {
		signatures[m.signature]++
		incident.Tests = append(incident.Tests, m.test)
		if m.seen.After(incident.LastSeen) {
			incident.LastSeen = m.seen
		}
		if m.since != incident.Since {
			incident.Since = ""
		}
	}
	slices.Sort(incident.Tests)
	incident.Tests = slices.Compact(incident.Tests)
	incident.Signature = slices.MaxFunc(slices.Sorted(maps.Keys(signatures)), func(a, b string) int { return cmp.Compare(signatures[a], signatures[b]) })
	return incident
}
