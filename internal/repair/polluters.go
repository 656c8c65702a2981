package repair

import (
	"math/rand/v2"
	"slices"
	"time"

	"github.com/inquest-ci/inquest/internal/flake"
	"github.com/inquest-ci/inquest/starter"
)

// dependsOnOrder looks for what makes a test fail that passes alone: other tests
// before it, or its own first run.
func (s *study) dependsOnOrder() bool {
	twice := tally{Trial: s.after(nil, Sighting{})}
	twice.Twice = true
	if twice = s.repeat(twice, 1); twice.failures > 0 {
		twice = s.repeat(twice, orderRuns)
	}
	s.flake.SecondRun = 2*twice.failures > orderRuns

	var first tally
	for _, sighting := range s.sightings() {
		if first.runs > 0 && (s.flake.Together || time.Now().After(s.deadline)) {
			break
		}
		// One order may hold several polluters.
		for t, ok := s.findPolluter(sighting); ok; t, ok = s.findPolluter(sighting) {
			if first.runs == 0 {
				first = t
			}
			if s.flake.Together {
				break
			}
		}
	}
	if first.runs > 0 && !s.flake.Together {
		s.tryEachPeer(first)
	}

	if s.flake.SecondRun {
		s.keep(twice)
	}
	if len(s.reproducers) > 0 {
		s.guards = []Trial{s.after(nil, Sighting{Seed: s.firstSeed})}
	}
	s.flake.Polluters = ids(s.polluters)
	names, also := flake.Some(s.flake.Polluters, 3), ""
	if s.flake.SecondRun {
		also = " It also fails its own second run."
	}
	switch {
	case s.flake.Together:
		s.conclude(starter.Victim, first, "It passes alone, and fails after all of %s.%s", names, also)
	case len(s.polluters) > 1:
		s.conclude(starter.Victim, first, "It passes alone, and fails after any of %s.%s", names, also)
	case first.runs > 0:
		s.conclude(starter.Victim, first, "It passes alone, and fails after %s.%s", names, also)
	case s.flake.SecondRun:
		s.conclude(starter.SecondRun, twice, "It passes once, and fails its second run in one process.")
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
	all := append(slices.Clone(s.Failed), Sighting{Before: s.peers})
	for seed := range uint64(shuffles) {
		peers := slices.Clone(s.peers)
		rand.New(rand.NewPCG(seed, 1)).Shuffle(len(peers), func(i, j int) { peers[i], peers[j] = peers[j], peers[i] })
		all = append(all, Sighting{Before: peers, Seed: int64(seed)})
	}
	return all
}

// findPolluter bisects an order, less the polluters that are known, and keeps what it
// finds only if that then fails more often than not.
func (s *study) findPolluter(sighting Sighting) (tally, bool) {
	fails := func(units []Unit) bool { return s.fails(s.after(units, sighting)) }
	rest := slices.DeleteFunc(slices.Clone(sighting.Before), func(u Unit) bool { return slices.Contains(s.polluters, u) })
	if len(rest) == 0 || !fails(rest) || s.failsAloneAs(sighting) {
		return tally{}, false
	}
	// If the sighting's conditions matter, they may be all that does.
	if plain := (Sighting{Seed: sighting.Seed}); sighting.Conditions != plain.Conditions && s.fails(s.after(rest, plain)) {
		sighting.Conditions = plain.Conditions
	} else if sighting.Conditions != plain.Conditions && s.repeat(tally{Trial: s.after(nil, sighting)}, firstRuns).failures > 0 {
		return tally{}, false
	}

	found := shrink(rest, fails)
	if len(found) > 1 && len(s.polluters) > 0 {
		return tally{}, false
	}
	t := s.repeat(tally{Trial: s.after(found, sighting)}, orderRuns)
	if 2*t.failures <= orderRuns {
		return t, false
	}
	s.polluters, s.flake.Together = append(s.polluters, found...), len(found) > 1
	s.keep(t)
	return t, true
}

// tryEachPeer finds the polluters that others always clean up after, if there are few
// enough peers to try one by one.
func (s *study) tryEachPeer(like tally) {
	const most = 50
	for _, peer := range s.peers {
		if len(s.peers) > most || time.Now().After(s.deadline) {
			return
		}
		pair := s.after([]Unit{peer}, Sighting{Seed: like.Seed, Conditions: like.Conditions})
		if slices.Contains(s.polluters, peer) || !s.fails(pair) {
			continue
		}
		if t := s.repeat(tally{Trial: pair}, orderRuns); 2*t.failures > orderRuns {
			s.polluters = append(s.polluters, peer)
			s.keep(t)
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
