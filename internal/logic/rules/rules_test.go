package rules_test

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/inquest-ci/inquest/internal/flake"
	"github.com/inquest-ci/inquest/internal/logic/rules"
)

// history draws one test's results, a string for each env and a character for
// each run: '.' passed, 'f' failed with the usual error, 'n' with a new one, 'o'
// with twenty other tests, 'r' recovered, 'O' recovered with twenty others,
// 'N' with a new one in three attempts, 'v' with one much like that,
// 's' skipped, 'c' cached, 'u' failed through a subtest, ' ' absent.
type history struct {
	envs []string
	// runs draws the runs: '=' has the commit of the one before, a letter is on
	// that topic branch, a capital is both, and '*' has uncommitted changes. It is
	// aligned with the end of the results.
	runs string
}

func results(envs ...string) history { return history{envs: envs} }

func (h history) on(runs string) history { h.runs = runs; return h }

func (h history) window() *flake.Window {
	w := &flake.Window{DefaultBranch: "main", Clocks: map[string][]time.Time{}, Histories: []flake.History{{Test: flake.NewTest("", "cart", "adds")}}}
	length := len(h.envs[0])
	marks := strings.Repeat(" ", length-len(h.runs)) + h.runs
	for i, mark := range marks {
		run := flake.Run{ID: fmt.Sprint("r", i), Commit: fmt.Sprint("c", i), Branch: "main", Dirty: mark == '*'}
		run.StartedAt = time.Date(2026, 1, 1+i, 0, 0, 0, 0, time.UTC)
		if mark == '=' || mark >= 'A' && mark <= 'Z' {
			run.Commit = w.Runs[i-1].Commit
		}
		if mark >= 'A' {
			run.Branch = strings.ToLower(string(mark))
		}
		w.Runs, w.Clocks[""] = append(w.Runs, run), append(w.Clocks[""], run.StartedAt)

		for e, env := range h.envs {
			if chain, ok := chains[env[i]]; ok {
				chain.Run, chain.Env = i, fmt.Sprint("env", e)
				w.Histories[0].Chains = append(w.Histories[0].Chains, chain)
			}
		}
	}
	return w
}

var (
	usual  = flake.Link{Outcome: flake.Failed, Signature: "timeout", Peers: 1}
	crowd  = flake.Link{Outcome: flake.Failed, Signature: "disk full", Peers: 21}
	chains = map[byte]flake.Chain{
		'.': {Outcome: flake.Passed},
		's': {Outcome: flake.Skipped},
		'c': {Outcome: flake.Cached},
		'u': {Outcome: flake.SubtestFailed, Links: []flake.Link{{Outcome: flake.SubtestFailed}}},
		'f': {Outcome: flake.Failed, Links: []flake.Link{usual}},
		'n': {Outcome: flake.Failed, Links: []flake.Link{{Outcome: flake.Failed, Signature: "KeyError", Peers: 1}}},
		'N': {Outcome: flake.Failed, Links: slices.Repeat([]flake.Link{{Outcome: flake.Failed, Signature: "KeyError", Peers: 1}}, 3)},
		'v': {Outcome: flake.Failed, Links: []flake.Link{{Outcome: flake.Failed, Signature: "KeyError\nof another kind", Errors: []flake.ErrorParts{{Type: "KeyError", Message: "price"}}, Peers: 1}}},
		'o': {Outcome: flake.Failed, Links: []flake.Link{crowd}},
		'r': {Outcome: flake.Recovered, Links: []flake.Link{usual, {Outcome: flake.Passed}}},
		'O': {Outcome: flake.Recovered, Links: []flake.Link{crowd, {Outcome: flake.Passed}}},
	}
)

func passes(n int) string { return strings.Repeat(".", n) }

// turns deals results to some envs, one for each run.
func turns(drawn string, envs int) []string {
	dealt := make([]string, envs)
	for i, mark := range drawn {
		for env := range dealt {
			dealt[env] += map[bool]string{true: string(mark), false: " "}[i%envs == env]
		}
	}
	return dealt
}

