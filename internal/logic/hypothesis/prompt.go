package hypothesis

import (
	_ "embed"
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"github.com/inquest-ci/inquest/internal/flake"
	"github.com/inquest-ci/inquest/internal/logic/secret"
	"github.com/inquest-ci/inquest/internal/wire/investigation"
)

// PromptVersion changes with any word of the prompt, its example or its schema.
const PromptVersion = "inquest-prompt/2"

// Case is what a model is shown of one test. Its reply is checked against this,
// and not against anything that was kept from it.
type Case struct {
	finding flake.Finding
	given   numbers
}

// NewCase takes a finding with or without the words of its failure.
func NewCase(f flake.Finding, withText bool) Case {
	c := Case{given: numbers{}}
	// Failure text is stored masked, but names are not, and evidence can name other tests.
	c.finding = flake.Finding{Test: flake.Test{ID: f.ID, Name: flake.Clip(secret.MaskName(f.String()), 300)}, Verdict: f.Verdict, Why: secret.Mask(f.Why)}
	c.given.add(c.finding.Name + "\n" + c.finding.Why)
	for _, e := range f.Evidence {
		e.Summary, e.Env, e.Values = secret.Mask(e.Summary), secret.Mask(e.Env), slices.Clone(e.Values)
		for i, value := range e.Values {
			e.Values[i] = secret.Mask(value)
		}
		if e.Kind == flake.EvidenceFailure { // its summary quotes the error
			if e.Summary, e.Text = "Its newest failure.", excerpt(e.Text, longestExcerpt); !withText {
				e.Summary, e.Text = "Its newest failure, whose text is withheld.", ""
			}
		}
		c.finding.Evidence = append(c.finding.Evidence, e)
		c.given.add(strings.Join(append([]string{e.ID, strings.ReplaceAll(e.Summary, "95% interval", ""), e.Env, e.Commit}, e.Values...), "\n"))
		c.given.addText(e.Text)
	}
	return c
}

const longestExcerpt = 3200

// excerpt keeps some bytes of a failure: its start, and more of its end.
func excerpt(text string, bytes int) string {
	head := bytes * 3 / 8
	if len(text) <= bytes {
		return text
	}
	return flake.Clip(text, head) + "\n" + strings.ToValidUTF8(text[len(text)-(bytes-head):], "")
}

// within returns the case with its failure cut, and then its other texts, until its JSON has some size or they are very short.
func (c Case) within(bytes int) Case {
	const shortest = 100
	whole := c.finding.Evidence
	for most := longestExcerpt; most >= shortest && len(c.json()) > bytes; most = most * 3 / 4 {
		c.finding.Evidence = slices.Clone(whole)
		for i, e := range whole {
			c.finding.Evidence[i].Text, c.finding.Evidence[i].Summary = excerpt(e.Text, most), flake.Clip(e.Summary, most)
		}
	}
	return c
}

// json is the case as one line. As JSON, nothing in it can end it early.
func (c Case) json() string {
	type evidence struct {
		ID      string             `json:"id"`
		Kind    flake.EvidenceKind `json:"kind"`
		Factor  flake.Factor       `json:"factor,omitempty"`
		Values  []string           `json:"values,omitempty"`
		Env     string             `json:"env,omitempty"`
		Commit  string             `json:"commit,omitempty"`
		Summary string             `json:"summary"`
		Text    string             `json:"text,omitempty"`
	}
	shown := struct {
		Test     string        `json:"test"`
		Verdict  flake.Verdict `json:"verdict"`
		Why      string        `json:"why"`
		Evidence []evidence    `json:"evidence"`
	}{Test: c.finding.Name, Verdict: c.finding.Verdict, Why: c.finding.Why}
	for _, e := range c.finding.Evidence {
		shown.Evidence = append(shown.Evidence, evidence{e.ID, e.Kind, e.Factor, e.Values, e.Env, e.Commit, e.Summary, e.Text})
	}
	return compact(shown)
}

// compact leaves < and > as they are, for a model to quote. It escapes @, so that no
// coding agent takes a word for a file to read.
func compact(value any) string {
	var text strings.Builder
	encoder := json.NewEncoder(&text)
	encoder.SetEscapeHTML(false)
	_ = encoder.Encode(value) // it is given only strings
	return strings.ReplaceAll(strings.TrimSpace(text.String()), "@", `\u0040`)
}

//go:embed prompt.txt
var instructions string

