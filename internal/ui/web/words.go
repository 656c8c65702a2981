package web

import (
	"cmp"
	"fmt"
	"html/template"
	"strings"
	"time"
	"unicode"
	"unicode/utf8"

	"github.com/dustin/go-humanize"

	"github.com/inquest-ci/inquest/internal/flake"
	"github.com/inquest-ci/inquest/internal/wire/quote"
	"github.com/inquest-ci/inquest/internal/wire/views"
)

var wordFuncs = template.FuncMap{
	"badge": newBadge, "words": inWords, "meaning": meaning, "sentence": sentence, "seconds": seconds, "share": share, "diff": diffLines, "join": strings.Join, "split": strings.Split,
	"percent": flake.Percent, "commit": flake.ShortCommit, "clip": flake.Clip, "shell": quote.Word, "test": flake.NewTest,
	"number": func(n int) string { return humanize.Comma(int64(n)) },
	"plural": func(n int, noun string) string {
		return humanize.Comma(int64(n)) + strings.TrimLeft(flake.Plural(n, noun), "0123456789")
	},
	"date":     func(t time.Time) string { return t.UTC().Format(time.DateOnly) },
	"time":     func(t time.Time) string { return t.UTC().Format("2006-01-02 15:04") },
	"env":      func(env string) string { return cmp.Or(env, "no env") },
	"expired":  func(t *time.Time) bool { return t != nil && t.Before(time.Now()) },
	"isTrue":   func(b *bool) bool { return b != nil && *b },
	"list":     func(items ...string) []string { return items },
	"add":      func(a, b int) int { return a + b },
	"sub":      func(a, b int) int { return a - b },
	"errorsOf": errorsOf,
	"advised":  func(e views.Explanation) advised { return advised{e.Finding, e.Causes, e.Rejections} },
}

func inWords(name any) string { return strings.ReplaceAll(fmt.Sprint(name), "_", " ") }

// sentence writes one of the API's messages as a page does.
func sentence(message string) string {
	first, size := utf8.DecodeRuneInString(message)
	return string(unicode.ToUpper(first)) + strings.TrimSuffix(message[size:], ".") + "."
}

func seconds(s float64) string {
	switch {
	case s == 0:
		return "0 s"
	case s < 0.01:
		return fmt.Sprintf("%.2g ms", 1000*s)
	case s < 1:
		return fmt.Sprintf("%.0f ms", 1000*s)
	case s < 120:
		return fmt.Sprintf("%.3g s", s)
	default:
		return fmt.Sprintf("%.1f min", s/60)
	}
}

func share(part, whole int) float64 { return float64(part) / float64(max(1, whole)) }

// badge is a state. Its sign and its words say what its colour does.
type badge struct{ Tone, Sign, Label string }

var tones = map[[2]string]string{
	{"bad", "✕"}:   "regression environment_break broken blocking failed still_flaky terminated blocks blocked over_budget revoked real",
	{"bad", "!"}:   "was_flaky",
	{"warn", "≈"}:  "flaky recovered",
	{"warn", "!"}:  "needs_review fallback open inherited infrastructure",
	{"good", "✓"}:  "stable excused passed passes done completed verified approved on within_budget active",
	{"note", "?"}:  "inconclusive could_not_verify not_reproduced",
	{"note", "…"}:  "queued running judging",
	{"plain", "–"}: "skipped cancelled no_patch not_reached dismissed off closed expired undone",
}

func newBadge(state any) badge {
	for tone, states := range tones {
		if strings.Contains(" "+states+" ", fmt.Sprintf(" %s ", state)) {
			return badge{tone[0], tone[1], inWords(state)}
		}
	}
	return badge{Tone: "plain", Label: inWords(state)}
}

// meanings say plainly what the project's own terms stand for.
var meanings = map[string]string{
	// Verdicts and traits.
	"regression":        "It keeps failing, since a change to the code",
	"environment_break": "It keeps failing, on code that had passed",
	"broken":            "It keeps failing, and has no pass to compare with",
	"inconclusive":      "There are too few results to tell a flake from a break",
	"was_flaky":         "It used to flake, but this is a real break",
	"retry_masked":      "A retry has hidden one of its flakes",
	"chronic":           "It has flaked for 60 days or more",
	"platform_specific": "It fails in some envs and not in others",
	"retired":           "It no longer runs",

	// Decisions on failures, and a run's outcome.
	"blocking":  "It may be real, so it fails the build",
	"inherited": "It is not this change's doing, as the branch that the change is for has it too, or other people's branches do. It still fails the build, unless the gate is given --allow-inherited",
	"excused":   "It fits a known flake, or a person has vouched for it, so it does not fail the build",
	"blocked":   "A failure may be real, or some results are missing",

	// Kinds of claim. The claim's value follows, if it has one.
	"quote":         "Its output says",
	"concentration": "Its failures are concentrated in",
	"follows":       "It fails after",
	"accompanies":   "It fails together with",
	"onset":         "Its failures began at",
	"same_commit":   "The commit that fails had passed before",
	"interleaved":   "Its failures come between passes",
	"outage":        "It failed in an outage",

	// Providers.
	"serpapi":     "searches the web for an error",
	"browserbase": "captures the pages that a search finds",
	"model":       "proposes causes",
	"tabpfn":      "ranks what to look at first",
	"elevenlabs":  "reads a brief aloud",
	"sentry":      "is told of Inquest's own errors",
}

// meaning is empty for a term that needs no explaining.
func meaning(term any) string { return meanings[fmt.Sprint(term)] }
