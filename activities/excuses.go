package activities

import (
	"encoding/json"
	"slices"

	"github.com/inquest-ci/inquest/internal/flake"
	"github.com/inquest-ci/inquest/internal/wire/investigation"
	"github.com/inquest-ci/inquest/starter"
)

// excuseBytes keeps a result under the size at which Temporal warns, which is a quarter of its limit.
const excuseBytes = 400_000

// publicExcuses has an entry for each test and reason that let a failure through, and counts those that do not fit.
// Those that a retry proved come last, as they need the least explaining.
func publicExcuses(inv investigation.Investigation) (excuses []starter.Excuse, more int) {
	places := map[[2]string]int{}
	add := func(f flake.Failure, byGate bool) {
		key := [2]string{f.ID, f.Reason}
		if _, ok := places[key]; !ok {
			places[key], excuses = len(excuses), append(excuses, excuseOf(f, byGate))
		}
		if e := &excuses[places[key]]; f.Env != "" && !slices.Contains(e.Envs, f.Env) {
			e.Envs = append(e.Envs, f.Env)
		}
	}
	for _, a := range inv.Answers {
		for _, f := range a.Failures {
			if f.Decision == flake.Excused || f.Decision == flake.Inherited && a.AllowInherited {
				add(f, true)
			}
		}
	}
	for _, f := range inv.Failures {
		if f.Decision == flake.Excused {
			add(f, false)
		}
	}
	isProved := func(e starter.Excuse) bool { return e.Reason == flake.ReasonRecovered }
	excuses = slices.Concat(slices.DeleteFunc(slices.Clone(excuses), isProved), slices.DeleteFunc(excuses, func(e starter.Excuse) bool { return !isProved(e) }))

	size := 0
	for i, e := range excuses {
		text, _ := json.Marshal(e) // it is plain data
		if size += len(text); size > excuseBytes {
			return excuses[:i], len(excuses) - i
		}
	}
	return excuses, 0
}

func excuseOf(f flake.Failure, byGate bool) starter.Excuse {
	excuse := starter.Excuse{Test: flake.Clip(f.String(), 300), ID: f.ID, Reason: f.Reason, Why: f.Why, ByGate: byGate}
	for _, e := range f.Evidence {
		if !e.QuotesFailure() {
			excuse.Evidence = append(excuse.Evidence, e.Summary)
		}
	}
	return excuse
}
