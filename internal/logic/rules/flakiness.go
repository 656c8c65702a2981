package rules

import (
	"math"
	"time"

	"github.com/inquest-ci/inquest/internal/flake"
)

// flakiness measures a record that has flakes.
func (r *record) flakiness() *flake.Flakiness {
	f := &flake.Flakiness{Flakes: len(r.flakes), Results: r.resultCount()}
	f.Rate = float64(f.Flakes) / float64(f.Results)
	f.Low, f.High = wilson(f.Flakes, f.Results)
	f.RedRuns = len(distinct(r.flakes, runOf))

	flakes := map[string]int{}
	var lost time.Duration
	for _, p := range r.flakes {
		flakes[p.Env]++
		lost += p.lostTime()
	}
	f.RerunMinutes = lost.Minutes()

	chiSquared := 0.0
	for _, env := range distinct(r.results(), envOf) {
		results := flakes[env] + r.passesIn[env]
		f.Envs = append(f.Envs, flake.EnvFlakes{Env: env, Flakes: flakes[env], Results: results})
		expected := f.Rate * float64(results)
		chiSquared += math.Pow(float64(flakes[env])-expected, 2) / (expected * (1 - f.Rate))
	}
	if len(f.Envs) > 1 && f.Flakes < f.Results {
		f.Dispersion = new(chiSquared / float64(len(f.Envs)-1))
	}
	return f
}

// lostTime is the test time that it takes to get past a flake.
func (p point) lostTime() (lost time.Duration) {
	if p.Detail != nil && p.Detail.FailedJob {
		return p.Detail.JobDuration
	}
	for _, link := range p.Links {
		if link.Outcome == flake.Failed {
			lost += link.Duration
		}
	}
	return lost
}

// wilson is the 95% Wilson score interval for k successes in n trials.
func wilson(k, n int) (low, high float64) {
	const z = 1.959964
	successes, trials := float64(k), float64(n)
	centre := (successes + z*z/2) / (trials + z*z)
	half := z / (trials + z*z) * math.Sqrt(successes*(trials-successes)/trials+z*z/4)
	return max(0, centre-half), min(1, centre+half)
}