// flaky is forty results with one flake in ten.
var flaky = strings.Repeat(".....f....", 4)

func TestVerdicts(t *testing.T) {
	for name, c := range map[string]struct {
		history
		want string // verdict, reason, traits, first bad commit
	}{
		"never failed":                    {results("...."), "stable no_failures"},
		"only skipped or cached":          {results("scsc"), "inconclusive not_run"},
		"a parent takes no blame":         {results(".uuuu"), "stable no_failures"},
		"one failure and nothing else":    {results("f"), "inconclusive insufficient_history"},
		"first failure":                   {results("....f"), "inconclusive new_failure"},
		"one lone failure":                {results("..f.."), "inconclusive lone_failure"},
		"one lone failure, long ago":      {results("..f" + passes(10)), "stable mended"},
		"two with different errors":       {results("..f..n.."), "inconclusive lone_failure"},
		"two with one error":              {results("..f..f.."), "flaky lone_failures"},
		"a retry proves it at once":       {results("r"), "flaky recovered retry_masked"},
		"so does a pass on its commit":    {results("..f.").on("=="), "flaky same_commit"},
		"a pass in another env doesn't":   {results("f", "."), "inconclusive new_failure"},
		"flaky for months":                {results(flaky + flaky), "flaky lone_failures chronic"},
		"flaky in one env":                {results(flaky+"f..f..f.", passes(48), passes(48)), "flaky lone_failures platform_specific"},
		"too few flakes to blame one":     {results("..f..f..", passes(8)), "flaky lone_failures"},
		"skips are not clean runs":        {results(flaky + strings.Repeat("s", 200)), "flaky lone_failures"},
		"a flake that stopped":            {results(flaky + passes(50)), "stable flake_stopped"},
		"a streak that its rate allows":   {results(flaky + "fff"), "flaky lone_failures"},
		"a streak that it does not":       {results(flaky + "ffffff"), "regression keeps_failing was_flaky c40"},
		"a new error needs only three":    {results(flaky + "nnn"), "regression keeps_failing was_flaky c40"},
		"a flake before the new error":    {results(flaky + "fnnn"), "regression keeps_failing was_flaky c41"},
		"a flake before a shared onset":   {results(flaky+"fffffff", flaky[3:]+"....ffffff"), "regression keeps_failing was_flaky c41"},
		"every env at once":               {results("f.........f", "..f.......f", "....f.....f", "......f...f"), "inconclusive too_many_failures"},
		"regression":                      {results("...fff"), "regression keeps_failing c3"},
		"skips do not end a streak":       {results("...fsfcf"), "regression keeps_failing c3"},
		"two envs need only two":          {results("...ff", "...ff"), "regression keeps_failing c3"},
		"a break outranks a flake":        {results("...nnn", ".r..r."), "regression keeps_failing was_flaky platform_specific c3"},
		"most envs at once":               {results("...n", "...n", "...n", "...."), "regression keeps_failing c3"},
		"a few of many are not":           {results("..n", "..n", "..n", "...", "...", "...", "..."), "inconclusive new_failure"},
		"nor a crowd in every env":        {results("...o", "...o", "...o"), "inconclusive possible_outage"},
		"every attempt, after passes":     {results("...N"), "regression keeps_failing c3"},
		"or after other errors":           {results(".f.N"), "regression keeps_failing c3"},
		"but not after the same":          {results(".n.N"), "inconclusive new_failure"},
		"another error on an old commit":  {results("..fnnn").on("=   "), "regression keeps_failing c3"},
		"envs take turns: a mended break": {results(". f f . ", " . f f ."), "stable mended"},
		"and one with a flake's error":    {results(turns(flaky+"ffffff", 3)...), "regression keeps_failing was_flaky c40"},
		"one env fails early":             {results("..nnnn", ".....n", ".....n").on("=="), "environment_break same_commit_passed"},
		"and the rest on a new commit":    {results("..nnnn", ".....n", ".....n"), "regression keeps_failing c2"},
		"it comes and goes on a commit":   {results("..nnnn", "...n.n", "...n.n").on("=="), "regression keeps_failing c2"},
		"first seen in another env":       {results("...nn", "...nn", "..n.n"), "regression keeps_failing c2"},
		"but not before a clean commit":   {results("...nn", "...nn", ".n..n"), "regression keeps_failing c3"},
		"environment break":               {results("...fff").on("=  "), "environment_break same_commit_passed"},
		"never passed":                    {results("fff"), "broken never_passed"},
		"never passed in one env":         {results("fff", "..."), "broken never_passed platform_specific"},
		"mended breaks are no flakes":     {results("..fffff...ffff.."), "stable mended"},
		"nor quick ones in every env":     {results("..f...f..", "..f...f.."), "stable mended"},
		"unless they keep coming back":    {results(strings.Repeat("fff.", 4)), "flaky lone_failures"},
		"or come and go on one commit":    {results(".fff.fff.", ".fff.fff.").on("========"), "flaky same_commit"},
		"once on one commit is a break":   {results(".fff.").on("===="), "stable mended"},
		"nor outages":                     {results("..o..o..O."), "stable outage"},
		"an outage, or not":               {results("...o"), "inconclusive possible_outage"},
		"a crowd that lasts":              {results("...ooo"), "regression keeps_failing c3"},
		"nor work in progress":            {results(".f..f..").on("aa bb "), "stable no_failures"},
		"nor uncommitted changes":         {results(".r.fff").on("* ***"), "stable no_failures"},
		"flaked on one topic branch":      {results("..r.").on("a "), "inconclusive flaked_on_topic_branch"},
		"flaked on two":                   {results("..rf..").on("abB "), "flaky recovered retry_masked"},
		"an env that was dropped":         {results(".fff"+strings.Repeat(" ", 10), passes(14)), "stable env_retired"},
		"a test that was removed":         {results(".fff" + strings.Repeat(" ", 10)), "regression keeps_failing retired c1"},
		"a nightly test is not":           {results(strings.Repeat("f"+strings.Repeat(" ", 20), 3)), "broken never_passed"},
	} {
		t.Run(name, func(t *testing.T) {
			f := rules.Judge(c.window(), "")[0]
			got := strings.Join(strings.Fields(fmt.Sprint(f.Verdict, " ", f.Reason, " ", strings.Trim(fmt.Sprint(f.Traits), "[]"), " ", f.FirstBadCommit)), " ")
			if got != c.want {
				t.Errorf("got %q (%s), want %q", got, f.Why, c.want)
			}
			if f.Failures > 0 && len(f.Evidence) == 0 {
				t.Error("no evidence")
			}
		})
	}
}

