package action_test

import (
	"fmt"
	"math/rand/v2"
	"regexp"
	"strings"
	"testing"

	"github.com/yuin/goldmark"
	"github.com/yuin/goldmark/extension"

	"github.com/inquest-ci/inquest/internal/flake"
	"github.com/inquest-ci/inquest/internal/logic/action"
	"github.com/inquest-ci/inquest/internal/wire/investigation"
	"github.com/inquest-ci/inquest/internal/wire/views"
)

// everywhere puts one text in every place that a test, a job or a model can fill.
func everywhere(text string, failures int) []string {
	test, evidence := flake.Test{ID: "1", Suite: text, Name: text}, []flake.Evidence{{Summary: text}, {Summary: text}, {Summary: text}, {Kind: flake.EvidenceChange, Summary: text}}
	causes := []investigation.Hypothesis{{Source: investigation.ByModel, Summary: text, Next: text}}
	answer := flake.Answer{Run: text}
	for i := range failures {
		answer.Problems = append(answer.Problems, flake.Problem{Why: text, Job: &flake.Job{Name: text}})
		answer.Failures = append(answer.Failures, flake.Failure{Test: test, Env: text, Decision: flake.Decisions()[i%3], Why: text, Signature: fmt.Sprint(i, text), Evidence: evidence})
	}
	finding := flake.Finding{Test: test, Verdict: flake.Broken, FailingEnvs: []string{""}, Why: text, Signature: text, Evidence: evidence}
	ticket := action.Plan(action.Facts{Findings: []flake.Finding{finding}}, nil)[0]
	var cases []action.Case
	for range min(failures, action.Described) {
		cases = append(cases, action.Case{Explanation: views.Explanation{Finding: finding, Causes: causes}})
	}
	return []string{
		ticket.Title, action.IssueBody(ticket, cases, ""),
		action.PullRequest{Commit: text, Answers: []flake.Answer{answer}, Causes: map[string][]investigation.Hypothesis{"1": causes}}.Comment(""),
	}
}

func TestNoTextActsOnGitHub(t *testing.T) {
	pieces := strings.Split("@ann|#12|GH-3|https://x.example|WWW.x.example|a@x.example|[a](b)|![a](b)|<img src=x>|</details>|<!--|`|``|```|\\|\n|\n\n|\r| |\t|word|*|&#64;", "|")
	// The parser leaves a note for raw HTML, of which ours is taken out first.
	ours, code := regexp.MustCompile(`(?m)^(<details( open)?><summary>.*|</details>|<sub>.*)$`), regexp.MustCompile(`(?s)<code>.*?</code>`)
	acts := regexp.MustCompile(`<a |<img|raw HTML|@|#\d|GH-\d|x\.example`)
	random := rand.New(rand.NewPCG(1, 2))
	for range 500 {
		text := ""
		for range 1 + random.IntN(6) {
			text += pieces[random.IntN(len(pieces))]
		}
		for _, written := range everywhere(text, 3) {
			var html strings.Builder
			if err := goldmark.New(goldmark.WithExtensions(extension.GFM)).Convert([]byte(ours.ReplaceAllString(written, "")), &html); err != nil {
				t.Fatal(err)
			}
			if found := acts.FindString(code.ReplaceAllString(html.String(), "")); found != "" {
				t.Fatalf("%q gave %q in\n%s", text, found, &html)
			}
		}
	}
}

func TestAllFitsGitHubsLimits(t *testing.T) {
	for _, piece := range []string{"word ", "` ", "`", "@ "} {
		for i, written := range everywhere(strings.Repeat(piece, 5000), 1000) {
			if limit := []int{256, 65_000, 65_000}[i]; len([]rune(written)) > limit {
				t.Errorf("with %q, text %d has %d characters", piece, i, len([]rune(written)))
			}
		}
	}
}
