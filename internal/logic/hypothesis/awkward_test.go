package hypothesis

import (
	"strings"
	"testing"

	"github.com/inquest-ci/inquest/internal/flake"
)

// These are model-written: true of the finding, and worded as models word them.
func TestAwkwardButHonestAnswersHold(t *testing.T) {
	claim := func(text string) string {
		return `{"hypotheses":[{"cause":"race","summary":"","claims":[` + text + `]}]}`
	}
	answers := map[string]string{
		"a capital":                    reply("Race", "", lock),
		"a cause with a space":         reply("shared resource", "", "accompanies beside cart::pays"),
		"a kind with a capital":        reply("race", "", "Quote failure lock busy"),
		"a kind with a dash":           reply("nondeterminism", "", "inter-leaved rate"),
		"an id in brackets":            reply("race", "", "quote [failure] lock busy"),
		"a quote in backticks":         reply("race", "", "quote failure `lock busy`"),
		"a quote in quotation marks":   reply("race", "", `quote failure "thread 7: lock busy"`),
		"a quote with a full stop":     reply("race", "", "quote failure thread 7: lock busy."),
		"a quote in another case":      reply("race", "", "quote failure Thread 7: lock busy"),
		"a quote that trails off":      reply("race", "", "quote failure thread 7: lock..."),
		"a quote with a gap":           reply("race", "", "quote failure assert total == 30 ... lock busy"),
		"a quote with a written break": reply("race", "", `quote failure == 30\nthread 7`),
		"a true quote, cited wrongly":  reply("race", "", "quote rate thread 7: lock busy"),
		"both envs, reordered":         reply("platform", "", "concentration env mac, py3.12"),
		"both envs, in a sentence":     reply("platform", "", "concentration env py3.12 and mac"),
		"an env in capitals":           reply("platform", "", "concentration env Mac"),
		"a test without its suite":     reply("order", "", "follows before empties"),
		"a sum that it worked out":     reply("race", "It fails about 1 run in 125.", lock),
		"another unit":                 reply("race", "It gives up after 45000 ms.", lock),
		"a decorator":                  reply("race", "The @retry wrapper holds the lock.", lock),
		"no value":                     strings.Replace(reply("nondeterminism", "", "interleaved rate"), `,"value":""`, "", 1),
		"a null value":                 strings.Replace(reply("nondeterminism", "", "interleaved rate"), `"value":""`, `"value":null`, 1),
		"another field":                claim(`{"kind":"quote","evidence":"failure","value":"lock busy","confidence":0.9}`),
		"a bare list":                  strings.TrimSuffix(strings.TrimPrefix(reply("race", "", lock), `{"hypotheses":`), "}"),
		"chatter after it":             reply("race", "", lock) + "\nI hope that helps {with this}.",
		"a trailing comma":             claim(`{"kind":"quote","evidence":"failure","value":"lock busy"},`),
	}
	f := finding
	f.Evidence = append(f.Evidence[:len(f.Evidence):len(f.Evidence)], flake.Evidence{ID: "beside", Kind: flake.EvidenceCorrelation, Factor: flake.ByCoFailure, Values: []string{"cart::pays"}})
	for name, answer := range answers {
		checked := NewCase(f, true).Check(answer)
		if name == "a trailing comma" { // that is no JSON, and the model is asked again
			if got := outcome(checked); got != MalformedReply {
				t.Errorf("%s: got %s", name, got)
			}
			continue
		} else if len(checked.Hypotheses) != 1 {
			t.Errorf("%s: got %s", name, outcome(checked))
			continue
		}
		for _, shown := range checked.Hypotheses[0].Claims { // as it is shown, it is true to the letter
			if _, _, reason, _ := checkClaim(f, shown); reason != "" || shown.Kind == quote && !strings.Contains(squeeze(f.Evidence[4].Text), shown.Value) {
				t.Errorf("%s is shown as %+v", name, shown)
			}
		}
	}
}