func TestAFlakyPastBlursTheFirstBadCommit(t *testing.T) {
	f := rules.Judge(results(flaky+"ffffff").window(), "")[0]
	if f.LastGoodCommit != "c39" || !slices.Equal(f.FirstBadRange, []string{"c40", "c41"}) {
		t.Errorf("last good %s, range %v", f.LastGoodCommit, f.FirstBadRange)
	}
}

func TestAnotherErrorInOtherEnvsIsAnotherBreak(t *testing.T) {
	for _, first := range []string{".fffffff", ".ffffnnn"} {
		f := rules.Judge(results(first, ".....nnn", ".....nnn").window(), "")[0]
		if f.Signature != "KeyError" || f.FirstBadCommit != "c5" || len(f.OtherBreaks) != 1 {
			t.Fatalf("%s: %+v", first, f)
		}
		if b := f.OtherBreaks[0]; b.Verdict != flake.Regression || b.LastGoodCommit != "c0" || b.FirstBadCommit != "c1" || !slices.Equal(b.Envs, []string{"env0"}) {
			t.Errorf("%s: the earlier break is %+v", first, b)
		}
	}
	if f := rules.Judge(results(".ffffnnn").window(), "")[0]; f.FirstBadCommit != "c5" || len(f.OtherBreaks) != 1 {
		t.Errorf("two errors in one env: %+v", f)
	}
	if f := rules.Judge(results(turns("......nnnnnn", 3)...).window(), "")[0]; f.LastGoodCommit != "c5" || f.FirstBadCommit != "c6" {
		t.Errorf("envs that take turns: %+v", f)
	}
	if f := rules.Judge(results(".nnnnnnn", ".....nnn").window(), "")[0]; f.FirstBadCommit != "c1" || f.OtherBreaks != nil {
		t.Errorf("one error that spread: %+v", f)
	}
}

