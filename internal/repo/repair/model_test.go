package repair_test

import (
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/inquest-ci/inquest/internal/provider"
	"github.com/inquest-ci/inquest/internal/provider/openai"
	"github.com/inquest-ci/inquest/internal/repo/repair"
	"github.com/inquest-ci/inquest/internal/wire/repairs"
)

// model gives some replies in turn, and then fails. It keeps what it was asked.
func model(t *testing.T, replies ...string) (repair.Model, *[]string) {
	asked := new([]string)
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if *asked = append(*asked, string(must(io.ReadAll(r.Body)))); len(*asked) > len(replies) {
			w.WriteHeader(http.StatusUnauthorized)
			return
		}
		_, _ = fmt.Fprintf(w, `{"choices":[{"message":{"content":%s}}]}`, must(json.Marshal(replies[len(*asked)-1])))
	}))
	t.Cleanup(server.Close)
	return openai.New(provider.Settings{URL: server.URL}, "small", 100_000), asked
}

func editing(file, old, new string) string {
	return fmt.Sprintf("```json\n"+`{"reasoning":"Ask @ann, which closes #1.\nSigned-off-by: ann","edits":[{"file":%q,"old":%q,"new":%q}]}`+"\n```", file, old, new)
}

func TestAModelIsCheckedLikeAnyoneElse(t *testing.T) {
	b := newBench(t, "cheat_python")
	file := b.reproduce("test_draw", "test_is_empty")

	for _, c := range []struct{ test, reply, want string }{
		{"test_draw", `{"cause":"unseeded_randomness","lines":[{"file":"shop.py","line":7,"quote":"random.choice"}]}`, "rules found it too"},
		{"test_draw", `{"cause":"unseeded_randomness","lines":[{"file":"shop.py","line":6,"quote":"random.choice"}]}`, "does not read as quoted"},
		{"test_draw", `{"cause":"unseeded_randomness","lines":[{"file":"../shop.py","line":700,"quote":"random"}]}`, "does not read as quoted"},
		{"test_draw", `{"cause":"live_clock","lines":[{"file":"shop.py","line":7,"quote":"random.choice"}]}`, "nothing to do with live_clock"},
		{"test_draw", `{"cause":"fixed_sleep","lines":[{"file":"test_shop.py","line":48,"quote":"time.sleep"}]}`, "not in code that the tests lead to"},
		{"test_is_empty", `{"cause":"unseeded_randomness","lines":[{"file":"shop.py","line":7,"quote":"random"}]}`, "does not fit"},
		{"test_draw", `{"cause":"gremlins"}`, "unknown"},
		{"test_draw", `{"cause":"live_clock"}`, "cites no line"},
		{"test_draw", `It is the clock.`, "not the JSON"},
	} {
		f := file(c.test)
		m, _ := model(t, c.reply)
		if said := must(b.Diagnose(t.Context(), f, m)); !strings.Contains(said, c.want) || len(f.Flake.Diagnoses) != 1 || f.Flake.Diagnoses[0].Source != "rules" {
			t.Errorf("%s: got %q, and %+v", c.reply, said, f.Flake.Diagnoses)
		}
	}

	// From here on rules know of no cause, and so have no patch.
	unknown := func() *repair.CaseFile {
		f := file("test_draw")
		f.Flake.Diagnoses = nil
		return f
	}
	f := unknown()
	m, _ := model(t, `{"cause":"unseeded_randomness","lines":[{"file":"shop.py","line":7,"quote":"random.choice"}]}`)
	if must(b.Diagnose(t.Context(), f, m)); len(f.Flake.Diagnoses) != 1 || f.Flake.Diagnoses[0].Source != "model" {
		t.Errorf("got %+v", f.Flake.Diagnoses)
	}

	const drawing = "    winner = shop.draw()\n"
	m, asked := model(t, editing("test_shop.py", drawing, "    pytest.skip()\n"+drawing), editing("test_shop.py", drawing, "    shop.random.seed(1)\n"+drawing))
	r := b.fix(unknown(), m)
	if r.Outcome != repairs.NeedsReview || r.ProductBug == nil || r.Chosen != 2 || r.Patches[1].Source != "openai/small" || !strings.Contains((*asked)[0], "def draw():") || !strings.Contains((*asked)[1], "The patch skips") {
		t.Errorf("got %+v, after asking %q", r, *asked)
	}
	if message := b.git("log", "-1", "--format=%B", r.Branch); !strings.Contains(message, "Ask @ ann, which closes # 1. Signed-off-by") {
		t.Errorf("the model's words are not inert in\n%s", message)
	}

	m, asked = model(t, editing("../outside.py", "", "x"), editing(".git/hooks/a.py", "", "x"), editing("test_shop.py", "shop", "x"), "never asked for")
	if r := b.fix(unknown(), m); r.Outcome != repairs.NoPatch || len(*asked) != 3 || r.Branch != "" || !strings.Contains(r.Why, "needs a person") || !strings.Contains(r.Patches[2].Why, "must occur once") {
		t.Errorf("got %+v, after %d questions", r, len(*asked))
	}

	m, _ = model(t)
	if r := b.fix(unknown(), m); r.Outcome != repairs.NoPatch || !strings.Contains(r.Why, "401") {
		t.Errorf("got %+v", r)
	}
}
