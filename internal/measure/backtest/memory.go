package backtest

import (
	"cmp"
	"maps"
	"slices"
	"time"

	"github.com/inquest-ci/inquest/internal/flake"
	"github.com/inquest-ci/inquest/internal/logic/rules"
	"github.com/inquest-ci/inquest/internal/logic/signature"
)

// Memory stands in for the store: it gives the window that the store would have.
type Memory struct {
	defaultBranch string
	runs          []flake.Run
	envs          [][]string         // of each run, in the order uploaded
	failing       [][]*flake.History // in each run
	// failures lists who failed with each signature, in order of run.
	failures map[string][]sighting
}

type sighting struct {
	run     int
	history *flake.History
}

type testKey struct{ component, suite, name string }

// Remember takes uploads in time order. An empty default branch is found as it is for a project.
func Remember(uploads []flake.Upload, defaultBranch string) *Memory {
	m := &Memory{failures: map[string][]sighting{}}
	signatures := map[signature.Texts]flake.Signature{}
	sign := func(a flake.Attempt) flake.Signature {
		texts := signature.TextsOf(a)
		if _, ok := signatures[texts]; !ok {
			signatures[texts] = signature.Of(texts)
		}
		return signatures[texts]
	}
	histories := failingTests(uploads)
	stoppedBy := runErrorsByTest(uploads, histories)

	for len(uploads) > 0 {
		n := 1
		for n < len(uploads) && uploads[n].Run.ID == uploads[0].Run.ID {
			n++
		}
		m.addRun(uploads[:n], histories, stoppedBy, sign)
		uploads = uploads[n:]
	}
	m.defaultBranch = cmp.Or(defaultBranch, rules.DefaultBranch(func(branch string) bool {
		return slices.ContainsFunc(m.runs, func(run flake.Run) bool { return run.Branch == branch && run.PullRequest == "" })
	}, func(yield func(flake.Run, int) bool) {
		for i := 0; i < len(m.runs) && yield(m.runs[i], 1); i++ {
		}
	}))
	return m
}

// failingTests starts a history for each test that ever failed. No other is asked about.
func failingTests(uploads []flake.Upload) map[testKey]*flake.History {
	histories := map[testKey]*flake.History{}
	for _, u := range uploads {
		for _, r := range u.Results {
			if !r.HasFailure() {
				continue
			}
			key := testKey{u.Component, r.Suite, r.Name}
			if histories[key] == nil {
				histories[key] = &flake.History{Test: flake.NewTest(u.Component, r.Suite, r.Name)}
			}
			histories[key].Test.RunError = histories[key].Test.RunError || r.RunError != 0
		}
	}
	return histories
}

// runErrorsByTest finds, for each component and suite, the run errors that would
// have stopped its tests.
func runErrorsByTest(uploads []flake.Upload, histories map[testKey]*flake.History) map[testKey][]*flake.History {
	runErrors := slices.DeleteFunc(slices.Collect(maps.Values(histories)), func(h *flake.History) bool { return !h.Test.RunError })
	stoppedBy := map[testKey][]*flake.History{}
	for _, u := range uploads {
		for _, r := range u.Results {
			key := testKey{component: u.Component, suite: r.Suite}
			if _, ok := stoppedBy[key]; !ok {
				stoppedBy[key] = slices.DeleteFunc(slices.Clone(runErrors), func(h *flake.History) bool { return !h.Test.Stops(u.Component, r.Suite) })
			}
		}
	}
	return stoppedBy
}

func (m *Memory) addRun(uploads []flake.Upload, histories map[testKey]*flake.History, stoppedBy map[testKey][]*flake.History, sign func(flake.Attempt) flake.Signature) {
	run := len(m.runs)
	m.runs, m.envs, m.failing = append(m.runs, uploads[0].Run), append(m.envs, nil), append(m.failing, nil)
	parts := map[string]map[*flake.History][]flake.Part{} // by env
	for _, u := range uploads {
		if parts[u.Env] == nil {
			parts[u.Env], m.envs[run] = map[*flake.History][]flake.Part{}, append(m.envs[run], u.Env)
		}
		for h, part := range partsOf(u, histories, stoppedBy, sign) {
			parts[u.Env][h] = append(parts[u.Env][h], part)
		}
	}

	for _, env := range slices.Sorted(maps.Keys(parts)) {
		for h, parts := range parts[env] {
			chain := flake.Chain{Run: run, Env: env}
			chain.Outcome, chain.Links = flake.JoinParts(parts)
			h.Chains = append(h.Chains, chain)
			if failure, ok := chain.LastFailure(); ok {
				m.failing[run] = append(m.failing[run], h)
				m.failures[failure.Signature] = append(m.failures[failure.Signature], sighting{run, h})
			}
		}
	}
	slices.SortFunc(m.failing[run], byTest)
	m.failing[run] = slices.Compact(m.failing[run])
}

