package rules

import (
	"cmp"
	"math"
	"slices"
	"sync"

	"gonum.org/v1/gonum/mathext"

	"github.com/inquest-ci/inquest/internal/flake"
	"github.com/inquest-ci/inquest/internal/logic/signature"
)

// record is what a test's past failures turned out to be. Only failures that
// have ended are in it: one that is still going is never evidence for itself.
type record struct {
	// flakes, in time order, and the passes are what the flake rate is measured on.
	flakes    []point
	passCount int
	passesIn  map[string]int // by env
	// passes are in time order. They are listed on demand, as most decisions need only their number.
	passes func() []point
	// results are the flakes and then the passes. Neither list is to be changed.
	results func() []point
	// proofs are flakes with a pass on the same code: in the chain, or next on the commit.
	proofs []point
	// lone has the first failure of each short or recurring streak on the default branch.
	lone []point
	// outages say nothing of flakiness. Nor do mended breaks, which are not kept.
	outages []point
	// bursts means that one of those streaks was longer than one.
	bursts bool
	// errors are those of the flakes.
	errors   signature.Known
	flakesIn map[string]int // by env, worked out on demand
}

// newRecord reads the default branch, and the proofs alone from topic branches,
// where a failure followed by a pass is usually someone mending their change.
func newRecord(trunk []point, topics ...[]point) *record {
	r := &record{passesIn: map[string]int{}}
	r.passes = sync.OnceValue(func() []point { return passesOf(append([][]point{trunk}, topics...), r.passCount) })
	r.results = sync.OnceValue(func() []point { return slices.Concat(r.flakes, r.passes()) })
	long := r.read(trunk, true)
	for _, topic := range topics {
		r.read(topic, false)
	}
	for _, p := range r.flakes {
		for _, link := range p.failures() {
			r.errors.Add(link)
		}
	}

	// A frequent flake makes longer streaks too. Each one that its rate accounts
	// for raises the rate, so the shortest go first.
	slices.SortStableFunc(long, func(a, b streak) int { return cmp.Compare(len(a.failures), len(b.failures)) })
	established := r.established()
	for _, s := range long {
		rate := float64(len(r.flakes)) / float64(r.resultCount())
		expected := float64(len(r.lone)) * math.Pow(rate, float64(len(s.failures)-1))
		if established && expected >= ordinaryChance && r.knows(last(s.failures)) {
			r.flakes = append(r.flakes, s.failures...)
		}
	}
	for _, points := range [][]point{r.flakes, r.proofs, r.outages} {
		slices.SortFunc(points, byRun)
	}
	return r
}

func (r *record) resultCount() int { return len(r.flakes) + r.passCount }

func (p point) isCleanPass() bool { return p.Outcome == flake.Passed && !p.flaked() }

func passesOf(branches [][]point, count int) []point {
	passes, ofFirst := make([]point, 0, count), 0
	for i, points := range branches {
		for _, p := range points {
			if p.isCleanPass() {
				passes = append(passes, p)
			}
		}
		if i == 0 {
			ofFirst = len(passes)
		}
	}
	if len(passes) > ofFirst { // one branch's are in order
		slices.SortFunc(passes, byRun)
	}
	return passes
}