func TestAJumpInAFlakesRateIsFoundAndASteadyRateHasNone(t *testing.T) {
	random := rand.New(rand.NewPCG(5, 6))
	draw := func(n int, rate float64) (drawn string) {
		for range n {
			drawn += map[bool]string{true: "r", false: "."}[random.Float64() < rate]
		}
		return drawn
	}
	rise := func(drawn string) *flake.Rise {
		if f := rules.Judge(results(drawn).window(), "")[0]; f.Flakiness != nil {
			return f.Flakiness.Rise
		}
		return nil
	}
	const trials = 200
	var placed, imagined int
	for range trials {
		if r := rise(draw(150, 0.02) + draw(60, 0.35)); r != nil && slices.Contains(r.Commits, "c150") && r.After > 3*r.Before {
			placed++
		}
		if rise(draw(210, 0.1)) != nil {
			imagined++
		}
	}
	if placed < trials*85/100 || imagined > trials/100 {
		t.Errorf("of %d, %d jumps were in their range of commits, and %d steady rates jumped", trials, placed, imagined)
	}
}

func TestAFailureIsInheritedFromOtherPeoplesBranches(t *testing.T) {
	// Each run after the passes is a branch, with any author after @ and any target after >.
	for name, c := range map[string]struct {
		results, runs string
		inherited     bool
	}{
		"three authors":                  {"nnnn", "a@ann b@bo c@cy d@di", true},
		"named by their branches":        {"nnnn", "ann/a bo/b users/cy/c d", true},
		"three branches of two":          {"nnnn", "ann/a ann/b bo/c di/d", true},
		"of which one may be this one's": {"nnnn", "ann/a ann/b bo/c d", false},
		"built on this one":              {"nnnnn", "d@di a@ann b@bo c@cy d@di", false},
		"another merge queue":            {"nnnn", "a@ann mergify/merge-queue/1@bo trunk-merge/2@cy d@di", false},
		"weeks ago":                      {"nnn" + passes(20) + "n", "a@ann b@bo c@cy " + strings.Repeat("e@ed ", 20) + "d@di", false},
		"mended on the default branch":   {"nnnnn.n", "a@ann b@bo main main main main d@di", false},
		"others had another value":       {"vvnn", "a@ann b@bo c@cy d@di", false},
		"tickets for names":              {"nnnn", "SHOP-1/a SHOP-2/b SHOP-3/c d", false},
		"two branches":                   {"nnnn", "a@ann b@bo b@bo d@di", false},
		"one author's stack":             {"nnnn", "a@ann b@ann c@Ann d@di", false},
		"the author's own":               {"nnnn", "a@ann b@di c@di d@di", false},
		"authors that are not known":     {"nnnn", "feat/a fix/b chore/c d", false},
		"stacked on one another":         {"nnnn", "a@ann b@bo>a c@cy>b d@di", false},
		"forks":                          {"nnnn", "ann:a@ann bo:b@bo cy:c@cy d@di", false},
		"a merge queue":                  {"nnnn", "a@ann gh-readonly-queue/main/pr-2-abc@bo gh-readonly-queue/main/pr-3-abc@cy d@di", false},
		"another error":                  {"fffn", "a@ann b@bo c@cy d@di", false},
		"the default branch's own":       {"nnnn", "a@ann b@bo c@cy main", false},
		"long ago":                       {"nnn" + passes(60) + "n", "a@ann b@bo c@cy " + strings.Repeat("e@ed ", 60) + "d@di", false},
		"a rare failure, once":           {"nnn" + passes(50) + "n", "a@ann b@bo c@cy " + strings.Repeat("e@ed ", 50) + "d@di", true},
		"but not in every attempt":       {"nnn" + passes(50) + "N", "a@ann b@bo c@cy " + strings.Repeat("e@ed ", 50) + "d@di", false},
	} {
		w := results(".." + c.results).window()
		for i, text := range strings.Fields(c.runs) {
			run := &w.Runs[2+i]
			if name != "weeks ago" {
				run.StartedAt = w.Runs[1].StartedAt.Add(time.Duration(i) * time.Hour)
			}
			text, run.TargetBranch, _ = strings.Cut(text, ">")
			run.Branch, run.Author, _ = strings.Cut(text, "@")
		}
		f := rules.Decide(w, w.Runs[len(w.Runs)-1].ID)[0]
		if c.inherited && (f.Reason != flake.ReasonOnOtherBranches || f.Decision != flake.Inherited || !f.Rerunnable) || !c.inherited && f.Decision != flake.Blocking {
			t.Errorf("%s: got %s %s (%s)", name, f.Decision, f.Reason, f.Why)
		}
	}
}

