package repair

import (
	"cmp"
	"slices"
)

// The causes that a diagnosis can give.
const (
	DataRace    = "data_race"
	Unjoined    = "unjoined_thread"
	FixedSleep  = "fixed_sleep"
	Randomness  = "unseeded_randomness"
	LiveClock   = "live_clock"
	Unordered   = "unordered_collection"
	Ambient     = "ambient_environment"
	SharedState = "shared_state"
)

// Site is a line that could make a test flaky.
type Site struct {
	Cause string `json:"cause"`
	File  string `json:"file"`
	Line  int    `json:"line"`
	// End is the last line of a whole function, which is a site with no cause.
	End  int    `json:"end"`
	What string `json:"what"`
	// UsesProduct means that a function may run code that is under test.
	UsesProduct bool `json:"uses_product"`
	// Depth counts the calls between the test and the line.
	Depth int `json:"depth"`
	// State names the variable or surroundings that the line uses, and Use says how.
	State string `json:"state"`
	Use   Use    `json:"use"`
}

func (s Site) line() Line { return Line{File: s.File, Line: s.Line, What: s.What} }

// Use is what a line does with state.
type Use int

// The uses.
const (
	Reads Use = iota
	// Shares means that it hands the state to something that may change it.
	Shares
	Changes
)

// diagnose reads the source for the causes that fit how the test fails.
func (s *study) diagnose() ([]Diagnosis, error) {
	own, err := s.Read(s.ctx, s.Test.Unit, s.Output)
	if err != nil {
		return nil, err
	}
	if s.Flake.Kind == FailsAlone {
		return group(byChance(own)), nil
	}
	culprits := s.Culprits
	if s.Flake.SecondRun {
		culprits = append(slices.Clone(culprits), s.Test.Unit)
	}
	var sites []Site
	for _, culprit := range culprits {
		theirs, err := s.Read(s.ctx, culprit, "")
		if err != nil {
			return nil, err
		}
		sites = append(sites, byState(own, theirs)...)
	}
	return group(sites), nil
}

// byChance orders the sites that can make a test fail by itself: a race that was
// reported, and then the nearest to the test.
func byChance(sites []Site) []Site {
	order := []string{DataRace, Unjoined, FixedSleep, Randomness, LiveClock, Unordered, Ambient}
	sites = slices.DeleteFunc(sites, func(s Site) bool { return s.Cause == SharedState || s.Cause == "" })
	slices.SortStableFunc(sites, func(a, b Site) int {
		return cmp.Or(cmp.Compare(a.Depth, b.Depth), cmp.Compare(slices.Index(order, a.Cause), slices.Index(order, b.Cause)))
	})
	return sites
}

// byState returns the lines by which one test leaves state for another, and then
// those by which that one uses it. Failing a change to something that both name, it
// takes what both share; then any change; then whatever the second uses.
func byState(own, theirs []Site) []Site {
	stateless := func(s Site) bool { return s.State == "" }
	own, theirs = slices.DeleteFunc(slices.Clone(own), stateless), slices.DeleteFunc(theirs, stateless)
	among := func(sites []Site, s Site) bool {
		return slices.ContainsFunc(sites, func(other Site) bool { return other.State == s.State })
	}
	for _, telling := range []func(Site) bool{
		func(s Site) bool { return s.Use == Changes && among(own, s) },
		func(s Site) bool { return s.Use == Shares && among(own, s) },
		func(s Site) bool { return s.Use == Changes },
	} {
		if left := slices.DeleteFunc(slices.Clone(theirs), func(s Site) bool { return !telling(s) }); len(left) > 0 {
			// What is only handed on may be changed anywhere, so all that the test itself looks at counts.
			used := slices.DeleteFunc(own, func(s Site) bool { return !among(left, s) && (left[0].Use == Changes || s.Depth > 0) })
			return append(nearest(left), nearest(used)...)
		}
	}
	return nearest(own)
}

// nearest keeps the first few sites, nearest the test first.
func nearest(sites []Site) []Site {
	const few = 2
	slices.SortStableFunc(sites, func(a, b Site) int { return cmp.Compare(a.Depth, b.Depth) })
	return sites[:min(few, len(sites))]
}

// group makes a diagnosis of each of the first few causes.
func group(sites []Site) []Diagnosis {
	const mostDiagnoses, mostLines = 3, 10
	diagnoses := []Diagnosis{}
	for _, site := range sites {
		i := slices.IndexFunc(diagnoses, func(d Diagnosis) bool { return d.Cause == site.Cause })
		if i < 0 {
			i, diagnoses = len(diagnoses), append(diagnoses, Diagnosis{Cause: site.Cause, Source: ByRules})
		}
		d, line := &diagnoses[i], site.line()
		if len(d.Lines) < mostLines && !slices.Contains(d.Lines, line) {
			d.Lines = append(d.Lines, line)
		}
	}
	return diagnoses[:min(mostDiagnoses, len(diagnoses))]
}
