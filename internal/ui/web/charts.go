package web

import (
	"fmt"
	"html/template"
	"math"
	"slices"
	"time"

	"github.com/inquest-ci/inquest/internal/flake"
	"github.com/inquest-ci/inquest/internal/wire/views"
)

var drawingFuncs = template.FuncMap{"failureChart": failureChart, "flakinessChart": flakinessChart, "durationChart": durationChart, "grid": newGrid, "dated": dated, "interval": newInterval, "place": place}

// chart is laid out in percentages of its box, so it fits any width and its text keeps its size.
type chart struct {
	Label         string
	Levels, Dates []tick
	Bars          []bar
	Dots          []dot
	// Joined is whether a line runs through the dots.
	Joined bool
	// Limit is a level to keep below, and Divider is where the latest period starts.
	Limit, Divider *tick

	top   float64
	slots int
}

type (
	tick struct{ At, Label string }
	bar  struct{ X, Y, Width, Height, Class, Title string }
	dot  struct {
		X, Y, Title string
		Failed      bool
	}
)

// place writes a share of a box as a coordinate.
func place(share float64) string { return fmt.Sprintf("%.2f%%", 100*share) }

// newChart has room for some slots, and for values up to most.
func newChart(label string, slots int, most float64, format func(float64) string) *chart {
	c := &chart{Label: label, slots: slots, top: roundUp(most)}
	for _, value := range []float64{0, c.top / 2, c.top} {
		c.Levels = append(c.Levels, tick{c.y(value), format(value)})
	}
	return c
}

// roundUp returns a round number that is at least some positive one, and whose half is round too.
func roundUp(n float64) float64 {
	unit := math.Pow(10, math.Floor(math.Log10(n)))
	return 2 * unit * math.Ceil(n/unit/2)
}

func (c *chart) x(slot float64) string  { return place(slot / float64(c.slots)) }
func (c *chart) y(value float64) string { return place(1 - value/c.top) }

func (c *chart) addBar(slot int, from, to float64, class, title string) {
	const fewest = 7 // with fewer slots, bars grow no wider
	width := 0.76 * min(1, float64(c.slots)/fewest)
	if to > from {
		c.Bars = append(c.Bars, bar{c.x(float64(slot) + (1-width)/2), c.y(to), c.x(width), place((to - from) / c.top), class, title})
	}
}

// addDates labels a few slots.
func (c *chart) addDates(date func(slot int) time.Time) {
	const most = 5
	step := (c.slots + most - 1) / most
	for slot := step / 2; slot < c.slots; slot += step {
		c.Dates = append(c.Dates, tick{c.x(float64(slot) + 0.5), date(slot).UTC().Format("2 Jan")})
	}
}

func trendChart(label string, p overviewPage, most float64, format func(float64) string) *chart {
	c := newChart(label+" by "+p.Step, len(p.Trend), most, format)
	c.addDates(func(slot int) time.Time { return p.Trend[slot].Start })
	if p.Health.Previous != nil {
		step := map[string]time.Duration{"day": day, "week": 7 * day}[p.Step]
		c.Divider = &tick{At: c.x(float64(p.Health.From.Sub(p.Trend[0].Start)) / float64(step))}
	}
	return c
}

func failureChart(p overviewPage) *chart {
	most := slices.MaxFunc(p.Trend, func(a, b flake.Bucket) int { return a.Failures - b.Failures }).Failures
	c := trendChart("Failures", p, float64(max(most, 2)), func(n float64) string { return fmt.Sprintf("%.0f", n) })
	for slot, b := range p.Trend {
		title := fmt.Sprintf("%s: %s, %d of them flakes, in %s", b.Start.Format(time.DateOnly), flake.Plural(b.Failures, "failure"), b.Flakes, flake.Plural(b.Runs, "run"))
		c.addBar(slot, 0, float64(b.Flakes), "flakes", title)
		c.addBar(slot, float64(b.Flakes), float64(b.Failures), "failures", title)
	}
	return c
}

func flakinessChart(p overviewPage) *chart {
	most := max(p.Health.Budget, 2)
	for _, b := range p.Trend {
		most = max(most, 100*share(b.FlakyRuns, b.Runs))
	}
	c := trendChart("Runs with a flake", p, min(most, 99), func(n float64) string { return fmt.Sprintf("%.0f%%", n) })
	c.Limit, c.Joined = &tick{At: c.y(p.Health.Budget)}, true
	for slot, b := range p.Trend {
		if title := fmt.Sprintf("%s: %d of %s had a flake", b.Start.Format(time.DateOnly), b.FlakyRuns, flake.Plural(b.Runs, "run")); b.Runs > 0 {
			c.Dots = append(c.Dots, dot{X: c.x(float64(slot) + 0.5), Y: c.y(100 * share(b.FlakyRuns, b.Runs)), Title: title})
		}
	}
	return c
}

// durationChart is nil if no result took any time.
func durationChart(columns []views.Column) *chart {
	most := 0.0
	for _, column := range columns {
		for _, cell := range column.Cells {
			if cell.Seconds != nil {
				most = max(most, *cell.Seconds)
			}
		}
	}
	if most == 0 {
		return nil
	}
	c := newChart("Duration of each result", len(columns), most, seconds)
	c.addDates(func(slot int) time.Time { return columns[slot].StartedAt })
	for slot, column := range columns {
		for _, cell := range column.Cells {
			if cell.Seconds != nil {
				c.Dots = append(c.Dots, dot{c.x(float64(slot) + 0.5), c.y(*cell.Seconds), describe(column, cell), cell.Outcome != flake.Passed})
			}
		}
	}
	return c
}

// interval is a rate and its interval, on a scale from zero to Top.
type interval struct{ Low, Rate, High, Top string }

func newInterval(f *flake.Flakiness) interval {
	top := roundUp(min(100*f.High, 99)) / 100
	return interval{place(f.Low / top), place(f.Rate / top), place(f.High / top), flake.Percent(top)}
}