func TestAnErrorThatSaysLittleDoesNotJoinBreaksOfTwoOnsets(t *testing.T) {
	for text, want := range map[string]int{"Failed": 2, "AssertionError": 2, "assert False": 2, "KeyError: 'price'": 1} {
		w := results("........").window()
		w.Histories = nil
		for i, drawn := range []string{".nnnnnnn", ".nnnnnnn", ".....nnn", ".....nnn"} {
			chains := results(drawn).window().Histories[0].Chains
			for c := strings.IndexByte(drawn, 'n'); c < len(chains); c++ {
				chains[c].Links = []flake.Link{{Outcome: flake.Failed, Signature: text, Peers: 2}}
			}
			w.Histories = append(w.Histories, flake.History{Test: flake.NewTest("", "cart", fmt.Sprint(i)), Chains: chains})
		}
		if got := rules.Incidents(w, rules.Judge(w, "")); len(got) != want {
			t.Errorf("%s: got %+v, want %d incidents", text, got, want)
		}
	}
}

func TestATopicBranchContinuesTheDefaultBranch(t *testing.T) {
	w := results("...f.f.f").on("a a a").window()
	if f := rules.Judge(w, "a")[0]; f.Verdict != flake.Regression || f.FirstBadCommit != "c3" {
		t.Errorf("on the branch: %s from %s", f.Verdict, f.FirstBadCommit)
	}
	if f := rules.Judge(w, "")[0]; f.Verdict != flake.Stable {
		t.Errorf("on the default branch: %s", f.Verdict)
	}
}

func TestFlakesConfinedToATagValue(t *testing.T) {
	w := results(flaky + "f..f..f.").window()
	for i := range w.Histories[0].Chains {
		chain := &w.Histories[0].Chains[i]
		chain.Tags = map[string]string{"runner": "large"}
		if chain.Outcome == flake.Failed || i%8 == 0 {
			chain.Tags["runner"] = "small"
		}
	}
	if f := rules.Judge(w, "")[0]; !f.Has(flake.PlatformSpecific) || !strings.Contains(f.Why, "runner=small") {
		t.Errorf("got %v: %s", f.Traits, f.Why)
	}
}

