package repair

import (
	"math/rand/v2"
	"slices"
	"time"

	"github.com/inquest-ci/inquest/internal/flake"
)

// dependsOnOrder looks for what makes a test fail that passes alone: other tests
// before it, or its own first run.
func (s *study) dependsOnOrder() bool {
	twice := Tally{TestRun: s.after(nil, Sighting{})}
	twice.Twice = true
	if s.Abilities().Twice {
		twice = s.repeat(twice, 1)
	}
	if twice.Failures > 0 {
		twice = s.repeat(twice, orderRuns)
	}
	s.Flake.SecondRun = 2*twice.Failures > orderRuns

	var first Tally
	for _, sighting := range s.sightings() {
		if first.Runs > 0 && (s.Flake.Together || time.Now().After(s.deadline)) {
			break
		}
		// One order may hold several polluters.
		for t, ok := s.findPolluter(sighting); ok; t, ok = s.findPolluter(sighting) {
			if first.Runs == 0 {
				first = t
			}
			if s.Flake.Together {
				break
			}
		}
	}
	if first.Runs > 0 && !s.Flake.Together {
		s.tryEachPeer(first)
	}

	if s.Flake.SecondRun {
		s.Reproducers = append(s.Reproducers, twice)
	}
	if len(s.Reproducers) > 0 {
		s.Guards = []TestRun{s.after(nil, Sighting{Seed: s.FirstSeed})}
	}
	s.Flake.Polluters = ids(s.Culprits)
	names, also := flake.Some(s.Flake.Polluters, 3), ""
	if s.Flake.SecondRun {
		also = " It also fails its own second run."
	}
	switch {
	case s.Flake.Together:
		s.conclude(Victim, first, "It passes alone, and fails after all of %s.%s", names, also)
	case len(s.Culprits) > 1:
		s.conclude(Victim, first, "It passes alone, and fails after any of %s.%s", names, also)
	case first.Runs > 0:
		s.conclude(Victim, first, "It passes alone, and fails after %s.%s", names, also)
	case s.Flake.SecondRun:
		s.conclude(SecondRun, twice, "It passes once, and fails its second run in one process.")
	default:
		return false
	}
	return true
}

// sightings are the orders to look for polluters in: those in which the test failed,
// and then it last of all. A later test can clean up after a polluter, so that is
// tried in a few orders.
func (s *study) sightings() []Sighting {
	const shuffles = 2
	all := append(slices.Clone(s.suspect.Failed), Sighting{Before: s.peers})
	for seed := range uint64(shuffles) {
		peers := slices.Clone(s.peers)
		rand.New(rand.NewPCG(seed, 1)).Shuffle(len(peers), func(i, j int) { peers[i], peers[j] = peers[j], peers[i] })
		all = append(all, Sighting{Before: peers, Seed: int64(seed)})
	}
	return all
}

// findPolluter bisects an order, less the polluters that are known, and keeps what it
// finds only if that then fails more often than not.
func (s *study) findPolluter(sighting Sighting) (Tally, bool) {
	fails := func(units []Unit) bool { return s.fails(s.after(units, sighting)) }
	rest := slices.DeleteFunc(slices.Clone(sighting.Before), func(u Unit) bool { return slices.Contains(s.Culprits, u) })
	if len(rest) == 0 || !fails(rest) || s.failsAloneAs(sighting) {
		return Tally{}, false
	}
	// If the sighting's conditions matter, they may be all that does.
	if plain := (Sighting{Seed: sighting.Seed}); sighting.Conditions != plain.Conditions && s.fails(s.after(rest, plain)) {
		sighting.Conditions = plain.Conditions
	} else if sighting.Conditions != plain.Conditions && s.repeat(Tally{TestRun: s.after(nil, sighting)}, firstRuns).Failures > 0 {
		return Tally{}, false
	}

	found := shrink(rest, fails)
	if len(found) > 1 && len(s.Culprits) > 0 {
		return Tally{}, false
	}
	t := s.repeat(Tally{TestRun: s.after(found, sighting)}, orderRuns)
	if 2*t.Failures <= orderRuns {
		return t, false
	}
	s.Culprits, s.Flake.Together = append(s.Culprits, found...), len(found) > 1
	s.Reproducers = append(s.Reproducers, t)
	return t, true
}

// tryEachPeer finds the polluters that others always clean up after, if there are few
// enough peers to try one by one.
func (s *study) tryEachPeer(like Tally) {
	const most = 50
	for _, peer := range s.peers {
		if len(s.peers) > most || time.Now().After(s.deadline) {
			return
		}
		pair := s.after([]Unit{peer}, Sighting{Seed: like.Seed, Conditions: like.Conditions})
		if slices.Contains(s.Culprits, peer) || !s.fails(pair) {
			continue
		}
		if t := s.repeat(Tally{TestRun: pair}, orderRuns); 2*t.Failures > orderRuns {
			s.Culprits = append(s.Culprits, peer)
			s.Reproducers = append(s.Reproducers, t)
		}
	}
}

// shrink returns a smallest part of some units, in their order, of which something
// holds that holds of them all. It halves them; and where neither half is enough,
// shrinks each with the other kept. An answer that varies could make that endless,
// so after a hundred questions it keeps what it has.
func shrink(units []Unit, holds func([]Unit) bool) []Unit {
	questions := 100
	var within func(before, units, after []Unit) []Unit
	within = func(before, units, after []Unit) []Unit {
		if len(units) <= 1 || questions <= 0 {
			return units
		}
		first, second := units[:len(units)/2], units[len(units)/2:]
		for _, half := range [][]Unit{second, first} {
			if questions--; holds(slices.Concat(before, half, after)) {
				return within(before, half, after)
			}
		}
		first = within(before, first, slices.Concat(second, after))
		return slices.Concat(first, within(slices.Concat(before, first), second, after))
	}
	return within(nil, units, nil)
}