// read sorts one branch's results into the record, and returns the streaks that
// are too long to place before the rate is known.
func (r *record) read(points []point, isTrunk bool) (long []streak) {
	lanes, flaked, failures := shortLanes(points)
	for _, p := range flaked {
		if p.inCrowd() {
			r.outages = append(r.outages, p)
		} else {
			r.flakes, r.proofs = append(r.flakes, p), append(r.proofs, p)
		}
	}

	widespread := widespreadRuns(points, failures)
	for _, lane := range lanes {
		r.passCount, r.passesIn[lane.env] = r.passCount+lane.passes, r.passesIn[lane.env]+lane.passes
		recurring := sync.OnceValue(func() map[string]bool { return recurringBursts(lane.points) })
		for s := range eachStreak(lane.points) {
			if s.end == nil {
				break
			}
			short := len(s.failures) <= loneStreak
			crowded := slices.ContainsFunc(s.failures, point.inCrowd)
			everywhere := slices.ContainsFunc(s.failures, func(p point) bool { return widespread[p.Run] })
			final := last(s.failures)
			isFlake := short && !crowded && !everywhere || s.isBurst() && recurring()[final.signature()]
			proven := isFlake && flake.SameCommit(final.run.Commit, s.end.run.Commit)
			if proven {
				r.proofs = append(r.proofs, final)
			}

			switch {
			case !isTrunk && proven:
				r.flakes = append(r.flakes, final)
			case !isTrunk:
			case isFlake:
				r.flakes, r.lone = append(r.flakes, s.failures...), append(r.lone, s.failures[0])
				r.bursts = r.bursts || len(s.failures) > 1
			case crowded && short:
				r.outages = append(r.outages, filter(s.failures, point.inCrowd)...)
			case crowded || everywhere: // a break that was mended
			default:
				long = append(long, s)
			}
		}
	}
	return long
}

func (s streak) isBurst() bool {
	return len(s.failures) < burstLimit && !slices.ContainsFunc(s.failures, point.inCrowd)
}

// recurringBursts finds the errors whose streaks in one env come and go too often
// to be breaks that someone mended.
func recurringBursts(lane []point) map[string]bool {
	bursts, onOneCommit, recurring := map[string]int{}, map[string]int{}, map[string]bool{}
	for _, s := range filter(streaksOf(lane), func(s streak) bool { return s.end != nil && s.isBurst() }) {
		signature := last(s.failures).signature()
		bursts[signature]++
		if len(s.before) > 0 && flake.SameCommit(last(s.before).run.Commit, s.end.run.Commit) {
			onOneCommit[signature]++
		}
		recurring[signature] = bursts[signature] >= recurrences || onOneCommit[signature] >= 2
	}
	return recurring
}

// widespreadRuns finds the runs in which the test failed in all of several envs,
// or in three and at least half, or in three runs in a row across envs. A break that was quickly mended looks like that.
// It is given the indexes of the points that failed.
func widespreadRuns(points []point, failures []int) map[int]bool {
	widespread := map[int]bool{}
	for inRun := range stretches(failures, func(a, b int) bool { return points[a].Run == points[b].Run }) {
		run, failed := points[inRun[0]].Run, len(inRun)
		if failed < 2 {
			continue
		}
		if ran := from(points, run+1) - from(points, run); failed == ran || failed >= 3 && 2*failed >= ran {
			widespread[run] = true
		}
	}
	for inARow := range stretches(failures, func(a, b int) bool { return b == a+1 }) {
		failed := points[inARow[0] : last(inARow)+1]
		if len(failed) >= lastingStreak && len(distinct(failed, runOf)) == len(failed) && len(distinct(failed, envOf)) > 1 {
			for _, p := range failed {
				widespread[p.Run] = true
			}
		}
	}
	return widespread
}

// established reports whether the test is known to flake: by one proof, or by
// lone failures on two occasions with one error, or on three with any.
func (r *record) established() bool {
	if len(r.proofs) > 0 || hasOccasions(r.lone, 3) {
		return true
	}
	return slices.ContainsFunc(groups(r.lone, point.signature), func(alike []point) bool { return hasOccasions(alike, 2) })
}

// hasOccasions reports whether points are of n separate commits or more, as one bad commit can fail several envs.
func hasOccasions(points []point, n int) bool {
	var seen keyIndex
	return slices.ContainsFunc(points, func(p point) bool { return seen.of(occasionOf(p))+1 >= n })
}

func occasionOf(p point) string { return cmp.Or(p.run.Commit, p.run.ID) }

// knows reports whether the test is known to flake with the errors that a point ended in.
func (r *record) knows(p point) bool {
	return r.errors.Has(p.failure()) && r.established()
}

// imaginedPasses keeps a short history from giving a wild rate: one recovery in
// one run is not 100%.
const imaginedPasses = 10

func (r *record) rate() float64 {
	return float64(len(r.flakes)) / float64(r.resultCount()+imaginedPasses)
}