func TestDecisionsOnTheLastRun(t *testing.T) {
	for name, c := range map[string]struct {
		history
		want string
	}{
		"recovered":                          {results("r"), "excused recovered"},
		"known flake":                        {results(flaky + "f"), "excused known_flake"},
		"first failure":                      {results("...f"), "blocking no_flake_history"},
		"but not if it was mended long ago":  {results(passes(20) + "ff" + passes(179) + "f"), "blocking no_flake_history"},
		"all of three envs":                  {results("..f...f..f..f", passes(12)+"f", passes(12)+"f"), "blocking too_many_failures"},
		"it is no evidence of itself":        {results("..f..ff"), "blocking no_flake_history"},
		"the same error once before":         {results("..f..f"), "excused known_flake"},
		"twice is too many for a rare flake": {results(passes(99) + "f..f..ff"), "blocking too_many_failures"},
		"unless it has had bursts":           {results(passes(99) + "f..ff..ff"), "excused known_flake"},
		"three in a row for a frequent one":  {results(strings.Repeat("f.", 20) + "fff"), "excused known_flake"},
		"but never four":                     {results(strings.Repeat("f.", 20) + "ffff"), "blocking too_many_failures"},
		"new error":                          {results(flaky + "n"), "blocking new_error"},
		"too many in a row":                  {results(flaky + "ffff"), "blocking too_many_failures"},
		"in a row, in envs that take turns":  {results(turns(flaky+"ffff", 6)...), "blocking too_many_failures"},
		"too many at once":                   {results("f.........f", "..f.......f", "....f.....f", "......f...f"), "blocking too_many_failures"},
		"inherited":                          {results("..nnn").on("a"), "inherited failing_on_default_branch"},
		"on a branch older than the break":   {results(flaky + ".fffffff").on("a      a"), "inherited failing_on_default_branch"},
		"another error is not":               {results("..nnf").on("a"), "blocking no_flake_history"},
		"own branch's recovery":              {results("..rf").on("aa"), "excused known_flake"},
		"another branch's recovery":          {results("..rrf").on("abc"), "blocking no_flake_history"},
	} {
		w := c.window()
		f := rules.Decide(w, w.Runs[len(w.Runs)-1].ID)[0]
		if got := fmt.Sprint(f.Decision, " ", f.Reason); got != c.want {
			t.Errorf("%s: got %q (%s), want %q", name, got, f.Why, c.want)
		}
	}
}

func TestAFailureIsInheritedFromTheTargetBranchAlone(t *testing.T) {
	for name, c := range map[string]struct {
		history
		target string
		// pulls is the branch whose runs are a pull request's, besides the last.
		pulls, want string
	}{
		"the target fails this way":         {results("..nn.n").on("rr a"), "r", "", "inherited failing_on_target_branch"},
		"the target is the default branch":  {results("..nnn").on("a"), "main", "", "inherited failing_on_default_branch"},
		"only the default branch fails":     {results("...nnn").on("r  a"), "r", "", "blocking no_flake_history"},
		"the target has no results":         {results("..nnn").on("a"), "r", "", "blocking no_flake_history"},
		"the target was mended":             {results("..n.n").on("rra"), "r", "", "blocking no_flake_history"},
		"the target has another error":      {results("..ffn").on("rra"), "r", "", "blocking no_flake_history"},
		"a pull request of the same name":   {results("..nnn").on("rra"), "r", "r", "blocking no_flake_history"},
		"a fork's branch of the same name":  {results("..nnn").on("rrr"), "r", "", "inherited failing_on_target_branch"},
		"a flake that broke on the target":  {results(flaky + "fffff").on("rrrra"), "r", "", "inherited failing_on_target_branch"},
		"a flake that broke only elsewhere": {results(flaky + ".fffff").on("r    a"), "r", "", "excused known_flake"},
	} {
		w := c.window()
		for i, run := range w.Runs {
			if run.Branch == c.pulls {
				w.Runs[i].PullRequest = "1"
			}
		}
		run := &w.Runs[len(w.Runs)-1]
		run.PullRequest, run.TargetBranch = "2", c.target
		if f := rules.Decide(w, run.ID)[0]; fmt.Sprint(f.Decision, " ", f.Reason) != c.want {
			t.Errorf("%s: got %s %s (%s), want %s", name, f.Decision, f.Reason, f.Why, c.want)
		}
	}

	w := results("..nnn").on("rrr").window()
	w.Runs[4].TargetBranch = "r"
	if f := rules.Decide(w, "r4")[0]; f.Decision != flake.Blocking {
		t.Errorf("a branch inherits from itself: %s", f.Why)
	}
}