func byTest(a, b *flake.History) int { return a.Test.Compare(b.Test) }

func partsOf(u flake.Upload, histories map[testKey]*flake.History, stoppedBy map[testKey][]*flake.History, sign func(flake.Attempt) flake.Signature) map[*flake.History]flake.Part {
	parts := map[*flake.History]flake.Part{}
	pass := flake.Part{Job: u.Job, Shard: u.Shard, Attempt: u.Attempt, Imported: u.Imported, Outcome: flake.Passed}
	peers := flake.CountPeers(u.Results, sign)
	for _, r := range u.Results {
		for _, runError := range stoppedBy[testKey{component: u.Component, suite: r.Suite}] {
			if _, ok := parts[runError]; !ok {
				parts[runError] = pass
			}
		}
		h := histories[testKey{u.Component, r.Suite, r.Name}]
		if h == nil {
			continue
		}
		part := pass
		part.Outcome = r.Outcome
		for i := 0; r.HasFailure() && i < len(r.Attempts); i++ {
			link := flake.Link{Outcome: r.Attempts[i].Outcome}
			if link.Outcome == flake.Failed {
				signed := sign(r.Attempts[i])
				link.Signature, link.Errors, link.Peers = signed.Text, signed.Errors, peers[signed.Text]
			}
			part.Links = append(part.Links, link)
		}
		parts[h] = part
	}
	return parts
}

// Window returns what is known when a run is judged.
func (m *Memory) Window(run int) *flake.Window {
	w := &flake.Window{AsOf: m.runs[run].StartedAt, DefaultBranch: m.defaultBranch, Runs: m.runs[:run+1]}
	oldest, _ := slices.BinarySearchFunc(m.runs, m.windowStart(run), func(r flake.Run, t time.Time) int { return r.StartedAt.Compare(t) })
	for _, h := range m.failing[run] {
		w.Histories = append(w.Histories, m.between(h, oldest, run))
	}

	var related []*flake.History
	for _, text := range rules.LoneSignatures(w, m.runs[run].ID) {
		var recent []*flake.History
		for _, s := range slices.Backward(m.failures[text]) {
			if s.run < run && s.run >= oldest && len(recent) < rules.RelatedTests && !slices.Contains(recent, s.history) {
				recent = append(recent, s.history)
			}
		}
		related = append(related, recent...)
	}
	slices.SortFunc(related, byTest)
	for _, h := range slices.Compact(related) {
		w.Related = append(w.Related, m.between(h, oldest, run))
	}
	return w
}

func (m *Memory) windowStart(run int) time.Time {
	var oldest time.Time
	for i, n := run, 0; i >= 0 && n < rules.WindowResults; i-- {
		if m.runs[i].Topic(m.defaultBranch) == "" {
			oldest, n = m.runs[i].StartedAt, n+1
		}
	}
	return rules.WindowStart(m.runs[run].StartedAt, oldest)
}

// Runs returns the runs, oldest first.
func (m *Memory) Runs() []flake.Run { return m.runs }

// Everything returns all results up to and with a run, of every test that has
// failed by then, with none of a window's limits.
func (m *Memory) Everything(run int) *flake.Window {
	w := &flake.Window{AsOf: m.runs[run].StartedAt, DefaultBranch: m.defaultBranch, Runs: m.runs[:run+1]}
	failed := slices.Concat(m.failing[:run+1]...)
	slices.SortFunc(failed, byTest)
	for _, h := range slices.Compact(failed) {
		w.Histories = append(w.Histories, flake.History{Test: h.Test, Chains: h.Chains[:flake.From(h.Chains, run+1)]})
	}
	return w
}

// between returns a history from one run to another, as far as a window has room for it.
func (m *Memory) between(h *flake.History, oldest, newest int) flake.History {
	chains := h.Chains[flake.From(h.Chains, oldest):flake.From(h.Chains, newest+1)]
	if newest-oldest < rules.WindowResults {
		return flake.History{Test: h.Test, Chains: chains}
	}
	kept := make([]flake.Chain, 0, len(chains))
	type place struct{ env, ownBranch string }
	quotas, own := map[place]rules.Quota{}, rules.OwnQuotas(m.defaultBranch, m.runs[newest].Branch, m.runs[newest].TargetBranch)
	for _, chain := range slices.Backward(chains) {
		run, at := m.runs[chain.Run], place{env: chain.Env}
		if slices.Contains(own, run.Branch) {
			at.ownBranch = run.Branch
		}
		if quota := quotas[at]; quota.Take(run.Topic(m.defaultBranch) == "") {
			quotas[at], kept = quota, append(kept, chain)
		}
	}
	slices.Reverse(kept)
	return flake.History{Test: h.Test, Chains: kept}
}
