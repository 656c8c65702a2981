package hypothesis

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"github.com/inquest-ci/inquest/internal/flake"
	"github.com/inquest-ci/inquest/internal/lazy"
	"github.com/inquest-ci/inquest/internal/logic/secret"
	"github.com/inquest-ci/inquest/internal/wire/investigation"
)

// The reasons for a rejection.
const (
	MalformedReply   = "malformed_reply"
	UnknownCause     = "unknown_cause"
	MissingEvidence  = "missing_evidence"
	FalseClaim       = "false_claim"
	UnsupportedCause = "unsupported_cause"
	InventedNumber   = "invented_number"
	InventedName     = "invented_name"
	UnsafeProse      = "unsafe_prose"
)

// What is read of a reply. The rest is dropped unread.
const (
	mostHypotheses = 3
	mostClaims     = 5
	longestSummary = 500
)

type proposal struct {
	Cause   string                `json:"cause"`
	Summary string                `json:"summary"`
	Claims  []investigation.Claim `json:"claims"`
}

// Checked is what is left of one reply.
type Checked struct {
	Hypotheses []investigation.Hypothesis
	Rejections []investigation.Rejection
	// Proposed and Claims count what was checked. Held counts the hypotheses that
	// passed, with any that repeat a cause.
	Proposed, Claims, Held int
}

// Check keeps what follows from the case, out of a model's reply to it.
func (c Case) Check(reply string) (checked Checked) {
	proposals, ok := parseReply(reply)
	if !ok {
		checked.Rejections = []investigation.Rejection{{Test: c.finding.ID, Reason: MalformedReply, Why: `The reply holds no JSON object with a list of "hypotheses" in the given form.`}}
	}
	for _, p := range proposals[:min(len(proposals), mostHypotheses)] {
		p.Claims = p.Claims[:min(len(p.Claims), mostClaims)]
		checked.Proposed, checked.Claims = checked.Proposed+1, checked.Claims+len(p.Claims)
		h, rejections := c.checkProposal(p)
		checked.Rejections = append(checked.Rejections, rejections...)
		if h == nil {
			continue
		}
		if checked.Held++; !slices.ContainsFunc(checked.Hypotheses, func(earlier investigation.Hypothesis) bool { return earlier.Cause == h.Cause }) {
			checked.Hypotheses = append(checked.Hypotheses, *h)
		}
	}
	return checked
}

// parseReply finds the answer among any code fences and chatter. It is the last
// object of the right shape, since a model may first repeat the example.
func parseReply(reply string) (proposals []proposal, ok bool) {
	for _, at := range slices.Backward(replyStart.FindAllStringIndex(reply, 20)) {
		var whole struct{ Hypotheses []proposal }
		if json.NewDecoder(strings.NewReader(reply[at[0]:])).Decode(&whole) == nil && whole.Hypotheses != nil {
			return whole.Hypotheses, true
		}
	}
	start := reply[max(0, strings.IndexAny(reply, "{[")):]
	if json.NewDecoder(strings.NewReader(start)).Decode(&proposals) == nil && len(proposals) > 0 { // the list alone
		return proposals, true
	}
	var whole struct{ Hypotheses []proposal } // with other fields first
	if json.NewDecoder(strings.NewReader(reply[max(0, strings.IndexByte(reply, '{')):])).Decode(&whole) != nil {
		return nil, false
	}
	return whole.Hypotheses, whole.Hypotheses != nil
}

var replyStart = lazy.Compile(`\{\s*"hypotheses"`)

func (c Case) checkProposal(p proposal) (_ *investigation.Hypothesis, rejections []investigation.Rejection) {
	reject := func(claim *investigation.Claim, reason, why string, args ...any) {
		rejections = append(rejections, investigation.Rejection{Test: c.finding.ID, Cause: echo(p.Cause, 60), Claim: claim, Reason: reason, Why: fmt.Sprintf(why, args...)})
	}
	p.Cause = canonical(p.Cause, causeNames())
	named, known := causeNamed(p.Cause)
	h := &investigation.Hypothesis{Test: c.finding.ID, Cause: p.Cause, Summary: tidy(p.Summary, longestSummary), Next: named.next, Source: investigation.ByModel}
	supported := false
	for _, claim := range p.Claims {
		claim, cited, reason, why := checkClaim(c.finding, claim)
		if reason != "" {
			reject(&investigation.Claim{Kind: echo(claim.Kind, 40), Evidence: echo(claim.Evidence, 80), Value: echo(claim.Value, 200)}, reason, "%s", why)
			continue
		}
		if slices.Contains([]string{sameCommit, interleaved, outage}, claim.Kind) { // its value was not checked
			claim.Value = ""
		}
		claim.Value = squeeze(claimed(claim.Kind, cited, claim.Value))
		h.Claims, supported = append(h.Claims, claim), supported || named.supports(claim, cited)
	}

	ofClaims := len(rejections)
	if !known {
		reject(nil, UnknownCause, "That is not one of the causes.")
	} else if !supported && named.cue != nil && slices.ContainsFunc(h.Claims, func(claim investigation.Claim) bool { return claim.Kind == quote }) {
		reject(nil, UnsupportedCause, "Its quote is true, but has no word that tells of %s: quote the line that does, or name another cause.", p.Cause)
	} else if !supported {
		reject(nil, UnsupportedCause, "No true claim supports it: %s needs %s.", p.Cause, named.needs())
	}
	if actionable.MatchString(h.Summary) {
		reject(nil, UnsafeProse, "Its summary has a link or a command, which a test's output could have planted.")
	}
	stands := len(rejections) == ofClaims
	if invented := c.given.lacks(h.Summary); len(invented) > 0 {
		reject(nil, InventedNumber, "Its summary has a number that the case does not: %s.", flake.Clip(flake.Some(invented, 3), 100))
	}
	if invented := c.namesLacking(h.Summary); len(invented) > 0 && stands {
		reject(nil, InventedName, "Its summary names what the case does not: %s.", echo(flake.Some(invented, 3), 100))
	}
	if !stands {
		return nil, rejections
	}
	if h.Summary == "" || len(rejections) > 0 || mention.MatchString(h.Summary) { // it may rest on what was false
		h.Summary = named.summary
	}
	return h, rejections
}

// mention may be only a decorator, so it costs a summary and not its hypothesis.
var mention = lazy.Compile(`@\w`)

var actionable = lazy.Compile(`(?i)://|\bwww\.|\]\(|<a\b|\b(?:curl|wget)\s+(?:-|\S+\.\w)|\b(?:sudo|iex|npx)\s|\bgit\s+push|\|\s*(?:ba|z)?sh\b|\brm\s+-|\b(?:pip|npm)\s+i(?:nstall)?\s`)

// echo is tidy for words that were rejected, and are shown only to say so.
func echo(text string, limit int) string {
	if actionable.MatchString(text) || mention.MatchString(text) {
		return "(withheld, as it has a link or a command)"
	}
	return tidy(text, limit)
}

// tidy makes a model's words one short line, free of secrets.
func tidy(text string, limit int) string {
	return flake.Clip(secret.Mask(squeeze(strings.ReplaceAll(text, "\x00", " "))), limit)
}