func TestAnotherTestsFlakeExcusesOnlyAFailureThatStandsAlone(t *testing.T) {
	for name, c := range map[string]struct {
		history
		want string
	}{
		"alone":            {results("....f", ".....", "....."), "known_error"},
		"one other env":    {results("....f", "....."), "no_flake_history"},
		"in two envs":      {results("....f", "....f", ".....", "....."), "no_flake_history"},
		"twice in a row":   {results("...ff", ".....", "....."), "no_flake_history"},
		"with a new error": {results("....n", ".....", "....."), "no_flake_history"},
	} {
		w := c.window()
		w.Related = []flake.History{{Test: flake.NewTest("", "cart", "other"), Chains: results(".r...").window().Histories[0].Chains}}
		if f := rules.Decide(w, "r4")[0]; f.Reason != c.want {
			t.Errorf("%s: got %s (%s)", name, f.Reason, f.Why)
		}
	}
}

func TestADecisionSeesNothingLater(t *testing.T) {
	if f := rules.Decide(results("..f"+flaky).window(), "r2")[0]; f.Decision != flake.Blocking {
		t.Errorf("got %s: %s", f.Decision, f.Why)
	}
}

// The rules must hold at any rate, not only at the tables' one in ten.
func TestSimulatedFlakesAndBreaks(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	const trials = 200
	for _, rate := range []float64{0.05, 0.15, 0.3, 0.5} {
		flakes, breaks := 0, 0
		for range trials {
			drawn := make([]byte, 200)
			for i := range drawn {
				if drawn[i] = '.'; random.Float64() < rate {
					drawn[i] = 'f'
				}
			}
			if rules.Judge(results(string(drawn)).window(), "")[0].Verdict == flake.Flaky {
				flakes++
			}
			if rules.Judge(results(string(drawn)+strings.Repeat("f", 15)).window(), "")[0].Verdict == flake.Regression {
				breaks++
			}
		}
		if flakes < trials*95/100 || breaks < trials*99/100 {
			t.Errorf("at %v: of %d, %d flakes were called flaky and %d breaks regressions", rate, trials, flakes, breaks)
		}
	}
}

func TestAnyHistoryGetsAVerdictAndASentence(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 4))
	draw := func(alphabet string, n int) string {
		drawn := make([]byte, n)
		for i := range drawn {
			drawn[i] = alphabet[random.IntN(len(alphabet))]
		}
		return string(drawn)
	}
	for range 5000 {
		n := 1 + random.IntN(25)
		h := history{runs: draw("      ==abA*", n-1)}
		for range 1 + random.IntN(3) {
			h.envs = append(h.envs, draw([]string{"....ffnNorOscu ", "..fffn", "fn"}[random.IntN(3)], n))
		}
		w := h.window()
		findings := rules.Judge(w, draw("az", 1))
		rules.Incidents(w, findings)
		for _, f := range append(findings, rules.Judge(w, "")...) {
			if !slices.Contains(flake.Verdicts(), f.Verdict) || strings.Contains(f.Why, "%!") || strings.Contains(f.Why, "NaN") {
				t.Fatalf("%q: %+v", h, f)
			}
		}
		for _, f := range rules.Decide(w, w.Runs[n-1].ID) {
			if f.Why == "" || strings.Contains(f.Why, "NaN") {
				t.Fatalf("%q: %+v", h, f)
			}
		}
	}
}

func TestIncidentsGroupTestsThatShareAnError(t *testing.T) {
	w := results(".o.nnn").window()
	for i := range 11 {
		w.Histories = append(w.Histories, flake.History{Test: flake.NewTest("", "cart", fmt.Sprint(i)), Chains: results(".o....").window().Histories[0].Chains})
	}
	w.Histories[1].Chains = w.Histories[0].Chains

	var got []string
	for _, incident := range rules.Incidents(w, rules.Judge(w, "")) {
		got = append(got, fmt.Sprint(incident.Kind, " ", incident.Signature, " ", len(incident.Tests), incident.Open))
	}
	if want := []string{"shared_error KeyError 2 true", "outage disk full 12 false"}; !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}