// chanceOfStreak is the probability that flakes alone give n failures in a row
// in an env. It is a beta-binomial prediction, so a thinly measured rate allows
// longer streaks. The env's own rate is drawn towards the test's overall one.
func (r *record) chanceOfStreak(env string, n int) float64 {
	const overallWeight = 10 // in results
	if r.flakesIn == nil {
		r.flakesIn = map[string]int{}
		for _, p := range r.flakes {
			r.flakesIn[p.Env]++
		}
	}
	failures := float64(r.flakesIn[env]) + overallWeight*r.rate()
	results := float64(r.flakesIn[env] + r.passesIn[env] + overallWeight)
	chance := 1.0
	for i := range n {
		chance *= (failures + float64(i)) / (results + float64(i))
	}
	return chance
}

// allowsStreak reports whether flakes account for n failures in a row in an env.
// Real flakes come in bursts more often than their rate predicts, so a test that
// has flaked twice in a row before may do so again.
func (r *record) allowsStreak(env string, n int) bool {
	return n == 1 || n == loneStreak && r.bursts || r.chanceOfStreak(env, n) >= blockChance
}

// checks is how many reruns must fail in an env before flakes cannot account for that.
func (r *record) checks(env string) int {
	n := fewestChecks
	for n < mostChecks && r.chanceOfStreak(env, n+1) >= blockChance*r.chanceOfStreak(env, 1) {
		n++
	}
	return n
}

// attemptsOfFlake is the fewest failed attempts with which a flake has failed its job. A runner's
// own retries come at once, so all of them may fail for one cause.
func (r *record) attemptsOfFlake() int {
	fewest, most := 0, 0
	for _, p := range r.flakes {
		if n := len(p.failures()); p.Outcome != flake.Failed {
			most = max(most, n)
		} else if fewest == 0 || n < fewest {
			fewest = n
		}
	}
	return cmp.Or(fewest, most+1)
}

// allowsAcross reports whether flakes account for the envs of one run that failed.
// All of three or more is what a break looks like, so that must be no surprise at all.
func (r *record) allowsAcross(run []point) bool {
	const several = 3
	if len(run) >= several && !slices.ContainsFunc(run, func(p point) bool { return !p.failed() }) {
		return r.chanceAcross(run) >= ordinaryChance
	}
	return r.chanceAcross(run) >= blockChance
}

// chanceAcross is the probability that flakes alone fail at least as many envs
// of one run as did, given that one of them failed.
func (r *record) chanceAcross(run []point) float64 {
	failed := countOf(run, point.failed)
	if failed <= 1 {
		return 1
	}
	rate := 0.0
	for _, p := range run {
		rate += r.chanceOfStreak(p.Env, 1) / float64(len(run))
	}
	return binomialTail(len(run)-1, failed-1, rate)
}

// binomialTail is the probability of k or more successes in n trials, for 0 < k <= n.
func binomialTail(n, k int, p float64) float64 {
	return mathext.RegIncBeta(float64(k), float64(n-k+1), p)
}

// cleanSpell counts the passes since the last flake, in the envs that have
// flaked, and says how many would make the old rate implausible.
func (r *record) cleanSpell() (clean, needed int) {
	envs := distinct(r.flakes, envOf)
	after := filter(r.passes(), func(p point) bool { return p.Run > last(r.flakes).Run && slices.Contains(envs, p.Env) })
	return len(after), r.passesToClear(patternChance)
}

func (r *record) hasStopped() bool {
	clean, needed := r.cleanSpell()
	return clean >= needed
}

// passesToClear is how many passes in a row have less than a chance at the rate
// that the test flaked at, up to its last flake and in the envs that have flaked.
func (r *record) passesToClear(chance float64) int {
	envs := distinct(r.flakes, envOf)
	before := filter(r.passes(), func(p point) bool { return p.Run <= last(r.flakes).Run && slices.Contains(envs, p.Env) })
	rate := float64(len(r.flakes)) / float64(len(r.flakes)+len(before)+imaginedPasses)
	return max(minCleanResults, int(math.Ceil(math.Log(chance)/math.Log(1-rate))))
}
