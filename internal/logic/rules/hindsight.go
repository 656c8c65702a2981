package rules

import (
	"time"

	"github.com/inquest-ci/inquest/internal/flake"
)

// Cell is one env of one run.
type Cell struct{ Run, Env string }

// ProvedReal says, of each of a test's failures that has turned out to be no flake, what showed that:
// a lasting streak on its run's branch, or a later ruling that was made by some time.
func ProvedReal(w *flake.Window, h *flake.History, by time.Time) map[Cell]string {
	proved := map[Cell]string{}
	all := filter(newTimeline(w, h, "", len(w.Runs)).all, point.counts)
	for _, r := range h.Rulings {
		isRuled := ruledOn(r)
		for _, p := range all {
			if r.Kind == flake.RuledReal && r.At.After(p.run.StartedAt) && !r.At.After(by) && isRuled(p) {
				proved[Cell{p.run.ID, p.Env}] = r.String()
			}
		}
	}
	for _, lane := range groups(all, func(p point) string { return p.Env + "\x00" + p.run.Topic(w.DefaultBranch) }) {
		for _, s := range streaksOf(lane) {
			for i := 0; i < len(s.failures) && len(s.failures) >= lastingStreak; i++ {
				proved[Cell{s.failures[i].run.ID, lane[0].Env}] = "It failed three or more times in a row."
			}
		}
	}
	return proved
}