// prompt asks about the case, and says what was wrong with an earlier reply, if anything.
func (c Case) prompt(rejected []investigation.Rejection) investigation.Prompt {
	var kinds, listed []string
	for _, k := range claimKinds {
		kinds = append(kinds, fmt.Sprintf("- %s: %s.", k.name, k.meaning))
	}
	for _, c := range causes {
		listed = append(listed, fmt.Sprintf("- %s: %s Needs %s.", c.name, c.summary, c.needs()))
	}
	exampleCase, exampleReply := example()

	again := ""
	if len(rejected) > 0 {
		again = "\n\nNothing in your last reply held. Reply again, and mend or drop these:\n" + compact(briefly(rejected))
	}
	const heading = "Case:\n"
	shorten := func(bytes int) string { return heading + c.within(bytes-len(heading)-len(again)).json() + again }
	return investigation.Prompt{Schema: c.schema(), User: heading + c.json() + again, Shorten: shorten, System: strings.NewReplacer(
		"{claims}", strings.Join(kinds, "\n"), "{causes}", strings.Join(listed, "\n"), "{case}", exampleCase.json(), "{reply}", exampleReply,
	).Replace(instructions)}
}

// briefly returns the first few rejections that differ in why.
func briefly(rejected []investigation.Rejection) (few []investigation.Rejection) {
	const most = 4
	for _, r := range rejected {
		if r.Test = ""; len(few) < most && !slices.ContainsFunc(few, func(other investigation.Rejection) bool { return other.Why == r.Why }) {
			few = append(few, r)
		}
	}
	return few
}

// needs says what can support the cause.
func (c cause) needs() string {
	var needs []string
	if c.cue != nil {
		needs = append(needs, "a quote that shows it")
	}
	for _, ground := range c.grounds {
		if !slices.ContainsFunc(claimKinds, func(k claimKind) bool { return k.name == ground }) {
			ground = "concentration by " + ground
		}
		needs = append(needs, ground)
	}
	return strings.Join(needs, ", or ")
}

// The schema requires every field and allows no other, as the strictest providers demand. It bounds every text and
// list, or a weak model would go on until its context was full. Claims come first, so that the cause follows from them.
const (
	schemaText = `{"type":"object","additionalProperties":false,"required":["hypotheses"],"properties":{"hypotheses":{"type":"array","maxItems":%d,"items":` +
		`{"type":"object","additionalProperties":false,"required":["claims","cause","summary"],"properties":{` +
		`"claims":{"type":"array","minItems":1,"maxItems":%d,"items":{"anyOf":[%s]}},"cause":{"type":"string","enum":%s},"summary":{"type":"string","maxLength":%d}}}}}}`
	claimSchema = `{"type":"object","additionalProperties":false,"required":["kind","evidence","value"],"properties":` +
		`{"kind":{"type":"string","enum":[%s]},"evidence":{"type":"string","enum":%s},"value":{"type":"string",%s}}}`
)

// schema allows only the claims that can be true of the case. Where a server holds a model to it, only a quote can be false.
func (c Case) schema() json.RawMessage {
	var claims []string
	for _, kind := range claimKinds {
		var ids []string
		for _, e := range c.finding.Evidence {
			if kind.name == quote && e.Kind == flake.EvidenceFailure || kind.holds(c.finding, e, reworded(investigation.Claim{Kind: kind.name}, e)) {
				ids = append(ids, e.ID)
			}
		}
		value := `"maxLength":0`
		if kind.name == quote {
			value = `"maxLength":300`
		}
		if len(ids) > 0 {
			claims = append(claims, fmt.Sprintf(claimSchema, compact(kind.name), compact(ids), value))
		}
	}
	return fmt.Appendf(nil, schemaText, mostHypotheses, mostClaims, strings.Join(claims, ","), compact(causeNames()), longestSummary)
}

func example() (Case, string) {
	c := NewCase(flake.Finding{
		Test: flake.Test{Suite: "mail.outbox", Name: "test_is_sent"}, Verdict: flake.Flaky, Why: "Flaked in 9 of 300 results (3%), only in windows (9% there).",
		Evidence: []flake.Evidence{
			{ID: "ex-env", Kind: flake.EvidenceCorrelation, Factor: flake.ByEnv, Values: []string{"windows"}, Summary: "All 9 flakes were in windows, against 33% of all results."},
			{ID: "ex-failure", Kind: flake.EvidenceFailure, Text: "    outbox.send(letter)\n    time.sleep(0.1)\n>   assert outbox.sent == [letter]\nE   assert [] == [<Letter>]"},
		},
	}, true)
	return c, `{"hypotheses":[{"claims":[{"kind":"quote","evidence":"ex-failure","value":"time.sleep(0.1)"},{"kind":"concentration","evidence":"ex-env","value":""}],` +
		`"cause":"timing","summary":"It sleeps for 0.1 seconds and then expects the letter to have gone, which may take longer on windows."}]}`
}
