package rules_test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/inquest-ci/inquest/internal/flake"
	"github.com/inquest-ci/inquest/internal/logic/rules"
	"github.com/inquest-ci/inquest/internal/wire/audit"
)

// ruled draws a history with rulings on the usual error, which were made as of one of its runs.
func ruled(h history, run int, kinds ...flake.RulingKind) *flake.Window {
	w := h.window()
	for _, kind := range kinds {
		expiry := map[flake.RulingKind]*time.Time{flake.RuledFlaky: {}, flake.RuledInfrastructure: {}}[kind] // the store has checked it
		w.Histories[0].Rulings = append(w.Histories[0].Rulings, flake.RuledErrors{
			IncidentRuling: flake.IncidentRuling{Kind: kind, ExpiresAt: expiry, AsOf: w.Runs[run].StartedAt}, Errors: []flake.Signature{{Text: usual.Signature}},
		})
	}
	return w
}

func TestRulingsChangeDecisionsAndNoVerdict(t *testing.T) {
	const isReal, isFlaky, isInfrastructure = flake.RuledReal, flake.RuledFlaky, flake.RuledInfrastructure
	onOneCommit := strings.Repeat("=", 71)
	for name, c := range map[string]struct {
		*flake.Window
		want string
	}{
		"a real error is not excused":        {ruled(results(flaky+"f"), 35, isReal), "blocking ruled_real"},
		"nor by a retry":                     {ruled(results(flaky+"r"), 35, isReal), "blocking ruled_real"},
		"another flake of the test still is": {ruled(results(flaky+"n...n...n"), 35, isReal), "excused known_flake"},
		"a few passes mend nothing":          {ruled(results(flaky+passes(20)+"f"), 35, isReal), "blocking ruled_real"},
		"nor do many on the same code":       {ruled(results(flaky+"f"+passes(70)+"f").on(onOneCommit), 40, isReal), "blocking ruled_real"},
		"nor do passes before the ruling":    {ruled(results(flaky+passes(90)+"f"), 129, isReal), "blocking ruled_real"},
		"a mended bug is no flake on return": {ruled(results(flaky+passes(70)+"f"), 35, isReal), "blocking no_flake_history"},
		"but a retry then counts":            {ruled(results(flaky+passes(70)+"r"), 35, isReal), "excused recovered"},
		"a real break is still inherited":    {ruled(results("...ffff").on("a"), 5, isReal), "inherited failing_on_default_branch"},
		"one failure may be of a rare bug":   {ruled(results("f"+passes(200)+"r"), 0, isReal), "blocking ruled_real"},
		"what it replaced does not return":   {ruled(results(flaky+passes(70)+"f"), 35, isFlaky, isReal), "blocking no_flake_history"},
		"a failure elsewhere shows it alive": {ruled(results(flaky+passes(40)+"r"+passes(30)+"r").on("a"+strings.Repeat(" ", 31)), 35, isReal), "blocking ruled_real"},
		"a note changes nothing":             {ruled(results(flaky+"f"), 35, flake.Noted), "excused known_flake"},
		"a note replaces no ruling":          {ruled(results(flaky+"f"), 35, isReal, flake.Noted), "blocking ruled_real"},
		"a flake needs no history":           {ruled(results("....f"), 4, isFlaky), "excused ruled_flaky"},
		"but needs that error":               {ruled(results("....n"), 4, isFlaky), "blocking no_flake_history"},
		"and covers no break":                {ruled(results("....fff"), 4, isFlaky), "blocking too_many_failures"},
		"nor one on a branch":                {ruled(results("....fff").on("aaa"), 4, isFlaky), "blocking too_many_failures"},
		"the later ruling holds":             {ruled(results("....f"), 4, isReal, isFlaky), "excused ruled_flaky"},
		"whichever that is":                  {ruled(results("....f"), 4, isFlaky, isReal), "blocking ruled_real"},
		"infrastructure is nobody's doing":   {ruled(results("....f"), 4, isInfrastructure), "inherited ruled_infrastructure"},
		"until it lasts":                     {ruled(results("....fff").on("aaa"), 4, isInfrastructure), "blocking too_many_failures"},
		"it takes no excuse from a flake":    {ruled(results(flaky+"f"), 35, isInfrastructure), "excused known_flake"},
	} {
		f := rules.Decide(c.Window, c.Runs[len(c.Runs)-1].ID)[0]
		if got := fmt.Sprint(f.Decision, " ", f.Reason); got != c.want {
			t.Errorf("%s: got %s (%s), want %s", name, got, f.Why, c.want)
		}
		with := rules.Judge(c.Window, "")[0]
		c.Histories[0].Rulings = nil
		if without := rules.Judge(c.Window, "")[0]; with.Why != without.Why {
			t.Errorf("%s: the verdict is %q, and without the ruling %q", name, with.Why, without.Why)
		}
	}
}

func TestATestWithARealErrorLeavesTheQuarantine(t *testing.T) {
	w := ruled(results(flaky), 35, flake.RuledReal)
	evicted, _ := rules.Review(w, &w.Histories[0], rules.Standing{Listed: true})
	if admitted, _ := rules.Review(w, &w.Histories[0], rules.Standing{}); evicted != audit.Evict || admitted != "" {
		t.Errorf("got %q and %q", evicted, admitted)
	}
}

func TestAnErrorThatIsRealInOneTestExcusesNoOther(t *testing.T) {
	for kind, want := range map[flake.RulingKind]string{flake.Noted: flake.ReasonKnownError, flake.RuledReal: flake.ReasonNoFlakeHistory} {
		w, other := results(passes(40)+"f", passes(41), passes(41)).window(), ruled(results(flaky+"."), 35, kind).Histories[0]
		other.Test = flake.NewTest("", "cart", "sums")
		telling := flake.Link{Outcome: flake.Failed, Signature: "ConnectionResetError: the cart's peer has gone", Peers: 1}
		other.Rulings[0].Errors[0].Text = telling.Signature
		for _, chains := range [][]flake.Chain{w.Histories[0].Chains, other.Chains} {
			for i := range chains {
				if chains[i].Links != nil {
					chains[i].Links = []flake.Link{telling}
				}
			}
		}
		w.Related = []flake.History{other}
		if got := rules.Decide(w, "r40")[0]; got.Reason != want {
			t.Errorf("with %s: got %s", kind, got.Reason)
		}
	}
}
